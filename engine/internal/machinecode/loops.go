package machinecode

import (
	"iter"
	"slices"
)

// loop is a set of blocks of which each can reach every other.
type loop struct {
	blocks []block // in the order of the text, with those of the loops inside it
	parent *loop
}

// maxLoopDepth bounds the passes over a block, and so keeps the search linear. Loops
// that lie deeper count as part of the one around them.
const maxLoopDepth = 16

// findLoops lists the loops of a control-flow graph, each before those inside it.
//
// The outermost loops are the strongly connected components that hold a cycle. A loop's
// headers are the blocks at which it is entered: one, or several if it is irreducible.
// Without the edges to its headers, the components of its blocks are the loops inside it
// (Steensgaard's loop forest). The order of the text plays no part, so a rotated loop is
// found whole, and a backward branch that closes no cycle is no loop.
func findLoops(blocks []block) []*loop {
	s := loopSearch{blocks: blocks, nodes: make([]node, len(blocks))}
	all := make([]int, len(blocks))
	for i, b := range blocks {
		all[i] = i
		for _, next := range b.successors {
			s.nodes[next].predecessors = append(s.nodes[next].predecessors, i)
		}
	}
	s.search(all, nil, 1)
	return s.loops
}

type loopSearch struct {
	blocks []block
	nodes  []node
	loops  []*loop

	// The state of Tarjan's algorithm.
	visits     int
	stack      []int
	components [][]int
}

// node is what the search knows of a block.
type node struct {
	predecessors []int
	loop         *loop // the innermost so far
	header       bool
	order, low   int // of the visit; 0 before it
	onStack      bool
}

// search finds the loops among the blocks of a parent, which is nil for the whole function.
func (s *loopSearch) search(members []int, parent *loop, depth int) {
	for _, b := range members {
		s.nodes[b].order = 0
	}
	s.components = nil
	for _, b := range members {
		if s.nodes[b].order == 0 {
			s.visit(b, parent)
		}
	}
	for _, component := range s.components {
		l := s.addLoop(component, parent)
		if depth < maxLoopDepth {
			s.search(component, l, depth+1)
		}
	}
}

// visit is Tarjan's search for strongly connected components. It keeps those with a cycle.
func (s *loopSearch) visit(b int, within *loop) {
	n := &s.nodes[b]
	s.visits++
	n.order, n.low, n.onStack = s.visits, s.visits, true
	bottom := len(s.stack)
	s.stack = append(s.stack, b)
	for _, successor := range s.blocks[b].successors {
		switch next := &s.nodes[successor]; {
		case next.loop != within || next.header:
		case next.order == 0:
			s.visit(successor, within)
			n.low = min(n.low, next.low)
		case next.onStack:
			n.low = min(n.low, next.order)
		}
	}
	if n.low != n.order {
		return
	}
	component := s.stack[bottom:]
	s.stack = s.stack[:bottom]
	for _, member := range component {
		s.nodes[member].onStack = false
	}
	branchesToItself := !n.header && slices.Contains(s.blocks[b].successors, b)
	if len(component) > 1 || branchesToItself {
		s.components = append(s.components, slices.Sorted(slices.Values(component)))
	}
}

// addLoop records a component as a loop, and marks its headers.
func (s *loopSearch) addLoop(component []int, parent *loop) *loop {
	l := &loop{parent: parent}
	s.loops = append(s.loops, l)
	for _, b := range component {
		l.blocks = append(l.blocks, s.blocks[b])
		s.nodes[b].loop = l
	}
	outside := func(b int) bool { return s.nodes[b].loop != l }
	entered := false
	for _, b := range component {
		n := &s.nodes[b]
		n.header = b == 0 || slices.ContainsFunc(n.predecessors, outside)
		entered = entered || n.header
	}
	if !entered { // it is dead, or reached by a jump that we cannot follow
		s.nodes[component[0]].header = true
	}
	return l
}

// instructionsOf goes through a loop in the order of the text.
func (f *Function) instructionsOf(l *loop) iter.Seq[*instruction] {
	return func(yield func(*instruction) bool) {
		for _, b := range l.blocks {
			for i := b.start; i < b.end; i++ {
				if !yield(&f.code[i]) {
					return
				}
			}
		}
	}
}
