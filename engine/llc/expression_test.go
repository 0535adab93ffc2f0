package llc

import (
	"testing"

	"github.com/occubench/occubench/internal/testenv"
)

func testResolver(t testing.TB) *resolver {
	return newResolver(options(t, "gfx90a").Target, map[string]string{
		"k.num_vgpr": ` max(41, ".La b.num_vgpr")`, `".La b.num_vgpr"`: " 70", "loop": "1+loop",
	}, false)
}

func TestExpressions(t *testing.T) {
	for text, want := range map[string]int64{
		"k.num_vgpr+6": 76,
		"((alignto(max(1, k.num_vgpr), 4)/4)-1+1)*4":   72,
		"(17&~1)|or(0, 1)":                             17,
		"totalnumvgprs(3, k.num_vgpr)":                 75,
		"extrasgprs(1, 0, 1)":                          4,
		"occupancy(8, 8, 512, 8, 8, 102, 24)":          7,
		"occupancy(8, 8, 512, 8, 8, 20, max(1, 0x61))": 4,
	} {
		if got, err := testResolver(t).evaluate(text); got != want || err != nil {
			t.Errorf("%s: got %d, %v; want %d", text, got, err, want)
		}
	}
	for _, text := range []string{"", "missing", "loop", "1/0", "max(1", "1 2", "invented(1)"} {
		if got, err := testResolver(t).evaluate(text); err == nil {
			t.Errorf("%q gave %d", text, got)
		}
	}
}

// FuzzOutput feeds arbitrary text to every reader of llc's output. None may panic,
// and none may find more functions than there are lines.
func FuzzOutput(f *testing.F) {
	asm, dump, _ := testenv.RunLLC(testenv.LLC(f, 22), emptyKernel, "-mtriple=amdgcn", "-print-before=machine-scheduler", "-print-after=machine-scheduler")
	for _, seed := range []string{asm, dump, "max(k.num_vgpr, -~(1<<2))", "llc: error: <input>:1:2: error: x"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		testResolver(t).evaluate(text)
		if d := readDiagnostics(text); d.firstError != "" {
			tidyError(d)
		}
		counts, _ := readSchedulerDumps(text, true)
		if len(parseAssemblyFor(new(options(t, "gfx906").Target), text, true).functions)+len(readRemarks(text))+len(counts) > len(text) {
			t.Error("functions were made up")
		}
	})
}
