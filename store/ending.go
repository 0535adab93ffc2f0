package store

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/jackc/pgx/v5"

	"github.com/occubench/occubench/internal/record"
)

// Tally sums up a set of file-target pairs.
type Tally struct {
	Pairs  int
	hashes int64 // a sum over their inputs, which tells one version of a file from another
}

// Add counts a pair.
func (t *Tally) Add(p Pair) {
	prefix, _ := strconv.ParseInt(p.InputHash[:min(8, len(p.InputHash))], 16, 64)
	t.Pairs, t.hashes = t.Pairs+1, t.hashes+prefix
}

const tallyOfRun = `
	SELECT count(*), coalesce(sum(('x' || left(input_hash, 8))::bit(32)::bigint), 0)::bigint
	FROM run_files JOIN files ON files.id = file_id WHERE run_id = $1`

// Tally sums up the pairs that the run has results for.
func (r *Recording) Tally(ctx context.Context) (t Tally, err error) {
	err = r.store.pool.QueryRow(ctx, tallyOfRun, r.id).Scan(&t.Pairs, &t.hashes)
	return t, err
}

// Has reports for each pair whether a run in progress has its result.
func (s *Store) Has(ctx context.Context, run int64, pairs []Pair) (has []bool, err error) {
	err = s.write(ctx, func(tx pgx.Tx) error {
		ids, err := internFiles(ctx, tx, pairs)
		if err != nil {
			return err
		}
		rows, _ := tx.Query(ctx, `
			SELECT (SELECT true FROM run_files WHERE run_id = $1 AND file_id = given.id) IS NOT NULL
			FROM unnest($2::int[]) WITH ORDINALITY AS given (id, position) ORDER BY position`, run, ids)
		has, err = pgx.CollectRows(rows, pgx.RowTo[bool])
		return err
	})
	return has, err
}

// MismatchError says that a run does not hold the pairs that it should.
type MismatchError struct{ Have, Want Tally }

func (e *MismatchError) Error() string {
	if e.Have.Pairs < e.Want.Pairs {
		return fmt.Sprintf("only %d of %d results reached the database", e.Have.Pairs, e.Want.Pairs)
	}
	return "a file of the corpus changed during the run; run again"
}

// Finish ends the run as finished if it holds exactly the pairs wanted. Otherwise the
// run stays in progress, and the error is a [MismatchError].
func (r *Recording) Finish(ctx context.Context, want Tally) (record.RunSummary, error) {
	return r.end(ctx, record.Finished, "", func(tx pgx.Tx) error {
		var have Tally
		if err := tx.QueryRow(ctx, tallyOfRun, r.id).Scan(&have.Pairs, &have.hashes); err != nil || have == want {
			return err
		}
		return &MismatchError{have, want}
	})
}

// End gives the run its final state, and deletes its jobs. The reason is for a
// run that is aborted.
func (r *Recording) End(ctx context.Context, state record.RunState, reason string) (record.RunSummary, error) {
	return r.end(ctx, state, reason, func(pgx.Tx) error { return nil })
}

func (r *Recording) end(ctx context.Context, state record.RunState, reason string, check func(pgx.Tx) error) (summary record.RunSummary, err error) {
	step := func(tx pgx.Tx) error {
		// The update waits for results on their way, and keeps later ones out.
		if summary, err = endRun(ctx, tx, r.id, state, reason); err != nil {
			return err
		}
		if err := check(tx); err != nil {
			return err
		}
		if state == record.Finished {
			if err := seal(ctx, tx, r.id); err != nil {
				return err
			}
		}
		if state != record.Interrupted {
			const forget = `WITH plan AS (DELETE FROM run_plans WHERE run_id = $1) DELETE FROM suspects WHERE run_id = $1`
			if _, err := tx.Exec(ctx, forget, r.id); err != nil {
				return err
			}
		}
		return dropQueues(ctx, tx, r.id)
	}
	err = r.connected(ctx, func() error {
		if err := cutStalled(ctx, r.session); err != nil {
			return err
		}
		return pgx.BeginTxFunc(ctx, r.session, pgx.TxOptions{BeginQuery: beginImpatient}, step)
	})
	if errors.Is(err, errRunOver) && state == record.Finished {
		// An earlier call may have committed, and lost only the answer.
		summary, err = scanRun(r.store.pool.QueryRow(ctx, `SELECT `+runColumns+` FROM runs WHERE id = $1 AND state = 'finished'`, r.id))
		if errors.Is(err, pgx.ErrNoRows) {
			err = errRunOver
		}
	}
	if err != nil {
		return record.RunSummary{}, fmt.Errorf("ending run %d: %w", r.id, err)
	}
	r.Close()
	return summary, nil
}

// beginImpatient fails where a stalled worker holds a lock, so that the next try can cut it off.
const beginImpatient = `BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = '3s'; SET LOCAL jit = off`

func endRun(ctx context.Context, tx pgx.Tx, id int64, state record.RunState, reason string) (record.RunSummary, error) {
	summary, err := scanRun(tx.QueryRow(ctx,
		`UPDATE runs SET state = $2, error = $3 WHERE id = $1 AND state = 'running' RETURNING `+runColumns,
		id, state, optional(reason)))
	if errors.Is(err, pgx.ErrNoRows) {
		err = errRunOver
	}
	return summary, err
}
