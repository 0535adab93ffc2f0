package built

// Without an assembler, assembly cannot be compared with machine code byte for byte. What both show is the
// outline: the kinds of the instructions, in order. These two have the outline scalar, vector, memory:
//
//	s_load_dword s0, s[4:5], 0x0        c0020002 00000000
//	v_mov_b32_e32 v0, 0                 7e000280
//	global_store_dword v0, v0, s[2:3]   dc708000 00020000
//
// An added instruction changes it, and so does nearly any other schedule. The weakness is an edit
// that only changes operands, or puts one opcode for another of its kind. That takes disassembly to see.

import (
	"hash/fnv"
	"strings"

	"github.com/occubench/occubench/engine/internal/cycles"
	"github.com/occubench/occubench/engine/internal/machinecode"
)

type instructionKind uint8

const (
	paddingKind instructionKind = iota // s_nop and s_code_end, which the assembler may add
	scalarKind
	vectorKind
	ldsKind
	memoryKind // and all the rest
)

// outline is a hash of a series of kinds. It is 0 where that is not known.
type outline uint64

func (o *outline) add(kind instructionKind) {
	const multiplier = 0x9e3779b97f4a7c15 // odd, and without a pattern
	if kind != paddingKind {
		*o = (*o ^ *o>>32 ^ outline(kind)) * multiplier
	}
}

func kindOf(opcode string) instructionKind {
	switch {
	case opcode == "s_nop", opcode == "s_code_end":
		return paddingKind
	case strings.HasPrefix(opcode, "s_"):
		return scalarKind
	case strings.HasPrefix(opcode, "v_"):
		return vectorKind
	case strings.HasPrefix(opcode, "ds_") && opcode != "ds_param_load" && opcode != "ds_direct_load":
		return ldsKind
	}
	return memoryKind
}

func outlineOf(code *machinecode.Function) (o outline) {
	for in := range code.Instructions() {
		o.add(kindOf(in.Opcode))
	}
	return o
}

// digestOperations covers what a compiler and a disassembler print alike: each opcode, without the
// suffix for its length, and the VGPRs that it names.
func digestOperations(code *machinecode.Function) uint64 {
	digest := fnv.New64a()
	var operation []byte
	for in := range code.Instructions() {
		kind := kindOf(in.Opcode)
		if kind == paddingKind {
			continue
		}
		operation = append(operation[:0], strings.TrimSuffix(strings.TrimSuffix(in.Opcode, "_e32"), "_e64")...)
		for at := range len(in.Operands) {
			// Only the first register of an image's address is encoded before gfx10.
			if r, found := cycles.RegistersAt(in.Operands, at); found && r.File == 'v' {
				operation = append(operation, byte(r.First))
			}
		}
		digest.Write(operation)
	}
	return digest.Sum64()
}
