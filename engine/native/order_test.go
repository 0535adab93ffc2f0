package native

import (
	"fmt"
	"reflect"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/occubench/occubench/internal/mirgen"
)

// Pressure would fall if each value were added up as soon as it is loaded, and the budget
// would be met if some were spilled. Neither may happen ahead of the wait.
func TestResultsOfAssemblyAreLeftAloneUntilTheirWait(t *testing.T) {
	for _, wait := range []string{`INLINEASM &"s_waitcnt vmcnt(0)", 1`, `INLINEASM &"s_waitcnt vmcnt(0)", 0`, "S_WAITCNT 0", `INLINEASM &"s_nop 7", 1`} {
		for _, flags := range []string{"0", "1"} {
			out, _ := run(t, function("", "bb.0:\n%sum:vgpr_32 = V_MOV_B32_e32 0, implicit $exec\n"+
				repeat(0, 70, `INLINEASM &"global_load_dword $0, v[0:1], off offset:%d", `+flags+", 10, def %%%[1]d:vgpr_32")+wait+"\n"+
				repeat(0, 70, "%%sum:vgpr_32 = V_XOR_B32_e32 %%%d, %%sum, implicit $exec")+"S_ENDPGM 0, implicit %sum"), "gfx900", "schedule,remat,spill")
			ahead, _, _ := strings.Cut(out, wait)
			if strings.Count(ahead, "global_load") != 70 || strings.Contains(ahead, "V_XOR") || strings.Count(ahead, "_SAVE") > strings.Count(ahead, "_SAVE %sum") {
				t.Errorf("ahead of %s:\n%s", wait, ahead)
			}
		}
	}
}

func TestRematsStayOnTheirSideOfASchedulingBarrier(t *testing.T) {
	for mask, crosses := range map[string]bool{"0": false, "4": false, "1": true} {
		out, _ := run(t, function("", "bb.0:\n"+repeat(0, 70, "%%%d:vgpr_32 = V_MOV_B32_e32 %[1]d, implicit $exec")+"SCHED_BARRIER "+mask+"\n"+
			repeat(0, 70, "S_NOP 0, implicit %%%d")+"S_ENDPGM 0"), "gfx900", "schedule,remat")
		if _, behind, _ := strings.Cut(out, "SCHED_BARRIER"); strings.Contains(behind, "V_MOV") != crosses {
			t.Errorf("mask %s: crossing should be %v:\n%s", mask, crosses, out)
		}
	}
}

// llc erases a compare whose last reader is the S_AND of a branch, whatever else reads it.
func TestABranchDoesNotBecomeTheLastReaderOfItsMask(t *testing.T) {
	out, _ := run(t, function("", `bb.0:
		%0:vgpr_32 = V_CNDMASK_B32_e64 0, 0, 0, 1, $sgpr4_sgpr5, implicit $exec
		%1:sreg_64_xexec = V_CMP_NE_U32_e64 1, %0, implicit $exec
		$vcc = S_AND_B64 $exec, %1, implicit-def dead $scc
		%2:vgpr_32 = V_CNDMASK_B32_e64 0, 4, 0, 8, %1, implicit $exec
		%3:vgpr_32 = DS_READ_B32_gfx9 %2, 0, 0, implicit $exec :: (load (s32), addrspace 3)
		%4:vgpr_32 = V_NOT_B32_e32 %3, implicit $exec
		S_CBRANCH_VCCNZ %bb.1, implicit $vcc
	bb.1:
		S_ENDPGM 0, implicit %4`), "gfx906", "schedule")
	if !before(t, out, "S_AND_B64", "%2:") {
		t.Errorf("the other reader has passed the S_AND:\n%s", out)
	}
}

func TestThreadsChangeNoResult(t *testing.T) {
	var text string
	for i := range 9 {
		_, f, _ := strings.Cut(function("", "bb.0:\n"+repeat(0, 100*(i%4)+1, "%%%d:vgpr_32 = V_MOV_B32_e32 %[1]d, implicit $exec")+
			repeat(0, 100*(i%4)+1, "S_NOP 0, implicit %%%d")+"S_ENDPGM 0"), "...\n")
		text += strings.Replace(f, "name: k", fmt.Sprint("name: k", i), 1)
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	one, figures := run(t, text, "gfx906", DefaultPasses)
	runtime.GOMAXPROCS(4)
	if four, others := run(t, text, "gfx906", DefaultPasses); one != four || !reflect.DeepEqual(figures, others) {
		t.Error("the results differ between one thread and four")
	}
}

// The passes and the verifier each have their own rules for waits and barriers. Whatever the
// passes then do has to be proved.
func TestGeneratedCodeWithWaitsAndBarriersIsProved(t *testing.T) {
	load := regexp.MustCompile(`(?m)^( +)(%\d+:vgpr_32) = GLOBAL_LOAD_DWORD (%\d+), (4|12), .*$`)
	for seed := range uint64(40) {
		features := mirgen.Some(seed)
		features.SSA = seed%4 == 0
		text := strings.NewReplacer(
			"S_BARRIER", `INLINEASM &"s_waitcnt vmcnt(1)", 1`, "WAVE_BARRIER", "S_WAITCNT 0",
			"SCHED_BARRIER 0", fmt.Sprint("SCHED_BARRIER ", 1<<(seed%11)), "S_SETPRIO 1", "SCHED_GROUP_BARRIER 2, 1, 0",
		).Replace(mirgen.Generate(seed, features))
		if seed%3 > 0 {
			text = load.ReplaceAllString(text, `${1}INLINEASM &"global_load_dword $$0, $$1, off", 0, 10, def $2, 9, $3`)
		}
		run(t, text, "gfx906", "sink,schedule,remat,spill")
	}
}
