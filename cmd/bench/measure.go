package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/config"
	"github.com/occubench/occubench/internal/engines"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/runner"
	"github.com/occubench/occubench/internal/runplan"
	"github.com/occubench/occubench/reports"
	"github.com/occubench/occubench/store"
)

const problemsShown = 6

var (
	defaultTimeout = config.Default().Timeout
	defaultMemory  = config.Default().Memory
)

// measurement holds the flags of the commands that make runs.
type measurement struct {
	runplan.Flags
	given func(flag string) bool
}

func addJobsFlag(cmd *cobra.Command, jobs *int) {
	addFlag(cmd, jobs, "jobs", strconv.Itoa(runtime.GOMAXPROCS(0)), "work on `N` files at once", config.ParsePositive)
}

// addProcessFlags declares how an engine's processes are run.
func addProcessFlags(cmd *cobra.Command, opts *engine.Options, jobs *int) {
	addJobsFlag(cmd, jobs)
	addFlag(cmd, &opts.Timeout, "timeout", defaultTimeout.String(), "the `TIME` that one process may take; 0 for no limit", config.ParseTimeout)
	addFlag(cmd, &opts.Memory, "memory", fmt.Sprint(defaultMemory>>30, "GiB"), "the address space of one process, as a `SIZE`; 0 for no limit", config.ParseMemory)
	addRetargetFlag(cmd, &opts.Retarget)
}

func (m *measurement) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	m.given = flags.Changed
	addTargetsFlag(cmd, &m.Run.Targets, "the `PROCESSORS`, such as gfx906,gfx90a")
	addFlag(cmd, &m.Run.Depth, "depth", string(engine.Full), "`DEPTH`: full, to the final code, or sched, to the end of scheduling", config.ParseDepth)
	flags.StringVar(&m.Run.Corpus, "corpus", "", "the corpus's `NAME` (default its folder's)")
	addIncludeFlag(cmd, &m.Run.Include)
	flags.BoolVar(&m.Run.RunLines, "run-lines", false, "take each file's targets and flags from its RUN lines, as in LLVM's tests; --target then chooses among them")
	addProcessFlags(cmd, &m.Options, &m.Jobs)
	addFlag(cmd, &m.Repeat, "repeat", "", "take compile time and memory `N` times, in processes of their own; bypasses the cache", config.ParsePositive)
	flags.BoolVar(&m.NoRemats, "no-remats", false, "do not count remats; llc is then timed at no cost")
	flags.BoolVar(&m.NoTiming, "no-timing", false, "do not take compile time and memory, even where that costs nothing")
	flags.BoolVar(&m.NoListings, "no-listings", false, "do not keep the code that explain needs")
	cmd.MarkFlagsMutuallyExclusive("repeat", "no-timing")
	flags.BoolVar(&m.NoCache, "no-cache", false, "neither use nor fill the result cache")
	flags.StringVar(&m.CacheKey, "cache-key", "", "`TEXT` that changes whenever what is behind a wrapper does, so that its results can be cached")
}

// unlessGiven takes a setting from bench.toml if no flag overrides it.
func unlessGiven[T any](given func(string) bool, flag string, value *T, fromFile T) {
	runplan.UnlessGiven(given, flag, value, fromFile)
}

// plans returns a run for the corpus that args name, or for each one in bench.toml.
func (a *app) plans(m measurement, file *config.File, args []string) ([]runner.Plan, error) {
	plans, err := m.Plans(file, m.given, args)
	if err != nil {
		return nil, err
	}
	var corpora []string
	for _, p := range plans {
		corpora = append(corpora, p.Run.Corpus)
		if p.Run.RunLines {
			a.note("RUN lines in %s: %d are followed, and %d cannot be", p.Run.Corpus, p.RunLines.Used, p.RunLines.Unusable)
		}
	}
	for _, warning := range file.LaunchWarnings(corpora) {
		a.note("warning: %s", warning)
	}
	return plans, nil
}

// openEngine takes an engine's command, its name in bench.toml, or nothing for the file's default.
func openEngine(ctx context.Context, file *config.File, text string, opts engine.Options) (engine.Engine, error) {
	chosen, err := file.Engine(text)
	if err != nil {
		return nil, err
	}
	return engines.Open(ctx, chosen.Resolved(), opts.Timeout)
}

// measure makes one run and sums it up on standard error.
func (a *app) measure(ctx context.Context, db *store.Store, e engine.Engine, p runner.Plan) (runner.Summary, error) {
	p.Progress = a.stderr
	a.note("Measuring %s with %s (%s) for %s", p.Run.Corpus, e.Identity().Command, e.Identity().Version, cmp.Or(strings.Join(p.Run.Targets, ", "), "all its targets"))
	a.rememberEngine(e.Identity())
	summary, runErr := runner.Run(ctx, db, e, p.Files, p.Config)
	if ignoreEmpty(runErr) != nil {
		return summary, runErr
	}
	problems, err := db.Problems(ctx, summary.Run)
	if err != nil {
		return summary, err
	}
	if summary.Resumed > 0 {
		a.note("Resumed run %d, which had %d file-target pairs already", summary.ID, summary.Resumed)
	}
	a.note("Done in %v: %d of %d file-target pairs came from the cache", summary.Elapsed.Round(100*time.Millisecond), summary.Cached, summary.Files)
	return summary, cmp.Or(reports.WriteProblems(a.stderr, problems.Rows, problemsShown), a.afterRun(ctx, db, summary.Run), runErr)
}

// measureAll goes on after a corpus in which nothing could be measured, and then says so.
func (a *app) measureAll(ctx context.Context, db *store.Store, e engine.Engine, plans []runner.Plan) ([]record.RunSummary, error) {
	return runner.RunAll(plans, func(p runner.Plan) (runner.Summary, error) { return a.measure(ctx, db, e, p) })
}

// ignoreEmpty lets a head that fails on everything be a regression, not an error.
func ignoreEmpty(err error) error {
	if errors.Is(err, runner.ErrNothingMeasured) {
		return nil
	}
	return err
}
