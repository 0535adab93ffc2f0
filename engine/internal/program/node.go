package program

import (
	"slices"
	"strings"

	"github.com/occubench/occubench/internal/mir"
)

// Node is an instruction, or a bundle, with what it reads and writes.
type Node struct {
	*mir.Instr
	Refs    []Ref // its virtual registers: all reads, then all writes
	Effects Effect

	debug []*mir.Instr
}

// Ref is one mention of a virtual register.
type Ref struct {
	Operand *mir.Operand
	Lanes   mir.Lanes // none for an undef read
	// Live is Lanes without those that hold no value, as of the last liveness analysis.
	Live mir.Lanes
	Reg  Reg
	// From is the index of the block that a PHI's input comes from.
	From  int32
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
)

// Does reports whether the node has any of the effects.
func (n *Node) Does(e Effect) bool { return n.Effects&e != 0 }

// IsPHI reports whether the node merges values at the start of a block.
func (n *Node) IsPHI() bool { return isPHI(n.Instr) }

func isPHI(in *mir.Instr) bool { return in.Opcode == "PHI" || in.Opcode == "G_PHI" }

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

type builder struct {
	*Func
	regs     []Reg // by mir.Reg, plus one so that 0 is unseen
	byNumber map[int]*Block
	refs     []Ref // a slab
	writes   []Ref
	reads    []Ref
}

// NewNode makes a node of an instruction whose only virtual register is r.
func (f *Func) NewNode(in *mir.Instr, r Reg) *Node {
	in.Facts = mir.OpcodeFacts(in.Opcode)
	node := &Node{Instr: in, Effects: effectsOf(in)}
	for i := range in.Operands {
		if op := &in.Operands[i]; op.Kind == mir.Virtual {
			node.Refs = append(node.Refs, f.ref(op, r))
		}
	}
	return node
}

func (b *builder) node(head *mir.Instr) Node {
	node := Node{Instr: head}
	b.reads, b.writes = b.reads[:0], b.writes[:0]
	for in := range node.Parts {
		node.Effects |= effectsOf(in)
		if !in.Has(mir.Known) {
			b.Unknown++
		}
		b.WritesMode = b.WritesMode || writesMode(in)
		b.WholeWaves = b.WholeWaves || isWholeWave(in.Opcode) || strings.HasPrefix(in.Opcode, "V_SET_INACTIVE")
		for i := range in.Operands {
			op := &in.Operands[i]
			if op.Kind != mir.Virtual {
				continue
			}
			ref := b.ref(op, b.reg(op.Reg))
			if node.IsPHI() && i+1 < len(in.Operands) && in.Operands[i+1].Kind == mir.BlockRef {
				ref.From = int32(b.byNumber[in.Operands[i+1].Block()].Index)
			}
			if ref.Write {
				b.writes = append(b.writes, ref)
			} else {
				b.reads = append(b.reads, ref)
			}
		}
	}
	count := len(b.reads) + len(b.writes)
	if len(b.refs)+count > cap(b.refs) {
		b.refs = make([]Ref, 0, max(count, min(2*cap(b.refs)+16, 4096)))
	}
	start := len(b.refs)
	b.refs = append(append(b.refs, b.reads...), b.writes...)
	node.Refs = b.refs[start:len(b.refs):len(b.refs)]
	return node
}

func (b *builder) reg(source mir.Reg) Reg {
	if b.regs[source] == 0 {
		b.Regs = append(b.Regs, RegInfo{b.source.Regs[source].Facts, source})
		b.regs[source] = Reg(len(b.Regs))
	}
	return b.regs[source] - 1
}

func (f *Func) ref(op *mir.Operand, r Reg) Ref {
	all := f.Regs[r].Lanes()
	ref := Ref{Operand: op, Reg: r, Bank: f.Regs[r].Bank, Lanes: all, Write: op.Is(mir.Def)}
	if lanes, _ := op.Lanes(); lanes&all != 0 {
		ref.Lanes &= lanes
	}
	if ref.Write {
		ref.Resets = ref.Lanes == all || op.Is(mir.Undef)
	} else if op.Is(mir.Undef | mir.Internal) {
		ref.Lanes = 0
	}
	ref.Live = ref.Lanes
	return ref
}
