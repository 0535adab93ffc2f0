package schedule

// This file compares orders of a matrix region that cannot fit in its registers.
//
// There the lowest pressure is not the fewest spills. An order that visits each accumulator once
// saves and reloads a spilled one once, while one that goes over them all for each step of the sum
// does so at every step. The estimate prices each long-lived register by its visits, and adds up
// the cheapest that cover the excess.

import (
	"cmp"
	"slices"

	"github.com/occubench/occubench/engine/internal/live"
	"github.com/occubench/occubench/engine/internal/pass"
	"github.com/occubench/occubench/engine/internal/program"
)

const (
	// visitGap is the distance in matrix instructions from which a register is taken to leave in between.
	visitGap = 3
	// The price of each lane for a visit that reads it, for one that changes it, and for a value of the
	// region's own, which is saved once and reloaded once.
	readPrice, writePrice, localPrice = 1, 4, 5
)

// traffic estimates what it costs to spill some vector registers in an order of a region.
func (s *scheduler) traffic(r *live.Region, nodes []*program.Node, excess int32) (cost int32) {
	type visited struct {
		width, price int32
		last         int32 // the time of its last mention
		changed      bool  // in the present visit
	}
	var list []visited
	index := map[program.Reg]int{}
	passing := r.AtEnd[live.VGPRs] // the registers that the region does not mention
	for _, out := range r.Out {
		if live.FileOf(s.Regs[out.Reg]) == live.VGPRs {
			index[out.Reg] = len(list)
			list = append(list, visited{width: live.Width(out.Lanes), last: -visitGap})
			passing -= live.Width(out.Lanes)
		}
	}
	var now int32
	for _, node := range nodes {
		for _, ref := range node.Refs {
			i, found := index[ref.Reg]
			if !found {
				continue
			}
			v := &list[i]
			if now-v.last >= visitGap {
				v.price, v.changed = v.price+readPrice, false
			}
			if ref.Write && !v.changed {
				v.price, v.changed = v.price+writePrice-readPrice, true
			}
			v.last = now
		}
		if pass.IsMatrix(node) {
			now++
		}
	}
	slices.SortFunc(list, func(a, b visited) int { return cmp.Compare(a.price, b.price) })
	excess = max(0, excess-passing)
	for _, v := range list {
		lanes := min(excess, v.width)
		cost, excess = cost+lanes*min(v.price, 2*localPrice), excess-lanes
	}
	return cost + excess*localPrice
}

// lessenSpills proposes the order with the least traffic for a region that is over its budget.
func (s *scheduler) lessenSpills(r *live.Region) (best proposal) {
	// Rematerialization will save some registers, and the scratch code needs some.
	cost := func(nodes []*program.Node, peaks live.Peaks) int32 {
		excess := peaks.Tight[live.VGPRs] - int32(s.MostVGPRs)
		return s.traffic(r, nodes, excess) + excess
	}
	least := cost(r.Nodes(), r.Peaks)
	s.dag.build(r)
	for _, heuristic := range heuristics {
		p := s.propose(r, heuristic(s.dag, vectorWeights))
		if p.order == nil {
			continue
		}
		if c := cost(s.arrange(r.Nodes(), p.order), p.peaks); c < least {
			best, least = p, c
			best.better = true
		}
	}
	return best
}
