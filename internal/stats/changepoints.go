package stats

import (
	"math"
	"math/rand/v2"
	"slices"
)

const (
	// ShortestSegment is how many values a level must last to be told from an outlier.
	ShortestSegment = 3
	permutations    = 199
	// A split stands if at most this many permutations match it, which makes p at most 0.02.
	mostMatches = 3
)

// ChangePoints returns the index of the first value after each change of level, by
// E-divisive: it cuts where the energy distance between the two sides is greatest, for as
// long as a permutation test bears that out. Medians must differ by leastEffect across each.
func ChangePoints(values []float64, leastEffect float64) []int {
	random := rand.New(newSource())
	var cuts []int
	var divide func(from, to int)
	divide = func(from, to int) {
		if cut, ok := significantSplit(values[from:to], leastEffect, random); ok {
			divide(from, from+cut)
			cuts = append(cuts, from+cut)
			divide(from+cut, to)
		}
	}
	divide(0, len(values))
	for len(cuts) > 0 {
		bounds := slices.Concat([]int{0}, cuts, []int{len(values)})
		effects := make([]float64, len(cuts))
		for i, cut := range cuts {
			effects[i] = math.Abs(Median(values[cut:bounds[i+2]]) - Median(values[bounds[i]:cut]))
		}
		weakest := slices.Index(effects, slices.Min(effects))
		if effects[weakest] >= leastEffect {
			break
		}
		cuts = slices.Delete(cuts, weakest, weakest+1)
	}
	return cuts
}

func significantSplit(values []float64, leastEffect float64, random *rand.Rand) (cut int, ok bool) {
	if len(values) < 2*ShortestSegment || slices.Max(values)-slices.Min(values) < leastEffect {
		return 0, false
	}
	e := newEnergy(values)
	cut, observed := e.bestSplit()
	matches := 0
	for range permutations {
		random.Shuffle(len(e.ranks), func(i, j int) { e.ranks[i], e.ranks[j] = e.ranks[j], e.ranks[i] })
		if _, distance := e.bestSplit(); distance >= observed*(1-1e-9) {
			matches++
			if matches > mostMatches {
				return 0, false
			}
		}
	}
	return cut, observed > 0
}

// energy finds the best split of one order of some values, in n log n steps.
type energy struct {
	sorted []float64
	toAll  []float64 // by rank, the sum of a value's distances to all others
	total  float64   // of the distances within all pairs
	ranks  []int     // the order
	tree   []struct{ count, sum float64 }
}

func newEnergy(values []float64) *energy {
	n := len(values)
	e := &energy{sorted: slices.Sorted(slices.Values(values)), toAll: make([]float64, n), tree: make([]struct{ count, sum float64 }, n+1)}
	var below, all float64
	for _, v := range values {
		rank, _ := slices.BinarySearch(e.sorted, v)
		e.ranks = append(e.ranks, rank)
		all += v
	}
	for rank, v := range e.sorted {
		e.toAll[rank] = v*float64(2*rank-n) + all - 2*below
		e.total += e.toAll[rank] / 2
		below += v
	}
	return e
}

// bestSplit moves one value at a time from right to left. A Fenwick tree holds those on the left by rank.
func (e *energy) bestSplit() (cut int, best float64) {
	clear(e.tree)
	n := len(e.ranks)
	var leftSum, withinLeft, across float64
	for i, rank := range e.ranks[:n-ShortestSegment] {
		v := e.sorted[rank]
		var countBelow, sumBelow float64
		for node := rank; node > 0; node &= node - 1 {
			countBelow, sumBelow = countBelow+e.tree[node].count, sumBelow+e.tree[node].sum
		}
		for node := rank + 1; node <= n; node += node & -node {
			e.tree[node].count++
			e.tree[node].sum += v
		}
		toLeft := v*(2*countBelow-float64(i)) + leftSum - 2*sumBelow
		leftSum, withinLeft, across = leftSum+v, withinLeft+toLeft, across+e.toAll[rank]-2*toLeft
		if i+1 < ShortestSegment {
			continue
		}
		left, right := float64(i+1), float64(n-i-1)
		withinRight := e.total - withinLeft - across
		distance := 2 * (across/(left*right) - withinLeft/(left*(left-1)) - withinRight/(right*(right-1)))
		if scaled := distance * left * right / float64(n); scaled > best {
			cut, best = i+1, scaled
		}
	}
	return cut, best
}
