package verify

// This file is the part of a review that judges two accesses which changed order, and which
// the proof cannot tell apart. LLVM knows more than the proof does. It follows each pointer
// of the IR to its variable, and beyond that asks alias analysis. The first is repeated here.
// The second cannot be, so such a pair is left to the caller as [MayAlias].

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/occubench/occubench/internal/ir"
	"github.com/occubench/occubench/internal/mir"
)

// gradeOverlap judges two accesses of before that are not shown to be apart.
func (p *proof) gradeOverlap(a, b *node) Kind {
	if !p.reviewing {
		return MayAlias
	}
	as, bs := (&touch{node: a}).memory(), (&touch{node: b}).memory()
	switch {
	case inSeparateUnits(a.in, b.in) || inSeparateUnits(b.in, a.in), p.before.apartInLDS(a, b):
		return harmless
	case len(as) != 1 || len(bs) != 1:
		return MayOverlap
	}
	x, y := as[0], bs[0]
	fromA, plainA := p.before.addressOf(a)
	fromB, plainB := p.before.addressOf(b)
	sized := x.Bits > 0 && y.Bits > 0
	switch {
	case sized && x.Pointer == y.Pointer && namesOneObject(x.Pointer):
		return Wrong
	case sized && plainA && plainB && fromA.mode == fromB.mode && slices.Equal(fromA.base, fromB.base):
		return Wrong
	case p.before.mayShareBase(a, b) && p.before.mayShareBase(b, a), x.Pointer == y.Pointer && x.Pointer != "":
		return MayOverlap // LLVM compares the offsets of more kinds of access than we do
	case x.Pointer == "" || y.Pointer == "":
		return Wrong // there is nothing that an analysis could go by
	}
	switch s, t := p.pointers.source(x.Pointer), p.pointers.source(y.Pointer); {
	case s == anywhere || t == anywhere || s == t && s != unfollowed:
		return MayAlias
	case s == unfollowed || t == unfollowed:
		return MayOverlap
	}
	return harmless
}

// inSeparateArguments reports whether two accesses of before go through different noalias arguments.
func (p *proof) inSeparateArguments(a, b *node) bool {
	if p.pointers.function == nil {
		return false
	}
	as, bs := (&touch{node: a}).memory(), (&touch{node: b}).memory()
	if len(as) != 1 || len(bs) != 1 {
		return false
	}
	s, t := p.pointers.source(as[0].Pointer), p.pointers.source(bs[0].Pointer)
	return s != t && s[0] == '%' && t[0] == '%' && p.pointers.function.IsNoAlias(s) && p.pointers.function.IsNoAlias(t)
}

// inSeparateUnits goes by the opcodes, for memory operands that name no address space.
func inSeparateUnits(a, b *mir.Instr) bool {
	if copiesIntoLDS(a) || copiesIntoLDS(b) {
		return false
	}
	return a.Has(mir.LDS) && b.Has(mir.VMEM|mir.SMEM) && !strings.HasPrefix(b.Opcode, "FLAT_") ||
		strings.HasPrefix(a.Opcode, "SCRATCH_") && hasAnyPrefix(b.Opcode, "GLOBAL_", "BUFFER_")
}

var ldsAccess = regexp.MustCompile(`^DS_(?:READ|WRITE)(2|2ST64)?_[BUI](\d+)(?:_gfx9)?$`)

// ldsParts returns the base of a plain or paired access to LDS, its offsets, and the bits at each.
func (c *code) ldsParts(n *node) (base []valueID, offsets []int64, bits int) {
	form := ldsAccess.FindStringSubmatch(n.in.Opcode)
	first := slices.IndexFunc(n.in.Operands, func(op mir.Operand) bool { return op.Kind == mir.Immediate })
	if form == nil || first <= int(n.in.Results) || len(n.accesses) < first {
		return nil, nil, 0
	}
	bits, _ = strconv.Atoi(form[2]) // it is digits
	base = c.valuesRead(&n.accesses[n.in.Results])
	offset, _ := immediate(n.in, first)
	if form[1] == "" {
		return base, []int64{offset}, bits
	}
	second, _ := immediate(n.in, first+1)
	stride := int64(bits / 8)
	if form[1] == "2ST64" {
		stride *= 64
	}
	return base, []int64{offset * stride, second * stride}, bits
}

// apartInLDS reports whether two accesses add separate offsets to one base.
func (c *code) apartInLDS(a, b *node) bool {
	baseA, offsetsA, bitsA := c.ldsParts(a)
	baseB, offsetsB, bitsB := c.ldsParts(b)
	for _, x := range offsetsA {
		if slices.ContainsFunc(offsetsB, func(y int64) bool { return !apart(x, bitsA, y, bitsB) }) {
			return false
		}
	}
	return len(baseA) > 0 && slices.Equal(baseA, baseB)
}

// mayShareBase reports whether b has all the inputs of a, but for immediates and the data of a store.
func (c *code) mayShareBase(a, b *node) bool {
	unmatched := 0
	for i := range a.accesses {
		x := &a.accesses[i]
		same := func(y access) bool { return slices.Equal(c.valuesRead(x), c.valuesRead(&y)) }
		if !x.op.Is(mir.Implicit|mir.Def) && !slices.ContainsFunc(b.accesses, same) {
			unmatched++
		}
	}
	for _, op := range a.in.Operands {
		if op.Kind == mir.Other && !slices.Contains(b.in.Operands, op) {
			return false
		}
	}
	data := 0
	if a.in.Has(mir.MayStore) {
		data = 1
	}
	if strings.Contains(a.in.Opcode, "WRITE2") {
		data = 2
	}
	return unmatched <= data
}

// pointers follows the pointers of a function of the IR to the variables that they point into.
type pointers struct {
	function    *ir.Function      // nil if the file embeds none
	definitions map[string]string // what follows "%name = "; nil until it is needed
}

// What a pointer comes from, if that is no variable.
const (
	anywhere   = "anywhere"   // it is loaded or passed in
	unfollowed = "unfollowed" // it is a PHI, for example
)

var firstPointer = regexp.MustCompile(`(?:ptr|\*|\)) ([%@](?:"[^"]*"|[\w.$-]+))`)

// source returns the variable behind the pointer of a memory operand.
func (p *pointers) source(pointer string) string {
	if strings.HasPrefix(pointer, "@") {
		return pointer
	}
	name, inIR := strings.CutPrefix(pointer, "%ir.")
	if !inIR || p.function == nil {
		return unfollowed
	}
	if p.definitions == nil {
		p.definitions = map[string]string{}
		for line := range strings.Lines(p.function.Body) {
			result, definition, _ := strings.Cut(strings.TrimSpace(line), " = ")
			p.definitions[result] = definition
		}
	}
	name = "%" + name
	for range len(p.definitions) + 1 { // a bound, since unreachable code may define a value by itself
		definition, defined := p.definitions[name]
		operation, _, _ := strings.Cut(definition, " ")
		base := firstPointer.FindStringSubmatch(definition)
		switch {
		case name[0] == '@', operation == "alloca", !defined && p.function.IsNoAlias(name):
			return name
		case !defined, operation == "load":
			return anywhere
		case base == nil || operation != "getelementptr" && operation != "bitcast" && operation != "addrspacecast":
			return unfollowed
		}
		name = base[1]
	}
	return unfollowed
}
