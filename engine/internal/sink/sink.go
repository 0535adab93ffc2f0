// Package sink moves the definitions of SSA code down the dominator tree, towards their uses.
//
// It visits the blocks in postorder and each from its end, so that users have moved before what
// feeds them. A pure definition goes to the deepest block that dominates all its uses, or else to
// the first above that where it may land: not in another loop, not under a narrower EXEC than a
// reader's, and not out of a divergent loop whose scalars it reads.
//
//	bb.0: %1 = V_ADD 1, %0         bb.0: branch to bb.1 or bb.2
//	      branch to bb.1 or bb.2   bb.1: %1 = V_ADD 1, %0
//	bb.1: use %1                         use %1
//
// It does not weigh pressure: sinking an instruction with two inputs that die can raise it.
package sink

import (
	"slices"

	"github.com/occubench/occubench/engine/internal/pass"
	"github.com/occubench/occubench/engine/internal/program"
	"github.com/occubench/occubench/internal/mir"
)

type sinker struct {
	*pass.Function
	// mentions is as of the start; home says where a node is now.
	mentions []program.Mentions
	users    [][]*program.Node
	home     map[*program.Node]*program.Block
	// lowered is set if EXEC is written outright, so that a block may run with fewer
	// lanes than one that it dominates.
	lowered bool
}

// Run sinks each pure definition as far as it can go without entering a loop. Users are
// visited before what feeds them, so a chain sinks as a whole.
func Run(f *pass.Function) error {
	s := sinker{Function: f, mentions: f.Mentions(), users: make([][]*program.Node, len(f.Regs)), home: map[*program.Node]*program.Block{}}
	for r, m := range s.mentions {
		if len(m.Writes) > 1 {
			f.Warnings = append(f.Warnings, "nothing was sunk, because the function is not in SSA form")
			return nil
		}
		for _, read := range m.Reads {
			s.users[r] = append(s.users[r], read.Node())
		}
	}
	for _, block := range f.Blocks {
		for _, node := range block.Nodes {
			s.home[node] = block
			s.lowered = s.lowered || node.Does(program.WritesExec) && !isStructured(node)
		}
	}

	var moved []*program.Node
	for _, block := range slices.Backward(f.Flow().Order) {
		for i := len(block.Nodes) - 1; i >= 0; i-- {
			if err := f.Context.Err(); err != nil {
				return err
			}
			node := block.Nodes[i]
			if to := s.destination(node, block); to != nil {
				at, _ := to.OpenRange()
				block.Nodes, to.Nodes = slices.Delete(block.Nodes, i, i+1), slices.Insert(to.Nodes, at, node)
				s.home[node], moved = to, append(moved, node)
			}
		}
	}
	f.DropKillsAround(moved)
	f.Sinks += len(moved)
	f.Moved()
	return nil
}

func isStructured(node *program.Node) bool {
	return slices.Contains([]string{"SI_IF", "SI_ELSE", "SI_LOOP", "SI_END_CF"}, node.Opcode)
}

func (s *sinker) destination(node *program.Node, from *program.Block) *program.Block {
	reg, pure := s.Result(node)
	if !pure {
		return nil
	}
	graph := s.Flow()
	var to *program.Block
	for _, user := range s.users[reg] {
		if s.IsVector(reg) && user.Does(program.CrossLane) {
			return nil
		}
		var sources []*program.Block
		if user.IsPHI() {
			sources = s.Sources(user)
		}
		for i, ref := range user.Refs {
			block := s.home[user]
			if user.IsPHI() {
				block = sources[i]
			}
			if ref.Reg == reg && !ref.Write {
				if !graph.Dominates(from, block) {
					return nil
				}
				to = graph.CommonDominator(to, block)
			}
		}
	}
	for ; to != nil && to != from; to = graph.Dominator(to) {
		if s.canLand(node, reg, from, to) {
			return to
		}
	}
	return nil
}

func (s *sinker) canLand(node *program.Node, reg program.Reg, from, to *program.Block) bool {
	graph := s.Flow()
	if loop := graph.Loop(to); loop != nil && !graph.Contains(loop, from) {
		return false
	}
	at, last := to.OpenRange()
	if at > last || clobbersLiveRegister(node, to, at) {
		return false
	}
	for _, user := range s.users[reg] {
		if !user.IsPHI() && slices.Contains(to.Nodes[:at], user) {
			return false
		}
	}
	if !s.IsVector(reg) {
		return true
	}
	if slices.ContainsFunc(to.Nodes[at:last], func(n *program.Node) bool { return n.Does(program.WritesExec) }) {
		return false
	}
	elsewhere := func(user *program.Node) bool { return s.home[user] != to || user.IsPHI() }
	if s.lowered && slices.ContainsFunc(s.users[reg], elsewhere) {
		return false
	}
	// Within a divergent loop, a value for after it would be built up over iterations.
	for loop := graph.Loop(to); loop != nil; loop = loop.Parent {
		if loop.Divergent && slices.ContainsFunc(s.users[reg], func(user *program.Node) bool { return !graph.Contains(loop, s.home[user]) }) {
			return false
		}
	}
	// What feeds the node has not moved yet, so the blocks of its writes are current.
	return !graph.CrossesTemporalDivergence(s.Func, node, from, to, s.mentions)
}

// clobbersLiveRegister reports whether a node's dead results, such as SCC, would
// overwrite something that is live at a place.
func clobbersLiveRegister(node *program.Node, block *program.Block, at int) bool {
	for i := range node.Operands {
		if op := &node.Operands[i]; op.Kind == mir.Physical && op.Is(mir.Def) && isLive(op.Units(), block, at) {
			return true
		}
	}
	return false
}

func isLive(units mir.Units, block *program.Block, at int) bool {
	for _, node := range block.Nodes[at:] {
		overwritten := false
		for in := range node.Parts {
			for i := range in.Operands {
				op := &in.Operands[i]
				if op.Kind != mir.Physical || !op.Units().Overlaps(units) {
					continue
				}
				if !op.Is(mir.Def) {
					return true
				}
				overwritten = overwritten || op.Units() == units
			}
		}
		if overwritten {
			return false
		}
	}
	return slices.ContainsFunc(block.Succs, func(next *program.Block) bool {
		return slices.ContainsFunc(next.LiveIns, func(name string) bool { return mir.UnitsOf(name).Overlaps(units) })
	})
}
