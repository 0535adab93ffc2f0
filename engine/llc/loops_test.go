package llc

import (
	"fmt"
	"strings"
	"testing"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/testenv"
)

// loopAround has a loop that holds some inline assembly, and keeps %kept alive across it.
func loopAround(assembly, clobbers string) string {
	return fmt.Sprintf(`define amdgpu_kernel void @k(i32 %%n) #0 {
entry:
  br label %%loop
loop:
  %%i = phi i32 [0, %%entry], [%%next, %%loop]
  %%kept = call i32 asm sideeffect "; def $0", "=v"()
  call void asm sideeffect "%s", "%s"()
  call void asm sideeffect "; use $0", "v"(i32 %%kept)
  %%next = add i32 %%i, 1
  %%more = icmp ult i32 %%next, %%n
  br i1 %%more, label %%loop, label %%done
done:
  ret void
}
attributes #0 = { nounwind "amdgpu-num-vgpr"="8" }
`, assembly, clobbers)
}

func TestFiguresInsideLoops(t *testing.T) {
	const everyVGPR = "~{v[0:7]}"
	eachVersion(t, func(t *testing.T, e *Engine) {
		for text, want := range map[string]string{
			emptyKernel: "instructions=1 loop_spills=0 loop_copies=0 loop_cycles=?",
			loopAround(`v_mov_b32 v1, v2\0Av_mov_b32 v2, 0`, "~{v1},~{v2}"): "loop_spills=0 loop_copies=1",
			loopAround("", everyVGPR): "loop_spills=2 loop_copies=0",
		} {
			expect(t, measure(t, e, engine.IR, text, options(t, "gfx906")), "k", want)
		}
	})
}

func TestLoopWithLongBranch(t *testing.T) {
	e := open(t, testenv.LLC(t, 22)+" -amdgpu-s-branch-bits=6")
	text := loopAround("v_mov_b32 v1, v2"+strings.Repeat(`\0As_nop 0`, 40), "~{v1}")
	for _, target := range []string{"gfx906", "gfx1100", "gfx1201", "gfx1250"} {
		expect(t, measure(t, e, engine.IR, text, options(t, target)), "k", "loop_copies=1")
	}
}
