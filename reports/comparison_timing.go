package reports

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/reports/internal/stats"
	"github.com/occubench/occubench/reports/internal/text"
)

// smallestTimingShift is the least change of a noisy metric that is worth a mention, unless a gate says otherwise.
const smallestTimingShift = 0.02

// timing is how a noisy metric moved on one target. Each repeat gives one total over the
// files; base and head are the medians of those, and pairs counts the files.
type timing struct {
	shift
	baseTotals, headTotals []float64
	repeatsNeeded          int // on each side
	candidates             int // files that were compared, timed or not
}

func (t timing) repeats() int { return min(len(t.baseTotals), len(t.headTotals)) }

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

// wantsTimings reports whether there is anything to say about a noisy metric.
func (o Options) wantsTimings(m engine.Metric) bool {
	return o.BaseSamples != nil || o.HeadSamples != nil || o.Rules.gates(m)
}

func (c *Comparison) findTimings() {
	for i, m := range noisyMetrics {
		var family []timing
		for _, tally := range c.targets {
			if tally.functions[compared] == 0 || !c.options.wantsTimings(m) {
				continue
			}
			if t := measureTiming(tally, m, tally.timed[i]); t.pairs > 0 || c.options.Rules.gates(m) {
				family = append(family, t)
			}
		}
		c.testTimings(family)
		c.timings = append(c.timings, family...)
	}
}

// timingSum adds up one metric's timings, apart for each number of them in the base and the head.
type timingSum map[[2]int]*timingGroup

type timingGroup struct {
	files      int
	base, head []float64
}

// addTimings takes a file, by one of its functions.
func (c *Comparison) addTimings(tally *targetTally, p pair) {
	tally.sameWork++
	for i, m := range noisyMetrics {
		base, head := c.baseSamples.known(p.base, m), c.headSamples.known(p.head, m)
		if len(base) == 0 || len(head) == 0 {
			continue
		}
		lengths := [2]int{len(base), len(head)}
		group := tally.timed[i][lengths]
		if group == nil {
			group = &timingGroup{base: make([]float64, len(base)), head: make([]float64, len(head))}
			tally.timed[i][lengths] = group
		}
		group.files++
		floats.Add(group.base, base)
		floats.Add(group.head, head)
	}
}

func measureTiming(tally *targetTally, m engine.Metric, sum timingSum) timing {
	t := timing{shift: shift{total: total{target: tally.target, metric: m}}, candidates: tally.sameWork}
	if len(sum) == 0 {
		return t
	}
	t.baseTotals, t.headTotals = make([]float64, sum.usualLength(0)), make([]float64, sum.usualLength(1))
	for _, group := range sum {
		// Every total must be over the same files.
		if len(group.base) < len(t.baseTotals) || len(group.head) < len(t.headTotals) {
			continue
		}
		t.pairs += group.files
		floats.Add(t.baseTotals, group.base[:len(t.baseTotals)])
		floats.Add(t.headTotals, group.head[:len(t.headTotals)])
	}
	before, after := stats.Median(t.baseTotals), stats.Median(t.headTotals)
	t.base, t.head, t.effect = int64(math.Round(before)), int64(math.Round(after)), max(after, 1)/max(before, 1)-1
	return t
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

// usualLength is a number of timings that more than half of the files reach, on the side 0 or 1.
func (s timingSum) usualLength(side int) (usual int) {
	reaching := func(length int) (files int) {
		for lengths, group := range s {
			if lengths[side] >= length {
				files += group.files
			}
		}
		return files
	}
	for lengths := range s {
		if 2*reaching(lengths[side]) > reaching(0) {
			usual = max(usual, lengths[side])
		}
	}
	return usual
}

// testTimings tests one metric, correcting for the number of targets.
func (c *Comparison) testTimings(family []timing) {
	var tested []*timing
	var rawPs []float64
	for i := range family {
		t := &family[i]
		t.repeatsNeeded = stats.RankTestSize(significanceLevel / float64(len(family)))
		if t.repeats() >= t.repeatsNeeded && float64(t.pairs) >= c.options.MinCoverage*float64(t.candidates)-roundingError {
			t.rankTested, t.rawP = true, stats.RankTest(t.baseTotals, t.headTotals)
			tested, rawPs = append(tested, t), append(rawPs, t.rawP)
		}
	}
	for i, p := range stats.Holm(rawPs) {
		tested[i].p = p
	}
	for i := range family {
		c.judgeShift(&family[i].shift)
	}
}

// obstacle says why a timing was not tested.
func (t timing) obstacle() string {
	switch {
	case t.pairs == 0:
		return fmt.Sprintf("no file was timed in both runs (use --repeat %d)", t.repeatsNeeded)
	case t.repeats() < t.repeatsNeeded:
		return fmt.Sprintf("needs %s (--repeat %d)", text.Count(t.repeatsNeeded-t.repeats(), "more repeat"), t.repeatsNeeded)
	}
	return fmt.Sprintf("only %d of %s have every repeat", t.pairs, text.Count(t.candidates, "file"))
}

func (t timing) finding() string {
	switch {
	case !t.tested():
		return t.obstacle()
	case t.significant() && !t.counts() && math.Abs(t.effect) < smallestTimingShift:
		return "too small to matter"
	}
	return t.shift.finding()
}

// untestedGate says which timing should have been judged and could not be, if any.
func (c *Comparison) untestedGate() string {
	for _, t := range c.timings {
		if !t.tested() && c.options.Rules.gates(t.metric) {
			return fmt.Sprintf("%s is gated, but could not be tested on %s: %s", t.metric, t.target, t.obstacle())
		}
	}
	return ""
}

func (c *Comparison) timingWarnings() []string {
	var list []string
	if !c.options.Interleaved && slices.ContainsFunc(c.timings, timing.tested) {
		list = append(list, "the timings were not interleaved, so a change in the machine's load can pass for a change in compile time; bench diff --repeat interleaves them")
	}
	if gap := c.untestedGate(); gap != "" && c.Regressed() {
		list = append(list, gap)
	}
	return list
}

const timingsTitle = "Compile time and memory"

func timingTable(timings []timing) table {
	t := table{columns: slices.Concat(textColumns("target", "metric"), numberColumns("base", "head", "effect", "p", "repeats"), textColumns("finding"))}
	for _, timing := range timings {
		t.add(timing.cells()...)
	}
	return t
}

func (t timing) cells() []string {
	var base, head, effect, p string
	if t.pairs > 0 {
		base, head, effect = fmt.Sprint(t.base), fmt.Sprint(t.head), t.format(t.effect)
	}
	if t.tested() {
		p = strconv.FormatFloat(t.p, 'g', 2, 64)
	}
	return []string{t.target, t.metric.String(), base, head, effect, p, strconv.Itoa(t.repeats()), t.finding()}
}

// timingList leaves out, unless all is wanted, what nobody asked to have timed.
func (p comparisonPage) timingList() {
	shown := slices.DeleteFunc(slices.Clone(p.c.timings), func(t timing) bool {
		asked := t.metric == engine.CompileMillis && max(len(t.baseTotals), len(t.headTotals)) > 1
		return !p.all && !asked && !t.significant() && !p.c.options.Rules.gates(t.metric)
	})
	if len(shown) > 0 {
		p.heading("%s (medians of the repeats' totals)", timingsTitle)
		p.table(timingTable(shown))
	}
}
