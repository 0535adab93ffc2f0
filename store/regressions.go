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
	Targets  []string
	State    series.RegressionState
	OpenedBy int64 // a run
	Metric   string
	Tracks   []int // by id; a list that is empty but not nil selects none

	// These say what is listed, and do not change what is counted.
	Folded        map[int64]series.MassFailure // of each, only the example is listed
	Order         RegressionOrder
	Offset, Limit int
}

// RegressionOrder is a way to sort regressions. Ties have the worst first.
type RegressionOrder string

const (
	// NewestFirst goes by the run that opened them. Within a run come failures,
	// then shifts, then each metric with its largest losses first.
	NewestFirst RegressionOrder = ""
	// WorstFirst has failures, then the largest share of waves lost, then the most spills, then scratch, as a
	// comparison ranks functions. A loss that has partly recovered counts for what is left of it.
	WorstFirst RegressionOrder = "worst"
	ByTarget   RegressionOrder = "target"
	ByFile     RegressionOrder = "file"
	ByFunction RegressionOrder = "function"
)

// sql is the terms of an ORDER BY.
func (o RegressionOrder) sql() string {
	const (
		// What was lost later is a regression of its own, and so does not add to this one.
		loss  = `CASE WHEN ended_run IS NULL THEN least(abs(after - before), abs(present - before)) ELSE abs(after - before) END`
		worst = `metric <> 'status', r.function IS NULL,
			CASE WHEN metric IN ('occupancy', 'reported_occupancy') THEN ` + loss + ` / greatest(before, 1) END DESC NULLS LAST,
			CASE WHEN metric IN ('vgpr_spills', 'sgpr_spills') THEN ` + loss + ` END DESC NULLS LAST,
			CASE WHEN metric = 'scratch_bytes' THEN ` + loss + ` END DESC NULLS LAST,
			` + loss + ` / greatest(before, 1) DESC, r.position DESC, r.target, f.file, f.name, metric`
	)
	switch o {
	case WorstFirst:
		return worst
	case ByTarget:
		return `r.target, ` + worst
	case ByFile:
		return `f.file, ` + worst
	case ByFunction:
		return `f.name, ` + worst
	}
	return `r.position DESC, metric <> 'status', r.function IS NOT NULL, array_position(@metrics::text[], metric),
		abs(after - before) DESC, r.target, f.file, f.name`
}

// conditions names only what is asked for, so that each prepared statement has the plan that suits it.
func (h *History) conditions(f RegressionFilter) (string, pgx.NamedArgs) {
	sql := `r.line = @line`
	for _, c := range []struct {
		wanted bool
		sql    string
	}{
		{len(f.Targets) > 0, `r.target = ANY (@targets::text[])`},
		{f.State != "", `r.state = @state`},
		{f.OpenedBy != 0, `r.position = @position`},
		{f.Metric != "", `r.metric = @metric`},
		{f.Tracks != nil, `r.function = ANY (@tracks::integer[])`},
	} {
		if c.wanted {
			sql += ` AND ` + c.sql
		}
	}
	return sql, pgx.NamedArgs{
		"line": h.id, "targets": mapped(f.Targets, escape), "state": f.State, "position": slices.Index(h.Order, f.OpenedBy), "metric": f.Metric, "tracks": f.Tracks,
		"offset": f.Offset, "limit": f.Limit, "metrics": append([]string{verdict.StatusMetric}, exactColumns.names()...),
	}
}

// CountRegressions counts what a filter selects, on any page.
func (h *History) CountRegressions(ctx context.Context, f RegressionFilter) (map[series.RegressionState]int, error) {
	counts := map[series.RegressionState]int{}
	if f.OpenedBy == 0 && f.Tracks == nil && f.Metric == "" {
		for target, states := range h.Counts {
			for state, n := range states {
				if (len(f.Targets) == 0 || slices.Contains(f.Targets, target)) && (f.State == "" || f.State == state) {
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

// MassFailures returns the runs, by id, that opened at least so many of the failures which a filter selects.
func (h *History) MassFailures(ctx context.Context, f RegressionFilter, least int) (map[int64]series.MassFailure, error) {
	conditions, args := h.conditions(f)
	args["least"] = least
	rows, _ := h.tx.Query(ctx, `
		SELECT opened_run, count(*), count(*) FILTER (WHERE state = 'open'), min(function)
		FROM history_regressions r WHERE `+conditions+` AND r.metric = 'status' GROUP BY 1 HAVING count(*) >= @least`, args)
	found := map[int64]series.MassFailure{}
	var run int64
	var failure series.MassFailure
	_, err := pgx.ForEachRow(rows, []any{&run, &failure.Total, &failure.Open, &failure.Example}, func() error {
		found[run] = failure
		return nil
	})
	return found, err
}

// RegressedTracks returns the id, file and name of each function with a regression that a filter selects.
func (h *History) RegressedTracks(ctx context.Context, f RegressionFilter) ([]series.Track, error) {
	conditions, args := h.conditions(f)
	rows, _ := h.tx.Query(ctx, `
		SELECT id, file, name FROM history_functions
		WHERE line = @line AND id = ANY (ARRAY(SELECT DISTINCT function FROM history_regressions r WHERE `+conditions+`))`, args)
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (t series.Track, err error) {
		err = row.Scan(&t.ID, textInto{&t.File}, textInto{&t.Name})
		return t, err
	})
}

// RegressedMetrics lists those that any regression of the line has. It hops through the index from one to the next.
func (h *History) RegressedMetrics(ctx context.Context) ([]string, error) {
	rows, _ := h.tx.Query(ctx, `
		WITH RECURSIVE found (metric) AS (
			SELECT min(metric) FROM history_regressions WHERE line = $1
			UNION ALL SELECT (SELECT min(metric) FROM history_regressions WHERE line = $1 AND metric > found.metric)
			FROM found WHERE metric IS NOT NULL)
		SELECT metric FROM found WHERE metric IS NOT NULL`, h.id)
	return collectTexts(rows)
}

// Regressions lists a page of those that a filter selects.
func (h *History) Regressions(ctx context.Context, f RegressionFilter) ([]series.Regression, error) {
	conditions, args := h.conditions(f)
	if len(f.Folded) > 0 {
		folded := slices.Collect(maps.Keys(f.Folded))
		args["folded"] = folded
		args["examples"] = mapped(folded, func(run int64) int { return f.Folded[run].Example })
		conditions += ` AND (r.metric <> 'status' OR coalesce(r.function = (@examples::integer[])[array_position(@folded::integer[], r.opened_run)], true))`
	}
	if f.Order == NewestFirst {
		// The index finds the runs that the page reaches, and only their regressions are sorted.
		conditions += ` AND r.position >= coalesce((
			SELECT position FROM history_regressions r WHERE ` + conditions + ` AND @limit::bigint > 0
			ORDER BY position DESC OFFSET @offset::bigint + @limit LIMIT 1), 0)`
	}
	rows, _ := h.tx.Query(ctx, `
		SELECT r.target, f.file, f.name, metric, state, base_run, opened_run, coalesce(ended_run, 0),
		       before, after, present, failure, reason, coalesce(acceptance, 0), before_bound, after_bound, present_bound
		FROM history_regressions r
		LEFT JOIN LATERAL (SELECT file, name FROM history_functions WHERE line = r.line AND id = r.function LIMIT 1) f ON true
		WHERE `+conditions+` ORDER BY `+f.Order.sql()+`
		OFFSET @offset::bigint LIMIT nullif(@limit::bigint, 0)`, pgx.QueryExecModeCacheDescribe, args)
	runs, acceptances := map[int64]*record.Run{}, map[int64]*verdict.Acceptance{}
	list, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (r series.Regression, err error) {
		var base, opened, ended, acceptance int64
		err = row.Scan(textInto{&r.Target}, textInto{&r.File}, textInto{&r.Function}, &r.Metric, &r.State, &base, &opened, &ended,
			&r.Before, &r.After, &r.Present, textInto{(*string)(&r.Failure)}, textInto{&r.Reason}, &acceptance,
			textInto{(*string)(&r.BeforeBound)}, textInto{(*string)(&r.AfterBound)}, textInto{(*string)(&r.PresentBound)})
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
				optional(string(r.BeforeBound)), optional(string(r.AfterBound)), optional(string(r.PresentBound)),
			})
		}
	}
	return copyRows(ctx, h.tx, "history_regressions", []string{
		"line", "function", "position", "base_run", "opened_run", "ended_run", "acceptance",
		"before", "after", "present", "target", "metric", "state", "failure", "reason", "before_bound", "after_bound", "present_bound",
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
