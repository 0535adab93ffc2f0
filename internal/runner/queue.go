package runner

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"github.com/occubench/occubench/store"
)

const (
	pollInterval  = 100 * time.Millisecond
	jobsPerInsert = 500
)

// queue is the run's side of its River queue.
type queue struct {
	client   *river.Client[pgx.Tx] // only inserts
	open     map[int64]load        // by job
	finished chan struct{}         // signalled when this process has done a job
}

// enqueue waits for room, and adds jobs in the order in which River then hands them out.
func (r *runner) enqueue(ctx context.Context, tasks []task, last bool) error {
	if len(tasks) == 0 {
		return nil
	}
	first := r.queue == nil
	if first {
		client, err := river.NewClient(r.db.QueueDriver(), &river.Config{Logger: slog.New(slog.DiscardHandler), PollOnly: true})
		if err != nil {
			return err
		}
		r.queue = &queue{client: client, open: map[int64]load{}, finished: make(chan struct{}, 1)}
	}
	slots := func() int { return max(r.config.Jobs, r.progress.slots()) }
	if err := r.await(ctx, nil, func() bool { return r.queue.files() <= windowTasks || len(r.queue.open) < 2*slots() }); err != nil {
		return err
	}
	for batches := range slices.Chunk(makeBatches(tasks, slots(), r.progress.rate(), last), jobsPerInsert) {
		if err := r.db.Retry(ctx, func() error { return r.queue.insert(ctx, r.recording.ID(), batches) }); err != nil {
			return fmt.Errorf("queueing the work: %w", err)
		}
	}
	if first {
		return r.startWork(ctx)
	}
	return nil
}

func (q *queue) files() (files int) {
	for _, l := range q.open {
		files += l.files
	}
	return files
}

func (q *queue) insert(ctx context.Context, run int64, batches [][]task) error {
	options := &river.InsertOpts{Queue: store.QueueOf(run), MaxAttempts: 1} // the run itself retries
	params := make([]river.InsertManyParams, len(batches))
	for i, batch := range batches {
		job := store.Job{Run: run}
		for _, t := range batch {
			job.Tasks = append(job.Tasks, t.Task)
		}
		params[i] = river.InsertManyParams{Args: job, InsertOpts: options}
	}
	inserted, err := q.client.InsertMany(ctx, params)
	if err != nil {
		return err
	}
	for i, result := range inserted {
		q.open[result.Job.ID] = loadOf(batches[i])
	}
	return nil
}

// startWork lets this process and the workers at the queue.
func (r *runner) startWork(ctx context.Context) error {
	r.progress.start()
	offer := store.Offer{Plan: r.plan, Run: r.recording.ID(), Targets: r.config.Run.Targets}
	if r.config.timesOnOwnHost() {
		var err error
		offer, err = forThisHost(ctx, r.db, offer)
		if err != nil {
			return err
		}
	}
	if !r.config.WorkersOnly {
		own := newPool(r.db, r.config.Jobs)
		r.background.Go(func() { own.beat(ctx) })
		r.background.Go(func() { r.abort(own.work(ctx, offer, r.engine, r.plan.EngineKey, r.queue.finished)) })
	}
	if !r.config.takesWorkers() {
		return nil
	}
	return r.db.Retry(ctx, func() error { return r.recording.Offer(ctx) })
}

// await follows the queue until done, and looks at once when signalled.
func (r *runner) await(ctx context.Context, signal <-chan struct{}, done func() bool) error {
	for !done() {
		if !pause(ctx, pollInterval, signal) {
			return ctx.Err()
		}
		ids, err := retried(ctx, r.db, func() ([]int64, error) { return r.recording.OpenJobs(ctx) })
		if err != nil {
			return fmt.Errorf("following the queue: %w", err)
		}
		slices.Sort(ids)
		for id, l := range r.queue.open {
			if _, open := slices.BinarySearch(ids, id); !open {
				delete(r.queue.open, id)
				r.progress.advance(l, time.Now())
			}
		}
		r.progress.setWaiting(!done())
	}
	return nil
}
