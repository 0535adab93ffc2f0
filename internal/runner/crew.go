package runner

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/riverqueue/river"
	"golang.org/x/sync/semaphore"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/store"
)

const beatInterval = time.Second

// crew is the part of a process that measures, for one run or for several.
type crew struct {
	db      *store.Member
	name    string
	size    int
	slots   *semaphore.Weighted // shared by the runs, in turn
	changed chan struct{}

	mutex    sync.Mutex
	statuses map[int64]store.WorkerStatus // by run
}

func newCrew(db *store.Member, size int) *crew {
	return &crew{
		db: db, name: fmt.Sprintf("%s:%d", hostName(), os.Getpid()), size: size, slots: semaphore.NewWeighted(int64(size)),
		changed: make(chan struct{}, 1), statuses: map[int64]store.WorkerStatus{},
	}
}

// report sets what a run is told, and says whether that is news.
func (c *crew) report(run int64, state store.WorkerState, note string) bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	before := c.statuses[run]
	c.statuses[run] = store.WorkerStatus{Run: run, Name: c.name, Slots: c.size, State: state, Note: note}
	wake(c.changed)
	return before.State != state || before.Note != note
}

func (c *crew) forget(run int64) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	delete(c.statuses, run)
}

// hold keeps a job from being taken for lost, until release.
func (c *crew) hold(run, job int64) (release func()) {
	change := func(edit func([]int64) []int64) {
		c.mutex.Lock()
		defer c.mutex.Unlock()
		if status, ok := c.statuses[run]; ok {
			status.Jobs = edit(slices.Clone(status.Jobs))
			c.statuses[run] = status
		}
	}
	change(func(jobs []int64) []int64 { return append(jobs, job) })
	return func() {
		change(func(jobs []int64) []int64 {
			if i := slices.Index(jobs, job); i >= 0 {
				return slices.Delete(jobs, i, i+1)
			}
			return jobs
		})
	}
}

// beat reports to the database until ctx ends.
func (c *crew) beat(ctx context.Context) {
	for pause(ctx, beatInterval, c.changed) {
		c.mutex.Lock()
		statuses := slices.Collect(maps.Values(c.statuses))
		c.mutex.Unlock()
		// Whatever stops this also stops the work, which then says why.
		_ = c.db.Beat(ctx, statuses)
	}
}

// work takes a run's jobs until ctx ends or one of them fails, and signals finished after
// each. When it returns, no call of the engine is in progress.
func (c *crew) work(ctx context.Context, offer store.Offer, e engine.Engine, finished chan<- struct{}) error {
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	s := shift{crew: c, offer: offer, engine: e, keys: newCacheKeys(offer.Plan, e.Identity().Fingerprint)}
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(_ context.Context, job *river.Job[store.Job]) error {
		defer c.hold(offer.Run, job.ID)()
		if err := s.do(ctx, job); err != nil {
			abort(err)
			return errors.New("handed back")
		}
		wake(finished)
		return nil
	}))
	client, err := river.NewClient(c.db.QueueDriver(), &river.Config{
		Workers: workers,
		Queues:  map[string]river.QueueConfig{store.QueueOf(offer.Run): {MaxWorkers: min(c.size, river.QueueNumWorkersMax)}},
		// A core is idle from the end of one job to the fetch of the next.
		FetchCooldown:     river.FetchCooldownMin,
		FetchPollInterval: pollInterval,
		// The run rescues and deletes its own jobs, much sooner than a leader's upkeep would.
		PollOnly:               true,
		LeaderElectionDisabled: true,
		JobTimeout:             -1, // the engine limits each process
		Logger:                 slog.New(slog.DiscardHandler),
	})
	if err != nil {
		return err
	}
	c.report(offer.Run, store.Working, "")
	// Jobs heed ctx themselves, and River's own stop then waits for them.
	lasting := context.WithoutCancel(ctx)
	if err := c.db.Retry(ctx, func() error { return client.Start(lasting) }); err != nil {
		return fmt.Errorf("starting the queue: %w", err)
	}
	<-ctx.Done()
	if err := client.Stop(lasting); err != nil {
		return err
	}
	return context.Cause(ctx)
}
