package series

import (
	"maps"
	"math"
	"slices"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/stats"
	"github.com/occubench/occubench/internal/verdict"
)

// Compile time and memory differ from night to night by chance, so not every change is a step. A long
// history is split where its level changes, by E-divisive. That needs several runs on each side, so
// in a short history, and at the end of a long one, a rank test compares the repeats of neighbours.
//
// [stats.ChangePoints] has the constants of the first test. The rank test is Mann and Whitney's, with Holm's
// correction across the pairs of neighbours, so it takes 4 repeats for a history of two runs, and 5 for more.

const (
	// SmallestNoisyChange is the least step in a noisy metric that is reported, as a fraction.
	SmallestNoisyChange = 0.05
	// With fewer runs than this, no permutation test can find a change.
	FewestForChangePoints = 8
	// A step that only the rank test finds must be this many times the usual one from run to run.
	usualStepsInAChange = 5
)

// TimingReference picks, among the earlier points of a noisy metric, the one to pair so many
// timed files with. It passes over runs that took most of their results from the cache.
func TimingReference(earlier []Point, files int) (reference Point, ok bool) {
	for _, p := range slices.Backward(earlier) {
		if p.Measured > reference.Measured {
			reference, ok = p, true
		}
		if 2*reference.Measured > files {
			break
		}
	}
	return reference, ok
}

// TimePoint fills in a point of a noisy metric from a run's samples, by path. Its level is that of
// the reference, if there is one, times the geometric mean ratio of the files that both timed.
func TimePoint(p Point, files map[string][]engine.Values, reference Point, referenceFiles map[string][]engine.Values) Point {
	var ratios float64
	var pairs int
	var repeats []float64 // the sums of each timing's distance from its file's median
	for _, path := range slices.Sorted(maps.Keys(files)) {
		logs := sampleLogs(files[path], p.Metric)
		if len(logs) == 0 {
			continue
		}
		if p.Measured == 0 {
			repeats = make([]float64, len(logs))
		}
		median := stats.Median(logs)
		p.Measured++
		p.Total += median
		repeats = repeats[:min(len(repeats), len(logs))]
		for i := range repeats {
			repeats[i] += logs[i] - median
		}
		if baseLogs := sampleLogs(referenceFiles[path], p.Metric); len(baseLogs) > 0 {
			ratios += median - stats.Median(baseLogs)
			pairs++
		}
	}
	p.Functions, p.Level = p.Measured, math.Exp(p.Total/float64(p.Measured))
	if reference.Measured > 0 && p.Measured > 0 {
		p.Level = reference.Level * math.Exp(ratios/float64(max(1, pairs)))
	}
	if len(repeats) > 1 {
		for _, sum := range repeats {
			p.Repeats = append(p.Repeats, p.Level*math.Exp(sum/float64(p.Measured)))
		}
	}
	return p
}

func sampleLogs(samples []engine.Values, m engine.Metric) (logs []float64) {
	for _, sample := range samples {
		if value, known := sample.Get(m); known {
			logs = append(logs, math.Log(float64(max(value, 1))))
		}
	}
	return logs
}

// noisyStep is a change of level before the point at an index.
type noisyStep struct {
	index         int
	before, after float64
	test          string
}

// findNoisySteps takes points that all have a level.
func findNoisySteps(points []Point) []noisyStep {
	logs := make([]float64, len(points))
	for i, p := range points {
		logs[i] = math.Log(p.Level)
	}
	cuts := stats.ChangePoints(logs, math.Log1p(SmallestNoisyChange))
	tests := map[int]string{}
	for _, cut := range cuts {
		tests[cut] = "e-divisive"
	}
	for _, cut := range rankSteps(points, logs) {
		// A change point cannot lie very near the end, so one may have been put before the true step.
		if len(cuts) > 0 {
			last := cuts[len(cuts)-1]
			atLimit := tests[last] != "rank" && last < cut && last == len(logs)-stats.ShortestSegment
			if atLimit && math.Abs(logs[last]-logs[last-1]) < math.Log1p(SmallestNoisyChange) {
				cuts = cuts[:len(cuts)-1]
			}
		}
		cuts = append(cuts, cut)
		tests[cut] = "rank"
	}
	bounds := slices.Concat([]int{0}, cuts, []int{len(logs)})
	steps := make([]noisyStep, len(cuts))
	for i, cut := range cuts {
		steps[i] = noisyStep{cut, math.Exp(stats.Median(logs[bounds[i]:cut])), math.Exp(stats.Median(logs[cut:bounds[i+2]])), tests[cut]}
	}
	return steps
}

// rankSteps compares the repeats of neighbouring runs where change points cannot
// be found: throughout a short history, and at the end of a long one.
func rankSteps(points []Point, logs []float64) (cuts []int) {
	first, least := 1, math.Log1p(SmallestNoisyChange)
	if len(points) >= FewestForChangePoints {
		// Repeats know nothing of how much a host differs from one night to the next.
		sizes := make([]float64, len(logs)-1)
		for i := range sizes {
			sizes[i] = math.Abs(logs[i+1] - logs[i])
		}
		first, least = len(points)-stats.ShortestSegment+1, max(least, usualStepsInAChange*stats.Median(sizes))
	}
	var tested []int
	var ps []float64
	for i := first; i < len(points); i++ {
		if before, after := points[i-1].Repeats, points[i].Repeats; len(before) > 1 && len(after) > 1 {
			tested, ps = append(tested, i), append(ps, stats.RankTest(before, after))
		}
	}
	for i, p := range stats.Holm(ps) {
		if cut := tested[i]; p <= verdict.SignificanceLevel && math.Abs(logs[cut]-logs[cut-1]) >= least {
			cuts = append(cuts, cut)
		}
	}
	return cuts
}
