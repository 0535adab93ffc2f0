package program

import (
	"strings"

	"github.com/occubench/occubench/internal/mir"
)

// Place is a node's position.
type Place struct {
	Block *Block
	Index int
}

// Node returns the node at the place.
func (p Place) Node() *Node { return p.Block.Nodes[p.Index] }

// Mentions lists where a register is written and read, in the order of the text.
// A node is listed once, however many of its operands name the register.
type Mentions struct{ Writes, Reads []Place }

// Mentions indexes the function by register. Moving a node makes the index stale.
func (f *Func) Mentions() []Mentions {
	counts, total := make([][2]int32, len(f.Regs)), 0
	for _, block := range f.Blocks {
		for _, node := range block.Nodes {
			for i := range node.Refs {
				if ref := &node.Refs[i]; ref.Write {
					counts[ref.Reg][0]++
				} else {
					counts[ref.Reg][1]++
				}
			}
			total += len(node.Refs)
		}
	}
	index, slab := make([]Mentions, len(f.Regs)), make([]Place, total)
	for r, n := range counts {
		index[r], slab = Mentions{slab[:0:n[0]], slab[n[0] : n[0] : n[0]+n[1]]}, slab[n[0]+n[1]:]
	}
	for _, block := range f.Blocks {
		for i, node := range block.Nodes {
			for _, ref := range node.Refs {
				list := &index[ref.Reg].Reads
				if ref.Write {
					list = &index[ref.Reg].Writes
				}
				if here := (Place{block, i}); len(*list) == 0 || (*list)[len(*list)-1] != here {
					*list = append(*list, here)
				}
			}
		}
	}
	return index
}

// OpenRange returns the first and last index at which a node may be inserted: after
// the PHIs and the restore of EXEC that opens the block, and before the terminators.
// The range is empty, with first above last, if a terminator does the restoring.
func (b *Block) OpenRange() (first, last int) {
	for last < len(b.Nodes) && !b.Nodes[last].Has(mir.Terminator) {
		last++
	}
	restored, leading := false, true
	for i, node := range b.Nodes {
		switch {
		case node.IsPHI() || strings.HasSuffix(node.Opcode, "_LABEL"):
			first = i + 1
		case node.restoresExec() && (leading || !restored && i < last):
			first, restored = i+1, true
		case node.Has(mir.VALU | mir.VMEM | mir.LDS):
			leading = false
		}
	}
	return first, last
}

// restoresExec reports whether the node switches lanes back on where control flow joins.
func (n *Node) restoresExec() bool {
	return n.Does(WritesExec) && (n.Opcode == "SI_END_CF" || n.Opcode == "SI_ELSE" || strings.HasPrefix(n.Opcode, "S_OR_"))
}

// Result returns the register that a node computes, if that is all that the node
// does, apart from clobbering physical registers that nothing reads. Such a node gives
// the same result, in each active lane, wherever its inputs are the same.
func (f *Func) Result(n *Node) (result Reg, pure bool) {
	const impure = Boundary | Ordered | Loads | Stores | Traps | CrossLane | ReadsPhysical | Pinned
	if n.Does(impure) || n.Has(mir.NotDuplicable) || n.Bundled() != nil || len(n.Refs) == 0 {
		return 0, false
	}
	write := n.Refs[len(n.Refs)-1]
	for _, ref := range n.Refs[:len(n.Refs)-1] {
		if ref.Write || ref.Reg == write.Reg {
			return 0, false
		}
	}
	class := f.Regs[write.Reg].Class
	for i := range n.Operands {
		op := &n.Operands[i]
		if op.Kind != mir.Physical {
			continue
		}
		switch units := op.Units(); {
		case op.Is(mir.Def) && !op.Is(mir.Dead),
			units.First == mir.ModeUnit && f.WritesMode,
			units.Overlaps(mir.Exec) && class.Bank == mir.SGPR: // a mask with a bit for each active lane
			return 0, false
		}
	}
	// A lane mask is not a value per lane, whatever its class is called.
	return write.Reg, write.Write && write.Resets && class.Bank != mir.NoBank && class.Bits > 1
}

// IsVector reports whether a register holds a value for each thread.
func (f *Func) IsVector(r Reg) bool { return f.Regs[r].Bank != mir.SGPR }

// DropKillsAround removes the kill flags that moving the nodes may have made false.
func (f *Func) DropKillsAround(moved []*Node) {
	affected := make([]bool, len(f.Regs))
	for _, node := range moved {
		node.DropKills()
		for _, ref := range node.Refs {
			affected[ref.Reg] = true
		}
	}
	for _, block := range f.Blocks {
		for _, node := range block.Nodes {
			for _, ref := range node.Refs {
				if affected[ref.Reg] {
					ref.Operand.Flags &^= mir.Killed
				}
			}
		}
	}
}

// TextBounds converts a range of nodes to positions among all of the block's
// instructions, debug ones included. It is for showing people, not for deciding.
func (b *Block) TextBounds(start, end int) (from, to int) {
	to = len(b.debug)
	for i, node := range b.Nodes[:end] {
		to += 1 + len(node.debugInstrs())
		if i == start-1 {
			from = to - len(node.debugInstrs())
		}
	}
	return from, to
}
