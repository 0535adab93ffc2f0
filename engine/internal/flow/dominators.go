// Package flow analyses control flow: dominators, loops, and which loops threads
// can leave at different times. Passes never change the graph, so one analysis serves all.
package flow

import (
	"slices"

	"github.com/occubench/occubench/engine/internal/program"
)

// Graph is the analysis of one function.
type Graph struct {
	Order []*program.Block // the reachable blocks, in reverse postorder

	rank        []int // each block's place in Order, or -1
	idom        []*program.Block
	enter, exit []int   // of a walk of the dominator tree
	loop        []*Loop // each block's innermost
}

// Analyse analyses a function.
func Analyse(f *program.Func) *Graph {
	n := len(f.Blocks)
	g := &Graph{
		rank: slices.Repeat([]int{-1}, n), idom: make([]*program.Block, n),
		enter: make([]int, n), exit: make([]int, n), loop: make([]*Loop, n),
	}
	if n > 0 {
		g.order(f.Blocks[0])
		g.findDominators()
		g.findLoops(g.Order, nil)
	}
	return g
}

func (g *Graph) order(entry *program.Block) {
	var visit func(*program.Block)
	visit = func(b *program.Block) {
		g.rank[b.Index] = 0
		for _, next := range b.Succs {
			if g.rank[next.Index] < 0 {
				visit(next)
			}
		}
		g.Order = append(g.Order, b)
	}
	visit(entry)
	slices.Reverse(g.Order)
	for i, b := range g.Order {
		g.rank[b.Index] = i
	}
}

// findDominators iterates to a fixed point, after Cooper, Harvey and Kennedy.
func (g *Graph) findDominators() {
	entry := g.Order[0]
	g.idom[entry.Index] = entry
	for changed := true; changed; {
		changed = false
		for _, b := range g.Order[1:] {
			var idom *program.Block
			for _, pred := range b.Preds {
				if g.idom[pred.Index] != nil {
					idom = g.CommonDominator(idom, pred)
				}
			}
			changed = changed || idom != g.idom[b.Index]
			g.idom[b.Index] = idom
		}
	}

	// A dominator precedes its blocks in Order, so sizes add up backwards.
	size := slices.Repeat([]int{1}, len(g.idom))
	for _, b := range slices.Backward(g.Order[1:]) {
		size[g.idom[b.Index].Index] += size[b.Index]
	}
	g.exit[entry.Index] = 1
	for _, b := range g.Order[1:] {
		parent := g.idom[b.Index].Index
		g.enter[b.Index], g.exit[b.Index] = g.exit[parent], g.exit[parent]+1
		g.exit[parent] += size[b.Index]
	}
}

// Reachable reports whether any path leads to the block.
func (g *Graph) Reachable(b *program.Block) bool { return g.rank[b.Index] >= 0 }

// Dominator returns a reachable block's immediate dominator; the entry is its own.
func (g *Graph) Dominator(b *program.Block) *program.Block { return g.idom[b.Index] }

// CommonDominator returns the nearest block that dominates two reachable ones. If
// a is nil, that is b.
func (g *Graph) CommonDominator(a, b *program.Block) *program.Block {
	for a != nil && a != b {
		if g.rank[a.Index] > g.rank[b.Index] {
			a = g.idom[a.Index]
		} else {
			b = g.idom[b.Index]
		}
	}
	return b
}

// Dominates reports whether both blocks are reachable, and every path to b passes a.
func (g *Graph) Dominates(a, b *program.Block) bool {
	return g.Reachable(a) && g.Reachable(b) && g.enter[a.Index] <= g.enter[b.Index] && g.enter[b.Index] < g.exit[a.Index]
}

// Precedes reports whether every path to the node at b passes the one at a first.
func (g *Graph) Precedes(a, b program.Place) bool {
	return g.Dominates(a.Block, b.Block) && (a.Block != b.Block || a.Index < b.Index)
}
