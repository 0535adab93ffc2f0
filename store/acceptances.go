package store

import (
	"cmp"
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
	columns := []string{"base_run", "head_run", "target", "file", "function", "metric", "base", "head", "effect", "pairs", "reason", "author"}
	rows := mapped(list, func(a verdict.Acceptance) []any {
		measured := a.Metric != verdict.StatusMetric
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
func (s *Store) Revoke(ctx context.Context, list []verdict.Acceptance) error {
	ids := mapped(list, func(a verdict.Acceptance) int64 { return a.ID })
	if _, err := s.pool.Exec(ctx, `DELETE FROM acceptances WHERE id = ANY($1)`, ids); err != nil {
		return fmt.Errorf("revoking acceptances: %w", err)
	}
	return nil
}

// Acceptances returns those that can bear on a comparison, oldest first: of the same series,
// corpus and depth, not made for another pull request, not lapsed by the time of the base,
// and not made for a later loss in the series.
func (s *Store) Acceptances(ctx context.Context, base, head record.Run) ([]verdict.Acceptance, error) {
	rows, _ := s.pool.Query(ctx, `
		SELECT `+acceptanceColumns+`
		FROM acceptances a JOIN runs h ON h.id = head_run JOIN runs b ON b.id = base_run LEFT JOIN runs lapse ON lapse.id = lapsed_run
		WHERE (base_run, head_run) = ($1, $2)
		   OR h.corpus = $3 AND h.depth = $4 AND coalesce(h.series, b.series) IS NOT DISTINCT FROM $5
		      AND (h.pr IS NULL OR $6 IN (0, h.pr))
		      AND (lapse.id IS NULL OR (lapse.date, lapse.id) > ($7, $1))
		      AND NOT ($8 AND b.series IS NOT DISTINCT FROM $5 AND ($9, $2) <= (b.date, b.id) AND ($9, $2) < (h.date, h.id))
		ORDER BY a.id`,
		base.ID, head.ID, escape(head.Corpus), head.Depth, optional(cmp.Or(head.Series, base.Series)), head.PR, base.Date, head.InSeries(), head.Date)
	list, _, err := collectAcceptances(rows)
	if err != nil {
		return nil, fmt.Errorf("reading acceptances: %w", err)
	}
	return list, nil
}

// acceptanceColumns is what collectAcceptances reads, of an acceptance a with its runs b and h.
const acceptanceColumns = `a.id, base_run, head_run, coalesce(lapsed_run, 0), coalesce(h.pr, 0), h.date, coalesce(b.engine_fingerprint, ''),
	target, file, function, metric, coalesce(base, 0), coalesce(head, 0), coalesce(effect, 0), coalesce(pairs, 0), reason, author, created`

// collectAcceptances also returns, by id, the run in which each lapsed, if it did.
func collectAcceptances(rows pgx.Rows) ([]verdict.Acceptance, map[int64]int64, error) {
	lapses := map[int64]int64{}
	list, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (a verdict.Acceptance, err error) {
		var lapse int64
		err = row.Scan(&a.ID, &a.BaseRun, &a.HeadRun, &lapse, &a.PR, &a.HeadDate, textInto{&a.BaseFingerprint},
			textInto{&a.Target}, textInto{&a.File}, textInto{&a.Function}, &a.Metric, &a.Base, &a.Head, &a.Effect, &a.Pairs,
			textInto{&a.Reason}, textInto{&a.Author}, &a.Created)
		a.HeadDate, a.Created = a.HeadDate.UTC(), a.Created.UTC()
		if lapse != 0 {
			lapses[a.ID] = lapse
		}
		return a, err
	})
	return list, lapses, err
}

// Acceptances returns all of the line's, oldest first, and by id the run in which each lapsed, if it did.
func (h *History) Acceptances(ctx context.Context) ([]verdict.Acceptance, map[int64]int64, error) {
	return h.acceptancesWhere(ctx, `true`)
}

func (h *History) acceptancesWhere(ctx context.Context, condition string, args ...any) ([]verdict.Acceptance, map[int64]int64, error) {
	rows, _ := h.tx.Query(ctx, `SELECT `+acceptanceColumns+` FROM `+acceptancesOfLine+` AND `+condition+` ORDER BY a.id`,
		append(lineArguments(h.line), args...)...)
	return collectAcceptances(rows)
}

// SetLapses says, by id, in which run acceptances lapsed. The run 0 is none.
func (h *History) SetLapses(ctx context.Context, lapses map[int64]int64) error {
	ids := slices.Sorted(maps.Keys(lapses))
	_, err := h.tx.Exec(ctx, `
		UPDATE acceptances a SET lapsed_run = nullif(l.run, 0) FROM unnest($1::integer[], $2::integer[]) l (id, run)
		WHERE a.id = l.id AND a.lapsed_run IS DISTINCT FROM nullif(l.run, 0)`, ids, mapped(ids, func(id int64) int64 { return lapses[id] }))
	return err
}
