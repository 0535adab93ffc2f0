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

// valuesAcrossALoop carries more values around a loop than it has registers for.
func valuesAcrossALoop(header, valueType string, count int, prologue string) string {
	var loads, phis, products, stores strings.Builder
	for i := range count {
		fmt.Fprintf(&loads, "  %%x%d = load volatile %s, ptr addrspace(1) %%p\n", i, valueType)
		fmt.Fprintf(&phis, "  %%c%[1]d = phi %[2]s [%%x%[1]d, %%entry], [%%d%[1]d, %%loop]\n", i, valueType)
		fmt.Fprintf(&products, "  %%d%[1]d = fmul %[2]s %%c%[1]d, %%c%[3]d\n", i, valueType, (i+1)%count)
		fmt.Fprintf(&stores, "  store volatile %s %%d%d, ptr addrspace(1) %%p\n", valueType, i)
	}
	return "define " + header + "(ptr addrspace(1) %p, i32 %n) \"amdgpu-num-vgpr\"=\"64\" {\nentry:\n" + prologue + loads.String() +
		"  br label %loop\nloop:\n  %i = phi i32 [0, %entry], [%next, %loop]\n" + phis.String() + clobbers("v", 8, 63) + products.String() +
		"  %next = add i32 %i, 1\n  %more = icmp ult i32 %next, %n\n  br i1 %more, label %loop, label %done\ndone:\n" + stores.String() + "  ret void\n}\n"
}

// A clause hides the comments of its spills, wholly or in part, depending on the version.
func TestLoopSpillsInClauses(t *testing.T) {
	kernel := valuesAcrossALoop("amdgpu_kernel void @k", "float", 20, "")
	for version, target := range map[int]string{19: "gfx1100", 22: "gfx1250"} {
		llc := testenv.LLC(t, version)
		asm, stderr, err := testenv.RunLLC(llc, kernel, "-mtriple=amdgcn-amd-amdhsa", "-mcpu="+target)
		if err != nil {
			t.Fatal(err, stderr)
		}
		_, loop, _ := strings.Cut(asm, "Inner Loop Header")
		loop, _, _ = strings.Cut(loop, "s_cbranch")
		if !strings.Contains(loop, "s_clause") {
			t.Fatalf("llc %d made no clause:\n%s", version, loop)
		}
		result := measure(t, open(t, llc), engine.IR, kernel, options(t, target))
		expect(t, result, "k", fmt.Sprint("loop_spills=", strings.Count(loop, "\tscratch_")))
	}
	const variable = "  %own = alloca i32, addrspace(5)\n  store volatile i32 0, ptr addrspace(5) %own\n"
	withVariable := valuesAcrossALoop("amdgpu_kernel void @k", "float", 20, variable)
	// The count of 12 spills shows that the stores in clauses are those, and not the variable's.
	expect(t, measure(t, open(t, testenv.LLC(t, 19)), engine.IR, withVariable, options(t, "gfx1100")), "k", "vgpr_spills=12 loop_spills=24")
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
	text += valuesAcrossALoop("void @halves", "half", 30, "")
	for version, processors := range map[int][]string{19: {"gfx900", "gfx908", "gfx90a", "gfx1100"}, 22: {"gfx900", "gfx908", "gfx90a", "gfx1100", "gfx1250"}} {
		for _, target := range processors {
			asm, stderr, err := testenv.RunLLC(testenv.LLC(t, version), text, "-mtriple=amdgcn-mesa-mesa3d", "-mcpu="+target)
			if err != nil {
				t.Fatal(err, stderr)
			}
			for _, f := range parseAssembly(asm).functions {
				want, _ := f.configValue("8")
				got, known := countVGPRSpills(f.raw, options(t, target).Target, version)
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
