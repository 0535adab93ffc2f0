package program

import (
	"slices"

	"github.com/occubench/occubench/internal/mir"
)

// Node is an instruction, or a bundle, with what it reads and writes.
type Node struct {
	*mir.Instr
	Refs    []Ref // its virtual registers: all reads, then all writes
	Effects Effect

	debug *debugList // nil for most
}

type debugList struct{ instrs []*mir.Instr }

func (n *Node) debugInstrs() []*mir.Instr {
	if n.debug == nil {
		return nil
	}
	return n.debug.instrs
}

// Ref is one mention of a virtual register.
type Ref struct {
	Operand *mir.Operand
	Lanes   mir.Lanes // none for an undef read
	// Live is Lanes without those that hold no value, as of the last liveness analysis.
	Live  mir.Lanes
	Reg   Reg
	Bank  mir.Bank // of Reg
	Write bool
	// Resets is set for a write that leaves nothing of the register's old value.
	Resets bool
}

// Effect is something that a node does beyond reading and writing virtual registers.
type Effect uint16

const (
	// Boundary ends a scheduling region.
	Boundary Effect = 1 << iota
	// Ordered keeps its place among all memory accesses and everything that can trap.
	Ordered
	Loads // from memory that can change
	Stores
	Traps
	WritesExec
	// CrossLane may read vector lanes that are not active, or those of other threads.
	CrossLane
	// ReadsPhysical and WritesPhysical concern registers other than EXEC and MODE.
	ReadsPhysical
	WritesPhysical
	// ClobbersEarly writes a result before it has read all inputs.
	ClobbersEarly
	// Pinned stands ahead of a scheduling barrier that may bar it, so it is not computed elsewhere.
	Pinned
	// These mark a wait for [Func.HoldWaits].
	needsBarrierAhead
	needsBarrierBehind
)

// Does reports whether the node has any of the effects.
func (n *Node) Does(e Effect) bool { return n.Effects&e != 0 }

// IsPHI reports whether the node merges values at the start of a block.
func (n *Node) IsPHI() bool { return n.Does(Boundary) && isPHI(n.Instr) }

func isPHI(in *mir.Instr) bool { return in.Opcode == "PHI" || in.Opcode == "G_PHI" }

// Sources returns, for each of a PHI's Refs that is an input, the block that it comes from.
func (f *Func) Sources(phi *Node) []*Block {
	sources, input := slices.Repeat(f.Blocks[:1], len(phi.Refs)), 0
	for i := 0; i+1 < len(phi.Operands) && input < len(phi.Refs); i++ {
		if phi.Refs[input].Operand != &phi.Operands[i] {
			continue
		}
		if next := &phi.Operands[i+1]; next.Kind == mir.BlockRef {
			sources[input] = f.byNumber[next.Block()]
		}
		input++
	}
	return sources
}

// Parts yields the node's instruction and those bundled with it.
func (n *Node) Parts(yield func(*mir.Instr) bool) {
	if !yield(n.Instr) {
		return
	}
	for _, in := range n.Bundled() {
		if !in.IsDebug() && !yield(in) {
			return
		}
	}
}

// Copy returns a node, which must not be a bundle, that can be changed on its own. An heir
// takes over the debug instructions and comments, for when the original goes.
func (n *Node) Copy(heir bool) *Node {
	c := &Node{Instr: n.Instr.Copy(heir), Refs: slices.Clone(n.Refs), Effects: n.Effects}
	if heir {
		c.debug = n.debug
	}
	for i, ref := range n.Refs {
		for j := range n.Operands {
			if ref.Operand == &n.Operands[j] {
				c.Refs[i].Operand = &c.Operands[j]
			}
		}
	}
	return c
}

// DropKills removes the optional flags that say that a read is the last.
func (n *Node) DropKills() {
	for in := range n.Parts {
		for i := range in.Operands {
			in.Operands[i].Flags &^= mir.Killed
		}
	}
}
