package verify

import (
	"fmt"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/occubench/occubench/internal/mir"
)

// Hashes only propose pairs, so the seed has no bearing on a verdict.
var seed = maphash.MakeSeed()

func mix(hash uint64, text string) uint64 {
	word := uint64(len(text))
	if len(text) > 8 {
		word = maphash.String(seed, text)
	} else {
		for i := range len(text) {
			word = word<<8 | uint64(text[i])
		}
	}
	hash = (hash + word) * 0x9e3779b97f4a7c15
	return hash ^ hash>>29
}

// hashes returns a node's shape and key. The key names the results, which are
// seldom renamed, or the inputs of an instruction that has no virtual result.
func hashes(bundle *mir.Instr) (shape, key uint64) {
	var results, inputs uint64
	for in := range members(bundle) {
		shape = mix(mix(shape, in.Opcode), in.Memory)
		for i := range in.Operands {
			switch op := &in.Operands[i]; {
			case op.Kind == mir.Annotation:
			case op.Kind != mir.Virtual:
				shape = mix(shape, op.Text)
			case op.Is(mir.Def):
				results = mixRegister(results, op)
			case results == 0:
				inputs = mixRegister(inputs, op)
			}
		}
	}
	if results != 0 {
		return shape, shape + results
	}
	return shape, shape + inputs
}

func mixRegister(hash uint64, op *mir.Operand) uint64 {
	lanes, _ := op.Lanes()
	return mix(hash+uint64(lanes)<<7, op.Name())
}

// difference says how y differs from x, but for the names of virtual registers and
// the flags that follow from liveness. It is empty if they do not differ.
func (p *proof) difference(x, y *node) string {
	if y.twin == x.index+1 {
		return ""
	}
	if len(x.in.Bundled())+len(y.in.Bundled()) == 0 {
		return p.instrDifference(x.in, y.in)
	}
	xs, ys := slices.Collect(members(x.in)), slices.Collect(members(y.in))
	if len(xs) != len(ys) {
		return "the bundle's size"
	}
	for i := range xs {
		if what := p.instrDifference(xs[i], ys[i]); what != "" {
			return what
		}
	}
	return ""
}

func (p *proof) instrDifference(x, y *mir.Instr) string {
	xs, ys := withoutDebugInfo(x.Operands), withoutDebugInfo(y.Operands)
	switch {
	case x.Opcode != y.Opcode:
		return "the opcode"
	case x.Flags != y.Flags:
		return "the flags"
	case x.Memory != y.Memory:
		return "the memory operands"
	case len(xs) != len(ys) || x.Results != y.Results:
		return "the number of operands"
	}
	for i := range xs {
		if !p.sameOperand(&xs[i], &ys[i], x.Has(mir.Matrix|mir.VMEM|mir.LDS)) {
			return fmt.Sprintf("the operand %s", ys[i].Text)
		}
	}
	return ""
}

func withoutDebugInfo(operands []mir.Operand) []mir.Operand {
	isDebug := func(op mir.Operand) bool { return op.Kind == mir.Annotation && strings.HasPrefix(op.Text, "debug-") }
	for len(operands) > 0 && isDebug(operands[len(operands)-1]) {
		operands = operands[:len(operands)-1]
	}
	return operands
}

// sameOperand lets a value go from VGPRs to AGPRs in an instruction that takes either.
func (p *proof) sameOperand(x, y *mir.Operand, takesAGPRs bool) bool {
	const liveness = mir.Killed | mir.Dead | mir.Undef | mir.Renamable
	if x.Kind != y.Kind || x.Flags&^liveness != y.Flags&^liveness {
		return false
	}
	if x.Kind != mir.Virtual {
		return x.Text == y.Text
	}
	// A class may be narrowed, as spill instructions need; the bank and size stay.
	a, b := p.before.function.Regs[x.Reg].RegKind, p.after.function.Regs[y.Reg].RegKind
	toAGPRs := takesAGPRs && isAGPRFormOf(b.Facts, a.Facts)
	if a != b && (a.Facts != b.Facts && !toAGPRs || a.Type != b.Type || a.Facts.Bank == mir.NoBank && a.Class != b.Class) {
		return false
	}
	return x.Text == y.Text || x.SubReg() == y.SubReg() && tie(x) == tie(y)
}

func isAGPRFormOf(class, old mir.Class) bool {
	return class == mir.Class{Bank: mir.AGPR, Bits: old.Bits} && (old.Bank == mir.VGPR || old.Bank == mir.AnyVector)
}

func tie(op *mir.Operand) string {
	_, number, _ := strings.Cut(op.Text, "tied-def")
	return number
}

// checkSharedRegisters keeps renaming from parting a result and an input that shared
// a register. The text does not show all ties, so any such pair may be one.
func (p *proof) checkSharedRegisters(y *node) {
	x := y.origin
	renamed := false
	for i := 0; y.twin != x.index+1 && i < len(y.accesses); i++ {
		now, was := y.accesses[i].op, x.accesses[i].op
		renamed = renamed || now.Kind == mir.Virtual && now.Text != was.Text && now.Name() != was.Name()
	}
	for i := 0; renamed && i < len(y.accesses); i++ {
		def := y.accesses[i].op
		if def.Kind != mir.Virtual || !def.Is(mir.Def) {
			continue
		}
		for j, other := range y.accesses {
			if other.op.Kind != mir.Virtual {
				continue
			}
			shared, shares := x.accesses[i].op.Reg == x.accesses[j].op.Reg, def.Reg == other.op.Reg
			if shared && !shares {
				p.reject(y, "%s and %s may be tied, and were one register", def.Name(), other.op.Name())
			} else if shares && !shared && (def.Is(mir.EarlyClobber) || other.op.Is(mir.Def) || len(y.in.Bundled()) > 0) {
				p.reject(y, "%s overwrites another of its operands", def.Name())
			}
		}
	}
}
