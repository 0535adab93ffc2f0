package remat

import (
	"cmp"
	"slices"

	"github.com/occubench/occubench/engine/internal/pass"
	"github.com/occubench/occubench/engine/internal/program"
)

// edit is a plan carried out. It has replaced lists of nodes, and changed no node, so
// putting the old lists back undoes it exactly.
type edit struct {
	old    map[*program.Block][]*program.Node
	placed []*program.Node
	regs   int // how many there were
	known  pass.Analyses
}

func (p *plan) apply() edit {
	e := edit{old: map[*program.Block][]*program.Node{}, regs: len(p.Regs)}
	// A later copy feeds the earlier ones before the same reader.
	copies := slices.DeleteFunc(slices.Clone(p.copies), func(c *instance) bool { return c.readers == 0 })
	slices.Reverse(copies)
	slices.SortStableFunc(copies, func(a, b *instance) int { return cmp.Compare(a.point, b.point) })

	// The first copy of a definition that goes takes over its name and its debug instructions.
	replaced := map[*program.Node]*program.Node{}
	arriving := map[int32][]*program.Node{}
	for _, c := range copies {
		_, named := replaced[c.def.node]
		heir := !named && p.value(c.def.reg).readers == 0
		node := c.def.node.Copy(heir)
		c.name = c.def.reg
		if heir {
			replaced[c.def.node], e.old[c.def.place.Block] = nil, c.def.place.Block.Nodes
		} else {
			c.name = p.NewReg(c.def.reg)
			p.Rename(node, c.def.reg, c.name)
		}
		for _, u := range c.inputs {
			if u.source != nil {
				p.Rename(node, u.reg, u.source.name)
			}
		}
		block := p.Blocks[p.blockAt[c.point]]
		arriving[c.point], e.placed, e.old[block] = append(arriving[c.point], node), append(e.placed, node), block.Nodes
	}
	for _, v := range p.values {
		for i := 0; v != nil && i < len(v.uses); i++ {
			if u := v.uses[i]; u.node != nil && !u.gone && u.source != nil && u.source.name != u.reg {
				if replaced[u.node] == nil {
					replaced[u.node] = u.node.Copy(true)
				}
				p.Rename(replaced[u.node], u.reg, u.source.name)
			}
		}
	}

	for block, nodes := range e.old {
		block.Nodes = make([]*program.Node, 0, len(nodes))
		for i, node := range nodes {
			block.Nodes = append(block.Nodes, arriving[p.ranges.Point(program.Place{Block: block, Index: i})]...)
			if substitute, found := replaced[node]; !found {
				block.Nodes = append(block.Nodes, node)
			} else if substitute != nil {
				block.Nodes = append(block.Nodes, substitute)
			}
		}
	}
	e.known = p.Moved()
	return e
}

func (s *analysis) undo(e edit) {
	for block, nodes := range e.old {
		block.Nodes = nodes
	}
	s.ForgetRegs(e.regs)
	s.Restore(e.known)
}

func (s *analysis) keep(e edit) {
	s.DropKillsAround(e.placed)
	s.Remats += len(e.placed)
}
