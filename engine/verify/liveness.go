package verify

import (
	"cmp"
	"slices"

	"github.com/occubench/occubench/internal/mir"
)

// checkPhysicalResults requires each region to leave the same in physical registers.
// Callers, callees and the hardware read them without an operand that says so. That
// is never true of SCC and VCC, which are free to change after their last reader.
func (p *proof) checkPhysicalResults() {
	var lastWriter [mir.UnitCount]*node
	var settledIn [mir.UnitCount]regionID
	for r := range p.before.regions {
		ys := p.after.regions[r].nodes
		for i := range ys {
			if !ys[i].physical {
				continue
			}
			for _, a := range ys[i].accesses {
				for at := a.writes.first; a.op.Kind == mir.Physical && at < a.writes.end; at++ {
					lastWriter[at] = &ys[i]
				}
			}
		}
		xs := p.before.regions[r].nodes
		for i := len(xs) - 1; i >= 0; i-- {
			x := &xs[i]
			if !x.physical {
				continue
			}
			for _, a := range x.accesses {
				if isCondition(a.writes) {
					continue
				}
				for at := a.writes.first; a.op.Kind == mir.Physical && at < a.writes.end; at++ {
					y := lastWriter[at]
					if settledIn[at] != x.region && !a.op.Is(mir.Dead) && x.kept && y != nil && y.origin != x {
						p.rejectAs(otherValue, y, "it is the last in its region to write %s, which in the original is line %d", a.op.Name(), x.line())
					}
					settledIn[at] = x.region
				}
			}
		}
	}
}

func isCondition(s span) bool {
	return s.first >= location(mir.VCCUnit) && s.end <= location(mir.SCCUnit)+1
}

// operandAt is an operand of an instruction, by the index of its access.
type operandAt struct {
	node   *node
	access int
}

func (o operandAt) op() *mir.Operand { return o.node.accesses[o.access].op }

// checkPartialDefinitions requires undef on a definition that begins a register.
// Where the flag is set in error, a reader of the other lanes is rejected.
func (p *proof) checkPartialDefinitions() {
	found := p.after.extensionsOfNothing(p.graph)
	if len(found) == 0 {
		return
	}
	excused := map[string]bool{}
	for _, o := range p.before.extensionsOfNothing(p.graph) {
		excused[o.op().Name()] = true
	}
	for _, o := range found {
		if name := o.op().Name(); !excused[name] {
			p.reject(o.node, "it defines part of %s without undef, but the rest may not be defined", name)
		}
	}
}

func (c *code) extensionsOfNothing(g *graph) (found []operandAt) {
	unset := make([]bool, len(c.values))
	for at := range c.locations {
		unset[at] = true
	}
	for _, b := range g.order {
		for _, m := range c.merges[b] {
			incoming := c.incoming[c.values[m.value].index:][:len(g.blocks[b].preds)]
			unset[m.value] = slices.ContainsFunc(incoming, func(id valueID) bool { return unset[id] })
		}
	}
	for i := range c.nodes {
		for j := range c.nodes[i].accesses {
			if a := &c.nodes[i].accesses[j]; a.extends && unset[c.read[a.values]] {
				found = append(found, operandAt{&c.nodes[i], j})
			}
		}
	}
	return found
}

// checkKills rejects the killed flags that are false, unless they already were.
func (p *proof) checkKills() {
	found := p.after.falseKills(p.graph)
	if len(found) == 0 {
		return
	}
	excused := map[operandAt]bool{}
	for _, o := range p.before.falseKills(p.graph) {
		excused[o] = true
	}
	for _, o := range found {
		if !excused[operandAt{o.node.origin, o.access}] {
			p.rejectAs(harmless, o.node, "%s is marked killed, but is read later", o.op().Name())
		}
	}
}

// kill is the end that a killed flag claims for a location's value.
type kill struct {
	operandAt
	location location
}

func (c *code) falseKills(g *graph) (found []operandAt) {
	var kills, atExit []kill
	open := make([]int32, c.locations) // 1 + the index of the kill that no write has followed
	for b, block := range c.blocks {
		start := len(kills)
		read := func(s span) {
			for at := s.first; at < s.end; at++ {
				if int(open[at]) > start {
					found, open[at] = append(found, kills[open[at]-1].operandAt), 0
				}
			}
		}
		for i := range block.nodes {
			n := &block.nodes[i]
			for j := 0; j < len(n.accesses) && len(kills) > start; j++ {
				if a := &n.accesses[j]; a.from == root {
					read(a.reads)
				}
			}
			for j := 0; j < len(n.accesses) && n.kills; j++ {
				a := &n.accesses[j]
				if !a.op.Is(mir.Killed) || a.from != root || a.reads.len() == 0 {
					continue
				}
				s := a.reads
				if a.op.Kind == mir.Virtual {
					s = c.registers[a.op.Reg]
				}
				for at := s.first; at < s.end; at++ {
					if int(open[at]) <= start {
						kills = append(kills, kill{operandAt{n, j}, at})
						open[at] = int32(len(kills))
					}
				}
			}
			for j := 0; j < len(n.accesses) && len(kills) > start; j++ {
				for s := c.clobbers(&n.accesses[j]); s.first < s.end; s.first++ {
					open[s.first] = 0
				}
			}
		}
		for _, input := range c.phiInputs[b] {
			read(input.reads)
		}
		for i := start; i < len(kills); i++ {
			if at := kills[i].location; int(open[at]) == i+1 && c.readers.newest(at) != root {
				atExit = append(atExit, kills[i])
			}
		}
	}
	return append(found, c.liveAtExit(g, atExit)...)
}

// liveAtExit returns the kills whose location a later block reads.
func (c *code) liveAtExit(g *graph, kills []kill) (found []operandAt) {
	slices.SortStableFunc(kills, func(a, b kill) int { return cmp.Compare(a.location, b.location) })
	// Each holds 1 + the location that it was last true of, so that none needs clearing.
	liveOut, writes := make([]location, len(g.blocks)), make([]location, len(g.blocks))
	var work []blockID
	for i, k := range kills {
		stamp := k.location + 1
		if i == 0 || k.location != kills[i-1].location {
			for b := range c.writers.all(k.location) {
				writes[b] = stamp
			}
			work = slices.AppendSeq(work, c.readers.all(k.location))
		}
		for len(work) > 0 {
			b := work[len(work)-1]
			work = work[:len(work)-1]
			for _, pred := range g.blocks[b].preds {
				if liveOut[pred] != stamp && writes[pred] != stamp {
					work = append(work, pred)
				}
				liveOut[pred] = stamp
			}
		}
		if liveOut[k.node.block] == stamp {
			found = append(found, k.operandAt)
		}
	}
	return found
}
