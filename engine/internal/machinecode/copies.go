package machinecode

import (
	"strings"

	"github.com/occubench/occubench/engine/internal/cycles"
)

// copiesIn counts an instruction's plain moves from one numbered register to another:
// one at most, or two in a dual-issue instruction. A move of a constant is none, nor is
// one that crosses lanes or picks bytes (DPP, SDWA), or one of EXEC, VCC or M0.
func copiesIn(in cycles.Instruction) int64 {
	if strings.HasPrefix(in.Opcode, "v_dual_") {
		x, y := in.Halves()
		return plainMoves(x) + plainMoves(y)
	}
	return plainMoves(in)
}

func plainMoves(in cycles.Instruction) int64 {
	switch strings.TrimSuffix(strings.TrimSuffix(in.Opcode, "_e32"), "_e64") {
	case "v_mov_b16", "v_mov_b32", "v_mov_b64", "v_pk_mov_b32", "v_swap_b16", "v_swap_b32", "s_mov_b32", "s_mov_b64",
		"v_accvgpr_read_b32", "v_accvgpr_write_b32", "v_accvgpr_mov_b32", "v_accvgpr_read", "v_accvgpr_write":
	default:
		return 0
	}
	_, toRegister := cycles.RegistersAt(operand(in, 0), 0)
	_, fromRegister := cycles.RegistersAt(operand(in, 1), 0)
	// Inline assembly may leave DPP out of the opcode, and name only its control.
	crossesLanes := strings.Contains(in.Operands, "row_") || strings.Contains(in.Operands, "quad_perm") ||
		strings.Contains(in.Operands, "wave_") || strings.Contains(in.Operands, "dpp8")
	if toRegister && fromRegister && !crossesLanes {
		return 1
	}
	return 0
}
