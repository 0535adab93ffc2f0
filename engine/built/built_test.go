package built

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/llc"
	"github.com/occubench/occubench/internal/testenv"
	"github.com/occubench/occubench/internal/testenv/testbuilt"
)

var (
	small = testbuilt.Kernel{Name: "small", Live: 5, LDS: 20000}
	wide  = testbuilt.Kernel{Name: "wide", Live: 100, Loop: true, MaxWorkgroup: 1024}
	pair  = []string{"gfx90a:xnack+", "gfx90a:xnack-"}
)

func open(t testing.TB, objdump string) *Engine {
	t.Helper()
	if objdump != NoObjdump {
		objdump = testenv.Tool(t, objdump, 22)
	}
	e, err := Open(t.Context(), "built --objdump="+objdump, 0)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func measure(t testing.TB, e engine.Engine, target, name string, content []byte, launches ...engine.Launch) engine.Result {
	t.Helper()
	processor, err := engine.TargetNamed(target)
	if err != nil {
		t.Fatal(err)
	}
	result, err := e.Measure(t.Context(), engine.Input{Name: name, Content: content, Launches: launches}, engine.Options{Target: processor, Depth: engine.Full, Listings: true})
	if err != nil {
		t.Fatal(err)
	}
	slices.SortFunc(result.Functions, func(a, b engine.Function) int { return strings.Compare(a.Name, b.Name) })
	return result
}

func readAll(t testing.TB, name string, content []byte) Contents {
	return Read(t.Context(), name, inMemory(content), func(string) bool { return true })
}

func describe(c Contents) (kernels, problems string) {
	for _, k := range c.Kernels {
		kernels += k.Target + "/" + k.Name + " "
	}
	for _, p := range c.Problems {
		problems += fmt.Sprintf("%s for %q: %s\n", p.Status, p.Target, p.Reason)
	}
	return strings.TrimSpace(kernels), problems
}

func figure(f engine.Function, m engine.Metric) string {
	if value, known := f.Values.Get(m); known {
		return fmt.Sprint(value)
	}
	return "unknown"
}

func wantSameFigures(t *testing.T, what string, got, want engine.Result, except ...engine.Metric) {
	t.Helper()
	if len(got.Functions) != len(want.Functions) {
		t.Fatalf("%s: got %v, want %v", what, got.Functions, want.Functions)
	}
	for i, f := range got.Functions {
		if f.Status != engine.OK || f.Reason != "" || f.CodeHash == "" {
			t.Errorf("%s: %s is %s: %s", what, f.Name, f.Status, f.Reason)
		}
		for _, m := range engine.FunctionMetrics() {
			if a, b := figure(f, m), figure(want.Functions[i], m); a != b && !slices.Contains(except, m) {
				t.Errorf("%s: %s has %s %s, want %s", what, f.Name, m, a, b)
			}
		}
	}
}

var operands = regexp.MustCompile(`(?m)^(\w+) [^.;\n]*`)

// withoutOperands is a listing without the operands that a disassembler may spell in another way.
func withoutOperands(code string) string { return operands.ReplaceAllString(code, "$1") }

func TestEveryFormGivesTheFiguresOfLLC(t *testing.T) {
	compiler, err := llc.Open(t.Context(), testenv.LLC(t, 22), 0)
	if err != nil {
		t.Fatal(err)
	}
	ir := testbuilt.IR(small, wide,
		testbuilt.Kernel{Name: "with agprs", Live: 270, Loop: true},
		testbuilt.Kernel{Name: "spilling", Live: 60, Loop: true, Attributes: `"amdgpu-num-vgpr"="16"`},
		testbuilt.Kernel{Name: "padded", Live: 3, Attributes: `"amdgpu-waves-per-eu"="1,3"`},
		testbuilt.Kernel{Name: "in_cu_mode", Live: 3, LDS: 30000, Attributes: `"target-features"="+cumode"`})
	e := open(t, "llvm-objdump")
	for _, target := range []string{"gfx900", "gfx908", "gfx942", "gfx1030", "gfx1201", "gfx11-generic"} {
		t.Run(target, func(t *testing.T) {
			want := measure(t, compiler, target, "k.ll", []byte(ir))
			assembly := measure(t, e, target, "k.s", testbuilt.Compile(t, target, ir))
			// The minimum of amdgpu-waves-per-eu leaves no trace in the code.
			wantSameFigures(t, "assembly", assembly, want, engine.Conditions)
			object := measure(t, e, target, "k.hsaco", testbuilt.Compile(t, target, ir, "-filetype=obj"))
			// The compiler does not count the padding before a loop.
			wantSameFigures(t, "object", object, assembly, engine.ReportedOccupancy, engine.CodeBytes)
			for i, listing := range object.Listings {
				if withoutOperands(listing.Code) != withoutOperands(assembly.Listings[i].Code) || listing.Attributes != assembly.Listings[i].Attributes {
					t.Errorf("the listings of %s differ:\n%s\n%s", listing.Function, listing.Code, assembly.Listings[i].Code)
				}
			}
		})
	}
}

func TestLongBranchesCloseLoops(t *testing.T) {
	e := open(t, "llvm-objdump")
	for _, target := range []string{"gfx900", "gfx1201", "gfx1250"} {
		compile := func(name string, flags ...string) engine.Result {
			return measure(t, e, target, name, testbuilt.Compile(t, target, testbuilt.IR(small, wide), append(flags, "-amdgpu-s-branch-bits=5", "-function-sections")...))
		}
		object := compile("k.o", "-filetype=obj")
		wantSameFigures(t, target, object, compile("k.s"), engine.ReportedOccupancy, engine.CodeBytes)
		if !object.Functions[1].Values.Knows(engine.LoopCycles) {
			t.Errorf("%s: the loop was not found", target)
		}
	}
}

func TestVGPRsBesideAGPRs(t *testing.T) {
	const ir = `define amdgpu_kernel void @k() "amdgpu-flat-work-group-size"="1,256" {
  call void asm sideeffect "v_accvgpr_write_b32 a15, v89", "~{v89},~{a15}"()
  ret void
}`
	object := testbuilt.Compile(t, "gfx942", ir, "-filetype=obj")
	stripped := bytes.ReplaceAll(object, []byte("k.num_vgpr"), []byte("k.nothing_"))
	for _, c := range []struct {
		objdump string
		content []byte
		want    string
	}{{NoObjdump, object, "90"}, {"llvm-objdump", stripped, "90"}, {NoObjdump, stripped, "92"}} {
		f := measure(t, open(t, c.objdump), "gfx942", "k.co", c.content).Functions[0]
		isBound := strings.Contains(f.Reason, "upper bound")
		if figure(f, engine.VGPRs) != c.want || figure(f, engine.AGPRs) != "16" || figure(f, engine.Occupancy) != "4" || isBound != (c.want == "92") || f.Values.VGPRsAreCeiling() != isBound {
			t.Errorf("want %s VGPRs, got %s with %q", c.want, figure(f, engine.VGPRs), f.Reason)
		}
	}
}

func TestWhatIsNotKnown(t *testing.T) {
	f := measure(t, open(t, NoObjdump), "gfx900", "k.co", testbuilt.Object(t, "gfx900", wide)).Functions[0]
	if f.Values.Knows(engine.LoopSpills) || f.Values.Knows(engine.Instructions) || figure(f, engine.VGPRSpills) == "0" {
		t.Errorf("without disassembly: %v", f)
	}

	const withVariable = `
  %stack = alloca [300 x float], addrspace(5)
  %item = getelementptr float, ptr addrspace(5) %stack, i32 %t
  store volatile float 1.0, ptr addrspace(5) %item
br label %body`
	ir := strings.Replace(testbuilt.IR(wide), "br label %body", withVariable, 1)
	disassembled := func(ir string) engine.Function {
		return measure(t, open(t, "llvm-objdump"), "gfx900", "k.co", testbuilt.Compile(t, "gfx900", ir, "-filetype=obj")).Functions[0]
	}
	commented := measure(t, open(t, NoObjdump), "gfx900", "k.s", testbuilt.Compile(t, "gfx900", ir)).Functions[0]
	if got, want := figure(disassembled(ir), engine.LoopSpills), figure(commented, engine.LoopSpills); got != want {
		t.Errorf("with an indexed variable: loop_spills is %s, want %s", got, want)
	}
	// A store to a fixed place in the variable looks like one more spill.
	f = disassembled(strings.Replace(ir, "store volatile float 1.0", "store volatile float 2.0, ptr addrspace(5) %stack\nstore volatile float 1.0", 1))
	if f.Values.Knows(engine.LoopSpills) || !f.Values.Knows(engine.LoopCycles) {
		t.Errorf("with spills and variables: loop_spills is %s", figure(f, engine.LoopSpills))
	}

	future := bytes.ReplaceAll(testbuilt.Assembly(t, "gfx1201", small), []byte("gfx1201"), []byte("gfx1999"))
	f = measure(t, open(t, NoObjdump), "gfx1999", "k.s", future).Functions[0]
	if f.Values.Knows(engine.Occupancy) || !f.Values.Knows(engine.ReportedOccupancy) || figure(f, engine.LDSBytes) != "20000" {
		t.Errorf("on an unknown processor: %v", f)
	}
}

func TestLaunchLDS(t *testing.T) {
	ir := strings.Replace(testbuilt.IR(small), "internal addrspace(3) global [20000 x i8] poison", "external addrspace(3) global [0 x i8]", 1)
	e, object := open(t, "llvm-objdump"), testbuilt.Compile(t, "gfx942", ir, "-filetype=obj")
	if f := measure(t, e, "gfx942", "k.co", object).Functions[0]; !f.Values.Marked(engine.OccupancyIsCeiling) {
		t.Error("without a launch, the occupancy is no ceiling")
	}
	if f := measure(t, open(t, NoObjdump), "gfx942", "k.co", object).Functions[0]; f.Values.Knows(engine.DynamicLDSBytes) {
		t.Error("without disassembly, the LDS is taken for 0")
	}
	f := measure(t, e, "gfx942", "k.co", object, engine.Launch{Workgroup: 256, LDS: 32768, StatesLDS: true}).Functions[0]
	if f.Values.Marked(engine.OccupancyIsCeiling) || figure(f, engine.Occupancy) != "2" {
		t.Errorf("with a launch, the occupancy is %s", figure(f, engine.Occupancy))
	}
	f = measure(t, e, "gfx942", "k.co", object, engine.Launch{Workgroup: 512}).Functions[0]
	testenv.WantText(t, f.Reason, "compiled for 1 to 256")
}

func TestCodeHashIsOfTheKernelAlone(t *testing.T) {
	hashOf := func(name string, content []byte) string {
		kernels := readAll(t, name, content).Kernels
		return kernels[len(kernels)-1].CodeHash
	}
	edited := wide
	edited.Live++
	for name, build := range map[string]func(testing.TB, string, ...testbuilt.Kernel) []byte{"k.s": testbuilt.Assembly, "k.co": testbuilt.Object} {
		alone := hashOf(name, build(t, "gfx900", wide))
		if hashOf(name, build(t, "gfx900", small, wide)) != alone || hashOf(name, build(t, "gfx900", edited)) == alone {
			t.Errorf("%s: the hash depends on a neighbour, or not on the code", name)
		}
	}

	// A linker fills in the distance to a table wherever a relocation says so.
	const withTable = `@table = internal addrspace(4) constant [3 x i32] [i32 1, i32 5, i32 2]
define amdgpu_kernel void @k(ptr addrspace(1) %p, i32 %i) {
  %item = getelementptr i32, ptr addrspace(4) @table, i32 %i
  %v = load i32, ptr addrspace(4) %item
  store i32 %v, ptr addrspace(1) %p
  ret void
}`
	for _, target := range []string{"gfx700", "gfx900", "gfx1030", "gfx1201", "gfx1250"} {
		object := testbuilt.Compile(t, target, withTable, "-filetype=obj")
		f, err := elf.NewFile(bytes.NewReader(object))
		if err != nil {
			t.Fatal(err)
		}
		relocations, _ := f.Section(".rela.text").Data()
		linked := slices.Clone(object)
		for entry := range slices.Chunk(relocations, binary.Size(elf.Rela64{})) {
			copy(linked[f.Section(".text").Offset+binary.LittleEndian.Uint64(entry):], "\x12\x34\x56\x78")
		}
		if bytes.Equal(linked, object) || hashOf("k.co", linked) != hashOf("k.co", object) {
			t.Errorf("%s: the hash depends on where the table is", target)
		}
	}
}

func TestHandWrittenAssembly(t *testing.T) {
	const text = `.amdgcn_target "amdgcn-amd-amdhsa--gfx90a:xnack-"
.text
mine:
  s_mov_b32 s0, 4 // trips
again: v_mov_b32 v1, v0
  s_sub_u32 s0, s0, 1
  s_cbranch_scc0 again
  s_endpgm
.rodata
.amdhsa_kernel mine
  .amdhsa_next_free_vgpr 256 // more than it uses
  .amdhsa_accum_offset 4
.end_amdhsa_kernel
.amdgpu_metadata
---
amdhsa.kernels:
  - {.name: mine, .symbol: mine.kd, .vgpr_count: 2, .sgpr_count: 6, .group_segment_fixed_size: 0, .max_flat_workgroup_size: 64,
     .reqd_workgroup_size: [16, 4, 1], .wavefront_size: 64}
...
.end_amdgpu_metadata
`
	f := measure(t, open(t, NoObjdump), "gfx90a", "k.s", []byte("\ufeff"+strings.ReplaceAll(text, "\n", "\r\n"))).Functions[0]
	for m, want := range map[engine.Metric]string{
		engine.Occupancy: "2", engine.VGPRs: "2", engine.Workgroup: "64", engine.Instructions: "5", engine.LoopCopies: "1", engine.VGPRSpills: "unknown",
	} {
		if got := figure(f, m); got != want {
			t.Errorf("%s is %s, want %s (%s)", m, got, want, f.Reason)
		}
	}
	_, problems := describe(readAll(t, "k.s", []byte(strings.Replace(text, "vgpr_count: 2", "vgpr_count: many", 1))))
	testenv.WantText(t, problems, "line 17", `"many"`)
}

func TestAssemblyForMesa(t *testing.T) {
	compiler, err := llc.Open(t.Context(), testenv.LLC(t, 22)+" -mtriple=amdgcn-mesa-mesa3d -mattr=+wavefrontsize64", 0)
	if err != nil {
		t.Fatal(err)
	}
	ir := testbuilt.IR(testbuilt.Kernel{Name: "k", Live: 70, Loop: true, MaxWorkgroup: 1024})
	text, _, err := testenv.RunLLC(testenv.LLC(t, 22), ir, "-mtriple=amdgcn-mesa-mesa3d", "-mcpu=gfx1030", "-mattr=+wavefrontsize64")
	if err != nil {
		t.Fatal(err)
	}
	wantSameFigures(t, "mesa", measure(t, open(t, NoObjdump), "gfx1030", "k.s", []byte(text)), measure(t, compiler, "gfx1030", "k.ll", []byte(ir)), engine.DynamicStack, engine.EstCycles)
}

func TestCUModeInAssemblyForPAL(t *testing.T) {
	ir := strings.Replace(testbuilt.IR(testbuilt.Kernel{Name: "k", Live: 3, LDS: 26000, MaxWorkgroup: 1024}), "amdgpu_kernel", "amdgpu_cs", 1)
	for feature, want := range map[string]bool{"+cumode": true, "-cumode": false} {
		text, _, err := testenv.RunLLC(testenv.LLC(t, 22), ir, "-mtriple=amdgcn-amd-amdpal", "-mcpu=gfx1030", "-mattr="+feature)
		if err != nil {
			t.Fatal(err)
		}
		if got := measure(t, open(t, NoObjdump), "gfx1030", "k.s", []byte(text)).Listings[0].Features; strings.Contains(got, "+cumode") != want {
			t.Errorf("with %s, its features are %q", feature, got)
		}
	}
}

func TestOpenRefusesOtherFlags(t *testing.T) {
	for _, command := range []string{"built -O3", "built extra", "built --objdump=/no/such/program", "built --objdump=true"} {
		_, err := Open(t.Context(), command, 0)
		testenv.WantError(t, err, "--objdump")
	}
	if open(t, NoObjdump).Identity().Fingerprint == open(t, "llvm-objdump").Identity().Fingerprint {
		t.Error("the fingerprint does not cover llvm-objdump")
	}
}
