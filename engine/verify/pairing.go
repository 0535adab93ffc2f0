package verify

// pairBoundaries requires the same boundaries in each block, in the same order.
func (p *proof) pairBoundaries() {
	var xs, ys []*node
	for b := range p.before.blocks {
		xs, ys = p.before.appendBoundaries(xs[:0], blockID(b)), p.after.appendBoundaries(ys[:0], blockID(b))
		for i, y := range ys {
			switch {
			case i < len(xs) && p.difference(xs[i], y) == "":
				p.pair(xs[i], y)
				continue
			case len(ys) < len(xs):
				p.lose(xs[i])
			case len(ys) > len(xs):
				p.rejectAs(Rewritten, y, "the original has no such boundary here")
			default:
				p.rejectAs(Rewritten, y, "it differs in %s from the boundary at line %d of the original", p.difference(xs[i], y), xs[i].line())
			}
			return
		}
		if len(ys) < len(xs) {
			p.lose(xs[len(ys)])
			return
		}
	}
}

func (c *code) appendBoundaries(nodes []*node, b blockID) []*node {
	for _, region := range c.regions[c.blocks[b].first:c.blocks[b].last] {
		nodes = append(nodes, region.boundary)
	}
	return nodes
}

// pair makes x the origin of y, from which it must not differ.
func (p *proof) pair(x, y *node) {
	y.origin = x
	if y.moved() {
		p.checkMove(y)
	} else {
		if x.kept {
			if why := p.before.whyFixed(x); why != "" {
				p.rejectAs(gradeUnpaired(y), y, "it repeats line %d of the original, but %s", x.line(), why)
			}
		}
		x.kept = true
	}
	x.used = true
	p.unchecked = append(p.unchecked, y)
}

// pairAndCheckReads pairs what is plain to see. Comparing operands then leads to the
// origins of what was moved or renamed, and what remains has no reader.
func (p *proof) pairAndCheckReads() {
	p.pairTwins()
	p.pairUniqueKeys()
	candidates := p.indexCandidates()
	for i := len(p.after.nodes) - 1; i >= 0; i-- {
		// Effects of one shape conflict, so they can only be in their old order.
		if y := &p.after.nodes[i]; y.needsOrigin() && y.effect >= stores {
			p.pairUnread(y, candidates)
		}
	}
	p.unchecked = p.unchecked[:0] // in the order of the text
	for i := range p.after.nodes {
		if y := &p.after.nodes[i]; y.origin != nil {
			p.unchecked = append(p.unchecked, y)
		}
	}
	p.findMergesOfMovedValues()
	p.checkPairs()
	for i := len(p.after.nodes) - 1; i >= 0; i-- {
		if y := &p.after.nodes[i]; y.needsOrigin() {
			p.pairUnread(y, candidates)
			p.checkPairs()
		}
	}
	for i := range p.before.nodes {
		if x := &p.before.nodes[i]; x.role == ordinary && !x.used {
			p.lose(x)
		}
	}
}

func (n *node) needsOrigin() bool { return n.role == ordinary && n.origin == nil }

func (p *proof) checkPairs() {
	for i := 0; i < len(p.unchecked); i++ { // the list grows meanwhile
		p.checkOperands(p.unchecked[i])
	}
	p.unchecked = p.unchecked[:0]
}

// pairUniqueKeys pairs the instructions whose key is once in a region on each side.
func (p *proof) pairUniqueKeys() {
	var seen keyCounts
	var xs, ys []*node
	for r := range p.before.regions {
		xs = appendUnpaired(xs[:0], p.before.regions[r].nodes)
		ys = appendUnpaired(ys[:0], p.after.regions[r].nodes)
		seen.reset(len(xs))
		for i, x := range xs {
			s := seen.find(x.key)
			s.key, s.before, s.inBefore = x.key, int32(i), s.inBefore+1
		}
		for _, y := range ys {
			if s := seen.find(y.key); s.inBefore > 0 {
				s.inAfter++
			}
		}
		for _, y := range ys {
			if s := seen.find(y.key); s.inBefore == 1 && s.inAfter == 1 && y.role == ordinary && p.difference(xs[s.before], y) == "" {
				p.pair(xs[s.before], y)
			}
		}
	}
}

// appendUnpaired also gives those nodes their hashes.
func appendUnpaired(list []*node, nodes []node) []*node {
	for i := range nodes {
		if n := &nodes[i]; !n.kept && n.origin == nil {
			n.shape, n.key = hashes(n.in)
			list = append(list, n)
		}
	}
	return list
}

// candidates lists the instructions of before that are not yet paired in their
// region, under each way of looking one up.
type candidates map[lookup][]*node

type lookup struct {
	hash   uint64
	region regionID
}

const anyRegion regionID = -1

// lookups go from the most telling to the least.
func lookups(n *node) [3]lookup {
	return [...]lookup{{n.key, n.region}, {n.shape, n.region}, {n.key, anyRegion}}
}

func (p *proof) indexCandidates() candidates {
	index := candidates{}
	for i := range p.before.nodes {
		if x := &p.before.nodes[i]; x.role == ordinary && !x.kept {
			for _, by := range lookups(x) {
				index[by] = append(index[by], x)
			}
		}
	}
	return index
}

// pairUnread pairs an instruction with the last candidate that is free. Callers go
// backward, so that readers come first and like instructions keep their order.
func (p *proof) pairUnread(y *node, index candidates) {
	for rank, by := range lookups(y) {
		list := index[by]
		for len(list) > 0 && (list[len(list)-1].kept || rank > 0 && list[len(list)-1].used) {
			list = list[:len(list)-1]
		}
		if len(list) == 0 {
			delete(index, by)
			continue
		}
		index[by] = list
		if x := list[len(list)-1]; p.difference(x, y) == "" {
			p.pair(x, y)
			return
		}
	}
	// A reader that expected something else has said more than can be said here.
	if !y.misread {
		p.rejectAs(gradeUnpaired(y), y, "the original has no such instruction in this region")
	}
}
