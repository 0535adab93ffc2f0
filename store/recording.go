package store

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/jackc/pgx/v5"

	"github.com/occubench/occubench/internal/record"
)

// lockOfRun selects from pg_locks the lock that the process of a row of runs holds.
const lockOfRun = `locktype = 'advisory' AND classid = runs.tableoid AND objid = runs.id::oid AND objsubid = 2
	AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`

// abandoned is true of a row of runs whose process died, and with it its lock.
const abandoned = `(state = 'running' AND NOT EXISTS (SELECT FROM pg_locks WHERE ` + lockOfRun + `))`

var (
	errRunOver  = errors.New("the run is no longer in progress")
	errLockHeld = errors.New("another connection holds the run")
)

// Recording is a run in progress. It counts as running until End, or until this
// process dies or loses its connection. It is safe for concurrent use.
type Recording struct {
	id    int64
	turn  int // tells us from a process that has resumed the run since
	store *Store

	mutex   sync.Mutex
	session *pgx.Conn // holds the run's advisory lock
	backend int32     // the server's process for it; what a connection is told may be a pooler's invention
}

// Begin stores a new run, which with a key can be resumed. It also clears away what dead processes left of theirs.
func (s *Store) Begin(ctx context.Context, run record.Run, p Plan, resumeKey []byte) (*Recording, error) {
	session, err := s.ownConnection(ctx)
	if err != nil {
		return nil, fmt.Errorf("starting a run: %w", err)
	}
	// A role that may not touch other runs leaves this to one that may.
	_ = pgx.BeginFunc(ctx, session, func(tx pgx.Tx) error { return sweep(ctx, tx) })
	r := &Recording{store: s, session: session}
	err = pgx.BeginFunc(ctx, session, func(tx pgx.Tx) error {
		if r.id, err = insertRun(ctx, tx, run); err != nil {
			return err
		}
		if err := insertPlan(ctx, tx, r.id, p, resumeKey); err != nil {
			return err
		}
		return r.lock(ctx, tx)
	})
	if err != nil {
		session.Close(ctx)
		return nil, fmt.Errorf("starting a run: %w", explainRefusal(err))
	}
	return r, nil
}

// sweep spares runs whose process may still be waiting for the database to come back.
func sweep(ctx context.Context, tx pgx.Tx) error {
	rows, _ := tx.Query(ctx, `
		UPDATE runs SET state = 'interrupted'
		WHERE id IN (
			SELECT id FROM runs
			WHERE `+abandoned+` AND NOT EXISTS (SELECT FROM run_plans WHERE run_id = id AND seen > now() - $1::interval)
			FOR NO KEY UPDATE SKIP LOCKED)
		RETURNING id`, 2*outageLimit)
	dead, err := pgx.CollectRows(rows, pgx.RowTo[int64])
	if err != nil || len(dead) == 0 {
		return err
	}
	return dropDeadQueues(ctx, tx, dead...)
}

// keepalives let the server notice a machine that vanished without closing the connection, and so free its locks. They are three columns.
const keepalives = `set_config('tcp_keepalives_idle', '10', false), set_config('tcp_keepalives_interval', '5', false), set_config('tcp_keepalives_count', '4', false)`

func (r *Recording) lock(ctx context.Context, tx pgx.Tx) error {
	var locked bool
	var backend int32
	err := tx.QueryRow(ctx, `SELECT pg_try_advisory_lock('runs'::regclass::oid::integer, $1), pg_backend_pid(), `+keepalives, r.id).Scan(&locked, &backend, nil, nil, nil)
	if err != nil {
		return err
	}
	if !locked {
		return errLockHeld
	}
	r.backend = backend
	return nil
}

// connected runs a step that uses the session, which it first replaces if it was lost.
func (r *Recording) connected(ctx context.Context, step func() error) error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.session.IsClosed() {
		session, err := r.store.ownConnection(ctx)
		if err != nil {
			return err
		}
		if err := pgx.BeginFunc(ctx, session, func(tx pgx.Tx) error { return r.regain(ctx, tx) }); err != nil {
			session.Close(ctx)
			return err
		}
		r.session = session
	}
	return step()
}

// briefly is connected for a step that should take no time.
func (r *Recording) briefly(ctx context.Context, step func(context.Context) error) error {
	return r.connected(ctx, func() error {
		// A cancelled statement would close the connection, and with it free the lock.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), deadPeer)
		defer cancel()
		return step(ctx)
	})
}

func (r *Recording) regain(ctx context.Context, tx pgx.Tx) error {
	// The server may not have noticed that the old connection is dead.
	_, err := tx.Exec(ctx, `
		SELECT pg_terminate_backend(pid) FROM runs, pg_locks WHERE id = $1 AND pid = $2 AND `+lockOfRun,
		r.id, r.backend)
	if err != nil {
		return err
	}
	lockErr := r.lock(ctx, tx)
	if lockErr != nil && !errors.Is(lockErr, errLockHeld) {
		return lockErr
	}
	var running bool
	var turn int
	err = tx.QueryRow(ctx, `
		SELECT state = 'running', coalesce(turn, 0) FROM runs LEFT JOIN run_plans ON run_id = id WHERE id = $1`, r.id).Scan(&running, &turn)
	switch {
	case errors.Is(err, pgx.ErrNoRows), err == nil && !running:
		return errRunOver
	case err != nil:
		return err
	case turn != r.turn:
		return fmt.Errorf("another process resumed run %d while this one had lost its connection", r.id)
	}
	return lockErr
}

// ID is the run's id.
func (r *Recording) ID() int64 { return r.id }

// Ping keeps the run alive. If it fails, the next call connects again.
func (r *Recording) Ping(ctx context.Context) error {
	err := r.briefly(ctx, func(ctx context.Context) error {
		if _, err := r.session.Exec(ctx, `UPDATE run_plans SET seen = now() WHERE run_id = $1`, r.id); err != nil {
			return err
		}
		return cutStalled(ctx, r.session)
	})
	if isPassing(err) {
		return fmt.Errorf("lost the connection to the database: %w", err)
	}
	return err
}

// Close gives the run up. Unless it has ended, it then counts as interrupted.
func (r *Recording) Close() {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.session.Close(context.Background())
}
