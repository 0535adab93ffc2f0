package bisect

import (
	"math/bits"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
)

func TestSearchFindsEachStep(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		n := 2 + random.IntN(200)
		values, broken := make([]int, n), make([]bool, n)
		for range 1 + random.IntN(3) {
			for i := 1 + random.IntN(n-1); i < n; i++ {
				values[i]++
			}
		}
		gaps := random.IntN(3)
		for range gaps {
			for i, left := 1+random.IntN(n-1), random.IntN(12); i < n-1 && left > 0; i, left = i+1, left-1 {
				broken[i] = true
			}
		}
		var want []step
		for i, last := 1, 0; i < n; i++ {
			if !broken[i] {
				if values[i] != values[last] {
					want = append(want, step{last, i})
				}
				last = i
			}
		}

		tried := map[int]bool{0: true, n - 1: true}
		got, err := search{
			known: func(i int) (string, bool, bool) { return strconv.Itoa(values[i]), !broken[i], tried[i] },
			try: func(i int) (bool, error) {
				if tried[i] {
					t.Fatalf("commit %d was built twice", i)
				}
				tried[i] = true
				return !broken[i], nil
			},
		}.between(0, n-1)
		if err != nil || !slices.Equal(got, want) {
			t.Fatalf("values %v, broken %v: got %v, %v; want %v", values, broken, got, err, want)
		}
		if most := len(want) * bits.Len(uint(n)); gaps == 0 && len(tried)-2 > most {
			t.Fatalf("%d builds for %d steps in %d commits", len(tried)-2, len(want), n)
		}
	}
}
