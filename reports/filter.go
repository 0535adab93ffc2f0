package reports

import (
	"fmt"
	"slices"

	"github.com/occubench/occubench/internal/inputfile"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/targets"
)

// Filter keeps the rows that are for one of the targets and whose file matches
// one of the globs. An empty list keeps all. A glob without a slash also matches
// base names. A target or glob that selects nothing is an error.
func Filter(run record.RunResults, targets, include []string) (record.RunResults, error) {
	f, err := newFilter(targets, include)
	if err != nil {
		return record.RunResults{}, err
	}
	run = f.apply(run)
	return run, f.checkAllUsed()
}

// filter remembers which of its terms have matched: a mistyped one would
// otherwise hide results in silence.
type filter struct {
	targets     []targets.Target
	globs       []string
	usedTargets []bool
	usedGlobs   []bool
}

func newFilter(targetNames, globs []string) (*filter, error) {
	f := &filter{globs: globs, usedTargets: make([]bool, len(targetNames)), usedGlobs: make([]bool, len(globs))}
	for _, name := range targetNames {
		t, err := targets.Lookup(name)
		if err != nil {
			return nil, err
		}
		f.targets = append(f.targets, t)
	}
	for _, glob := range globs {
		if err := inputfile.CheckGlob(glob); err != nil {
			return nil, err
		}
	}
	return f, nil
}

func (f *filter) apply(run record.RunResults) record.RunResults {
	if len(f.targets) == 0 && len(f.globs) == 0 {
		return run
	}
	run.Targets = slices.DeleteFunc(slices.Clone(run.Targets), func(name string) bool { return !f.keepsTarget(name) })
	var kept []record.Row
	for file := range runsOf(run.Rows, func(r record.Row) [2]string { return [2]string{r.Target, r.File} }) {
		if f.keepsTarget(file[0].Target) && f.keepsFile(file[0].File) {
			kept = append(kept, file...)
		}
	}
	run.Rows = kept
	return run
}

func (f *filter) keepsTarget(name string) bool {
	keep := len(f.targets) == 0
	for i, t := range f.targets {
		if t.Is(name) {
			keep, f.usedTargets[i] = true, true
		}
	}
	return keep
}

func (f *filter) keepsFile(file string) bool {
	keep := len(f.globs) == 0
	for i, glob := range f.globs {
		if inputfile.Match(glob, file) {
			keep, f.usedGlobs[i] = true, true
		}
	}
	return keep
}

func (f *filter) checkAllUsed() error {
	if i := slices.Index(f.usedTargets, false); i >= 0 {
		return fmt.Errorf("there are no results for the target %s; bench runs lists each run's targets", f.targets[i].Name())
	}
	if i := slices.Index(f.usedGlobs, false); i >= 0 {
		return fmt.Errorf("no file matches %q; globs match paths inside the corpus, and DIR/** takes a whole folder", f.globs[i])
	}
	return nil
}
