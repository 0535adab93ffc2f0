package verdict

import (
	"math/rand/v2"
	"strconv"
	"testing"
)

func TestInputIndexAgreesWithAMap(t *testing.T) {
	const files = 4096
	random := rand.New(rand.NewPCG(1, 2))
	index, places := newInputIndex(files), map[string]int{}
	for len(places) < files {
		hash := strconv.Itoa(random.IntN(2 * files))
		want, wantSeen := places[hash]
		if !wantSeen {
			want = len(places)
		}
		got, seen := index.add(hash, len(places))
		if got != want || seen != wantSeen {
			t.Fatalf("%s: place %d, seen %t; want %d, %t", hash, got, seen, want, wantSeen)
		}
		places[hash] = want
	}
}
