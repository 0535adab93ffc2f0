package verdict

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/inputfile"
	"github.com/occubench/occubench/internal/record"
)

var exactMetrics, noisyMetrics = engine.ExactMetrics(), engine.NoisyMetrics()

// DefaultMinCoverage is the usual value of [Options.MinCoverage].
const DefaultMinCoverage = 0.9

// Options says what to compare, and how much of it is enough.
type Options struct {
	// MinCoverage is the fraction of the base's good functions that must be
	// compared before the absence of regressions counts for anything.
	MinCoverage float64
	// Targets and Include narrow both runs, as in [record.Filter].
	Targets, Include []string
	Rules            Rules
	Vary             record.Vary // see [Options.WhatVaries]
	Limits           []Limit
	// Accepted holds the acceptances of this series and corpus, oldest first.
	// Span is where the two runs stand in that series, if there is one.
	Accepted []Acceptance
	Span     Span
	// Earlier holds what the series last knew of functions that the base says nothing about.
	// Without it, a function could crash for one night and come back worse unseen.
	Earlier map[record.FunctionKey]*EarlierResult
	// Baseline says how the base was found. Only From and Distance are read.
	Baseline record.Baseline
	// BaseSamples and HeadSamples are the runs' timings, which are optional. Unless both
	// are nil, a file that they leave out counts as timed once, with the values of its rows.
	BaseSamples, HeadSamples []record.FileSamples
	// Interleaved is set if the two engines were timed in turns on one machine.
	Interleaved bool
}

// EarlierResult is a function's last good result, up to the base, on the input that the head has.
type EarlierResult struct {
	record.Row
	Run         int64
	Place       int  // of that run, as in a [Span]
	FailedSince bool // so a failure in the head is not new
	Edited      bool // it is on another input after all, since edits are judged
}

// NarrowedTo keeps a baseline to what the head set out to measure: a pull request may ask for
// fewer targets and files than the nightly does. An import asked for nothing, and its file may
// have been cut between two targets, so it has to answer for all of the baseline. So has built
// code, whose targets are whatever the build made.
func (o Options) NarrowedTo(base, head record.Run) Options {
	if len(o.Targets) == 0 && !head.HasTargetsOf(base) && !head.Imported() && !head.Engine.Built() {
		o.Targets = head.Targets
	}
	if len(o.Include) == 0 && len(base.Include) == 0 {
		o.Include = head.Include
	}
	return o
}

// Comparison is what changed from one run to another. It refers to their rows,
// which must not be modified while it is in use.
type Comparison struct {
	Verdict Verdict
	Gaps    []Gap // what a pass would lack; there can be some beside a regression too

	Base, Head record.Run
	Options    Options
	Vary       record.Vary
	// Limits is of the head, and nil if there are none. It is no part of Verdict, but is of [Overall].
	Limits  *LimitCheck
	Ignores []*IgnoreRule // those that apply to the corpus

	Accounting
	Targets []*TargetTally

	NewFailures, Fixes []Pair
	Changed            []Pair // compared, and different in some exact metric
	Worse, Better      []Pair // in a gated metric, largest change first; a function can be in both
	Accepted, Ignored  SetAside
	Shifts             []Shift
	Timings            []Timing

	// Edited and Moved count the compared functions whose input, and whose file or name, changed.
	Edited, Moved int
	Ambiguities   []Ambiguity
	// LostInDamage is set if functions have gone, and may have moved to a file that the head could not read.
	LostInDamage bool
	// Relaunched counts the edited functions whose static LDS changed, while both sides have the same dynamic LDS on top.
	Relaunched int

	// Unpaired have a result in the head, and none that it can be held against in the base.
	Unpaired []Pair
	// Recalled are those of them that were held against [Options.Earlier] instead.
	Recalled []Pair
	// Troubled are the others, if they fail or spill. That is no regression, but someone should know.
	Troubled []Pair
	// ReportedDrops have lost waves by the count of one LLVM release, and none by ours.
	ReportedDrops []Pair
	// Ceilings and Floors count the compared functions whose occupancy, and whose scratch, is only a bound in the head.
	Ceilings, Floors int
	// HiddenVGPRs counts those that may be past a gate on VGPRs, since that figure is only a ceiling.
	HiddenVGPRs int
	// HiddenLoopSpills counts those whose code has changed, and whose loop spills neither run could count.
	HiddenLoopSpills int
	// UnreadInHead and UnreadInBase count the built kernels whose code has changed, and that only the other run disassembled.
	UnreadInHead, UnreadInBase int
	// SameCode have the same code in both runs, yet other figures. One of the runs was measured wrongly.
	SameCode []Pair

	CodeCompared, CodeChanged int  // functions with a code hash on both sides
	UnjudgedDrops             int  // functions whose only sign of occupancy fell
	Remodelled                int  // functions whose occupancy was worked out again, so that both sides have one model
	ComparedIR                bool // some of the inputs were not MIR

	acceptances              AcceptanceIndex
	sameRelease              bool
	built                    bool // either run is of built code
	baseSamples, headSamples sampleIndex
	lacksLastRow             bool // of the base
	headStopsEarly           bool
}

// SetAside holds regressions that do not count. Its functions are ranked like the others.
type SetAside struct{ Failures, Functions []Pair }

// Compare judges head against base. It fails if the runs cannot be compared at all.
func Compare(base, head record.RunResults, opts Options) (*Comparison, error) {
	if err := cmp.Or(opts.check(), Comparable(base.Run, head.Run)); err != nil {
		return nil, err
	}
	selection, err := record.NewSelection(opts.Targets, opts.Include)
	if err != nil {
		return nil, err
	}
	baseRows, headRows := selectRows(selection, base), selectRows(selection, head)
	if err := selection.CheckAllUsed(); err != nil {
		return nil, err
	}

	c := &Comparison{
		Base: base.Run, Head: head.Run, Options: opts, Ignores: ignoreRulesFor(head.Corpus, opts.Rules.Ignore),
		acceptances: IndexAcceptances(opts.Accepted), sameRelease: record.SameRelease(base.Run, head.Run),
		baseSamples: indexSamples(opts.BaseSamples), headSamples: indexSamples(opts.HeadSamples),
		lacksLastRow: lacksLastRow(base.Run, baseRows, headRows),
		Vary:         opts.WhatVaries(base.Run, head.Run), built: base.Engine.Built() || head.Engine.Built(),
		Limits: checkLimits(head.Corpus, baseRows, headRows, opts),
	}
	c.headStopsEarly = c.stopsEarly(baseRows, headRows)
	var tally *TargetTally
	for file := range pairFiles(baseRows, headRows) {
		if target := file[0].Target(); tally == nil || tally.Target != target {
			tally = newTargetTally(target, countFiles(baseRows, target), opts.Rules.For(target))
			tally.strays.ofBuilt = c.built || importsBuiltCode(head.Run, file[0])
			c.Targets = append(c.Targets, tally)
		}
		paired := file
		if c.Vary.JudgesEdits() {
			paired = tally.strays.take(file)
		}
		if len(paired) > 0 {
			c.addFile(tally, paired, len(paired) == len(file))
		}
	}
	for _, tally := range c.Targets {
		c.addStrays(tally)
		c.Add(tally.Accounting)
	}
	c.rankFunctions()
	c.findShifts()
	c.findTimings()
	c.findGaps()
	c.decide()
	return c, nil
}

func (o Options) check() error {
	if !(0 <= o.MinCoverage && o.MinCoverage <= 1) {
		return fmt.Errorf("the minimum coverage must be from 0%% to 100%%, not %g%%", 100*o.MinCoverage)
	}
	return o.Rules.checkGates()
}

// Comparable fails for runs whose figures must not be put side by side.
func Comparable(base, head record.Run) error {
	for _, run := range []record.Run{base, head} {
		if run.State != record.Finished {
			return fmt.Errorf("%w; only finished runs can be compared", run.Unfinished())
		}
	}
	if base.Depth != head.Depth {
		return fmt.Errorf("%s has depth %s and %s has depth %s; measure both with the same --depth", base.Label(), base.Depth, head.Label(), head.Depth)
	}
	return nil
}

// selectRows returns the chosen rows of a run in order, without copying them.
func selectRows(s *record.Selection, run record.RunResults) []*record.Row {
	rows := record.SortedRows(run.Rows)
	if s.KeepsAll() {
		return rows
	}
	for _, name := range run.Targets {
		s.KeepsTarget(name) // which notes the target as used, even if it has no rows
	}
	kept := rows[:0]
	for len(rows) > 0 {
		first := rows[0]
		_, rest := takeFile(rows, first)
		// No glob of files matches a folder, yet an unread one may hold files that it would match.
		isFolder := first.MayBeFolder() && inputfile.Format(first.File) == ""
		if s.KeepsTarget(first.Target) && (s.KeepsFile(first.File) || isFolder) {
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
