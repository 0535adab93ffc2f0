package stats

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// With changes of one size, the sign flip is the sign test.
func TestSignFlipAgreesWithTheBinomial(t *testing.T) {
	for _, test := range []struct {
		up, down  int
		tolerance float64
	}{{6, 0, 1e-12}, {12, 4, 1e-12}, {13, 4, 0.003}, {60, 40, 0.003}, {50_300, 49_700, 0.003}} {
		differences := slices.Concat(slices.Repeat([]float64{0.1}, test.up), slices.Repeat([]float64{-0.1}, test.down), make([]float64, 50))
		want := 2 * distuv.Binomial{N: float64(test.up + test.down), P: 0.5}.CDF(float64(test.down))
		if got := SignFlip(differences); math.Abs(got-want) > test.tolerance {
			t.Errorf("%d up and %d down: p = %g, want %g", test.up, test.down, got, want)
		}
	}
}

func TestFewOutliersAmongManyFilesAreNotSignificant(t *testing.T) {
	differences := append(slices.Repeat([]float64{0.001, -0.001}, 5000), 100, 100, 100, 100)
	if p := SignFlip(differences); p < 0.06 {
		t.Errorf("p = %g, want 1/16 or more", p)
	}
}

func TestMeanIntervalAgreesWithTheStandardError(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for _, test := range []struct{ changed, same int }{{200, 0}, {200, 5000}, {100_000, 1000}} {
		differences := make([]float64, test.changed+test.same)
		for i := range test.changed {
			differences[i] = 1 + random.NormFloat64()
		}
		mean, deviation := stat.MeanStdDev(differences, nil)
		margin := 1.96 * deviation / math.Sqrt(float64(len(differences)))
		low, high := MeanInterval(differences)
		if math.Abs(low-(mean-margin)) > margin/8 || math.Abs(high-(mean+margin)) > margin/8 {
			t.Errorf("%+v: got %g to %g, want %g ± %g", test, low, high, mean, margin)
		}
	}
}

func TestHolm(t *testing.T) {
	got := Holm([]float64{0.04, 0.01, 0.03, 0.6, 0.005})
	if want := []float64{0.09, 0.04, 0.09, 0.6, 0.025}; !floats.EqualApprox(got, want, 1e-12) {
		t.Errorf("got %v, want %v", got, want)
	}
}
