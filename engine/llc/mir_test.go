package llc

import (
	"fmt"
	"strings"
	"testing"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/testenv"
)

func lower(t *testing.T, e *Engine, text, target string) string {
	t.Helper()
	lowered, err := e.Lower(t.Context(), engine.Input{Name: "k.ll", Format: engine.IR, Content: []byte(text)}, options(t, target))
	if err != nil || lowered.Status != engine.OK {
		t.Fatal(err, lowered.Reason)
	}
	return string(lowered.MIR)
}

func TestLowerAndResume(t *testing.T) {
	text := sampleText(t, "stencil.ll")
	eachVersion(t, func(t *testing.T, e *Engine) {
		frozen := lower(t, e, text, "gfx906")
		if frozen != lower(t, e, text, "gfx906") {
			t.Error("lowering twice gives different bytes")
		}
		opts := options(t, "gfx906")
		expect(t, measure(t, e, engine.MIR, frozen, opts), "wave_radius8", "status=ok vgpr_spills=0")
		cut := frozen[:strings.LastIndex(frozen, "    S_ENDPGM")]
		expectProblem(t, measure(t, e, engine.MIR, cut, opts), engine.Failed, "cut short")
		opts.Depth = engine.Sched
		expect(t, measure(t, e, engine.MIR, frozen, opts), "wave_radius8", "status=ok code_bytes=?")
		expect(t, measure(t, e, engine.IR, text, opts), "wave_radius8", "status=ok code_bytes=?")
	})
}

func TestWave32IsReadBack(t *testing.T) {
	const branchOnVCC = `define amdgpu_kernel void @k(float %x, ptr addrspace(1) %p) {
  %c = fcmp olt float %x, 1.0
  br i1 %c, label %then, label %end
then:
  store volatile i32 1, ptr addrspace(1) %p
  br label %end
end:
  ret void
}
`
	eachVersion(t, func(t *testing.T, e *Engine) {
		flags := []string{"-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx1100"}
		if _, stderr, err := testenv.RunLLC(e.path, lower(t, e, branchOnVCC, "gfx1100"), append(flags, "-x=mir", "-run-pass=none")...); err != nil {
			t.Errorf("llc cannot read what was lowered: %s", stderr)
		}
		raw, _, _ := testenv.RunLLC(e.path, branchOnVCC, append(flags, "-stop-before=machine-scheduler")...)
		if !strings.Contains(raw, "implicit killed $vcc_lo") {
			t.Fatal("the kernel does not branch on VCC")
		}
		expect(t, measure(t, e, engine.MIR, raw, options(t, "gfx1100")), "k", "status=ok")
	})
}

func TestMIRFromAnotherVersion(t *testing.T) {
	older, newer, opts := open(t, testenv.LLC(t, 19)), open(t, testenv.LLC(t, 22)), options(t, "gfx906")
	verbose, _, _ := testenv.RunLLC(older.path, emptyKernel, "-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx906", "-stop-before=machine-scheduler")
	expect(t, measure(t, newer, engine.MIR, verbose, opts), "k", "status=ok")
	expect(t, measure(t, older, engine.MIR, lower(t, newer, emptyKernel, "gfx906"), opts), "k", "status=ok")

	meaningful := strings.Replace(verbose, "hasEHCatchret:   false", "hasEHCatchret:   true", 1)
	expectProblem(t, measure(t, newer, engine.MIR, meaningful, opts), engine.Incompatible, "bench lower")

	// An unreadable instruction is a matter of versions only if the versions differ.
	renamed := strings.Replace(lower(t, older, emptyKernel, "gfx906"), "S_ENDPGM", "S_ENDPGM_OLD", 1)
	expectProblem(t, measure(t, newer, engine.MIR, renamed, opts), engine.Incompatible, "S_ENDPGM_OLD")
	expectProblem(t, measure(t, older, engine.MIR, renamed, opts), engine.Failed, "S_ENDPGM_OLD")
}

func TestRematsAreCountedByRegion(t *testing.T) {
	const dump = `*** IR Dump After Machine Instruction Scheduler (machine-scheduler) on f ***
 # Machine code for function f: NoPHIs
 bb.0:
-  %1:vgpr_32 = V_MOV_B32_e32 1, implicit $exec
-  %2:vgpr_32 = V_MOV_B32_e32 2, implicit $exec
-  undef %3.sub0:vreg_64 = V_MOV_B32_e32 3, implicit $exec
   %4:sreg_32 = S_MOV_B32 4
+  undef %3.sub0:vreg_64 = V_MOV_B32_e32 3, implicit $exec
   $exec = S_OR_B64 $exec, %0:sreg_64, implicit-def $scc
+  %1:vgpr_32 = V_MOV_B32_e32 1, implicit $exec
 bb.1:
+  %2:vgpr_32 = V_MOV_B32_e32 2, implicit $exec
+  %5:sreg_32 = S_MOV_B32 4
 # End machine code for function f.
`
	const want = "[{%1:vgpr_32 = V_MOV_B32_e32 1, implicit $exec 0 0} {%2:vgpr_32 = V_MOV_B32_e32 2, implicit $exec 0 1} {%5:sreg_32 = S_MOV_B32 4 -1 1}]"
	if counts, intact := readSchedulerDumps(dump, false); !intact || fmt.Sprint(counts["f"][0].remats) != want {
		t.Errorf("two moved and one copied, got %v", counts)
	}
	if counts, intact := readSchedulerDumps(dump[:len(dump)/2], false); intact || len(counts) != 0 {
		t.Errorf("a broken dump gave %v", counts)
	}
}

func TestReferenceRematCounts(t *testing.T) {
	text := testenv.ReadFile(t, testenv.Reference(t, "cases/behaviours/remat-register-budgets.mir"))
	for _, c := range []struct {
		version      int
		target, want string
	}{
		{22, "gfx908", "[1 2 0 0 2 1 1]"}, {22, "gfx90a", "[1 0 0 0 2 1 1]"},
		{19, "gfx908", "[0 0 4 0 0 0 0]"}, {19, "gfx90a", "[0 0 0 0 5 0 0]"},
	} {
		opts := options(t, c.target)
		opts.Depth = engine.Sched
		var got []int64
		for _, f := range measure(t, open(t, testenv.LLC(t, c.version)), engine.MIR, text, opts).Functions {
			if n, known := f.Values.Get(engine.Remats); known {
				got = append(got, n)
			}
		}
		if fmt.Sprint(got) != c.want {
			t.Errorf("llc-%d on %s: got %v, want %s", c.version, c.target, got, c.want)
		}
	}
}
