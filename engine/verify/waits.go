package verify

// This file holds a schedule to the waits that its author wrote.
//
// llc inserts the waits and no-ops that its own instructions need, but cannot see into
// inline assembly. There the author waits by hand:
//
//	INLINEASM &"global_load_dword $0, $1, off", def %1, %0
//	INLINEASM &"s_waitcnt vmcnt(0)"
//	%2 = V_NOT_B32 %1
//
// No operand ties the V_NOT to the wait, yet %1 arrives only there. So a register that
// assembly writes is pending, and so is a copy of one. What names a pending register may not
// rise above a wait, and the register may not be spilled. A wait such as vmcnt(2) counts
// accesses, so those keep their side of it too.
//
// Assembly that waits for its own loads leaves nothing pending. Any other result counts as
// pending wherever some load of assembly may be in flight. Only a wait for zero, in assembly,
// is known to end that, since it takes a count to know what another wait settles.

import (
	"slices"
	"strings"

	"github.com/occubench/occubench/internal/mir"
)

// delay is a set of the reasons for which a result may be late.
type delay uint8

const (
	inFlight delay = 1 << iota // it comes from memory, and needs a wait on a counter
	hazard                     // it needs some cycles to pass, as no-ops see to
)

// assemblyText returns the text of inline assembly in lower case, and "" for other instructions.
func assemblyText(in *mir.Instr) string {
	if !strings.HasPrefix(in.Opcode, "INLINEASM") || len(in.Operands) == 0 {
		return ""
	}
	return strings.ToLower(strings.Trim(in.Operands[0].Text, `&" `))
}

func containsAny(text string, words ...string) bool {
	return text != "" && slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}

// waitsFor returns the delays that an instruction may be there to sit out.
func waitsFor(bundle *mir.Instr) (d delay) {
	for in := range members(bundle) {
		text := assemblyText(in)
		if strings.HasPrefix(in.Opcode, "S_WAIT") || containsAny(text, "s_wait") {
			d |= inFlight
		}
		if hasAnyPrefix(in.Opcode, "S_NOP", "V_NOP", "S_WAITCNT_DEPCTR") || containsAny(text, "_nop", "depctr", "s_wait_alu") {
			d |= hazard
		}
	}
	return d
}

// delayOf returns the delays of an instruction that llc does not know of. Any assembly may have
// a hazard with the code ahead of it, even if its results have none.
func delayOf(bundle *mir.Instr) (d delay) {
	for in := range members(bundle) {
		if assemblyText(in) != "" {
			d |= hazard | delayOfResults(in)
		}
	}
	return d
}

// delayOfResults returns the delays that outlast an instruction, and that llc does not know of.
func delayOfResults(bundle *mir.Instr) (d delay) {
	for in := range members(bundle) {
		switch a := readAssembly(assemblyText(in)); {
		case a.leaves != 0:
			d |= inFlight | hazard
		case a.computes:
			d |= hazard
		}
	}
	return d
}

// copiesIntoLDS reports whether an instruction has no register by which llc could follow its result.
func copiesIntoLDS(in *mir.Instr) bool {
	return in.Has(mir.VMEM) && strings.Contains(in.Opcode, "_LDS")
}

// passesOn reports whether a result may be the very register that an input was.
func passesOn(in *mir.Instr) bool {
	switch in.Opcode {
	case "COPY", "PHI", "REG_SEQUENCE", "INSERT_SUBREG", "EXTRACT_SUBREG", "SUBREG_TO_REG":
		return true
	}
	if in.Opcode != "INLINEASM" {
		return false
	}
	// Assembly may also leave a tied operand as it was.
	return assemblyText(in) == "" || slices.ContainsFunc(in.Operands, func(op mir.Operand) bool { return op.Kind == mir.Virtual && tie(&op) != "" })
}

// pending holds the delays of each location.
type pending []delay

func (c *code) findPending() pending {
	found := make(pending, c.locations)
	var copies []*node
	for i := range c.nodes {
		n := &c.nodes[i]
		found.mark(n, delayOfResults(n.in))
		if passesOn(n.in) {
			copies = append(copies, n)
		}
	}
	for changed := true; changed; {
		changed = false
		for _, n := range copies {
			changed = found.mark(n, found.of(n)) || changed
		}
	}
	return found
}

// mark adds delays to the results of a node, and reports whether any is new. The special
// registers are left out, since assembly names them only as clobbered.
func (p pending) mark(n *node, d delay) (changed bool) {
	for _, a := range n.accesses {
		for at := max(a.writes.first, location(mir.SGPRUnits)); at < a.writes.end; at++ {
			changed = changed || d&^p[at] != 0
			p[at] |= d
		}
	}
	return changed
}

// of returns the delays of all that a node reads or writes.
func (p pending) of(n *node) (d delay) {
	for _, a := range n.accesses {
		for _, s := range [...]span{a.reads, a.writes} {
			for at := s.first; at < s.end && !(a.extends && s == a.reads); at++ {
				d |= p[at]
			}
		}
	}
	return d
}

// findInFlight returns, for each node, the counters on which assembly may have accesses as it starts.
func (c *code) findInFlight(g *graph) []counters {
	steps := make([]assembly, len(c.nodes))
	for i := range c.nodes {
		for in := range members(c.nodes[i].in) {
			a := readAssembly(assemblyText(in))
			steps[i].drains, steps[i].leaves = steps[i].drains|a.drains, steps[i].leaves&^a.drains|a.leaves
		}
	}
	atNode, atEnd := make([]counters, len(c.nodes)), make([]counters, len(c.blocks))
	for changed := true; changed; {
		changed = false
		for b, block := range c.blocks {
			var busy counters
			for _, pred := range g.blocks[b].preds {
				busy |= atEnd[pred]
			}
			for i := range block.nodes {
				index := block.nodes[i].index
				atNode[index] = busy
				busy = busy&^steps[index].drains | steps[index].leaves
			}
			changed = changed || busy != atEnd[b]
			atEnd[b] = busy
		}
	}
	return atNode
}

func (c *code) waits(d delay) (list []*node) {
	for i := range c.nodes {
		if waitsFor(c.nodes[i].in)&d != 0 {
			list = append(list, &c.nodes[i])
		}
	}
	return list
}

// checkWaits rejects what has crossed a wait that may be there for it.
func (p *proof) checkWaits() {
	if !p.after.hasUntracked {
		return
	}
	late := p.after.findPending()
	for _, d := range [...]delay{inFlight, hazard} {
		old, now := p.before.waits(d), p.after.waits(d)
		if len(now) > 0 {
			p.checkWaitsFor(d, late, old, now)
		}
	}
	p.checkCountedOrder()
}

func (p *proof) checkWaitsFor(d delay, late pending, old, now []*node) {
	busy := p.after.findInFlight(p.graph)
	for i := range p.after.nodes {
		y := &p.after.nodes[i]
		arrived := d == inFlight && busy[i] == 0
		if y.role == save && late.of(y)&d != 0 {
			p.rejectAs(Wrong, y, "it saves %s, which inline assembly may not have delivered yet", y.accesses[0].op.Name())
		}
		if y.origin == nil || y.origin.block != y.block {
			continue
		}
		switch wait := crossing(y, old, now); {
		case wait == nil:
		case delayOf(y.in)&d != 0:
			p.rejectAs(Wrong, y, "it has crossed the wait at line %d, which may be there for it", wait.line())
		case y.index < wait.index && !arrived && late.of(y)&d != 0:
			p.rejectAs(Wrong, y, "it has passed the wait at line %d, before which a result of inline assembly may not have arrived", wait.line())
		}
	}
}

// checkCountedOrder keeps what the counters of a wait count in its order against the waits,
// and against the accesses that llc does not follow. Scalar loads return in any order, so
// no count can rest on them.
func (p *proof) checkCountedOrder() {
	if len(p.after.waits(inFlight)) == 0 {
		return
	}
	isUntracked := func(n *node) bool { return delayOf(n.in)&inFlight != 0 || copiesIntoLDS(n.in) }
	anchors := func(c *code) (list []*node) {
		for i := range c.nodes {
			if n := &c.nodes[i]; isUntracked(n) || waitsFor(n.in)&inFlight != 0 {
				list = append(list, n)
			}
		}
		return list
	}
	old, now := anchors(p.before), anchors(p.after)
	if !slices.ContainsFunc(now, isUntracked) {
		return
	}
	sharesCounter := mir.VMEM
	if slices.ContainsFunc(now, func(n *node) bool { return delayOf(n.in)&inFlight != 0 }) {
		sharesCounter |= mir.LDS
	}
	for i := range p.after.nodes {
		y := &p.after.nodes[i]
		// The order of an access with an effect is that of memory, which is checked on its own.
		counted := y.effect == pure && (y.in.Has(sharesCounter) || isUntracked(y))
		if !counted || y.origin == nil {
			continue
		}
		if y.origin.block != y.block {
			p.reject(y, "it left its block, but a hand-written wait may count it")
		} else if other := crossing(y, old, now); other != nil {
			p.rejectAs(Wrong, y, "it has crossed line %d, and a hand-written wait may count on their order", other.line())
		}
	}
}
