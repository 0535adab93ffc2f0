package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/occubench/occubench/engine/internal/flow"
	"github.com/occubench/occubench/engine/internal/input"
	"github.com/occubench/occubench/engine/internal/kernel"
	"github.com/occubench/occubench/engine/internal/live"
	"github.com/occubench/occubench/engine/internal/program"
	"github.com/occubench/occubench/engine/internal/stage"
	"github.com/occubench/occubench/internal/mir"
	"github.com/occubench/occubench/targets"
)

// registerBudget holds the scheduler to the remats that the budget calls for: no fewer, and
// none that neither the budget nor another wave does.
// Remats are judged together, so five that reach the budget pass even where two others would have done.
func registerBudget(u *unit, function string) (*fault, error) {
	c, err := u.across(stage.Unscheduled, stage.Scheduled, function)
	if err != nil {
		return nil, err
	}
	stated := c.from
	if u.isMIR() {
		stated = u.at(stage.Source) // llc fills a header in with reservations that the file does not ask for
	}
	context := kernel.Context{Target: u.opts.Target, Triple: c.from.file.IR.Triple, Features: u.features}
	limits, err := context.Limits(stated.file, stated.byName[function])
	if err != nil {
		return nil, input.Failure("%v", err)
	}
	before, after := program.Build(c.before), program.Build(c.after)
	if after.Classless() > 0 {
		return nil, input.Failure("the function has generic registers, whose pressure is unknown")
	}
	if u.isMIR() && len(after.Regs) == 0 && slices.ContainsFunc(after.Blocks, usesRegisters) {
		return nil, input.Failure("the function's registers are allocated already")
	}
	if u.opts.Target.AGPRs() == targets.NoAGPRs && slices.ContainsFunc(after.Regs, func(r program.RegInfo) bool { return r.Bank == mir.AGPR }) {
		return nil, input.Failure("the function uses AGPRs, which %s lacks", u.opts.Target.Name())
	}
	f := c.missedRemat(after, limits)
	if f == nil {
		f = c.needlessRemat(before, after, limits)
	}
	if f != nil {
		f.measure = []string{"bench", "pressure", "--target=" + u.opts.Target.Name()}
	}
	return f, nil
}

func usesRegisters(b *program.Block) bool {
	return slices.ContainsFunc(b.Nodes, func(n *program.Node) bool { return n.Results > 0 })
}

func peakOf(f *program.Func) live.Pressure {
	peak, _ := live.Analyse(f).Peak()
	return peak
}

// plainRemat is a definition without register inputs whose only user is in another region.
type plainRemat struct {
	def, use program.Place
	reg      program.Reg
}

func findPlainRemats(f *program.Func, regions map[*program.Node]region) (list []plainRemat) {
	graph := flow.Analyse(f)
	for r, m := range f.Mentions() {
		if len(m.Writes) != 1 || len(m.Reads) != 1 {
			continue
		}
		def, use := m.Writes[0], m.Reads[0]
		node, implicit := def.Node(), 0
		for i := range node.Operands {
			if node.Operands[i].Is(mir.Implicit) {
				implicit++
			}
		}
		_, pure := f.Result(node)
		if !pure || len(node.Refs) != 1 || !node.Has(mir.Rematerializable) || node.Does(program.WritesPhysical) || implicit != int(node.Facts.Implicit) {
			continue
		}
		first, last := use.Block.OpenRange()
		if regions[node] != regions[use.Node()] && graph.Precedes(def, use) && first <= use.Index && use.Index <= last && !use.Node().Does(program.CrossLane|program.Boundary) {
			list = append(list, plainRemat{def, use, program.Reg(r)})
		}
	}
	return list
}

// missedRemat looks for plain remats that would lower the function's excess. One of them must
// be live, at too high a pressure, outside the region of its user: what remains within
// that region is a matter of order.
func (c change) missedRemat(f *program.Func, limits live.Limits) *fault {
	// Engines differ on whether reserved registers count, so the larger budget decides.
	budget := limits.Target.Budget(limits.Attributes)
	info := live.Analyse(f)
	peak, _ := info.Peak()
	excess := limits.Excess(peak, budget)
	if excess.Total() == 0 {
		return nil
	}
	regions := regionsOf(f)
	remats, tracker := findPlainRemats(f, regions), live.NewTracker(f)
	var lowest live.Pressure
	var example *plainRemat
	for place, at := range info.Walk(tracker) {
		here, relieved := limits.Excess(at, budget), at
		for i, m := range remats {
			file := live.FileOf(f.Regs[m.reg])
			if place == m.def {
				relieved[file] -= live.Width(f.Regs[m.reg].Lanes())
			} else if lanes := tracker.Lanes(m.reg); lanes != 0 && place != m.use {
				relieved[file] -= live.Width(lanes)
			} else {
				continue
			}
			if example == nil && here.HelpedBy(file) && regions[place.Node()] != regions[m.use.Node()] {
				example = &remats[i]
			}
		}
		lowest = lowest.Max(relieved)
	}
	left := limits.Excess(lowest, budget).Total()
	if example == nil || left >= excess.Total() {
		return nil
	}
	return c.fault("after scheduling it needs %s. Plain remats would cut the excess from %d to %d, such as moving %s from bb.%d to its only user in bb.%d",
		overBudget(peak, excess, budget), excess.Total(), left, show(example.def.Node().Instr), example.def.Block.Number, example.use.Block.Number)
}

func overBudget(peak live.Pressure, excess live.Excess, budget targets.Budget) string {
	var parts []string
	for file, most := range [...]int{live.SGPRs: budget.SGPRs, live.VGPRs: budget.VGPRs, live.AGPRs: budget.VGPRs} {
		if excess.ByFile[file] > 0 {
			parts = append(parts, fmt.Sprintf("%d %v with a budget of %d", peak[file], live.File(file), most))
		}
	}
	if excess.Shared > excess.ByFile[live.VGPRs]+excess.ByFile[live.AGPRs] {
		parts = append(parts, fmt.Sprintf("%d vgprs and %d agprs with a shared budget of %d", peak[live.VGPRs], peak[live.AGPRs], budget.Vector))
	}
	return strings.Join(parts, ", and ")
}

// needlessRemat cannot see the order on which the engine decided. So remats count as called
// for if either the input's order or the final one, with them undone, would call for them.
func (c change) needlessRemat(before, after *program.Func, limits live.Limits) *fault {
	moves := findMoves(before, after)
	if len(moves) == 0 {
		return nil
	}
	example, with := show(moves[0].from.Node().Instr), peakOf(after)
	undo(after, moves)
	without := peakOf(before).Max(peakOf(after))
	if limits.Excess(without, limits.Budget).Total() > 0 || gainsWaves(limits, without, with) {
		return nil
	}
	return c.fault("%d of its definitions moved to another region, such as %s from bb.%d to bb.%d, and nothing called for that: without them it needs %v, which is within budget and allows %d waves, against %d with them",
		len(moves), example, moves[0].from.Block.Number, moves[0].to.Block.Number, without, compilerWaves(limits, without), compilerWaves(limits, with))
}

// compilerWaves is the occupancy as a compiler sees it, which cannot be blamed for a launch
// that it does not know, nor for counting part of a workgroup.
func compilerWaves(limits live.Limits, p live.Pressure) int {
	oneWave := targets.Range{Min: 1, Max: 1} // so that only registers count
	u := targets.Usage{SGPRs: int(p[live.SGPRs]), VGPRs: int(p[live.VGPRs]), AGPRs: int(p[live.AGPRs]), Workgroup: oneWave}
	return min(limits.Target.CompilerWaves(limits.Attributes), limits.Target.Occupancy(u))
}

// gainsWaves reports whether some version of LLVM may see a wave more in the second pressure.
// Before 23, it neither rounds SGPRs to their granule nor counts those of the trap handler.
func gainsWaves(limits live.Limits, from, to live.Pressure) bool {
	const granuleAndTrap = 32
	for range granuleAndTrap + 1 {
		if compilerWaves(limits, from) < compilerWaves(limits, to) {
			return true
		}
		from[live.SGPRs]--
		to[live.SGPRs]--
	}
	return false
}

// undo puts each definition back in its old region, as early as its inputs allow.
func undo(f *program.Func, moves []move) {
	regions := regionsOf(f)
	var nodes []*program.Node
	for _, m := range moves {
		nodes = append(nodes, m.to.Node())
	}
	for i, m := range moves {
		node := nodes[i]
		home := slices.IndexFunc(f.Blocks, func(b *program.Block) bool { return b.Number == m.origin.block })
		if home < 0 {
			continue
		}
		m.to.Block.Nodes = slices.DeleteFunc(m.to.Block.Nodes, func(n *program.Node) bool { return n == node })
		block, at := f.Blocks[home], 0
		for j, other := range block.Nodes {
			ref, defines := result(other)
			feeds := defines && slices.ContainsFunc(node.Refs, func(r program.Ref) bool { return !r.Write && r.Reg == ref.Reg })
			if number := regions[other].number; number < m.origin.number || number == m.origin.number && feeds {
				at = j + 1
			}
		}
		block.Nodes, regions[node] = slices.Insert(block.Nodes, at, node), m.origin
	}
}
