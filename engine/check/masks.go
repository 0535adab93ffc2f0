package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/occubench/occubench/engine/internal/program"
	"github.com/occubench/occubench/engine/internal/stage"
	"github.com/occubench/occubench/internal/mir"
)

// execMask forbids spill code ahead of the restore of EXEC that opens a block, where it
// would miss the lanes that are still off. For native it also forbids spilling a saved mask.
func execMask(u *unit, function string) (*fault, error) {
	c, err := u.across(stage.Unscheduled, stage.Spilled, function)
	if err != nil {
		return nil, err
	}
	find := func(source *mir.Function) []string {
		f := program.Build(source)
		if u.native {
			return append(spilledMasks(f), earlySpills(f, isSpill)...)
		}
		return earlySpills(f, dependsOnExec)
	}
	// What the input has already is not the engine's doing.
	had, has := find(c.before), find(c.after)
	if len(has) <= len(had) {
		return nil, nil
	}
	return c.fault("%s", has[max(0, slices.IndexFunc(has, func(fault string) bool { return !slices.Contains(had, fault) }))]), nil
}

func isSpill(n *program.Node) bool { return strings.HasPrefix(n.Opcode, "SI_SPILL_") }

// dependsOnExec is false for scalar and whole-wave spills, which LLVM puts ahead of a restore on purpose.
func dependsOnExec(n *program.Node) bool {
	return isSpill(n) && !strings.HasPrefix(n.Opcode, "SI_SPILL_S") && !strings.HasPrefix(n.Opcode, "SI_SPILL_WWM")
}

func earlySpills(f *program.Func, matters func(*program.Node) bool) (faults []string) {
	for _, block := range f.Blocks {
		restore := openingRestore(block)
		for _, node := range block.Nodes[:max(0, restore)] {
			if matters(node) {
				faults = append(faults, fmt.Sprintf("in bb.%d, %s comes before %s, which switches the block's lanes back on",
					block.Number, show(node.Instr), show(block.Nodes[restore].Instr)))
			}
		}
	}
	return faults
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
		case node.Has(mir.VALU|mir.VMEM|mir.LDS|mir.Call) && !node.Has(mir.Rematerializable):
			return -1
		}
	}
	return -1
}

// spilledMasks finds saves of what was taken from EXEC, and reloads of what goes back into it.
func spilledMasks(f *program.Func) (faults []string) {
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
			faults = append(faults, fmt.Sprintf("the saved EXEC mask %s goes through memory: %s", f.Name(node.Refs[0].Reg), show(node.Instr)))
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
