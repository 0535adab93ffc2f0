package native

import (
	"fmt"
	"strings"
	"testing"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/llc"
	"github.com/occubench/occubench/internal/testenv"
)

// product is a kernel that multiplies tiles from LDS in a loop, and loads the next ones meanwhile.
type product struct {
	target               string
	rows, columns, depth int
	// resident is set if the left tiles are loaded once, ahead of the loop, as in attention.
	resident bool
}

func (p product) ir() string {
	tile, input, call := "<16 x float>", "<4 x half>", "@llvm.amdgcn.mfma.f32.32x32x8f16(%[1]s %[2]s, %[1]s %[3]s, %[4]s %[5]s, i32 0, i32 0, i32 0)"
	if strings.HasPrefix(p.target, "gfx12") {
		tile, input, call = "<8 x float>", "<8 x half>", "@llvm.amdgcn.wmma.f32.16x16x16.f16.v8f32.v8f16(%[1]s %[2]s, %[1]s %[3]s, %[4]s %[5]s)"
	}
	var entry, phis, loads, products, exit strings.Builder
	read := func(to *strings.Builder, name string, slot int) {
		fmt.Fprintf(to, "%[1]s.at = getelementptr %[2]s, ptr addrspace(3) %%shared, i32 %[3]d\n%[1]s = load %[2]s, ptr addrspace(3) %[1]s.at\n", name, input, 3*slot)
	}
	left := &loads
	if p.resident {
		left = &entry
	}
	for k := range p.depth {
		for i := range p.rows {
			read(left, fmt.Sprintf("%%a%d.%d", i, k), k*(p.rows+p.columns)+i)
		}
		for j := range p.columns {
			read(&loads, fmt.Sprintf("%%b%d.%d", j, k), k*(p.rows+p.columns)+p.rows+j)
		}
		for n := range p.rows * p.columns {
			a, b := fmt.Sprintf("%%a%d.%d", n/p.columns, k), fmt.Sprintf("%%b%d.%d", n%p.columns, k)
			fmt.Fprintf(&products, "%%c%d.%d = call %s %s\n", n, k+1, tile, fmt.Sprintf(call, input, a, b, tile, fmt.Sprintf("%%c%d.%d", n, k)))
		}
	}
	for n := range p.rows * p.columns {
		fmt.Fprintf(&phis, "%%c%[1]d.0 = phi %[2]s [zeroinitializer, %%entry], [%%c%[1]d.%[3]d, %%loop]\n", n, tile, p.depth)
		fmt.Fprintf(&exit, "%%to%[1]d = getelementptr %[2]s, ptr addrspace(1) %%mine, i32 %[1]d\nstore %[2]s %%c%[1]d.%[3]d, ptr addrspace(1) %%to%[1]d\n", n, tile, p.depth)
	}
	return `target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %memory, ptr addrspace(3) %lds, i32 %trips) "amdgpu-flat-work-group-size"="256,256" "amdgpu-agpr-alloc"="0" {
entry:
%lane = call i32 @llvm.amdgcn.workitem.id.x()
%shared = getelementptr <4 x i32>, ptr addrspace(3) %lds, i32 %lane
%mine = getelementptr <4 x i32>, ptr addrspace(1) %memory, i32 %lane
` + entry.String() + `br label %loop
loop:
%trip = phi i32 [0, %entry], [%next, %loop]
` + phis.String() + `%from = getelementptr [256 x <4 x i32>], ptr addrspace(1) %mine, i32 %trip
%fetched = load <4 x i32>, ptr addrspace(1) %from
call void @llvm.amdgcn.s.barrier()
` + loads.String() + products.String() + `call void @llvm.amdgcn.s.barrier()
store <4 x i32> %fetched, ptr addrspace(3) %shared
%next = add i32 %trip, 1
%more = icmp ult i32 %next, %trips
br i1 %more, label %loop, label %exit
exit:
` + exit.String() + "ret void\n}\n"
}

// againstLLVM returns the final figures of a file's last kernel with LLVM's scheduler, and with ours.
func againstLLVM(t *testing.T, ir, target string) (theirs, ours engine.Function) {
	t.Helper()
	opts, command := options(t, target), testenv.LLC(t, 22)
	opts.Depth, opts.Remats = engine.Full, false
	measure := func(e engine.Engine) (kernel engine.Function) {
		result := succeed(e.Measure(t.Context(), engine.Input{Format: engine.IR, Content: []byte(ir)}, opts))(t)
		for _, f := range result.Functions {
			if f.Status != engine.OK {
				t.Fatalf("%s: %s", f.Status, f.Reason)
			}
			if f.Name == "k" {
				kernel = f
			}
		}
		return kernel
	}
	return measure(succeed(llc.Open(t.Context(), command, 0))(t)), measure(succeed(Open(t.Context(), fmt.Sprintf("native '--llc=%s -verify-machineinstrs'", command), 0))(t))
}

func TestMatrixLoopsKeepUpWithLLVM(t *testing.T) {
	for _, p := range []product{{"gfx90a", 2, 2, 4, false}, {"gfx942", 4, 2, 4, false}, {"gfx950", 2, 4, 2, false}, {"gfx1201", 4, 4, 2, false}} {
		theirs, ours := againstLLVM(t, p.ir(), p.target)
		waves, cycles := value(ours, engine.Occupancy), value(ours, engine.LoopCycles)
		if waves < value(theirs, engine.Occupancy) || cycles <= 0 || 100*cycles*value(theirs, engine.Occupancy) > 105*value(theirs, engine.LoopCycles)*waves {
			t.Errorf("%+v: %d waves and %d cycles, against %d and %d", p, waves, cycles, value(theirs, engine.Occupancy), value(theirs, engine.LoopCycles))
		}
	}
}

// 128 accumulators and 144 registers of resident tiles are more than the VGPRs.
func TestOperandsMoveToAGPRsWithoutCopies(t *testing.T) {
	p := product{"gfx942", 4, 2, 18, true}
	_, ours := againstLLVM(t, p.ir(), p.target)
	if value(ours, engine.AGPRs) < 144 || value(ours, engine.LoopCopies) > 2 || value(ours, engine.VGPRSpills) != 0 {
		t.Errorf("%d AGPRs, %d copies, %d spills", value(ours, engine.AGPRs), value(ours, engine.LoopCopies), value(ours, engine.VGPRSpills))
	}
}

// The accumulators alone fill the VGPRs, so some are spilled. Each is then saved once before
// the loop and once in it, whatever the depth of the sum.
func TestSpilledAccumulatorsAreVisitedOnce(t *testing.T) {
	p := product{"gfx1201", 8, 4, 2, false}
	theirs, ours := againstLLVM(t, p.ir(), p.target)
	const mostVictims = 10
	if spills := value(ours, engine.VGPRSpills); spills > 2*8*mostVictims || spills >= value(theirs, engine.VGPRSpills) || value(ours, engine.LoopCopies) > 2 {
		t.Errorf("%d spills against %d, and %d copies", spills, value(theirs, engine.VGPRSpills), value(ours, engine.LoopCopies))
	}
}

// Four tiles are live at once as the code is written, and one as its hints ask.
func TestHintedPipelineKeepsItsWaves(t *testing.T) {
	ir := `target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(3) noalias %in, ptr addrspace(3) noalias %out) "amdgpu-flat-work-group-size"="128,128" {
%id = call i32 @llvm.amdgcn.workitem.id.x()
` + repeat(0, 4, "%%p%[1]d = getelementptr [128 x <32 x float>], ptr addrspace(3) %%in, i32 %[1]d, i32 %%id\n%%x%[1]d = load <32 x float>, ptr addrspace(3) %%p%[1]d") +
		repeat(0, 4, "%%y%[1]d = call <32 x float> @llvm.amdgcn.mfma.f32.32x32x1f32(float 1.0, float 2.0, <32 x float> %%x%[1]d, i32 0, i32 0, i32 0)") +
		repeat(0, 4, "%%q%[1]d = getelementptr [128 x <32 x float>], ptr addrspace(3) %%out, i32 %[1]d, i32 %%id\nstore <32 x float> %%y%[1]d, ptr addrspace(3) %%q%[1]d") +
		strings.Repeat(`call void @llvm.amdgcn.sched.group.barrier(i32 256, i32 8, i32 0)
call void @llvm.amdgcn.sched.group.barrier(i32 8, i32 1, i32 0)
call void @llvm.amdgcn.sched.group.barrier(i32 512, i32 8, i32 0)
`, 4) + "ret void\n}\n"
	if _, ours := againstLLVM(t, ir, "gfx942"); value(ours, engine.Occupancy) != 8 || value(ours, engine.AGPRs) > 32 {
		t.Errorf("%d waves, with %d AGPRs", value(ours, engine.Occupancy), value(ours, engine.AGPRs))
	}
}

// Values live across a call, and the loads around it tempt the scheduler to spend registers.
func TestKernelsWithCallsKeepTheirWaves(t *testing.T) {
	for _, across := range []int{4, 14, 26} {
		ir := `target triple = "amdgcn-amd-amdhsa"
define internal fastcc float @f(float %x, float %y) noinline {
%q = fdiv float %x, %y
ret float %q
}
define amdgpu_kernel void @k(ptr addrspace(1) %memory) "amdgpu-flat-work-group-size"="1,256" {
%id = call i32 @llvm.amdgcn.workitem.id.x()
%mine = getelementptr float, ptr addrspace(1) %memory, i32 %id
` + repeat(0, 64, "%%p%[1]d = getelementptr [13 x float], ptr addrspace(1) %%mine, i32 %[1]d") +
			repeat(0, across, "%%x%[1]d = load float, ptr addrspace(1) %%p%[1]d") +
			"%s0 = call fastcc float @f(float %x0, float %x1)\nstore float %s0, ptr addrspace(1) %memory\n" +
			repeat(across, 64, "%%x%[1]d = load float, ptr addrspace(1) %%p%[1]d")
		for i := range 64 {
			ir += fmt.Sprintf("%%s%d = fadd float %%s%d, %%x%d\n", i+1, i, i)
		}
		theirs, ours := againstLLVM(t, ir+"store float %s64, ptr addrspace(1) %mine\nret void\n}\n", "gfx906")
		if value(ours, engine.Occupancy) < max(1, value(theirs, engine.Occupancy)) {
			t.Errorf("with %d across the call: %d waves, against %d", across, value(ours, engine.Occupancy), value(theirs, engine.Occupancy))
		}
	}
}

// Computing the constants again frees the registers for a tenth wave, but then the loop has too
// few left to keep its loads in flight.
func TestAWaveThatDoesNotPayIsGivenBack(t *testing.T) {
	kernel := func(loads int) string {
		body := "bb.0:\nliveins: $vgpr0, $sgpr0_sgpr1\n%base:sreg_64 = COPY $sgpr0_sgpr1\n%0:vgpr_32 = COPY $vgpr0\n" +
			repeat(100, 121, "%%%[1]d:vgpr_32 = GLOBAL_LOAD_DWORD_SADDR %%base, %%0, %[1]d, 0, implicit $exec :: (volatile load (s32), addrspace 1)") +
			repeat(200, 202, "%%%[1]d:vgpr_32 = V_MOV_B32_e32 %[1]d, implicit $exec") +
			"%1:vgpr_32 = V_MOV_B32_e32 0, implicit $exec\nbb.1:\nsuccessors: %bb.1, %bb.2\n" +
			repeat(300, 300+loads, "%%%[1]d:vgpr_32 = GLOBAL_LOAD_DWORD_SADDR %%base, %%0, %[1]d, 0, implicit $exec :: (load (s32), addrspace 1)\n%%1:vgpr_32 = V_XOR_B32_e32 %%%[1]d, %%1, implicit $exec") +
			"S_CBRANCH_SCC1 %bb.1, implicit undef $scc\nbb.2:\n" +
			repeat(100, 121, "S_NOP 0, implicit %%%d") + repeat(200, 202, "S_NOP 0, implicit %%%d") + "S_ENDPGM 0, implicit %1"
		return strings.Replace(function(`"amdgpu-flat-work-group-size"="1,256"`, body), "body: |", "machineFunctionInfo:\n  isEntryFunction: true\n  occupancy: 10\nbody: |", 1)
	}
	for loads, want := range map[int]int{1: 10, 8: 9} {
		if out, _ := run(t, kernel(loads), "gfx906", "schedule,remat"); numberAfter(t, out, "occupancy") != want {
			t.Errorf("with %d loads: %d waves, want %d", loads, numberAfter(t, out, "occupancy"), want)
		}
	}
}
