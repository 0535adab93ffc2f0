package verify

// This file holds accesses to memory and side effects to their order.
//
// Side effects, volatile and atomic accesses, and accesses without a memory operand keep their order against
// all accesses and floating-point exceptions.
//
// A store passes another access only if they are in separate address spaces or stack objects, reached through
// different noalias arguments, or at separate offsets from one IR pointer or base register. A copy to or from
// LDS whose operands name one address space may access any.
//
// Invariant loads move freely. Those from the stack do so only if they are dereferenceable, since a tail call
// overwrites arguments that GlobalISel calls invariant.

import (
	"slices"
	"strings"

	"github.com/occubench/occubench/internal/mir"
)

// effect is what an instruction does beyond its registers.
type effect uint8

const (
	pure    effect = iota // invariant loads too
	traps                 // a floating-point exception
	loads                 // and nothing more
	stores                // and may load
	ordered               // against all of the above but pure
	effects
)

// conflicting lists for each effect those that it may not be free to pass.
var conflicting = [effects][]effect{
	traps:   {ordered},
	loads:   {stores, ordered},
	stores:  {loads, stores, ordered},
	ordered: {traps, loads, stores, ordered},
}

func effectOf(bundle *mir.Instr) effect {
	total, trap := pure, false
	for in := range members(bundle) {
		total, trap = max(total, memoryEffect(in)), trap || mayTrap(in)
	}
	if trap {
		return max(total, traps)
	}
	return total
}

func memoryEffect(in *mir.Instr) effect {
	switch {
	case in.Has(mir.SideEffects):
		if in.Opcode == "SCHED_BARRIER" || in.Opcode == "SCHED_GROUP_BARRIER" || in.Opcode == "IGLP_OPT" {
			return pure // see checkSchedulingBarriers
		}
		return ordered
	case isAsmWith(in, asmSideEffects|asmMayLoad|asmMayStore), strings.HasPrefix(in.Opcode, "S_WAIT"):
		return ordered
	case !in.Has(mir.MayLoad | mir.MayStore):
		return pure
	case in.Memory == "" && strings.HasPrefix(in.Opcode, "EXP"):
		return stores
	case in.Memory == "":
		return ordered
	}
	total := pure
	for _, m := range in.MemoryOperands() {
		switch {
		case m.Volatile || m.Ordered:
			return ordered
		case m.Store || in.Has(mir.MayStore):
			total = stores
		case !isInvariant(m):
			total = max(total, loads)
		}
	}
	return total
}

// isInvariant doubts the flag on the stack. GlobalISel sets it on incoming arguments, which
// a tail call overwrites with its own.
func isInvariant(m mir.MemoryOperand) bool {
	return m.Invariant && (m.Dereferenceable || segmentOf(m.AddressSpace) != privateSegment)
}

// touch is an instruction of after that has an effect.
type touch struct {
	*node
	operands []mir.MemoryOperand // nil until needed
}

// checkMemoryOrder looks at each pair of effects that has changed order.
func (p *proof) checkMemoryOrder() {
	before := p.fault
	var passed [effects][]*touch // in the order of their origins
	for _, region := range p.after.regions {
		for e := range passed {
			passed[e] = passed[e][:0]
		}
		for i := range region.nodes {
			y := &region.nodes[i]
			if y.effect == pure || y.origin == nil || y.moved() {
				continue
			}
			late := &touch{node: y}
			split := func(list []*touch) int {
				at, _ := slices.BinarySearchFunc(list, y.origin.index, func(t *touch, index int32) int { return int(t.origin.index - index) })
				return at
			}
			for _, e := range conflicting[y.effect] {
				for _, early := range passed[e][split(passed[e]):] {
					p.checkPassing(early, late)
					if len(p.findings) > mostFindings {
						p.rejectAs(Rewritten, y, "too many accesses have changed order to look at each pair")
						return
					}
					if p.fault != before && !p.reviewing {
						return
					}
				}
			}
			passed[y.effect] = slices.Insert(passed[y.effect], split(passed[y.effect]), late)
		}
	}
}

// mostFindings ends the search for pairs in a review, since their number can be quadratic.
const mostFindings = 100_000

// checkPassing judges two effects that may conflict, of which early used to come second.
func (p *proof) checkPassing(early, late *touch) {
	switch {
	case early.effect == ordered || late.effect == ordered:
		p.rejectAs(Wrong, early.node, "it has passed line %d, and side effects must keep their order", late.line())
	// A base that is reloaded is a new value in after. That it is the old one is proved with the reads.
	case !p.after.disjoint(early, late) && !p.before.disjoint(&touch{node: early.origin}, &touch{node: late.origin}) &&
		!p.inSeparateArguments(early.origin, late.origin):
		p.rejectAs(p.gradeOverlap(early.origin, late.origin), early.node, "it has passed line %d, which may access the same memory", late.line())
	}
}

// memory returns all that the instruction accesses.
func (t *touch) memory() []mir.MemoryOperand {
	if t.operands != nil {
		return t.operands
	}
	for in := range members(t.in) {
		if !in.Has(mir.MayLoad | mir.MayStore) {
			continue
		}
		operands := in.MemoryOperands()
		// A copy to or from LDS has two sides. Some versions of LLVM describe one, or one twice.
		if len(operands) == 0 || copiesIntoLDS(in) && operands[0].AddressSpace == operands[len(operands)-1].AddressSpace {
			operands = []mir.MemoryOperand{{}}
		}
		t.operands = append(t.operands, operands...)
	}
	return t.operands
}

func (c *code) disjoint(a, b *touch) bool {
	as, bs := a.memory(), b.memory()
	if len(as) == 1 && len(bs) == 1 && (apartInIR(as[0], bs[0]) || c.apartFromOneBase(a, b)) {
		return true
	}
	for _, x := range as {
		for _, y := range bs {
			if s, t := segmentOf(x.AddressSpace), segmentOf(y.AddressSpace); s == t || s == anySegment || t == anySegment {
				return false
			}
		}
	}
	return true
}

// segment is a kind of memory that overlaps no other.
type segment uint8

const (
	anySegment segment = iota
	globalSegment
	gdsSegment
	ldsSegment
	privateSegment
)

func segmentOf(addressSpace int) segment {
	switch addressSpace {
	case 1, 4, 6, 7, 8, 9:
		return globalSegment
	case 2:
		return gdsSegment
	case 3:
		return ldsSegment
	case 5:
		return privateSegment
	}
	return anySegment
}

func apartInIR(a, b mir.MemoryOperand) bool {
	if a.Pointer != b.Pointer {
		x, ok1 := stackObject(a.Pointer)
		y, ok2 := stackObject(b.Pointer)
		return ok1 && ok2 && x != y
	}
	return namesOneObject(a.Pointer) && apart(a.Offset, a.Bits, b.Offset, b.Bits)
}

func namesOneObject(pointer string) bool {
	return hasAnyPrefix(pointer, "%ir.", "@", "%stack.") && !strings.Contains(pointer, "<badref>")
}

func apart(a int64, aBits int, b int64, bBits int) bool {
	if a > b {
		a, aBits, b, bBits = b, bBits, a, aBits
	}
	return aBits > 0 && bBits > 0 && b-a >= int64(aBits+7)/8
}

// address is where an instruction with a simple addressing mode points.
type address struct {
	mode   string
	base   []valueID
	offset int64
}

// apartFromOneBase reports whether two accesses add separate offsets to one value.
func (c *code) apartFromOneBase(a, b *touch) bool {
	x, ok1 := c.addressOf(a.node)
	y, ok2 := c.addressOf(b.node)
	return ok1 && ok2 && x.mode == y.mode && slices.Equal(x.base, y.base) &&
		apart(x.offset, a.operands[0].Bits, y.offset, b.operands[0].Bits)
}

// addressOf knows the plain loads and stores whose inputs are registers and then the
// offset. Among the registers a store has its data, second, or first for a buffer.
func (c *code) addressOf(n *node) (at address, ok bool) {
	in, data := n.in, 1
	family, rest, _ := strings.Cut(in.Opcode, "_")
	switch {
	case len(in.Bundled()) > 0 || strings.Contains(rest, "LDS") || strings.Contains(rest, "TID"):
		return at, false
	case family == "DS" && hasAnyPrefix(rest, "READ_B", "READ_U", "READ_I", "WRITE_B") && !strings.Contains(rest, "TR"):
		at.mode = family
	case (family == "GLOBAL" || family == "FLAT") && hasAnyPrefix(rest, "LOAD_DWORD", "STORE_DWORD") && !strings.HasSuffix(rest, "_SADDR"):
		at.mode = family
	case family == "BUFFER" && hasAnyPrefix(rest, "LOAD_DWORD", "STORE_DWORD") && strings.HasSuffix(rest, "_OFFEN"):
		at.mode, data = family, 0
	default:
		return at, false
	}
	offset := len(in.Operands)
	for i := int(in.Results); i < len(in.Operands); i++ {
		if in.Operands[i].Kind == mir.Immediate {
			offset = i
			break
		}
		if !isRegister(&in.Operands[i]) || i >= len(n.accesses) || n.accesses[i].reads.len() == 0 {
			return at, false
		}
		if !in.Has(mir.MayStore) || i != data {
			at.base = append(at.base, c.valuesRead(&n.accesses[i])...)
		}
	}
	if family == "BUFFER" { // the scalar offset comes first, and must be 0
		if scalar, ok := immediate(in, offset); !ok || scalar != 0 || offset != 3 {
			return at, false
		}
		offset++
	}
	at.offset, ok = immediate(in, offset)
	return at, ok && len(at.base) > 0
}
