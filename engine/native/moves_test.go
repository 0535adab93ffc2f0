package native

import (
	"strings"
	"testing"

	"github.com/occubench/occubench/engine"
)

// held makes VGPRs that live from bb.0 to the end, and that no remat can move.
func held(count int) (defs, uses string) {
	return repeat(100, 100+count, "%%%d:vgpr_32 = COPY $vgpr0"), repeat(100, 100+count, "S_NOP 0, implicit %%%d")
}

func TestRematGoals(t *testing.T) {
	for _, c := range []struct {
		name, attributes       string
		held, constants, moved int
	}{
		{"for a wave, and no more than it takes", "", 20, 7, 3},
		{"not when the wave is out of reach", "", 26, 2, 0},
		{"not at the highest occupancy", "", 10, 10, 0},
		{"not beyond the waves asked for", `"amdgpu-waves-per-eu"="4,9"`, 20, 7, 0},
		{"for the budget", `"amdgpu-num-vgpr"="16"`, 12, 6, 2},
		{"for the budget, also in part", `"amdgpu-num-vgpr"="16"`, 20, 2, 2},
	} {
		defs, uses := held(c.held)
		text := function(c.attributes, "bb.0:\nliveins: $vgpr0\n"+defs+repeat(0, c.constants, "%%%d:vgpr_32 = V_MOV_B32_e32 %[1]d, implicit $exec")+
			"bb.1:\n"+uses+repeat(0, c.constants, "S_NOP 0, implicit %%%d")+"S_ENDPGM 0")
		out, functions := run(t, text, "gfx906", "remat")
		_, second, _ := strings.Cut(out, "bb.1:")
		if moved := strings.Count(second, "V_MOV"); moved != c.moved || value(functions[0], engine.Remats) != moved || moved == 0 && out != text {
			t.Errorf("%s: %d moved, want %d", c.name, moved, c.moved)
		}
	}
}

// The AGPR is the only candidate. It relieves a shared total, but never the VGPRs' own limit.
func TestRematAcrossClasses(t *testing.T) {
	for _, c := range []struct {
		target, attributes string
		vgprs, moved       int
	}{
		{"gfx90a", `"amdgpu-num-vgpr"="16"`, 32, 1},
		{"gfx908", `"amdgpu-num-vgpr"="31"`, 32, 0},
		{"gfx90a", `"amdgpu-flat-work-group-size"="1,64"`, 257, 0},
	} {
		defs, uses := held(c.vgprs)
		_, functions := run(t, function(c.attributes, "bb.0:\nliveins: $vgpr0\n%a:agpr_32 = IMPLICIT_DEF\n"+defs+"bb.1:\n"+uses+"S_ENDPGM 0, implicit %a"), c.target, "remat")
		if moved := value(functions[0], engine.Remats); moved != c.moved {
			t.Errorf("%+v: %d moved", c, moved)
		}
	}
}

func TestRematLegality(t *testing.T) {
	const (
		uniform   = "S_CBRANCH_SCC1 %bb.1, implicit undef $scc"
		divergent = "$exec = S_ANDN2_B64_term $exec, %mask, implicit-def dead $scc\nS_CBRANCH_EXECNZ %bb.1, implicit $exec"
		use       = "S_NOP 0, implicit %v, implicit %inside, implicit %outside, implicit %vector"
	)
	for _, c := range []struct {
		def, exit, user string
		moves           bool
	}{
		{"V_MOV_B32_e32 %inside, implicit $exec", uniform, use, true},
		{"V_MOV_B32_e32 %inside, implicit $exec", divergent, use, false},
		{"V_MOV_B32_e32 %outside, implicit $exec", divergent, use, true},
		{"V_MOV_B32_e32 %outside, implicit $exec", uniform, "S_NOP 0, implicit %v", true},
		{"V_MOV_B32_e32 %outside, implicit $exec", uniform, "%outside:sreg_32 = S_MOV_B32 9\n" + use, false},
		{"V_MOV_B32_e32 0, implicit $exec", uniform, "%lane:sreg_32_xm0 = V_READFIRSTLANE_B32 %v, implicit $exec", false},
		{"V_MOV_B32_dpp undef %v, %vector, 1, 15, 15, 0, implicit $exec", uniform, use, false},
		{"V_RCP_F32_e32 %vector, implicit $mode, implicit $exec", uniform, use, false},
		{"nofpexcept V_RCP_F32_e32 %vector, implicit $mode, implicit $exec", uniform, use, true},
		{"nofpexcept V_RCP_F32_e32 %vector, implicit $mode, implicit $exec", uniform, "S_ROUND_MODE 1, implicit-def $mode, implicit $mode\n" + use, false},
	} {
		defs, uses := held(20)
		out, _ := run(t, function(`"amdgpu-num-vgpr"="16"`, "bb.0:\nliveins: $vgpr0\n"+defs+`
			%mask:sreg_64 = IMPLICIT_DEF
			%outside:sreg_32 = S_MOV_B32 1
			%vector:vgpr_32 = COPY $vgpr0
			bb.1:
			%inside:sreg_32 = S_GETREG_B32 1, implicit $mode
			%v:vgpr_32 = `+c.def+"\n"+c.exit+`
			bb.2:
			$exec = S_OR_B64 $exec, %mask, implicit-def dead $scc
			`+uses+c.user+"\nS_ENDPGM 0"), "gfx906", "remat")
		if moved := blockOf(t, out, "%v:vgpr_32 =") == "bb.2"; moved != c.moves {
			t.Errorf("%+v: moved is %v", c, moved)
		}
	}
}

func sinkCase(operand, exit, restore string) string {
	return function("", `bb.0:
		liveins: $vgpr0
		%x:vgpr_32 = COPY $vgpr0
		%zero:sreg_32 = S_MOV_B32 0
		%mask:sreg_64 = IMPLICIT_DEF
		%early:vgpr_32 = V_NOT_B32_e32 %x, implicit $exec
		bb.1:
		successors: %bb.1, %bb.2
		%i:sreg_32 = PHI %zero, %bb.0, %next, %bb.1
		%next:sreg_32 = S_ADD_I32 %i, 1, implicit-def dead $scc
		%twice:sreg_32 = S_LSHL_B32 `+operand+`, 1, implicit-def dead $scc
		%v:vgpr_32 = V_ADD_U32_e32 `+strings.Replace(operand, "%next", "%twice", 1)+`, %x, implicit $exec
		S_NOP 0, implicit %early
		`+exit+`
		bb.2:
		`+restore+`
		S_ENDPGM 0, implicit %v`)
}

func TestSink(t *testing.T) {
	const (
		uniform   = "S_CBRANCH_SCC1 %bb.1, implicit undef $scc"
		divergent = "SI_LOOP %mask, %bb.1, implicit-def dead $exec, implicit-def dead $scc, implicit $exec"
		restore   = "SI_END_CF %mask, implicit-def dead $exec, implicit-def dead $scc, implicit $exec"
	)
	out, _ := run(t, sinkCase("%next", divergent, restore), "gfx906", "sink")
	if blockOf(t, out, "%v:") != "bb.1" || blockOf(t, out, "%twice:") != "bb.1" {
		t.Errorf("a chain left a divergent loop:\n%s", out)
	}
	if blockOf(t, out, "%early:") != "bb.0" {
		t.Errorf("a definition entered a loop:\n%s", out)
	}
	out, _ = run(t, sinkCase("%next", uniform, ""), "gfx906", "sink")
	if blockOf(t, out, "%v:") != "bb.2" || blockOf(t, out, "%twice:") != "bb.2" {
		t.Errorf("a chain stayed in a uniform loop:\n%s", out)
	}
	out, _ = run(t, sinkCase("%zero", divergent, restore), "gfx906", "sink")
	if !before(t, out, "SI_END_CF", "%v:") {
		t.Errorf("what reads only invariants belongs after the restore:\n%s", out)
	}
	out, _ = run(t, sinkCase("%next", uniform, "S_NOP 0, implicit $scc"), "gfx906", "sink")
	if blockOf(t, out, "%twice:") != "bb.1" {
		t.Errorf("a live SCC was clobbered:\n%s", out)
	}
	if out, _ = run(t, sinkCase("%next", uniform, ""), "gfx906", DefaultPasses); blockOf(t, out, "%v:") != "bb.1" {
		t.Errorf("it sank without being asked to:\n%s", out)
	}
}

func TestSpillChoosesByUseAndLoopDepth(t *testing.T) {
	defs, uses := held(15)
	for _, c := range []struct{ middle, victim string }{
		{"S_NOP 0, implicit %a", "%b"}, // the later use
		{"S_NOP 0, implicit %b", "%a"},
	} {
		out, functions := run(t, function(`"amdgpu-num-vgpr"="16"`, "bb.0:\nliveins: $vgpr0\n%a:vgpr_32 = COPY $vgpr0\n%b:vgpr_32 = COPY $vgpr0\n"+defs+
			"bb.1:\n"+uses+c.middle+"\nS_NOP 0\nS_NOP 0, implicit %a, implicit %b\nS_ENDPGM 0"), "gfx906", "spill")
		if !strings.Contains(out, "_SAVE "+c.victim+",") || value(functions[0], engine.VGPRSpills) != 1 || value(functions[0], engine.VGPRs) != 16 {
			t.Errorf("%s alone should be spilled:\n%s", c.victim, out)
		}
	}
	out, _ := run(t, function(`"amdgpu-num-vgpr"="16"`, "bb.0:\nliveins: $vgpr0\n%a:vgpr_32 = COPY $vgpr0\n%b:vgpr_32 = COPY $vgpr0\n"+defs+
		uses+"S_NOP 0, implicit %a\nbb.1:\nS_NOP 0, implicit %b\nS_CBRANCH_SCC1 %bb.1, implicit undef $scc\nbb.2:\nS_ENDPGM 0"), "gfx906", "spill")
	if !strings.Contains(out, "_SAVE %a,") || strings.Contains(out, "_SAVE %b,") {
		t.Errorf("a reload in a loop is dearer than a nearer one outside:\n%s", out)
	}
}

func TestSpillSparesExecMasks(t *testing.T) {
	for name, c := range map[string]struct{ open, close string }{
		"lowered": {
			"%saved:sreg_64 = COPY $exec, implicit-def $exec\n%mask:sreg_64 = COPY %saved\n$exec = S_MOV_B64_term %condition\nS_CBRANCH_EXECZ %bb.2, implicit $exec",
			"$exec = S_OR_B64 $exec, %mask, implicit-def dead $scc",
		},
		"pseudo": {
			"%mask:sreg_64 = SI_IF %condition, %bb.2, implicit-def dead $exec, implicit-def dead $scc, implicit $exec",
			"SI_END_CF %mask, implicit-def dead $exec, implicit-def dead $scc, implicit $exec",
		},
	} {
		out, functions := run(t, function(`"amdgpu-num-sgpr"="24"`, "bb.0:\n%late:sreg_32 = S_GETREG_B32 1, implicit $mode\n%condition:sreg_64 = IMPLICIT_DEF\n"+c.open+
			"\nbb.1:\n"+repeat(0, 20, "%%%d:sreg_32 = S_GETREG_B32 1, implicit $mode")+repeat(0, 20, "S_NOP 0, implicit %%%d")+
			"bb.2:\n"+c.close+"\nS_ENDPGM 0, implicit %late"), "gfx906", "spill")
		if value(functions[0], engine.SGPRs) != 18 || strings.Contains(out, "S64_SAVE") || !strings.Contains(out, "bb.2:\n    "+c.close+"\n    %20:sreg_32 = SI_SPILL_S32_RESTORE") {
			t.Errorf("%s: others should be spilled, and reloaded after the restore:\n%s", name, out)
		}
	}
}

// llc would not find the compare behind a slot, and would run it in the active lanes only.
func TestSpillLeavesWholeWaveCodeAlone(t *testing.T) {
	for marker, spills := range map[string]bool{"COPY": true, "STRICT_WWM": false} {
		_, functions := run(t, function(`"amdgpu-num-sgpr"="24"`, "bb.0:\nliveins: $vgpr0\n%lane:vgpr_32 = COPY $vgpr0\n%mask:sreg_64 = V_CMP_GT_U32_e64 7, %lane, implicit $exec\n"+
			repeat(0, 20, "%%%d:sreg_32 = S_GETREG_B32 1, implicit $mode")+repeat(0, 20, "S_NOP 0, implicit %%%d")+
			"%all:sreg_64 = "+marker+" %mask, implicit $exec\nS_ENDPGM 0, implicit %all"), "gfx906", "spill")
		if got := value(functions[0], engine.SGPRSpills); got > 0 != spills {
			t.Errorf("with %s there are %d spills", marker, got)
		}
	}
}

func TestSpillSaysWhenTheBudgetCannotBeMet(t *testing.T) {
	defs, _ := held(20)
	all := "S_ENDPGM 0" + strings.ReplaceAll(repeat(100, 120, ", implicit %%%d"), "\n", "")
	_, functions := run(t, function(`"amdgpu-num-vgpr"="16"`, "bb.0:\nliveins: $vgpr0\n"+defs+all), "gfx906", DefaultPasses)
	if !strings.Contains(functions[0].Reason, "cannot be met") || value(functions[0], engine.VGPRSpills) != 0 {
		t.Errorf("want a warning and no futile spills, got %+v", functions[0])
	}
}
