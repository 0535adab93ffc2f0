package llc

import (
	"strings"
	"testing"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/testenv"
)

func TestFeaturesCountHoweverTheyReachLLC(t *testing.T) {
	real := testenv.LLC(t, 22)
	// The registers make the wave size matter, and the LDS makes CU mode matter.
	body := func(convention string) string {
		return "@lds = addrspace(3) global [26000 x i8] poison\ndefine " + convention + ` void @k() "amdgpu-flat-work-group-size"="256,256" {
  call void asm sideeffect "", "v"(ptr addrspace(3) @lds)
  ret void
}
`
	}
	inputs := map[string]string{
		"amdgcn-amd-amdhsa": body("amdgpu_kernel"), "amdgcn-amd-amdpal": body("amdgpu_cs"), "amdgcn-mesa-mesa3d": body("amdgpu_kernel"),
	}
	plain := open(t, real)
	for _, features := range []string{"+wavefrontsize64", "+cumode"} {
		flagged, wrapped := open(t, real+" -mattr="+features), open(t, script(t, "exec "+real+` "$@" -mattr=`+features))
		for triple, text := range inputs {
			text = "target triple = \"" + triple + "\"\n" + text
			for _, opts := range []engine.Options{options(t, "gfx1030"), atSched(options(t, "gfx1030"))} {
				waves := func(e *Engine) int64 {
					value, _ := measure(t, e, engine.IR, text, opts).Functions[0].Values.Get(engine.Occupancy)
					return value
				}
				if without, want, got := waves(plain), waves(flagged), waves(wrapped); got != want || got == without {
					t.Errorf("%s on %s at %s: %d waves by a wrapper, %d by a flag, %d without", features, triple, opts.Depth, got, want, without)
				}
			}
		}
	}
}

func TestWaveSizeThatAWrapperSetsForOneFile(t *testing.T) {
	const shader = "define amdgpu_cs void @cs() {\n  call void asm sideeffect \"\", \"~{v95}\"()\n  ret void\n}\n"
	wrapper := script(t, `case "$*" in *odd*) set -- "$@" -mattr=+wavefrontsize64;; esac; exec `+testenv.LLC(t, 22)+` "$@"`)
	expect(t, measure(t, open(t, wrapper), engine.IR, shader, options(t, "gfx1030")), "cs", "occupancy=5 reported_occupancy=5")
}

func TestCUModeThatAWrapperSetsForOneFileOnPAL(t *testing.T) {
	const shaders = `@lds = addrspace(3) global [26000 x i8] poison
define amdgpu_cs void @cs() "amdgpu-flat-work-group-size"="256,256" {
  call void asm sideeffect "", "v"(ptr addrspace(3) @lds)
  ret void
}
`
	const version3 = "!amdgpu.pal.metadata.msgpack = !{!0}\n!0 = !{!\"\\81\\AEamdpal.version\\92\\03\\00\"}\n"
	onlyFile := open(t, script(t, `case "$*" in *odd*) set -- "$@" -mattr=+cumode;; esac; exec `+testenv.LLC(t, 22)+` "$@"`))
	allButFile := open(t, script(t, `case "$*" in *odd*) ;; *) set -- "$@" -mattr=+cumode;; esac; exec `+testenv.LLC(t, 22)+` "$@"`))
	for _, text := range []string{shaders, shaders + version3} {
		expect(t, measure(t, onlyFile, engine.IR, text, options(t, "gfx1030")), "cs", "occupancy=8 reported_occupancy=8")
		expect(t, measure(t, allButFile, engine.IR, text, options(t, "gfx1030")), "cs", "occupancy=10 reported_occupancy=10")
	}
	mixed := strings.Replace(shaders, " {", ` "target-features"="+cumode" {`, 1) + "define amdgpu_cs void @other() {\n  ret void\n}\n"
	expect(t, measure(t, open(t, testenv.LLC(t, 22)), engine.IR, mixed, options(t, "gfx1030")), "cs", "occupancy=8 reported_occupancy=8")
}

// manySGPRs gets 10 waves on gfx906, or 8 beside a trap handler.
const manySGPRs = "define amdgpu_kernel void @k() \"amdgpu-flat-work-group-size\"=\"1,256\" {\n  call void asm sideeffect \"\", \"~{s73}\"()\n  ret void\n}\n"

func TestTheTrapHandlerIsAFeature(t *testing.T) {
	for flags, want := range map[string]string{"": "occupancy=8", " -mattr=-trap-handler": "occupancy=10"} {
		for _, command := range []string{testenv.LLC(t, 22) + flags, script(t, "exec "+testenv.LLC(t, 22)+` "$@"`+flags)} {
			expect(t, measure(t, open(t, command), engine.IR, manySGPRs, options(t, "gfx906")), "k", want)
		}
	}
}

func TestFeaturesAreNotGuessedWhenTheirProbeCrashes(t *testing.T) {
	crashOnce := `case "$*" in *-simplify-mir*) mkdir "$0.crashed" 2>/dev/null && kill -SEGV $$;; esac; `
	wrapper := open(t, script(t, crashOnce+"exec "+testenv.LLC(t, 22)+` "$@" -mattr=-trap-handler`))
	if f := measure(t, wrapper, engine.IR, manySGPRs, options(t, "gfx906")).Functions[0]; f.Status != engine.Crashed {
		t.Errorf("the first try is %s, want crashed", f.Status)
	}
	expect(t, measure(t, wrapper, engine.IR, manySGPRs, options(t, "gfx906")), "k", "occupancy=10")
}

func TestALaunchFileMustHaveTheWaveSizeOfTheCode(t *testing.T) {
	launch := engine.Launch{Function: "k", Exact: true, Workgroup: 256, StatesLDS: true, Target: "gfx1100", Wave: 64}
	in := engine.Input{Name: "k.llir", Format: engine.IR, Content: []byte(emptyKernel), Launches: []engine.Launch{launch}}
	for flags, want := range map[string]engine.Status{"": engine.Failed, " -mattr=+wavefrontsize64": engine.OK} {
		result, err := open(t, testenv.LLC(t, 22)+flags).Measure(t.Context(), in, options(t, "gfx1100"))
		if err != nil {
			t.Fatal(err)
		}
		if f := result.Functions[0]; f.Status != want || want == engine.Failed && !strings.Contains(f.Reason, "warp_size of 64") {
			t.Errorf("with %q: %s %s", flags, f.Status, f.Reason)
		}
	}
}
