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

// pool is the part of a process that measures, for one run or for several. It has a fixed
// number of slots, one for each file that is being measured, and a heartbeat that tells each
// run which of its jobs are still being worked on.
type pool struct {
	db      *store.Member
	name    string
	size    int
	slots   *semaphore.Weighted // shared by the runs, in turn
	changed chan struct{}

	mutex    sync.Mutex
	statuses map[int64]store.WorkerStatus // by run
}

func newPool(db *store.Member, size int) *pool {
	return &pool{
		db: db, name: fmt.Sprintf("%s:%d", hostName(), os.Getpid()), size: size, slots: semaphore.NewWeighted(int64(size)),
		changed: make(chan struct{}, 1), statuses: map[int64]store.WorkerStatus{},
	}
}

// report sets what a run is told, and says whether that is news.
func (p *pool) report(run int64, state store.WorkerState, note string) bool {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	before := p.statuses[run]
	p.statuses[run] = store.WorkerStatus{Run: run, Name: p.name, Slots: p.size, State: state, Note: note}
	wake(p.changed)
	return before.State != state || before.Note != note
}

func (p *pool) forget(run int64) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	delete(p.statuses, run)
}

// hold keeps a job from being taken for lost, until release.
func (p *pool) hold(run, job int64) (release func()) {
	change := func(edit func([]int64) []int64) {
		p.mutex.Lock()
		defer p.mutex.Unlock()
		if status, ok := p.statuses[run]; ok {
			status.Jobs = edit(slices.Clone(status.Jobs))
			p.statuses[run] = status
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
func (p *pool) beat(ctx context.Context) {
	for pause(ctx, beatInterval, p.changed) {
		p.mutex.Lock()
		statuses := slices.Collect(maps.Values(p.statuses))
		p.mutex.Unlock()
		// Whatever stops this also stops the work, which then says why.
		_ = p.db.Beat(ctx, statuses)
	}
}

// work takes a run's jobs until ctx ends or one of them fails, and signals finished after
// each. When it returns, no call of the engine is in progress.
func (p *pool) work(ctx context.Context, offer store.Offer, e engine.Engine, engineKey string, finished chan<- struct{}) error {
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	x := executor{pool: p, offer: offer, engine: e, keys: newCacheKeys(offer.Plan, engineKey)}
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(_ context.Context, job *river.Job[store.Job]) error {
		defer p.hold(offer.Run, job.ID)()
		if err := x.do(ctx, job); err != nil {
			abort(err)
			return errors.New("handed back")
		}
		wake(finished)
		return nil
	}))
	client, err := river.NewClient(p.db.QueueDriver(), &river.Config{
		Workers: workers,
		Queues:  map[string]river.QueueConfig{store.QueueOf(offer.Run): {MaxWorkers: min(p.size, river.QueueNumWorkersMax)}},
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
	p.report(offer.Run, store.Working, "")
	// Jobs heed ctx themselves, and River's own stop then waits for them.
	lasting := context.WithoutCancel(ctx)
	if err := p.db.Retry(ctx, func() error { return client.Start(lasting) }); err != nil {
		return fmt.Errorf("starting the queue: %w", err)
	}
	<-ctx.Done()
	if err := client.Stop(lasting); err != nil {
		return err
	}
	return context.Cause(ctx)
}
