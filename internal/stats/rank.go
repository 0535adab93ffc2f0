package stats

import (
	"slices"

	"golang.org/x/perf/benchmath"
	"gonum.org/v1/gonum/stat/combin"
)

// RankTest returns the two-sided p of Mann and Whitney's test that two samples are alike.
func RankTest(a, b []float64) float64 {
	sample := func(values []float64) *benchmath.Sample {
		return benchmath.NewSample(slices.Clone(values), &benchmath.DefaultThresholds)
	}
	return benchmath.AssumeNothing.Compare(sample(a), sample(b)).P
}

// RankTestSize is how many values each sample needs for RankTest to be able to reach a level.
func RankTestSize(level float64) int {
	n := 1
	for 2/combin.GeneralizedBinomial(float64(2*n), float64(n)) > level {
		n++
	}
	return n
}

// Median needs at least one value.
func Median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
