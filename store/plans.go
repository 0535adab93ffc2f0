package store

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
)

// Plan says how a run's files are measured. It holds nothing that a worker would run.
type Plan struct {
	Bench     string         // identifies the build of bench
	Options   engine.Options // without a target
	Cached    bool           // results go to the cache
	EngineKey string         // the identity of the engine; empty if it is unknown
	Buildable string         // the engine's name in bench.toml, if workers may build it
	Recipe    string         // identifies how that engine is built and called
}

// Offer is a run whose jobs workers may take.
type Offer struct {
	Plan
	Run     int64
	Engine  engine.Identity
	Targets []string
	Commit  string
	Alive   bool // its process is connected
}

func insertPlan(ctx context.Context, tx pgx.Tx, run int64, p Plan, resumeKey []byte) error {
	o := p.Options
	_, err := tx.Exec(ctx, `
		INSERT INTO run_plans (run_id, resume_key, bench, remats, listings, timings, timeout_ns, memory_bytes, cached, cache_key, buildable, recipe)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)`,
		run, resumeKey, p.Bench, o.Remats, o.Listings, o.Timings, int64(o.Timeout), o.Memory,
		p.Cached, optional(p.EngineKey), optional(p.Buildable), optional(p.Recipe))
	return err
}

// Resume takes up the newest interrupted run with this key, or returns nil. It passes
// over a run whose name has since come to mean another.
func (s *Store) Resume(ctx context.Context, run record.Run, key []byte) (*Recording, error) {
	r := &Recording{store: s}
	err := s.pool.QueryRow(ctx, `
		SELECT id, turn FROM runs JOIN run_plans ON run_id = id
		WHERE resume_key = $1 AND coalesce(pr, 0) = $2 AND (state = 'interrupted' OR `+abandoned+`) AND NOT EXISTS (
			SELECT FROM runs newer
			WHERE newer.id > runs.id AND newer.name = runs.name AND (newer.corpus = runs.corpus OR runs.corpora IS NULL))
		ORDER BY id DESC LIMIT 1`, key, run.PR).Scan(&r.id, &r.turn)
	if err == nil {
		r.session, err = s.ownConnection(ctx)
	}
	if err == nil {
		err = cutStalled(ctx, r.session)
		if err == nil {
			err = pgx.BeginTxFunc(ctx, r.session, pgx.TxOptions{BeginQuery: beginImpatient}, func(tx pgx.Tx) error { return r.takeOver(ctx, tx, run) })
		}
		if err != nil {
			r.Close()
		}
	}
	switch {
	case errors.Is(err, pgx.ErrNoRows), errors.Is(err, errLockHeld): // there is none, or another process was faster
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("resuming a run: %w", err)
	}
	return r, nil
}

func (r *Recording) takeOver(ctx context.Context, tx pgx.Tx, run record.Run) error {
	if err := r.lock(ctx, tx); err != nil {
		return err
	}
	err := tx.QueryRow(ctx, `
		UPDATE run_plans SET turn = turn + 1, seen = now(), offered = false WHERE run_id = $1 AND turn = $2 RETURNING turn`,
		r.id, r.turn).Scan(&r.turn)
	if err != nil {
		return err
	}
	if err := dropDeadQueues(ctx, tx, r.id); err != nil {
		return err
	}
	return tx.QueryRow(ctx, `
		UPDATE runs SET state = 'running', date = coalesce($2, now()), started = now(), batch = $3, vary = $4
		WHERE id = $1 AND state IN ('running', 'interrupted') RETURNING id`,
		r.id, pgtype.Timestamptz{Time: run.Date, Valid: !run.Date.IsZero()}, optional(run.Batch), optional(string(run.Vary))).Scan(&r.id)
}

// Offer lets workers take the run's jobs.
func (r *Recording) Offer(ctx context.Context) error {
	_, err := r.store.pool.Exec(ctx, `UPDATE run_plans SET offered = true WHERE run_id = $1`, r.id)
	return err
}

// Offers lists the runs in progress that are open to workers, oldest first. A confined role gets only
// those of pull requests: a word to any other would be refused, and its whole heartbeat with it.
func (s *Store) Offers(ctx context.Context) ([]Offer, error) {
	rows, _ := s.pool.Query(ctx, `
		SELECT id, engine, engine_version, engine_fingerprint, engine_opaque, targets, commit, NOT `+abandoned+`,
		       bench, depth, retarget, remats, listings, timings, timeout_ns, memory_bytes, cached, cache_key, buildable, recipe
		FROM run_plans JOIN runs ON id = run_id WHERE offered AND state = 'running' AND (pr IS NOT NULL OR is_trusted()) ORDER BY id`)
	offers, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (o Offer, err error) {
		e, opts := &o.Engine, &o.Options
		err = row.Scan(&o.Run, textInto{&e.Command}, textInto{&e.Version}, textInto{&e.Fingerprint}, &e.Opaque, &o.Targets, textInto{&o.Commit}, &o.Alive,
			&o.Bench, &opts.Depth, &opts.Retarget, &opts.Remats, &opts.Listings, &opts.Timings, (*int64)(&opts.Timeout), &opts.Memory,
			&o.Cached, textInto{&o.EngineKey}, textInto{&o.Buildable}, textInto{&o.Recipe})
		return o, err
	})
	if err != nil {
		return nil, fmt.Errorf("looking for work: %w", err)
	}
	return offers, nil
}

// PinHost gives a run to a host unless it has one, and returns the one that it has.
func (s *Store) PinHost(ctx context.Context, run int64, host string) (pinned string, err error) {
	err = s.pool.QueryRow(ctx, `UPDATE run_plans SET host = coalesce(host, $2) WHERE run_id = $1 RETURNING host`,
		run, escape(host)).Scan(textInto{&pinned})
	if errors.Is(err, pgx.ErrNoRows) {
		err = errRunOver
	}
	return pinned, err
}
