package native

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/internal/input"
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
