package store

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/series"
)

var pointColumns = []string{
	"position", "functions", "measured", "total", "level", "up", "down", "rise", "fall", "files", "drift", "shift", "shift_base", "repeats",
	"working", "failing", "failed_files", "bounded",
}

func pointFields(p *series.Point) []any {
	return []any{
		&p.Position, &p.Functions, &p.Measured, &p.Total, &p.Level, &p.Up, &p.Down, &p.Rise, &p.Fall, &p.Files, &p.Drift, &p.Shift, &p.ShiftBase, &p.Repeats,
		&p.Working, &p.Failing, &p.FailedFiles, &p.Bounded,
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

// MostlyFailed returns, by position, the health of each run in which more of a target's functions fail than work.
// A file whose functions are not known counts as one. If there is such a run, it also returns the most that have worked in any.
func (h *History) MostlyFailed(ctx context.Context, target string) (runs map[int]series.Health, mostWorking int, err error) {
	const ofTarget = `FROM history_points WHERE line = $1 AND target = $2 AND metric = $3`
	rows, _ := h.tx.Query(ctx, `SELECT position, working, failing + failed_files, (SELECT max(working) `+ofTarget+`) `+ofTarget+` AND failing + failed_files > working`,
		h.id, escape(target), engine.Occupancy.String())
	runs = map[int]series.Health{}
	var position int
	var health series.Health
	_, err = pgx.ForEachRow(rows, []any{&position, &health.Working, &health.Failing, &mostWorking}, func() error {
		runs[position] = health
		return nil
	})
	return runs, mostWorking, err
}

// FirstSince returns the position of the first run that has a date or a later one, or else the number of runs.
func (h *History) FirstSince(ctx context.Context, date time.Time) (position int, err error) {
	err = h.tx.QueryRow(ctx, `
		SELECT coalesce(min(number) - 1, cardinality($1::integer[]))
		FROM unnest($1::integer[]) WITH ORDINALITY AS place (id, number) JOIN runs USING (id) WHERE date >= $2`, h.Order, date).Scan(&position)
	return position, err
}

// SavePoints stores new points.
func (h *History) SavePoints(ctx context.Context, points []series.Point) error {
	return copyRows(ctx, h.tx, "history_points", append([]string{"line", "target", "metric"}, pointColumns...),
		mapped(points, func(p series.Point) []any {
			return append([]any{h.id, escape(p.Target), p.Metric.String()}, pointFields(&p)...)
		}))
}
