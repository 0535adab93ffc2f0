package verify_test

import (
	"fmt"
	"testing"

	"github.com/occubench/occubench/engine/verify"
	"github.com/occubench/occubench/targets"
)

// A function with 16-bit halves is decoded twice, and its slots must be laid out anew.
func TestSpillBesideHalves(t *testing.T) {
	const function = `name: f
tracksRegLiveness: true
%s
body: |
  bb.0:
    %%0:sreg_64 = S_MOV_B64 1
%s
    %%1:vgpr_32 = V_MOV_B32_e32 2, implicit $exec
    %%2:vgpr_16 = COPY %%1.lo16
%s
    S_ENDPGM 0, implicit %s, implicit %%2
`
	before := fmt.Sprintf(function, "", "", "", "%0")
	after := fmt.Sprintf(function,
		"stack:\n  - {id: 0, type: spill-slot, size: 8, alignment: 4, stack-id: sgpr-spill}\nmachineFunctionInfo:\n  hasSpilledSGPRs: true",
		"    SI_SPILL_S64_SAVE %0, %stack.0, implicit $exec, implicit $sgpr32 :: (store (s64) into %stack.0, align 4, addrspace 5)",
		"    %3:sreg_64 = SI_SPILL_S64_RESTORE %stack.0, implicit $exec, implicit $sgpr32 :: (load (s64) from %stack.0, align 4, addrspace 5)",
		"%3")
	target, err := targets.Lookup("gfx1100")
	if err != nil {
		t.Fatal(err)
	}
	results, err := verify.Files(verify.Source{Name: "before", Text: before}, verify.Source{Name: "after", Text: after}, target)
	if err != nil || len(results) != 1 {
		t.Fatal(results, err)
	}
	if fault := results[0].Fault; fault != nil {
		t.Errorf("%s: %s", fault.Cause, fault.Instruction)
	}
}
