package live

import (
	"iter"
	"math/bits"
	"sort"

	"github.com/occubench/occubench/engine/internal/program"
	"github.com/occubench/occubench/internal/mir"
)

// change is a register whose live lanes differ from those at the previous edge of a
// block, in the order of the text. Block b starts at edge 2b, and ends at the next.
// After the last block comes an edge at which nothing is live.
type change struct {
	lanes, was mir.Lanes
	reg        program.Reg
	edge       int32
}

// noteChanges records where the registers that have just been solved start and end.
func (s *solver) noteChanges() {
	for _, block := range s.touched {
		state := &s.state[block]
		var before mir.Lanes
		if block > 0 {
			before = s.state[block-1].definedOut()
		}
		out := state.definedOut()
		s.noteChange(2*block, before, state.defined)
		s.noteChange(2*block+1, state.defined, out)
		if next := int(block) + 1; next == len(s.state) || !s.state[next].seen {
			s.noteChange(2*block+2, out, 0)
		}
	}
}

func (s *solver) noteChange(edge int32, was, is mir.Lanes) {
	for rest := was ^ is; rest != 0; {
		m := &s.members[bits.TrailingZeros64(uint64(rest))]
		s.changes, rest = append(s.changes, change{(is & m.mask) >> m.shift, (was & m.mask) >> m.shift, m.reg, edge}), rest&^m.mask
	}
}

// changeIndex holds changes in the order of a key.
type changeIndex struct {
	changes []change
	starts  []int32 // by key
}

func indexChanges(changes []change, keys int, key func(*change) int32) changeIndex {
	sorted, starts := make([]change, len(changes)), make([]int32, keys+2)
	for i := range changes {
		starts[key(&changes[i])+2]++
	}
	for k := range keys {
		starts[k+2] += starts[k+1]
	}
	for i := range changes {
		next := &starts[key(&changes[i])+1]
		sorted[*next] = changes[i]
		*next++
	}
	return changeIndex{sorted, starts}
}

// between returns the changes with a key from first up to, but without, end.
func (x *changeIndex) between(first, end int32) []change {
	return x.changes[x.starts[first]:x.starts[end]]
}

// In returns the lanes of a register that are live at the start of a block.
func (info *Info) In(block *program.Block, r program.Reg) mir.Lanes {
	return info.lanesAt(2*int32(block.Index), r)
}

// Out is [Info.In] for the block's end.
func (info *Info) Out(block *program.Block, r program.Reg) mir.Lanes {
	return info.lanesAt(2*int32(block.Index)+1, r)
}

// Run is the blocks with an index from First up to, but without, End, and some lanes.
type Run struct {
	First, End int
	Lanes      mir.Lanes
}

// LiveOutRuns yields the runs of blocks at whose ends the same lanes of a register are live.
func (info *Info) LiveOutRuns(r program.Reg) iter.Seq[Run] {
	return func(yield func(Run) bool) {
		changes := info.changesOf(r)
		for i := 0; i+1 < len(changes); i++ {
			run := Run{int(changes[i].edge / 2), int(changes[i+1].edge / 2), changes[i].lanes}
			if run.Lanes != 0 && run.First < run.End && !yield(run) {
				return
			}
		}
	}
}

func (info *Info) changesOf(r program.Reg) []change {
	if info.byReg.starts == nil {
		info.byReg = indexChanges(info.byEdge.changes, len(info.Func.Regs), func(c *change) int32 { return int32(c.reg) })
	}
	return info.byReg.between(int32(r), int32(r)+1)
}

func (info *Info) lanesAt(edge int32, r program.Reg) mir.Lanes {
	changes := info.changesOf(r)
	if passed := sort.Search(len(changes), func(i int) bool { return changes[i].edge > edge }); passed > 0 {
		return changes[passed-1].lanes
	}
	return 0
}

// Enter puts a tracker at the end of a block. The tracker must be new or reset, or have
// entered an earlier block and stand at either end of that.
func (info *Info) Enter(t *Tracker, block *program.Block) {
	if t.edge == 0 {
		t.Reset(nil)
	}
	end := 2*int32(block.Index) + 1
	for _, c := range info.byEdge.between(t.edge, end+1) {
		t.set(c.reg, c.lanes)
	}
	t.edge = end
}
