package assign

import "github.com/occubench/occubench/engine/internal/live"

// wordSlots is how many slots one word of a file stands for.
const wordSlots = 64

// file says in which slots each physical register is busy. The words of all registers
// for one stretch of slots are neighbours, since most ranges are short.
type file struct {
	registers int32
	busy      []uint64
}

func newFile(registers, slots int32) file {
	return file{registers, make([]uint64, int(registers)*int(slots/wordSlots+1))}
}

func (f *file) clear() { clear(f.busy) }

// word returns the part of a span that is in the word of its start, and the rest's start.
func (f *file) word(s live.Span) (row int, mask uint64, next int32) {
	next = s.Start&^(wordSlots-1) + wordSlots
	mask = ^uint64(0) << (uint32(s.Start) % wordSlots)
	if s.End < next {
		mask &= 1<<(uint32(s.End)%wordSlots) - 1
	}
	return int(uint32(s.Start)/wordSlots) * int(f.registers), mask, next
}

// hold makes places busy. The reservations may overlap.
func (f *file) hold(reserved []reservation) {
	for _, r := range reserved {
		for s := r.span; s.Start < s.End; {
			row, mask, next := f.word(s)
			f.busy[row+int(r.place)] |= mask
			s.Start = next
		}
	}
}

func (f *file) flip(at int32, spans []live.Span) {
	for _, s := range spans {
		for s.Start < s.End {
			row, mask, next := f.word(s)
			f.busy[row+int(at)] ^= mask
			s.Start = next
		}
	}
}

func (f *file) isFree(at int32, spans []live.Span) bool {
	for _, s := range spans {
		for s.Start < s.End {
			row, mask, next := f.word(s)
			if f.busy[row+int(at)]&mask != 0 {
				return false
			}
			s.Start = next
		}
	}
	return true
}

// firstFree skips the registers that are busy in the first word of the spans.
func (f *file) firstFree(from int32, spans []live.Span) int32 {
	if len(spans) == 0 {
		return from
	}
	row, mask, _ := f.word(spans[0])
	for from < f.registers && f.busy[row+int(from)]&mask != 0 {
		from++
	}
	return from
}
