package main

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/corpus"
	"github.com/occubench/occubench/internal/runner"
	"github.com/occubench/occubench/reports"
	"github.com/occubench/occubench/store"
)

const (
	defaultTimeout = 5 * time.Minute
	defaultMemory  = 4 << 30
	problemsShown  = 6
)

// measurement is what run, diff and demo have in common.
type measurement struct {
	runner.Config
	repeat             int
	noRemats, noTiming bool
	noListings         bool
}

// addProcessFlags declares how an engine's processes are run.
func addProcessFlags(cmd *cobra.Command, opts *engine.Options, jobs *int) {
	addFlag(cmd, jobs, "jobs", strconv.Itoa(runtime.GOMAXPROCS(0)), "work on `N` files at once", parsePositive)
	addFlag(cmd, &opts.Timeout, "timeout", defaultTimeout.String(), "the `TIME` that one process may take; 0 for no limit", parseTimeout)
	addFlag(cmd, &opts.Memory, "memory", strconv.Itoa(defaultMemory>>30)+"GiB", "the address space of one process, as a `SIZE`; 0 for no limit", parseMemory)
	addRetargetFlag(cmd, &opts.Retarget)
}

func (m *measurement) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	addTargetsFlag(cmd, &m.Run.Targets, "the `PROCESSORS`, such as gfx906,gfx90a")
	require(cmd, "target")
	addFlag(cmd, &m.Run.Depth, "depth", string(engine.Full), "`DEPTH`: full, to the final code, or sched, to the end of scheduling", parseDepth)
	flags.StringVar(&m.Run.Corpus, "corpus", "", "the corpus's `NAME` (default its folder's)")
	addIncludeFlag(cmd, &m.Run.Include)
	addProcessFlags(cmd, &m.Options, &m.Jobs)
	addFlag(cmd, &m.repeat, "repeat", "", "take compile time and memory `N` times; bypasses the cache", parsePositive)
	flags.BoolVar(&m.noRemats, "no-remats", false, "do not count remats; about twice as fast")
	flags.BoolVar(&m.noTiming, "no-timing", false, "do not take compile time and memory; nearly twice as fast")
	flags.BoolVar(&m.noListings, "no-listings", false, "do not keep the code that explain needs")
	cmd.MarkFlagsMutuallyExclusive("repeat", "no-timing")
	flags.BoolVar(&m.NoCache, "no-cache", false, "neither use nor fill the result cache")
	flags.StringVar(&m.CacheKey, "cache-key", "", "`TEXT` that changes whenever what is behind a wrapper does, so that its results can be cached")
}

// measure makes one run and sums it up on standard error.
func (a *app) measure(ctx context.Context, db *store.Store, e engine.Engine, c *corpus.Corpus, m measurement) (runner.Summary, engine.RunResults, error) {
	config := m.Config
	config.Run.Corpus, config.Options.Remats = cmp.Or(config.Run.Corpus, c.Name), !m.noRemats
	config.Options.Listings = !m.noListings
	if !m.noTiming {
		config.Options.Timings = max(1, m.repeat)
	}
	config.NoCache = config.NoCache || m.repeat > 0
	config.Progress = a.stderr

	a.note("Measuring %s with %s (%s) for %s", config.Run.Corpus, e.Identity().Command, e.Identity().Version, strings.Join(config.Run.Targets, ", "))
	summary, runErr := runner.Run(ctx, db, e, c, config)
	if runErr != nil && !errors.Is(runErr, runner.ErrNothingMeasured) {
		return summary, engine.RunResults{}, runErr
	}
	results, err := db.Results(ctx, summary.Run)
	if err != nil {
		return summary, results, err
	}
	a.note("Done in %v: %d of %d file-target pairs came from the cache", summary.Elapsed.Round(100*time.Millisecond), summary.Cached, summary.Files)
	return summary, results, cmp.Or(reports.WriteProblems(a.stderr, results.Rows, problemsShown), runErr)
}
