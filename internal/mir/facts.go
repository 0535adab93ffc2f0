package mir

import (
	_ "embed"
	"strconv"
	"strings"
)

//go:generate generate/facts.sh facts.txt 22 19

// factsText has a line for each name: its kind, the name and its facts, with tabs between. The lines are sorted.
//
//go:embed facts.txt
var factsText string

// Property is something that LLVM knows about an opcode.
type Property uint32

const (
	Known Property = 1 << iota // the opcode is in the table
	MayLoad
	MayStore
	SideEffects
	Rematerializable
	Terminator
	Barrier // control never falls through it
	Call
	Return
	Convergent
	FPException
	Meta // emits no code
	Compare
	NotDuplicable
	SALU
	VALU
	Transcendental
	Matrix
	SMEM
	VMEM
	LDS
)

var propertyWords = map[string]Property{
	"load": MayLoad, "store": MayStore, "side-effects": SideEffects, "remat": Rematerializable,
	"terminator": Terminator, "barrier": Barrier, "call": Call, "return": Return, "convergent": Convergent,
	"fp-exception": FPException, "meta": Meta, "compare": Compare, "unique": NotDuplicable,
	"salu": SALU, "valu": VALU, "transcendental": Transcendental, "matrix": Matrix, "smem": SMEM, "vmem": VMEM, "lds": LDS,
}

// Facts describes an opcode.
type Facts struct {
	Properties Property
	Implicit   uint8 // how many implicit operands the opcode itself calls for
}

// Has reports whether the instruction's opcode has any of the properties.
func (in *Instr) Has(p Property) bool { return in.Facts.Properties&p != 0 }

// OpcodeFacts looks an opcode up. One that is not in the table lacks Known.
func OpcodeFacts(opcode string) Facts {
	if strings.HasPrefix(opcode, "IMAGE_") {
		for i := 0; i+2 < len(opcode); i++ {
			if opcode[i] == '_' && opcode[i+1] == 'V' && digitBytes[opcode[i+2]] {
				opcode = opcode[:i]
			}
		}
	}
	facts, _ := opcodes.find(opcode)
	return facts
}

var opcodes = nameTable[Facts]{kind: "opcode", decode: func(opcode string, words []string) Facts {
	facts := Facts{Known, uint8(number(strings.TrimPrefix(words[0], "implicit=")))}
	for _, word := range words[1:] {
		facts.Properties |= propertyWords[word]
	}
	if crossesLanesUnmarked(opcode) {
		facts.Properties |= Convergent
	}
	return facts
}}

func number(word string) int {
	n, _ := strconv.Atoi(word) // the table is generated
	return n
}

// crossesLanesUnmarked covers the families that read other threads' lanes, and in which
// LLVM does not call every opcode convergent.
func crossesLanesUnmarked(opcode string) bool {
	switch opcode[0] {
	case 'V':
		return strings.HasSuffix(opcode, "_dpp") || strings.HasPrefix(opcode, "V_PERMLANE") ||
			strings.HasPrefix(opcode, "V_MFMA") || strings.HasPrefix(opcode, "V_WMMA") ||
			strings.HasPrefix(opcode, "V_INTERP") && strings.Contains(opcode, "_inreg")
	case 'D', 'G': // loads that transpose
		return strings.Contains(opcode, "_LOAD_TR") || strings.Contains(opcode, "_TR_B")
	case 'I':
		return takesDerivatives(opcode)
	}
	return strings.HasPrefix(opcode, "WAVE_REDUCE")
}

// takesDerivatives reports whether an opcode finds its level of detail from a whole quad.
func takesDerivatives(opcode string) bool {
	for word := range strings.SplitSeq(opcode, "_") {
		if word == "L" || word == "LZ" || word == "D" || word == "CD" {
			return false
		}
	}
	return strings.HasPrefix(opcode, "IMAGE_SAMPLE") || strings.HasPrefix(opcode, "IMAGE_GATHER4") || opcode == "IMAGE_GET_LOD"
}

// Bank is the kind of register that a class holds.
type Bank uint8

const (
	NoBank Bank = iota // a generic register, or an unknown class
	SGPR
	VGPR
	AGPR
	AnyVector // VGPR or AGPR, as the allocator chooses
)

// Class describes a register class.
type Class struct {
	Bank Bank
	Bits int // 1 for vreg_1, which holds a lane mask of the wave's size
}

// ClassFacts looks a register class up. An unknown one has NoBank.
func ClassFacts(name string) Class {
	class, _ := classes.find(name)
	return class
}

var classes = nameTable[Class]{kind: "class", decode: func(_ string, words []string) Class {
	banks := map[string]Bank{"sgpr": SGPR, "vgpr": VGPR, "agpr": AGPR, "av": AnyVector}
	return Class{banks[words[0]], number(words[1])}
}}

// Lanes is a set of a register's 16-bit halves, so that two bits make a 32-bit lane.
type Lanes uint64

func laneRange(offset, bits int) Lanes { return (1<<((bits+15)/16) - 1) << (offset / 16) }

// Lanes returns all lanes of a register of the class. One of unknown size has one.
func (c Class) Lanes() Lanes {
	if c.Bits == 16 {
		return laneRange(0, 16)
	}
	return laneRange(0, max(c.Bits, 32))
}

// SubRegLanes returns the lanes of a subregister index, and whether it is known.
func SubRegLanes(index string) (Lanes, bool) {
	return subRegs.find(index)
}

var subRegs = nameTable[Lanes]{kind: "subreg", decode: func(_ string, words []string) Lanes {
	return laneRange(number(words[0]), number(words[1]))
}}

// IsBoundaryOpcode reports whether nothing may be scheduled across an opcode, although
// its facts do not say so. Every scheduling hint is taken for one, which is safe.
func (in *Instr) IsBoundaryOpcode() bool {
	return AlwaysEndsRegion(in.Opcode) || in.Opcode == "SCHED_BARRIER" || in.Opcode == "SCHED_GROUP_BARRIER" || in.Opcode == "IGLP_OPT"
}

// AlwaysEndsRegion lists the opcodes that LLVM's scheduler takes for boundaries by name.
func AlwaysEndsRegion(opcode string) bool {
	switch opcode {
	case "INLINEASM_BR", "FAKE_USE", "EH_LABEL", "GC_LABEL", "ANNOTATION_LABEL", "CFI_INSTRUCTION",
		"S_SETREG_B32", "S_SETREG_IMM32_B32", "S_SETPRIO", "S_SETPRIO_INC_WG",
		"S_SET_GPR_IDX_ON", "S_SET_GPR_IDX_OFF", "S_SET_GPR_IDX_MODE":
		return true
	}
	return false
}
