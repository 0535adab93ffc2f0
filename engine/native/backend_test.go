package native

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/internal/input"
	"github.com/occubench/occubench/internal/sample"
	"github.com/occubench/occubench/internal/testenv"
)

// withBackEnd is the native engine with a shell script for its llc, in which $llc is the real one.
func withBackEnd(t *testing.T, flags, body string) *Engine {
	path := filepath.Join(t.TempDir(), "llc")
	script := fmt.Sprintf("llc=%s\n%s\nexec $llc \"$@\"\n", testenv.LLC(t, 22), body)
	if err := os.WriteFile(path, []byte(script), 0o600); err != nil {
		t.Fatal(err)
	}
	return succeed(Open(t.Context(), fmt.Sprintf("native %s '--llc=sh %s'", flags, path), 0))(t)
}

func TestCutOutputOfTheBackEndFails(t *testing.T) {
	in := engine.Input{Format: engine.IR, Content: []byte("define amdgpu_kernel void @k() {\n  ret void\n}\n")}
	for _, c := range []struct{ flags, pattern string }{
		{"", "*stop-before*"}, {"", "*start-before*"}, {"--effort=max", "*start-before*"}, {"--effort=max", "-mtriple*start-before*"},
	} {
		e := withBackEnd(t, c.flags, fmt.Sprintf(`case "$*" in %s) $llc "$@" | sed '$d'; exit ;; esac`, c.pattern))
		result := succeed(e.Measure(t.Context(), in, fullOptions(t)))(t)
		if f := result.Functions[0]; f.Status != engine.Failed || !strings.Contains(f.Reason, "cut short") || result.Repeatable() {
			t.Errorf("%+v: got %+v", c, result)
		}
	}
}

func TestUnreadableScheduleIsNotIncompatible(t *testing.T) {
	const readable = "name: k\ntracksRegLiveness: true\nbody: |\n  bb.0:\n    S_ENDPGM 0\n"
	unreadable := strings.Replace(readable, "S_ENDPGM 0", "S_INVENTED\n    S_ENDPGM 0", 1)
	e := withBackEnd(t, "", "")
	for text, want := range map[string]engine.Status{readable: engine.Failed, unreadable: engine.Incompatible} {
		result, err := input.ResultOf(e.finish(t.Context(), engine.Input{Format: engine.MIR, Content: []byte(text)}, []byte(unreadable), fullOptions(t)))
		if err != nil || result.Functions[0].Status != want {
			t.Errorf("got %+v (%v), want %s", result, err, want)
		}
	}
}

func irInput(text string) engine.Input { return engine.Input{Format: engine.IR, Content: []byte(text)} }

func raymarch(t *testing.T) engine.Input {
	dir := t.TempDir()
	if err := sample.Write(dir); err != nil {
		t.Fatal(err)
	}
	return irInput(string(succeed(os.ReadFile(filepath.Join(dir, "raymarch.ll")))(t)))
}

func TestCallsCostNoWaves(t *testing.T) {
	for _, flags := range []string{"--passes=schedule,remat", "--effort=max"} {
		result := succeed(withBackEnd(t, flags, "").Measure(t.Context(), raymarch(t), fullOptions(t)))(t)
		if f := named(result, "raymarch"); value(f, engine.Occupancy) < 6 || strings.Contains(f.Reason, "LLVM's own") {
			t.Errorf("%s: got %d waves (%s)", flags, value(f, engine.Occupancy), f.Reason)
		}
	}
}

func TestAScheduleWithCallsIsHandedOverUnlinked(t *testing.T) {
	e, opts := withBackEnd(t, "--effort=max", ""), fullOptions(t)
	best := succeed(e.SearchToHandOver(t.Context(), raymarch(t), opts, "raymarch"))(t)
	succeed(e.CheckBest(t.Context(), raymarch(t), best, opts))(t)
	for _, text := range [][]byte{best.Input, best.MIR} {
		calls := regexp.MustCompile(`SI_CALL .*`).FindAllString(string(text), -1)
		if len(calls) == 0 || slices.ContainsFunc(calls, func(call string) bool { return !strings.Contains(call, ", csr_amdgpu,") }) {
			t.Errorf("the calls are %q", calls)
		}
	}
	linked := succeed(e.llc.Linking().Measure(t.Context(), engine.Input{Format: engine.MIR, Content: best.MIR}, opts))(t)
	if got, want := named(linked, "raymarch"), named(best.Result, "raymarch"); !best.NeedsLinking || got.CodeHash != want.CodeHash || value(got, engine.Occupancy) < 6 {
		t.Errorf("linked again it gives %+v, and the search %+v", got, want)
	}
}

func TestLLVMsResultIsKeptForAWave(t *testing.T) {
	opts := fullOptions(t)
	opts.Listings = true
	// This llc does not tell what a callee changes, so the kernel loses waves on its way through MIR.
	const silent = `case "$*" in *print-regusage*) exec $llc "$@" 2>/dev/null ;; esac`
	result := succeed(withBackEnd(t, "", silent).Measure(t.Context(), raymarch(t), opts))(t)
	f := named(result, "raymarch")
	if value(f, engine.Occupancy) != 6 || value(f, engine.LLVMSchedule) != 1 || !strings.Contains(f.Reason, "LLVM's own, since ours has an occupancy of") || len(result.Listings) != 2 {
		t.Errorf("got %+v", f)
	}
	result = succeed(withBackEnd(t, "--passes=schedule", silent).Measure(t.Context(), raymarch(t), opts))(t)
	if f := named(result, "raymarch"); value(f, engine.Occupancy) >= 6 || f.Status != engine.OK {
		t.Errorf("with chosen passes, got %+v", f)
	}
}

func TestLLVMsResultStandsInOnlyForItsOwnFailure(t *testing.T) {
	// llc cannot read back a function without a name.
	result := succeed(withBackEnd(t, "", "").Measure(t.Context(), irInput("define amdgpu_kernel void @0() {\n  ret void\n}\n"), fullOptions(t)))(t)
	if f := result.Functions[0]; f.Status != engine.OK || value(f, engine.LLVMSchedule) != 1 || !strings.Contains(f.Reason, "does not survive the trip through MIR") {
		t.Errorf("got %+v", f)
	}
	// This llc refuses only the first MIR that it is to finish, which is our schedule.
	const once = `case "$*" in *start-before*) if mkdir "$0.seen" 2>/dev/null; then echo "error: bad schedule" >&2; exit 1; fi ;; esac`
	result = succeed(withBackEnd(t, "", once).Measure(t.Context(), irInput("define amdgpu_kernel void @k() {\n  ret void\n}\n"), fullOptions(t)))(t)
	if f := result.Functions[0]; f.Status != engine.Failed || f.Reason != "bad schedule" {
		t.Errorf("got %+v", f)
	}
}
