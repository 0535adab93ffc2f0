package llc

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/testenv"
)

const (
	usesGroupID = `define amdgpu_kernel void @k(ptr addrspace(1) %p) {
  %id = call i32 @llvm.amdgcn.workgroup.id.y()
  store i32 %id, ptr addrspace(1) %p
  ret void
}
declare i32 @llvm.amdgcn.workgroup.id.y()
`
	preloads = `define amdgpu_kernel void @k(ptr addrspace(1) inreg %out, i64 inreg %value) {
  store i64 %value, ptr addrspace(1) %out
  ret void
}
`
	dynamicLDS = `@shared = external addrspace(3) global [0 x i32]
define amdgpu_kernel void @"k 1"(i32 %v) {
  store i32 %v, ptr addrspace(3) @shared
  ret void
}
`
	callableShader = `target triple = "amdgcn-amd-amdpal"
define amdgpu_gfx float @f(float %x) {
  ret float %x
}
`
	pixelShader = `define amdgpu_ps float @f(<2 x float> %sample, <2 x float> %center) {
  %x = extractelement <2 x float> %center, i32 1
  ret float %x
}
`
	taggedFence = `define amdgpu_kernel void @k() {
  fence syncscope("agent") acquire, !mmra !0
  ret void
}
!0 = !{!"amdgpu-synchronize-as", !"global"}
`
	endsEarly = `define amdgpu_kernel void @k(ptr addrspace(1) %p) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %low = icmp ult i32 %lane, 7
  br i1 %low, label %second, label %quit
second:
  %v = load volatile i32, ptr addrspace(1) %p
  %same = icmp eq i32 %v, %lane
  br i1 %same, label %work, label %leave
work:
  store volatile i32 %lane, ptr addrspace(1) %p
  ret void
quit:
  store volatile i32 8, ptr addrspace(1) %p
  call void @llvm.amdgcn.endpgm()
  unreachable
leave:
  store volatile i32 9, ptr addrspace(1) %p
  call void @llvm.amdgcn.endpgm()
  unreachable
}
`
	poisonPointer = `define amdgpu_kernel void @k(i32 %v) {
  store volatile i32 %v, ptr addrspace(1) poison
  ret void
}
`
	unusedFunction = `define internal i32 @unused(i32 %x) {
  ret i32 %x
}
` + emptyKernel
	convergenceTokens = `define amdgpu_kernel void @k(ptr addrspace(1) %p) convergent {
  %token = call token @llvm.experimental.convergence.entry()
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %first = call i32 @llvm.amdgcn.readfirstlane(i32 %lane) [ "convergencectrl"(token %token) ]
  %low = icmp ult i32 %lane, %first
  br i1 %low, label %then, label %end
then:
  store i32 %first, ptr addrspace(1) %p
  br label %end
end:
  ret void
}
`
	// farObjects reaches %aligned through the address of %near, if the padding is large.
	farObjects = `define amdgpu_kernel void @k() {
  %padding = alloca [5000 x i8], align 4, addrspace(5)
  %near = alloca i32, align 4, addrspace(5)
  %aligned = alloca i32, align 128, addrspace(5)
  store volatile i32 1, ptr addrspace(5) %padding
  store volatile i32 2, ptr addrspace(5) %near
  store volatile i32 3, ptr addrspace(5) %aligned
  ret void
}
`
	localCallee = `define internal fastcc void @inner() noinline norecurse {
  call void asm sideeffect "; inner", "~{v40},~{v2}"()
  ret void
}
define hidden void @outer() noinline norecurse "frame-pointer"="all" {
  call fastcc void @inner()
  call void asm sideeffect "; outer", "~{v3}"()
  ret void
}
define amdgpu_kernel void @k() {
  %v = call i32 asm sideeffect "; make $0", "=v"()
  call void @outer()
  call fastcc void @inner()
  call void asm sideeffect "; use $0", "v"(i32 %v)
  ret void
}
`
)

func freeze(t *testing.T, e *Engine, text, target string) Lowered {
	t.Helper()
	frozen, err := e.Freeze(t.Context(), engine.Input{Name: "k.ll", Format: engine.IR, Content: []byte(text)}, options(t, target), false)
	if err != nil {
		t.Fatal(err)
	}
	return frozen
}

// compile runs llc by hand, on IR or from the scheduler on.
func compile(t *testing.T, e *Engine, text, target string, flags ...string) string {
	t.Helper()
	flags = append(flags, "-mcpu="+target)
	if strings.Contains(text, "\nbody:") {
		flags = append(flags, "-x=mir", "-start-before=machine-scheduler", "-verify-machineinstrs")
	} else if !strings.Contains(text, "target triple") {
		flags = append(flags, "-mtriple=amdgcn-amd-amdhsa")
	}
	code, stderr, err := testenv.RunLLC(e.path, text, flags...)
	if err != nil {
		t.Fatal(stderr)
	}
	return code
}

func TestFrozenMIRGivesTheCodeOfItsIR(t *testing.T) {
	for _, c := range []struct {
		name, text, target string
		version            int
		want               string // in the code from the IR, and the same from the MIR
	}{
		{"padded user SGPRs", usesGroupID, "gfx1100", 22, `user_sgpr_count 13`},
		{"preloaded arguments", preloads, "gfx942", 22, `preload_length 4`},
		{"dynamic LDS", dynamicLDS, "gfx942", 22, `hidden_dynamic_lds_size`},
		{"callable shader", callableShader, "gfx900", 22, `COMPUTE_PGM_RSRC2\)': \w+`},
		{"pixel shader", `target triple = "amdgcn-mesa-mesa3d"` + "\n" + pixelShader, "gfx900", 22, `165580\s+.long\s+2`},
		{"tagged fence", taggedFence, "gfx942", 22, `buffer_inv sc1`},
		{"early end", endsEarly, "gfx1030", 22, `, 9\n`},
		{"poison pointer", poisonPointer, "gfx906", 19, `global_store_dword`},
		{"unused function", unusedFunction, "gfx906", 22, `Begin function \w+`},
		{"convergence tokens", convergenceTokens, "gfx906", 22, `v_readfirstlane`},
		{"stack as a block", farObjects, "gfx906", 22, `ScratchSize: \d+`},
		{"stack as no block", strings.Replace(farObjects, "5000", "20", 1), "gfx906", 22, `ScratchSize: \d+`},
	} {
		t.Run(c.name, func(t *testing.T) {
			e := open(t, testenv.LLC(t, c.version))
			frozen := freeze(t, e, c.text, c.target)
			if frozen.Status != engine.OK {
				t.Fatal(frozen.Reason)
			}
			pattern := regexp.MustCompile(c.want)
			want, got := pattern.FindString(compile(t, e, c.text, c.target)), pattern.FindString(compile(t, e, string(frozen.MIR), c.target))
			if got != want || want == "" {
				t.Errorf("got %q, where the IR gives %q", got, want)
			}
			_, done, err := e.Mend(t.Context(), engine.Input{Format: engine.MIR, Content: frozen.MIR}, options(t, c.target))
			if err != nil || len(done) > 0 {
				t.Errorf("mending it again: %v, %v", done, err)
			}
		})
	}
}

func TestGlobalISelGainsNoHiddenArgument(t *testing.T) {
	if frozen := freeze(t, open(t, testenv.LLC(t, 22)+" -global-isel"), dynamicLDS, "gfx942"); frozen.Status != engine.OK {
		t.Error(frozen.Reason)
	}
}

func TestWhatCannotBeMendedIsRefused(t *testing.T) {
	for _, c := range []struct {
		text, target string
		version      int
		want         string
	}{
		{usesGroupID, "gfx1100", 19, "expects 13 user SGPRs"},
		{preloads, "gfx942", 19, "expects 10 user SGPRs, but llc would declare 6"},
		{pixelShader, "gfx900", 16, "SPI_PS_INPUT_ENA"},
		{`target triple = "amdgcn-mesa-mesa3d"` + "\n" + pixelShader, "gfx900", 16, "f would get 0 for SPI_PS_INPUT_ADDR, where the IR gives 2"},
		{strings.Replace(emptyKernel, "@k", "@0", 1), "gfx906", 22, "cannot finish the MIR"},
	} {
		frozen := freeze(t, open(t, testenv.LLC(t, c.version)), c.text, c.target)
		if frozen.Status != engine.Failed || !strings.Contains(frozen.Reason, c.want) || frozen.MIR != nil {
			t.Errorf("got %s (%s), want %q", frozen.Status, frozen.Reason, c.want)
		}
	}
}

func TestCheckNoticesAnotherDescriptor(t *testing.T) {
	e := open(t, testenv.LLC(t, 22))
	frozen := lower(t, e, dynamicLDS, "gfx942")
	source := engine.Input{Format: engine.IR, Content: []byte(dynamicLDS)}
	for want, text := range map[string]string{
		"nothing for metadata .args[128]": strings.Replace(frozen, ".dynlds", ".other", 1),
		"group_segment_fixed_size":        strings.Replace(frozen, "  isEntryFunction:", "  ldsSize: 64\n  isEntryFunction:", 1),
		"Bad machine code":                strings.Replace(frozen, "    S_ENDPGM 0\n", "    S_ENDPGM 0\n    S_NOP 0\n", 1),
	} {
		err := e.CheckHandOver(t.Context(), []byte(text), source, options(t, "gfx942"))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestLocalCalleeOfFrozenMIRSavesItsRegisters(t *testing.T) {
	eachVersion(t, func(t *testing.T, e *Engine) {
		_, inner, _ := strings.Cut(compile(t, e, lower(t, e, localCallee, "gfx906"), "gfx906"), "\ninner:")
		inner, _, _ = strings.Cut(inner, "; inner")
		if !strings.Contains(inner, "buffer_store_dword v40") {
			t.Errorf("the callee changes v40 without saving it:%s", inner)
		}
	})
}

func TestLinkedCallsCostWhatTheyDoFromIR(t *testing.T) {
	eachVersion(t, func(t *testing.T, e *Engine) {
		opts := options(t, "gfx906")
		opts.Listings = true
		want := measure(t, e, engine.IR, localCallee, opts)
		got := measure(t, e.Linking(), engine.MIR, lower(t, e, localCallee, "gfx906"), opts)
		if len(got.Listings) != len(want.Listings) {
			t.Fatalf("got %+v", got.Functions)
		}
		kept := regexp.MustCompile(`; use v\d+`)
		for i, f := range want.Functions {
			for _, m := range []engine.Metric{engine.VGPRs, engine.ScratchBytes} {
				if a, b := figureOf(got.Functions[i], m), figureOf(f, m); a != b || got.Functions[i].Name != f.Name {
					t.Errorf("%s has %s %d, and from IR %d", f.Name, m, a, b)
				}
			}
			if a, b := kept.FindString(got.Listings[i].Code), kept.FindString(want.Listings[i].Code); a != b {
				t.Errorf("%s has %q, and from IR %q", f.Name, a, b)
			}
		}
	})
}

func figureOf(f engine.Function, m engine.Metric) int64 {
	value, known := f.Values.Get(m)
	if !known {
		return -1
	}
	return value
}

func TestVerifiesLiveness(t *testing.T) {
	const reading = "---\nname: k\ntracksRegLiveness: true\nbody: |\n  bb.0:\n    undef %%0.sub1:vreg_64 = IMPLICIT_DEF\n" +
		"    %%1:vgpr_32 = COPY %%0.%s\n    S_ENDPGM 0, implicit %%1\n...\n"
	e := open(t, testenv.LLC(t, 22))
	for lane, want := range map[string]bool{"sub1": true, "sub0": false} {
		in := engine.Input{Name: "k.mir", Format: engine.MIR, Content: fmt.Appendf(nil, reading, lane)}
		if got, err := e.VerifiesLiveness(t.Context(), in, options(t, "gfx906")); got != want || err != nil {
			t.Errorf("reading %s gives %t, %v; want %t", lane, got, err, want)
		}
	}
}
