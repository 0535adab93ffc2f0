package store

import (
	"cmp"
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/occubench/occubench/engine"
)

// Accept stores acceptances: all of them, or none.
func (s *Store) Accept(ctx context.Context, list []engine.Acceptance) error {
	columns := []string{"base_run", "head_run", "target", "file", "function", "metric", "base", "head", "effect", "pairs", "reason", "author"}
	rows := mapped(list, func(a engine.Acceptance) []any {
		measured := a.Metric != engine.StatusMetric
		return []any{
			a.BaseRun, a.HeadRun, escape(a.Target), optional(a.File), optional(a.Function), a.Metric,
			pgtype.Int8{Int64: a.Base, Valid: measured}, pgtype.Int8{Int64: a.Head, Valid: measured},
			pgtype.Float8{Float64: a.Effect, Valid: a.IsShift()}, pgtype.Int8{Int64: int64(a.Pairs), Valid: a.IsShift()},
			escape(a.Reason), escape(a.Author),
		}
	})
	err := pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error { return copyRows(ctx, tx, "acceptances", columns, rows) })
	if err != nil {
		return fmt.Errorf("storing acceptances: %w", err)
	}
	return nil
}

// Revoke deletes acceptances.
func (s *Store) Revoke(ctx context.Context, list []engine.Acceptance) error {
	ids := mapped(list, func(a engine.Acceptance) int64 { return a.ID })
	if _, err := s.pool.Exec(ctx, `DELETE FROM acceptances WHERE id = ANY($1)`, ids); err != nil {
		return fmt.Errorf("revoking acceptances: %w", err)
	}
	return nil
}

// Acceptances returns those that can bear on a comparison, oldest first: of the same series,
// corpus and depth, not made for another pull request, not lapsed by the time of the base,
// and not made for a later loss in the series.
func (s *Store) Acceptances(ctx context.Context, base, head engine.Run) ([]engine.Acceptance, error) {
	rows, _ := s.pool.Query(ctx, `
		SELECT a.id, base_run, head_run, coalesce(h.pr, 0), h.date, target, file, function, metric,
		       coalesce(base, 0), coalesce(head, 0), coalesce(effect, 0), coalesce(pairs, 0), reason, author, created,
		       coalesce(b.engine_fingerprint, '')
		FROM acceptances a JOIN runs h ON h.id = head_run JOIN runs b ON b.id = base_run LEFT JOIN runs lapse ON lapse.id = lapsed_run
		WHERE (base_run, head_run) = ($1, $2)
		   OR h.corpus = $3 AND h.depth = $4 AND coalesce(h.series, b.series) IS NOT DISTINCT FROM $5
		      AND (h.pr IS NULL OR $6 IN (0, h.pr))
		      AND (lapse.id IS NULL OR (lapse.date, lapse.id) > ($7, $1))
		      AND NOT ($8 AND b.series IS NOT DISTINCT FROM $5 AND ($9, $2) <= (b.date, b.id) AND ($9, $2) < (h.date, h.id))
		ORDER BY a.id`,
		base.ID, head.ID, escape(head.Corpus), head.Depth, optional(cmp.Or(head.Series, base.Series)), head.PR, base.Date, head.InSeries(), head.Date)
	list, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (a engine.Acceptance, err error) {
		err = row.Scan(&a.ID, &a.BaseRun, &a.HeadRun, &a.PR, &a.HeadDate, textInto{&a.Target}, textInto{&a.File}, textInto{&a.Function}, &a.Metric,
			&a.Base, &a.Head, &a.Effect, &a.Pairs, textInto{&a.Reason}, textInto{&a.Author}, &a.Created, textInto{&a.BaseFingerprint})
		a.HeadDate, a.Created = a.HeadDate.UTC(), a.Created.UTC()
		return a, err
	})
	if err != nil {
		return nil, fmt.Errorf("reading acceptances: %w", err)
	}
	return list, nil
}
