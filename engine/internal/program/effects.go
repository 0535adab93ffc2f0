package program

import (
	"strconv"
	"strings"

	"github.com/occubench/occubench/internal/mir"
)

func effectsOf(in *mir.Instr) (e Effect) {
	if !in.Has(mir.Known) || in.Has(mir.Terminator|mir.Call) || in.IsBoundaryOpcode() || isPHI(in) {
		e |= Boundary
	}
	if !in.Has(mir.Known) || in.Has(mir.Convergent|mir.Call) || isWholeWave(in.Opcode) || strings.HasPrefix(in.Opcode, "INLINEASM") {
		e |= CrossLane
	}
	if in.Has(mir.FPException) && !strings.Contains(in.Flags, "nofpexcept") {
		e |= Traps
	}
	for i := range in.Operands {
		op := &in.Operands[i]
		if op.Is(mir.EarlyClobber) {
			e |= ClobbersEarly
		}
		if op.Kind != mir.Physical {
			continue
		}
		switch units := op.Units(); {
		case units.First == units.End:
		case units.Overlaps(mir.Exec) && op.Is(mir.Def):
			e |= WritesExec | Boundary
		case op.Is(mir.Def):
			e |= WritesPhysical
		case !op.Is(mir.Implicit) || !units.Overlaps(mir.Exec) && units.First != mir.ModeUnit:
			e |= ReadsPhysical
		}
	}
	return e | memoryEffects(in)
}

func isWholeWave(opcode string) bool {
	return strings.HasSuffix(opcode, "WQM") || strings.HasSuffix(opcode, "WWM") || strings.HasPrefix(opcode, "WWM_")
}

func writesMode(in *mir.Instr) bool {
	if !in.Has(mir.Known) || in.Has(mir.Call) || strings.HasPrefix(in.Opcode, "S_SETREG") || strings.HasPrefix(in.Opcode, "INLINEASM") {
		return true
	}
	for i := range in.Operands {
		if op := &in.Operands[i]; op.Kind == mir.Physical && op.Is(mir.Def) && op.Units().First == mir.ModeUnit {
			return true
		}
	}
	return false
}

func memoryEffects(in *mir.Instr) (e Effect) {
	if strings.HasPrefix(in.Opcode, "INLINEASM") {
		const sideEffects, mayLoad, mayStore = 1, 8, 16
		if len(in.Operands) < 2 {
			return Ordered
		}
		word, _, _ := strings.Cut(in.Operands[1].Text, " ")
		if flags, err := strconv.Atoi(word); err != nil || flags&(sideEffects|mayLoad|mayStore) != 0 {
			return Ordered
		}
	}
	if in.Has(mir.SideEffects) || strings.HasPrefix(in.Opcode, "S_WAIT") || in.Has(mir.MayLoad|mir.MayStore) && in.Memory == "" {
		return Ordered
	}
	if !in.Has(mir.MayLoad | mir.MayStore) {
		return 0
	}
	for _, access := range in.MemoryOperands() {
		switch {
		case access.Volatile || access.Ordered:
			return Ordered
		case in.Has(mir.MayStore):
			e |= Stores
		case !access.Invariant || !access.Dereferenceable:
			e |= Loads
		}
	}
	return e
}
