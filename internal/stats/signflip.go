// Package stats tests paired differences. Its random numbers have a fixed seed,
// and no result depends on the order of the differences.
package stats

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
)

const (
	mostEnumerated = 16 // up to this many differences, every pattern of signs is tried
	mostFlipped    = 256
	flipDraws      = 99_999
)

func newSource() *rand.PCG { return rand.NewPCG(1, 2) }

// SignFlip returns the two-sided p-value for the hypothesis that each difference
// was as likely to have the opposite sign. It is exact up to mostEnumerated nonzero
// differences, and above that an estimate from flipDraws random patterns. [MeanInterval]
// gives the interval that goes with it.
func SignFlip(differences []float64) float64 {
	changes := nonzeroByMagnitude(differences)
	var sum, magnitude float64
	for _, d := range changes {
		sum += d
		magnitude += math.Abs(d)
	}
	// Rounding must not turn a tie with the observed sum into a smaller sum.
	observed := math.Abs(sum) - 1e-12*magnitude
	if len(changes) <= mostEnumerated {
		return enumerateFlips(changes, observed)
	}
	return sampleFlips(changes, observed)
}

func nonzeroByMagnitude(differences []float64) []float64 {
	var changes []float64
	for _, d := range differences {
		if d != 0 {
			changes = append(changes, d)
		}
	}
	slices.SortFunc(changes, func(a, b float64) int {
		return cmp.Or(cmp.Compare(math.Abs(b), math.Abs(a)), cmp.Compare(a, b))
	})
	return changes
}

// signedSums returns the sum of the changes under every pattern of signs.
func signedSums(changes []float64) []float64 {
	sums := make([]float64, 1, 1<<len(changes))
	for _, d := range changes {
		for i := range len(sums) {
			sums = append(sums, sums[i]-d)
			sums[i] += d
		}
	}
	return sums
}

func enumerateFlips(changes []float64, observed float64) float64 {
	sums := signedSums(changes)
	extreme := 0
	for _, sum := range sums {
		if math.Abs(sum) >= observed {
			extreme++
		}
	}
	return float64(extreme) / float64(len(sums))
}

// sampleFlips flips the largest changes at random, eight at a time. The others
// are each too small to matter alone, so one normal draw stands for their sum.
func sampleFlips(changes []float64, observed float64) float64 {
	flipped := min(len(changes), mostFlipped)
	var groups [][]float64
	for group := range slices.Chunk(changes[:flipped], 8) {
		groups = append(groups, signedSums(group))
	}
	var variance float64
	for _, d := range changes[flipped:] {
		variance += d * d
	}
	spread := math.Sqrt(variance)

	source := newSource()
	random := rand.New(source)
	extreme := 0
	for range flipDraws {
		var sum float64
		if spread > 0 {
			sum = spread * random.NormFloat64()
		}
		var bits uint64
		for i, sums := range groups {
			if i%8 == 0 {
				bits = source.Uint64()
			}
			sum += sums[bits&uint64(len(sums)-1)]
			bits >>= 8
		}
		if math.Abs(sum) >= observed {
			extreme++
		}
	}
	// The observed pattern counts as a draw, so that p is never zero.
	return float64(extreme+1) / (flipDraws + 1)
}
