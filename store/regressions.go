package store

import (
	"context"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/series"
	"github.com/occubench/occubench/internal/verdict"
)

// RegressionFilter selects regressions. A zero field selects all.
type RegressionFilter struct {
	Target        string
	State         series.RegressionState
	OpenedBy      int64 // a run
	Track         int
	Offset, Limit int
}

// conditions names only what is asked for, so that each prepared statement has the plan that suits it.
func (h *History) conditions(f RegressionFilter) (string, pgx.NamedArgs) {
	sql := `r.line = @line`
	for _, c := range []struct {
		wanted bool
		sql    string
	}{{f.Target != "", `r.target = @target`}, {f.State != "", `r.state = @state`}, {f.OpenedBy != 0, `r.position = @position`}, {f.Track != 0, `r.function = @track`}} {
		if c.wanted {
			sql += ` AND ` + c.sql
		}
	}
	return sql, pgx.NamedArgs{
		"line": h.id, "target": escape(f.Target), "state": f.State, "position": slices.Index(h.Order, f.OpenedBy), "track": f.Track,
		"offset": f.Offset, "limit": f.Limit, "metrics": append([]string{verdict.StatusMetric}, exactColumns.names()...),
	}
}

// CountRegressions disregards the filter's offset and limit.
func (h *History) CountRegressions(ctx context.Context, f RegressionFilter) (map[series.RegressionState]int, error) {
	counts := map[series.RegressionState]int{}
	if f.OpenedBy == 0 && f.Track == 0 {
		for target, states := range h.Counts {
			for state, n := range states {
				if (f.Target == "" || f.Target == target) && (f.State == "" || f.State == state) {
					counts[state] += n
				}
			}
		}
		return counts, nil
	}
	var state series.RegressionState
	var n int
	conditions, args := h.conditions(f)
	rows, _ := h.tx.Query(ctx, `SELECT state, count(*) FROM history_regressions r WHERE `+conditions+` GROUP BY 1`, args)
	_, err := pgx.ForEachRow(rows, []any{&state, &n}, func() error {
		counts[state] = n
		return nil
	})
	return counts, err
}

// Regressions lists those of the newest run first. Within a run come failures,
// then shifts, then each metric with its largest losses first.
func (h *History) Regressions(ctx context.Context, f RegressionFilter) ([]series.Regression, error) {
	conditions, args := h.conditions(f)
	// The index finds the runs that the page reaches, and only their regressions are sorted.
	rows, _ := h.tx.Query(ctx, `
		SELECT r.target, f.file, f.name, metric, state, base_run, opened_run, coalesce(ended_run, 0),
		       before, after, present, failure, reason, coalesce(acceptance, 0)
		FROM history_regressions r
		LEFT JOIN LATERAL (SELECT file, name FROM history_functions WHERE line = r.line AND id = r.function LIMIT 1) f ON true
		WHERE `+conditions+` AND r.position >= coalesce((
			SELECT position FROM history_regressions r WHERE `+conditions+` AND @limit::bigint > 0
			ORDER BY position DESC OFFSET @offset::bigint + @limit LIMIT 1), 0)
		ORDER BY r.position DESC, metric <> 'status', r.function IS NOT NULL, array_position(@metrics::text[], metric),
		         abs(after - before) DESC, r.target, f.file, f.name
		OFFSET @offset LIMIT nullif(@limit, 0)`, pgx.QueryExecModeCacheDescribe, args)
	runs, acceptances := map[int64]*record.Run{}, map[int64]*verdict.Acceptance{}
	list, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (r series.Regression, err error) {
		var base, opened, ended, acceptance int64
		err = row.Scan(textInto{&r.Target}, textInto{&r.File}, textInto{&r.Function}, &r.Metric, &r.State, &base, &opened, &ended,
			&r.Before, &r.After, &r.Present, textInto{(*string)(&r.Failure)}, textInto{&r.Reason}, &acceptance)
		r.Base, r.Opened, r.Ended, r.Acceptance = placeFor(runs, base), placeFor(runs, opened), placeFor(runs, ended), placeFor(acceptances, acceptance)
		return r, err
	})
	if err != nil {
		return nil, err
	}
	if err := fillRuns(ctx, h.tx, runs); err != nil || len(acceptances) == 0 {
		return list, err
	}
	found, err := acceptancesWhere(ctx, h.tx, h.Line, `a.id = ANY ($4::integer[])`, slices.Collect(maps.Keys(acceptances)))
	for _, a := range found {
		*acceptances[a.ID] = a
	}
	return list, err
}

// placeFor returns the one place for what has this id, to be filled in later. It is nil for 0.
func placeFor[T any](places map[int64]*T, id int64) *T {
	if id != 0 && places[id] == nil {
		places[id] = new(T)
	}
	return places[id]
}

// ReplaceRegressions replaces all regressions of some tracks, by their ids. The id 0 stands for shifts.
func (h *History) ReplaceRegressions(ctx context.Context, order []int64, byTrack map[int][]series.Regression) error {
	_, err := h.tx.Exec(ctx, `
		WITH shifts AS (DELETE FROM history_regressions WHERE line = $1 AND function IS NULL AND 0 = ANY ($2::integer[]))
		DELETE FROM history_regressions WHERE line = $1 AND function = ANY ($2)`,
		pgx.QueryExecModeCacheDescribe, h.id, slices.Collect(maps.Keys(byTrack)))
	if err != nil {
		return err
	}
	positions := make(map[int64]int, len(order))
	for position, id := range order {
		positions[id] = position
	}
	var rows [][]any
	for track, list := range byTrack {
		for _, r := range list {
			var ended, acceptance *int64
			if r.Ended != nil {
				ended = &r.Ended.ID
			}
			if r.Acceptance != nil {
				acceptance = &r.Acceptance.ID
			}
			rows = append(rows, []any{
				h.id, pgtype.Int4{Int32: int32(track), Valid: track != 0}, positions[r.Opened.ID], r.Base.ID, r.Opened.ID, ended, acceptance,
				r.Before, r.After, r.Present, escape(r.Target), r.Metric, string(r.State), optional(string(r.Failure)), optional(r.Reason),
			})
		}
	}
	return copyRows(ctx, h.tx, "history_regressions", []string{
		"line", "function", "position", "base_run", "opened_run", "ended_run", "acceptance",
		"before", "after", "present", "target", "metric", "state", "failure", "reason",
	}, rows)
}

// AcceptedFiles lists the files with a regression that was accepted at some time.
func (h *History) AcceptedFiles(ctx context.Context) ([]string, error) {
	rows, _ := h.tx.Query(ctx, `
		SELECT DISTINCT file FROM history_functions WHERE line = $1
		AND id = ANY (ARRAY(SELECT function FROM history_regressions WHERE line = $1 AND acceptance IS NOT NULL))`, h.id)
	return collectTexts(rows)
}

// UnendedFiles lists the files with a regression that is open or accepted.
func (h *History) UnendedFiles(ctx context.Context) ([]string, error) {
	rows, _ := h.tx.Query(ctx, `
		SELECT DISTINCT file FROM history_functions WHERE line = $1
		AND id = ANY (ARRAY(SELECT function FROM history_regressions WHERE line = $1 AND state IN ('open', 'accepted')))`, h.id)
	return collectTexts(rows)
}
