package machinecode

// A function with both spills and variables on its stack can have accesses that no comment explains.
// The compiler's count of spilled VGPRs often does, since each of those is stored by one instruction. With
// 4 registers in stores that are marked as spills and 16 in stores that are in doubt, a count of 4 shows
// that none of the 16 is a spill, and a count of 20 that all are. A load is then what the stores to its slot are.
//
// Any other count leaves the doubt. So do AGPRs, which take spills that are counted and never stored.

import "github.com/occubench/occubench/targets"

// stackStores is what it takes to settle doubts by the count.
type stackStores struct {
	usable           bool
	certain, inDoubt int64 // the registers that the whole function stores
	// inLoops counts the accesses in doubt within loops that reach the slots of the stores in doubt,
	// and reloads those that reach the slots of the certain ones.
	inLoops, reloads int64
}

// Under returns the spills in loops, if the compiler's count of spilled VGPRs settles them.
func (s LoopSpills) Under(spilledVGPRs int64) (spills int64, settled bool) {
	switch {
	case s.InDoubt == 0:
		return s.Certain, true
	case !s.stores.usable:
		return 0, false
	case spilledVGPRs == s.stores.certain:
		return s.Certain + s.stores.reloads, true
	case spilledVGPRs == s.stores.certain+s.stores.inDoubt:
		return s.Certain + s.stores.reloads + s.stores.inLoops, true
	}
	return 0, false
}

// weighDoubts takes the accesses in doubt within loops.
func (f *Function) weighDoubts(inLoops []*instruction) (s stackStores) {
	if processor, err := targets.Lookup(f.processor); err != nil || processor.AGPRs() != targets.NoAGPRs {
		return s
	}
	isCertain := map[slot]bool{} // false for a slot whose store is in doubt
	for _, in := range f.stackAccesses() {
		if !isStore(in) || !in.spill && !in.inDoubt {
			continue
		}
		first, bytes := slotOf(in), accessBytes(in.Opcode)
		if !first.isStable() {
			return s
		}
		for offset := 0; offset < int(bytes); offset += 2 {
			isCertain[slot{first.base, first.offset + offset}] = in.spill
		}
		if in.spill {
			s.certain += int64(bytes+3) / 4
		} else {
			s.inDoubt += int64(bytes+3) / 4
		}
	}
	for _, in := range inLoops {
		certain, stored := isCertain[slotOf(in)]
		switch {
		case !slotOf(in).isStable():
			return s
		case certain:
			s.reloads++
		case stored:
			s.inLoops++
		}
	}
	s.usable = true
	return s
}
