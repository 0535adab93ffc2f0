// Package live finds which lanes of the virtual registers are live where, and the
// register pressure that follows.
//
// As in LLVM, a lane is live where it has been written and will be read. Pressure
// counts the live 32-bit lanes before an instruction together with its results, which
// is how LLVM's scheduler counts.
package live

import (
	"github.com/occubench/occubench/engine/internal/program"
	"github.com/occubench/occubench/internal/mir"
)

// Value is some lanes of a register.
type Value struct {
	Lanes mir.Lanes
	Reg   program.Reg
}

// Set is a list of values, ordered by register.
type Set []Value

// Lanes returns the lanes of a register that are in the set.
func (s Set) Lanes(r program.Reg) mir.Lanes {
	for len(s) > 1 {
		if half := len(s) / 2; s[half].Reg <= r {
			s = s[half:]
		} else {
			s = s[:half]
		}
	}
	if len(s) == 1 && s[0].Reg == r {
		return s[0].Lanes
	}
	return 0
}

// Info is the liveness of one function. It stays true while nodes move only within
// their regions.
type Info struct {
	Func    *program.Func
	In, Out []Set // by block; they may share memory

	atEnd      []Pressure // of Out
	changes    []Value    // from each edge of a block to the next; see [change]
	changeEnds []int32
}

// blockUse sums up what one block does with one register.
type blockUse struct {
	block   int32
	next    int32     // the register's entry for an earlier block, plus one
	exposed mir.Lanes // read before they are written
	killed  mir.Lanes // their old value is gone at the end
	written mir.Lanes // hold a value from this block at the end
	forPHI  mir.Lanes // read by a PHI of a successor
}

// Analyse computes liveness one register at a time, so that its cost is the size of
// the answer. It also sets Live in the function's Refs.
func Analyse(f *program.Func) *Info {
	n := len(f.Blocks)
	info := &Info{Func: f, In: make([]Set, n), Out: make([]Set, n), atEnd: make([]Pressure, n)}
	uses, heads := summarise(f)
	s := solver{state: make([]blockState, n), first: make([]int32, n+1)}
	s.link(f)
	for r, head := range heads {
		// Most registers never leave their block.
		if head != 0 && (uses[head-1].next != 0 || uses[head-1].exposed|uses[head-1].forPHI != 0) {
			s.solve(program.Reg(r), uses, head)
		}
	}
	info.makeSets(s.changes)
	info.trimUndefinedReads()
	return info
}

func summarise(f *program.Func) (uses []blockUse, heads []int32) {
	uses, heads = make([]blockUse, 0, len(f.Regs)+len(f.Regs)/2), make([]int32, len(f.Regs))
	entry := func(r program.Reg, block int32) *blockUse {
		if head := heads[r]; head == 0 || uses[head-1].block != block {
			uses = append(uses, blockUse{block: block, next: head})
			heads[r] = int32(len(uses))
		}
		return &uses[heads[r]-1]
	}
	var phis []*program.Node
	for _, block := range f.Blocks {
		for _, node := range block.Nodes {
			isPHI := node.IsPHI()
			if isPHI {
				phis = append(phis, node)
			}
			for i := range node.Refs {
				switch ref := &node.Refs[i]; {
				case ref.Write && ref.Resets && !writtenEarlier(node, i):
					u := entry(ref.Reg, int32(block.Index))
					u.killed, u.written = ^mir.Lanes(0), ref.Lanes
				case ref.Write:
					u := entry(ref.Reg, int32(block.Index))
					u.killed, u.written = u.killed|ref.Lanes, u.written|ref.Lanes
				case !isPHI:
					u := entry(ref.Reg, int32(block.Index))
					u.exposed |= ref.Lanes &^ u.killed
				}
			}
		}
	}
	for _, phi := range phis {
		for _, ref := range phi.Refs {
			if !ref.Write {
				entry(ref.Reg, ref.From).forPHI |= ref.Lanes
			}
		}
	}
	return uses, heads
}

// writtenEarlier reports whether another operand of the node has written the register.
func writtenEarlier(node *program.Node, i int) bool {
	for j := i - 1; j >= 0 && node.Refs[j].Write; j-- {
		if node.Refs[j].Reg == node.Refs[i].Reg {
			return true
		}
	}
	return false
}

// trimUndefinedReads keeps a read of a partly written tuple from making the rest live.
func (info *Info) trimUndefinedReads() {
	liveIn, defined := make([]mir.Lanes, len(info.Func.Regs)), make([]mir.Lanes, len(info.Func.Regs))
	for _, block := range info.Func.Blocks {
		for edge := max(0, 2*block.Index-1); edge <= 2*block.Index; edge++ {
			for _, v := range info.changesAt(edge) {
				liveIn[v.Reg] = v.Lanes
			}
		}
		for _, node := range block.Nodes {
			for i := range node.Refs {
				defined[node.Refs[i].Reg] = liveIn[node.Refs[i].Reg]
			}
		}
		for _, node := range block.Nodes {
			isPHI := node.IsPHI()
			for i := range node.Refs {
				switch ref := &node.Refs[i]; {
				case ref.Write && ref.Resets && !writtenEarlier(node, i):
					defined[ref.Reg] = ref.Lanes
				case ref.Write:
					defined[ref.Reg] |= ref.Lanes
				case isPHI:
					ref.Live = 0 // it is read at the end of the predecessor
				default:
					ref.Live = ref.Lanes & defined[ref.Reg]
				}
			}
		}
	}
}
