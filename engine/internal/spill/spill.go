// Package spill keeps registers in stack slots where pressure stays over budget.
//
// It walks the code in the order of the text. Where a register file is over its ceiling, it
// spills the live register whose next use is furthest away for the least traffic, with each
// loop counting eightfold.
//
// A spilled register is cut into segments: runs of mentions in one region with no point
// of excess pressure between them. Each segment gets a register of its own, reloaded
// before it if it needs the old value and saved after it if it changes that. A save runs
// under the same EXEC as the write before it, so the slot holds, lane by lane, what the
// register would. With room for two registers:
//
//	%0 = ...            %0 = ...
//	                    SI_SPILL_V32_SAVE %0, %stack.0
//	%1 = ...            %1 = ...
//	%2 = ...      =>    %2 = ...
//	use %1, %2          use %1, %2
//	                    %3 = SI_SPILL_V32_RESTORE %stack.0
//	use %0              use %3
//
// The work is near linear. The excess is kept in a tree, so a spill costs a logarithm for each
// of its segments and live ranges. Ranking all live registers is paid for by the steps taken
// since, and where thousands are live, one ranking serves several points.
//
// Its weakness is that a register is spilled everywhere or nowhere. So a value that is pushed
// out ahead of a loop is reloaded in each trip, even if the loop has room for it.
package spill

import (
	"fmt"

	"github.com/occubench/occubench/engine/internal/live"
	"github.com/occubench/occubench/engine/internal/pass"
	"github.com/occubench/occubench/engine/internal/program"
	"github.com/occubench/occubench/targets"
)

// maxRounds bounds the repeats that reloads call for by raising pressure themselves.
const maxRounds = 4

// Run spills until the function is within its budget, or nothing more would help.
func Run(f *pass.Function) error {
	budget := f.Limits.Budget
	if f.Waves > 0 { // the allocator was found to have room for all vectors
		budget.VGPRs = max(budget.VGPRs, int(f.Peak()[live.VGPRs]))
		budget.Vector = max(budget.Vector, budget.VGPRs)
	}
	fits := func() bool { return f.Limits.Excess(f.Peak(), budget).Total() == 0 }
	if fits() {
		return nil
	}
	if err := spill(f, budget); err != nil || fits() {
		return err
	}
	f.Warnings = append(f.Warnings, fmt.Sprintf(
		"the budget of %d sgprs and %d vector registers cannot be met: pressure stays at %v", budget.SGPRs, budget.Vector, f.Peak()))
	return nil
}

// irreducible is the most that any one node needs for its own operands.
func irreducible(f *program.Func) (most live.Pressure) {
	tracker := live.NewTracker(f)
	for _, block := range f.Blocks {
		for i, node := range block.Nodes {
			var atMost live.Pressure
			for _, ref := range node.Refs {
				if file := live.FileOf(f.Regs[ref.Reg]); file != live.Files {
					atMost[file] += live.Width(ref.Lanes)
				}
			}
			if atMost.Over(most) == 0 {
				continue
			}
			tracker.Reset(nil)
			most = most.Max(tracker.Back(block.Nodes[i:i+1], nil).Loose)
		}
	}
	return most
}

func spill(f *pass.Function, budget targets.Budget) error {
	least := irreducible(f.Func)
	for range maxRounds {
		ceiling := f.Limits.Ceilings(f.Peak(), budget)[0].Max(least)
		if f.Peak().Over(ceiling) == 0 {
			return nil
		}
		s := newSpiller(f, ceiling)
		if err := s.choose(); err != nil || len(s.chosen) == 0 {
			return err
		}
		if err := rewrite(f, s.chosen); err != nil {
			return err
		}
	}
	return nil
}
