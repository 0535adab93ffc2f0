package runner

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
)

const (
	checkInterval = time.Second
	// maxIdleChecks is how long the queue may owe work without handing out any.
	maxIdleChecks = 60
	jobsPerInsert = 500
)

// work puts the tasks on the run's queue and works it. When it returns, no call
// of the engine is in progress.
func (r *runner) work(ctx context.Context, tasks []task) error {
	batches := makeBatches(r.recording.ID(), r.config, tasks)
	progress := startProgress(r.config.Progress, tasks)
	defer progress.stop()
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)

	ledger := newLedger(len(batches))
	client, err := r.newClient(min(r.config.Jobs, len(batches)), func(b batch) error {
		ledger.begin()
		err := measureBatch(ctx, r.store, r.engine, b, progress.advance)
		if err != nil {
			abort(err)
		}
		ledger.end(b.Number, err == nil)
		return err
	})
	if err != nil {
		return err
	}
	if err := r.enqueue(ctx, client, batches); err != nil {
		return fmt.Errorf("queueing the work: %w", err)
	}
	// Jobs heed ctx themselves, and River's own stop then waits for them.
	lasting := context.WithoutCancel(ctx)
	if err := client.Start(lasting); err != nil {
		return fmt.Errorf("starting the queue: %w", err)
	}
	err = r.await(ctx, ledger)
	abort(err)
	return errors.Join(err, client.Stop(lasting))
}

func (r *runner) newClient(workerCount int, work func(batch) error) (*river.Client[pgx.Tx], error) {
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(_ context.Context, job *river.Job[batch]) error { return work(job.Args) }))
	return river.NewClient(r.store.QueueDriver(), &river.Config{
		Workers: workers,
		Queues:  map[string]river.QueueConfig{r.recording.Queue(): {MaxWorkers: min(workerCount, river.QueueNumWorkersMax)}},
		// A core is idle from the end of one job to the fetch of the next.
		FetchCooldown: river.FetchCooldownMin,
		// The queue is filled before it is worked and deleted afterwards, so it needs
		// neither notifications nor a leader's upkeep.
		PollOnly:               true,
		LeaderElectionDisabled: true,
		JobTimeout:             -1, // the engine limits each process
		MaxAttempts:            1,  // an error ends the run
		Logger:                 slog.New(slog.DiscardHandler),
	})
}

// enqueue keeps the order of the batches, in which River then hands them out.
func (r *runner) enqueue(ctx context.Context, client *river.Client[pgx.Tx], batches []batch) error {
	options := &river.InsertOpts{Queue: r.recording.Queue()}
	for some := range slices.Chunk(batches, jobsPerInsert) {
		jobs := make([]river.InsertManyParams, len(some))
		for i, b := range some {
			jobs[i] = river.InsertManyParams{Args: b, InsertOpts: options}
		}
		if _, err := client.InsertManyFast(ctx, jobs); err != nil {
			return err
		}
	}
	return nil
}

// await returns when every batch is stored, or when that can no longer happen.
func (r *runner) await(ctx context.Context, l *ledger) error {
	ticker := time.NewTicker(checkInterval)
	defer ticker.Stop()
	for idle := 0; idle < maxIdleChecks; idle++ {
		select {
		case <-l.complete:
			return nil
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-ticker.C:
		}
		// A ping that is cancelled would close the connection, and with it the run.
		ping, cancel := withGrace(ctx)
		err := r.recording.Ping(ping)
		cancel()
		if err != nil {
			return err
		}
		if l.wasBusy() {
			idle = 0
		}
	}
	return errors.New("the queue stopped handing out the run's jobs")
}
