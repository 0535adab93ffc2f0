package check

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/occubench/occubench/internal/mirgen"
	"github.com/occubench/occubench/internal/testenv"
)

// countingLoop computes %9 from a scalar in a loop, and stores it afterwards.
func countingLoop(name, scalar string, divergent bool) string {
	exit, join := `%7:sreg_64 = V_CMP_GT_U32_e64 %5, %0, implicit $exec
    %8:sreg_64 = SI_IF_BREAK %7, %6, implicit-def dead $scc
    SI_LOOP %8, %bb.1, implicit-def dead $exec, implicit-def dead $scc, implicit $exec`,
		"SI_END_CF %8, implicit-def dead $exec, implicit-def dead $scc, implicit $exec"
	if !divergent {
		exit, join = "%8:sreg_64 = COPY %6\n    S_CMP_LT_U32 %5, 9, implicit-def $scc\n    S_CBRANCH_SCC1 %bb.1, implicit $scc", "S_NOP 0"
	}
	return `---
name: ` + name + `
tracksRegLiveness: true
body: |
  bb.0:
    liveins: $vgpr0, $vgpr2_vgpr3
    %0:vgpr_32 = COPY $vgpr0
    %1:vreg_64 = COPY $vgpr2_vgpr3
    %2:sreg_32 = S_MOV_B32 0
    %3:sreg_64 = S_MOV_B64 0
  bb.1:
    %4:sreg_32 = PHI %2, %bb.0, %5, %bb.1
    %6:sreg_64 = PHI %3, %bb.0, %8, %bb.1
    %5:sreg_32 = S_ADD_I32 %4, 3, implicit-def dead $scc
    %10:sreg_32 = S_MUL_I32 ` + scalar + `, 5
    %9:vgpr_32 = V_XOR_B32_e64 %10, %0, implicit $exec
    ` + exit + `
    S_BRANCH %bb.2
  bb.2:
    ` + join + `
    GLOBAL_STORE_DWORD %1, %9, 0, 0, implicit $exec :: (store (s32), addrspace 1)
    S_ENDPGM 0
...
`
}

func TestTemporalDivergence(t *testing.T) {
	text := countingLoop("counter", "%5", true) + countingLoop("invariant", "%2", true) + countingLoop("uniform", "%5", false)
	files := try(t, realLLC(t, 16), "gfx906", "temporal-divergence", "k.mir", text).want("Vpp").explains(0, "machine-sink", "V_XOR_B32_e64")
	if input := string(files["input.mir"]); !strings.Contains(input, "counter") || strings.Contains(input, "uniform") {
		t.Errorf("the reproducer does not hold the function alone:\n%s", input)
	}
	try(t, realLLC(t, 22), "gfx906", "temporal-divergence,register-budget,debug-invariance", "k.mir", text).want("ppnppnppn")
	try(t, nativeEngine(t, ""), "gfx906", "temporal-divergence", "k.mir", text).want("ppp")
}

// constants defines some in one block and reads them in the next.
func constants(count int, attributes string) string {
	var defs, uses strings.Builder
	for i := range count {
		fmt.Fprintf(&defs, "    %%%d:vgpr_32 = V_MOV_B32_e32 %d, implicit $exec\n", i, 100+i)
		fmt.Fprintf(&uses, "    S_NOP 0, implicit %%%d\n", i)
	}
	return "--- |\n  define amdgpu_kernel void @k() " + attributes + " {\n    ret void\n  }\n...\n---\nname: k\ntracksRegLiveness: true\n" +
		"machineFunctionInfo:\n  isEntryFunction: true\nbody: |\n  bb.0:\n" + defs.String() + "  bb.1:\n" + uses.String() + "    S_ENDPGM 0\n...\n"
}

func TestRegisterBudget(t *testing.T) {
	over, forWave := constants(19, `"amdgpu-num-vgpr"="16"`), constants(26, `"amdgpu-flat-work-group-size"="1,64"`)
	try(t, realLLC(t, 19), "gfx906", "register-budget", "k.mir", over).want("V").explains(0, "machine-scheduler", "19 vgprs with a budget of 16")
	try(t, nativeEngine(t, "--passes=schedule"), "gfx906", "register-budget", "k.mir", over).want("V")
	for _, text := range []string{over, forWave} {
		try(t, realLLC(t, 22), "gfx906", "register-budget", "k.mir", text).want("p")
		try(t, nativeEngine(t, ""), "gfx906", "register-budget", "k.mir", text).want("p")
	}

	eager := faultyBuild(t, `awk '/%3:vgpr_32 =/ { held = $0; next } /implicit %3$/ { print held } 1'`)
	try(t, eager, "gfx906", "register-budget", "k.mir", constants(8, "")).want("V").explains(0, "remat", "nothing called for")
	// 25 registers allow 9 waves and 24 allow 10, so one remat is called for; from 26, one gains nothing.
	try(t, eager, "gfx906", "register-budget", "k.mir", constants(25, `"amdgpu-flat-work-group-size"="1,64"`)).want("p")
	try(t, eager, "gfx906", "register-budget", "k.mir", forWave).want("V")
}

// llc moves arithmetic across inline assembly, which is no remat, and native adds barriers around a wait.
func TestHandWrittenWaitsBreakNoRule(t *testing.T) {
	const constant = "    %3:vgpr_32 = V_MOV_B32_e32 103, implicit $exec\n"
	const assembly = `    INLINEASM &"global_load_dword $0, v[0:1], off", 1, 10, def %9:vgpr_32
    INLINEASM &"s_waitcnt vmcnt(0)", 1
`
	text := strings.Replace(constants(4, ""), constant, assembly+constant, 1)
	across := faultyBuild(t, `awk '/%2:vgpr_32 =/ { held = $0; next } 1; /%3:vgpr_32 =/ { print held }'`)
	try(t, across, "gfx906", "register-budget", "k.mir", text).want("p")
	try(t, nativeEngine(t, ""), "gfx906", "register-budget,legal-moves,debug-placement", "k.mir", text).want("ppp")
}

func TestDebugPlacement(t *testing.T) {
	text := constants(4, "")
	try(t, realLLC(t, 22), "gfx906", "debug-placement", "k.mir", text).want("p")
	for filter, detail := range map[string]string{
		`awk '/DBG_VALUE %1,/ { held = $0; next } 1; /DBG_VALUE %2,/ { print held }'`: "DBG_VALUE %1",
		`sed '/DBG_VALUE %1,/d'`: "given 6 debug instructions and left 5",
	} {
		try(t, faultyLLC(t, "*run-pass=machine-scheduler*", filter), "gfx906", "debug-placement", "k.mir", text).want("V").explains(0, "machine-scheduler", detail)
	}
}

const branch = `---
name: branch
tracksRegLiveness: true
machineFunctionInfo:
  stackPtrOffsetReg: '$sgpr32'
  scratchRSrcReg: '$sgpr0_sgpr1_sgpr2_sgpr3'
stack:
  - { id: 0, type: spill-slot, size: 8, alignment: 4 }
body: |
  bb.0:
    liveins: $vgpr0
    %0:vgpr_32 = COPY $vgpr0
    %1:sreg_64 = V_CMP_EQ_U32_e64 0, %0, implicit $exec
    %2:sreg_64 = COPY $exec, implicit-def $exec
    %3:sreg_64 = S_AND_B64 %2, %1, implicit-def dead $scc
    $exec = S_MOV_B64_term %3
    S_CBRANCH_EXECZ %bb.2, implicit $exec
  bb.1:
    S_NOP 1
  bb.2:
    $exec = S_OR_B64 $exec, %2, implicit-def $scc
    S_NOP 2, implicit %0
    S_ENDPGM 0
...
`

func TestExecMask(t *testing.T) {
	const (
		vector = "$vgpr9 = SI_SPILL_V32_RESTORE %stack.0, $sgpr32, 0, implicit $exec"
		scalar = "$sgpr9 = SI_SPILL_S32_RESTORE %stack.0, implicit $exec, implicit $sgpr32"
		mask   = "SI_SPILL_S64_SAVE %2, %stack.0, implicit $exec, implicit $sgpr32"
	)
	before := func(anchor, line string) string { return `awk '/` + anchor + `/ { print "    ` + line + `" } 1'` }
	allocating := func(filter string) trial {
		return try(t, faultyLLC(t, "*si-fix-vgpr-copies*", filter), "gfx906", "exec-mask", "k.mir", branch)
	}
	allocating(before("S_OR_B64", vector)).want("V").explains(0, "greedy", "in bb.2")
	allocating(before("S_NOP 2", vector)).want("p")
	allocating(before("S_OR_B64", scalar)).want("p")
	for line, want := range map[string]string{
		"$agpr0 = COPY $vgpr0": "V",
		"$vgpr9 = V_ACCVGPR_READ_B32_e64 $agpr0, implicit $exec": "V",
		"$vgpr9 = V_MOV_B32_e32 7, implicit $exec":               "V",
		"$sgpr9 = COPY $sgpr8":                                   "p",
	} {
		allocating(before("S_OR_B64", line)).want(want)
	}

	spilling := func(filter, text string) trial {
		return try(t, faultyBuild(t, filter), "gfx906", "exec-mask", "k.mir", text)
	}
	spilling(before("S_OR_B64", scalar), branch).want("V")
	spilling(before("S_NOP 1", mask), branch).want("V").explains(0, "spill", "mask %2")
	spilling(before("S_AND_B64", strings.Replace(mask, "%2", "%1", 1)), branch).want("p") // a condition is no mask
	spilling("cat", strings.Replace(branch, "  bb.2:\n", "  bb.2:\n    "+vector+"\n", 1)).want("p")
	spilling("false", branch).want("n")
	try(t, nativeEngine(t, "--passes=schedule"), "gfx906", "exec-mask", "k.mir", branch).want("n")
}

const twoKernels = `target triple = "amdgcn-amd-amdhsa"
define weak_odr amdgpu_kernel void @first(ptr addrspace(1) %p) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %v = xor i32 %id, 4660
  store i32 %v, ptr addrspace(1) %p
  ret void
}
define amdgpu_kernel void @"second;x"() {
  ret void
}
declare i32 @llvm.amdgcn.workitem.id.x()
`

func TestDeterminism(t *testing.T) {
	try(t, realLLC(t, 22), "gfx906", "determinism", "k.ll", twoKernels).want("pp")
	try(t, faultyLLC(t, "*mcpu*", `sed "s/0x1234/$$/"`), "gfx906", "determinism", "k.ll", twoKernels).want("Vp").explains(0, "", "runs 1 and 2")
}

func TestAddedDebugInformation(t *testing.T) {
	// This engine changes a constant in a function that has a variable.
	sensitive := faultyLLC(t, "*mcpu*", `awk '/DEBUG_VALUE/ { seen = 1 } seen { sub(/0x1234|0x65/, "7") } 1'`)
	assemble := exec.Command(testenv.Tool(t, "llvm-as", 22))
	assemble.Stdin = strings.NewReader(twoKernels)
	files := try(t, sensitive, "gfx906", "debug-invariance", "k.bc", string(must(assemble.Output()))).want("Vp").explains(0, "", "added debug information")
	if with, without := string(files["debug-input.ll"]), string(files["plain-input.ll"]); !strings.Contains(with, "define weak_odr") || strings.Contains(without, "!dbg") {
		t.Errorf("the linkage is lost, or the debug information is not:\n%s\n%s", with, without)
	}
	try(t, sensitive, "gfx906", "debug-invariance", "k.mir", constants(4, "")).want("V")
	for _, version := range []int{15, 16, 19, 22} {
		try(t, realLLC(t, version), "gfx906", "debug-invariance,debug-placement", "k.ll", twoKernels).want("pppp")
	}
	// This has a subprogram already, but no variable.
	try(t, realLLC(t, 22), "gfx906", "debug-placement", "k.mir", mirgen.Generate(1, mirgen.Features{Statements: 10})).want("p")
	blind := faultyBuild(t, `awk '/DBG_VALUE/ { seen = 1 } seen { sub(/101/, "7") } 1'`)
	try(t, blind, "gfx906", "debug-invariance", "k.mir", constants(4, "")).want("V").explains(0, "schedule", "native passes")
}

func TestInvalidDebugInformationIsNoPass(t *testing.T) {
	text := `define amdgpu_kernel void @k() !dbg !1 {
  #dbg_value(i32 0, !2, !DIExpression(), !3)
  ret void
}
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DISubprogram(name: "k", spFlags: DISPFlagDefinition)
!2 = !DILocalVariable(name: "v", scope: !1)
!3 = !DILocation(line: 1, scope: !1)
`
	try(t, realLLC(t, 22), "gfx906", "debug-invariance,debug-placement", "k.ll", text).want("nn")
}

func TestUnusableFilesAreNotChecked(t *testing.T) {
	all := strings.Join(ruleNames(), ",")
	for name, text := range map[string]string{"empty.ll": "", "junk.mir": "name: [", "broken.ll": "define void @f() { nonsense }"} {
		try(t, realLLC(t, 22), "gfx906", all, name, text).want("nnnnnnn")
		try(t, nativeEngine(t, ""), "gfx906", all, name, text).want("nnnnnnn")
	}
}

func TestNativeKeepsEveryRule(t *testing.T) {
	e := nativeEngine(t, "")
	for seed := range uint64(12) {
		features := mirgen.Some(seed)
		features.SSA = seed%4 == 0
		try(t, e, "gfx906", strings.Join(ruleNames(), ","), fmt.Sprint(seed, ".mir"), mirgen.Generate(seed, features)).want("ppppppp")
	}
}

// These are real faults: a DBG_VALUE misleads the pass.
func TestBlameInOldAndNewDumps(t *testing.T) {
	text := `define amdgpu_kernel void @k(ptr addrspace(1) %in, ptr addrspace(3) %out) {
  %v = load volatile i32, ptr addrspace(1) %in
  store i32 %v, ptr addrspace(3) %out
  ret void
}
`
	try(t, realLLC(t, 15), "gfx906", "debug-invariance", "k.ll", text).want("V").explains(0, "si-insert-waitcnts", "S_WAITCNT")
	raymarch := testenv.ReadFile(t, "../../internal/sample/kernels/raymarch.ll")
	try(t, realLLC(t, 22), "gfx906", "debug-invariance", "k.ll", raymarch).want("pV").explains(1, "postmisched", "added debug information")
}
