// Package runner measures a corpus with an engine and stores the results as a run.
// What the cache does not hold goes through a River queue, in batches.
package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"time"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/corpus"
	"github.com/occubench/occubench/store"
	"github.com/occubench/occubench/targets"
)

// ErrNothingMeasured is the error of a complete run in which no function is OK.
var ErrNothingMeasured = errors.New("no function could be measured")

// grace bounds each step that has to go on after the run is cancelled.
const grace = 30 * time.Second

// Config describes a run.
type Config struct {
	Run      engine.Run     // as the user gave it; the engine's identity is filled in
	Options  engine.Options // without a target; more than one timing bypasses the cache
	Jobs     int            // files measured at once; by default one per core
	NoCache  bool           // neither read nor write the cache
	CacheKey string         // the user's word for what is behind an opaque engine
	Progress io.Writer      // nil for silence
}

// Summary says what a run did.
type Summary struct {
	engine.RunSummary
	Files   int // file-target pairs
	Cached  int // those that came from the cache
	Elapsed time.Duration
}

// runner is one run in progress.
type runner struct {
	config    Config
	store     *store.Store
	engine    engine.Engine
	recording *store.Recording
}

// Run measures every file for every target. If ctx ends, the run is stored as
// interrupted and the error is ctx's cause; after any other error but
// ErrNothingMeasured it is stored as failed. The summary has an id whenever the
// run's end was stored.
func Run(ctx context.Context, db *store.Store, e engine.Engine, c *corpus.Corpus, config Config) (Summary, error) {
	start := time.Now()
	config, err := config.complete(e, c)
	if err != nil {
		return Summary{}, err
	}
	recording, err := db.Begin(ctx, config.Run)
	if err != nil {
		return Summary{}, cmp.Or(context.Cause(ctx), err)
	}
	r := &runner{config: config, store: db, engine: e, recording: recording}
	summary := Summary{Files: len(c.Files) * len(config.Run.Targets)}
	work, err := r.plan(ctx, c.Files)
	summary.Cached = work.cached
	if err == nil && len(work.tasks) > 0 {
		err = r.work(ctx, work.tasks)
	}
	if err == nil {
		err = r.checkComplete(ctx, summary.Files)
	}
	summary.RunSummary, err = r.end(ctx, err)
	summary.Elapsed = time.Since(start)
	return summary, err
}

// complete fills in defaults, and makes the stored run say what is measured.
func (c Config) complete(e engine.Engine, files *corpus.Corpus) (Config, error) {
	var names []string
	for _, name := range c.Run.Targets {
		target, err := targets.Lookup(name)
		if err != nil {
			return c, err
		}
		if !slices.Contains(names, target.Name()) {
			names = append(names, target.Name())
		}
	}
	depth := cmp.Or(c.Run.Depth, c.Options.Depth, engine.Full)
	switch {
	case len(names) == 0:
		return c, errors.New("a run needs at least one target")
	case depth != engine.Full && depth != engine.Sched:
		return c, fmt.Errorf("unknown depth %q; it is %s or %s", depth, engine.Full, engine.Sched)
	case c.Options.Depth != "" && c.Options.Depth != depth:
		return c, fmt.Errorf("the run has depth %s, but its options have %s", depth, c.Options.Depth)
	case c.Jobs < 0:
		return c, fmt.Errorf("cannot run %d jobs at once", c.Jobs)
	}
	retarget := c.Run.Retarget || c.Options.Retarget
	c.Run.Targets = names
	c.Run.Engine = e.Identity()
	c.Run.Corpus = cmp.Or(c.Run.Corpus, files.Name)
	c.Run.Depth, c.Options.Depth = depth, depth
	c.Run.Retarget, c.Options.Retarget = retarget, retarget
	c.Jobs = cmp.Or(c.Jobs, runtime.GOMAXPROCS(0))
	if c.Progress == nil {
		c.Progress = io.Discard
	}
	return c, nil
}

// checkComplete trusts the database alone, not our own count of finished jobs.
func (r *runner) checkComplete(ctx context.Context, pairs int) error {
	stored, ok, err := r.recording.Progress(ctx)
	switch {
	case err != nil:
		return err
	case stored != pairs:
		return fmt.Errorf("only %d of %d results reached the database", stored, pairs)
	case ok == 0:
		return ErrNothingMeasured
	}
	return nil
}

// end stores the state that follows from the run's error.
func (r *runner) end(ctx context.Context, runErr error) (engine.RunSummary, error) {
	state, reason := engine.Finished, ""
	switch {
	case errors.Is(runErr, ErrNothingMeasured):
		// It is complete, and compared with a good run it shows what broke.
	case runErr != nil && ctx.Err() != nil:
		state, runErr = engine.Interrupted, context.Cause(ctx)
	case runErr != nil:
		state, reason = engine.Aborted, runErr.Error()
	}
	ctx, cancel := withGrace(ctx)
	defer cancel()
	summary, err := r.recording.End(ctx, state, reason)
	if err != nil && (runErr == nil || errors.Is(runErr, ErrNothingMeasured)) {
		return summary, err
	}
	// A run whose end could not be stored shows as interrupted, and runErr says why.
	return summary, runErr
}

func withGrace(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), grace)
}
