package schedule

// This file builds orders of low pressure on demand. It takes one goal after another, such as a
// store or a matrix instruction, and issues just what that goal still needs, the deepest input
// first. In between, it issues whatever has become ready and takes no more registers than it frees.
//
//	a = load; b = load; c = load      a = load; acc = mfma a, acc
//	acc = mfma a, acc            =>   b = load; acc = mfma b, acc
//	acc = mfma b, acc                 c = load; acc = mfma c, acc
//	acc = mfma c, acc
//
// The list schedulers in pressure.go look one node ahead, and so miss that a group of nodes frees
// registers where none does alone. The weakness here is that the goals keep their old order.

import (
	"cmp"
	"math"
	"slices"

	"github.com/occubench/occubench/engine/internal/live"
	"github.com/occubench/occubench/engine/internal/pass"
	"github.com/occubench/occubench/engine/internal/program"
	"github.com/occubench/occubench/internal/mir"
)

// goals says which nodes an order is built for, besides those that nothing depends on.
type goals uint8

const (
	// everyProduct keeps the order of the matrix instructions.
	everyProduct goals = iota
	// everyReduction adds the nodes that leave fewer values than they read.
	everyReduction
	// wholeChains finishes one accumulator before it starts the next, which suits one that is spilled.
	wholeChains
)

type demander struct {
	*forward
	weights  weights
	goals    goals
	mentions *mentions
	depth    []int32 // the longest chain of nodes that leads to each
	stack    []int32 // what the goal still needs, the next last
	reserved []bool  // nodes that are issued only on demand; nil for none
	cheap    []int32 // nodes that may have become free to issue
}

func (d *dag) newDemander(w weights, g goals) *demander {
	w[live.SGPRs] = max(w[live.SGPRs], 1) // or else all scalar work would rise to the top
	n := int32(len(d.items))
	s := &demander{forward: d.startForward(), weights: w, goals: g, mentions: d.mentions(), depth: d.scratch.ints(int(n))}
	for i := range n {
		for _, e := range d.preds(i) {
			s.depth[i] = max(s.depth[i], s.depth[e.node]+1)
		}
		if s.waiting[n-1-i] == 0 {
			s.cheap = append(s.cheap, n-1-i)
		}
	}
	return s
}

func (d *dag) onDemand(w weights, g goals) []int32 {
	s := d.newDemander(w, g)
	s.issueCheap()
	var postponed []int32
	for i := range int32(len(d.items)) {
		switch {
		case s.waiting[i] < 0 || !s.isGoal(i):
		case len(d.succs(i)) == 0 && len(d.writes(i)) > 0 && !pass.IsMatrix(d.nodes[i]) && s.cost(i) > 0:
			postponed = append(postponed, i) // its result is for a later region
		default:
			for goal := i; goal >= 0; goal = s.neighbour(goal) {
				s.reach(goal)
			}
		}
	}
	for _, i := range postponed {
		s.reach(i)
	}
	return s.order
}

func (s *demander) isGoal(i int32) bool {
	node := s.nodes[i]
	switch {
	case len(s.succs(i)) == 0 || node.Has(mir.MayStore):
		return true
	case pass.IsMatrix(node):
		return s.goals != wholeChains || s.nextInChain(i) < 0
	case s.goals != everyReduction:
		return false
	}
	// Each reader of a value gets an equal share of the credit for freeing it.
	var freed float32
	for _, id := range s.reads(i) {
		if v := s.values[id]; !v.liveOut {
			freed += float32(s.weights[v.file]) / float32(v.readers)
		}
	}
	for _, id := range s.writes(i) {
		freed -= float32(s.weights[s.values[id].file])
	}
	return freed >= float32(s.weights[live.VGPRs])/2
}

// nextInChain returns the matrix instruction that another's result goes straight into, or -1.
func (s *demander) nextInChain(i int32) int32 {
	if results := s.writes(i); len(results) > 0 {
		for _, reader := range s.mentions.readers(results[0]) {
			if pass.IsMatrix(s.nodes[reader]) {
				return reader
			}
		}
	}
	return -1
}

// neighbour returns the end of the chain to take after one that is done, or -1 to go on in the old
// order. It shares the operand with the fewest readers left, so that a grid of products is walked
// along its short side, and only that side's operands stay live.
func (s *demander) neighbour(done int32) int32 {
	if s.goals != wholeChains || !pass.IsMatrix(s.nodes[done]) {
		return -1
	}
	next, fewest := int32(-1), int32(math.MaxInt32)
	for _, id := range s.reads(done) {
		if s.readers[id] == 0 || s.readers[id] >= fewest || s.values[id].liveOut {
			continue
		}
		for _, reader := range s.mentions.readers(id) {
			if s.waiting[reader] >= 0 && pass.IsMatrix(s.nodes[reader]) {
				next, fewest = reader, s.readers[id]
				break
			}
		}
	}
	for next >= 0 && s.nextInChain(next) >= 0 {
		next = s.nextInChain(next)
	}
	return next
}

// updatesTile reports whether a node multiplies, or changes a wide register in place.
func (s *demander) updatesTile(i int32) bool {
	const tileBits = 128
	refs := s.nodes[i].Refs
	if pass.IsMatrix(s.nodes[i]) {
		return true
	}
	if len(refs) == 0 {
		return false
	}
	result := refs[len(refs)-1]
	return result.Write && s.f.Regs[result.Reg].Bits >= tileBits && slices.ContainsFunc(refs, func(ref program.Ref) bool { return !ref.Write && ref.Reg == result.Reg })
}

// reach issues a node, after all that it depends on.
func (s *demander) reach(goal int32) {
	s.stack = append(s.stack[:0], goal)
	for len(s.stack) > 0 {
		top := len(s.stack) - 1
		i := s.stack[top]
		if s.waiting[i] <= 0 {
			s.stack = s.stack[:top]
			if s.waiting[i] == 0 {
				s.issue(i)
				s.issueCheap()
			}
			continue
		}
		for _, e := range s.preds(i) {
			if s.waiting[e.node] >= 0 {
				s.stack = append(s.stack, e.node)
			}
		}
		slices.SortFunc(s.stack[top+1:], func(a, b int32) int { return cmp.Or(cmp.Compare(s.depth[a], s.depth[b]), cmp.Compare(b, a)) })
	}
}

func (s *demander) cost(i int32) (cost int32) {
	_, change := s.effect(i)
	for file, weight := range s.weights {
		cost += weight * change[file]
	}
	return cost
}

func (s *demander) issue(i int32) {
	s.take(i)
	for _, e := range slices.Backward(s.succs(i)) {
		if s.waiting[e.node] == 0 {
			s.cheap = append(s.cheap, e.node)
		}
	}
	for _, id := range s.reads(i) {
		if s.readers[id] != 1 || s.values[id].liveOut {
			continue
		}
		for _, reader := range s.mentions.readers(id) {
			if s.waiting[reader] == 0 {
				s.cheap = append(s.cheap, reader)
			}
		}
	}
}

func (s *demander) issueCheap() {
	for len(s.cheap) > 0 {
		i := s.cheap[len(s.cheap)-1]
		s.cheap = s.cheap[:len(s.cheap)-1]
		switch bias := s.items[i].bias; {
		case s.waiting[i] != 0 || bias == asLateAsPossible || s.reserved != nil && s.reserved[i]:
		case s.goals == wholeChains && s.updatesTile(i):
		case bias == asEarlyAsPossible || s.cost(i) <= 0:
			s.issue(i)
		}
	}
}
