package live

import "math/bits"

// worklist is a set of blocks. Taking them in order lets all registers share a visit.
type worklist struct {
	words     []uint64
	low, high int // no word outside these has a bit
	count     int
}

func (w *worklist) add(block int32) {
	word, bit := int(block/64), uint64(1)<<(block%64)
	if w.count == 0 {
		w.low, w.high = word, word
	}
	if w.words[word]&bit == 0 {
		w.words[word] |= bit
		w.low, w.high, w.count = min(w.low, word), max(w.high, word), w.count+1
	}
}

func (w *worklist) takeLast() int32 {
	for w.words[w.high] == 0 {
		w.high--
	}
	return w.take(w.high, bits.Len64(w.words[w.high])-1)
}

func (w *worklist) takeFirst() int32 {
	for w.words[w.low] == 0 {
		w.low++
	}
	return w.take(w.low, bits.TrailingZeros64(w.words[w.low]))
}

func (w *worklist) take(word, bit int) int32 {
	w.words[word] &^= 1 << bit
	w.count--
	return int32(64*word + bit)
}
