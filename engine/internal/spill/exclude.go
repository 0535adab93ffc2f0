package spill

import (
	"slices"
	"strings"

	"github.com/occubench/occubench/engine/internal/pass"
	"github.com/occubench/occubench/engine/internal/program"
	"github.com/occubench/occubench/internal/mir"
)

// unspillable marks the registers that must stay in registers.
func unspillable(f *pass.Function, mentions []program.Mentions) []bool {
	excluded := execMasks(f.Func, mentions)
	if f.WaitsByHand {
		markAssemblyResults(f.Func, mentions, excluded)
	}
	// llc finds whole-wave code by following registers, scalar ones too, and loses the trail at a slot.
	wholeWaves := f.PixelShader || f.WholeWaves
	hasOpcode := map[mir.Class]bool{}
	for r, reg := range f.Regs {
		if _, seen := hasOpcode[reg.Class]; !seen {
			save, _ := opcodes(reg.Class)
			hasOpcode[reg.Class] = mir.OpcodeFacts(save).Properties != 0
		}
		excluded[r] = excluded[r] || !hasOpcode[reg.Class] || reg.Bits < 32 || wholeWaves
	}
	var wholeTiles []bool
	if f.HasMatrix {
		wholeTiles = underEntryExec(f)
	}
	for _, block := range f.Blocks {
		if _, mask, found := block.BranchMask(); found {
			excluded[mask] = true // or its S_AND would be the last to read it
		}
		first, last := block.OpenRange()
		for i, node := range block.Nodes {
			for _, ref := range node.Refs {
				vector := f.IsVector(ref.Reg)
				switch {
				case i < first, i > last, i == last && ref.Write: // there is no room for the reload or the save
				case strings.HasPrefix(node.Opcode, "SI_SPILL_"): // its range is as short as it gets
				case node.Bundled() != nil, !f.Flow().Reachable(block):
				case !ref.Write && ref.Live == 0, ref.Operand.Is(mir.Dead): // there is no value to keep
				case pass.IsMatrix(node) && wholeTiles[block.Index]:
					continue
				case vector && node.Does(program.CrossLane|program.WritesExec): // a save keeps only the active lanes
				default:
					continue
				}
				excluded[ref.Reg] = true
			}
		}
	}
	return excluded
}

// markAssemblyResults marks what inline assembly writes, and the copies of that. A save
// would read such a register ahead of the wait that its author wrote for it.
func markAssemblyResults(f *program.Func, mentions []program.Mentions, excluded []bool) {
	seen := make([]bool, len(f.Regs))
	var work []program.Reg
	markResults := func(node *program.Node) {
		for _, ref := range node.Refs {
			if ref.Write && !seen[ref.Reg] {
				seen[ref.Reg], excluded[ref.Reg] = true, true
				work = append(work, ref.Reg)
			}
		}
	}
	for _, block := range f.Blocks {
		for _, node := range block.Nodes {
			// The assembly may also have written a physical register, which is then copied.
			if strings.HasPrefix(node.Opcode, "INLINEASM") || node.Bundled() != nil || node.Opcode == "COPY" && node.Does(program.ReadsPhysical) {
				markResults(node)
			}
		}
	}
	for ; len(work) > 0; work = work[1:] {
		for _, read := range mentions[work[0]].Reads {
			if node := read.Node(); !node.Has(mir.VALU | mir.SALU | mir.VMEM | mir.SMEM | mir.LDS) {
				markResults(node)
			}
		}
	}
}

// execMasks marks the masks that control flow saves: the scalars that are taken from
// EXEC or go into it, and the copies and combinations by which they get there.
func execMasks(f *program.Func, mentions []program.Mentions) []bool {
	masks := make([]bool, len(f.Regs))
	var work []program.Reg
	markAll := func(node *program.Node) {
		for _, ref := range node.Refs {
			if !f.IsVector(ref.Reg) && !masks[ref.Reg] {
				masks[ref.Reg], work = true, append(work, ref.Reg)
			}
		}
	}
	for _, block := range f.Blocks {
		for _, node := range block.Nodes {
			if node.Does(program.WritesExec) || node.Opcode == "SI_IF_BREAK" || node.Opcode == "COPY" && readsExec(node) {
				markAll(node)
			}
		}
	}
	for ; len(work) > 0; work = work[1:] {
		for _, write := range mentions[work[0]].Writes {
			if node := write.Node(); carriesMask(node.Opcode) {
				markAll(node)
			}
		}
	}
	return masks
}

func readsExec(node *program.Node) bool {
	return slices.ContainsFunc(node.Operands, func(op mir.Operand) bool {
		return op.Kind == mir.Physical && !op.Is(mir.Implicit) && op.Units().Overlaps(mir.Exec)
	})
}

// carriesMask is false for S_AND, by which conditions enter a mask: those may be spilled.
func carriesMask(opcode string) bool {
	return opcode == "COPY" || opcode == "PHI" || strings.HasPrefix(opcode, "S_MOV_B") ||
		strings.HasPrefix(opcode, "S_OR_B") || strings.HasPrefix(opcode, "S_XOR_B")
}
