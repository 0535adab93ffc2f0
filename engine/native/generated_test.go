package native

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/mirgen"
	"github.com/occubench/occubench/internal/testenv"
)

func generatedCase(seed uint64) (features mirgen.Features, target, passes string) {
	features, target, passes = mirgen.Some(seed), "gfx906", DefaultPasses
	switch seed % 4 {
	case 0:
		features = mirgen.All()
	case 1:
		features.AGPRs, target = true, []string{"gfx908", "gfx90a"}[seed/4%2]
	case 2:
		features.SSA, passes = true, "sink,"+DefaultPasses
	}
	return features, target, passes
}

func withoutDebug(text string) string {
	lines := slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool {
		return strings.HasPrefix(strings.TrimSpace(line), "DBG_")
	})
	return strings.Join(lines, "\n")
}

// checkGenerated requires a verified result that debug instructions do not change.
func checkGenerated(t *testing.T, seed uint64) (string, engine.Function) {
	features, target, passes := generatedCase(seed)
	features.Debug = true
	text := mirgen.Generate(seed, features)
	out, functions := run(t, text, target, passes)
	if plain, _ := run(t, withoutDebug(text), target, passes); plain != withoutDebug(out) {
		t.Errorf("seed %d: debug instructions changed the result", seed)
	}
	return out, functions[0]
}

func TestGeneratedProgramsAreVerified(t *testing.T) {
	fired := map[engine.Metric]int{}
	for seed := range uint64(400) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			_, f := checkGenerated(t, seed)
			for _, m := range []engine.Metric{engine.Remats, engine.SGPRSpills, engine.VGPRSpills} {
				fired[m] += min(1, value(f, m))
			}
		})
	}
	for m, count := range fired {
		if count < 20 {
			t.Errorf("only %d programs had %s, which shows too little", count, m)
		}
	}
}

func TestLLCFinishesGeneratedPrograms(t *testing.T) {
	llc := testenv.LLC(t, 22)
	for seed := range uint64(60) {
		features, target, _ := generatedCase(seed)
		out, _ := checkGenerated(t, seed)
		how := "-start-before=machine-scheduler"
		if features.SSA {
			how = "-run-pass=none"
		}
		if _, stderr, err := testenv.RunLLC(llc, out, "-x=mir", "-mtriple=amdgcn-amd-amdhsa", "-mcpu="+target, how, "-enable-misched=0", "-verify-machineinstrs"); err != nil {
			t.Errorf("seed %d: %v\n%.600s", seed, err, stderr[max(0, strings.Index(stderr, "*** Bad")):])
		}
	}
}

func FuzzGenerated(f *testing.F) {
	f.Add(uint64(1000))
	f.Fuzz(func(t *testing.T, seed uint64) { checkGenerated(t, seed) })
}

// FuzzText feeds the passes MIR that need not make sense. They may refuse it, but not crash.
func FuzzText(f *testing.F) {
	for seed := range uint64(3) {
		features, _, _ := generatedCase(seed)
		features.Statements, features.Pressure = 8, false
		f.Add(mirgen.Generate(seed, features))
	}
	f.Fuzz(func(t *testing.T, text string) {
		Pressure([]byte(text), options(t, "gfx90a"))
		_, functions, _ := Schedule(t.Context(), []byte(text), "sink,"+DefaultPasses, options(t, "gfx90a"), nil)
		for _, f := range functions {
			if f.Status == engine.Crashed || f.Status == engine.Timeout {
				t.Fatal(f.Reason)
			}
		}
	})
}
