// Package live finds which lanes of the virtual registers are live where, and the
// register pressure that follows.
//
// As in LLVM, a lane is live where it has been written and will be read. Pressure
// counts the live 32-bit lanes before an instruction together with its results, which
// is how LLVM's scheduler counts.
package live

import (
	"slices"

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
	if i, found := slices.BinarySearchFunc(s, r, func(v Value, r program.Reg) int { return int(v.Reg - r) }); found {
		return s[i].Lanes
	}
	return 0
}

// Info is the liveness of one function. It stays true while nodes move only within
// their regions.
type Info struct {
	Func *program.Func

	// Listing all that is live at each block would take their product, so only changes are kept.
	byEdge, byReg changeIndex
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

// Analyse computes liveness for as many registers at a time as fit in a word, and visits
// only the blocks in which one of them is live. It also sets Live in the function's Refs.
func Analyse(f *program.Func) *Info {
	n := len(f.Blocks)
	uses, heads, exposed := summarise(f)
	s := solver{state: make([]blockState, n), first: make([]int32, n+1), work: worklist{words: make([]uint64, n/64+1)}}
	s.link(f)
	for r, head := range heads {
		// Most registers never leave their block.
		if head != 0 && (uses[head-1].next != 0 || uses[head-1].exposed|uses[head-1].forPHI != 0) {
			s.add(program.Reg(r), f.Regs[r].Lanes(), uses, head)
		}
	}
	s.solve()
	info := &Info{Func: f, byEdge: indexChanges(s.changes, 2*n+1, func(c *change) int32 { return c.edge })}
	info.addLiveIns(exposed)
	return info
}

// exposedRead is a read of lanes that its block has not written.
type exposedRead struct {
	ref   *program.Ref
	lanes mir.Lanes
	block int32
}

// summarise also sets Live, as far as the writes in the same block go. That keeps a read of
// a partly written tuple from making the rest live.
func summarise(f *program.Func) (uses []blockUse, heads []int32, exposed []exposedRead) {
	uses, heads = make([]blockUse, 0, len(f.Regs)+len(f.Regs)/2), make([]int32, len(f.Regs))
	entry := func(r program.Reg, block int32) *blockUse {
		if head := heads[r]; head != 0 && uses[head-1].block == block {
			return &uses[head-1]
		}
		uses = append(uses, blockUse{})
		u := &uses[len(uses)-1]
		u.block, u.next, heads[r] = block, heads[r], int32(len(uses))
		return u
	}
	var phis []*program.Node
	for _, block := range f.Blocks {
		index := int32(block.Index)
		for _, node := range block.Nodes {
			isPHI := node.IsPHI()
			if isPHI {
				phis = append(phis, node)
			}
			for i := range node.Refs {
				ref := &node.Refs[i]
				if isPHI && !ref.Write {
					ref.Live = 0 // it is read at the end of the predecessor
					continue
				}
				switch u := entry(ref.Reg, index); {
				case !ref.Write:
					ref.Live = ref.Lanes & u.written
					if ref.Lanes&^u.killed != 0 {
						u.exposed, exposed = u.exposed|ref.Lanes&^u.killed, append(exposed, exposedRead{ref, ref.Lanes &^ u.killed, index})
					}
				case ref.Resets && !writtenEarlier(node, i):
					u.killed, u.written = ^mir.Lanes(0), ref.Lanes
				default:
					u.killed, u.written = u.killed|ref.Lanes, u.written|ref.Lanes
				}
			}
		}
	}
	for _, phi := range phis {
		for i, from := range f.Sources(phi) {
			if ref := &phi.Refs[i]; !ref.Write {
				entry(ref.Reg, int32(from.Index)).forPHI |= ref.Lanes
			}
		}
	}
	return uses, heads, exposed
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

// addLiveIns completes Live with the lanes that have a value on entry to the block.
func (info *Info) addLiveIns(reads []exposedRead) {
	liveIn, edge := make([]mir.Lanes, len(info.Func.Regs)), int32(0)
	for _, read := range reads {
		for _, c := range info.byEdge.between(edge, 2*read.block+1) {
			liveIn[c.reg] = c.lanes
		}
		edge = 2*read.block + 1
		read.ref.Live |= read.lanes & liveIn[read.ref.Reg]
	}
}
