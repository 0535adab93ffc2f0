package cycles

import "strings"

// traits is what an opcode's name tells about its timing and its operands.
type traits struct {
	class   class
	results int  // how many of the leading operands it writes
	tied    bool // it reads those operands too
	carry   bool // its second result is a lane mask, which comes as early as a scalar result
	twoOps  bool // it takes two issue slots

	reads, writes implicit
	counters      [counterCount]bool // those that count it until it is done
}

// implicit is a set of registers that an instruction uses without naming them.
type implicit uint8

const (
	usesExec implicit = 1 << iota
	usesVCC
	usesSCC
)

// traitsOf follows the naming rules of the instruction set, so an unknown opcode is
// taken for a plain member of its family.
func (m *machine) traitsOf(in Instruction) traits {
	family, operation, _ := strings.Cut(in.Opcode, "_")
	switch kind := KindOf(in.Opcode); {
	case kind == Matrix:
		sparse := strings.HasPrefix(operation, "s")
		return traits{class: matrixOp, results: 1, tied: sparse, reads: usesExec}
	case kind == VALU:
		return m.vectorTraits(operation, in.Operands)
	case kind == LDS:
		return ldsTraits(operation)
	case kind == Memory && family == "s":
		t := traits{class: localAccess}
		t.counters[lgkmCounter] = true
		if containsAny(operation, "load", "time") {
			t.results = 1
		}
		return t
	case kind == Memory:
		return m.memoryTraits(family, operation, in.Operands)
	case strings.HasPrefix(operation, "barrier"):
		return traits{class: barrier}
	case kind == Wait:
		return traits{class: scalarOp}
	}
	return scalarTraits(operation)
}

func (m *machine) vectorTraits(operation, operands string) traits {
	stem, rest, _ := strings.Cut(operation, "_")
	t := traits{class: vectorClass(stem, rest), results: 1, reads: usesExec}
	t.tied = strings.HasSuffix(rest, "dpp")
	switch stem {
	case "add", "sub", "subrev", "addc", "subb", "subbrev":
		// Before gfx9, the additions that carry have no "co" in their names.
		t.carry = strings.HasPrefix(rest, "co_") || hasAnyPrefix(rest, "u32", "i32") && hasFourOperands(operands)
	case "mad":
		t.carry = hasAnyPrefix(rest, "u64", "i64", "co_")
		t.tied = hasAnyPrefix(rest, "mixlo", "mixhi")
	case "div":
		t.carry = strings.HasPrefix(rest, "scale")
		if strings.HasPrefix(rest, "fmas") {
			t.reads |= usesVCC
		}
	case "fma", "pk":
		t.tied = t.tied || hasAnyPrefix(rest, "mixlo", "mixhi", "fmac")
	case "fmac", "mac", "dot2c", "dot4c", "dot8c", "dot2acc":
		t.tied = true
	case "cvt":
		t.tied = t.tied || hasAnyPrefix(rest, "pk_fp8", "pk_bf8", "sr_")
	case "cndmask":
		if strings.Count(operands, ",") < 3 { // as half of a v_dual
			t.reads |= usesVCC
		}
	case "cmp":
		t.tied = false
	case "cmpx":
		t.tied = false
		t.writes = usesExec
		if m.generation >= 10 {
			t.results = 0
		}
	case "readlane":
		t.reads = 0
	case "writelane":
		t.reads = 0
		t.tied = true
	case "swap", "swaprel", "permlane16", "permlanex16", "permlane32":
		t.tied = true
		if strings.Contains(operation, "swap") {
			t.results = 2
		}
	}
	if t.carry {
		t.results = 2
	}
	t.twoOps = t.results == 2
	return t
}

func hasFourOperands(operands string) bool {
	operands, _, _ = strings.Cut(operands, ":[") // a modifier's list has commas too
	return strings.Count(operands, ",") >= 3
}

func vectorClass(stem, rest string) class {
	isDouble := strings.Contains(rest, "f64")
	switch {
	case isTranscendentalStem(stem) && isDouble:
		return doubleTranscendental
	case isTranscendentalStem(stem) || stem == "tanh":
		return transcendental
	case stem == "s":
		return scalarTranscendental
	case stem == "cvt" && isDouble:
		return doubleConversion
	case stem == "cvt" && isPlainConversion(rest):
		return conversion
	case stem == "trig" || stem == "div" && hasAnyPrefix(rest, "scale_f64", "fmas_f64"):
		return doubleDivisionStep
	case stem == "div" && hasAnyPrefix(rest, "scale", "fmas"):
		return divisionStep
	case isDouble:
		return double
	case stem == "mul" && hasAnyPrefix(rest, "lo_u32", "lo_i32", "hi_u32", "hi_i32") && !strings.Contains(rest, "24"):
		return integerMultiply
	case stem == "mad" && containsAny(rest, "u64", "i64"):
		return integerMultiply
	case stem == "lshl" && strings.HasPrefix(rest, "add"):
		return vectorOp
	case containsAny(rest, "b64", "u64", "i64") || stem == "swap":
		return integer64
	}
	return vectorOp
}

// isPlainConversion tells the conversions to or from one f32 from those that pack or pick bytes.
func isPlainConversion(types string) bool {
	if containsAny(types, "fp8", "bf8") {
		return !strings.HasPrefix(types, "scale")
	}
	return strings.Contains(types, "f32") && !hasAnyPrefix(types, "pk", "scale", "sr_", "f32_ubyte")
}

func ldsTraits(operation string) traits {
	t := traits{class: localAccess, reads: usesExec}
	t.counters[lgkmCounter] = true
	if containsAny(operation, "read", "load", "rtn", "permute", "swizzle", "append", "consume") {
		t.results = 1
		t.tied = strings.Contains(operation, "d16")
	}
	return t
}

func (m *machine) memoryTraits(family, operation, operands string) traits {
	t := traits{class: vectorAccess, reads: usesExec}
	if family == "exp" || family == "export" {
		t.class = export
		t.counters[exportCounter] = true
		return t
	}
	returns := !hasAnyPrefix(operation, "store", "wb", "inv", "gl", "prefetch")
	if strings.HasPrefix(operation, "atomic") {
		returns = containsAny(operands, " glc", " sc0", "_RETURN")
		t.tied = family == "buffer" || family == "image"
	}
	toLDS := strings.Contains(operation, "lds") || strings.HasSuffix(operands, " lds")
	if returns && !toLDS {
		t.results = 1
	}

	switch {
	case family == "buffer" && hasAnyPrefix(operation, "wb", "inv", "gl"):
	case returns || m.generation < 10:
		t.counters[vmCounter] = true
	default:
		t.counters[storeCounter] = true
	}
	// llvm-mca assumes that all three may reach LDS, as only flat instructions can.
	t.counters[lgkmCounter] = family == "flat" || family == "global" || family == "scratch"
	return t
}

func scalarTraits(operation string) traits {
	stem, rest, _ := strings.Cut(operation, "_")
	t := traits{class: scalarOp, results: 1, writes: usesSCC}
	if containsAny(rest, "f32", "f16") {
		t.class = scalarFloat
		t.writes = 0
	}
	switch stem {
	case "cmp", "cmpk", "bitcmp0", "bitcmp1":
		t.results = 0
		t.writes = usesSCC
	case "cselect", "cmov", "cmovk":
		t.reads = usesSCC
		t.writes = 0
	case "mov", "movk", "mul", "pack", "brev", "bfm", "sext", "ff1", "ctz", "flbit", "clz", "cls", "getpc", "getreg", "get":
		t.writes = 0
	case "mulk", "bitset0", "bitset1", "fmac":
		t.tied = true
		t.writes = 0
	case "addk":
		t.tied = true
	case "addc", "subb":
		t.reads = usesSCC
	case "add", "sub":
		if strings.HasPrefix(rest, "co_ci") {
			t.reads = usesSCC
		}
		if strings.HasPrefix(rest, "nc") {
			t.writes = 0
		}
	case "swappc", "swap", "call":
		t.class = call
		t.writes = 0
	case "clause", "setprio", "setreg", "set", "sendmsg", "inst", "denorm", "round", "trap":
		t.results = 0
		t.writes = 0
	}
	if containsAny(rest, "saveexec", "wrexec") {
		t.reads |= usesExec
		t.writes |= usesExec
	}
	return t
}
