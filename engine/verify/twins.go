package verify

// Most instructions of an edited clone are just as they were, but for their place. Decoding
// and pairing are half of the proof, so such an instruction takes over what was decoded for its
// twin in before: the same locations, and the same room for the values that it reads. The twin
// is also the first guess at its origin, which is then checked like any other.

import (
	"slices"
	"strings"

	"github.com/occubench/occubench/internal/mir"
)

// twins finds the instructions of before by their line.
type twins struct {
	*code
	firstLine int32
	byLine    []int32 // the index of a node plus one, or 0 once it is taken
	sameKinds bool    // no register has another class in after
}

// newTwins returns nil unless after is a clone that still numbers its registers as before does.
func newTwins(before *code, after *mir.Function) *twins {
	if before == nil || !after.IsCloneOf(before.function) || len(before.nodes) == 0 || len(after.Regs) < len(before.function.Regs) {
		return nil
	}
	t := &twins{code: before, firstLine: before.nodes[0].in.Line, sameKinds: true}
	for _, r := range before.named {
		was, is := &before.function.Regs[r], &after.Regs[r]
		if was.Name != is.Name || was.Facts.Bits != is.Facts.Bits {
			return nil
		}
		t.sameKinds = t.sameKinds && was.RegKind == is.RegKind
	}
	t.byLine = make([]int32, max(0, before.nodes[len(before.nodes)-1].in.Line-t.firstLine+1))
	for i := range before.nodes {
		if at := before.nodes[i].in.Line - t.firstLine; at >= 0 && int(at) < len(t.byLine) {
			t.byLine[at] = int32(i) + 1
		}
	}
	return t
}

// take returns the node of before that an instruction of after is equal to in every part, or nil.
func (t *twins) take(in *mir.Instr, after *mir.Function) *node {
	if t == nil || in.Line < t.firstLine || int(in.Line-t.firstLine) >= len(t.byLine) || t.byLine[in.Line-t.firstLine] == 0 {
		return nil
	}
	twin := &t.nodes[t.byLine[in.Line-t.firstLine]-1]
	old := twin.in
	switch {
	case old.Opcode != in.Opcode, old.Facts != in.Facts, old.Flags != in.Flags, old.Memory != in.Memory, old.Results != in.Results,
		old.Bundled() != nil, in.Bundled() != nil, !slices.Equal(old.Operands, in.Operands),
		strings.HasPrefix(in.Opcode, "SI_SPILL_"): // its role depends on the slots of its side
		return nil
	}
	for i := 0; !t.sameKinds && i < len(in.Operands); i++ {
		if op := &in.Operands[i]; op.Kind == mir.Virtual && t.function.Regs[op.Reg].RegKind != after.Regs[op.Reg].RegKind {
			return nil
		}
	}
	t.byLine[in.Line-t.firstLine] = 0
	return twin
}

// inherit gives after the locations that before has given out, so that twins can share them.
func (c *code) inherit(before *code) {
	copy(c.registers, before.registers)
	c.named, c.locations, c.inherited = slices.Clip(before.named), before.locations, before
	c.hasHalves, c.hasUntracked, c.hasSchedulingBarriers = before.hasHalves, before.hasUntracked, before.hasSchedulingBarriers
}

func (n *node) becomeTwinOf(twin *node) {
	n.in, n.accesses, n.role, n.effect = twin.in, twin.accesses, twin.role, twin.effect
	n.kills, n.physical, n.twin = twin.kills, twin.physical, twin.index+1
}

// pairTwins pairs those that have kept their region.
func (p *proof) pairTwins() {
	for i := range p.after.nodes {
		if y := &p.after.nodes[i]; y.twin != 0 && y.needsOrigin() && p.before.nodes[y.twin-1].region == y.region {
			p.pair(&p.before.nodes[y.twin-1], y)
		}
	}
}
