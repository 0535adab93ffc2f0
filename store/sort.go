package store

import "slices"

// sorter keeps the room that sorting needs, to use it again.
type sorter struct{ room []want }

// sortByID sorts wants that are in order of place. Comparing millions of them would take a tenth
// of a comparison's time, so it is a radix sort: by the low half of the id, and then by the high half.
func (s *sorter) sortByID(wants []want) {
	s.room = slices.Grow(s.room[:0], len(wants))[:len(wants)]
	sortByDigit(s.room, wants, 0)
	sortByDigit(wants, s.room, 16)
}

// sortByDigit is a stable counting sort by the 16 bits of the id that start at shift.
func sortByDigit(sorted, wants []want, shift int) {
	var next [1 << 16]int32 // how many have each digit, and then where the next of them goes
	for _, w := range wants {
		next[uint16(w.id()>>shift)]++
	}
	var start int32
	for digit := range next {
		count := next[digit]
		next[digit] = start
		start += count
	}
	for _, w := range wants {
		digit := uint16(w.id() >> shift)
		sorted[next[digit]] = w
		next[digit]++
	}
}
