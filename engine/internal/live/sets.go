package live

import (
	"github.com/occubench/occubench/engine/internal/program"
	"github.com/occubench/occubench/internal/mir"
)

// change is a register whose live lanes differ from those at the previous edge of a
// block, in the order of the text. Block b starts at edge 2b, and ends at the next.
type change struct {
	lanes mir.Lanes
	reg   program.Reg
	edge  int32
}

// noteChanges records where the register that has just been solved starts and ends.
func (s *solver) noteChanges(r program.Reg) {
	for _, block := range s.touched {
		state := &s.state[block]
		var before mir.Lanes
		if block > 0 {
			before = s.state[block-1].definedOut()
		}
		out := state.definedOut()
		if state.defined != before {
			s.changes = append(s.changes, change{state.defined, r, 2 * block})
		}
		if out != state.defined {
			s.changes = append(s.changes, change{out, r, 2*block + 1})
		}
		if next := int(block) + 1; out != 0 && next < len(s.state) && !s.state[next].seen {
			s.changes = append(s.changes, change{0, r, 2*block + 2})
		}
	}
}

// makeSets builds each set from the one before it. Neighbours that are equal share memory.
func (info *Info) makeSets(changes []change) {
	f := info.Func
	ends := make([]int32, 2*len(f.Blocks)+1)
	for _, c := range changes {
		ends[c.edge+1]++
	}
	for edge := range ends[1:] {
		ends[edge+1] += ends[edge]
	}
	info.changes, info.changeEnds = make([]Value, len(changes)), ends
	for _, c := range changes {
		info.changes[ends[c.edge]] = Value{c.lanes, c.reg}
		ends[c.edge]++
	}

	var set, slab Set
	var pressure Pressure
	for edge := range 2 * len(f.Blocks) {
		if list := info.changesAt(edge); len(list) > 0 {
			if most := len(set) + len(list); most > cap(slab) {
				slab = make(Set, 0, max(most, min(8*most, 1<<14)))
			}
			for _, c := range list {
				skipped := 0
				for skipped < len(set) && set[skipped].Reg < c.Reg {
					skipped++
				}
				slab, set = append(slab, set[:skipped]...), set[skipped:]
				width := Width(c.Lanes)
				if len(set) > 0 && set[0].Reg == c.Reg {
					width, set = width-Width(set[0].Lanes), set[1:]
				}
				if c.Lanes != 0 {
					slab = append(slab, c)
				}
				if file := FileOf(f.Regs[c.Reg]); file != Files {
					pressure[file] += width
				}
			}
			slab = append(slab, set...)
			set, slab = slab[:len(slab):len(slab)], slab[len(slab):]
		}
		if edge%2 == 0 {
			info.In[edge/2] = set
		} else {
			info.Out[edge/2], info.atEnd[edge/2] = set, pressure
		}
	}
}

func (info *Info) changesAt(edge int) []Value {
	if edge == 0 {
		return info.changes[:info.changeEnds[0]]
	}
	return info.changes[info.changeEnds[edge-1]:info.changeEnds[edge]]
}

// Enter puts a tracker at the end of a block. Unlike [Tracker.Reset], it may leave out
// the lanes of registers that the block does not mention; they still count as pressure.
func (info *Info) Enter(t *Tracker, block *program.Block) {
	out := info.Out[block.Index]
	if len(out) < 8*len(block.Nodes) {
		t.Reset(out)
		return
	}
	t.Reset(nil)
	for _, node := range block.Nodes {
		for i := range node.Refs {
			t.set(node.Refs[i].Reg, out.Lanes(node.Refs[i].Reg))
		}
	}
	t.Pressure = info.atEnd[block.Index]
}
