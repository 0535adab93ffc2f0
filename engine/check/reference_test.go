package check

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/llc"
	"github.com/occubench/occubench/internal/testenv"
)

func tryCase(t *testing.T, e engine.Engine, target, rule, name string) trial {
	t.Helper()
	return try(t, e, target, rule, name, testenv.ReadFile(t, testenv.Reference(t, "cases/behaviours/"+name)))
}

func TestReferenceFaults(t *testing.T) {
	const debug, sink, remat = "debug-info-invariance.ll", "sink-temporal-divergence.mir", "remat-register-budgets.mir"
	llc19, llc22 := realLLC(t, 19), realLLC(t, 22)
	tryCase(t, llc22, "gfx1250", "debug-invariance", debug).want("V").explains(0, "machine-scheduler", "slot indexes")
	tryCase(t, llc22, "gfx90a", "debug-invariance", debug).want("p")
	tryCase(t, llc22, "gfx1100", "debug-invariance", debug).want("p")
	for version, want := range map[int]string{15: "VV", 16: "VV", 19: "pp", 22: "pp"} {
		tryCase(t, realLLC(t, version), "gfx1031", "temporal-divergence", sink).want(want)
	}
	tryCase(t, llc19, "gfx908", "register-budget", remat).want("VVVpVVV").explains(2, "machine-scheduler", "nothing called for")
	tryCase(t, llc19, "gfx90a", "register-budget", remat).want("VppppVV")
	tryCase(t, llc22, "gfx908", "register-budget", remat).want("ppppppp")
	tryCase(t, llc22, "gfx90a", "register-budget", remat).want("ppppppp")
	tryCase(t, llc22, "gfx908", "debug-placement", "revert-keeps-debug-values.mir").want("pp")
	tryCase(t, llc22, "gfx906", "exec-mask", "exec-mask-spill.ll").want("p")
}

func TestReferenceNative(t *testing.T) {
	e, all := nativeEngine(t, ""), strings.Join(ruleNames(), ",")
	tryCase(t, e, "gfx1031", all, "sink-temporal-divergence.mir").want(strings.Repeat("p", 2*7))
	tryCase(t, e, "gfx908", all, "revert-keeps-debug-values.mir").want(strings.Repeat("p", 2*7))
	tryCase(t, e, "gfx908", all, "remat-register-budgets.mir").want(strings.Repeat("p", 7*7))
	tryCase(t, e, "gfx906", "exec-mask", "exec-mask-spill.ll").want("p")
}

func TestReferenceBlameForLowering(t *testing.T) {
	text := testenv.ReadFile(t, testenv.Corpus(t, "kernels")+"/debug/demosaic_markesteijn.ll")
	r := try(t, nativeEngine(t, ""), "gfx908", "debug-invariance", "k.ll", text)
	for i, v := range r.verdicts {
		if v.Outcome == Violated {
			r.explains(i, "si-fix-sgpr-copies", "while lowering")
			return
		}
	}
	t.Error("nothing was found")
}

func TestReferenceDebugKernels(t *testing.T) {
	if os.Getenv("BENCH_TEST_FULL") == "" {
		t.Skip("BENCH_TEST_FULL is not set")
	}
	e := must(llc.Open(t.Context(), testenv.LLC(t, 22)+" -O2", 0))
	paths, _ := filepath.Glob(testenv.Corpus(t, "kernels") + "/debug/*.ll")
	for target, want := range map[string]int{"gfx908": 12, "gfx1100": 15} {
		count := map[Outcome]int{}
		for _, path := range paths {
			for _, v := range try(t, e, target, "debug-invariance", "k.ll", testenv.ReadFile(t, path)).verdicts {
				count[v.Outcome]++
			}
		}
		if count[Violated] != want || count[NotChecked] != 0 {
			t.Errorf("%s: got %v, want %d violated", target, count, want)
		}
	}
}
