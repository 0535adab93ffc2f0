package roundtrip

import (
	"fmt"
	"strings"
	"testing"

	"github.com/occubench/occubench/internal/mir"
	"github.com/occubench/occubench/targets"
)

// callGraph makes a file from lines such as "weak f: g h", for a weak function that calls two others.
func callGraph(t *testing.T, lines ...string) *mir.File {
	var module, functions string
	for _, line := range lines {
		head, callees, _ := strings.Cut(line, ":")
		at := strings.LastIndex(head, " ") + 1
		module += fmt.Sprintf("  define %svoid @%s() {\n    ret void\n  }\n", head[:at], head[at:])
		functions += fmt.Sprintf("---\nname: %s\nbody: |\n  bb.0:\n", head[at:])
		for _, callee := range strings.Fields(callees) {
			functions += fmt.Sprintf("    dead $sgpr30_sgpr31 = SI_CALL undef $sgpr4_sgpr5, @%s, csr_amdgpu, implicit-def $vgpr0, debug-location !1\n", callee)
		}
		functions += "    SI_RETURN\n...\n"
	}
	file, err := mir.Parse("", "--- |\n"+module+"...\n"+functions)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func TestOnlyCalleesThatAreWhollyKnownAreLinked(t *testing.T) {
	file := callGraph(t, "amdgpu_kernel k: middle open looping replaceable inlined", "middle: leaf", "leaf:", "uncalled:",
		"open: outside", "looping: back", "back: looping", "weak_odr replaceable:", "linkonce_odr inlined:")
	var got string
	for _, level := range FindCalls(file).Levels() {
		for _, f := range level {
			got += f.Name
		}
		got += ";"
	}
	if got != "leaf;middle;" {
		t.Errorf("got the levels %s", got)
	}
}

func TestLinkingAgainReplacesTheClobbers(t *testing.T) {
	file := callGraph(t, "k: f outside", "f:")
	for _, registers := range []string{"$vgpr7", "$exec $scc $sgpr30 $sgpr32 $vgpr0 $vgpr1 $vgpr1_lo16 $vgpr1_vgpr2"} {
		FindCalls(file).Link(ReadClobbers("f Clobbered Registers: " + registers + " \n"))
	}
	calls := file.Functions[0].Blocks[0].Instrs
	if want := "@f, implicit-def $vgpr0, implicit-def dead $scc, implicit-def dead $vgpr1, debug-location !1"; !strings.HasSuffix(calls[0].String(), want) {
		t.Errorf("got %s", calls[0])
	}
	if !strings.Contains(calls[1].String(), "csr_amdgpu") {
		t.Errorf("got %s", calls[1])
	}
}

const someAssembly = `	.globl	k ; -- Begin function k
		.amdhsa_user_sgpr_count 6
		.amdhsa_next_free_vgpr 3
		.amdhsa_float_denorm_mode_32 3
.Lfunc_end0:
	.amdgpu_pal_metadata
---
amdpal.pipelines:
  - .registers:
      '0x2e12 (COMPUTE_PGM_RSRC1)': 0xaf0041
    .hardware_stages:
      .cs:
        .vgpr_count: 3
        .user_sgprs: 2
...
	.end_amdgpu_pal_metadata
`

func TestDescriptorsMayDifferOnlyByAllocation(t *testing.T) {
	want, _ := ReadDescriptors(someAssembly)
	for _, c := range []struct {
		from, to string
		same     bool
	}{
		{"next_free_vgpr 3", "next_free_vgpr 9", true}, {"0xaf0041", "0xaf0083", true}, {"vgpr_count: 3", "vgpr_count: 9", true},
		{"mode_32 3", "mode_32 (f.num_vgpr|3)&3", true},
		{"user_sgpr_count 6", "user_sgpr_count 4", false}, {"mode_32 3", "mode_32 0", false}, {"0xaf0041", "0xac0041", false},
		{"user_sgprs: 2", "user_sgprs: 3", false}, {".amdhsa_next_free_vgpr", ".amdhsa_invented", false},
	} {
		got, err := ReadDescriptors(strings.Replace(someAssembly, c.from, c.to, 1))
		if err != nil {
			t.Fatal(err)
		}
		if difference := got.Compare(want); (difference == nil) != c.same {
			t.Errorf("with %q: %v", c.to, difference)
		}
	}
}

func FuzzReadDescriptors(f *testing.F) {
	f.Add(someAssembly)
	f.Add("f Clobbered Registers: $vgpr0\n# Machine code for function f:\n# End machine code for function f.\n")
	f.Fuzz(func(t *testing.T, text string) {
		ReadClobbers(text)
		PlainFrames(text)
		if d, err := ReadDescriptors(text); err == nil && d.Compare(d) != nil {
			t.Error("it differs from itself")
		}
	})
}

func FuzzMend(f *testing.F) {
	f.Add("--- |\n  define amdgpu_kernel void @k() {\n    ret void\n  }\n...\n---\nname: k\nstack:\n  - { id: 0, alignment: 4, local-offset: 0 }\n" +
		"machineFunctionInfo:\n  argumentInfo:\n    workGroupIDX: { reg: '$sgpr15' }\nbody: |\n  bb.0:\n    S_ENDPGM 0\n    S_NOP 0, mmra !1\n...\n")
	f.Fuzz(func(t *testing.T, text string) {
		file, err := mir.Parse("", text)
		if err == nil {
			CheckUserSGPRs(file)
			Mend(file, Reader{Major: 19})
		}
	})
}

func TestUserSGPRsAreCountedInAnyLayoutOfTheHeader(t *testing.T) {
	for firstSystemSGPR, wantFailure := range map[int]bool{6: false, 15: true} {
		file, err := mir.Parse("", "--- |\n  define amdgpu_kernel void @k() {\n    ret void\n  }\n...\n---\nname: k\nmachineFunctionInfo:\n  argumentInfo:\n"+
			"    privateSegmentBuffer: { reg: '$sgpr0_sgpr1_sgpr2_sgpr3' }\n    kernargSegmentPtr: { reg: '$sgpr4_sgpr5' }\n"+
			fmt.Sprintf("    workGroupIDX:    { reg: '$sgpr%d' }\n", firstSystemSGPR)+
			"body: |\n  bb.0:\n    liveins: $sgpr4_sgpr5, $sgpr6\n    S_ENDPGM 0\n...\n")
		if err != nil {
			t.Fatal(err)
		}
		before := CheckUserSGPRs(file)
		// Declaring a spill slot writes the header anew.
		if err := file.Functions[0].AddSpillSlots([]mir.SpillSlot{{Bytes: 4}}); err != nil {
			t.Fatal(err)
		}
		if after := CheckUserSGPRs(file); (before != nil) != wantFailure || (after != nil) != wantFailure {
			t.Errorf("with the id in s%d: %v, and after spilling: %v", firstSystemSGPR, before, after)
		}
	}
}

func TestUserSGPRsAreMendedInAnyLayoutOfTheHeader(t *testing.T) {
	gfx1100, err := targets.Lookup("gfx1100")
	if err != nil {
		t.Fatal(err)
	}
	for _, layout := range []string{
		"machineFunctionInfo:\n  occupancy:       7\n  numKernargPreloadSGPRs: 0\n  argumentInfo:\n    %s: { reg: '%s' }\n",
		"machineFunctionInfo:\n    argumentInfo: # what it starts with\n        %s:\n            reg: %s\n    occupancy: 7\n",
		"machineFunctionInfo: { occupancy: 7,\n  argumentInfo: { %s: { reg: \"%s\" } } }\n",
	} {
		const body = "body: |\n  bb.0:\n    S_ENDPGM 0\n...\n"
		file, err := mir.Parse("", "--- |\n  define amdgpu_kernel void @k() {\n    ret void\n  }\n  define amdgpu_gfx void @f() {\n    ret void\n  }\n...\n"+
			"---\nname: k\n"+fmt.Sprintf(layout, "workGroupIDX", "$sgpr15")+body+
			"---\nname: f\n"+fmt.Sprintf(layout, "privateSegmentBuffer", "$sgpr0_sgpr1_sgpr2_sgpr3")+body)
		if err != nil {
			t.Fatal(err)
		}
		for _, wantMends := range []int{2, 0} {
			mended, done, err := Mend(file, Reader{Major: 22, Target: gfx1100})
			if err != nil || len(done) != wantMends {
				t.Fatalf("%q: did %q, %v", layout, done, err)
			}
			file, err = mir.Parse("", string(mended.Append(nil)))
			if err != nil {
				t.Fatal(err)
			}
		}
		kernel, _ := file.Functions[0].Arguments()
		callable, _ := file.Functions[1].Arguments()
		padded := *kernel.Preloaded == 15 && kernel.ByName["firstKernArgPreloadReg"].Reg == "$sgpr0" && kernel.ByName["workGroupIDX"].Reg == "$sgpr15"
		info, _ := file.Functions[1].Info()
		if !padded || len(callable.ByName) > 0 || info.Occupancy != 7 {
			t.Errorf("%q became\n%s", layout, file.Append(nil))
		}
	}
}

func TestUnlinkingRestoresTheCalls(t *testing.T) {
	file, original := callGraph(t, "k: f outside", "f:"), callGraph(t, "k: f outside", "f:")
	FindCalls(file).Link(Clobbers{"f": {"$vgpr0", "$vgpr7", "$scc"}})
	for _, wantChange := range []bool{true, false} {
		changed := FindCalls(file).Unlink(FindCalls(original))
		if got := string(file.Append(nil)); got != string(original.Append(nil)) || changed != wantChange {
			t.Errorf("changed: %t, to\n%s", changed, got)
		}
	}
}
