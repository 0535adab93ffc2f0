package spill

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/occubench/occubench/engine/internal/pass/passtest"
)

func TestTranscripts(t *testing.T) { passtest.Run(t, passtest.Passes{"spill": Run}) }

func TestExcessAgreesWithAPlainList(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for size := 1; size < 40; size++ {
		plain := make([]int32, size)
		for i := range plain {
			plain[i] = random.Int32N(9) - 6
		}
		tree := newExcess(plain)
		for range 200 {
			first := random.IntN(size)
			end := first + random.IntN(size-first+1)
			want := first + slices.IndexFunc(append(plain[first:end:end], 1), func(n int32) bool { return n > 0 })
			if tree.first(first, end) != want {
				t.Fatalf("%v from %d to %d: want %v", plain, first, end, want)
			}
			amount := random.Int32N(5) - 2
			tree.add(first, end, amount)
			for i := first; i < end; i++ {
				plain[i] += amount
			}
		}
	}
}
