package stats

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

const (
	resamples = 2000
	// With more nonzero differences than this, the resampled means are as good as normal.
	mostResampled = 2000
	tail          = 0.025
)

// MeanInterval returns a 95% percentile bootstrap interval for the mean of
// differences, which must not be empty.
func MeanInterval(differences []float64) (low, high float64) {
	n := float64(len(differences))
	changes := nonzeroByMagnitude(differences)
	if len(changes) > mostResampled {
		// One zero, with the weight of all.
		weights := append(slices.Repeat([]float64{1}, len(changes)), n-float64(len(changes)))
		mean, deviation := stat.PopMeanStdDev(append(changes, 0), weights)
		margin := distuv.UnitNormal.Quantile(1-tail) * deviation / math.Sqrt(n)
		return mean - margin, mean + margin
	}

	source := newSource()
	random := rand.New(source)
	// Zeros add nothing to a sum, so it is enough to draw how many picks miss them.
	nonzeroPicks := distuv.Binomial{N: n, P: float64(len(changes)) / n, Src: source}
	means := make([]float64, resamples)
	for i := range means {
		picks := len(changes)
		if 0 < picks && picks < len(differences) {
			picks = int(nonzeroPicks.Rand())
		}
		for range picks {
			means[i] += changes[random.IntN(len(changes))] / n
		}
	}
	slices.Sort(means)
	return stat.Quantile(tail, stat.Linear, means, nil), stat.Quantile(1-tail, stat.Linear, means, nil)
}
