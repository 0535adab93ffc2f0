// Package series is history: the order of a line's runs, the baseline of a run, and the life of
// each regression. It folds the judgements of package verdict over the runs, and has no rule of
// its own about better and worse. It does no I/O; package history feeds it, and stores what it finds.
// It serves bench alone, and is no promise to other programs.
package series

import (
	"maps"
	"slices"
	"time"

	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/verdict"
)

// Standing says what a run in a line is evidence of. The zero Standing is evidence of nothing.
// The bits are stored, so they keep their values.
type Standing int16

const (
	// Whole runs can be baselines, and end the regressions of the functions that they measure.
	Whole Standing = 1 << iota
	// Conclusive runs could be compared well enough with the whole run before them to show any regression.
	Conclusive
	// Complete runs also show that a function which they lack has left the corpus.
	Complete
	// Settled runs are whole only because they agree with the thin ones before them.
	Settled
)

// RunsToSettle is how many revisions in a row must lack the same functions, before that counts as
// the corpus and no longer as damage. Until then each has no verdict, which leaves time to look.
const RunsToSettle = 3

// Has reports whether all of the bits are set.
func (s Standing) Has(bits Standing) bool { return s&bits == bits }

// Timeline is the runs of one line in order, and what each is worth.
type Timeline struct {
	Runs      []record.Run
	Standings []Standing // by position
	Merges    Merges

	positions map[int64]int // by id
}

// NewTimeline takes runs that are in [Order]. Those beyond the standings have none yet.
func NewTimeline(runs []record.Run, standings []Standing, merges Merges) *Timeline {
	t := &Timeline{Runs: runs, Standings: make([]Standing, len(runs)), Merges: merges, positions: make(map[int64]int, len(runs))}
	copy(t.Standings, standings)
	for position := range runs {
		t.positions[runs[position].ID] = position
	}
	return t
}

// Position returns a run's index in the line, and whether it has one.
func (t *Timeline) Position(id int64) (int, bool) {
	position, found := t.positions[id]
	return position, found
}

// runsBefore counts those that precede a run, which need not be in the line.
func (t *Timeline) runsBefore(run record.Run) int {
	if position, inLine := t.positions[run.ID]; inLine {
		return position
	}
	count := len(t.Runs)
	for count > 0 && byTime(t.Runs[count-1], run) > 0 {
		count--
	}
	return count
}

// Starts reports whether a run is a sound beginning of the line, which has nothing to be compared with.
func (t *Timeline) Starts(run record.Run) bool {
	position, inLine := t.positions[run.ID]
	return inLine && t.Standings[position].Has(Whole) && t.isFirst(run)
}

// Admission is what may surprise about the place that a new run got.
type Admission struct {
	FutureDate bool // so it stands at its start instead
	NotWhole   bool
	// Later counts the runs of other revisions that come after it by a date alone, which may be mistyped.
	Later int
}

// Admission is zero for a run that is not in the line.
func (t *Timeline) Admission(run record.Run) (a Admission) {
	position, inLine := t.positions[run.ID]
	if !inLine {
		return a
	}
	const timeZones = 24 * time.Hour
	a.FutureDate = run.Date.After(run.Started.Add(timeZones))
	a.NotWhole = !t.Standings[position].Has(Whole) && !t.isSideTrip(position)
	for _, later := range t.Runs[position+1:] {
		if run.Source.Commit == "" && !SameRevision(run, later) {
			a.Later++
		}
	}
	return a
}

// isFirst reports whether the line has no earlier revision with results for any of a run's targets.
func (t *Timeline) isFirst(run record.Run) bool {
	return !slices.ContainsFunc(t.Runs[:t.runsBefore(run)], func(earlier record.Run) bool {
		return earlier.State == record.Finished && sharesTarget(earlier, run) && earlier.IncludesFilesOf(run) && !SameRevision(earlier, run)
	})
}

// Assess gives the run at a position its standing. The comparison is with
// the run that [Timeline.Previous] names, or with itself if there is none.
func (t *Timeline) Assess(position int, c *verdict.Comparison) {
	var s Standing
	if c.HeadIsWhole() && !t.isSideTrip(position) {
		s |= Whole
	}
	// A run that follows only broken ones was compared with nothing.
	hasBase := c.Base.ID != c.Head.ID || t.isFirst(c.Head)
	// An import asks for no targets, so one that it lacks may have been cut off.
	lostTarget := c.Head.Imported() && !c.Head.HasTargetsOf(c.Base)
	// To measure a revision again shows nothing about the step that led to it.
	repeatsDoubt := c.Base.ID != c.Head.ID && SameRevision(c.Base, c.Head) && !t.Standings[t.positions[c.Base.ID]].Has(Conclusive)
	if c.Conclusive() && hasBase && !lostTarget && !repeatsDoubt {
		s |= Conclusive
	}
	if s.Has(Whole|Conclusive) && !c.HeadMayBeCut() {
		s |= Complete
	}
	t.Standings[position] = s
}

// AssessAlike is Assess for a run that measured all that the complete run before it did, and nothing else.
func (t *Timeline) AssessAlike(position int) {
	t.Standings[position] = Whole | Conclusive | Complete
	if t.isSideTrip(position) {
		t.Standings[position] = Conclusive
	}
}

// isSideTrip reports whether a run is of a side branch, in a line that follows the main one. It says nothing of that.
func (t *Timeline) isSideTrip(position int) bool {
	onMain := func(run record.Run) bool { return run.Source.Commit != "" && run.Source.MergeBase == run.Source.Commit }
	return t.Runs[position].Source.Branched() && slices.ContainsFunc(t.Runs[:position], onMain)
}

// ThinSince lists the runs that are like the one at a position, and came after the whole one before it.
// It has the last of each revision, nearest first.
func (t *Timeline) ThinSince(position int) (thin []record.Run) {
	run := t.Runs[position]
	for _, earlier := range countDown(position) {
		if !t.measuresAsMuch(earlier, run) || t.isSideTrip(earlier) {
			continue
		}
		if t.Standings[earlier].Has(Whole) {
			break
		}
		if len(thin) == 0 || !SameRevision(thin[len(thin)-1], t.Runs[earlier]) {
			thin = append(thin, t.Runs[earlier])
		}
	}
	return thin
}

// Settle makes a thin run whole if it passes against each of the thin ones before it.
func (t *Timeline) Settle(position int, comparisons []*verdict.Comparison) {
	agrees := func(c *verdict.Comparison) bool {
		return c.HeadIsWhole() && c.Conclusive() && !SameRevision(c.Base, c.Head)
	}
	if len(comparisons) >= RunsToSettle-1 && !t.isSideTrip(position) && !slices.ContainsFunc(comparisons, func(c *verdict.Comparison) bool { return !agrees(c) }) {
		t.Standings[position] = t.Standings[position]&Conclusive | Whole | Settled
	}
}

// Doubts lists, for each target, the last run that could hide a regression, unless a later one has made up
// for it. A target that the last few revisions have all left out is no longer part of the present.
func (t *Timeline) Doubts() map[string]int64 {
	doubts := map[string]int64{}
	revision, lastMeasured := 0, map[string]int{}
	for position, run := range t.Runs {
		if run.State != record.Finished {
			continue // it is a doubt only while it is the last
		}
		if position > 0 && !SameRevision(run, t.Runs[position-1]) {
			revision++
		}
		for _, target := range run.Targets {
			lastMeasured[target] = revision
			switch {
			case !t.Standings[position].Has(Conclusive):
				doubts[target] = run.ID
			case doubts[target] != 0 && !t.isSideTrip(position) && run.IncludesFilesOf(t.Runs[t.positions[doubts[target]]]):
				delete(doubts, target)
			}
		}
	}
	maps.DeleteFunc(doubts, func(target string, _ int64) bool { return revision-lastMeasured[target] >= RunsToSettle })
	return doubts
}
