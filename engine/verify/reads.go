package verify

import (
	"fmt"
	"slices"

	"github.com/occubench/occubench/internal/mir"
)

// demand says in which lanes a vector value must be right: those that are active
// in the region of that number, or else one of the constants.
type demand regionID

const (
	definedLanes demand = -1 - iota // all in which the original was ever computed
	allLanes                        // also those that were not active then
)

// claim is that a value of before and one of after are equal.
type claim struct {
	before, after valueID
	lanes         demand
}

// reading is an operand of after that is being checked.
type reading struct {
	*proof
	reader  *node
	access  *access
	pending []claim
}

// checkOperands compares what a paired instruction reads with what its origin does.
func (p *proof) checkOperands(y *node) {
	p.checkSharedRegisters(y)
	for i := range y.accesses {
		xa, ya := &y.origin.accesses[i], &y.accesses[i]
		switch {
		case xa.extends || ya.extends:
			continue
		case xa.reads.len() != ya.reads.len():
			p.reject(y, "the undef flag of %s has changed", ya.op.Name())
			continue
		case y.moved() && isImplicitExec(ya) && y.isVector():
			continue // its readers decide whether the new EXEC will do
		}
		expected := p.before.valuesRead(xa)
		for part, found := range p.after.valuesRead(ya) {
			if p.isPlainlySame(expected[part], found) {
				continue
			}
			if r := (reading{proof: p, reader: y, access: ya}); !r.prove(claim{expected[part], found, r.demand()}) {
				break
			}
		}
	}
}

// isPlainlySame settles most claims at once: those on a live result of an instruction that
// has kept its region. It is true only where [reading.sameResult] would be.
func (p *proof) isPlainlySame(before, after valueID) bool {
	x, y := &p.before.values[before], &p.after.values[after]
	if x.kind != result || y.kind != result || x.index != y.index || x.part != y.part {
		return false
	}
	writer := &p.after.nodes[y.node]
	return writer.origin == &p.before.nodes[x.node] && !writer.moved() && !writer.isSpillCode() && !writer.accesses[y.index].op.Is(mir.Dead)
}

func isImplicitExec(a *access) bool { return a.reads.isExec() && a.op.Is(mir.Implicit) }

func (r *reading) demand() demand {
	switch {
	case !r.access.vector:
		return definedLanes
	case r.access.from != root:
		return demand(r.after.blocks[r.access.from].body)
	case readsOtherLanes(r.reader.in):
		return allLanes
	}
	return demand(r.reader.region)
}

// prove establishes a claim and all that it rests on, or records a fault.
func (r *reading) prove(c claim) bool {
	if x, y := r.before.values[c.before], r.after.values[c.after]; x.kind == initial || x.kind == undefined {
		// Any value would do, but not a change in whether the register is defined at all.
		switch {
		case x.kind == undefined && y.kind == initial,
			x.kind == initial && y.kind == result && !r.after.nodes[y.node].isSpillCode(),
			x.kind == initial && y.kind == initial && r.before.nameOf(location(c.before)) != r.after.nameOf(location(c.after)):
			return r.mismatch(c)
		}
	} else if x.kind == result && r.isAssumedRead() {
		if _, def := r.before.writer(x); def.op.Is(mir.Dead) {
			return true
		}
	}
	for r.reduce(c) {
		if len(r.pending) == 0 {
			return true
		}
		c, r.pending = r.pending[len(r.pending)-1], r.pending[:len(r.pending)-1]
	}
	return false
}

// isAssumedRead reports whether the operand is one that an unknown opcode was given.
func (r *reading) isAssumedRead() bool {
	for i := range unknownOperands {
		if r.access.op == &unknownOperands[i] {
			return true
		}
	}
	return false
}

// reduce settles a claim, or replaces it by claims about earlier values.
func (r *reading) reduce(c claim) bool {
	x, y := r.before.values[c.before], r.after.values[c.after]
	switch {
	case x.kind == undefined || x.kind == initial && location(c.before) >= location(mir.UnitCount):
		return true
	case y.kind == result && r.after.nodes[y.node].isSpillCode():
		return r.throughSpillCode(c)
	case x.kind == merge && y.kind == merge && x.block == y.block:
		r.alongEdges(c, x.block, true, true)
	case y.kind == merge && r.graph.strictlyDominates(x.block, y.block):
		r.alongEdges(c, y.block, false, true)
	case x.kind == merge && r.graph.strictlyDominates(y.block, x.block):
		r.alongEdges(c, x.block, true, false)
	case x.kind == result && y.kind == result:
		return r.sameResult(c)
	case x.kind != initial || c.before != c.after:
		return r.mismatch(c)
	}
	return true
}

// alongEdges splits a claim over the edges into a block, where one or both of its
// values merge. Meeting the claim again around a loop proves it by induction.
func (r *reading) alongEdges(c claim, block blockID, splitBefore, splitAfter bool) {
	lanesOn := func(blockID) demand { return c.lanes }
	if splitAfter && c.lanes >= 0 && !r.mayLackLanes[c.after] {
		c.lanes = definedLanes // asking for more costs nothing here, and saves following masks
	} else if splitAfter && c.lanes >= 0 {
		c.lanes, lanesOn = r.demandOnEdges(block, c.lanes)
	}
	if r.assumed[c] {
		return
	}
	r.assumed[c] = true
	for edge, pred := range r.graph.blocks[block].preds {
		next := claim{c.before, c.after, lanesOn(pred)}
		if splitBefore {
			next.before = r.before.incoming[int(r.before.values[c.before].index)+edge]
		}
		if splitAfter {
			next.after = r.after.incoming[int(r.after.values[c.after].index)+edge]
		}
		r.pending = append(r.pending, next)
	}
}

// findMergesOfMovedValues marks the merges that may carry a vector value which was not
// computed in its old region. It is only a shortcut: the others get a stricter demand.
func (p *proof) findMergesOfMovedValues() {
	c := p.after
	p.mayLackLanes = make([]bool, len(c.values))
	suspect := func(id valueID) bool {
		if c.values[id].kind != result {
			return p.mayLackLanes[id]
		}
		n, def := c.writer(c.values[id])
		return def.vector && (n.origin == nil || n.moved())
	}
	for changed := true; changed; {
		changed = false
		for _, b := range p.graph.order {
			for _, m := range c.merges[b] {
				if !p.mayLackLanes[m.value] && slices.ContainsFunc(c.incoming[c.values[m.value].index:][:len(p.graph.blocks[b].preds)], suspect) {
					p.mayLackLanes[m.value], changed = true, true
				}
			}
		}
	}
}

// demandOnEdges widens a demand at a block to one that all its readers can share,
// and divides that among the predecessors.
func (p *proof) demandOnEdges(block blockID, lanes demand) (demand, func(pred blockID) demand) {
	blocks, head := p.after.blocks, p.graph.blocks[block].idom
	switch {
	case p.masks.covers(blocks[block].first, lanes):
		// Lanes that are active on entry were so at the end of the edge.
		return demand(blocks[block].first), func(pred blockID) demand { return demand(blocks[pred].last) }
	case p.graph.joinsOneArm(block) && p.masks.covers(blocks[head].body, lanes):
		// The join of an if: each lane of the head either entered the arm or waited.
		return demand(blocks[head].body), func(pred blockID) demand {
			if pred == head {
				return demand(blocks[head].body)
			}
			return demand(blocks[head].last)
		}
	}
	return definedLanes, func(blockID) demand { return definedLanes }
}

func (r *reading) sameResult(c claim) bool {
	xv, yv := r.before.values[c.before], r.after.values[c.after]
	x, xa := r.before.writer(xv)
	y, ya := r.after.writer(yv)
	if xv.index != yv.index || xv.part != yv.part {
		return r.mismatch(c)
	}
	if y.needsOrigin() && x.role == ordinary && r.difference(x, y) == "" {
		r.pair(x, y)
	}
	switch {
	case y.origin != x:
		return r.mismatch(c)
	case ya.op.Is(mir.Dead) && !xa.op.Is(mir.Dead):
		return r.readsDead(y, ya)
	case !y.moved() || !y.isVector():
		return true
	case !ya.vector:
		r.rejectAs(r.gradeLaneBits(y), y, "it left its region, but %s has a bit for each lane and so depends on EXEC", ya.op.Name())
		return r.reviewing
	}
	return r.checkLanes(y, "computed", c.lanes)
}

func (r *reading) readsDead(writer *node, def *access) bool {
	r.reject(writer, "%s is marked dead, but line %d reads it", def.op.Name(), r.reader.line())
	return false
}

// checkLanes requires that a vector instruction in a new place serves the reader.
func (r *reading) checkLanes(n *node, verb string, lanes demand) bool {
	switch name := r.access.op.Name(); {
	case lanes == allLanes:
		r.rejectAs(r.gradeLanes(n), n, "only active lanes are %s here, but line %d reads %s across lanes", verb, r.reader.line(), name)
	case lanes == definedLanes || !r.masks.covers(n.region, lanes):
		r.rejectAs(r.gradeLanes(n), n, "it is %s under an EXEC that may lack lanes in which line %d reads %s", verb, r.reader.line(), name)
	default:
		return true
	}
	return r.reviewing // the fault may be harmless, so the rest of the claim still has to hold
}

func (r *reading) mismatch(c claim) bool {
	if xv, yv := r.before.values[c.before], r.after.values[c.after]; yv.kind == result {
		y, _ := r.after.writer(yv)
		y.misread = true
		if xv.kind == result && y.needsOrigin() {
			if x, _ := r.before.writer(xv); !x.used && r.difference(x, y) != "" {
				kind := Rewritten
				if x.in.Opcode == y.in.Opcode && len(x.in.Operands) == len(y.in.Operands) && x.shape != y.shape {
					kind, x.used = otherValue, r.reviewing // it is changed, and not lost
				}
				r.rejectAs(kind, y, "it differs in %s from line %d of the original", r.difference(x, y), x.line())
			}
		}
	}
	r.rejectAs(otherValue, r.reader, "%s holds %s, but in the original it holds %s",
		r.access.op.Name(), r.after.describeValue(c.after), r.before.describeValue(c.before))
	return false
}

func (c *code) describeValue(id valueID) string {
	switch v := c.values[id]; {
	case v.kind == result:
		n, def := c.writer(v)
		return fmt.Sprintf("what line %d writes to %s", n.line(), def.op.Name())
	case v.kind == merge:
		return fmt.Sprintf("a value that depends on the way into bb.%d", c.function.Blocks[v.block-1].Number)
	case v.kind == initial && location(id) < location(mir.UnitCount):
		return "its value on entry"
	}
	return "no defined value"
}

// nameOf returns the name of the virtual register that has a location, if any.
func (c *code) nameOf(at location) string {
	i, _ := slices.BinarySearchFunc(c.named, at+1, func(r mir.Reg, end location) int { return int(c.registers[r].end - end) })
	if i == len(c.named) || at < c.registers[c.named[i]].first {
		return ""
	}
	return c.function.Regs[c.named[i]].Name
}
