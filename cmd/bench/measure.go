package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/config"
	"github.com/occubench/occubench/internal/corpus"
	"github.com/occubench/occubench/internal/engines"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/runner"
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
	runner.Config
	repeat                         int
	noRemats, noTiming, noListings bool
	given                          func(flag string) bool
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
	addProcessFlags(cmd, &m.Options, &m.Jobs)
	addFlag(cmd, &m.repeat, "repeat", "", "take compile time and memory `N` times; bypasses the cache", config.ParsePositive)
	flags.BoolVar(&m.noRemats, "no-remats", false, "do not count remats; about twice as fast")
	flags.BoolVar(&m.noTiming, "no-timing", false, "do not take compile time and memory; nearly twice as fast")
	flags.BoolVar(&m.noListings, "no-listings", false, "do not keep the code that explain needs")
	cmd.MarkFlagsMutuallyExclusive("repeat", "no-timing")
	flags.BoolVar(&m.NoCache, "no-cache", false, "neither use nor fill the result cache")
	flags.StringVar(&m.CacheKey, "cache-key", "", "`TEXT` that changes whenever what is behind a wrapper does, so that its results can be cached")
}

// unlessGiven takes a setting from bench.toml if no flag overrides it.
func unlessGiven[T any](given func(string) bool, flag string, value *T, fromFile T) {
	if given == nil || !given(flag) {
		*value = fromFile
	}
}

// plans returns a run for the corpus that args name, or for each one in bench.toml.
func (m measurement) plans(file *config.File, args []string) ([]runner.Plan, error) {
	unlessGiven(m.given, "jobs", &m.Jobs, cmp.Or(file.Jobs, m.Jobs))
	unlessGiven(m.given, "timeout", &m.Options.Timeout, file.Timeout)
	unlessGiven(m.given, "memory", &m.Options.Memory, file.Memory)
	unlessGiven(m.given, "no-remats", &m.noRemats, !file.Remats)
	unlessGiven(m.given, "no-listings", &m.noListings, !file.Listings)
	unlessGiven(m.given, "no-timing", &m.noTiming, !file.Timing && m.repeat == 0)
	m.Options.Remats, m.Options.Listings = !m.noRemats, !m.noListings
	if !m.noTiming {
		m.repeat = cmp.Or(m.repeat, file.Repeat)
		m.Options.Timings, m.NoCache = max(1, m.repeat), m.NoCache || m.repeat > 0
	}

	chosen := strings.Join(args, "")
	if len(args) > 0 && chosen == "" {
		return nil, errors.New("the corpus's path is empty")
	}
	if chosen == "" && slices.Contains(file.CorpusNames(), m.Run.Corpus) || chosen != "" && file.HasCorpus(m.Run.Corpus, chosen) {
		chosen = m.Run.Corpus
	}
	corpora, err := file.CorporaAt(chosen)
	if err != nil {
		return nil, err
	}
	if len(corpora) > 1 && m.Run.Corpus != "" {
		return nil, fmt.Errorf("%s has no corpus %q", file.Path, m.Run.Corpus)
	}
	plans := make([]runner.Plan, len(corpora))
	for i, c := range corpora {
		p := runner.Plan{Config: m.Config}
		unlessGiven(m.given, "target", &p.Run.Targets, c.Targets)
		unlessGiven(m.given, "depth", &p.Run.Depth, c.Depth)
		unlessGiven(m.given, "include", &p.Run.Include, c.Include)
		p.Run.Retarget = m.Options.Retarget // where the flag lands
		unlessGiven(m.given, "retarget", &p.Run.Retarget, c.Retarget)
		if len(p.Run.Targets) == 0 {
			return nil, fmt.Errorf("no target: give --target, or targets in %s", config.Name)
		}
		if p.Files, err = corpus.Open(c.Path, p.Run.Include); err != nil {
			return nil, err
		}
		p.Run.Corpus, p.Run.CorpusPath = cmp.Or(p.Run.Corpus, c.Name, p.Files.Name), c.Path
		if len(corpora) > 1 {
			p.Run.Corpora = file.CorpusNames()
		}
		plans[i] = p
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
	a.note("Measuring %s with %s (%s) for %s", p.Run.Corpus, e.Identity().Command, e.Identity().Version, strings.Join(p.Run.Targets, ", "))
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
func (a *app) measureAll(ctx context.Context, db *store.Store, e engine.Engine, plans []runner.Plan) (runs []record.RunSummary, err error) {
	var empty error
	for _, p := range plans {
		summary, err := a.measure(ctx, db, e, p)
		if errors.Is(err, runner.ErrNothingMeasured) {
			empty = err
		} else if err != nil {
			return runs, err
		}
		runs = append(runs, summary.RunSummary)
	}
	return runs, empty
}

// ignoreEmpty lets a head that fails on everything be a regression, not an error.
func ignoreEmpty(err error) error {
	if errors.Is(err, runner.ErrNothingMeasured) {
		return nil
	}
	return err
}
