package native

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/internal/pass"
	"github.com/occubench/occubench/internal/mirgen"
)

func TestAFaultyPassCostsOneFunction(t *testing.T) {
	const body = "body: |\n  bb.0:\n    %0:vgpr_32 = IMPLICIT_DEF\n    %1:vgpr_32 = V_NOT_B32_e32 %0, implicit $exec\n    S_NOP 0, implicit %1\n    S_ENDPGM 0\n"
	text := "---\nname: bad\n" + body + "...\n---\nname: good\nbody: |\n  bb.0:\n    S_ENDPGM 0\n...\n"
	release := make(chan struct{})
	defer close(release)
	for want, sabotage := range map[string]func(){
		"crashed: panic in faulty: oops":           func() { panic("oops") },
		"timeout: the passes did not finish":       func() { <-release },
		"failed: the schedule failed verification": func() {},
	} {
		d := driver{opts: options(t, "gfx906"), steps: []step{{"faulty", func(f *pass.Function) error {
			if nodes := f.Blocks[0].Nodes; len(nodes) > 1 {
				slices.Reverse(nodes[1:3])
				f.Store()
				sabotage()
			}
			return nil
		}}}}
		if strings.HasPrefix(want, "timeout") {
			d.opts.Timeout = time.Second
		}
		result, err := d.run(t.Context(), text)
		if err != nil {
			t.Fatal(err)
		}
		bad, good := result.functions[0], result.functions[1]
		if got := string(bad.Status) + ": " + bad.Reason; !strings.HasPrefix(got, want) || bad.Values != (engine.Values{}) || good.Status != engine.OK {
			t.Errorf("got %q and %s, want %q and ok", got, good.Status, want)
		}
		if string(result.text) != text {
			t.Errorf("%s: the function was not put back:\n%s", want, result.text)
		}
	}
}

func TestOpenRefuses(t *testing.T) {
	for command, want := range map[string]string{
		"native --passes=shedule": `unknown pass "shedule"`,
		"native --fast":           "--passes=LIST",
		"native --llc=llc-99":     "not on PATH",
	} {
		if _, err := Open(t.Context(), command, time.Minute); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", command, err)
		}
	}
}

func BenchmarkSchedule(b *testing.B) {
	features := mirgen.All()
	features.Statements, features.TightBudget = 5000, false
	text := mirgen.Generate(1, features)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		run(b, text, "gfx906", DefaultPasses)
	}
}
