package record

import (
	"fmt"
	"slices"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/inputfile"
	"github.com/occubench/occubench/targets"
)

// Filter keeps the rows that are for one of the targets and whose file matches one of
// the globs. An empty list keeps all. A target or glob that selects nothing is an error.
func Filter(run RunResults, targets, include []string) (RunResults, error) {
	s, err := NewSelection(targets, include)
	if err != nil || s.KeepsAll() {
		return run, err
	}
	run.Targets = slices.DeleteFunc(slices.Clone(run.Targets), func(name string) bool { return !s.KeepsTarget(name) })
	var kept []Row
	keep := false
	for i := range run.Rows {
		row := &run.Rows[i]
		if i == 0 || CompareFiles(row, &run.Rows[i-1]) != 0 {
			keep = s.KeepsTarget(row.Target) && s.KeepsFile(row.File)
		}
		if keep {
			kept = append(kept, *row)
		}
	}
	run.Rows = kept
	return run, s.CheckAllUsed()
}

// Selection chooses targets and files. It remembers which of its terms have matched,
// because a mistyped one would otherwise hide results in silence.
type Selection struct {
	targets     []targets.Target
	globs       []string
	usedTargets []bool
	usedGlobs   []bool
}

// NewSelection fails for an unknown target or a malformed glob.
func NewSelection(targetNames, globs []string) (*Selection, error) {
	s := &Selection{globs: globs, usedTargets: make([]bool, len(targetNames)), usedGlobs: make([]bool, len(globs))}
	for _, name := range targetNames {
		t, err := engine.TargetNamed(name)
		if err != nil {
			return nil, err
		}
		s.targets = append(s.targets, t)
	}
	for _, glob := range globs {
		if err := inputfile.CheckGlob(glob); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// KeepsAll reports whether it has no terms.
func (s *Selection) KeepsAll() bool { return len(s.targets) == 0 && len(s.globs) == 0 }

// KeepsTarget also notes the terms that match as used.
func (s *Selection) KeepsTarget(name string) bool {
	keep := len(s.targets) == 0
	for i, t := range s.targets {
		if targets.Selects(t.ID(), name) {
			keep = true
			s.usedTargets[i] = true
		}
	}
	return keep
}

// KeepsFile also notes the globs that match as used.
func (s *Selection) KeepsFile(file string) bool {
	keep := len(s.globs) == 0
	for i, glob := range s.globs {
		if inputfile.Match(glob, file) {
			keep = true
			s.usedGlobs[i] = true
		}
	}
	return keep
}

// CheckAllUsed fails if a term has matched nothing so far.
func (s *Selection) CheckAllUsed() error {
	if i := slices.Index(s.usedTargets, false); i >= 0 {
		return fmt.Errorf("there are no results for the target %s; bench runs lists each run's targets", s.targets[i].ID())
	}
	if i := slices.Index(s.usedGlobs, false); i >= 0 {
		return fmt.Errorf("no file matches %q; globs match paths inside the corpus, and DIR/** takes a whole folder", s.globs[i])
	}
	return nil
}
