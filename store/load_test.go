package store

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSortByIDAgreesWithSort(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var l loader
	for _, size := range []int{0, 1, 5000, 100} {
		wants := make([]want, size)
		for place := range wants {
			wants[place] = wantAt(random.Int32()>>random.IntN(31), place)
		}
		sorted := slices.Sorted(slices.Values(wants))
		l.sortByID(wants)
		if !slices.Equal(wants, sorted) {
			t.Errorf("%d wants are out of order", size)
		}
	}
}
