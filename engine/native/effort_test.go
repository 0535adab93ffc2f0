package native

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/internal/live"
	"github.com/occubench/occubench/engine/llc"
	"github.com/occubench/occubench/engine/verify"
	"github.com/occubench/occubench/internal/sample"
	"github.com/occubench/occubench/internal/testenv"
)

func succeed[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func frozenSample(t *testing.T, name string) engine.Input {
	dir := t.TempDir()
	if err := sample.Write(dir); err != nil {
		t.Fatal(err)
	}
	in := engine.Input{Name: name + ".ll", Format: engine.IR, Content: []byte(testenv.ReadFile(t, filepath.Join(dir, name+".ll")))}
	lowered := succeed(succeed(llc.Open(t.Context(), testenv.LLC(t, 22), 0))(t).Lower(t.Context(), in, options(t, "gfx906")))(t)
	return engine.Input{Name: name + ".mir", Format: engine.MIR, Content: lowered.MIR}
}

func fullOptions(t *testing.T) engine.Options {
	opts := options(t, "gfx906")
	opts.Depth, opts.Listings = engine.Full, true
	return opts
}

func TestSearchNeverLosesAndItsFiguresAreOfItsMIR(t *testing.T) {
	program, opts := testenv.LLC(t, 22), fullOptions(t)
	measure := func(command string, text []byte) engine.Result {
		return succeed(succeed(llc.Open(t.Context(), command, 0))(t).Measure(t.Context(), engine.Input{Format: engine.MIR, Content: text}, opts))(t)
	}
	gains := map[int]int{} // by llvm_schedule
	// Without passes, all that is of any use is LLVM's. raymarch has a callee.
	for _, c := range []struct{ file, flags string }{{"fft", ""}, {"raymarch", ""}, {"cholesky", " --passes=none"}} {
		in, e := frozenSample(t, c.file), succeed(Open(t.Context(), "native --llc="+program+c.flags, 0))(t)
		best := succeed(e.Search(t.Context(), in, opts, "", nil))(t)
		theirs, finished := measure(program, in.Content), measure(best.Finish, best.MIR)
		proofs := succeed(verify.Files(verify.Source{Text: string(best.Input)}, verify.Source{Text: string(best.MIR)}, opts.Target))(t)
		labels := 0
		for i, f := range best.Functions {
			base, own := named(theirs, f.Name), value(f, engine.LLVMSchedule)
			if f.Status != engine.OK || own < 0 || f.CodeHash != named(finished, f.Name).CodeHash || best.Listings[i].Choice.Setting == "" {
				t.Errorf("%+v is not what %s makes of the MIR, or has no label", f, best.Finish)
			}
			if value(f, engine.Occupancy) < value(base, engine.Occupancy) || slices.ContainsFunc(spillMetrics, func(m engine.Metric) bool { return value(f, m) > value(base, m) }) {
				t.Errorf("%+v is worse than LLVM's %+v", f, base)
			}
			if value(f, engine.Occupancy) > value(base, engine.Occupancy) || value(f, engine.VGPRSpills) < value(base, engine.VGPRSpills) {
				gains[own]++
			}
			labels += own
			if own == 0 && proofs[i].Fault != nil {
				t.Errorf("%s is called ours, and is not proved: %+v", f.Name, proofs[i].Fault)
			}
		}
		if n := bytes.Count(best.MIR, []byte("# This is LLVM's own")); n != labels && !best.Unscheduled {
			t.Errorf("%s has %d comments for %d schedules of LLVM's", c.file, n, labels)
		}
		if c.file == "fft" && !bytes.Equal(succeed(e.Search(t.Context(), in, opts, "", nil))(t).MIR, best.MIR) {
			t.Error("a second search gave other MIR")
		}
	}
	if gains[0] == 0 || gains[1] == 0 {
		t.Errorf("%d gains are ours and %d LLVM's, want some of each", gains[0], gains[1])
	}
}

func TestSearchLeavesAFileToLLVMIfNoCandidateIsAsGood(t *testing.T) {
	// This llc cannot finish anything with its scheduler off, but for the empty module that tests its flags.
	wrapper := filepath.Join(t.TempDir(), "llc")
	script := "#!/bin/sh\ncase \"$*\" in *enable-misched=0*.mir*) exit 1;; esac\nexec " + testenv.LLC(t, 22) + " \"$@\"\n"
	if err := os.WriteFile(wrapper, []byte(script), 0o777); err != nil {
		t.Fatal(err)
	}
	best := succeed(succeed(Open(t.Context(), "native --llc="+wrapper, 0))(t).Search(t.Context(), frozenSample(t, "fft"), fullOptions(t), "fft_radix8", nil))(t)
	if f := best.Functions[0]; len(best.Functions) != 1 || !best.Unscheduled || strings.Contains(best.Finish, "misched") || value(f, engine.LLVMSchedule) != 1 || value(f, engine.Occupancy) < 1 {
		t.Errorf("got %+v by %q, want LLVM's own result", best.Functions, best.Finish)
	}
}

func TestMaxEffortWithoutLLC(t *testing.T) {
	in := frozenSample(t, "attention")
	t.Setenv("PATH", t.TempDir())
	usual, most := succeed(Open(t.Context(), "native", 0))(t), succeed(Open(t.Context(), "native --effort=MAX", 0))(t)
	if same := succeed(Open(t.Context(), "native --effort default", 0))(t); usual.Identity().Fingerprint == most.Identity().Fingerprint || usual.Identity().Fingerprint != same.Identity().Fingerprint {
		t.Error("the fingerprint does not follow the effort")
	}
	if _, err := Open(t.Context(), "native --effort=high", 0); err == nil || !strings.Contains(err.Error(), `unknown effort "high"`) {
		t.Errorf("an unknown effort gives %v", err)
	}
	before := succeed(usual.Measure(t.Context(), in, options(t, "gfx906")))(t)
	for i, f := range succeed(most.Measure(t.Context(), in, options(t, "gfx906")))(t).Functions {
		if value(f, engine.Occupancy) < value(before.Functions[i], engine.Occupancy) || value(f, engine.VGPRBound) < 1 || value(f, engine.EstCycles) < 1 || value(f, engine.LLVMSchedule) != 0 {
			t.Errorf("%+v at maximum effort, %+v by default", f, before.Functions[i])
		}
	}
}

func TestRanking(t *testing.T) {
	result := func(waves, vgprSpills, sgprSpills, cycles int64) engine.Function {
		f := engine.Function{Status: engine.OK}
		for m, n := range map[engine.Metric]int64{engine.Occupancy: waves, engine.VGPRSpills: vgprSpills, engine.SGPRSpills: sgprSpills, engine.EstCycles: cycles} {
			f.Values.Set(m, n)
		}
		return f
	}
	c := functionSearch{limits: live.Limits{Target: options(t, "gfx906").Target}, floor: result(4, 10, 2, 1000), best: candidate{result: result(5, 5, 0, 1000)}}
	for name, test := range map[string]struct {
		next candidate
		want bool
	}{
		"a wave beats spills and cycles": {candidate{result: result(6, 10, 2, 9000)}, true},
		"but not spills beyond LLVM's":   {candidate{result: result(8, 0, 3, 1000)}, false},
		"spills beat cycles":             {candidate{result: result(5, 4, 0, 9000)}, true},
		"cycles decide last":             {candidate{result: result(5, 5, 0, 999)}, true},
		"the first wins a tie":           {candidate{result: result(5, 5, 0, 1000)}, false},
		"ours wins a near tie":           {candidate{result: result(5, 5, 0, 980), llvm: true}, false},
		"LLVM's wins if clearly quicker": {candidate{result: result(5, 5, 0, 900), llvm: true}, true},
		"a failure never wins":           {candidate{result: engine.Function{Status: engine.Crashed}}, false},
	} {
		if c.improves(test.next) != test.want {
			t.Errorf("not so: %s", name)
		}
	}
}

func TestRenumberedMetadataIsNotSpliced(t *testing.T) {
	ours := splitFile{preamble: "--- |\n  !7 = !{}\n"}
	if fits := ours.canTake(splitFile{preamble: "--- |\n  !0 = !{}\n"}); fits("S_NOP 0, debug-location !0") || !fits("S_NOP 0") {
		t.Error("a body that names other metadata was taken, or one that names none refused")
	}
	if !ours.canTake(splitFile{preamble: "--- |\n  ; ModuleID = 'x'\n  !7 = !{}\n"})("S_NOP 0, debug-location !7") {
		t.Error("a body with the same metadata was refused")
	}
}
