package runner

// A run of built code has no queue, and stores no inputs: a library can have gigabytes, and
// reading it in place is quicker than moving it. The run first surveys all the metadata, which gives
// its targets and a hash for each file. It then disassembles the files that the cache lacks, a batch at a time.
// It is never resumed, since the cache holds the batches of a run that was interrupted.

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/built"
	"github.com/occubench/occubench/internal/corpus"
	"github.com/occubench/occubench/internal/inspect"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/store"
)

// noteworthyCode is enough machine code for its disassembly to keep the user waiting.
const noteworthyCode = 16 << 20

type builtRunner struct {
	*runner
	reader  *built.Engine
	catalog *inspect.Catalog
	pairs   map[*inspect.File]store.Pair
}

func runBuilt(ctx context.Context, db *store.Store, e *built.Engine, c *corpus.Corpus, config Config) (_ Summary, err error) {
	start := time.Now()
	switch {
	case !c.Built:
		return Summary{}, errors.New("this command compiles a corpus, which the engine built does not do")
	case config.Run.Depth == engine.Sched:
		return Summary{}, errors.New("built code is final, so it has no depth sched")
	case config.WorkersOnly:
		return Summary{}, errors.New("built code is read where it lies, so workers cannot measure it")
	}
	r := builtRunner{runner: &runner{engine: e}, reader: e}
	if r.catalog, err = inspect.Survey(ctx, c, config.Run.Targets, config.jobs()); err != nil {
		return Summary{}, err
	}
	if err := r.failOnEarlierTargets(ctx, db, c, config); err != nil {
		return Summary{}, err
	}
	config.Options.Timings, config.Options.Remats = 0, false
	config = config.withDefaults(e, c)
	config.Run.Targets = r.catalog.Targets
	r.config = config
	if r.plan, err = r.config.plan(); err != nil {
		return Summary{}, err
	}
	r.makePairs()
	r.summary.Files = len(r.catalog.Files)
	r.progress = &progress{out: r.config.Progress, pairs: r.summary.Files}
	if inspect.MachineCode(r.catalog.Files) > 0 && e.LacksObjdump() {
		r.progress.note("warning: %s", inspect.NoObjdumpWarning)
	}
	if r.db, err = db.Join(ctx); err != nil {
		return Summary{}, err
	}
	defer r.db.Close()
	if r.recording, err = r.db.Begin(ctx, r.config.Run, r.plan, nil); err != nil {
		return Summary{}, err
	}
	defer r.recording.Close()
	return r.conclude(ctx, db, start, r.work(ctx, r.passOverCatalog))
}

// failOnEarlierTargets is for code that is too damaged to name a target. In a series it has lost those that it had.
func (r *builtRunner) failOnEarlierTargets(ctx context.Context, db *store.Store, c *corpus.Corpus, config Config) error {
	namesNone := func(targets []string) bool { return slices.Equal(targets, []string{engine.NoTarget}) }
	if !namesNone(r.catalog.Targets) || config.Run.Series == "" {
		return nil
	}
	runs, err := db.Runs(ctx)
	line := record.Line{Series: config.Run.Series, Corpus: cmp.Or(config.Run.Corpus, c.Name), Depth: engine.Full}
	i := slices.IndexFunc(runs, func(run record.RunSummary) bool { return run.Line() == line && run.InSeries() && run.OK > 0 })
	if i >= 0 {
		r.catalog, err = inspect.Survey(ctx, c, runs[i].Targets, config.jobs())
	}
	return err
}

func (r *builtRunner) makePairs() {
	keys := newCacheKeys(r.plan, r.plan.EngineKey)
	r.pairs = map[*inspect.File]store.Pair{}
	for _, f := range r.catalog.Files {
		pair := store.Pair{Target: f.Target, Path: f.Path, InputHash: f.InputHash}
		if keys != "" && pair.InputHash != "" {
			sum := sha256.Sum256(fmt.Appendf(nil, "%s %x %#v", keys, f.ResultKey(), r.config.Launches.For(f.Path)))
			pair.CacheKey = sum[:]
		}
		r.pairs[f] = pair
	}
}

func (r *builtRunner) passOverCatalog(ctx context.Context, number int) (want store.Tally, err error) {
	for _, pair := range r.pairs {
		want.Add(pair)
	}
	for files := r.catalog.Files; len(files) > 0; {
		// Twins lie in the code objects of their target's other files, so a batch is best one whole target.
		size := 1
		for size < min(len(files), windowTasks) && files[size].Target == files[0].Target {
			size++
		}
		missed, err := r.reuse(ctx, files[:size])
		if err != nil {
			return want, err
		}
		if number == 1 {
			r.summary.Cached += size - len(missed)
		}
		if err := r.measure(ctx, missed); err != nil {
			return want, err
		}
		files = files[size:]
	}
	return want, nil
}

// reuse stores what the cache holds of some files, and returns the rest.
func (r *builtRunner) reuse(ctx context.Context, files []*inspect.File) (missed []*inspect.File, err error) {
	var cacheable []*inspect.File
	var pairs []store.Pair
	for _, f := range files {
		if r.pairs[f].CacheKey == nil {
			missed = append(missed, f)
		} else {
			cacheable, pairs = append(cacheable, f), append(pairs, r.pairs[f])
		}
	}
	if len(pairs) == 0 {
		return missed, nil
	}
	hit, err := retried(ctx, r.db, func() ([]bool, error) { return r.db.Reuse(ctx, r.recording.ID(), pairs) })
	return slices.Concat(missed, without(cacheable, hit)), err
}

func (r *builtRunner) measure(ctx context.Context, files []*inspect.File) error {
	if size := inspect.MachineCode(files); size >= noteworthyCode && r.reader.Disassembles() {
		r.progress.note("Disassembling %s of code for %s; --engine 'built --objdump=none' does without", humanize.IBytes(uint64(size)), files[0].Target)
	}
	reader := inspect.CodeReader{
		Engine: r.reader, Options: r.config.EngineOptions(), Rules: r.config.Launches, Jobs: r.config.Jobs,
		Keep: func(listed []inspect.Listed) error { return r.saveListings(ctx, listed) },
	}
	troubles, err := reader.Read(ctx, files)
	if err != nil {
		return err
	}
	for _, trouble := range troubles {
		r.progress.note("warning: %s, %s", trouble, inspect.UnknownFigures)
	}
	measured := make([]store.Measured, len(files))
	for i, f := range files {
		measured[i] = store.Measured{Pair: r.pairs[f], Result: f.Result(r.config.Launches)}
	}
	return r.db.Retry(ctx, func() error { return r.db.Save(ctx, r.recording.ID(), measured) })
}

func (r *builtRunner) saveListings(ctx context.Context, listed []inspect.Listed) error {
	parts := make([]store.Measured, len(listed))
	for i, l := range listed {
		parts[i] = store.Measured{Pair: r.pairs[l.File], Result: engine.Result{Functions: []engine.Function{l.Function}, Listings: []engine.Listing{l.Listing}}}
	}
	return r.db.Retry(ctx, func() error { return r.db.SaveBuiltListings(ctx, r.recording.ID(), parts) })
}
