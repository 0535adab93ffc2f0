// Package runner measures a corpus with an engine and stores the results as a run.
// What the cache does not hold goes through a River queue, in batches, to this
// process and to any workers.
//
// A result is stored once because the first write of a pair wins, so any step may be
// repeated. None is lost because a run finishes only in a transaction that finds every
// pair stored; until then it goes over the corpus again, as it does when it is resumed.
//
// Only the list of paths grows with the corpus. A run reads it 8 MiB at a time, and queues about 4,096 pairs
// of file and target at a time, longest first. It waits while the queue holds that many. A job holds only
// paths, targets and hashes, for up to 4 MiB of input or one larger file. A worker takes the options and the
// cache's scope from the run's row, and works out cache keys itself. It sends a heartbeat each second.
package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/built"
	"github.com/occubench/occubench/internal/corpus"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/store"
)

// ErrNothingMeasured is the error of a complete run in which no function is OK.
var ErrNothingMeasured = errors.New("no function could be measured")

const (
	// grace bounds each step that has to go on after the run is cancelled.
	grace = 30 * time.Second
	// maxPasses is reached only if the database keeps losing what it has accepted.
	maxPasses = 6
)

// Summary says what a run did.
type Summary struct {
	record.RunSummary
	Files   int // file-target pairs
	Cached  int // those that came from the cache
	Resumed int // those that the run had before it was interrupted
	Elapsed time.Duration
}

// runner is one run in progress.
type runner struct {
	config Config
	plan   store.Plan
	keys   cacheKeys
	files  []corpus.File
	engine engine.Engine
	db     *store.Member

	recording *store.Recording
	summary   Summary
	progress  *progress
	queue     *queue // nil until there is something to measure

	background sync.WaitGroup
	abort      context.CancelCauseFunc
}

// Run measures every file for every target, or what an interrupted run of the same
// kind has left. If ctx ends, the run is stored as interrupted and the error is ctx's
// cause; after most other errors it is stored as failed. The summary has an id
// whenever the run's end was stored.
//
// The built engine takes a corpus from [corpus.OpenBuilt]. Its run gets the targets that the code has.
func Run(ctx context.Context, db *store.Store, e engine.Engine, c *corpus.Corpus, config Config) (_ Summary, err error) {
	if reader, ok := e.(*built.Engine); ok {
		return runBuilt(ctx, db, reader, c, config)
	}
	start := time.Now()
	r := &runner{files: c.Files, engine: e}
	if r.config, err = config.complete(e, c); err != nil {
		return Summary{}, err
	}
	if err := engine.CheckTargets(ctx, e, r.config.Run.Targets, r.config.Options); err != nil {
		return Summary{}, err
	}
	if r.plan, err = r.config.plan(); err != nil {
		return Summary{}, err
	}
	if r.config.wantsCache() && !r.plan.Cached {
		fmt.Fprintf(r.config.Progress, "%s, so its results are not cached\n", record.WhyUnknown(r.config.Run, r.config.Origin))
	}
	r.keys = newCacheKeys(r.plan, r.plan.EngineKey)
	r.summary.Files = c.Pairs(r.config.Run.Targets)
	r.progress = &progress{out: r.config.Progress, pairs: r.summary.Files}
	if r.db, err = db.Join(ctx); err != nil {
		return Summary{}, err
	}
	defer r.db.Close()
	if err := r.begin(ctx); err != nil {
		return Summary{}, cmp.Or(context.Cause(ctx), err)
	}
	defer r.recording.Close()

	return r.conclude(ctx, db, start, r.work(ctx, r.pass))
}

// conclude takes the error with which the work has ended.
func (r *runner) conclude(ctx context.Context, db *store.Store, start time.Time, err error) (Summary, error) {
	if err != nil {
		err = r.giveUp(ctx, err)
	} else if r.summary.OK == 0 {
		// It is finished all the same, and compared with a good run it shows what broke.
		err = ErrNothingMeasured
	}
	r.summary.Elapsed = time.Since(start)
	if err == nil {
		r.noteUnusedLaunches(ctx, db)
	}
	return r.summary, err
}

// work finishes the run. When it returns, no call of the engine is in progress.
func (r *runner) work(ctx context.Context, makePass func(ctx context.Context, number int) (store.Tally, error)) error {
	ctx, r.abort = context.WithCancelCause(ctx)
	defer r.progress.stop()
	defer r.background.Wait()
	defer r.abort(nil)
	r.background.Go(func() { r.abort(r.supervise(ctx)) })

	for pass := 1; ; pass++ {
		want, err := makePass(ctx, pass)
		if err == nil {
			err = r.db.Retry(ctx, func() (err error) {
				// Once the last result is in, finishing is better than heeding Ctrl-C.
				r.summary.RunSummary, err = r.recording.Finish(context.WithoutCancel(ctx), want)
				return err
			})
		}
		if err == nil {
			return nil
		}
		// Results do not wait for the disk, so a crash of the server loses the last few.
		mismatch, ok := errors.AsType[*store.MismatchError](err)
		if !ok || mismatch.Have.Pairs >= want.Pairs || pass == maxPasses {
			return cmp.Or(context.Cause(ctx), err)
		}
		r.progress.note("The database lost %d results; measuring them again", want.Pairs-mismatch.Have.Pairs)
	}
}

// giveUp stores the state that follows from the run's error, and returns the error to show.
func (r *runner) giveUp(ctx context.Context, runErr error) error {
	state, reason := record.Aborted, runErr.Error()
	if ctx.Err() != nil || errors.Is(runErr, errNobodyWorks) {
		state, reason, runErr = record.Interrupted, "", cmp.Or(context.Cause(ctx), runErr)
	}
	// A run whose end cannot be stored shows as interrupted, and runErr says why.
	r.summary.RunSummary, _ = r.end(ctx, state, reason)
	return runErr
}

func (r *runner) end(ctx context.Context, state record.RunState, reason string) (summary record.RunSummary, err error) {
	const patience = 5 * time.Second
	lasting, cancel := withGrace(ctx)
	defer cancel()
	retrying, cancel := context.WithTimeout(lasting, patience)
	defer cancel()
	err = r.db.Retry(retrying, func() (err error) {
		summary, err = r.recording.End(lasting, state, reason)
		return err
	})
	return summary, err
}

// withGrace returns a context that ends some time after ctx does.
func withGrace(ctx context.Context) (context.Context, context.CancelFunc) {
	lasting, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })
	return lasting, func() {
		stop()
		cancel()
	}
}

// retried is [store.Store.Retry] for a step that yields a value.
func retried[T any](ctx context.Context, db *store.Member, step func() (T, error)) (value T, err error) {
	err = db.Retry(ctx, func() (err error) {
		value, err = step()
		return err
	})
	return value, err
}

// pause reports whether ctx is still alive after a time, or after an earlier signal.
func pause(ctx context.Context, d time.Duration, signal <-chan struct{}) bool {
	select {
	case <-ctx.Done():
	case <-signal:
	case <-time.After(d):
	}
	return ctx.Err() == nil
}

// wake signals a channel with room for one, without waiting.
func wake(signal chan<- struct{}) {
	select {
	case signal <- struct{}{}:
	default:
	}
}
