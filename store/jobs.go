package store

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/occubench/occubench/engine"
)

// A job is deleted once its results are stored. One that River has finalized was
// therefore handed back, and one that is running without a worker was lost.

// Job is a batch of a run's files. All else follows from the stored run.
type Job struct {
	Run   int64  `json:"run"`
	Tasks []Task `json:"tasks"`
}

// Kind implements river.JobArgs.
func (Job) Kind() string { return "measure" }

// Task is one file to measure for one target.
type Task struct {
	Target    string        `json:"target"`
	Path      []byte        `json:"path"` // JSON would mangle a string that is not UTF-8
	Format    engine.Format `json:"format"`
	InputHash string        `json:"input_hash"`
	// Launches are those that bench.toml gives the file. Its launch file is part of the input.
	Launches []engine.Launch `json:"launches,omitempty"`
}

// QueueOf names the River queue of a run's jobs, which is deleted when the run ends.
func QueueOf(run int64) string { return fmt.Sprintf("run-%d", run) }

// inQueues names every state, since River's index starts with that column.
const inQueues = `state = ANY (enum_range(NULL::river_job_state)) AND queue = ANY ($1)`

// OpenJobs lists the run's jobs that are not done, and queues again those that were handed back.
func (r *Recording) OpenJobs(ctx context.Context) ([]int64, error) {
	rows, _ := r.store.pool.Query(ctx, `
		WITH returned AS (
			UPDATE river_job SET state = 'available', finalized_at = NULL, errors = NULL
			WHERE state IN ('discarded', 'cancelled', 'completed', 'retryable', 'scheduled') AND queue = ANY ($1))
		SELECT id FROM river_job WHERE `+inQueues, []string{QueueOf(r.id)})
	return pgx.CollectRows(rows, pgx.RowTo[int64])
}

// DeleteJob marks a job as done.
func (s *Store) DeleteJob(ctx context.Context, id int64) error {
	// A crash that undoes this only has the job done again.
	_, err := s.pool.Exec(ctx, `DELETE FROM river_job WHERE id = $1 AND set_config('synchronous_commit', 'off', true) = 'off'`, id)
	return err
}

// blameLost counts a loss against each input of the jobs in "lost".
const blameLost = `
	INSERT INTO suspects (run_id, input_hash, target, losses)
	SELECT DISTINCT substr(queue, length('run-') + 1)::int, task->>'input_hash', task->>'target', 1
	FROM lost, jsonb_array_elements(args->'tasks') AS task
	ON CONFLICT (run_id, input_hash, target) DO UPDATE SET losses = suspects.losses + 1`

// Rescue queues again the jobs that no worker has claimed to hold for a [Lease], and counts them.
func (r *Recording) Rescue(ctx context.Context) (jobs int, err error) {
	err = r.briefly(ctx, func(ctx context.Context) error {
		return r.session.QueryRow(ctx, `
			WITH lost AS (
				UPDATE river_job SET state = 'available'
				WHERE id IN (
					SELECT id FROM river_job
					WHERE state = 'running' AND queue = $1 AND attempted_at < now() - $3::interval AND NOT EXISTS (
						SELECT FROM workers WHERE run_id = $2 AND river_job.id = ANY (jobs) AND `+heardOf+`)
					FOR UPDATE SKIP LOCKED)
				RETURNING queue, args
			), blamed AS (`+blameLost+`)
			SELECT count(*) FROM lost`, QueueOf(r.id), r.id, Lease).Scan(&jobs)
	})
	return jobs, err
}

// dropDeadQueues is dropQueues for runs whose process died, perhaps of a file that it held.
func dropDeadQueues(ctx context.Context, tx pgx.Tx, runs ...int64) error {
	const lost = `WITH lost AS (SELECT queue, args FROM river_job WHERE state = 'running' AND queue = ANY ($1))`
	if _, err := tx.Exec(ctx, lost+blameLost, mapped(runs, QueueOf)); err != nil {
		return err
	}
	return dropQueues(ctx, tx, runs...)
}

func dropQueues(ctx context.Context, tx pgx.Tx, runs ...int64) error {
	_, err := tx.Exec(ctx, `
		WITH jobs AS (DELETE FROM river_job WHERE `+inQueues+`), gone AS (DELETE FROM workers WHERE run_id = ANY ($2))
		DELETE FROM river_queue WHERE name = ANY ($1)`, mapped(runs, QueueOf), runs)
	return err
}

// Suspicion says how often a process died with a task in its hands.
type Suspicion struct {
	Losses  int // among other tasks
	Strikes int // while it measured that task alone
}

// Suspicions returns one for each task of a job.
func (s *Store) Suspicions(ctx context.Context, job Job) ([]Suspicion, error) {
	rows, _ := s.pool.Query(ctx, `
		SELECT coalesce(losses, 0), coalesce(strikes, 0)
		FROM unnest($2::text[], $3::text[]) WITH ORDINALITY AS given (hash, target, position)
		LEFT JOIN suspects ON run_id = $1 AND input_hash = hash AND suspects.target = given.target ORDER BY position`,
		job.Run, mapped(job.Tasks, func(t Task) string { return t.InputHash }), mapped(job.Tasks, func(t Task) string { return t.Target }))
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Suspicion])
}

// SetStrikes changes a suspect's count. A worker raises it before it measures the task
// alone, and lowers it again if it survives.
func (s *Store) SetStrikes(ctx context.Context, run int64, t Task, strikes int) error {
	_, err := s.pool.Exec(ctx, `UPDATE suspects SET strikes = $4 WHERE run_id = $1 AND input_hash = $2 AND target = $3`,
		run, t.InputHash, t.Target, strikes)
	return err
}

// JobInputs returns the contents that a job needs by their hashes, but for any that are missing.
func (s *Store) JobInputs(ctx context.Context, job Job) (map[string][]byte, error) {
	contents := map[string][]byte{}
	err := pgx.BeginTxFunc(ctx, s.pool, pgx.TxOptions{BeginQuery: beginBulk}, func(tx pgx.Tx) error {
		rows, _ := tx.Query(ctx, `SELECT hash, zstd FROM inputs WHERE hash = ANY ($1)`, mapped(job.Tasks, func(t Task) string { return t.InputHash }))
		var hash string
		var packed []byte
		_, err := pgx.ForEachRow(rows, []any{&hash, &packed}, func() (err error) {
			if contents[hash], err = decompress(packed); err != nil {
				return fmt.Errorf("the stored input %s is damaged: %v", hash, err)
			}
			return nil
		})
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("loading inputs: %w", err)
	}
	return contents, nil
}
