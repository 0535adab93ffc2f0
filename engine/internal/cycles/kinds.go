package cycles

import "strings"

// Instruction is a line of final code, without its comment.
type Instruction struct{ Opcode, Operands string }

// Kind is the part of the processor that an instruction keeps busy.
type Kind uint8

const (
	SALU   Kind = iota // branches too, and whatever is of no other kind
	VALU               // but not the matrix instructions
	Matrix             // MFMA and WMMA, dense or sparse
	Memory             // vector and scalar, cache control and exports
	LDS
	Wait // for a counter, a barrier or a hazard
	Kinds
)

// KindOf classifies an opcode by its name alone, so that it serves for opcodes yet to come.
func KindOf(opcode string) Kind {
	family, operation, _ := strings.Cut(opcode, "_")
	stem, _, _ := strings.Cut(operation, "_")
	switch family {
	case "v":
		if isMatrixStem(stem) {
			return Matrix
		}
		return VALU
	case "s":
		return scalarKind(stem)
	case "ds", "lds":
		return LDS
	case "global", "flat", "scratch", "buffer", "tbuffer", "image", "tensor", "cluster", "exp", "export":
		return Memory
	}
	return SALU
}

func scalarKind(stem string) Kind {
	switch stem {
	case "waitcnt", "wait", "nop", "delay", "sleep", "barrier":
		return Wait
	case "load", "store", "buffer", "scratch", "atomic", "dcache", "gl1", "prefetch", "atc", "memtime", "memrealtime":
		return Memory
	}
	return SALU
}

func isMatrixStem(stem string) bool {
	return stem == "mfma" || stem == "smfmac" || stem == "wmma" || stem == "swmmac"
}

func isTranscendentalStem(stem string) bool {
	switch stem {
	case "rcp", "rsq", "sqrt", "exp", "log", "sin", "cos":
		return true
	}
	return false
}
