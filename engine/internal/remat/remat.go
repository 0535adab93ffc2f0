// Package remat moves cheap definitions to their only user, where that frees registers
// which are needed.
//
// If pressure exceeds the function's budget, the goal is the budget, and every register
// saved is one spill fewer. Otherwise the goal is one more wave, which is all or nothing.
package remat

import (
	"math"
	"slices"

	"github.com/occubench/occubench/engine/internal/live"
	"github.com/occubench/occubench/engine/internal/pass"
	"github.com/occubench/occubench/engine/internal/program"
	"github.com/occubench/occubench/targets"
)

// Run rematerializes what the goal calls for, and nothing else.
func Run(f *pass.Function) error {
	goal := f.Limits.Budget
	peak := f.Peak()
	forWave := f.Limits.Excess(peak, goal).Total() == 0
	if forWave {
		waves := f.Limits.Occupancy(peak)
		if waves >= f.Limits.Budget.Waves.Max {
			return nil
		}
		goal = f.Limits.At(waves + 1)
	}

	chosen, err := chooseForGoal(f, peak, goal, forWave)
	if err != nil || len(chosen) == 0 {
		return err
	}
	undo := apply(chosen)
	f.Moved()
	// The choice rests on estimates of what is live; this is the real thing.
	if forWave && f.Limits.Occupancy(f.Peak()) <= f.Limits.Occupancy(peak) {
		undo()
		f.Moved()
		return nil
	}
	var moved []*program.Node
	for _, m := range chosen {
		moved = append(moved, m.node)
	}
	f.DropKillsAround(moved)
	f.Remats += len(chosen)
	return nil
}

// maxCeilings bounds the ways of cutting a unified file that are tried.
const maxCeilings = 16

// chooseForGoal returns the moves that come closest to the goal, or for allOrNothing
// none unless they reach it.
func chooseForGoal(f *pass.Function, peak live.Pressure, goal targets.Budget, allOrNothing bool) (best []*candidate, err error) {
	candidates := findCandidates(f)
	if len(candidates) == 0 {
		return nil, nil
	}
	left := int32(math.MaxInt32)
	ceilings := f.Limits.Ceilings(peak, goal)
	for _, ceiling := range ceilings[:min(len(ceilings), maxCeilings)] {
		c := chooser{Function: f, ceiling: ceiling, hot: f.Live().Hot(ceiling)}
		chosen, err := c.choose(candidates)
		if err != nil {
			return nil, err
		}
		if excess := f.Limits.Excess(c.peakNow(peak), goal).Total(); excess < left {
			best, left = chosen, excess
		}
		if left == 0 {
			return best, nil
		}
	}
	if allOrNothing {
		return nil, nil
	}
	return best, nil
}

// chooser simulates moves on the points where pressure is too high.
type chooser struct {
	*pass.Function
	ceiling live.Pressure
	hot     []live.HotBlock
}

// peakNow bounds the peak after the moves so far, given the one before them.
func (c *chooser) peakNow(before live.Pressure) (peak live.Pressure) {
	for file := range peak {
		peak[file] = min(before[file], c.ceiling[file])
	}
	for _, block := range c.hot {
		for _, point := range block.Points {
			peak = peak.Max(point.Pressure)
		}
	}
	return peak
}

// relieved yields the hot points at which the candidate's register would no longer be live.
func (c *chooser) relieved(m *candidate) func(func(*live.HotPoint) bool) {
	info := c.Live()
	return func(yield func(*live.HotPoint) bool) {
		for _, hot := range c.hot {
			block := hot.Block
			first, end := 0, len(block.Nodes)
			if block == m.def.Block {
				first = m.def.Index
			} else if info.In[block.Index].Lanes(m.reg) == 0 {
				continue
			}
			if block == m.use.Block && info.Out[block.Index].Lanes(m.reg) == 0 {
				end = m.use.Index
			}
			points := hot.Between(first, end)
			for i := range points {
				if (block != m.use.Block || points[i].Index != m.use.Index) && !yield(&points[i]) {
					return
				}
			}
		}
	}
}

// save takes a candidate's registers off the hot points, or with a negative sign puts
// them back. It reports whether that made a difference to the excess.
func (c *chooser) save(m *candidate, sign int32) (matters bool) {
	for p := range c.relieved(m) {
		before := p.Pressure.Over(c.ceiling)
		p.Pressure[m.file] -= sign * m.width
		matters = matters || p.Pressure.Over(c.ceiling) != before
	}
	return matters
}

// choose takes each candidate that helps, and then gives back those that later ones
// have made needless.
func (c *chooser) choose(candidates []*candidate) (chosen []*candidate, err error) {
	moved, read := map[program.Reg]bool{}, map[program.Reg]bool{}
	for _, m := range candidates {
		if err := c.Context.Err(); err != nil {
			return nil, err
		}
		// Each was judged with its inputs where they are now.
		if read[m.reg] || slices.ContainsFunc(m.node.Refs, func(r program.Ref) bool { return moved[r.Reg] }) {
			continue
		}
		if !c.save(m, 1) {
			c.save(m, -1)
			continue
		}
		chosen, moved[m.reg] = append(chosen, m), true
		for _, ref := range m.node.Refs {
			read[ref.Reg] = true
		}
	}
	for i, m := range slices.Backward(chosen) {
		if c.save(m, -1) {
			c.save(m, 1)
		} else {
			chosen = slices.Delete(chosen, i, i+1)
		}
	}
	return chosen, nil
}

// apply moves each definition to just before its user. It replaces the blocks' lists,
// so that putting the old ones back undoes it exactly.
func apply(chosen []*candidate) (undo func()) {
	leaving, arriving := map[*program.Node]bool{}, map[*program.Node][]*program.Node{}
	old := map[*program.Block][]*program.Node{}
	for _, m := range chosen {
		leaving[m.node], arriving[m.use.Node()] = true, append(arriving[m.use.Node()], m.node)
		old[m.def.Block], old[m.use.Block] = m.def.Block.Nodes, m.use.Block.Nodes
	}
	for block, nodes := range old {
		block.Nodes = nil
		for _, node := range nodes {
			if !leaving[node] {
				block.Nodes = append(append(block.Nodes, arriving[node]...), node)
			}
		}
	}
	return func() {
		for block, nodes := range old {
			block.Nodes = nodes
		}
	}
}
