package native

import (
	"fmt"
	"reflect"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/occubench/occubench/engine/verify"
	"github.com/occubench/occubench/internal/mirgen"
	"github.com/occubench/occubench/internal/testenv"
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

// The scheduler and the verifier each read the text, and must agree on when a result is there.
func TestOnlyAssemblyThatLeavesAResultInFlightHoldsItsReaders(t *testing.T) {
	const load = `global_load_dword $0, v[0:1], off\0A`
	for assembly, arrives := range map[string]bool{
		load + `\09s_waitcnt vmcnt(0) ; done`:                   true,
		load + `s_wait_loadcnt 0x0`:                             true,
		`s_nop 4\0A` + load + `S_WAITCNT lgkmcnt(0) & vmcnt(0)`: true,
		`ds_read_b32 $0, v0\0As_waitcnt lgkmcnt(0)`:             true,
		load + `s_waitcnt vmcnt(1)`:                             false,
		load + `s_waitcnt lgkmcnt(0)`:                           false,
		load + `s_nop 0 ; s_waitcnt vmcnt(0)`:                   false,
		load + `s_cbranch_scc1 1\0As_waitcnt vmcnt(0)`:          false,
		load + `.if 0\0As_waitcnt vmcnt(0)\0A.endif`:            false,
		`s_waitcnt vmcnt(0)\0A` + load:                          false,
		`flat_load_dword $0, v[0:1]\0As_waitcnt vmcnt(0)`:       false,
	} {
		const start, wait = "bb.0:\n%sum:vgpr_32 = V_MOV_B32_e32 0, implicit $exec\n", "S_WAITCNT 0\n"
		loads := repeat(0, 40, `INLINEASM &"`+assembly+`", 1, 10, def %%%d:vgpr_32`)
		sums, end := repeat(0, 40, "%%sum:vgpr_32 = V_XOR_B32_e32 %%%d, %%sum, implicit $exec"), "S_ENDPGM 0, implicit %sum"
		text := function("", start+loads+wait+sums+end)
		out, _ := run(t, text, "gfx906", "schedule")
		if before(t, out, "V_XOR", wait) != arrives || strings.Contains(out, "SCHED_BARRIER") == arrives {
			t.Errorf("%s: its result arrives should be %v:\n%s", assembly, arrives, out)
		}
		early := verify.Source{Text: function("", start+loads+sums+wait+end)}
		proofs := succeed(verify.Files(verify.Source{Text: text}, early, options(t, "gfx906").Target))(t)
		if (proofs[0].Fault == nil) != arrives {
			t.Errorf("%s: the verifier says %+v of early readers", assembly, proofs[0].Fault)
		}
	}
}

func TestAWaitHoldsNothingOnceEveryLoadHasArrived(t *testing.T) {
	const load, wait = `INLINEASM &"global_load_dword $0, v[0:1], off`, `s_waitcnt vmcnt(0)", 1`
	out, _ := run(t, function("", "bb.0:\n"+load+`", 1, 10, def %sum:vgpr_32`+"\nbb.1:\n"+`INLINEASM &"`+wait+"\n"+
		repeat(0, 40, load+`\0A`+wait+", 10, def %%%d:vgpr_32")+
		repeat(0, 40, "%%sum:vgpr_32 = V_XOR_B32_e32 %%%d, %%sum, implicit $exec")+"S_ENDPGM 0, implicit %sum"), "gfx906", "schedule")
	if strings.Count(out, "SCHED_BARRIER") != 2 || !before(t, out, "V_XOR", "def %39") {
		t.Errorf("only the first wait should hold its readers:\n%s", out)
	}
}

// llc's scheduler after allocation would fill the time of the wait with the readers.
func TestReadersStayBehindTheirWaitInTheFinalCode(t *testing.T) {
	source := "define amdgpu_kernel void @k(ptr addrspace(1) %p) {\n%s0 = add i32 0, 0\n" +
		repeat(1, 7, `%%a%d = call i32 asm sideeffect "global_load_dword $0, $1, off offset:%[1]d", "=&v,v"(ptr addrspace(1) %%p)`) +
		"call void asm sideeffect \"s_waitcnt vmcnt(0)\", \"~{memory}\"()\n"
	for i := 1; i < 7; i++ {
		source += fmt.Sprintf("%%s%d = xor i32 %%s%d, %%a%[1]d\n", i, i-1)
	}
	source += "store i32 %s6, ptr addrspace(1) %p\nret void\n}\n"
	llc := func(text string, args ...string) string {
		out, stderr, err := testenv.RunLLC(testenv.LLC(t, 22), text, append(args, "-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx906", "-verify-machineinstrs")...)
		if err != nil {
			t.Fatal(err, stderr)
		}
		return out
	}
	out, _ := run(t, llc(source, "-stop-before=machine-scheduler"), "gfx906", DefaultPasses)
	if again, _ := run(t, out, "gfx906", DefaultPasses); strings.Count(again, "SCHED_BARRIER") != 2 {
		t.Errorf("a second run should add no barriers:\n%s", again)
	}
	ahead, behind, _ := strings.Cut(llc(out, "-x=mir", "-start-before=machine-scheduler", "-enable-misched=0"), "s_waitcnt vmcnt(0)")
	if strings.Count(ahead, "global_load") != 6 || strings.Contains(ahead, "v_xor") || !strings.Contains(behind, "v_xor") {
		t.Errorf("ahead of the wait:\n%s", ahead)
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
		if seed%5 == 0 {
			text = strings.ReplaceAll(text, "vmcnt(1)", "vmcnt(0)")
		}
		if seed%3 > 0 {
			text = load.ReplaceAllString(text, `${1}INLINEASM &"global_load_dword $$0, $$1, off", 0, 10, def $2, 9, $3`)
		}
		run(t, text, "gfx906", "sink,schedule,remat,spill")
	}
}
