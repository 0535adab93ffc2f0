package explain

import (
	"testing"
	"time"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/engines"
	"github.com/occubench/occubench/internal/testenv"
)

// The kernel moves a value from lane 3 to lane 5 by itself, and has to spill 16 SGPRs.
const writesLanes = `define amdgpu_kernel void @k(i32 %n) {
  %wide = call <16 x i32> asm sideeffect "; def $0", "=s"()
  call void asm sideeffect "", "~{s[0:15]},~{s[16:31]},~{s[32:47]},~{s[48:63]},~{s[64:79]},~{s[80:95]}"()
  call void asm sideeffect "; use $0", "s"(<16 x i32> %wide)
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %third = call i32 @llvm.amdgcn.readlane(i32 %id, i32 3)
  %moved = call i32 @llvm.amdgcn.writelane(i32 %third, i32 5, i32 %id)
  call void asm sideeffect "; use $0", "v"(i32 %moved)
  ret void
}
`

func TestLanesThatTheCodeWritesItselfAreNoSpills(t *testing.T) {
	e := must(engines.Open(t.Context(), testenv.LLC(t, 22), time.Minute))
	result := must(e.Measure(t.Context(), engine.Input{Format: engine.IR, Content: []byte(writesLanes)}, options(engine.Full, 0)))
	counts := countSpills(assemblyLines(result.Listings[0].Code, true))
	spills, _ := result.Functions[0].Values.Get(engine.SGPRSpills)
	if stores, loads := counts[spillPlace{laneStore, 0}][0], counts[spillPlace{laneLoad, 0}][0]; spills != 16 || stores != 16 || loads != 16 {
		t.Errorf("%d SGPR spills are shown as %d stores and %d reloads, want 16 of each\n%s", spills, stores, loads, result.Listings[0].Code)
	}
}
