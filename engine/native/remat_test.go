package native

import (
	"strings"
	"testing"

	"github.com/occubench/occubench/engine"
)

// crowded puts definitions before a block that 23 other VGPRs fill, and readers after it.
// With one more live there, the function loses its tenth wave.
func crowded(definitions, readers string) string {
	defs, uses := held(23)
	return function("", "bb.0:\nliveins: $vgpr0\n%id:vgpr_32 = COPY $vgpr0\n"+definitions+"\nbb.1:\nliveins: $vgpr0\n"+defs+uses+
		"bb.2:\n"+readers+"\nS_ENDPGM 0")
}

func TestRematOfChainsAndSeveralReaders(t *testing.T) {
	const (
		or    = "%a:vgpr_32 = V_OR_B32_e32 64, %id, implicit $exec\n"
		shift = "%b:vgpr_32 = V_LSHLREV_B32_e32 2, %a, implicit $exec\n"
		add   = "%c:vgpr_32 = V_ADD_U32_e32 3, %id, implicit $exec\n"
	)
	for _, c := range []struct {
		name, definitions, readers string
		remats, ors                int
	}{
		{"readers in one region share a copy", or, "S_NOP 0, implicit %a\nS_NOP 0, implicit %a, implicit %id", 1, 1},
		{"each region gets its own", or, "S_NOP 0, implicit %a\nbb.3:\nS_NOP 0, implicit %a, implicit %id", 2, 2},
		{"an early reader keeps the original", or + "S_NOP 0, implicit %a", "S_NOP 0, implicit %a, implicit %id", 1, 2},
		{"a chain", or + shift, "S_NOP 0, implicit %b, implicit %id", 2, 1},
		{"one input lives instead of two results", or + add, "S_NOP 0, implicit %a, implicit %c", 2, 1},
		{"not past a write of the input", or + "%id:vgpr_32 = V_NOT_B32_e32 %id, implicit $exec", "S_NOP 0, implicit %a, implicit %id", 0, 1},
		{"not for a reader across lanes", or, "%s:sreg_32_xm0 = V_READFIRSTLANE_B32 %a, implicit $exec\nS_NOP 0, implicit %id", 0, 1},
		{"nor for a compare with DPP", or, "V_CMP_EQ_U32_e32_dpp %a, %id, 1, 15, 15, 0, implicit-def $vcc, implicit $exec", 0, 1},
		{"not at the price of much work", or, repeat(3, 30, "bb.%d:\nS_NOP 0, implicit %%a") + "S_NOP 0, implicit %id", 0, 1},
	} {
		text := crowded(c.definitions, c.readers)
		out, functions := run(t, text, "gfx906", "remat")
		remats, waves := value(functions[0], engine.Remats), value(functions[0], engine.Occupancy)
		if remats != c.remats || strings.Count(out, "V_OR_B32") != c.ors || (waves == 10) != (remats > 0) || remats == 0 && out != text {
			t.Errorf("%s: %d remats and %d waves:\n%s", c.name, remats, waves, out)
		}
	}
}

func TestRematKeepsDebugInstructions(t *testing.T) {
	out, _ := run(t, crowded("%a:vgpr_32 = V_OR_B32_e32 64, %id, implicit $exec, debug-instr-number 1\nDBG_VALUE %a, 0",
		"S_NOP 0, implicit %a\nbb.3:\nS_NOP 0, implicit %a, implicit %id\nDBG_VALUE %id, 0"), "gfx906", "remat")
	if strings.Count(out, "V_OR_B32") != 2 || strings.Count(out, "debug-instr-number") != 1 || strings.Count(out, "DBG_VALUE") != 2 || !before(t, out, "%a:vgpr_32 =", "DBG_VALUE %a") {
		t.Error(out)
	}
}
