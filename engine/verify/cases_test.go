package verify_test

import (
	"regexp"
	"strings"
	"testing"
)

// A case is one body for three functions. A line that starts with marks belongs only
// to the original (b), to a legal result (g) or to a broken one (x). The line marked
// "!" is where the fault must be reported; it implies x, unless it is marked b.
var cases = []struct{ name, body, cause string }{
	{"read before write", `
		g  %1:vgpr_32 = V_MOV_B32_e32 2, implicit $exec
		!  %2:vgpr_32 = V_NOT_B32_e32 %0, implicit $exec
		   %0:vgpr_32 = V_MOV_B32_e32 1, implicit $exec
		bx %1:vgpr_32 = V_MOV_B32_e32 2, implicit $exec
		bg %2:vgpr_32 = V_NOT_B32_e32 %0, implicit $exec`, "%0 holds no defined value"},
	{"write before read, by lane", `
		   %0:vreg_64 = COPY $vgpr0_vgpr1
		g  %0.sub1:vreg_64 = V_MOV_B32_e32 1, implicit $exec
		x  %0.sub0:vreg_64 = V_MOV_B32_e32 0, implicit $exec
		bg %1:vgpr_32 = COPY %0.sub0
		!  %1:vgpr_32 = COPY %0.sub0
		bg %0.sub0:vreg_64 = V_MOV_B32_e32 0, implicit $exec
		bx %0.sub1:vreg_64 = V_MOV_B32_e32 1, implicit $exec`, "%0 holds what line"},
	{"16-bit halves", `
		   %0:vgpr_32 = COPY $vgpr0
		g  %0.hi16:vgpr_32 = COPY $vgpr1_lo16
		x  %0.lo16:vgpr_32 = COPY $vgpr2_lo16
		bg %1:vgpr_16 = COPY %0.lo16
		!  %1:vgpr_16 = COPY %0.lo16
		bg %0.lo16:vgpr_32 = COPY $vgpr2_lo16
		bx %0.hi16:vgpr_32 = COPY $vgpr1_lo16`, "%0 holds what line"},
	{"two writes, read in another block", `
		bg %0:sreg_32 = S_MOV_B32 1
		   %0:sreg_32 = S_MOV_B32 2
		x  %0:sreg_32 = S_MOV_B32 1
		bb.1:
		bg S_ENDPGM 0, implicit %0
		!  S_ENDPGM 0, implicit %0`, "%0 holds what line"},
	{"dead SCC inside a live range", `
		g  %3:sreg_32 = S_NOT_B32 $sgpr2, implicit-def dead $scc
		   %0:sreg_32 = S_NOT_B32 $sgpr0, implicit-def dead $scc
		bx %3:sreg_32 = S_NOT_B32 $sgpr2, implicit-def dead $scc
		b  %2:sreg_32 = S_NOT_B32 $sgpr1, implicit-def dead $scc
		   S_CMP_EQ_U32 %0, 0, implicit-def $scc
		x  %2:sreg_32 = S_NOT_B32 $sgpr1, implicit-def dead $scc
		bg %1:sreg_32 = S_CSELECT_B32 1, 0, implicit $scc
		!  %1:sreg_32 = S_CSELECT_B32 1, 0, implicit $scc
		g  %2:sreg_32 = S_NOT_B32 $sgpr1, implicit-def dead $scc`, `\$scc holds what line`},
	{"overlapping physical registers", `
		bg $sgpr0_sgpr1 = S_MOV_B64 0
		   $sgpr1 = S_MOV_B32 1
		!  $sgpr0_sgpr1 = S_MOV_B64 0`, `last in its region to write \$sgpr1`},
	{"undef stays on the later part", `
		b  undef %0.sub0:sreg_64 = S_MOV_B32 0
		b  %0.sub1:sreg_64 = S_MOV_B32 1
		gx undef %0.sub1:sreg_64 = S_MOV_B32 1
		g  %0.sub0:sreg_64 = S_MOV_B32 0
		x  undef %0.sub0:sreg_64 = S_MOV_B32 0
		bg S_ENDPGM 0, implicit %0
		!  S_ENDPGM 0, implicit %0`, "%0 holds no defined value"},
	{"undef is missing", `
		bg undef %0.sub0:sreg_64 = S_MOV_B32 0
		!  %0.sub0:sreg_64 = S_MOV_B32 0
		   %0.sub1:sreg_64 = S_MOV_B32 1`, "without undef"},
	{"a use becomes undef", `
		   %0:sreg_32 = S_MOV_B32 0
		bg S_ENDPGM 0, implicit %0
		!  S_ENDPGM 0, implicit undef %0`, "the undef flag of %0"},
	{"stale killed", `
		   %0:sreg_32 = S_MOV_B32 0
		g  %2:sreg_32 = S_BREV_B32 %0
		!  %2:sreg_32 = S_BREV_B32 killed %0
		   %1:sreg_32 = COPY %0
		b  %2:sreg_32 = S_BREV_B32 killed %0`, "%0 is marked killed"},
	{"killed, but read in the next iteration", `
		   %0:sreg_32 = S_MOV_B32 0
		bb.1:
		bg %1:sreg_32 = COPY %0
		!  %1:sreg_32 = COPY killed %0
		   S_CBRANCH_SCC1 %bb.1, implicit undef $scc`, "%0 is marked killed"},
	{"false dead", `
		bg %0:sreg_32 = S_MOV_B32 0
		!  dead %0:sreg_32 = S_MOV_B32 0
		   S_ENDPGM 0, implicit %0`, "%0 is marked dead"},
	{"changed immediate", `
		bg %0:sreg_32 = S_MOV_B32 0
		!  %0:sreg_32 = S_MOV_B32 7
		   S_ENDPGM 0, implicit %0`, "differs in the operand 7"},
	{"bundle torn open", `
		g  %1:sreg_32 = S_MOV_B32 1
		bg BUNDLE implicit-def $sgpr0 {
		!  BUNDLE implicit-def $sgpr0 {
		     $sgpr0 = S_MOV_B32 0
		x    %1:sreg_32 = S_MOV_B32 1
		   }
		b  %1:sreg_32 = S_MOV_B32 1`, "no such instruction"},
	{"debug instructions do not count", `
		g  DBG_VALUE %0, $noreg
		   %0:sreg_32 = S_MOV_B32 0
		b  DBG_VALUE %0, $noreg
		!  S_NOP 0`, "no such instruction"},
	{"lost store", `
		b! STORE(0, addrspace 1)
		g  STORE(0, addrspace 1)`, "lost"},
	{"repeated store", `
		!  STORE(0, addrspace 1)
		   STORE(0, addrspace 1)`, "no such instruction"},
	{"lost boundary", `
		b! S_SETPRIO 1
		g  S_SETPRIO 1
		   S_ENDPGM 0`, "lost"},

	{"address spaces", `
		g  %1:vgpr_32 = DS_READ_B32_gfx9 $vgpr3, 0, 0, implicit $exec :: (load (s32), addrspace 3)
		!  %0:vgpr_32 = FLAT_LOAD_DWORD $vgpr4_vgpr5, 0, 0, implicit $exec :: (load (s32))
		   STORE(0, addrspace 1)
		bg %0:vgpr_32 = FLAT_LOAD_DWORD $vgpr4_vgpr5, 0, 0, implicit $exec :: (load (s32))
		bx %1:vgpr_32 = DS_READ_B32_gfx9 $vgpr3, 0, 0, implicit $exec :: (load (s32), addrspace 3)`, "the same memory"},
	{"offsets from an IR pointer", `
		g  %1:vgpr_32 = LOAD(from %ir.p + 4, addrspace 1)
		!  %0:vgpr_32 = LOAD(from %ir.p + 2, addrspace 1)
		   STORE(0 into %ir.p, addrspace 1)
		bg %0:vgpr_32 = LOAD(from %ir.p + 2, addrspace 1)
		bx %1:vgpr_32 = LOAD(from %ir.p + 4, addrspace 1)`, "the same memory"},
	{"offsets from a register", `
		g  STORE(4, addrspace 1)
		!  STORE(3, addrspace 1)
		   STORE(0, addrspace 1)
		bx STORE(4, addrspace 1)
		bg STORE(3, addrspace 1)`, "the same memory"},
	{"argument that a tail call overwrites", `
		g  %1:vgpr_32 = GLOBAL_LOAD_DWORD $vgpr4_vgpr5, 0, 0, implicit $exec :: (invariant load (s32), addrspace 1)
		bg %0:vgpr_32 = SCRATCH_LOAD_DWORD_SADDR %fixed-stack.1, 0, 0, implicit $exec :: (invariant load (s32) from %fixed-stack.1, addrspace 5)
		   STORE(0, addrspace 1)
		bg SCRATCH_STORE_DWORD_SADDR $vgpr0, %fixed-stack.0, 0, 0, implicit $exec :: (store (s32) into %fixed-stack.0, addrspace 5)
		!  SCRATCH_STORE_DWORD_SADDR $vgpr0, %fixed-stack.0, 0, 0, implicit $exec :: (store (s32) into %fixed-stack.0, addrspace 5)
		x  %0:vgpr_32 = SCRATCH_LOAD_DWORD_SADDR %fixed-stack.1, 0, 0, implicit $exec :: (invariant load (s32) from %fixed-stack.1, addrspace 5)
		bx %1:vgpr_32 = GLOBAL_LOAD_DWORD $vgpr4_vgpr5, 0, 0, implicit $exec :: (invariant load (s32), addrspace 1)`, "the same memory"},
	{"load into LDS whose operands both name LDS", `
		bg STORE(0, addrspace 1)
		bg TO_LDS(3)
		!  TO_LDS(3)
		x  STORE(0, addrspace 1)
		   S_SETPRIO 1
		g  TO_LDS(8)
		   SCRATCH_STORE_DWORD_SADDR $vgpr0, $sgpr32, 0, 0, implicit $exec :: (store (s32), addrspace 5)
		bx TO_LDS(8)`, "the same memory"},
	{"barrier", `
		g  %1:vgpr_32 = GLOBAL_LOAD_DWORD $vgpr4_vgpr5, 0, 0, implicit $exec :: (dereferenceable invariant load (s32), addrspace 1)
		!  %0:vgpr_32 = LOAD(, addrspace 1)
		   S_BARRIER
		bg %0:vgpr_32 = LOAD(, addrspace 1)
		bx %1:vgpr_32 = GLOBAL_LOAD_DWORD $vgpr4_vgpr5, 0, 0, implicit $exec :: (dereferenceable invariant load (s32), addrspace 1)`, "side effects"},
	{"volatile loads", `
		!  %1:vgpr_32 = LOAD(, addrspace 1)
		   %0:vgpr_32 = DS_READ_B32_gfx9 $vgpr3, 0, 0, implicit $exec :: (volatile load (s32), addrspace 3)
		bg %1:vgpr_32 = LOAD(, addrspace 1)`, "side effects"},
	{"floating-point exception", `
		g  %1:vgpr_32 = nofpexcept V_RCP_F32_e32 $vgpr0, implicit $mode, implicit $exec
		!  %0:vgpr_32 = V_RCP_F32_e32 $vgpr0, implicit $mode, implicit $exec
		   S_NOP 0
		bg %0:vgpr_32 = V_RCP_F32_e32 $vgpr0, implicit $mode, implicit $exec
		bx %1:vgpr_32 = nofpexcept V_RCP_F32_e32 $vgpr0, implicit $mode, implicit $exec`, "side effects"},
	{"load across an unknown opcode", `
		bg %0:vgpr_32 = LOAD(, addrspace 1)
		   S_FUTURE_OPCODE
		!  %0:vgpr_32 = LOAD(, addrspace 1)`, "memory that may change"},
	{"reader of assembly above its wait", `
		   ASM_LOAD(%0)
		g  %2:vgpr_32 = V_NOT_B32_e32 $vgpr0, implicit $exec
		!  %1:vgpr_32 = V_NOT_B32_e32 %0, implicit $exec
		   INLINEASM &"S_WAITCNT vmcnt(0)", 1
		bg %1:vgpr_32 = V_NOT_B32_e32 %0, implicit $exec
		bx %2:vgpr_32 = V_NOT_B32_e32 $vgpr0, implicit $exec`, "passed the wait"},
	{"reader of a copy, in another block, above the intrinsic's wait", `
		   ASM_LOAD(%0)
		   %3:vgpr_32 = LOAD(, addrspace 1)
		   %4:vgpr_32 = COPY %0
		bb.1:
		g  %2:vgpr_32 = V_NOT_B32_e32 %3, implicit $exec
		!  %1:vgpr_32 = V_NOT_B32_e32 %4, implicit $exec
		   S_WAIT_LOADCNT 0
		bg %1:vgpr_32 = V_NOT_B32_e32 %4, implicit $exec
		bx %2:vgpr_32 = V_NOT_B32_e32 %3, implicit $exec`, "passed the wait"},
	{"write to a register that a load is yet to fill", `
		   ASM_LOAD(%0)
		!  %0:vgpr_32 = V_MOV_B32_e32 0, implicit $exec
		   S_WAITCNT 0
		bg %0:vgpr_32 = V_MOV_B32_e32 0, implicit $exec`, "passed the wait"},
	{"assembly that waits for its own load, beside one that does not", `
		   INLINEASM &"global_load_dword $0, v[0:1], off\0A\09s_waitcnt vmcnt(0)", 1, 10, def %3:vgpr_32
		   ASM_LOAD(%0)
		g  %2:vgpr_32 = V_NOT_B32_e32 %3, implicit $exec
		!  %1:vgpr_32 = V_NOT_B32_e32 %0, implicit $exec
		   INLINEASM &"s_waitcnt vmcnt(0)", 1
		bg %1:vgpr_32 = V_NOT_B32_e32 %0, implicit $exec
		bx %2:vgpr_32 = V_NOT_B32_e32 %3, implicit $exec`, "passed the wait"},
	{"only a wait for zero on its own counter ends a flight", `
		   ASM_LOAD(%0)
		bb.1:
		   INLINEASM &"s_waitcnt vmcnt(1) lgkmcnt(0)", 1
		!  %1:vgpr_32 = V_NOT_B32_e32 %0, implicit $exec
		   INLINEASM &"s_waitcnt vmcnt(0)", 1
		g  %1:vgpr_32 = V_NOT_B32_e32 %0, implicit $exec
		   INLINEASM &"s_waitcnt vmcnt(0) lgkmcnt(0)", 1
		b  %1:vgpr_32 = V_NOT_B32_e32 %0, implicit $exec`, "passed the wait"},
	{"barriers that are added around a wait excuse no move", `
		   ASM_LOAD(%0)
		!  %1:vgpr_32 = V_NOT_B32_e32 %0, implicit $exec
		gx SCHED_BARRIER 0
		   S_WAITCNT 0
		gx SCHED_BARRIER 0
		bg %1:vgpr_32 = V_NOT_B32_e32 %0, implicit $exec
		   SCHED_BARRIER 0`, "passed the wait"},
	{"assembly below its wait", `
		bg ASM_LOAD(%0)
		   S_WAITCNT 0
		!  ASM_LOAD(%0)`, "crossed the wait"},
	{"arithmetic in assembly needs its no-ops, and no counter", `
		   INLINEASM &"v_rcp_f32 $0, 1.0", 1, 10, def %0:vgpr_32
		!  %1:vgpr_32 = V_NOT_B32_e32 %0, implicit $exec
		   INLINEASM &"s_nop 1", 1
		g  %1:vgpr_32 = V_NOT_B32_e32 %0, implicit $exec
		   S_WAITCNT 0
		b  %1:vgpr_32 = V_NOT_B32_e32 %0, implicit $exec`, "passed the wait"},
	{"invariant load that a wait counts", `
		g  %2:sreg_32 = S_LOAD_DWORD_IMM $sgpr0_sgpr1, 0, 0 :: (dereferenceable invariant load (s32), addrspace 4)
		bg TO_LDS(1)
		bg %1:vgpr_32 = GLOBAL_LOAD_DWORD $vgpr4_vgpr5, 0, 0, implicit $exec :: (dereferenceable invariant load (s32), addrspace 1)
		!  %1:vgpr_32 = GLOBAL_LOAD_DWORD $vgpr4_vgpr5, 0, 0, implicit $exec :: (dereferenceable invariant load (s32), addrspace 1)
		x  TO_LDS(1)
		   S_WAITCNT 3953
		bx %2:sreg_32 = S_LOAD_DWORD_IMM $sgpr0_sgpr1, 0, 0 :: (dereferenceable invariant load (s32), addrspace 4)`, "may count on"},
	{"save of a result that is on its way", `
		   ASM_LOAD(%0)
		   %1:vgpr_32 = LOAD(, addrspace 1)
		g  SAVE(%1, 0)
		!  SAVE(%0, 0)
		   S_WAITCNT 0`, "may not have delivered"},
	{"remat across a scheduling barrier, within its block and out of it", `
		bg %0:vgpr_32 = V_MOV_B32_e32 1, implicit $exec
		bx %1:vgpr_32 = V_MOV_B32_e32 2, implicit $exec
		   SCHED_BARRIER 0
		!  %0:vgpr_32 = V_MOV_B32_e32 1, implicit $exec
		bb.1:
		g  %1:vgpr_32 = V_MOV_B32_e32 2, implicit $exec
		   S_ENDPGM 0, implicit %0, implicit %1`, "scheduling barrier"},
	{"pipeline hints order nothing, and hide no barrier", `
		g  SCHED_GROUP_BARRIER 32, 1, 0
		g  IGLP_OPT 0
		bg %0:vgpr_32 = LOAD(, addrspace 1)
		bx IGLP_OPT 0
		   SCHED_BARRIER 1
		bx SCHED_GROUP_BARRIER 32, 1, 0
		!  %0:vgpr_32 = LOAD(, addrspace 1)`, "scheduling barrier"},

	{"remat to too few lanes", `
		b  %0:vgpr_32 = V_MOV_B32_e32 1, implicit $exec
		   NARROW
		g  %0:vgpr_32 = V_MOV_B32_e32 1, implicit $exec
		!  %0:vgpr_32 = V_MOV_B32_e32 1, implicit $exec
		   S_NOP 0, implicit %0
		   WIDEN
		g  %0:vgpr_32 = V_MOV_B32_e32 1, implicit $exec
		   S_NOP 1, implicit %0`, "may lack lanes"},
	{"a copy for each reader", `
		   %0:vgpr_32 = COPY $vgpr0
		b  %1:vgpr_32 = V_OR_B32_e32 64, %0, implicit $exec
		bb.1:
		gx %1:vgpr_32 = V_OR_B32_e32 64, %0, implicit $exec
		   S_NOP 0, implicit %1
		bb.2:
		g  %2:vgpr_32 = V_OR_B32_e32 64, %0, implicit $exec
		x  %2:vgpr_32 = V_OR_B32_e32 32, %0, implicit $exec
		b  S_ENDPGM 0, implicit %1
		g  S_ENDPGM 0, implicit %2
		!  S_ENDPGM 0, implicit %2`, "%2 holds what line"},
	{"a chain whose input has changed", `
		   %0:vgpr_32 = COPY $vgpr0
		b  %1:vgpr_32 = V_OR_B32_e32 64, %0, implicit $exec
		b  %2:vgpr_32 = V_LSHLREV_B32_e32 2, %1, implicit $exec
		bb.1:
		x  %0:vgpr_32 = COPY $vgpr1
		g  %3:vgpr_32 = V_OR_B32_e32 64, %0, implicit $exec
		!  %3:vgpr_32 = V_OR_B32_e32 64, %0, implicit $exec
		gx %2:vgpr_32 = V_LSHLREV_B32_e32 2, %3, implicit $exec
		bg %0:vgpr_32 = COPY $vgpr1
		   S_ENDPGM 0, implicit %0, implicit %2`, "%0 holds what line"},
	{"a chain that starts under fewer lanes", `
		   %0:vgpr_32 = COPY $vgpr0
		b  %1:vgpr_32 = V_OR_B32_e32 64, %0, implicit $exec
		b  %2:vgpr_32 = V_LSHLREV_B32_e32 2, %1, implicit $exec
		   %5:sreg_64 = S_AND_SAVEEXEC_B64 $sgpr0_sgpr1, implicit-def $exec, implicit-def dead $scc, implicit $exec
		!  %3:vgpr_32 = V_OR_B32_e32 64, %0, implicit $exec
		   $exec = S_OR_B64 $exec, %5, implicit-def dead $scc
		g  %3:vgpr_32 = V_OR_B32_e32 64, %0, implicit $exec
		gx %2:vgpr_32 = V_LSHLREV_B32_e32 2, %3, implicit $exec
		   S_ENDPGM 0, implicit %2`, "under an EXEC that may lack lanes"},
	{"vector copy depends on EXEC", `
		   %1:sreg_32 = COPY $sgpr0
		b  %0:vgpr_32 = COPY %1
		   NARROW
		!  %0:vgpr_32 = COPY %1
		   WIDEN
		g  %0:vgpr_32 = COPY %1
		   S_NOP 0, implicit %0`, "may lack lanes"},
	{"chain of copies under new names", `
		bx %0:sreg_32 = S_MOV_B32 1
		bx %1:vgpr_32 = V_MOV_B32_e32 %0, implicit $exec
		bb.1:
		g  %2:sreg_32 = S_MOV_B32 1
		x  %2:sreg_32 = S_MOV_B32 2
		g  %3:vgpr_32 = V_MOV_B32_e32 %2, implicit $exec
		!  %3:vgpr_32 = V_MOV_B32_e32 %2, implicit $exec
		b  S_NOP 0, implicit %1
		gx S_NOP 0, implicit %3
		bb.2:
		g  %4:vgpr_32 = V_MOV_B32_e32 %2, implicit $exec
		g  S_NOP 0, implicit %4
		bx S_NOP 0, implicit %1`, "%2 holds what line"},
	{"input changed in a loop", `
		   %0:sreg_32 = COPY $sgpr0
		bg %1:sreg_32 = S_BREV_B32 %0
		bb.1:
		!  %1:sreg_32 = S_BREV_B32 %0
		   %0:sreg_32 = S_MUL_I32 %0, %1
		   S_CBRANCH_SCC1 %bb.1, implicit undef $scc`, "%0 holds what line"},
	{"MODE changed", `
		b  %0:vgpr_32 = V_CVT_F32_I32_e32 1, implicit $mode, implicit $exec
		bb.1:
		g  %0:vgpr_32 = V_CVT_F32_I32_e32 1, implicit $mode, implicit $exec
		   S_ROUND_MODE 1, implicit-def $mode, implicit $mode
		!  %0:vgpr_32 = V_CVT_F32_I32_e32 1, implicit $mode, implicit $exec
		   S_NOP 0, implicit %0`, `\$mode holds`},
	{"remat to where registers are indexed", `
		b  %0:vgpr_32 = V_MOV_B32_e32 1, implicit $exec
		   S_SETPRIO 1
		g  %0:vgpr_32 = V_MOV_B32_e32 1, implicit $exec
		   S_SET_GPR_IDX_ON $sgpr0, 8, implicit-def $m0, implicit-def $mode, implicit undef $m0, implicit $mode
		!  %0:vgpr_32 = V_MOV_B32_e32 1, implicit $exec
		   V_MOV_B32_indirect_write undef $vgpr0, %0, implicit $exec, implicit $m0, implicit-def $vgpr0_vgpr1, implicit $vgpr0_vgpr1
		   S_SET_GPR_IDX_OFF implicit-def $mode, implicit $mode`, "indexed"},
	{"convergent", `
		   %0:vgpr_32 = COPY $vgpr0
		bg %1:sreg_32 = V_READFIRSTLANE_B32 %0, implicit $exec
		bb.1:
		!  %1:sreg_32 = V_READFIRSTLANE_B32 %0, implicit $exec`, "convergent"},
	{"read across lanes", `
		bg %0:vgpr_32 = V_MOV_B32_e32 1, implicit $exec
		   NARROW
		!  %0:vgpr_32 = V_MOV_B32_e32 1, implicit $exec
		   %1:sreg_32 = V_READLANE_B32 %0, 5`, "across lanes"},
	{"read across lanes by an opcode that LLVM does not call convergent", `
		bg %0:vgpr_32 = V_MOV_B32_e32 1, implicit $exec
		   NARROW
		!  %0:vgpr_32 = V_MOV_B32_e32 1, implicit $exec
		   %1:vgpr_32 = V_PERMLANE64_B32 %0, implicit $exec`, "across lanes"},
	{"vector compare", `
		bg %0:sreg_64 = V_CMP_EQ_U32_e64 0, 0, implicit $exec
		   NARROW
		!  %0:sreg_64 = V_CMP_EQ_U32_e64 0, 0, implicit $exec`, "vector compare"},
	{"carry out", `
		bg %0:vgpr_32, %1:sreg_64 = V_ADD_CO_U32_e64 -1, 1, 0, implicit $exec
		   NARROW
		!  %0:vgpr_32, %1:sreg_64 = V_ADD_CO_U32_e64 -1, 1, 0, implicit $exec
		   S_NOP 0, implicit %1`, "%1 has a bit for each lane"},
	{"copy of EXEC", `
		bg %0:sreg_64 = S_MOV_B64 $exec
		   NARROW
		!  %0:sreg_64 = S_MOV_B64 $exec`, `\$exec holds`},
	{"move to a block that is not dominated", `
		   S_CBRANCH_SCC1 %bb.2, implicit undef $scc
		bb.1:
		bg %0:sreg_32 = S_MOV_B32 1
		bb.2:
		!  %0:sreg_32 = S_MOV_B32 1`, "can run where"},
	{"temporal divergence, lowered", `
		   %0:sreg_32 = S_MOV_B32 0
		   %1:sreg_64 = S_MOV_B64 0
		   %5:sreg_32 = COPY $sgpr0
		bb.1:
		   %0:sreg_32 = S_ADD_I32 %0, 1, implicit-def dead $scc
		bg %2:vgpr_32 = V_MOV_B32_e32 %0, implicit $exec
		bx %4:vgpr_32 = V_MOV_B32_e32 %5, implicit $exec
		   %3:sreg_64 = V_CMP_EQ_U32_e64 %0, $vgpr0, implicit $exec
		   %1:sreg_64 = S_OR_B64 %3, %1, implicit-def dead $scc
		   $exec = S_ANDN2_B64_term $exec, %1, implicit-def dead $scc
		   S_CBRANCH_EXECNZ %bb.1, implicit $exec
		bb.2:
		   $exec = S_OR_B64 $exec, %1, implicit-def dead $scc
		g  %4:vgpr_32 = V_MOV_B32_e32 %5, implicit $exec
		!  %2:vgpr_32 = V_MOV_B32_e32 %0, implicit $exec
		   S_ENDPGM 0, implicit %2, implicit %4`, "temporal divergence.* %0 "},
	{"temporal divergence in an inner loop, SSA", `
		   %0:sreg_64 = S_MOV_B64 0
		bb.1:
		   %1:sreg_32 = PHI undef %9:sreg_32, %bb.0, %4, %bb.3
		bb.2:
		   %2:sreg_64 = PHI %0, %bb.1, %7, %bb.2
		   %3:sreg_32 = PHI %1, %bb.1, %4, %bb.2
		   %4:sreg_32 = S_ADD_I32 %3, 1, implicit-def dead $scc
		bx %5:vgpr_32 = V_MOV_B32_e32 %1, implicit $exec
		bg %6:vgpr_32 = V_MOV_B32_e32 %4, implicit $exec
		   %7:sreg_64 = SI_IF_BREAK $vcc, %2, implicit-def dead $scc
		   SI_LOOP %7, %bb.2, EXEC
		bb.3:
		   SI_END_CF %7, EXEC
		!  %6:vgpr_32 = V_MOV_B32_e32 %4, implicit $exec
		   S_NOP 0, implicit %6
		   S_CBRANCH_SCC1 %bb.1, implicit undef $scc
		bb.4:
		g  %5:vgpr_32 = V_MOV_B32_e32 %1, implicit $exec
		   S_ENDPGM 0, implicit %5`, "temporal divergence.* %4 "},
	{"uniform exit, and live SCC", `
		   %0:sreg_32 = S_MOV_B32 0
		bb.1:
		   %1:sreg_32 = PHI %0, %bb.0, %2, %bb.1
		   %2:sreg_32 = S_MUL_I32 %1, 3
		b  %3:sreg_32 = S_NOT_B32 %2, implicit-def dead $scc
		b  %4:vgpr_32 = V_MOV_B32_e32 %3, implicit $exec
		   S_CMP_EQ_U32 %2, 9, implicit-def $scc
		   S_CBRANCH_SCC1 %bb.1, implicit $scc
		bb.2:
		x  %3:sreg_32 = S_NOT_B32 %2, implicit-def dead $scc
		bg %5:sreg_32 = S_CSELECT_B32 1, 0, implicit $scc
		!  %5:sreg_32 = S_CSELECT_B32 1, 0, implicit $scc
		g  %3:sreg_32 = S_NOT_B32 %2, implicit-def dead $scc
		gx %4:vgpr_32 = V_MOV_B32_e32 %3, implicit $exec
		   S_ENDPGM 0, implicit %4`, `\$scc holds`},
	{"sink ahead of the restore, with a user in a nested if", `
		b  %0:vgpr_32 = V_MOV_B32_e32 1, implicit $exec
		   %1:sreg_64 = SI_IF $vcc, %bb.2, EXEC
		bb.1:
		bb.2:
		!  %0:vgpr_32 = V_MOV_B32_e32 1, implicit $exec
		   SI_END_CF %1, EXEC
		g  %0:vgpr_32 = V_MOV_B32_e32 1, implicit $exec
		   %2:sreg_64 = SI_IF $vcc, %bb.4, EXEC
		bb.3:
		   S_NOP 0, implicit %0
		bb.4:
		   %3:vgpr_32 = PHI %0, %bb.2, %0, %bb.3
		   SI_END_CF %2, EXEC
		   S_ENDPGM 0, implicit %0, implicit %3`, "ahead of the block's EXEC restore"},

	{"wrong slot", `
		   %0:vgpr_32 = COPY $vgpr0
		gx SAVE(%0, 0)
		   %1:vgpr_32 = COPY $vgpr1
		gx SAVE(%1, 1)
		g  RESTORE(%2, 0)
		x  RESTORE(%2, 1)
		b  S_ENDPGM 0, implicit %0
		g  S_ENDPGM 0, implicit %2
		!  S_ENDPGM 0, implicit %2`, "%2 holds what line"},
	{"slot goes stale in a loop", `
		   %0:vgpr_32 = COPY $vgpr0
		gx SAVE(%0, 0)
		bb.1:
		gx RESTORE(%1, 0)
		b  %0:vgpr_32 = V_MAC_F32_e32 1, $vgpr1, %0, implicit $mode, implicit $exec
		g  %1:vgpr_32 = V_MAC_F32_e32 1, $vgpr1, %1, implicit $mode, implicit $exec
		!  %1:vgpr_32 = V_MAC_F32_e32 1, $vgpr1, %1, implicit $mode, implicit $exec
		g  SAVE(%1, 0)
		   S_CBRANCH_SCC1 %bb.1, implicit undef $scc`, "%1 holds what line"},
	{"tie broken", `
		   %0:vgpr_32 = COPY $vgpr0
		gx SAVE(%0, 0)
		gx RESTORE(%1, 0)
		bg %0:vgpr_32 = V_MAC_F32_e32 1, $vgpr1, %0, implicit $mode, implicit $exec
		!  %0:vgpr_32 = V_MAC_F32_e32 1, $vgpr1, %1, implicit $mode, implicit $exec`, "may be tied"},
	{"save of too few lanes", `
		   %0:vgpr_32 = COPY $vgpr0
		g  SAVE(%0, 0)
		   NARROW
		!  SAVE(%0, 0)
		   WIDEN
		gx RESTORE(%0, 0)
		   S_ENDPGM 0, implicit %0`, "saved under an EXEC that may lack lanes"},
	{"reload in an arm that some lanes have left", `
		   %0:vgpr_32 = COPY $vgpr0
		gx SAVE(%0, 0)
		   %1:sreg_64 = COPY $exec, implicit-def $exec
		   %2:sreg_64 = S_AND_B64 %1, $vcc, implicit-def dead $scc
		   $exec = S_MOV_B64_term %2
		   S_CBRANCH_EXECZ %bb.2, implicit $exec
		bb.1:
		g  RESTORE(%0, 0)
		   NARROW
		!  RESTORE(%0, 0)
		bb.2:
		   $exec = S_OR_B64 $exec, %1, implicit-def dead $scc
		   S_ENDPGM 0, implicit %0`, "reloaded under an EXEC that may lack lanes"},
	{"scalar reload ahead of the restore", `
		   %0:sreg_32 = COPY $sgpr0
		gx SI_SPILL_S32_SAVE %0, %stack.2, implicit $exec, implicit $sgpr32
		   NARROW
		bb.1:
		!  %0:sreg_32 = SI_SPILL_S32_RESTORE %stack.2, implicit $exec, implicit $sgpr32
		   WIDEN
		g  %0:sreg_32 = SI_SPILL_S32_RESTORE %stack.2, implicit $exec, implicit $sgpr32
		   S_ENDPGM 0, implicit %0`, "ahead of the block's EXEC restore"},
	{"save among terminators", `
		   %0:vgpr_32 = COPY $vgpr0
		g  SAVE(%0, 0)
		   S_CBRANCH_SCC1 %bb.0, implicit undef $scc
		!  SAVE(%0, 0)
		   S_BRANCH %bb.0`, "among the terminators"},
	{"spill of a value read across lanes", `
		   %0:vgpr_32 = COPY $vgpr0
		gx SAVE(%0, 0)
		!  RESTORE(%0, 0)
		   %1:sreg_32 = V_READLANE_B32 %0, 5`, "across lanes"},
	{"spill on the way to whole-wave mode", `
		   %0:vgpr_32 = V_MOV_B32_e32 1, implicit $exec
		gx SAVE(%0, 0)
		!  RESTORE(%0, 0)
		   %1:vgpr_32 = V_NOT_B32_e32 %0, implicit $exec
		   %2:vgpr_32 = STRICT_WWM %1, implicit $exec`, "whole waves"},
	{"spill on the way to whole-wave mode through a mask", `
		   %0:vgpr_32 = V_MOV_B32_e32 1, implicit $exec
		gx SAVE(%0, 0)
		!  RESTORE(%0, 0)
		   V_CMP_EQ_U32_e32 0, %0, implicit-def $vcc, implicit $exec
		   %1:vgpr_32 = V_CNDMASK_B32_e32 0, $vgpr0, implicit $vcc, implicit $exec
		   %2:vgpr_32 = STRICT_WWM %1, implicit $exec`, "whole waves"},
	{"scalar spill on the way to whole-wave mode", `
		   %0:vgpr_32 = V_MOV_B32_e32 1, implicit $exec
		   %1:sreg_32 = COPY $sgpr0
		g  SCALAR_SAVE(%1)
		   %2:sreg_32 = V_READLANE_B32 %0, 63
		x  SCALAR_SAVE(%2)
		g  SCALAR_RESTORE(%1)
		!  SCALAR_RESTORE(%2)
		   %3:sreg_32 = S_MUL_I32 %1, %2
		   %4:sreg_32 = STRICT_WWM %3, implicit $exec`, "hides line"},
	{"spill of a condition that helper lanes branch on", `
		   %0:sreg_32 = V_CMP_EQ_U32_e64 0, $vgpr0, implicit $exec
		gx SCALAR_SAVE(%0)
		!  SCALAR_RESTORE(%0)
		   $exec_lo = S_AND_B32_term $exec_lo, %0, implicit-def dead $scc
		bb.1:
		   %1:vgpr_32 = WQM $vgpr1, implicit $exec`, "hides line"},
	{"save that leaves a branch's S_AND the last to read its compare", `
		   %0:vgpr_32 = V_CNDMASK_B32_e64 0, 0, 0, 1, $sgpr4, implicit $exec
		   %1:sreg_32 = V_CMP_NE_U32_e64 1, %0, implicit $exec
		!  SCALAR_SAVE(%1)
		   $vcc_lo = S_AND_B32 $exec_lo, %1, implicit-def dead $scc
		g  SCALAR_SAVE(%1)
		   S_CBRANCH_VCCNZ %bb.1, implicit $vcc_lo
		bb.1:
		gx SCALAR_RESTORE(%2)
		gx S_ENDPGM 0, implicit %2
		b  S_ENDPGM 0, implicit %1`, "erase the compare"},
	{"slot too small", `
		   %0:vreg_64 = COPY $vgpr0_vgpr1
		!  SI_SPILL_V64_SAVE %0, %stack.0, $sgpr32, 0, implicit $exec`, "too small"},
	{"vector in a scalar slot", `
		   %0:vgpr_32 = COPY $vgpr0
		!  SAVE(%0, 2)`, "stack-id"},
}

var macros = []struct {
	pattern     *regexp.Regexp
	replacement string
}{
	{regexp.MustCompile(`^STORE\((\d+)(.*)\)`), "GLOBAL_STORE_DWORD $$vgpr0_vgpr1, $$vgpr2, $1, 0, implicit $$exec :: (store (s32)$2)"},
	{regexp.MustCompile(` LOAD\((.*)\)`), " GLOBAL_LOAD_DWORD $$vgpr4_vgpr5, 0, 0, implicit $$exec :: (load (s32) $1)"},
	{regexp.MustCompile(`^TO_LDS\((.)\)`), "BUFFER_LOAD_DWORD_LDS_OFFEN $$vgpr3, $$sgpr0_sgpr1_sgpr2_sgpr3, 0, 0, 0, 0, implicit $$exec, implicit $$m0 :: (load (s32), addrspace $1), (store (s32), addrspace 3)"},
	{regexp.MustCompile(`^SAVE\((.*), (.)\)`), "SI_SPILL_V32_SAVE $1, %stack.$2, $$sgpr32, 0, implicit $$exec"},
	{regexp.MustCompile(`^RESTORE\((.*), (.)\)`), "$1:vgpr_32 = SI_SPILL_V32_RESTORE %stack.$2, $$sgpr32, 0, implicit $$exec"},
	{regexp.MustCompile(`^SCALAR_SAVE\((.*)\)`), "SI_SPILL_S32_SAVE $1, %stack.2, implicit $$exec, implicit $$sgpr32"},
	{regexp.MustCompile(`^SCALAR_RESTORE\((.*)\)`), "$1:sreg_32 = SI_SPILL_S32_RESTORE %stack.2, implicit $$exec, implicit $$sgpr32"},
	{regexp.MustCompile(`^ASM_LOAD\((.*)\)`), `INLINEASM &"global_load_dword $$0, v[0:1], off", 0, 10, def $1:vgpr_32`},
	{regexp.MustCompile(`^NARROW`), "%90:sreg_64 = S_AND_SAVEEXEC_B64 $$sgpr8_sgpr9, implicit-def $$exec, implicit-def dead $$scc, implicit $$exec"},
	{regexp.MustCompile(`^WIDEN`), "$$exec = S_OR_B64 $$exec, %90, implicit-def dead $$scc"},
	{regexp.MustCompile(` EXEC$`), " implicit-def dead $$exec, implicit-def dead $$scc, implicit $$exec"},
}

const spillHeader = `stack:
  - { id: 0, type: spill-slot, size: 4, alignment: 4 }
  - { id: 1, type: spill-slot, size: 4, alignment: 4 }
  - { id: 2, type: spill-slot, size: 4, alignment: 4, stack-id: sgpr-spill }
machineFunctionInfo: { hasSpilledSGPRs: true, hasSpilledVGPRs: true, occupancy: 4 }
`

var markedLine = regexp.MustCompile(`^([bgx!]*) +(.*)|^(bb.*)`)

// version returns one of a case's three functions, and the line of its "!", if any.
func version(body, side string) (text string, faultLine int) {
	text = "---\nname: f\n"
	if side != "b" {
		text += spillHeader
	}
	text += "body: |\n  bb.0:\n"
	for line := range strings.Lines(body) {
		parts := markedLine.FindStringSubmatch(strings.TrimLeft(line, "\t"))
		if parts == nil {
			continue
		}
		marks, code := parts[1], parts[2]+parts[3]
		if marks == "!" {
			marks = "x!"
		}
		if marks != "" && !strings.Contains(marks, side) {
			continue
		}
		for _, macro := range macros {
			code = macro.pattern.ReplaceAllString(code, macro.replacement)
		}
		if text += "  " + code + "\n"; strings.Contains(marks, "!") {
			faultLine = strings.Count(text, "\n")
		}
	}
	return text, faultLine
}

func TestBrokenSchedulesAreRejectedAndTheirCounterpartsAccepted(t *testing.T) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			before, lostLine := version(c.body, "b")
			legal, _ := version(c.body, "g")
			broken, line := version(c.body, "x")
			if fault := check(t, before, legal); fault != nil {
				t.Errorf("the legal version is rejected: %+v\n%s", *fault, legal)
			}
			fault := check(t, before, broken)
			if fault == nil {
				t.Fatalf("the broken version is accepted:\n%s", broken)
			}
			if fault.Line != line+lostLine || fault.InBefore != (lostLine > 0) || !regexp.MustCompile(c.cause).MatchString(fault.Cause) {
				t.Errorf("got %+v, want %q at line %d\n%s", *fault, c.cause, line+lostLine, broken)
			}
		})
	}
}
