package check

import (
	"strings"
	"testing"
)

const matrixUnderBranch = `target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out, i32 %n) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %tile = load volatile <16 x half>, ptr addrspace(1) %in
  %product = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16.v8f32.v16f16(<16 x half> %tile, <16 x half> %tile, <8 x float> zeroinitializer)
  %wanted = icmp ugt i32 WHO, 11
  br i1 %wanted, label %write, label %end
write:
  store <8 x float> %product, ptr addrspace(1) %out
  br label %end
end:
  ret void
}
`

// llc-22 really does sink the WMMA in both.
func TestConvergentMoveIsWrongOnlyUnderFewerLanes(t *testing.T) {
	try(t, realLLC(t, 22), "gfx1100", "legal-moves", "k.ll", strings.Replace(matrixUnderBranch, "WHO", "%id", 1)).want("V").explains(0, "machine-sink", "convergent")
	try(t, realLLC(t, 22), "gfx1100", "legal-moves", "k.ll", strings.Replace(matrixUnderBranch, "WHO", "%n", 1)).want("p")
}

func machineFunction(body string) string {
	return "---\nname: f\ntracksRegLiveness: true\nbody: |\n  bb.0:\n    liveins: $vgpr0_vgpr1, $vgpr2_vgpr3, $vgpr4, $sgpr0_sgpr1\n" +
		"    %0:vreg_64 = COPY $vgpr0_vgpr1\n    %1:vreg_64 = COPY $vgpr2_vgpr3\n    %2:vgpr_32 = COPY $vgpr4\n" + body + "\n...\n"
}

// moving is a filter that puts the line with one text behind that with another.
func moving(line, behind string) string {
	return `awk '!held && /` + line + `/ { held = $0; next } 1; held && !done && /` + behind + `/ { print held; done = 1 }'`
}

func TestOrderOfMemory(t *testing.T) {
	const store = "    GLOBAL_STORE_DWORD %0, %2, 0, 0, implicit $exec :: (store (s32), addrspace 1)\n"
	for second, want := range map[string]string{
		"GLOBAL_LOAD_DWORD %0, 0, 0, implicit $exec :: (load (s32), addrspace 1)":          "V",
		"GLOBAL_LOAD_DWORD %1, 0, 0, implicit $exec :: (load (s32), addrspace 1)":          "V",
		"GLOBAL_LOAD_DWORD %0, 8, 0, implicit $exec :: (volatile load (s32), addrspace 1)": "V",
		"GLOBAL_LOAD_DWORD %0, 8, 0, implicit $exec :: (load (s32), addrspace 1)":          "p",
		"GLOBAL_LOAD_UBYTE %0, 8, 0, implicit $exec :: (load (s8), addrspace 1)":           "n",
	} {
		text := machineFunction(store + "    %3:vgpr_32 = " + second + "\n    S_ENDPGM 0, implicit %3")
		try(t, faultyBuild(t, moving("GLOBAL_STORE", "GLOBAL_LOAD")), "gfx906", "legal-moves", "k.mir", text).want(want)
	}
	for offsets, want := range map[string]string{"2, 3": "p", "2, 1": "n"} {
		const pair = "    DS_WRITE2ST64_B32_gfx9 %2, %2, %2, OFFSETS, 0, implicit $exec :: (store (s32), addrspace 3), (store (s32), addrspace 3)\n"
		text := machineFunction(strings.Replace(pair, "OFFSETS", "0, 1", 1) + strings.Replace(pair, "OFFSETS", offsets, 1) + "    S_ENDPGM 0")
		try(t, faultyBuild(t, moving("DS_WRITE", "DS_WRITE")), "gfx906", "legal-moves", "k.mir", text).want(want)
	}
	text := machineFunction(store + "    S_ENDPGM 0")
	try(t, faultyBuild(t, "sed /GLOBAL_STORE/d"), "gfx906", "legal-moves", "k.mir", text).want("V").explains(0, "remat", "is lost")
}

func TestAliasAnalysisExcusesOnlyWhatNeedsIt(t *testing.T) {
	const text = `target triple = "amdgcn-amd-amdhsa"
define void @f(ptr addrspace(1) %a, ptr addrspace(1) %b, i32 %v) {
  store i32 %v, ptr addrspace(1) %a, !noalias !0
  %w = load i32, ptr addrspace(1) %b, !alias.scope !0
  store volatile i32 %w, ptr addrspace(3) null
  ret void
}
!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}
`
	try(t, realLLC(t, 22), "gfx906", "legal-moves", "k.ll", text).want("p")
	careless := faultyLLC(t, "*before=amdgpu-pre-ra*", moving("GLOBAL_STORE", "GLOBAL_LOAD"))
	try(t, careless, "gfx906", "legal-moves", "k.ll", strings.NewReplacer(", !noalias !0", "", ", !alias.scope !0", "").Replace(text)).want("V")
}

// It has no PHI, and the other function of its file is not in SSA form.
func TestAnySSAInputIsSunk(t *testing.T) {
	text := machineFunction(`    %3:vgpr_32 = V_NOT_B32_e32 %2, implicit $exec
    %4:sreg_64 = COPY $sgpr0_sgpr1
    %5:sreg_64 = SI_IF %4, %bb.2, implicit-def dead $exec, implicit-def dead $scc, implicit $exec
    S_BRANCH %bb.1
  bb.1:
    %6:READER
    S_NOP 0, implicit %6
  bb.2:
    SI_END_CF %5, implicit-def dead $exec, implicit-def dead $scc, implicit $exec
    S_ENDPGM 0`) + strings.Replace(machineFunction("    %2:vgpr_32 = COPY $vgpr4\n    S_ENDPGM 0, implicit %2"), "name: f", "name: g", 1)
	reading := func(reader string) trial {
		return try(t, realLLC(t, 22), "gfx906", "legal-moves", "k.mir", strings.Replace(text, "READER", reader, 1))
	}
	reading("sreg_32_xm0 = V_READLANE_B32 %3, 5").want("Vp").explains(0, "machine-sink", "across lanes")
	reading("sreg_32_xm0 = V_READFIRSTLANE_B32 %3, implicit $exec").want("pp")
}

func TestSinkingOntoASplitEdgeIsFollowed(t *testing.T) {
	text := machineFunction(`    %3:vgpr_32 = V_MUL_LO_U32_e64 %2, %2, implicit $exec
    %4:vgpr_32 = COPY %2
    S_CBRANCH_SCC1 %bb.2, implicit undef $scc
    S_BRANCH %bb.1
  bb.1:
    S_NOP 0
  bb.2:
    %5:vgpr_32 = PHI %3, %bb.0, %4, %bb.1
    S_ENDPGM 0, implicit %5`)
	r := try(t, realLLC(t, 22), "gfx906", "legal-moves,temporal-divergence", "k.mir", text).want("pp")
	if sunk := r.checker.newUnit(t.Context(), r.in, r.opts).at(sinking.to).Text; !strings.Contains(sunk, "bb.3:") {
		t.Errorf("no edge was split:\n%s", sunk)
	}
}

func TestAnEngineThatDoesNotRunPassesNothing(t *testing.T) {
	try(t, faultyBuild(t, "false"), "gfx906", "temporal-divergence,legal-moves", "k.mir", constants(4, "")).want("nn")
}

func TestMetadataMayBeNamedAnewInEachRun(t *testing.T) {
	text := machineFunction("    INLINEASM &\"s_nop 0\", 1, <0x55b1>\n    S_ENDPGM 0")
	try(t, faultyBuild(t, "sed s/0x55b1/0x77c2/"), "gfx906", "legal-moves", "k.mir", text).want("p")
}
