package llc

import (
	"slices"
	"strings"
	"testing"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/testenv"
	"github.com/occubench/occubench/targets"
)

func llc23(t *testing.T) *Engine { return open(t, testenv.LLC23(t)) }

func atSched(opts engine.Options) engine.Options {
	opts.Depth = engine.Sched
	return opts
}

const (
	indirectCall = "define amdgpu_kernel void @k(ptr %f) {\n  call void %f()\n  ret void\n}\n"
	emptyBody    = "---\nname: k\ntracksRegLiveness: true\nbody: |\n  bb.0:\n    S_ENDPGM 0\n...\n"
)

func TestOccupancyExpressionOfLLVM23(t *testing.T) {
	for text, want := range map[string]int64{
		"occupancy(10, 4, 256, 10, 800, 16, 16, 64, 8)":  10,
		"occupancy(10, 4, 256, 10, 800, 16, 16, 65, 8)":  8,
		"occupancy(10, 4, 256, 10, 800, 16, 0, 80, 8)":   10,
		"occupancy(10, 4, 256, 10, 800, 16, 16, 39, 33)": 7,
		"occupancy(10, 4, 256, 3, 800, 16, 16, 39, 33)":  3,
		"occupancy(16, 24, 1536, 16, 800, 106, 0, 0, 1)": 16,
	} {
		if got, err := testResolver(t).evaluate(text); got != want || err != nil {
			t.Errorf("%s: got %d, %v; want %d", text, got, err, want)
		}
	}
}

// The symbolic occupancy of a kernel must be the number that llc prints for the same registers.
func TestLLVM23ResolvesAsWeDo(t *testing.T) {
	e := llc23(t)
	for _, clobbers := range []string{"~{v40},~{s40}", "~{v32},~{s58}", "~{v32},~{s74}", "~{v32},~{s90}"} {
		use := "  call void asm sideeffect \"\", \"" + clobbers + "\"()\n"
		direct := "define void @f() norecurse {\n" + use + "  ret void\n}\ndefine amdgpu_kernel void @direct() {\n  call void @f()\n  ret void\n}\n"
		for _, target := range []string{"gfx906", "gfx942", "gfx1100"} {
			result := measure(t, e, engine.IR, direct+indirectCall, options(t, target))
			reported := map[string]int64{}
			for _, f := range result.Functions {
				reported[f.Name], _ = f.Values.Get(engine.ReportedOccupancy)
			}
			if reported["k"] == 0 || reported["k"] != reported["direct"] {
				t.Errorf("%s with %s: %v", target, clobbers, reported)
			}
		}
	}
}

func TestTriplesOfLLVM23(t *testing.T) {
	const triple = "target triple = \"amdgpu9.42-amd-amdhsa\"\n"
	inputs := map[engine.Format]string{
		engine.IR:  triple + emptyKernel,
		engine.MIR: "--- |\n  " + triple + "  define amdgpu_kernel void @k() { ret void }\n...\n" + emptyBody,
	}
	try := func(t *testing.T, e *Engine) {
		for format, text := range inputs {
			own, other := atSched(options(t, "gfx942")), atSched(options(t, "gfx906"))
			expect(t, measure(t, e, format, text, own), "k", "status=ok occupancy=8")
			expectProblem(t, measure(t, e, format, text, other), engine.Skipped, "by its triple")
			expect(t, measure(t, open(t, e.path+" -mtriple=amdgcn-amd-amdhsa"), format, text, other), "k", "status=ok occupancy=10")
			other.Retarget = true
			expect(t, measure(t, e, format, text, other), "k", "status=ok occupancy=10")
		}
		expect(t, measure(t, e, engine.IR, inputs[engine.IR], options(t, "gfx942")), "k", "status=ok occupancy=8 remats=0")
	}
	t.Run("22", func(t *testing.T) { try(t, open(t, testenv.LLC(t, 22))) })
	t.Run("23", func(t *testing.T) { try(t, llc23(t)) })
}

func TestProcessorThatOnlyTheEngineKnows(t *testing.T) {
	real := testenv.LLC(t, 22)
	e := open(t, script(t, real+` $(echo "$@" | sed s/gfx1399/gfx1200/) | sed s/gfx1200/gfx1399/`))
	opts := options(t, "gfx1200")
	if err := engine.CheckTargets(t.Context(), e, []string{"gfx906", "gfx1399"}, opts); err != nil {
		t.Error(err)
	}
	if err := engine.CheckTargets(t.Context(), e, []string{"gfx1398"}, opts); err == nil {
		t.Error("a typo was accepted")
	}
	opts.Target = targets.Unknown("gfx1399")
	for _, opts := range []engine.Options{opts, atSched(opts)} {
		result, err := e.Measure(t.Context(), engine.Input{Name: "k.ll", Format: engine.IR, Content: []byte(emptyKernel)}, opts)
		if err != nil {
			t.Fatal(err)
		}
		expect(t, result, "k", "status=ok occupancy=? reported_occupancy=16")
	}
}

func TestNewPassManager(t *testing.T) {
	real := testenv.LLC(t, 22)
	old, opts := open(t, real), atSched(options(t, "gfx906"))
	lowered, err := old.Lower(t.Context(), engine.Input{Name: "k.ll", Format: engine.IR, Content: []byte(sampleText(t, "sgemm.ll"))}, opts)
	if err != nil {
		t.Fatal(err)
	}
	want := measure(t, old, engine.MIR, string(lowered.MIR), opts).Functions
	if !slices.ContainsFunc(want, func(f engine.Function) bool {
		remats, _ := f.Values.Get(engine.Remats)
		return remats > 0
	}) {
		t.Fatal("the sample has no remat to count")
	}
	const skipped = "define amdgpu_kernel void @skipped() noinline optnone {\n  ret void\n}\n"
	for _, command := range []string{real + " -enable-new-pm", script(t, "exec "+real+` -enable-new-pm "$@"`)} {
		e := open(t, command)
		if got := measure(t, e, engine.MIR, string(lowered.MIR), opts).Functions; !slices.Equal(got, want) {
			t.Errorf("%s: got %+v, want %+v", command, got, want)
		}
		result := measure(t, e, engine.IR, loopKernel()+skipped, opts)
		expect(t, result, "skipped", "status=ok remats=0")
		expect(t, result, "k", "status=ok")
		expectProblem(t, measure(t, e, engine.IR, emptyKernel, options(t, "gfx906")), engine.Failed, "no assembly under the new pass manager")
	}
}

func TestMIRWithoutFinalLineEnd(t *testing.T) {
	e := open(t, testenv.LLC(t, 22))
	for _, end := range []string{"\n...", "\n... ", "", "\n...\n# comment", "\n...\n  "} {
		text := strings.TrimSuffix(emptyBody, "\n...\n") + end
		expect(t, measure(t, e, engine.MIR, text, atSched(options(t, "gfx906"))), "k", "status=ok")
	}
}
