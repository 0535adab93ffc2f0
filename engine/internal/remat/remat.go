// Package remat moves cheap definitions to their only user, where that frees registers
// which are needed.
//
// If pressure exceeds the function's budget, the goal is the budget, and every register
// saved is one spill fewer. Otherwise the goal is one more wave, which is all or nothing.
package remat

import (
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

	c := chooser{Function: f, goal: goal, hot: f.Live().Hot(f.Limits, goal)}
	chosen, err := c.choose(findCandidates(f))
	if err != nil || len(chosen) == 0 || forWave && !c.met() {
		return err
	}
	undo := apply(chosen)
	f.Moved()
	// The choice was made point by point, but occupancy goes by each file's peak.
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

// chooser simulates moves on the points where pressure is too high.
type chooser struct {
	*pass.Function
	goal targets.Budget
	hot  []live.HotBlock
}

func (c *chooser) excess(p *live.HotPoint) live.Excess { return c.Limits.Excess(p.Pressure, c.goal) }

func (c *chooser) met() bool {
	for _, block := range c.hot {
		for i := range block.Points {
			if c.excess(&block.Points[i]).Total() > 0 {
				return false
			}
		}
	}
	return true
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
// them back. It returns by how much that lowered the excess, and whether its file was
// one that needed relief.
func (c *chooser) save(m *candidate, sign int32) (gain int32, wanted bool) {
	for p := range c.relieved(m) {
		before := c.excess(p)
		p.Pressure[m.file] -= sign * m.width
		gain, wanted = gain+before.Total()-c.excess(p).Total(), wanted || before.HelpedBy(m.file)
	}
	return gain, wanted
}

// choose takes first what helps at once. VGPRs beside AGPRs count only in fours, so it
// then takes what may help together, and finally gives back whatever did not.
func (c *chooser) choose(candidates []*candidate) (chosen []*candidate, err error) {
	moved, read := map[program.Reg]bool{}, map[program.Reg]bool{}
	for _, patient := range [...]bool{false, true} {
		for _, m := range candidates {
			if err := c.Context.Err(); err != nil {
				return nil, err
			}
			// Each was judged with its inputs where they are now.
			if moved[m.reg] || read[m.reg] || slices.ContainsFunc(m.node.Refs, func(r program.Ref) bool { return moved[r.Reg] }) {
				continue
			}
			if gain, wanted := c.save(m, 1); gain == 0 && !(patient && wanted) {
				c.save(m, -1)
				continue
			}
			chosen, moved[m.reg] = append(chosen, m), true
			for _, ref := range m.node.Refs {
				read[ref.Reg] = true
			}
		}
	}
	for i, m := range slices.Backward(chosen) {
		if loss, _ := c.save(m, -1); loss == 0 {
			chosen = slices.Delete(chosen, i, i+1)
		} else {
			c.save(m, 1)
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
