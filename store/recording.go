package store

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/occubench/occubench/engine"
)

// abandoned is true of a row of runs whose process died, and with it its lock.
const abandoned = `(state = 'running' AND NOT EXISTS (
	SELECT FROM pg_locks
	WHERE locktype = 'advisory' AND classid = runs.tableoid AND objid = runs.id::oid AND objsubid = 2
	  AND database = (SELECT oid FROM pg_database WHERE datname = current_database())))`

// Recording is a run in progress. It counts as running until End, or
// until this process dies. It is not safe for concurrent use.
type Recording struct {
	id      int64
	store   *Store
	session *pgx.Conn // holds the run's advisory lock
}

// Begin stores a new run. It also clears away what dead processes left of theirs.
func (s *Store) Begin(ctx context.Context, run engine.Run) (*Recording, error) {
	session, err := s.session(ctx)
	if err != nil {
		return nil, fmt.Errorf("starting a run: %w", err)
	}
	r := &Recording{store: s, session: session}
	err = pgx.BeginFunc(ctx, session, func(tx pgx.Tx) error {
		rows, _ := tx.Query(ctx, `
			UPDATE runs SET state = 'interrupted'
			WHERE id IN (SELECT id FROM runs WHERE `+abandoned+` FOR NO KEY UPDATE SKIP LOCKED)
			RETURNING id`)
		dead, err := pgx.CollectRows(rows, pgx.RowTo[int64])
		if err != nil {
			return err
		}
		if err := dropQueues(ctx, tx, dead...); err != nil {
			return err
		}
		if r.id, err = insertRun(ctx, tx, run); err != nil {
			return err
		}
		// Keepalives let the server notice a machine that vanished without closing the connection.
		_, err = tx.Exec(ctx, `
			SELECT pg_advisory_lock('runs'::regclass::oid::integer, $1),
			       set_config('tcp_keepalives_idle', '30', false), set_config('tcp_keepalives_interval', '10', false)`, r.id)
		return err
	})
	if err != nil {
		session.Close(ctx)
		return nil, fmt.Errorf("starting a run: %w", err)
	}
	return r, nil
}

// ID is the run's id.
func (r *Recording) ID() int64 { return r.id }

// Queue names the River queue for the run's jobs, which is deleted when the run ends.
func (r *Recording) Queue() string { return queueOf(r.id) }

// Ping fails once the connection that keeps the run alive is lost.
func (r *Recording) Ping(ctx context.Context) error {
	if err := r.session.Ping(ctx); err != nil {
		return fmt.Errorf("lost the connection to the database: %w", err)
	}
	return nil
}

// Progress returns how many file-target pairs are stored, and how many of their
// functions are OK.
func (r *Recording) Progress(ctx context.Context) (pairs, ok int, err error) {
	err = r.store.pool.QueryRow(ctx,
		`SELECT (SELECT count(*) FROM run_files WHERE run_id = $1), ok FROM runs WHERE id = $1`, r.id).Scan(&pairs, &ok)
	return pairs, ok, err
}

// End gives the run its final state, and deletes its jobs. The reason is for a
// run that is aborted.
func (r *Recording) End(ctx context.Context, state engine.RunState, reason string) (engine.RunSummary, error) {
	defer r.session.Close(ctx)
	var summary engine.RunSummary
	err := pgx.BeginFunc(ctx, r.store.pool, func(tx pgx.Tx) (err error) {
		if summary, err = endRun(ctx, tx, r.id, state, reason); err != nil {
			return err
		}
		return dropQueues(ctx, tx, r.id)
	})
	if err != nil {
		return engine.RunSummary{}, fmt.Errorf("ending run %d: %w", r.id, err)
	}
	return summary, nil
}

var errRunOver = errors.New("the run is no longer in progress")

func endRun(ctx context.Context, tx pgx.Tx, id int64, state engine.RunState, reason string) (engine.RunSummary, error) {
	summary, err := scanRun(tx.QueryRow(ctx,
		`UPDATE runs SET state = $2, error = $3 WHERE id = $1 AND state = 'running' RETURNING `+runColumns,
		id, state, optional(reason)))
	if errors.Is(err, pgx.ErrNoRows) {
		err = errRunOver
	}
	return summary, err
}

func queueOf(run int64) string { return fmt.Sprintf("run-%d", run) }

func dropQueues(ctx context.Context, tx pgx.Tx, runs ...int64) error {
	if len(runs) == 0 {
		return nil
	}
	_, err := tx.Exec(ctx, `
		WITH jobs AS (DELETE FROM river_job WHERE queue = ANY($1))
		DELETE FROM river_queue WHERE name = ANY($1)`, mapped(runs, queueOf))
	return err
}
