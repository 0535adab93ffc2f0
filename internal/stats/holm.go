package stats

import (
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Holm adjusts p-values so that a threshold on them bounds the chance of any false alarm.
func Holm(ps []float64) []float64 {
	sorted, origin := slices.Clone(ps), make([]int, len(ps))
	floats.Argsort(sorted, origin)
	adjusted := make([]float64, len(ps))
	highest := 0.0
	for rank, p := range sorted {
		highest = max(highest, min(1, p*float64(len(ps)-rank)))
		adjusted[origin[rank]] = highest
	}
	return adjusted
}
