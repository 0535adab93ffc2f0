package store

import (
	"context"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/series"
)

var pointColumns = []string{
	"position", "functions", "measured", "total", "level", "up", "down", "rise", "fall", "files", "drift", "shift", "shift_base", "repeats",
}

func pointFields(p *series.Point) []any {
	return []any{
		&p.Position, &p.Functions, &p.Measured, &p.Total, &p.Level, &p.Up, &p.Down, &p.Rise, &p.Fall, &p.Files, &p.Drift, &p.Shift, &p.ShiftBase, &p.Repeats,
	}
}

// Points returns the last few points of a metric in order, or all if last is 0.
func (h *History) Points(ctx context.Context, target string, m engine.Metric, last int) ([]series.Point, error) {
	rows, _ := h.tx.Query(ctx, `
		SELECT `+strings.Join(pointColumns, ", ")+` FROM history_points
		WHERE line = $1 AND target = $2 AND metric = $3 ORDER BY position DESC LIMIT nullif($4::bigint, 0)`,
		h.id, escape(target), m.String(), last)
	var points []series.Point
	p := series.Point{Target: target, Metric: m}
	_, err := pgx.ForEachRow(rows, pointFields(&p), func() error {
		points = append(points, p)
		return nil
	})
	slices.Reverse(points)
	return points, err
}

// SavePoints stores new points.
func (h *History) SavePoints(ctx context.Context, points []series.Point) error {
	return copyRows(ctx, h.tx, "history_points", append([]string{"line", "target", "metric"}, pointColumns...),
		mapped(points, func(p series.Point) []any {
			return append([]any{h.id, escape(p.Target), p.Metric.String()}, pointFields(&p)...)
		}))
}
