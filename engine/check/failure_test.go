package check

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/internal/debuginfo"
	"github.com/occubench/occubench/engine/internal/stage"
	"github.com/occubench/occubench/engine/llc"
	"github.com/occubench/occubench/internal/mir"
	"github.com/occubench/occubench/internal/testenv"
	"github.com/occubench/occubench/targets"
)

const (
	oneKernel = "define amdgpu_kernel void @k(ptr addrspace(1) %p) {\n  %q = getelementptr i32, ptr addrspace(1) %p, i32 1\n  store i32 1, ptr addrspace(1) %q\n  ret void\n}\n"

	crash  = "kill -SEGV $$"
	refuse = "{ echo 'error: no' >&2; exit 1; }"
	silent = "exit 0"
)

// failingLLC is llc-22, but for a fault on an input $file for which a shell condition holds.
func failingLLC(t *testing.T, condition, fault string) engine.Engine {
	return must(llc.Open(t.Context(), script(t, fmt.Sprintf(`for word; do [ -f "$word" ] && file=$word; done
has() { case "$words" in *$1*) ;; *) false ;; esac; }
words=$*
[ -n "$file" ] && %s && %s
exec %s "$@"`, condition, fault, testenv.LLC(t, 22))), 0))
}

func TestFailureOnOneVariantIsAViolation(t *testing.T) {
	described := must(mir.Parse("", constants(2, "")))
	debuginfo.AddToMIR(described)
	inputs := map[string]string{"k.ll": oneKernel, "k.mir": constants(2, ""), "own.mir": string(described.Append(nil))}
	sound := must(New(t.Context(), realLLC(t, 22), engine.Options{}))
	opts := engine.Options{Target: must(targets.Lookup("gfx906"))}
	inputs["own.ll"] = must(sound.compiler.Compile(t.Context(), engine.Input{Format: engine.IR, Content: []byte(oneKernel)}, opts, stage.Debugified)).Text
	for _, c := range []struct{ rule, file, condition, fault, detail string }{
		{"debug-invariance", "k.ll", `grep -q DISubprogram $file`, crash, "not with added debug information: llc was ended by SIGSEGV"},
		{"debug-invariance", "k.ll", `grep -q DISubprogram $file`, silent, "cut short"},
		{"debug-invariance", "k.ll", `! has debugify && ! grep -q '!dbg' $file`, refuse, "not without added debug information"},
		{"debug-invariance", "k.ll", `grep -q 'Debug Info Version' $file`, crash, "once it is rewritten"},
		{"debug-invariance", "own.ll", `grep -q DISubprogram $file`, crash, "not with debug information"},
		{"debug-invariance", "k.ll", `has debugify`, crash, "asked to add debug information"},
		{"debug-invariance", "k.ll", `has -O3`, crash, "not at -O3"},
		{"debug-invariance", "k.mir", `grep -q DBG_VALUE $file`, refuse, "not with added debug information"},
		{"debug-invariance", "k.mir", `has start-before && ! grep -q DBG_VALUE $file`, crash, "not without added"},
		{"debug-invariance", "own.mir", `has start-before && grep -q DBG_VALUE $file`, crash, "not with debug information"},
		{"debug-placement", "k.ll", `grep -q DISubprogram $file`, crash, "not with added debug information"},
		{"debug-placement", "k.mir", `has run-pass=machine-scheduler`, crash, "stopped after the scheduler"},
		{"temporal-divergence", "k.ll", `has machine-sink`, refuse, "stopped before sinking"},
		{"register-budget", "k.ll", `has pre-ra`, silent, "stopped after the scheduler"},
		{"exec-mask", "k.mir", `has si-fix-vgpr-copies`, crash, "stopped after spilling"},
	} {
		t.Run(c.rule+" "+c.condition, func(t *testing.T) {
			r := try(t, failingLLC(t, c.condition, c.fault), "gfx906", c.rule, c.file, inputs[c.file]).want("V")
			v, files, err := r.checker.Reproduce(t.Context(), r.in, r.opts, r.verdicts[0])
			if err != nil || !v.EngineFailed || !strings.Contains(v.Detail, c.detail) || strings.Count(string(files[ScriptName]), " -o ") != 2 {
				t.Errorf("%v: %+v\n%s", err, v, files[ScriptName])
			}
		})
	}
}

func TestFailureInOneRunIsAViolation(t *testing.T) {
	for name, text := range map[string]string{"k.ll": oneKernel, "k.mir": constants(2, "")} {
		for run := 1; run <= determinismRuns; run++ {
			log := filepath.Join(t.TempDir(), "runs")
			// Only the runs on @k count, and not the probes of the wrapper.
			e := failingLLC(t, fmt.Sprintf(`grep -q '@k(' $file && echo >> %s && [ $(wc -l < %[1]s) = %d ]`, log, run), crash)
			if v := try(t, e, "gfx906", "determinism", name, text).want("V").verdicts[0]; !strings.Contains(v.Detail, fmt.Sprint("not in run ", run)) {
				t.Errorf("%s: %s", name, v.Detail)
			}
		}
	}
}

func TestFailureOnEveryVariantIsNotChecked(t *testing.T) {
	all := strings.Join(ruleNames(), ",")
	try(t, failingLLC(t, "true", crash), "gfx906", all, "k.ll", oneKernel).want("nnnnnnn")
	try(t, faultyBuild(t, "sed '$d'"), "gfx906", "determinism", "k.mir", constants(2, "")).want("n")

	// llc cannot finish a DBG_VALUE that has no variable, which is the file's fault.
	bare := strings.Replace(constants(2, ""), "  bb.1:\n", "  bb.1:\n    DBG_VALUE %0, 0, 0\n", 1)
	try(t, realLLC(t, 22), "gfx906", "debug-invariance", "k.mir", bare).want("p")

	// This unit is in no list, which llc notices only once there is other debug information.
	dormant := strings.Replace(constants(2, ""), "  }\n", `  }
  !0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1)
  !1 = !DIFile(filename: "k.c", directory: "/")
  !2 = !{i32 2, !"Debug Info Version", i32 3}
  !3 = distinct !DISubprogram(name: "other", spFlags: DISPFlagDefinition, unit: !0)
  !kept = !{!3}
`, 1)
	for _, v := range try(t, realLLC(t, 22), "gfx906", "debug-invariance,debug-placement", "k.mir", dormant).verdicts {
		if v.Outcome == Violated {
			t.Errorf("%s: %s", v.Rule, v.Detail)
		}
	}
}
