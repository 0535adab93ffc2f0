package program

// This file steers clear of a slip in llc. After scheduling, si-optimize-exec-masking-pre-ra
// folds the condition of a uniform branch:
//
//	%mask = V_CMP_NE_U32 1, %select
//	$vcc = S_AND_B64 $exec, %mask
//
// If the S_AND is the last to read the mask, llc erases the compare, without looking for
// readers in between. So no pass may make it the last where it was not.

import (
	"slices"
	"strings"

	"github.com/occubench/occubench/internal/mir"
)

// BranchMask returns the place of the S_AND by which such a mask decides the block's branch.
func (b *Block) BranchMask() (and int, mask Reg, found bool) {
	for i, node := range slices.Backward(b.Nodes) {
		if !strings.HasPrefix(node.Opcode, "S_AND_B") || len(node.Refs) != 1 || node.Refs[0].Write || node.Operands[0].Units().First != mir.VCCUnit {
			continue
		}
		mask = node.Refs[0].Reg
		isCompare := func(n *Node) bool {
			return strings.HasPrefix(n.Opcode, "V_CMP_NE_U32") && n.mentions(mask)
		}
		return i, mask, slices.ContainsFunc(b.Nodes[:i], isCompare)
	}
	return 0, 0, false
}

func (n *Node) mentions(r Reg) bool {
	return slices.ContainsFunc(n.Refs, func(ref Ref) bool { return ref.Reg == r })
}

// keepLaterReadersOfBranchMask ends the region at the S_AND, if a reader of its mask follows.
func (b *Block) keepLaterReadersOfBranchMask() {
	and, mask, found := b.BranchMask()
	if found && slices.ContainsFunc(b.Nodes[and+1:], func(n *Node) bool { return n.mentions(mask) }) {
		b.Nodes[and].Effects |= Boundary
	}
}
