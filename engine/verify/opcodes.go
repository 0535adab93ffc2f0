package verify

import (
	"iter"
	"strconv"
	"strings"

	"github.com/occubench/occubench/internal/mir"
)

// members yields an instruction and those bundled with it, without debug instructions.
func members(in *mir.Instr) iter.Seq[*mir.Instr] {
	return func(yield func(*mir.Instr) bool) {
		if !yield(in) {
			return
		}
		for _, inner := range in.Bundled() {
			if !inner.IsDebug() && !yield(inner) {
				return
			}
		}
	}
}

func isPhi(in *mir.Instr) bool { return in.Opcode == "PHI" || in.Opcode == "G_PHI" }

// isBoundary covers all boundaries but the writes of EXEC, which operands show.
func isBoundary(in *mir.Instr) bool {
	if !in.Has(mir.Known) || in.Has(mir.Terminator|mir.Call) {
		return true
	}
	switch in.Opcode {
	case "PHI", "G_PHI", "EH_LABEL", "GC_LABEL", "ANNOTATION_LABEL", "CFI_INSTRUCTION", "INLINEASM_BR",
		"S_SETREG_B32", "S_SETREG_IMM32_B32", "S_SETPRIO", "S_SETPRIO_INC_WG",
		"S_SET_GPR_IDX_ON", "S_SET_GPR_IDX_OFF", "S_SET_GPR_IDX_MODE":
		return true
	case "SCHED_BARRIER":
		mask, _ := immediate(in, 0)
		return mask == 0
	}
	return false
}

// immediate returns the ith operand, if it is an integer.
func immediate(in *mir.Instr, i int) (int64, bool) {
	if i >= len(in.Operands) || in.Operands[i].Kind != mir.Immediate {
		return 0, false
	}
	digits, _, _ := strings.Cut(in.Operands[i].Text, " ") // a comment may follow
	n, err := strconv.ParseInt(digits, 10, 64)
	return n, err == nil
}

// Bits of the second operand of inline assembly.
const (
	asmSideEffects = 1
	asmMayLoad     = 8
	asmMayStore    = 16
	asmConvergent  = 32
)

func isAsmWith(in *mir.Instr, bits int64) bool {
	if in.Opcode != "INLINEASM" {
		return false
	}
	flags, ok := immediate(in, 1)
	return !ok || flags&bits != 0
}

func mayTrap(in *mir.Instr) bool {
	return in.Has(mir.FPException) && !strings.Contains(in.Flags, "nofpexcept")
}

func branchesOnExec(in *mir.Instr) bool {
	switch in.Opcode {
	case "SI_IF", "SI_ELSE", "SI_LOOP", "SI_WATERFALL_LOOP", "S_CBRANCH_EXECZ", "S_CBRANCH_EXECNZ":
		return true
	}
	return false
}

// widensExec reports whether llc will compute the instruction's inputs, and all
// that they come from, in lanes that EXEC does not have yet.
func widensExec(in *mir.Instr) bool {
	switch in.Opcode {
	case "WQM", "SOFT_WQM", "STRICT_WQM", "STRICT_WWM", "WWM", "WWM_COPY":
		return true
	}
	return false
}

// takesDerivatives reports whether, in a pixel shader, the instruction reads whole quads.
func takesDerivatives(in *mir.Instr) bool {
	return in.Has(mir.Convergent) && strings.HasPrefix(in.Opcode, "IMAGE_")
}

// readsOtherLanes reports whether the instruction may see lanes that are not active.
func readsOtherLanes(bundle *mir.Instr) bool {
	for in := range members(bundle) {
		if !in.Has(mir.Known) || in.Has(mir.Convergent) || widensExec(in) || isAsmWith(in, asmConvergent) {
			return true
		}
	}
	return false
}

// writesOtherLanes reports whether the instruction may set lanes that are not active.
func writesOtherLanes(bundle *mir.Instr) bool {
	for in := range members(bundle) {
		if !in.Has(mir.Known) || hasAnyPrefix(in.Opcode, "V_WRITELANE", "V_SET_INACTIVE", "SI_SPILL_S32_TO_VGPR") {
			return true
		}
	}
	return false
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(text, prefix) {
			return true
		}
	}
	return false
}
