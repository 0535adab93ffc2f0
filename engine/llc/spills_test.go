package llc

import (
	"fmt"
	"strings"
	"testing"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/testenv"
)

func clobbers(file string, from, to int) string {
	var list []string
	for i := from; i <= to; i++ {
		list = append(list, fmt.Sprintf("~{%s%d}", file, i))
	}
	return "  call void asm sideeffect \"\", \"" + strings.Join(list, ",") + "\"()\n"
}

// For Mesa, llc prints the count that we rebuild for the other triples.
func TestVGPRSpillsOfOrdinaryFunctions(t *testing.T) {
	const load, store = "  %v = load volatile <16 x i32>, ptr addrspace(1) %p\n", "  store volatile <16 x i32> %v, ptr addrspace(1) %p\n"
	text := "declare void @outside()\n"
	for name, body := range map[string]string{
		"none":         load + store,
		"lanes_only":   "  call void @outside()\n" + clobbers("s", 40, 50),
		"callee_saved": clobbers("v", 40, 47) + "  call void @outside()\n" + clobbers("s", 40, 50),
		"pressure":     load + clobbers("v", 0, 255) + store,
		"no_lane":      clobbers("v", 0, 255) + "  call void @outside()\n" + clobbers("s", 40, 50),
	} {
		text += "define void @" + name + "(ptr addrspace(1) %p) \"amdgpu-flat-work-group-size\"=\"1,64\" {\n" + body + "  ret void\n}\n"
	}
	for _, version := range []int{19, 22} {
		for _, target := range []string{"gfx900", "gfx908", "gfx90a", "gfx1100"} {
			asm, stderr, err := testenv.RunLLC(testenv.LLC(t, version), text, "-mtriple=amdgcn-mesa-mesa3d", "-mcpu="+target)
			if err != nil {
				t.Fatal(err, stderr)
			}
			for _, f := range parseAssembly(asm).functions {
				want, _ := f.configValue("8")
				got, known := countVGPRSpills(f.raw, version)
				mayBeUnknown := version < firstWithClauseComments && target == "gfx1100"
				if known && got != want || !known && !mayBeUnknown {
					t.Errorf("%s on %s by llc %d: got %d (known: %t), want %d", f.label, target, version, got, known, want)
				}
			}
		}
	}
	result := measure(t, open(t, testenv.LLC(t, 22)), engine.IR, text, options(t, "gfx900"))
	expect(t, result, "lanes_only", "vgpr_spills=0 sgpr_spills=?")
	expect(t, result, "callee_saved", "vgpr_spills=8")
}
