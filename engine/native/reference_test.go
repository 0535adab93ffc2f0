package native

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/llc"
	"github.com/occubench/occubench/internal/sample"
	"github.com/occubench/occubench/internal/testenv"
)

func referenceCase(t *testing.T, name string) string {
	return testenv.ReadFile(t, testenv.Reference(t, "cases/behaviours/"+name))
}

// freeze lowers IR with llc-22, or returns "" if it does not suit the target.
func freeze(t *testing.T, text, target string) string {
	t.Helper()
	e, err := llc.Open(t.Context(), testenv.LLC(t, 22), 0)
	if err != nil {
		t.Fatal(err)
	}
	lowered, err := e.Lower(t.Context(), engine.Input{Name: "k.ll", Format: engine.IR, Content: []byte(text)}, options(t, target))
	if err != nil {
		t.Fatal(err)
	}
	return string(lowered.MIR)
}

func TestReferenceRevert(t *testing.T) {
	var trace strings.Builder
	out, _ := runTraced(t, referenceCase(t, "revert-keeps-debug-values.mir"), "gfx908", DefaultPasses, &trace)
	if n := len(regexp.MustCompile(`bb\.2:\n(    DBG_VALUE .*\n){8}    S_NOP 0`).FindAllString(out, -1)); n != 2 {
		t.Errorf("bb.2 starts as it did in %d of 2 functions", n)
	}
	if n := len(regexp.MustCompile(`"test_same_num_instrs" \S+ bb.2 \[0,46\) 46 instructions`).FindAllString(trace.String(), -1)); n != 2 {
		t.Errorf("the region is whole at %d of 2 stages:\n%s", n, trace.String())
	}
}

func TestReferenceSink(t *testing.T) {
	text := referenceCase(t, "sink-temporal-divergence.mir")
	if out, _ := run(t, text, "gfx1031", "sink"); strings.TrimSpace(out) != strings.TrimSpace(text) {
		t.Errorf("something sank:\n%s", out)
	}
}

func TestReferenceRemats(t *testing.T) {
	for target, want := range map[string]string{"gfx908": "[1 2 0 0 2 1 1]", "gfx90a": "[1 0 0 0 2 1 1]"} {
		var got []int
		_, functions := run(t, referenceCase(t, "remat-register-budgets.mir"), target, DefaultPasses)
		for _, f := range functions {
			if got = append(got, value(f, engine.Remats)); value(f, engine.VGPRSpills)+value(f, engine.SGPRSpills) != 0 || f.Reason != "" {
				t.Errorf("%s on %s is still over budget", f.Name, target)
			}
		}
		if fmt.Sprint(got) != want {
			t.Errorf("%s: got %v, want %s", target, got, want)
		}
	}
}

func TestReferenceExecMasks(t *testing.T) {
	out, functions := run(t, freeze(t, referenceCase(t, "exec-mask-spill.ll"), "gfx906"), "gfx906", DefaultPasses)
	masks := regexp.MustCompile(`(%\d+):sreg_64 = COPY \$exec`).FindAllStringSubmatch(out, -1)
	if len(masks) != 4 || value(functions[0], engine.SGPRSpills) == 0 || functions[0].Reason != "" {
		t.Fatalf("%d masks, and %+v", len(masks), functions[0])
	}
	for _, mask := range masks {
		if strings.Contains(out, "_SAVE "+mask[1]+",") {
			t.Errorf("the mask %s was spilled", mask[1])
		}
	}
}

func TestReferenceDebugInvariance(t *testing.T) {
	paths, _ := filepath.Glob(testenv.Corpus(t, "kernels") + "/debug/*.ll")
	cases := map[string][]string{testenv.Reference(t, "cases/behaviours/debug-info-invariance.ll"): {"gfx1250"}}
	for _, path := range testenv.Sample(paths, 3) {
		cases[path] = []string{"gfx908", "gfx1100"}
	}
	for path, targets := range cases {
		for _, target := range targets {
			text := freeze(t, testenv.ReadFile(t, path), target)
			out, _ := run(t, text, target, DefaultPasses)
			if plain, _ := run(t, withoutDebug(text), target, DefaultPasses); plain != withoutDebug(out) || plain == out {
				t.Errorf("%s on %s: debug instructions are missing, or changed the schedule", path, target)
			}
		}
	}
}

// Nothing in hand-written MIR may crash the passes, or make them fail the verifier.
func TestReferenceHandWritten(t *testing.T) {
	root := testenv.Corpus(t, "llvm-tests")
	paths, _ := filepath.Glob(root + "/*.mir")
	nested, _ := filepath.Glob(root + "/*/*.mir")
	opts, count := options(t, "gfx90a"), 0
	opts.Retarget = true
	for _, path := range append(paths, nested...) {
		_, functions, err := Schedule(t.Context(), []byte(testenv.ReadFile(t, path)), "sink,"+DefaultPasses, opts, nil)
		if err != nil {
			t.Logf("%s: %v", path, err)
		}
		for _, f := range functions {
			if count++; f.Status == engine.Crashed || f.Status == engine.Timeout || strings.Contains(f.Reason, "verif") {
				t.Errorf("%s: %s: %s", strings.TrimPrefix(path, root), f.Name, f.Reason)
			}
		}
	}
	if t.Logf("%d functions", count); count < 9000 {
		t.Error("that is too few")
	}
}

var pressureRow = regexp.MustCompile(`^ +(\d+) +(\d+)\s`)

// peaksOfLLC reads each function's highest SGPR and vector pressure from amdgpu-print-rp.
func peaksOfLLC(t *testing.T, text, target string) map[string]*[2]int {
	_, stderr, err := testenv.RunLLC(testenv.LLC(t, 22), text, "-x=mir", "-mcpu="+target, "-run-pass=amdgpu-print-rp", "-amdgpu-print-rp-downward", "-filetype=null")
	if err != nil && strings.Contains(stderr, "Invalid dpp_ctrl") {
		return nil // code for waves of 64, which llc lowers for 32 but cannot finish
	}
	if err != nil {
		t.Fatalf("%v\n%.500s", err, stderr)
	}
	peaks := map[string]*[2]int{}
	var peak *[2]int
	for line := range strings.Lines(stderr) {
		if name, ok := strings.CutPrefix(line, "name: "); ok {
			peak = &[2]int{}
			peaks[strings.TrimSpace(name)] = peak
		} else if row := pressureRow.FindStringSubmatch(line); row != nil {
			for i, cell := range row[1:] {
				n, _ := strconv.Atoi(cell)
				peak[i] = max(peak[i], n)
			}
		}
	}
	return peaks
}

// checkKernels holds the engine to llc on real code: the same pressure, and schedules
// that pass both verifiers.
func checkKernels(t *testing.T, paths []string, targets ...string) {
	for _, target := range targets {
		t.Run(target, func(t *testing.T) {
			t.Parallel()
			count := 0
			for _, path := range paths {
				text := freeze(t, testenv.ReadFile(t, path), target)
				if text == "" {
					continue
				}
				ours, err := Pressure([]byte(text), options(t, target))
				theirs := peaksOfLLC(t, text, target)
				if theirs == nil {
					continue
				}
				if err != nil || len(ours) != len(theirs) {
					t.Fatal(path, err, len(ours), len(theirs))
				}
				for _, p := range ours {
					if count++; *theirs[p.Function] != [2]int{p.Peaks[0].Registers, max(p.Peaks[1].Registers, p.Peaks[2].Registers)} {
						t.Errorf("%s %s: llc has %v; we have %d, %d, %d", path, p.Function, *theirs[p.Function], p.Peaks[0].Registers, p.Peaks[1].Registers, p.Peaks[2].Registers)
					}
				}
				out, _ := run(t, text, target, DefaultPasses)
				if _, stderr, err := testenv.RunLLC(testenv.LLC(t, 22), out, "-x=mir", "-mcpu="+target, "-run-pass=liveintervals", "-verify-machineinstrs", "-filetype=null"); err != nil {
					t.Errorf("%s: %.600s", path, stderr[max(0, strings.Index(stderr, "*** Bad")):])
				}
			}
			if t.Logf("%d functions", count); count == 0 {
				t.Error("nothing was checked")
			}
		})
	}
}

func TestSampleKernels(t *testing.T) {
	dir := t.TempDir()
	if err := sample.Write(dir); err != nil {
		t.Fatal(err)
	}
	paths, _ := filepath.Glob(dir + "/*.ll")
	checkKernels(t, paths, "gfx906", "gfx1100")
}

func TestReferenceKernels(t *testing.T) {
	paths, _ := filepath.Glob(testenv.Corpus(t, "kernels") + "/*/*.ll")
	checkKernels(t, testenv.Sample(paths, 14), "gfx906", "gfx908", "gfx90a", "gfx1100")
}
