package stats

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestBestSplitAgreesWithTheDefinition(t *testing.T) {
	meanDistance := func(a, b []float64, pairs int) (sum float64) {
		for _, x := range a {
			for _, y := range b {
				sum += math.Abs(x - y)
			}
		}
		return sum / float64(pairs)
	}
	random := rand.New(rand.NewPCG(3, 4))
	for range 50 {
		values := make([]float64, 6+random.IntN(30))
		for i := range values {
			values[i] = float64(random.IntN(12)) // with ties
		}
		var want float64
		for m := ShortestSegment; m <= len(values)-ShortestSegment; m++ {
			a, b, n := values[:m], values[m:], len(values)-m
			want = max(want, float64(m*n)/float64(m+n)*(2*meanDistance(a, b, m*n)-meanDistance(a, a, m*(m-1))-meanDistance(b, b, n*(n-1))))
		}
		if _, got := newEnergy(values).bestSplit(); math.Abs(got-want) > 1e-9 {
			t.Fatalf("%v: %g, want %g", values, got, want)
		}
	}
}

func TestChangePointsOfLevelsWithoutNoise(t *testing.T) {
	level := func(value float64, n int) []float64 { return slices.Repeat([]float64{value}, n) }
	for _, c := range []struct {
		values []float64
		want   []int
	}{
		{nil, nil},
		{level(1, 30), nil},
		{slices.Concat(level(1, 15), level(9, 1), level(1, 15)), nil},
		{slices.Concat(level(1, 15), level(1.01, 15)), nil},
		{slices.Concat(level(1, 5), level(2, 5)), []int{5}},
		{slices.Concat(level(1, 15), level(2, 15), level(1, 15)), []int{15, 30}},
	} {
		if got := ChangePoints(c.values, 0.05); !slices.Equal(got, c.want) {
			t.Errorf("%v: %v, want %v", c.values, got, c.want)
		}
	}
}

func TestPermutationTestAloneKeepsItsLevel(t *testing.T) {
	const trials = 400
	random := rand.New(rand.NewPCG(7, 8))
	alarms := 0
	for range trials {
		values := make([]float64, 40)
		for i := range values {
			values[i] = random.ExpFloat64()
		}
		alarms += min(1, len(ChangePoints(values, 0)))
	}
	if t.Logf("%d false alarms in %d", alarms, trials); alarms == 0 || alarms > trials/20 {
		t.Errorf("%d false alarms in %d, want about 2%%", alarms, trials)
	}
}
