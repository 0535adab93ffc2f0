package verdict

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/stats"
)

// Compile time and memory are noisy, so they are judged on repeats. Each repeat gives one total over the
// files, and a Mann-Whitney test says whether the head's totals lie apart from the base's. Every total
// must be over the same files, so a file with fewer repeats than most is left out.

// smallestTimingShift is the least change of a noisy metric that is worth a mention, unless a gate says otherwise.
const smallestTimingShift = 0.02

// Timing is how a noisy metric moved on one target. Base and Head
// are the medians of the repeats' totals, and Pairs counts the files.
type Timing struct {
	Shift
	BaseTotals, HeadTotals []float64
	RepeatsNeeded          int // on each side
	Candidates             int // files that were compared, timed or not
}

// Repeats is how many both sides have.
func (t Timing) Repeats() int { return min(len(t.BaseTotals), len(t.HeadTotals)) }

// Negligible reports whether it is significant, but too small to matter.
func (t Timing) Negligible() bool {
	return t.Significant() && !t.Counts() && math.Abs(t.Effect) < smallestTimingShift
}

func (c *Comparison) findTimings() {
	for i, m := range noisyMetrics {
		gated := c.Options.Rules.Gates(m)
		if !gated && c.Options.BaseSamples == nil && c.Options.HeadSamples == nil {
			continue
		}
		var family []Timing
		for _, tally := range c.Targets {
			t := measureTiming(tally, m, tally.timed[i])
			if tally.Functions[Compared] > 0 && (t.Pairs > 0 || gated) {
				family = append(family, t)
			}
		}
		c.testTimings(family)
		c.Timings = append(c.Timings, family...)
	}
}

// testTimings tests one metric, correcting for the number of targets.
func (c *Comparison) testTimings(family []Timing) {
	shifts := make([]*Shift, len(family))
	for i := range family {
		t := &family[i]
		t.RepeatsNeeded = stats.RankTestSize(SignificanceLevel / float64(len(family)))
		t.rankTested = t.Repeats() >= t.RepeatsNeeded && !under(t.Pairs, t.Candidates, c.Options.MinCoverage)
		if t.rankTested {
			t.RawP = stats.RankTest(t.BaseTotals, t.HeadTotals)
		}
		shifts[i] = &t.Shift
	}
	c.judgeShifts(shifts)
}

// timingSum adds up one metric's timings, apart for each number of them in the base and the head.
type timingSum map[repeatCounts]*timingGroup

type repeatCounts struct{ base, head int }

type timingGroup struct {
	files      int
	base, head []float64
}

// addTimings takes a file, by one of its functions.
func (c *Comparison) addTimings(tally *TargetTally, p Pair) {
	tally.sameWork++
	for i, m := range noisyMetrics {
		base, head := c.baseSamples.known(p.Base, m), c.headSamples.known(p.Head, m)
		if len(base) == 0 || len(head) == 0 {
			continue
		}
		counts := repeatCounts{len(base), len(head)}
		group := tally.timed[i][counts]
		if group == nil {
			group = &timingGroup{base: make([]float64, len(base)), head: make([]float64, len(head))}
			tally.timed[i][counts] = group
		}
		group.files++
		floats.Add(group.base, base)
		floats.Add(group.head, head)
	}
}

func measureTiming(tally *TargetTally, m engine.Metric, sum timingSum) Timing {
	t := Timing{Shift: Shift{Total: Total{Target: tally.Target, Metric: m}}, Candidates: tally.sameWork}
	if len(sum) == 0 {
		return t
	}
	t.BaseTotals = make([]float64, sum.usualRepeats(func(c repeatCounts) int { return c.base }))
	t.HeadTotals = make([]float64, sum.usualRepeats(func(c repeatCounts) int { return c.head }))
	for _, group := range sum {
		if len(group.base) < len(t.BaseTotals) || len(group.head) < len(t.HeadTotals) {
			continue
		}
		t.Pairs += group.files
		floats.Add(t.BaseTotals, group.base[:len(t.BaseTotals)])
		floats.Add(t.HeadTotals, group.head[:len(t.HeadTotals)])
	}
	before, after := stats.Median(t.BaseTotals), stats.Median(t.HeadTotals)
	t.Base, t.Head = int64(math.Round(before)), int64(math.Round(after))
	t.Effect = max(after, 1)/max(before, 1) - 1
	return t
}

// usualRepeats is the largest number of timings that more than half of the files reach on one side.
func (s timingSum) usualRepeats(side func(repeatCounts) int) (usual int) {
	reaching := func(repeats int) (files int) {
		for counts, group := range s {
			if side(counts) >= repeats {
				files += group.files
			}
		}
		return files
	}
	for counts := range s {
		if 2*reaching(side(counts)) > reaching(0) {
			usual = max(usual, side(counts))
		}
	}
	return usual
}

type sampleIndex struct {
	byFile map[[2]string][]engine.Values
	buffer []float64
}

func indexSamples(files []record.FileSamples) sampleIndex {
	index := sampleIndex{byFile: make(map[[2]string][]engine.Values, len(files))}
	for _, f := range files {
		index.byFile[[2]string{f.Target, f.File}] = f.Samples
	}
	return index
}

// known returns the timings of a row's file, valid until the next call. If the index has
// none, the row has the only one.
func (index *sampleIndex) known(row *record.Row, m engine.Metric) []float64 {
	samples, listed := index.byFile[[2]string{row.Target, row.File}]
	if !listed {
		samples = []engine.Values{row.Values}
	}
	index.buffer = index.buffer[:0]
	for i := range samples {
		if v, ok := samples[i].Get(m); ok {
			index.buffer = append(index.buffer, float64(v))
		}
	}
	return index.buffer
}
