package llc

import (
	"fmt"
	"strings"
	"testing"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/testenv"
)

// looseClass is valid in LLVM 19. In 22 the address needs a narrower register class.
const looseClass = `name: k
tracksRegLiveness: true
body: |
  bb.0:
    %0:sreg_64 = IMPLICIT_DEF
    %1:vgpr_32 = IMPLICIT_DEF
    GLOBAL_STORE_DWORD_SADDR %1, %1, %0, 0, 0, implicit $exec
    S_ENDPGM 0
`

func TestUnreadableMIRIsIncompatible(t *testing.T) {
	older, newer, opts := open(t, testenv.LLC(t, 19)), open(t, testenv.LLC(t, 22)), options(t, "gfx908")
	for _, opts.Depth = range []engine.Depth{engine.Full, engine.Sched} {
		expect(t, measure(t, older, engine.MIR, looseClass, opts), "k", "status=ok")
		expectProblem(t, measure(t, newer, engine.MIR, looseClass, opts), engine.Incompatible, "Illegal virtual register")
	}
	expectProblem(t, measure(t, newer, engine.MIR, looseClass[:len(looseClass)-6], opts), engine.Failed, "S_END")

	own := strings.Replace(lower(t, newer, emptyKernel, "gfx908"), "\nbody:", "\ninvented: 7\nbody:", 1)
	expectProblem(t, measure(t, newer, engine.MIR, own, opts), engine.Failed, "invented")
}

func TestBrokenEngineIsNotIncompatible(t *testing.T) {
	real, opts := testenv.LLC(t, 22), options(t, "gfx908")
	readable := strings.Replace(looseClass, "sreg_64", "sreg_64_xexec_xnull", 1)
	unstamped, _, _ := testenv.RunLLC(real, strings.Replace(emptyKernel, "@k", "@boom", 1), "-mtriple=amdgcn", "-mcpu=gfx908", "-stop-before=machine-scheduler")
	const refuse = "{ echo 'error: no' >&2; exit 1; }"
	for _, c := range []struct {
		text, when, fault string
		want              engine.Status
	}{
		{readable, `true`, refuse, engine.Failed},
		{readable, `true`, "kill -SEGV $$", engine.Crashed},
		{readable, `grep -q ^body: "$file"`, refuse, engine.Failed},
		{readable, `grep -q IMPLICIT_DEF "$file"`, "kill -SEGV $$", engine.Crashed},
		{readable, `echo "$*" | grep -q start-before`, refuse, engine.Failed},
		{unstamped, `grep -q '^name: *boom' "$file"`, refuse, engine.Failed},
		{readable, `grep -q '%0:sreg_64_xexec_xnull = IMPLICIT_DEF' "$file"`, "{ echo in other words >&2; exit 1; }", engine.Incompatible},
	} {
		e := open(t, script(t, fmt.Sprintf(`for word; do [ -f "$word" ] && file=$word; done
[ -n "$file" ] && %s && %s
exec %s "$@"`, c.when, c.fault, real)))
		if got := measure(t, e, engine.MIR, c.text, opts).Functions[0]; got.Status != c.want {
			t.Errorf("if %s then %s: got %s (%s), want %s", c.when, c.fault, got.Status, got.Reason, c.want)
		}
	}
}
