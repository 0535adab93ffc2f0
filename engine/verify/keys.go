package verify

import (
	"math/bits"
	"slices"
)

// keyCount counts how often a key is in one region of each side.
type keyCount struct {
	key               uint64
	before            int32 // where
	inBefore, inAfter int32
}

// keyCounts is a hash table for one region at a time. A map would cost as much as all
// the rest of pairing.
type keyCounts []keyCount

// reset empties the table, and sizes it for so many keys.
func (t *keyCounts) reset(keys int) {
	size := 2 << bits.Len(uint(keys))
	*t = slices.Grow((*t)[:0], size)[:size]
	clear(*t)
}

// find returns a key's entry, or the empty one where it belongs.
func (t keyCounts) find(key uint64) *keyCount {
	for i := key * 0x9e3779b97f4a7c15 >> 32; ; i++ {
		if s := &t[i&uint64(len(t)-1)]; s.inBefore == 0 || s.key == key {
			return s
		}
	}
}
