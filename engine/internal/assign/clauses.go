package assign

import (
	"slices"

	"github.com/occubench/occubench/engine/internal/live"
	"github.com/occubench/occubench/engine/internal/pass"
	"github.com/occubench/occubench/engine/internal/program"
	"github.com/occubench/occubench/internal/mir"
	"github.com/occubench/occubench/targets"
)

const maxClause = 15

// replaysLoads reports whether a processor may repeat a run of loads after a page fault.
// llc then keeps the addresses of such a clause live to its end.
func replaysLoads(target targets.Target) bool { return target.ExtraSGPRs(false, false, true) > 0 }

// clauseWaves is the occupancy that llc keeps when it forms clauses.
func clauseWaves(f *pass.Function, waves int) int {
	if f.Info.MemoryBound || f.Info.WaveLimiter {
		return min(waves, 4)
	}
	return waves
}

// KeepsAddresses reports whether llc's clauses can cost a function an occupancy.
func KeepsAddresses(f *pass.Function, waves int) bool {
	return replaysLoads(f.Limits.Target) && clauseWaves(f, waves) < waves && f.Limits.At(waves).VGPRs < f.Limits.Budget.VGPRs/2
}

// JoinsClause reports whether a node is a load of the kind that forms clauses.
func JoinsClause(node *program.Node) bool {
	return node.Has(mir.VMEM) && node.Has(mir.MayLoad) && !node.Has(mir.MayStore) && node.Bundled() == nil
}

// clauses gives, for each point, the slot to which llc will keep the node's inputs live.
func clauses(f *pass.Function, waves int) (held []int32) {
	if !replaysLoads(f.Limits.Target) {
		return nil
	}
	waves = clauseWaves(f, waves)
	// llc gives a clause up at a load where pressure is high already.
	allows := func(p live.Pressure) bool {
		budget := f.Limits.Budget
		return f.Limits.Occupancy(p) >= waves && int(p[live.VGPRs]) <= budget.VGPRs/2 && int(p[live.SGPRs]) <= budget.SGPRs/2
	}
	labels := live.Points(f.Func)
	held = make([]int32, labels[len(f.Blocks)])
	tracker := live.NewTracker(f.Func)
	var pressure []live.Pressure
	for _, block := range f.Blocks {
		nodes, measured := block.Nodes, false
		for start := 0; start+1 < len(nodes); start++ {
			if !JoinsClause(nodes[start]) || !JoinsClause(nodes[start+1]) && !nodes[start+1].Has(mir.Meta) {
				continue
			}
			if !measured {
				f.Live().Enter(tracker, block)
				pressure, measured = slices.Grow(pressure[:0], len(nodes))[:len(nodes)], true
				tracker.Back(nodes, pressure)
			}
			last := start + clauseLength(f.Func, nodes[start:], pressure[start], allows) - 1
			for i := start; i <= last && last > start; i++ {
				held[labels[block.Index]+1+int32(i)] = 2 * (labels[block.Index] + 2 + int32(last))
			}
			start = max(start, last)
		}
	}
	return held
}

// clauseLength counts the nodes up to the last load of a clause that starts with the first.
func clauseLength(f *program.Func, nodes []*program.Node, pressure live.Pressure, allows func(live.Pressure) bool) (length int) {
	for i, loads := 0, 0; i < len(nodes) && loads < maxClause; i++ {
		node := nodes[i]
		if node.Has(mir.Meta) {
			continue
		}
		for _, ref := range node.Refs {
			if file := live.FileOf(f.Regs[ref.Reg]); i > 0 && ref.Write && file != live.Files {
				pressure[file] += live.Width(ref.Lanes)
			}
		}
		if !JoinsClause(node) || !allows(pressure) || slices.ContainsFunc(nodes[:i+1], func(earlier *program.Node) bool { return depends(earlier, node) }) {
			break
		}
		length, loads = i+1, loads+1
	}
	return length
}

// depends reports whether one of two loads writes what the other reads.
func depends(a, b *program.Node) bool {
	for _, x := range a.Refs {
		for _, y := range b.Refs {
			if x.Reg == y.Reg && x.Write != y.Write && (a == b || x.Lanes&y.Lanes != 0) && !a.Has(mir.Meta) {
				return true
			}
		}
	}
	return false
}
