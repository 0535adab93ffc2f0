package flow

import (
	"slices"
	"strings"

	"github.com/occubench/occubench/engine/internal/program"
	"github.com/occubench/occubench/internal/mir"
)

// Loop is a cycle of blocks. It may have several entries.
type Loop struct {
	Header *program.Block // its first block in reverse postorder
	Parent *Loop
	Depth  int // 1 for an outermost loop
	// Divergent is set if threads can leave in different iterations. Scalar registers
	// then hold the values of the last iteration, not those of the thread's own last.
	Divergent bool
}

// Loop returns the innermost loop around a block, or nil.
func (g *Graph) Loop(b *program.Block) *Loop { return g.loop[b.Index] }

// Depth is the number of loops around a block.
func (g *Graph) Depth(b *program.Block) int {
	if loop := g.Loop(b); loop != nil {
		return loop.Depth
	}
	return 0
}

// Outermost returns the outermost loop around a block, or nil.
func (g *Graph) Outermost(b *program.Block) *Loop {
	loop := g.Loop(b)
	for loop != nil && loop.Parent != nil {
		loop = loop.Parent
	}
	return loop
}

// Frequency guesses how often a block runs, at eight turns for each loop.
func (g *Graph) Frequency(b *program.Block) int64 { return 1 << (3 * min(g.Depth(b), 6)) }

// Contains reports whether a block is in a loop, or in one nested in it.
func (g *Graph) Contains(loop *Loop, b *program.Block) bool {
	inner := g.Loop(b)
	for inner != nil && inner.Depth > loop.Depth {
		inner = inner.Parent
	}
	return inner == loop
}

// CrossesTemporalDivergence reports whether moving a vector instruction from one block
// to another would take it out of a divergent loop that writes a scalar which it reads.
func (g *Graph) CrossesTemporalDivergence(f *program.Func, node *program.Node, from, to *program.Block, mentions []program.Mentions) bool {
	for loop := g.Loop(from); loop != nil && !g.Contains(loop, to); loop = loop.Parent {
		inside := func(p program.Place) bool { return g.Contains(loop, p.Block) }
		for _, ref := range node.Refs {
			scalar := !f.IsVector(ref.Reg) || f.Regs[ref.Reg].Bank == mir.NoBank || f.Regs[ref.Reg].Bits == 1
			if loop.Divergent && !ref.Write && scalar && slices.ContainsFunc(mentions[ref.Reg].Writes, inside) {
				return true
			}
		}
	}
	return false
}

// findLoops finds the cycles among blocks, which are in reverse postorder and whose
// innermost loop so far is parent. Walking backwards from each block in that order
// yields the strongly connected components; taking a header away uncovers those within.
func (g *Graph) findLoops(blocks []*program.Block, parent *Loop) {
	free := make(map[*program.Block]bool, len(blocks))
	for _, b := range blocks {
		free[b] = true
	}
	for _, header := range blocks {
		if !free[header] {
			continue
		}
		free[header] = false
		members := []*program.Block{header}
		for i := 0; i < len(members); i++ {
			for _, pred := range members[i].Preds {
				if free[pred] {
					free[pred], members = false, append(members, pred)
				}
			}
		}
		if len(members) == 1 && !slices.Contains(header.Succs, header) {
			continue
		}
		loop := &Loop{Header: header, Parent: parent, Depth: 1}
		if parent != nil {
			loop.Depth += parent.Depth
		}
		for _, b := range members {
			g.loop[b.Index] = loop
		}
		for _, b := range members {
			leaves := slices.ContainsFunc(b.Succs, func(next *program.Block) bool { return g.Loop(next) != loop })
			loop.Divergent = loop.Divergent || leaves && branchesOnExec(b) || dropsLanesForGood(b, loop)
		}
		slices.SortFunc(members, func(a, b *program.Block) int { return g.rank[a.Index] - g.rank[b.Index] })
		g.findLoops(members[1:], loop)
	}
}

func branchesOnExec(b *program.Block) bool {
	return slices.ContainsFunc(b.Nodes, func(n *program.Node) bool {
		return !n.Has(mir.Known) || n.Has(mir.Terminator) && (n.Does(program.WritesExec) ||
			strings.HasPrefix(n.Opcode, "S_CBRANCH_EXEC") || strings.HasPrefix(n.Opcode, "G_") ||
			n.Opcode == "SI_WATERFALL_LOOP" || n.Opcode == "SI_NON_UNIFORM_BRCOND_PSEUDO")
	})
}

// dropsLanesForGood catches threads that stop at a back edge while the exit itself is
// a scalar branch elsewhere.
func dropsLanesForGood(b *program.Block, loop *Loop) bool {
	return slices.Contains(b.Succs, loop.Header) && branchesOnExec(b)
}
