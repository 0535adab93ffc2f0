package verify_test

import (
	"strings"
	"testing"

	"github.com/occubench/occubench/engine/verify"
	"github.com/occubench/occubench/targets"
)

// faultOf returns the cause of the fault in a function on gfx942, or "".
func faultOf(t *testing.T, before, after string) string {
	t.Helper()
	target, _ := targets.Lookup("gfx942")
	results, err := verify.Files(verify.Source{Text: before}, verify.Source{Text: after}, target)
	if err != nil {
		t.Fatal(err)
	}
	if fault := results[0].Fault; fault != nil {
		return fault.Cause
	}
	return ""
}

const matrixProduct = `name: k
body: |
  bb.0:
    ; first
    %0:vreg_64_align2 = DS_READ_B64_gfx9 $vgpr0, 0, 0, implicit $exec :: (load (s64), addrspace 3)
    ; spill
    %1:vreg_128_align2 = V_MFMA_F32_16X16X16F16_vgprcd_e64 %0, %0, 0, 0, 0, 0, implicit $mode, implicit $exec
    ; last
    S_ENDPGM 0, implicit %1
`

func TestTilesAreSpilledOnlyUnderTheEntryExec(t *testing.T) {
	spill := strings.NewReplacer("body: |", `machineFunctionInfo:
  hasSpilledVGPRs: true
stack:
  - { id: 0, type: spill-slot, size: 8, alignment: 4 }
body: |`, "; spill", `SI_SPILL_V64_SAVE %0, %stack.0, $sgpr32, 0, implicit $exec :: (store (s64) into %stack.0, addrspace 5)
    %0:vreg_64_align2 = SI_SPILL_V64_RESTORE %stack.0, $sgpr32, 0, implicit $exec :: (load (s64) from %stack.0, addrspace 5)`)
	if cause := faultOf(t, matrixProduct, spill.Replace(matrixProduct)); cause != "" {
		t.Errorf("under the first EXEC: %s", cause)
	}
	narrowed := strings.Replace(matrixProduct, "; spill", "$exec = S_AND_B64 $exec, $sgpr0_sgpr1, implicit-def dead $scc\n    ; spill", 1)
	if cause := faultOf(t, narrowed, spill.Replace(narrowed)); !strings.Contains(cause, "across lanes") {
		t.Errorf("under a narrower EXEC: %q", cause)
	}
}

func TestOnlyAccessesAndProductsTakeAGPRs(t *testing.T) {
	toAGPRs := strings.NewReplacer("%0:vreg_64", "%0:areg_64")
	if cause := faultOf(t, matrixProduct, toAGPRs.Replace(matrixProduct)); cause != "" {
		t.Error(cause)
	}
	added := strings.Replace(matrixProduct, "; last", "%2:vgpr_32 = V_NOT_B32_e32 %0.sub0, implicit $exec", 1)
	if faultOf(t, added, toAGPRs.Replace(added)) == "" {
		t.Error("arithmetic read an AGPR")
	}
}

func TestAccessesThroughNoaliasArgumentsPass(t *testing.T) {
	const load = "    %0:vgpr_32 = DS_READ_B32_gfx9 $vgpr0, 0, 0, implicit $exec :: (load (s32) from %ir.from, addrspace 3)\n"
	const store = "    DS_WRITE_B32_gfx9 $vgpr1, $vgpr2, 0, 0, implicit $exec :: (store (s32) into %ir.dst, addrspace 3)\n"
	for _, c := range []struct {
		attribute, from string
		apart           bool
	}{
		{"noalias", "getelementptr i8, ptr addrspace(3) %src, i32 %i", true},
		{"noalias", "getelementptr i8, ptr addrspace(3) %dst, i32 %i", false},
		{"noalias", "select i1 poison, ptr addrspace(3) %src, ptr addrspace(3) %dst", false},
		{"", "getelementptr i8, ptr addrspace(3) %src, i32 %i", false},
	} {
		file := func(body string) string {
			return "--- |\n  define void @k(ptr addrspace(3) " + c.attribute + " %src, ptr addrspace(3) " + c.attribute + " %dst, i32 %i) {\n    %from = " + c.from +
				"\n    ret void\n  }\n...\n---\nname: k\nbody: |\n  bb.0:\n" + body + "    S_ENDPGM 0, implicit %0\n"
		}
		if cause := faultOf(t, file(load+store), file(store+load)); (cause == "") != c.apart {
			t.Errorf("%+v: got %q", c, cause)
		}
	}
}
