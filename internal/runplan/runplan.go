// Package runplan turns a command's flags and bench.toml into runs to make: it chooses the
// corpora and their options, opens the engine, and labels the runs from git. A flag that was
// given wins over the file, and the file over the flag's default. It serves bench alone.
package runplan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/config"
	"github.com/occubench/occubench/internal/corpus"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/runner"
)

// Given reports whether the user gave a flag. It is nil where there are no flags.
type Given func(flag string) bool

// UnlessGiven takes a setting from bench.toml if no flag overrides it.
func UnlessGiven[T any](given Given, flag string, value *T, fromFile T) {
	if given == nil || !given(flag) {
		*value = fromFile
	}
}

// Flags holds the flags of the commands that make runs.
type Flags struct {
	runner.Config
	Repeat                         int
	NoRemats, NoTiming, NoListings bool
	// Built says that the engine is built: the corpora are of finished code, and targets only filter them.
	Built bool
	// Unbuilt says that such code does not exist yet. The plans then lack their files.
	Unbuilt bool
}

// Plans returns a run for the corpus that args name, or for each one in bench.toml.
func (f Flags) Plans(file *config.File, given Given, args []string) ([]runner.Plan, error) {
	shared := f.config(file, given)
	corpora, err := chooseCorpora(file, f.Run.Corpus, args)
	if err != nil {
		return nil, err
	}
	if len(corpora) > 1 {
		shared.Run.Corpora, shared.Run.Batch = file.CorpusNames(), record.NewBatch()
	}
	plans := make([]runner.Plan, len(corpora))
	for i, c := range corpora {
		plans[i], err = f.planCorpus(shared, given, c)
		if err != nil {
			return nil, err
		}
	}
	return plans, nil
}

// config returns the settings that all corpora share.
func (f Flags) config(file *config.File, given Given) runner.Config {
	UnlessGiven(given, "jobs", &f.Jobs, cmp.Or(file.Jobs, f.Jobs))
	UnlessGiven(given, "timeout", &f.Options.Timeout, file.Timeout)
	UnlessGiven(given, "memory", &f.Options.Memory, file.Memory)
	UnlessGiven(given, "no-remats", &f.NoRemats, !file.Remats)
	UnlessGiven(given, "no-listings", &f.NoListings, !file.Listings)
	UnlessGiven(given, "no-timing", &f.NoTiming, !file.Timing && f.Repeat == 0)
	f.Launches = file.Launches
	f.Options.Remats, f.Options.Listings = !f.NoRemats, !f.NoListings
	if !f.NoTiming {
		repeat := cmp.Or(f.Repeat, file.Repeat)
		f.Options.Timings = max(1, repeat)
		f.TimeOnlyIfFree = repeat == 0 && !file.TimingAsked && (given == nil || !given("no-timing"))
		// A cached result has no timings.
		f.NoCache = f.NoCache || repeat > 0
	}
	return f.Config
}

// chooseCorpora takes --corpus for a choice among the file's corpora if it names one, at the
// path in args if there is one. Otherwise it is only what the run calls its corpus.
func chooseCorpora(file *config.File, name string, args []string) ([]config.Corpus, error) {
	chosen := strings.Join(args, "")
	switch {
	case len(args) > 0 && chosen == "":
		return nil, errors.New("the corpus's path is empty")
	case chosen == "" && slices.Contains(file.CorpusNames(), name), chosen != "" && file.HasCorpus(name, chosen):
		chosen = name
	}
	corpora, err := file.CorporaAt(chosen)
	if len(corpora) > 1 && name != "" {
		return nil, fmt.Errorf("%s has no corpus %q", file.Path, name)
	}
	return corpora, err
}

func (f Flags) planCorpus(shared runner.Config, given Given, c config.Corpus) (runner.Plan, error) {
	p := runner.Plan{Config: shared}
	p.Run.Retarget = shared.Options.Retarget // where the flag lands
	UnlessGiven(given, "target", &p.Run.Targets, c.Targets)
	UnlessGiven(given, "depth", &p.Run.Depth, c.Depth)
	UnlessGiven(given, "include", &p.Run.Include, c.Include)
	UnlessGiven(given, "retarget", &p.Run.Retarget, c.Retarget)
	UnlessGiven(given, "run-lines", &p.Run.RunLines, c.RunLines)
	p.Run.Corpus, p.Run.CorpusPath = cmp.Or(p.Run.Corpus, c.Name), c.Path
	if !f.Unbuilt {
		if err := f.open(&p); err != nil {
			return p, err
		}
		p.Run.Corpus = cmp.Or(p.Run.Corpus, p.Files.Name)
	}
	p.Launches = p.Launches.OfCorpus(p.Run.Corpus)
	return p, nil
}

// Moved returns the plan for another version of its corpus, which lies at path.
func (f Flags) Moved(p runner.Plan, path string) (runner.Plan, error) {
	if path == "" {
		return p, errors.New("the corpus's path is empty")
	}
	p.Run.CorpusPath = path
	if p.Run.RunLines {
		p.Run.Targets = p.TargetFilter
	}
	err := f.open(&p)
	return p, err
}

// open gives a plan its files and, if they come from RUN lines, its targets.
func (f Flags) open(p *runner.Plan) (err error) {
	if !p.Run.RunLines {
		p.Files, err = openCorpus(p.Run.CorpusPath, p.Run, f.Built)
		return err
	}
	if f.Built {
		return errors.New("built code has no RUN lines")
	}
	tests, err := corpus.Open(p.Run.CorpusPath, p.Run.Include)
	if err != nil {
		return err
	}
	p.TargetFilter = p.Run.Targets
	p.Files, p.RunLines, err = tests.ByRunLines(p.TargetFilter)
	p.Run.Targets = p.RunLines.Targets
	return err
}

func openCorpus(path string, run record.Run, built bool) (*corpus.Corpus, error) {
	if built {
		return corpus.OpenBuilt(path, run.Include)
	}
	for _, target := range run.Targets {
		if err := engine.CheckProcessorAlone(target); err != nil {
			return nil, err
		}
	}
	files, err := corpus.Open(path, run.Include)
	// Built code needs no target, so to ask for one would mislead.
	if len(run.Targets) == 0 && (err == nil || !corpus.HoldsBuiltCode(path)) {
		return nil, fmt.Errorf("no target: give --target, or targets in %s", config.Name)
	}
	return files, err
}
