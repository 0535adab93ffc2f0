package check

import (
	"fmt"
	"strings"

	"github.com/occubench/occubench/engine/internal/program"
	"github.com/occubench/occubench/engine/internal/stage"
	"github.com/occubench/occubench/internal/mir"
)

// execMask forbids the allocator's code ahead of the restore of EXEC that opens a block, where
// it would miss the lanes that are still off. For native it also forbids spilling a saved mask.
func execMask(u *unit, function string) (*fault, error) {
	c, err := u.across(stage.Unscheduled, stage.Spilled, function)
	if err != nil {
		return nil, err
	}
	// What the input has already is not the engine's doing.
	had := map[int]int{}
	for _, f := range u.maskFaults(program.Build(c.before)) {
		had[f.block]++
	}
	for _, f := range u.maskFaults(program.Build(c.after)) {
		if had[f.block] == 0 {
			return c.fault("%s", f.detail), nil
		}
		had[f.block]--
	}
	return nil, nil
}

const anyBlock = -1

type maskFault struct {
	block  int
	detail string
}

func (u *unit) maskFaults(f *program.Func) (faults []maskFault) {
	if u.native {
		faults = spilledMasks(f)
	}
	for _, block := range f.Blocks {
		restore := openingRestore(block)
		for _, node := range block.Nodes[:max(0, restore)] {
			if u.native && isSpill(node) || movesActiveLanes(f, node) {
				faults = append(faults, maskFault{block.Index, fmt.Sprintf("in bb.%d, %s comes before %s, which switches the block's lanes back on",
					block.Number, show(node.Instr), show(block.Nodes[restore].Instr))})
			}
		}
	}
	return faults
}

func isSpill(n *program.Node) bool { return strings.HasPrefix(n.Opcode, "SI_SPILL_") }

// movesActiveLanes is for all the ways in which an allocator puts a vector somewhere else: a
// spill or reload, a copy to a VGPR or an AGPR, and a remat. It is false for scalar and
// whole-wave spills, which LLVM puts ahead of a restore on purpose.
func movesActiveLanes(f *program.Func, n *program.Node) bool {
	if isSpill(n) {
		return !strings.HasPrefix(n.Opcode, "SI_SPILL_S") && !strings.HasPrefix(n.Opcode, "SI_SPILL_WWM")
	}
	for in := range n.Parts {
		if (in.Opcode == "COPY" || in.Has(mir.VALU) && in.Has(mir.Rematerializable) || isAGPRMove(in)) && writesVector(f, n, in) {
			return true
		}
	}
	return false
}

func isAGPRMove(in *mir.Instr) bool { return strings.HasPrefix(in.Opcode, "V_ACCVGPR_") }

func writesVector(f *program.Func, n *program.Node, in *mir.Instr) bool {
	if in.Results == 0 || in.Operands[0].Is(mir.Dead) {
		return false
	}
	if op := &in.Operands[0]; op.Kind == mir.Physical {
		return op.Units().First >= mir.VGPRUnits
	}
	ref, _ := result(n)
	return f.IsVector(ref.Reg) && f.Regs[ref.Reg].Bank != mir.NoBank
}

// openingRestore finds where a block switches lanes back on before it does any vector
// work of its own, or returns -1. A terminator that does so ends the block's work instead.
func openingRestore(block *program.Block) int {
	for i, node := range block.Nodes {
		switch {
		case node.Does(program.WritesExec):
			if len(block.Preds) > 0 && !node.Has(mir.Terminator) && (node.Opcode == "SI_END_CF" || strings.HasPrefix(node.Opcode, "S_OR_")) {
				return i
			}
			return -1
		case strings.Contains(node.Opcode, "SI_SPILL_") || strings.HasPrefix(node.Opcode, "SI_RESTORE_") || strings.Contains(node.Opcode, "LANE_B32"):
		case node.Has(mir.VALU|mir.VMEM|mir.LDS|mir.Call) && !node.Has(mir.Rematerializable) && !isAGPRMove(node.Instr):
			return -1
		}
	}
	return -1
}

// spilledMasks finds saves of what was taken from EXEC, and reloads of what goes back into it.
func spilledMasks(f *program.Func) (faults []maskFault) {
	masks := map[program.Reg]bool{}
	var copies, spills []*program.Node
	for _, block := range f.Blocks {
		for _, node := range block.Nodes {
			switch {
			case isSpill(node):
				spills = append(spills, node)
			case handlesMask(node):
				for _, ref := range node.Refs {
					// What the structured instructions read first is a condition, not a mask.
					masks[ref.Reg] = masks[ref.Reg] || ref.Write || node.Opcode != "SI_IF" && node.Opcode != "SI_IF_BREAK" && !strings.HasPrefix(node.Opcode, "S_AND_")
				}
			case (node.Opcode == "COPY" || strings.HasPrefix(node.Opcode, "S_MOV_B")) && len(node.Refs) == 2:
				copies = append(copies, node)
			}
		}
	}
	for grew := true; grew; {
		grew = false
		for _, node := range copies {
			if from, to := node.Refs[0].Reg, node.Refs[1].Reg; masks[to] && !masks[from] {
				masks[from], grew = true, true
			}
		}
	}
	for _, node := range spills {
		if len(node.Refs) > 0 && masks[node.Refs[0].Reg] && !f.IsVector(node.Refs[0].Reg) {
			faults = append(faults, maskFault{anyBlock, fmt.Sprintf("the saved EXEC mask %s goes through memory: %s", f.Name(node.Refs[0].Reg), show(node.Instr))})
		}
	}
	return faults
}

func handlesMask(n *program.Node) bool {
	if n.Opcode == "COPY" {
		return len(n.Operands) > 1 && n.Operands[1].Kind == mir.Physical && n.Operands[1].Units().Overlaps(mir.Exec)
	}
	return n.Opcode == "SI_IF_BREAK" || n.Does(program.WritesExec) && !strings.HasPrefix(n.Opcode, "S_MOV_")
}
