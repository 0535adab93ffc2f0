package verify

// This file finds temporal divergence. Lanes leave a loop at different times, and a scalar
// register keeps only the value of the last iteration. So a vector instruction that reads
// such a scalar computes something else once it is moved out of the loop.

import "slices"

// checkTemporalDivergence rejects a vector instruction that may now see a later value
// of a scalar than some lane did.
func (p *proof) checkTemporalDivergence(y *node) {
	x := y.origin
	for i := range x.accesses {
		a := &x.accesses[i]
		if a.vector || a.extends || isImplicitExec(a) {
			continue
		}
		for _, id := range p.before.valuesRead(a) {
			if v := p.before.values[id]; p.graph.shareCycle(v.block, x.block) && !p.allLanesSawLatest(v, y) {
				p.rejectAs(p.gradeDivergence(id, y), y, "temporal divergence: it left a loop with a divergent exit, in which the scalar %s is defined", y.accesses[i].op.Name())
				break
			}
		}
	}
}

// allLanesSawLatest reports whether each lane that runs y was active somewhere between
// the last definition of v and the origin of y.
func (p *proof) allLanesSawLatest(v value, y *node) bool {
	x, g, lanes := y.origin, p.graph, demand(y.region)
	if !g.shareCycle(x.block, y.block) && g.blocks[g.blocks[x.block].component].divergentExit {
		return false
	}
	if p.masks.covers(x.region, lanes) || p.masks.covers(p.before.regionOf(v), lanes) {
		return true
	}
	for b := x.block; b != v.block && b != root; {
		b = g.blocks[b].idom
		if p.masks.covers(p.after.blocks[b].body, lanes) {
			return true
		}
	}
	return false
}

// gradeDivergence looks at the very loops that y has left, where the proof takes a nest of
// them as one. It is wrong to leave one that has a divergent exit, if the scalar changes in it.
func (p *proof) gradeDivergence(scalar valueID, y *node) Kind {
	if !p.reviewing {
		return MayDiverge
	}
	g, from, natural := p.graph, y.origin.block, false
	for header := from; header != root; header = g.blocks[header].idom {
		loop := g.naturalLoop(header)
		if !loop[from] {
			continue
		}
		natural = true
		if !loop[y.block] && p.exitsDivergently(header, loop) && p.before.variesIn(loop, scalar, map[valueID]bool{}) {
			return Diverges
		}
	}
	if !natural && !g.shareCycle(from, y.block) && g.blocks[g.blocks[from].component].divergentExit {
		return MayDiverge
	}
	return harmless
}

// naturalLoop returns the blocks that reach a back edge to a header, if there is one.
func (g *graph) naturalLoop(header blockID) map[blockID]bool {
	loop := map[blockID]bool{}
	work := slices.DeleteFunc(slices.Clone(g.blocks[header].preds), func(pred blockID) bool {
		return pred != header && !g.strictlyDominates(header, pred)
	})
	for ; len(work) > 0; work = work[1:] {
		loop[header] = true
		if b := work[0]; !loop[b] {
			loop[b] = true
			work = append(work, g.blocks[b].preds...)
		}
	}
	return loop
}

// exitsDivergently reports whether EXEC decides on an exit or a back edge of a loop.
func (p *proof) exitsDivergently(header blockID, loop map[blockID]bool) bool {
	endsTrip := func(next blockID) bool { return next == header || !loop[next] }
	for b := range loop {
		if slices.ContainsFunc(p.graph.blocks[b].succs, endsTrip) && slices.ContainsFunc(p.before.function.Blocks[b-1].Instrs, branchesOnExec) {
			return true
		}
	}
	return false
}

// variesIn tells a value that changes from one iteration to the next from one that is
// merely computed inside the loop.
func (c *code) variesIn(loop map[blockID]bool, id valueID, seen map[valueID]bool) bool {
	v := c.values[id]
	if !loop[v.block] || seen[id] {
		return false
	}
	seen[id] = true
	if v.kind == merge {
		return true
	}
	n, _ := c.writer(v)
	if n.role == boundary || n.isVector() || c.whyFixed(n) != "" {
		return true
	}
	for i := range n.accesses {
		if slices.ContainsFunc(c.valuesRead(&n.accesses[i]), func(input valueID) bool { return c.variesIn(loop, input, seen) }) {
			return true
		}
	}
	return false
}
