package store

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/occubench/occubench/internal/record"
)

// DeleteRun removes a run, and returns how many acceptances went with it. One that started from
// the run starts from the one before it instead, unless before is 0. What only this run
// referred to stays until the next pruning.
func (s *Store) DeleteRun(ctx context.Context, run record.Run, before int64) (acceptances int64, err error) {
	err = pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `UPDATE acceptances SET lapsed_run = NULL WHERE lapsed_run = $1`, run.ID); err != nil {
			return err
		}
		if _, err := tx.Exec(ctx, `UPDATE acceptances SET base_run = $2 WHERE base_run = $1 AND $2 <> 0`, run.ID, before); err != nil {
			return err
		}
		gone, err := tx.Exec(ctx, `DELETE FROM acceptances WHERE $1 IN (base_run, head_run)`, run.ID)
		if err != nil {
			return err
		}
		acceptances = gone.RowsAffected()
		if err := dropDeadQueues(ctx, tx, run.ID); err != nil {
			return err
		}
		deleted, err := tx.Exec(ctx, `DELETE FROM runs WHERE id = $1 AND (state <> 'running' OR `+abandoned+`)`, run.ID)
		if err == nil && deleted.RowsAffected() == 0 {
			return errors.New("it is in progress; stop it first")
		}
		return err
	})
	if refusalAmong(err, insufficientPrivilege, readOnlyTransaction) != nil {
		err = errors.New("that takes the database's owner, or a writer")
	}
	if err != nil {
		return 0, fmt.Errorf("deleting %s: %w", run.Label(), err)
	}
	return acceptances, nil
}
