package native

import (
	"regexp"
	"strings"
	"testing"

	"github.com/occubench/occubench/engine"
)

func before(t *testing.T, text, first, second string) bool {
	t.Helper()
	i, j := strings.Index(text, first), strings.Index(text, second)
	if i < 0 || j < 0 {
		t.Fatalf("%q or %q is not in\n%s", first, second, text)
	}
	return i < j
}

// A second load belongs above the first one's user, unless what is between forbids it.
func TestLoadsAreHoistedOnlyWhereLegal(t *testing.T) {
	const store = "GLOBAL_STORE_DWORD %0, %2, 0, 0, implicit $exec"
	for between, hoisted := range map[string]bool{
		"": true,
		"DS_WRITE_B32_gfx9 %2, %2, 0, 0, implicit $exec :: (store (s32), addrspace 3)":  true,
		"GLOBAL_STORE_DWORD %0, %2, 2, 0, implicit $exec :: (store (s32), addrspace 1)": false,
		store + " :: (store (s32), addrspace 1)":                                        true,
		store:                                                                           false,
		"FLAT_STORE_DWORD %0, %2, 0, 0, implicit $exec, implicit $flat_scr :: (store (s32))": false,
		"S_NOP 0, implicit %2": false,
		"$exec = S_MOV_B64 -1": false,
		"SCHED_BARRIER 0":      false,
		"V_INVENTED_e32 0":     false,
		"%0.sub0:vreg_64 = V_MOV_B32_e32 %2, implicit $exec": false,
	} {
		out, functions := run(t, function("", `bb.0:
			%0:vreg_64 = IMPLICIT_DEF
			%1:vgpr_32 = GLOBAL_LOAD_DWORD %0, 0, 0, implicit $exec :: (load (s32), addrspace 1)
			%2:vgpr_32 = V_ADD_U32_e32 1, %1, implicit $exec
			`+between+`
			%3:vgpr_32 = GLOBAL_LOAD_DWORD %0, 4, 0, implicit $exec :: (load (s32), addrspace 1)
			S_ENDPGM 0, implicit %2, implicit %3`), "gfx906", "schedule")
		if before(t, out, "%3:", "%2:") != hoisted {
			t.Errorf("with %q between, hoisted should be %v:\n%s", between, hoisted, out)
		}
		if warned := strings.Contains(functions[0].Reason, "1 instruction with an unknown opcode"); warned != strings.Contains(between, "INVENTED") {
			t.Errorf("with %q between, the warning is %q", between, functions[0].Reason)
		}
	}
}

func TestHoistingStopsAtTheOccupancyLimit(t *testing.T) {
	body := "bb.0:\n%p:vreg_64 = IMPLICIT_DEF\n%sum:vgpr_32 = V_MOV_B32_e32 0, implicit $exec\n" + repeat(0, 60,
		"%%%d:vgpr_32 = GLOBAL_LOAD_DWORD %%p, 0, 0, implicit $exec :: (load (s32), addrspace 1)\n%%sum:vgpr_32 = V_XOR_B32_e32 %%%[1]d, %%sum, implicit $exec",
	) + "S_ENDPGM 0, implicit %sum"
	_, functions := run(t, function("", body), "gfx906", "schedule")
	if f := functions[0]; value(f, engine.Occupancy) != 10 || value(f, engine.VGPRs) < 16 {
		t.Errorf("want many loads in flight at 10 waves, got %d vgprs", value(f, engine.VGPRs))
	}
}

func TestPressureIsLoweredForOccupancy(t *testing.T) {
	text := function("", "bb.0:\n%sum:vgpr_32 = V_MOV_B32_e32 0, implicit $exec\n"+
		repeat(0, 50, "%%%d:vgpr_32 = V_MOV_B32_e32 %[1]d, implicit $exec\nDBG_VALUE %%%[1]d, %[1]d")+
		repeat(0, 50, "%%sum:vgpr_32 = V_XOR_B32_e32 %%%d, %%sum, implicit $exec")+"S_ENDPGM 0, implicit %sum")
	_, unscheduled := run(t, text, "gfx906", "none")
	out, scheduled := run(t, text, "gfx906", "schedule")
	if was, is := value(unscheduled[0], engine.Occupancy), value(scheduled[0], engine.Occupancy); was != 4 || is != 10 {
		t.Errorf("occupancy went from %d to %d", was, is)
	}
	for line := range strings.Lines(repeat(0, 50, "V_MOV_B32_e32 %d, implicit $exec\\n    DBG_VALUE %%%[1]d,")) {
		if !regexp.MustCompile(strings.ReplaceAll(strings.TrimSpace(line), "$", `\$`)).MatchString(out) {
			t.Fatalf("a debug instruction left the one that it followed:\n%s", out)
		}
	}
}

// The constant could come later, but the peak is at the sum either way.
func TestRevertLeavesNoTrace(t *testing.T) {
	text := function("", "bb.0:\n"+repeat(0, 40, "%%%d:vgpr_32 = IMPLICIT_DEF")+`bb.1:
		DBG_VALUE %0, 0
		%a:vgpr_32 = V_MOV_B32_e32 0, implicit $exec
		%1:vgpr_32 = V_NOT_B32_e32 killed %1, implicit $exec
		DBG_VALUE %1, 1
		%2:vgpr_32 = V_NOT_B32_e32 killed %2, implicit $exec
		%0:vgpr_32 = V_ADD3_U32_e64 killed %a, %1, %0, implicit $exec
		DBG_VALUE %0, 2
		bb.2:
		`+repeat(0, 40, "S_NOP 0, implicit %%%d")+"S_ENDPGM 0")
	var trace strings.Builder
	out, _ := runTraced(t, text, "gfx906", "schedule", &trace)
	if out != text {
		t.Errorf("the text changed:\n%s", out)
	}
	steps := regexp.MustCompile(`bb.1 \[0,7\) 7 instructions \(3 debug\): .*: (\w+)`).FindAllStringSubmatch(trace.String(), -1)
	if len(steps) != 2 || steps[0][1] != "reverted" {
		t.Errorf("the first of two stages should try and revert:\n%s", trace.String())
	}
}

func TestUndefGoesToTheFirstPart(t *testing.T) {
	out, _ := run(t, function("", `bb.0:
		%p:vreg_64 = IMPLICIT_DEF
		undef %t.sub0:vreg_64 = V_MOV_B32_e32 0, implicit $exec
		%t.sub1:vreg_64 = GLOBAL_LOAD_DWORD %p, 0, 0, implicit $exec :: (load (s32), addrspace 1)
		S_ENDPGM 0, implicit %t`), "gfx906", "schedule")
	if !before(t, out, "undef %t.sub1", "    %t.sub0") {
		t.Error(out)
	}
}

func TestPressure(t *testing.T) {
	list, err := Pressure([]byte(function("", `bb.0:
		%wide:vreg_128 = IMPLICIT_DEF
		undef %half.sub0:vreg_64 = V_MOV_B32_e32 0, implicit $exec
		%s:sreg_64 = S_MOV_B64 0
		bb.1:
		%a:areg_64 = IMPLICIT_DEF
		%x:vgpr_32 = V_ADD_U32_e32 %wide.sub1, %wide.sub3, implicit $exec
		S_CBRANCH_SCC1 %bb.1, implicit undef $scc
		bb.2:
		S_ENDPGM 0, implicit %half, implicit %x, implicit %s, implicit %a`)), options(t, "gfx908"))
	if err != nil {
		t.Fatal(err)
	}
	// Two lanes of %wide go round the loop, and the unwritten lane of %half never counts.
	peaks := list[0].Peaks
	if peaks[0].Registers != 2 || peaks[1].Registers != 4 || peaks[2].Registers != 2 || peaks[1].Line != 11 || peaks[1].Live[0].Register != "%wide" {
		t.Errorf("got %+v", peaks)
	}
}

func TestGenericRegistersMakePressureUnknown(t *testing.T) {
	_, functions := run(t, function("", "bb.0:\n%0:_(s32) = G_IMPLICIT_DEF\nS_ENDPGM 0, implicit %0"), "gfx906", DefaultPasses)
	if f := functions[0]; value(f, engine.VGPRs) != -1 || value(f, engine.Occupancy) != -1 {
		t.Errorf("got %+v", f)
	}
}
