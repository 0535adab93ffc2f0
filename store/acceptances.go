package store

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/verdict"
)

// Accept stores acceptances: all of them, or none.
func (s *Store) Accept(ctx context.Context, list []verdict.Acceptance) error {
	columns := []string{"base_run", "head_run", "target", "file", "function", "metric", "base", "head", "effect", "pairs", "reason", "author", "input_hash"}
	rows := mapped(list, func(a verdict.Acceptance) []any {
		measured := a.Metric != verdict.StatusMetric
		return []any{
			a.BaseRun.ID, a.HeadRun.ID, escape(a.Target), optional(a.File), optional(a.Function), a.Metric,
			pgtype.Int8{Int64: a.Base, Valid: measured}, pgtype.Int8{Int64: a.Head, Valid: measured},
			pgtype.Float8{Float64: a.Effect, Valid: a.IsShift()}, pgtype.Int8{Int64: int64(a.Pairs), Valid: a.IsShift()},
			escape(a.Reason), escape(a.Author), optional(a.InputHash),
		}
	})
	err := pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error { return copyRows(ctx, tx, "acceptances", columns, rows) })
	if err != nil {
		return fmt.Errorf("storing acceptances: %w", err)
	}
	return nil
}

// Revoke deletes acceptances.
func (s *Store) Revoke(ctx context.Context, list []verdict.Acceptance) error {
	ids := mapped(list, func(a verdict.Acceptance) int64 { return a.ID })
	if _, err := s.pool.Exec(ctx, `DELETE FROM acceptances WHERE id = ANY($1)`, ids); err != nil {
		return fmt.Errorf("revoking acceptances: %w", err)
	}
	return nil
}

// Acceptances returns all that were made for a line, oldest first. Its series may be empty, for those outside any.
func (s *Store) Acceptances(ctx context.Context, line record.Line) ([]verdict.Acceptance, error) {
	return acceptancesWhere(ctx, s.pool, line, `true`)
}

// Acceptances returns all of the line's, oldest first.
func (h *History) Acceptances(ctx context.Context) ([]verdict.Acceptance, error) {
	return acceptancesWhere(ctx, h.tx, h.Line, `true`)
}

// acceptancesWhere takes a condition whose arguments start at $4.
func acceptancesWhere(ctx context.Context, db querier, line record.Line, condition string, args ...any) ([]verdict.Acceptance, error) {
	rows, _ := db.Query(ctx, `
		SELECT a.id, base_run, head_run, coalesce(lapsed_run, 0), target, file, function, input_hash, metric,
		       coalesce(base, 0), coalesce(head, 0), coalesce(effect, 0), coalesce(pairs, 0), reason, author, created
		FROM `+acceptancesOfLine+` AND `+condition+` ORDER BY a.id`, append(lineArguments(line), args...)...)
	runs := map[int64]*record.Run{}
	list, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (a verdict.Acceptance, err error) {
		var base, head int64
		err = row.Scan(&a.ID, &base, &head, &a.LapsedRun, textInto{&a.Target}, textInto{&a.File}, textInto{&a.Function}, textInto{&a.InputHash},
			&a.Metric, &a.Base, &a.Head, &a.Effect, &a.Pairs, textInto{&a.Reason}, textInto{&a.Author}, &a.Created)
		a.BaseRun, a.HeadRun = placeFor(runs, base), placeFor(runs, head)
		a.Created = a.Created.UTC()
		return a, err
	})
	if err != nil {
		return nil, fmt.Errorf("reading acceptances: %w", err)
	}
	return list, fillRuns(ctx, db, runs)
}

// Pushes returns the finished runs of a line's pull requests that have an acceptance, oldest first.
func (s *Store) Pushes(ctx context.Context, line record.Line) ([]record.RunSummary, error) {
	return runsWhere(ctx, s.pool, `coalesce(series, $1) = $1 AND corpus = $2 AND depth = $3 AND state = 'finished'
		AND pr IN (SELECT h.pr FROM `+acceptancesOfLine+`) ORDER BY id`, lineArguments(line)...)
}

// SetLapses says, by id, in which run acceptances lapsed. The run 0 is none.
func (h *History) SetLapses(ctx context.Context, lapses map[int64]int64) error {
	ids := slices.Sorted(maps.Keys(lapses))
	_, err := h.tx.Exec(ctx, `
		UPDATE acceptances a SET lapsed_run = nullif(l.run, 0) FROM unnest($1::integer[], $2::integer[]) l (id, run)
		WHERE a.id = l.id AND a.lapsed_run IS DISTINCT FROM nullif(l.run, 0)`, ids, mapped(ids, func(id int64) int64 { return lapses[id] }))
	return err
}
