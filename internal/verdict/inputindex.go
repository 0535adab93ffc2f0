package verdict

import (
	"hash/maphash"
	"math/bits"
)

// inputIndex finds the place of the first file with an input hash. It is a table with open
// addressing: filling a map with a million hashes takes a tenth of a comparison's time.
type inputIndex struct {
	seed   maphash.Seed
	slots  []inputSlot // a power of two of them, of which at most half are taken
	hashes []string    // by place
}

type inputSlot struct {
	tag          uint32 // of the hash, so that few strings are ever compared
	placePlusOne int32  // 0 in a free slot
}

// newInputIndex has room for the places below a number of files, and no more.
func newInputIndex(files int) inputIndex {
	return inputIndex{maphash.MakeSeed(), make([]inputSlot, 2<<bits.Len(uint(files))), make([]string, files)}
}

// add gives a hash a place, unless it has been seen. Then it returns the place that it has.
func (x inputIndex) add(hash string, place int) (first int, seen bool) {
	digest := maphash.String(x.seed, hash)
	tag := uint32(digest >> 32)
	mask := uint64(len(x.slots) - 1)
	for at := digest & mask; ; at = (at + 1) & mask {
		slot := &x.slots[at]
		if slot.placePlusOne == 0 {
			*slot = inputSlot{tag, int32(place + 1)}
			x.hashes[place] = hash
			return place, false
		}
		first = int(slot.placePlusOne - 1)
		if slot.tag == tag && x.hashes[first] == hash {
			return first, true
		}
	}
}

func (x inputIndex) hasRoomFor(place int) bool { return place < len(x.hashes) }
