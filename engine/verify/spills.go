package verify

// This file judges new spill code. SI_SPILL_*_SAVE and _RESTORE on a new spill slot count as copies. The
// opcode, register and slot must agree in bank and size, and the same places are barred as for a move. A
// vector save or reload must be in the region that defines the value it copies, or have an EXEC that covers
// its readers'.
//
// Nothing that is reloaded to a vector register may be read across lanes, except by a matrix instruction where
// the spill code has the EXEC that the function started with. Nor may it lead to a value that is computed in
// whole waves or quads. Nor may a reloaded scalar lead to such a value, if it comes from a vector
// instruction or from EXEC: llc finds that code by following registers, and loses the trail at a slot. In a
// function with helper lanes, this goes for the inputs of branches and vector stores too.

import (
	"slices"
	"strconv"
	"strings"

	"github.com/occubench/occubench/internal/mir"
	"github.com/occubench/occubench/targets"
)

// spillForm is what the opcode and the slot of new spill code say.
type spillForm struct {
	role role
	bank mir.Bank
	bits int
	slot *slot
}

var spillBanks = map[string]mir.Bank{"S": mir.SGPR, "V": mir.VGPR, "A": mir.AGPR, "AV": mir.AnyVector}

// spillFormOf recognises the save or restore of a virtual register in a new slot.
// Spill code that the original had is compared like any other instruction.
func spillFormOf(in *mir.Instr, slots map[int]*slot) (form spillForm, ok bool) {
	name, ok := strings.CutPrefix(in.Opcode, "SI_SPILL_")
	if !ok || len(in.Operands) < 2 || in.Operands[0].Kind != mir.Virtual {
		return form, false
	}
	kind, action, _ := strings.Cut(name, "_")
	bank := strings.TrimRight(kind, "0123456789")
	form.bank = spillBanks[bank]
	form.bits, _ = strconv.Atoi(kind[len(bank):])
	if id, ok := stackObject(in.Operands[1].Text); ok {
		form.slot = slots[id]
	}
	switch defines := in.Operands[0].Is(mir.Def); {
	case action == "SAVE" && !defines:
		form.role = save
	case action == "RESTORE" && defines:
		form.role = restore
	}
	return form, form.role != ordinary && form.bank != mir.NoBank && form.bits >= 32 && form.slot != nil
}

// stackObject returns the id in a text such as "%stack.3.name".
func stackObject(text string) (id int, ok bool) {
	rest, ok := strings.CutPrefix(text, "%stack.")
	digits, _, _ := strings.Cut(rest, ".")
	id, err := strconv.Atoi(digits)
	return id, ok && err == nil
}

// widestRegister is in bytes.
const widestRegister = 128

func (c *code) slotAccess(in *mir.Instr, form spillForm) access {
	if form.slot.span.len() == 0 {
		form.slot.span = c.allocate(min(max(form.slot.bytes, 4), widestRegister) / 4 * c.grain)
	}
	words := form.slot.span
	words.end = min(words.end, words.first+location(form.bits/32*c.grain))
	a := access{op: &in.Operands[1], vector: form.bank != mir.SGPR}
	if form.role == save {
		a.writes = words
	} else {
		a.reads = words
	}
	return a
}

// slot returns the access of spill code to its slot.
func (n *node) slot() *access { return &n.accesses[len(n.accesses)-1] }

// copied returns the value that spill code copies to a part of its destination.
func (c *code) copied(n *node, part int) valueID {
	source := &n.accesses[0]
	if n.role == restore {
		source = n.slot()
	}
	if part >= source.reads.len() {
		return c.undefinedValue()
	}
	return c.valuesRead(source)[part]
}

// checkSpillCode requires each save and restore to be a plain copy in a proper place.
func (p *proof) checkSpillCode(frame frame, target targets.Target) {
	base := "" // the register that vector slots are addressed from
	for i := range p.after.nodes {
		n := &p.after.nodes[i]
		if !n.isSpillCode() {
			continue
		}
		form, _ := spillFormOf(n.in, frame.slots)
		scalar, data, slotName := form.bank == mir.SGPR, &n.accesses[0], n.slot().op.Text
		bank, size := p.after.class(data.op.Reg).Bank, data.writes.len()
		if n.role == save {
			size = data.reads.len()
		}
		offset, hasOffset := immediate(n.in, 3)
		if !scalar && hasOffset && base == "" {
			base = n.in.Operands[2].Text
		}
		switch {
		case bank != form.bank && (form.bank != mir.AnyVector || !data.vector),
			size != form.bits/32*p.after.grain && (n.role == restore || !data.op.Is(mir.Undef)):
			p.reject(n, "the opcode does not fit the bank or size of %s", data.op.Name())
		case form.bank == mir.AGPR && target.AGPRs() == targets.NoAGPRs:
			p.reject(n, "%s has no AGPRs", target.Name())
		case form.slot.bytes < form.bits/8:
			p.reject(n, "%s is too small", slotName)
		case form.slot.scalar != scalar:
			p.reject(n, "the stack-id of %s does not fit the bank of %s", slotName, data.op.Name())
		case scalar && !frame.spillsScalar:
			p.reject(n, "the header does not set hasSpilledSGPRs")
		case !scalar && !frame.spillsVector:
			p.reject(n, "the header does not set hasSpilledVGPRs")
		case !scalar && (!hasOffset || offset != 0 || n.in.Operands[2].Kind != mir.Physical || n.in.Operands[2].Text != base):
			p.reject(n, "it does not address the start of %s", slotName)
		case slices.ContainsFunc(n.accesses[1:], func(a access) bool { return a.op.Is(mir.Def) }):
			p.reject(n, "it writes a register beyond what it copies")
		}
		p.checkPlace(n)
		p.spills = true
	}
}

// throughSpillCode turns a claim about a copy into one about what was copied.
func (r *reading) throughSpillCode(c claim) bool {
	v := r.after.values[c.after]
	n, def := r.after.writer(v)
	if def.op.Is(mir.Dead) {
		return r.readsDead(n, def)
	}
	c.after = r.after.copied(n, int(v.part))
	if def.vector && !r.copiesWholeTile(n) && (c.lanes == allLanes || !r.after.mirrors(n, c.after)) {
		verb := "reloaded"
		if n.role == save {
			verb = "saved"
		}
		if !r.checkLanes(n, verb, c.lanes) {
			return false
		}
	}
	r.pending = append(r.pending, c)
	return true
}

// copiesWholeTile reports whether spill code serves a matrix instruction, and runs with the EXEC
// that the function started with. Lanes that were off from the start hold no part of a tile.
func (r *reading) copiesWholeTile(n *node) bool {
	for _, mask := range r.after.regions[n.region].exec {
		if id := r.masks.source(mask); id < 0 || r.after.values[id].kind != initial {
			return false
		}
	}
	return kindsOf(r.reader.in) == kindMatrix
}

// mirrors reports whether spill code copies a value whenever it is defined, and in
// the same lanes. The copy is then as good as the definition, whoever reads it.
func (c *code) mirrors(n *node, id valueID) bool {
	v := c.values[id]
	if v.kind != result {
		return v.kind == undefined
	}
	writer, _ := c.writer(v)
	return writer.region == n.region && !writesOtherLanes(writer.in)
}
