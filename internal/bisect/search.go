// Package bisect finds the commits that changed one function between two runs.
package bisect

import "slices"

// search halves a line of commits whose two ends have been read.
type search struct {
	// known returns what is stored about a commit, and try builds and measures one.
	// A reading is usable if it can be compared.
	known     func(i int) (reading string, usable, found bool)
	try       func(i int) (usable bool, err error)
	firstOnly bool
}

// step is a change between two commits. Any that lie between them could not be read.
type step struct{ before, after int }

// between finds the changes from low to high. Where both read the same it does not look,
// so a change that was undone is found only if a half happens to end between the two.
func (s search) between(low, high int) ([]step, error) {
	before, _, _ := s.known(low)
	if after, _, _ := s.known(high); before == after {
		return nil, nil
	}
	middle, err := s.pivot(low, high)
	if err != nil {
		return nil, err
	}
	if middle < 0 {
		return []step{{low, high}}, nil
	}
	steps, err := s.between(low, middle)
	if err != nil || s.firstOnly && len(steps) > 0 {
		return steps, err
	}
	later, err := s.between(middle, high)
	return append(steps, later...), err
}

// pivot returns a usable commit strictly between two, or -1. A stored one costs nothing, and so comes first.
func (s search) pivot(low, high int) (int, error) {
	var untried []int
	best, middle := -1, (low+high)/2
	distance := func(i, j int) int { return max(i-j, j-i) }
	for i := low + 1; i < high; i++ {
		switch _, usable, found := s.known(i); {
		case !found:
			untried = append(untried, i)
		case usable && (best < 0 || distance(i, middle) < distance(best, middle)):
			best = i
		}
	}
	// Broken commits come in rows, so each miss doubles the stride away from the middle.
	for stride := 0; best < 0 && len(untried) > 0; stride = -2*stride + 1 {
		aim := min(max(middle+stride, low), high)
		i := slices.MinFunc(untried, func(a, b int) int { return distance(a, aim) - distance(b, aim) })
		if usable, err := s.try(i); err != nil || usable {
			return i, err
		}
		untried = slices.DeleteFunc(untried, func(j int) bool { return j == i })
		if distance(stride, 0) > high-low {
			stride = 0
		}
	}
	return best, nil
}
