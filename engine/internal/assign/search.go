package assign

import (
	"math"
	"math/bits"

	"github.com/occubench/occubench/engine/internal/live"
)

// search makes room for the intervals that have no place. Each takes the place where it
// displaces least, and what it displaces goes next. An interval that is displaced often
// becomes dearer, which keeps the search from circling.
type search struct {
	*model
	steps  int
	fixed  file // the reservations alone
	weight []int64
	// near lists, for each word of slots, the intervals that are live in it.
	near            [][]int32
	seen, seenWords []int32 // the turn in which an interval, or a word, was last looked at
	turn            int32

	cost      []int64 // of each place, for the interval whose turn it is
	conflicts []conflict
	lanes     [][]live.Span // of that interval
}

// conflict is an interval that stands in the way of a place.
type conflict struct{ interval, place int32 }

func newSearch(m *model, steps int) *search {
	s := &search{
		model: m, steps: steps,
		weight: make([]int64, len(m.intervals)), seen: make([]int32, len(m.intervals)),
		near: make([][]int32, 2*m.points/wordSlots+1), cost: make([]int64, m.file.registers),
	}
	s.fixed = newFile(m.file.registers, 2*m.points)
	s.fixed.hold(m.reserved)
	s.seenWords = make([]int32, len(s.near))
	room := int(m.file.registers) + wordSlots
	slab := make([]int32, len(s.near)*room)
	for word := range s.near {
		s.near[word] = slab[word*room:][:0:room]
	}
	for i := range int32(len(m.intervals)) {
		v := &m.intervals[i]
		s.weight[i] = s.baseWeight(v)
		for word := range s.words(v) {
			if list := s.near[word]; len(list) == 0 || list[len(list)-1] != i {
				s.near[word] = append(list, i)
			}
		}
	}
	return s
}

// baseWeight grows with how hard an interval is to place again.
func (s *search) baseWeight(v *interval) int64 {
	weight := int64(v.width) * int64(4+v.size)
	if v.copied {
		weight *= 4
	}
	return weight
}

func (s *search) words(v *interval) func(func(int32) bool) {
	return func(yield func(int32) bool) {
		for lane := range v.width {
			for _, span := range s.spansOf(v, lane) {
				for word := span.Start / wordSlots; word*wordSlots < span.End; word++ {
					if !yield(word) {
						return
					}
				}
			}
		}
	}
}

// place reports whether all found a place within the steps that are left.
func (s *search) place(left []int32) bool {
	wanted, allowed := len(left), s.steps
	for len(left) > 0 {
		i := left[len(left)-1]
		left = left[:len(left)-1]
		if s.takeFirstFree(i) {
			continue
		}
		at := s.cheapest(i)
		// A search that is far behind its allowance does not catch up.
		if spent := allowed - s.steps; at == nowhere || s.steps < 0 || spent > allowed/4 && 2*(wanted-len(left)+4)*allowed < wanted*spent {
			return false
		}
		for _, c := range s.conflicts {
			if other := &s.intervals[c.interval]; c.place == at {
				s.move(other, nowhere)
				left = append(left, c.interval)
			}
		}
		s.move(&s.intervals[i], at)
		s.weight[i] += s.baseWeight(&s.intervals[i])
	}
	return true
}

func (s *search) cheapest(i int32) int32 {
	v := &s.intervals[i]
	s.turn, s.conflicts = s.turn+1, s.conflicts[:0]
	clear(s.cost)
	s.lanes = s.lanes[:0]
	for lane := range v.width {
		s.lanes = append(s.lanes, s.spansOf(v, lane))
	}
	for word := range s.words(v) {
		s.steps -= len(s.near[word])
		if s.seenWords[word] == s.turn {
			continue
		}
		s.seenWords[word] = s.turn
		for _, j := range s.near[word] {
			if s.seen[j] == s.turn {
				continue
			}
			s.seen[j] = s.turn
			if other := &s.intervals[j]; other.at != nowhere && other.extent[0].Start < v.extent[0].End && v.extent[0].Start < other.extent[0].End {
				s.addConflicts(v, j)
			}
		}
	}
	best, lowest := int32(nowhere), int64(math.MaxInt64)
	for at := v.first; at+v.width <= v.end; at += v.align {
		if cost := s.cost[at]; cost < lowest && !s.isReserved(v, at) {
			best, lowest = at, cost
		}
	}
	return best
}

func (s *search) addConflicts(v *interval, j int32) {
	other := &s.intervals[j]
	var offsets uint64 // from the lowest place at which the two can overlap
	if v.solid && other.solid {
		offsets = 1<<(v.width+other.width-1) - 1
	}
	for b := int32(0); !(v.solid && other.solid) && b < other.width; b++ {
		spans := s.spansOf(other, b)
		if v.solid { // its lanes are alike
			if live.Overlap(v.extent[:], spans) {
				offsets |= (1<<v.width - 1) << b
			}
			continue
		}
		for a, own := range s.lanes {
			if live.Overlap(own, spans) {
				offsets |= 1 << (b - int32(a) + v.width - 1)
			}
		}
	}
	for ; offsets != 0; offsets &= offsets - 1 {
		if at := other.at - v.width + 1 + int32(bits.TrailingZeros64(offsets)); at >= 0 {
			s.cost[at] += s.weight[j]
			s.conflicts = append(s.conflicts, conflict{j, at})
		}
	}
}

func (s *search) isReserved(v *interval, at int32) bool {
	for lane := range v.width {
		if !s.fixed.isFree(at+lane, s.spansOf(v, lane)) {
			return true
		}
	}
	return false
}
