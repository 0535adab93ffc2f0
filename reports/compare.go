package reports

import (
	"fmt"
	"slices"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/inputfile"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/series"
	"github.com/occubench/occubench/internal/verdict"
)

// Options says what to compare, and how much of it is enough.
type Options struct {
	// MinCoverage is the fraction of the base's good functions that must be
	// compared before the absence of regressions counts for anything.
	MinCoverage float64
	// Targets and Include narrow both runs, as in [Filter].
	Targets, Include []string

	Rules Rules
	// Accepted holds the acceptances for this series, corpus and pull request, oldest first.
	Accepted []verdict.Acceptance
	// Baseline says how the base was found. Only From and Distance are read.
	Baseline series.Baseline

	// BaseSamples and HeadSamples are the runs' timings, which are optional. Unless both
	// are nil, a file that they leave out counts as timed once, with the values of its rows.
	BaseSamples, HeadSamples []record.FileSamples
	// Interleaved is set if the two engines were timed in turns on one machine.
	Interleaved bool
}

// Comparison is what changed from one run to another. It refers to their rows,
// which must not be modified while it is in use.
type Comparison struct {
	base, head  record.Run
	options     Options
	acceptances acceptanceIndex
	ignoreRules []*ignoreRule

	baseSamples, headSamples sampleIndex

	accounting
	targets []*targetTally

	newFailures, fixes []pair
	changed            []pair // compared, and different in some exact metric
	worse, better      []pair // in a gating metric, largest change first; a function can be in both
	accepted, ignored  setAside
	shifts             []shift
	timings            []timing

	codeCompared, codeChanged int // functions with a code hash on both sides
	unjudgedDrops             int // functions whose only sign of occupancy fell
	unpairedFailures          int // failures in the head that have no counterpart to be judged against
	comparedIR                bool
}

// setAside holds regressions that do not count. Its functions are ranked like the others.
type setAside struct{ failures, functions []pair }

// Compare judges head against base. It fails if the runs cannot be compared at
// all; see [Comparison.Err] for a comparison that proves too little.
func Compare(base, head record.RunResults, opts Options) (*Comparison, error) {
	if !(0 <= opts.MinCoverage && opts.MinCoverage <= 1) {
		return nil, fmt.Errorf("the minimum coverage must be from 0%% to 100%%, not %g%%", 100*opts.MinCoverage)
	}
	for _, run := range []record.Run{base.Run, head.Run} {
		if run.State != record.Finished {
			return nil, fmt.Errorf("%s; only finished runs can be compared", describeUnfinished(run))
		}
	}
	if base.Depth != head.Depth {
		return nil, fmt.Errorf("%s has depth %s and %s has depth %s; measure both with the same --depth",
			runLabel(base.Run), base.Depth, runLabel(head.Run), head.Depth)
	}
	if err := opts.Rules.checkGates(); err != nil {
		return nil, err
	}
	f, err := newFilter(opts.Targets, opts.Include)
	if err != nil {
		return nil, err
	}
	c := &Comparison{base: base.Run, head: head.Run, options: opts,
		acceptances: indexAcceptances(opts.Accepted), ignoreRules: ignoreRulesFor(head.Corpus, opts.Rules.Ignore)}
	c.baseSamples, c.headSamples = indexSamples(opts.BaseSamples), indexSamples(opts.HeadSamples)
	baseRows, headRows := f.choose(base), f.choose(head)
	if err := f.checkAllUsed(); err != nil {
		return nil, err
	}

	for file := range pairFiles(baseRows, headRows) {
		if target := file[0].target(); len(c.targets) == 0 || c.targets[len(c.targets)-1].target != target {
			c.targets = append(c.targets, newTargetTally(target, countFiles(baseRows, target)))
		}
		c.addFile(file)
	}
	c.worse = c.rank(c.changed, regression)
	c.better = c.rank(c.changed, improvement)
	if len(opts.Accepted) > 0 {
		c.accepted.functions = c.rank(c.changed, acceptedLoss)
	}
	c.ignored.functions = c.rank(c.ignored.functions, ignoredLoss)
	c.shifts = findShifts(c.targets)
	for i := range c.shifts {
		c.judgeShift(&c.shifts[i])
	}
	c.findTimings()
	return c, nil
}

// choose is apply without copying rows. It returns them sorted.
func (f *filter) choose(run record.RunResults) []*record.Row {
	for _, name := range run.Targets {
		f.keepsTarget(name) // which notes the target as used, even if it has no rows
	}
	rows := sortedRows(run.Rows)
	if len(f.targets) == 0 && len(f.globs) == 0 {
		return rows
	}
	kept := rows[:0]
	for len(rows) > 0 {
		_, rest := takeFile(rows, rows[0])
		if f.keepsTarget(rows[0].Target) && f.keepsFile(rows[0].File) {
			kept = append(kept, rows[:len(rows)-len(rest)]...)
		}
		rows = rest
	}
	return kept
}

// countFiles counts those of one target in sorted rows.
func countFiles(rows []*record.Row, target string) (files int) {
	first, _ := slices.BinarySearchFunc(rows, target, func(r *record.Row, target string) int { return strings.Compare(r.Target, target) })
	for i := first; i < len(rows) && rows[i].Target == target; i++ {
		if i == first || rows[i].File != rows[i-1].File {
			files++
		}
	}
	return files
}

func describeUnfinished(r record.Run) string {
	s := fmt.Sprintf("%s has not finished (its state is %s)", runLabel(r), r.State)
	if r.Error != "" {
		s += ": " + Printable(r.Error)
	}
	return s
}

func (c *Comparison) addFile(file []pair) {
	tally := c.targets[len(c.targets)-1]
	usable, sameWork := file[:0], true
	ignoreRules := c.ignoreRulesOf(tally.target, file[0].file())
	for _, p := range file {
		category := p.category()
		// A file's time means little if one engine compiled a function that the other did not.
		sameWork = sameWork && (category == compared || category == failingInBoth)
		if countIgnored(ignoreRules, p) {
			category = ignoredByRule
		}
		c.count(p, category)
		tally.count(p, category)
		switch category {
		case compared:
			c.noteChanges(p)
			usable = append(usable, p)
		case newlyFailing:
			if c.failureExcuse(p) != nil {
				c.accepted.failures = append(c.accepted.failures, p)
			} else {
				c.newFailures = append(c.newFailures, p)
			}
		case ignoredByRule:
			c.noteIgnored(p)
		case fixed:
			c.fixes = append(c.fixes, p)
		case added, inputChanged, skipped, incompatible:
			if p.head.Status.IsFailure() && (p.base == nil || !p.base.Status.IsFailure()) {
				c.unpairedFailures++
			}
		}
	}
	if len(usable) > 0 {
		c.changed = tally.addCompared(usable, c.changed)
		if sameWork {
			c.addTimings(tally, usable[0])
		}
		c.comparedIR = c.comparedIR || inputfile.Format(usable[0].file()) != engine.MIR
	}
}

func (c *Comparison) noteChanges(p pair) {
	if p.base.CodeHash != "" && p.head.CodeHash != "" {
		c.codeCompared++
		if p.base.CodeHash != p.head.CodeHash {
			c.codeChanged++
		}
	}
	if base, head, known := p.values(engine.ReportedOccupancy); known && head < base && !p.knows(engine.Occupancy) &&
		!c.options.Rules.functionGate(engine.Occupancy).Off {
		c.unjudgedDrops++
	}
}
