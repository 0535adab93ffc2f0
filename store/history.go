package store

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/series"
)

// ErrHistoryReadOnly means that this connection may not bring history up to date.
var ErrHistoryReadOnly = errors.New("this connection may not write history")

// History is what has been derived from the runs of one line, within a transaction.
type History struct {
	Derived
	Line   record.Line
	Owner  string // the folder whose bench.toml sets the rules; empty if it is not known
	Counts map[string]map[series.RegressionState]int

	tx            pgx.Tx
	id            int32
	stored, found stamps
}

// Derived is what a line keeps of itself, beside its tracks, points and regressions.
type Derived struct {
	Order     []int64 // the line's runs
	Standings []series.Standing
	Merges    series.Merges
	Doubts    map[string]int64 // as from [series.Timeline.Doubts]
	Rules     string           // all that it was derived under; empty before the first time
}

// stamps identify the runs and acceptances of a line. Runs is empty if there are none.
type stamps struct{ runs, acceptances string }

// Current reports whether the line has the runs and acceptances that all was derived from.
func (h *History) Current() bool { return h.stored == h.found }

// AcceptancesChanged reports whether they are a reason why it is not current.
func (h *History) AcceptancesChanged() bool { return h.stored.acceptances != h.found.acceptances }

// The planner's estimates for a young table would stay with these prepared statements.
const historySettings = `; SET LOCAL enable_seqscan = off; SET LOCAL jit = off`

// ReadHistory calls read with a snapshot of a line's history, which may not be current.
func (s *Store) ReadHistory(ctx context.Context, line record.Line, read func(*History) error) error {
	snapshot := pgx.TxOptions{BeginQuery: `BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY` + historySettings}
	return pgx.BeginTxFunc(ctx, s.pool, snapshot, func(tx pgx.Tx) error {
		h, err := openHistory(ctx, tx, line)
		if err != nil {
			return err
		}
		return read(h)
	})
}

// WriteHistory calls write once no one else is writing the line. It keeps all that write does, or none.
func (s *Store) WriteHistory(ctx context.Context, line record.Line, write func(*History) error) error {
	// Callers who wait here must not use up the pool from which write reads results.
	session, err := s.session(ctx)
	if err != nil {
		return err
	}
	defer session.Close(ctx)
	err = pgx.BeginTxFunc(ctx, session, pgx.TxOptions{BeginQuery: `BEGIN ISOLATION LEVEL READ COMMITTED` + historySettings}, func(tx pgx.Tx) error {
		_, err := tx.Exec(ctx, `
			INSERT INTO history_lines (series, corpus, depth) VALUES ($1, $2, $3)
			ON CONFLICT (series, corpus, depth) DO UPDATE SET depth = excluded.depth`, lineArguments(line)...)
		if err != nil {
			return err
		}
		h, err := openHistory(ctx, tx, line)
		if err != nil {
			return err
		}
		if h.Rules == "" {
			if err := h.dropOrphans(ctx); err != nil {
				return err
			}
		}
		return write(h)
	})
	if refusal := refusalAmong(err, readOnlyTransaction, insufficientPrivilege); refusal != nil {
		return fmt.Errorf("%w: %s", ErrHistoryReadOnly, refusal.Message)
	}
	return err
}

func openHistory(ctx context.Context, tx pgx.Tx, line record.Line) (*History, error) {
	h := &History{Line: line, tx: tx}
	err := tx.QueryRow(ctx, `
		SELECT coalesce(id, 0), runs, coalesce(rules, ''), counts, coalesce(runs_stamp, ''), coalesce(acceptances_stamp, ''),
		       coalesce(owner, ''), standings, merges, doubts,
		       (SELECT `+stampOf(`CASE WHEN id IN (SELECT run_id FROM stranded_runs) THEN -id ELSE id END`)+` FROM runs WHERE `+runsOfLine+`),
		       (SELECT `+stampOf(`a.id`)+` FROM `+acceptancesOfLine+`)
		FROM (SELECT) one LEFT JOIN history_lines ON (series, corpus, depth) = ($1, $2, $3)`, lineArguments(line)...,
	).Scan(&h.id, &h.Order, &h.Rules, &h.Counts, &h.stored.runs, &h.stored.acceptances,
		textInto{&h.Owner}, &h.Standings, &h.Merges, &h.Doubts, &h.found.runs, &h.found.acceptances)
	if err != nil {
		return nil, fmt.Errorf("reading the history of %s: %w", line, err)
	}
	return h, nil
}

// stampOf is SQL for a digest of a set of ids, or the empty string if there are none.
func stampOf(id string) string {
	return `coalesce(count(*) || ':' || bit_xor(hashint4extended(` + id + `, 0)), '')`
}

// dropOrphans deletes the rows of lines that are gone from history_lines.
func (h *History) dropOrphans(ctx context.Context) error {
	for _, table := range []string{"history_functions", "history_observations", "history_points", "history_regressions"} {
		// It hops through the index from one line to the next.
		_, err := h.tx.Exec(ctx, `
			WITH RECURSIVE used (line) AS (
				SELECT min(line) FROM `+table+`
				UNION ALL SELECT (SELECT min(line) FROM `+table+` WHERE line > used.line) FROM used WHERE line IS NOT NULL)
			DELETE FROM `+table+` WHERE line = ANY (ARRAY(SELECT line FROM used EXCEPT SELECT id FROM history_lines))`)
		if err != nil {
			return err
		}
	}
	return nil
}

// Rewind forgets the runs from a position on. It returns the files that remain, and whose
// functions have lost observations, or have a regression that one of those runs ended.
func (h *History) Rewind(ctx context.Context, position int) ([]string, error) {
	rows, _ := h.tx.Query(ctx, `
		WITH observations AS (DELETE FROM history_observations WHERE line = $1 AND position >= $2 RETURNING function),
		     functions AS (DELETE FROM history_functions WHERE line = $1 AND since >= $2),
		     points AS (DELETE FROM history_points WHERE line = $1 AND position >= $2),
		     regressions AS (DELETE FROM history_regressions WHERE line = $1 AND position >= $2)
		SELECT DISTINCT file FROM history_functions
		WHERE line = $1 AND since < $2 AND id = ANY (ARRAY(
			SELECT function FROM observations
			UNION SELECT function FROM history_regressions WHERE line = $1 AND position < $2 AND ended_run = ANY ($3::integer[])))`,
		h.id, position, h.Order[position:])
	return collectTexts(rows)
}

// SetOwner records the folder whose bench.toml sets the line's rules.
func (h *History) SetOwner(ctx context.Context, folder string) error {
	_, err := h.tx.Exec(ctx, `UPDATE history_lines SET owner = $2 WHERE id = $1`, h.id, escape(folder))
	return err
}

// Finish records what the history now reflects.
func (h *History) Finish(ctx context.Context, d Derived) error {
	if h.found.runs == "" {
		_, err := h.tx.Exec(ctx, `DELETE FROM history_lines WHERE id = $1`, h.id)
		return err
	}
	_, err := h.tx.Exec(ctx, `
		UPDATE history_lines SET runs = $2, rules = $3, runs_stamp = $4, acceptances_stamp = $5,
			standings = $6, merges = $7, doubts = $8, counts = (
			SELECT coalesce(jsonb_object_agg(target, states), '{}') FROM (
				SELECT target, jsonb_object_agg(state, n) AS states FROM (
					SELECT target, state, count(*) AS n FROM history_regressions WHERE line = $1 GROUP BY 1, 2) by_state
				GROUP BY 1) by_target)
		WHERE id = $1`, h.id, d.Order, d.Rules, h.found.runs, h.found.acceptances, d.Standings, d.Merges, d.Doubts)
	return err
}

func collectTexts(rows pgx.Rows) ([]string, error) {
	texts, err := pgx.CollectRows(rows, pgx.RowTo[string])
	return mapped(texts, unescape), err
}
