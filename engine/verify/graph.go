package verify

import (
	"slices"

	"github.com/occubench/occubench/internal/mir"
)

// blockID is a block's place in its function, counted from 1.
type blockID int32

// root is an empty block that leads to the entry and to every unreachable block.
const root blockID = 0

// graph is the control flow that both sides share.
type graph struct {
	blocks   []graphBlock
	order    []blockID // reverse postorder
	byNumber map[int]blockID
}

type graphBlock struct {
	preds, succs []blockID
	rank         int // in graph.order

	idom        blockID
	children    []blockID
	enter, exit int // the span of its subtree in a walk of the dominator tree
	frontier    []blockID

	component     blockID // the first block of its strongly connected component
	cyclic        bool
	divergentExit bool // of the component that it is first in
}

// successors returns the sorted numbers of the blocks that can follow the ith.
func successors(f *mir.Function, i int) []int {
	block := f.Blocks[i]
	numbers := slices.Clone(block.Successors)
	if !block.ListsSuccessors {
		fallsThrough := true
		for _, bundle := range block.Instrs {
			if bundle.IsDebug() || isPhi(bundle) {
				continue
			}
			fallsThrough = true
			for in := range members(bundle) {
				fallsThrough = fallsThrough && !in.Has(mir.Barrier)
				for j := range in.Operands {
					if op := &in.Operands[j]; op.Kind == mir.BlockRef {
						numbers = append(numbers, op.Block())
					}
				}
			}
		}
		if fallsThrough && i+1 < len(f.Blocks) {
			numbers = append(numbers, f.Blocks[i+1].Number)
		}
	}
	slices.Sort(numbers)
	return slices.Compact(numbers)
}

func newGraph(f *mir.Function) *graph {
	g := &graph{blocks: make([]graphBlock, len(f.Blocks)+1), byNumber: make(map[int]blockID, len(f.Blocks))}
	for i, block := range f.Blocks {
		g.byNumber[block.Number] = blockID(i + 1)
	}
	g.connect(f)
	g.findDominators()
	g.findFrontiers()
	g.findCycles(f)
	return g
}

// connect adds the edges. Those that leave unreachable blocks are never taken.
func (g *graph) connect(f *mir.Function) {
	seen := make([]bool, len(g.blocks))
	link := func(from, to blockID) {
		g.blocks[from].succs = append(g.blocks[from].succs, to)
		g.blocks[to].preds = append(g.blocks[to].preds, from)
	}
	var visit func(blockID)
	visit = func(b blockID) {
		seen[b] = true
		for _, number := range successors(f, int(b-1)) {
			if next, ok := g.byNumber[number]; ok {
				link(b, next)
				if !seen[next] {
					visit(next)
				}
			}
		}
		g.order = append(g.order, b)
	}
	for b := root + 1; int(b) < len(g.blocks); b++ {
		if b == root+1 {
			link(root, b)
			visit(b)
		} else if !seen[b] {
			link(root, b)
			g.order = append(g.order, b)
		}
	}
	g.order = append(g.order, root)
	slices.Reverse(g.order)
	for rank, b := range g.order {
		g.blocks[b].rank = rank
	}
}

func (g *graph) findDominators() {
	const unknown = -1
	for _, b := range g.order[1:] {
		g.blocks[b].idom = unknown
	}
	for changed := true; changed; {
		changed = false
		for _, b := range g.order[1:] {
			idom := blockID(unknown)
			for _, pred := range g.blocks[b].preds {
				switch {
				case g.blocks[pred].idom == unknown:
				case idom == unknown:
					idom = pred
				default:
					idom = g.commonDominator(idom, pred)
				}
			}
			changed = changed || idom != g.blocks[b].idom
			g.blocks[b].idom = idom
		}
	}
	for _, b := range g.order[1:] {
		parent := &g.blocks[g.blocks[b].idom]
		parent.children = append(parent.children, b)
	}
	clock := 0
	var number func(*graphBlock)
	number = func(b *graphBlock) {
		b.enter = clock
		clock++
		for _, child := range b.children {
			number(&g.blocks[child])
		}
		b.exit = clock
	}
	number(&g.blocks[root])
}

func (g *graph) commonDominator(a, b blockID) blockID {
	for a != b {
		if g.blocks[a].rank < g.blocks[b].rank {
			a, b = b, a
		}
		a = g.blocks[a].idom
	}
	return a
}

func (g *graph) strictlyDominates(a, b blockID) bool {
	return g.blocks[a].enter < g.blocks[b].enter && g.blocks[b].enter < g.blocks[a].exit
}

func (g *graph) findFrontiers() {
	for _, join := range g.order {
		for _, b := range g.blocks[join].preds {
			for ; b != g.blocks[join].idom; b = g.blocks[b].idom {
				frontier := g.blocks[b].frontier
				if len(frontier) > 0 && frontier[len(frontier)-1] == join {
					break
				}
				g.blocks[b].frontier = append(frontier, join)
			}
		}
	}
}

// findCycles finds the strongly connected components, which unlike natural loops
// cover irreducible control flow.
func (g *graph) findCycles(f *mir.Function) {
	var claim func(b, first blockID)
	claim = func(b, first blockID) {
		g.blocks[b].component = first
		for _, pred := range g.blocks[b].preds {
			if pred != root && g.blocks[pred].component == root {
				claim(pred, first)
			}
			if g.blocks[pred].component == first {
				g.blocks[b].cyclic = true
			}
		}
	}
	for _, b := range g.order[1:] {
		if g.blocks[b].component == root {
			claim(b, b)
		}
	}
	for _, b := range g.order[1:] {
		block := &g.blocks[b]
		leaves := func(next blockID) bool { return !g.shareCycle(b, next) }
		if block.cyclic && slices.ContainsFunc(block.succs, leaves) && slices.ContainsFunc(f.Blocks[b-1].Instrs, branchesOnExec) {
			g.blocks[block.component].divergentExit = true
		}
	}
}

func (g *graph) shareCycle(a, b blockID) bool {
	return g.blocks[a].cyclic && g.blocks[a].component == g.blocks[b].component
}

// joinsOneArm reports whether the block is reached from its dominator, directly or
// through one arm, and in no other way.
func (g *graph) joinsOneArm(b blockID) bool {
	preds := g.blocks[b].preds
	return len(preds) == 2 && slices.Contains(preds, g.blocks[b].idom) &&
		!slices.ContainsFunc(preds, func(pred blockID) bool { return pred == b || g.strictlyDominates(b, pred) })
}
