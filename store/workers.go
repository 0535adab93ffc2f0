package store

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
)

// WorkerState says what a worker does about a run.
type WorkerState string

const (
	Working  WorkerState = "working"
	Building WorkerState = "building"
	Declined WorkerState = "declined" // it has the engine, but cannot take the jobs
	Unsuited WorkerState = "unsuited" // it does not have the engine
)

// WorkerStatus is what a worker last told a run.
type WorkerStatus struct {
	Run   int64
	ID    string // the member's
	Name  string
	Slots int // files that it measures at once
	State WorkerState
	Note  string  // why it is not working
	Jobs  []int64 // those that it holds
}

// MayWork reports whether this connection's role may work for any run.
func (s *Store) MayWork(ctx context.Context) (may bool, err error) {
	err = s.pool.QueryRow(ctx, `SELECT has_table_privilege('workers', 'INSERT')`).Scan(&may)
	return may, err
}

// Beat replaces all that the member has told runs, and renews its hold on their
// jobs. It is not safe for concurrent use.
func (m *Member) Beat(ctx context.Context, statuses []WorkerStatus) (err error) {
	ctx, cancel := context.WithTimeout(ctx, Lease)
	defer cancel()
	if m.heartbeat == nil || m.heartbeat.IsClosed() {
		if m.heartbeat, err = m.ownConnection(ctx); err != nil {
			return err
		}
	}
	var batch pgx.Batch
	batch.Queue(`SELECT set_config('synchronous_commit', 'off', true)`)
	batch.Queue(`DELETE FROM workers WHERE id = $1 AND run_id <> ALL (coalesce($2::int[], '{}'))`,
		m.ID, mapped(statuses, func(s WorkerStatus) int64 { return s.Run }))
	for _, s := range statuses {
		batch.Queue(`
			INSERT INTO workers (run_id, id, name, slots, state, note, jobs)
			SELECT id, $2, $3, $4, $5, $6, coalesce($7::bigint[], '{}') FROM runs WHERE id = $1 AND state = 'running'
			ON CONFLICT (run_id, id) DO UPDATE SET (state, note, jobs, seen) = (excluded.state, excluded.note, excluded.jobs, now())`,
			s.Run, m.ID, escape(s.Name), s.Slots, string(s.State), optional(s.Note), s.Jobs)
	}
	if err := m.heartbeat.SendBatch(ctx, &batch).Close(); err != nil {
		return fmt.Errorf("reporting to the database: %w", err)
	}
	if len(statuses) == 0 {
		return nil
	}
	return cutStalled(ctx, m.heartbeat)
}

// Workers lists those that the run has heard of within their lease.
func (r *Recording) Workers(ctx context.Context) (workers []WorkerStatus, err error) {
	err = r.briefly(ctx, func(ctx context.Context) error {
		rows, _ := r.session.Query(ctx, `
			SELECT id, name, slots, state, note, jobs FROM workers WHERE run_id = $1 AND `+heardOf+` ORDER BY name, id`, r.id)
		workers, err = pgx.CollectRows(rows, func(row pgx.CollectableRow) (WorkerStatus, error) {
			s := WorkerStatus{Run: r.id}
			err := row.Scan(&s.ID, textInto{&s.Name}, &s.Slots, &s.State, textInto{&s.Note}, &s.Jobs)
			return s, err
		})
		return err
	})
	return workers, err
}
