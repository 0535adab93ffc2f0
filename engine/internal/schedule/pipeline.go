package schedule

// This file finds the members of a pipeline's groups, and the orders that hints.go chooses from.

import (
	"slices"

	"github.com/occubench/occubench/engine/internal/cycles"
	"github.com/occubench/occubench/engine/internal/pass"
)

func (d *dag) identity() []int32 {
	order := make([]int32, len(d.items))
	for i := range order {
		order[i] = int32(i)
	}
	return order
}

// A group looks at so many candidates for each member. A candidate may need so many other nodes
// of the pipeline's kinds, and so many nodes are looked at to find that out.
const mostCandidates, mostBorrowed, mostNeeded = 32, 4, 256

// pipeliner fills groups.
type pipeliner struct {
	*demander
	kinds  []kinds // by item
	staged kinds   // those that some group asks for
	seen   []int32 // the turn in which each item was last looked at
	turn   int32
}

// filledPipeline is an order of low pressure that fills the groups in turn.
type filledPipeline struct {
	order   []int32
	ends    []int   // its length after each group
	members []int32 // of all the groups, in that order
}

// pipeline fills the groups. Among the nodes that one could take, it takes the first in the
// preferred order.
func (d *dag) pipeline(groups []group, preferred []int32) (filled filledPipeline) {
	p := pipeliner{demander: d.newDemander(vectorWeights, everyProduct), seen: d.scratch.ints(len(d.items))}
	p.reserved = make([]bool, len(d.items))
	p.staged = stagedKinds(groups)
	for i, node := range d.nodes {
		p.kinds = append(p.kinds, kindsOf(node))
		p.reserved[i] = p.kinds[i]&p.staged != 0
	}
	p.issueCheap()
	left := slices.Clone(preferred)
	for _, g := range groups {
		for range g.size {
			member := p.nextMember(g, left)
			if member < 0 {
				break
			}
			p.reach(member)
			filled.members = append(filled.members, member)
		}
		filled.ends = append(filled.ends, len(p.order))
		left = slices.DeleteFunc(left, func(i int32) bool { return p.waiting[i] < 0 })
	}
	for _, i := range left {
		p.reach(i)
	}
	filled.order = p.order
	return filled
}

// tradePlaces returns the present order, with the places of a pipeline's members given to them in
// turn. Another node moves only as far as a member that it depends on, or that depends on it.
func (d *dag) tradePlaces(members []int32) []int32 {
	f := d.startForward()
	isMember := make([]bool, len(d.items))
	for _, i := range members {
		isMember[i] = true
	}
	var take func(i int32)
	take = func(i int32) {
		for _, e := range d.preds(i) {
			if f.waiting[e.node] >= 0 {
				take(e.node)
			}
		}
		if f.waiting[i] == 0 {
			f.take(i)
		}
	}
	var late []int32 // the nodes whose place has passed while they waited for a member
	for place := range int32(len(d.items)) {
		if !isMember[place] {
			if f.waiting[place] > 0 {
				late = append(late, place)
			} else {
				take(place)
			}
			continue
		}
		take(members[0])
		members = members[1:]
		waiting := late[:0]
		for _, i := range late {
			if f.waiting[i] == 0 {
				f.take(i)
			} else if f.waiting[i] > 0 {
				waiting = append(waiting, i)
			}
		}
		late = waiting
	}
	return f.order
}

// isFarSlower reports whether an order takes over twice as long as the present one. Less is left
// to the author, who may know what the model does not.
func (d *dag) isFarSlower(order []int32, model *cycles.Model) bool {
	d.timings = d.timings[:0]
	if slices.ContainsFunc(d.nodes, pass.IsMatrix) {
		d.retime(model, defaultStyle)
	}
	return d.cost(order) > 2*d.cost(nil)
}

// nextMember returns the candidate that takes the fewest nodes from later groups, or -1.
func (p *pipeliner) nextMember(g group, left []int32) int32 {
	member, fewest, candidates := int32(-1), mostBorrowed+1, 0
	for _, i := range left {
		if p.waiting[i] < 0 || i >= g.above || p.kinds[i]&g.kinds == 0 {
			continue
		}
		if borrowed := p.borrows(i); borrowed < fewest {
			member, fewest = i, borrowed
		}
		candidates++
		if fewest == 0 || candidates == mostCandidates {
			break
		}
	}
	return member
}

// borrows counts the nodes of the pipeline's kinds that would have to go before one. It is more
// than mostBorrowed if those include a matrix instruction.
func (p *pipeliner) borrows(i int32) (count int) {
	p.turn++
	needed := append(p.stack[:0], i)
	for at := 0; at < min(len(needed), mostNeeded) && count <= mostBorrowed; at++ {
		for _, e := range p.preds(needed[at]) {
			if p.waiting[e.node] < 0 || p.seen[e.node] == p.turn {
				continue
			}
			p.seen[e.node], needed = p.turn, append(needed, e.node)
			if p.kinds[e.node]&p.staged&matrixALU != 0 {
				count += mostBorrowed
			}
			if p.reserved[e.node] {
				count++
			}
		}
	}
	p.stack = needed
	return count
}
