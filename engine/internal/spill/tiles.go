package spill

// This file spills for a matrix kernel that llc's allocator is to finish.
//
// Left with more accumulators than registers, that allocator splits their ranges and evicts one
// with another, and so saves each many times and copies them inside the loop. With the spill code
// in place, and a placement for all that is left, it has nothing to decide.

import (
	"math"
	"slices"

	"github.com/occubench/occubench/engine/internal/assign"
	"github.com/occubench/occubench/engine/internal/pass"
	"github.com/occubench/occubench/engine/internal/program"
	"github.com/occubench/occubench/internal/mir"
)

// holeRoom lists the numbers of VGPRs to leave for holes between tuples, in turn.
var holeRoom = [...]int{6, 10, 16, 24}

// Tiles spills vector registers until the allocator can place the rest. It leaves alone a function
// without matrix instructions, and one whose overflow llc can keep in AGPRs.
func Tiles(f *pass.Function) error {
	if !f.HasMatrix || assign.CanOverflow(f) {
		return nil
	}
	judge, least := assign.NewJudge(f), f.Limits.Budget.Waves.Min
	if !judge.IsExact(least) || slices.Contains(underEntryExec(f), false) {
		return nil
	}
	for _, room := range holeRoom {
		if judge.Reaches(least) {
			break
		}
		budget := f.Limits.Budget
		budget.SGPRs = math.MaxInt16 // llc keeps scalars in lanes, which costs less
		budget.VGPRs = judge.Usable(least, f.TightPeak()) - room - f.Tuning.Margin
		if err := spill(f, budget); err != nil {
			return err
		}
	}
	return nil
}

// underEntryExec says of each block whether its matrix instructions, if it has any, run with the
// EXEC that the function started with. A save then keeps every lane of their tiles.
func underEntryExec(f *pass.Function) []bool {
	changesExec := func(n *program.Node) bool {
		return n.Does(program.WritesExec) || n.Has(mir.Call) || !n.Has(mir.Known)
	}
	whole := slices.Repeat([]bool{true}, len(f.Blocks))
	reached := make([]bool, len(f.Blocks)) // by a path over such a change
	var work []*program.Block
	for _, block := range f.Blocks {
		if at := slices.IndexFunc(block.Nodes, changesExec); at >= 0 {
			whole[block.Index] = !slices.ContainsFunc(block.Nodes[at:], pass.IsMatrix)
			work = append(work, block.Succs...)
		}
	}
	for ; len(work) > 0; work = work[1:] {
		if block := work[0]; !reached[block.Index] {
			reached[block.Index] = true
			whole[block.Index] = !slices.ContainsFunc(block.Nodes, pass.IsMatrix)
			work = append(work, block.Succs...)
		}
	}
	return whole
}
