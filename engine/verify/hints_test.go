package verify_test

import (
	"fmt"
	"slices"
	"testing"
)

func TestOnlyWhatItsMaskNamesCrossesASchedulingBarrier(t *testing.T) {
	masks := []int{0, 0x1, 0x2, 0x4, 0x8, 0x10, 0x20, 0x40, 0x80, 0x100, 0x200, 0x400, 0x60}
	for instruction, allowing := range map[string][]int{
		"%0:vgpr_32 = V_NOT_B32_e32 $vgpr0, implicit $exec":                                                         {0x1, 0x2},
		"%0:agpr_32 = V_ACCVGPR_WRITE_B32_e64 $vgpr0, implicit $exec":                                               {0x1, 0x2},
		"%0:sreg_32 = S_MOV_B32 1":                                                                                  {0x1, 0x4},
		"%0:areg_128 = V_MFMA_F32_4X4X1F32_e64 $vgpr0, $vgpr1, 0, 0, 0, 0, implicit $mode, implicit $exec":          {0x1, 0x8},
		"%0:vgpr_32 = nofpexcept V_RCP_F32_e32 $vgpr0, implicit $mode, implicit $exec":                              {0x1, 0x400},
		"%0:vgpr_32 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 0, 0, implicit $exec :: (invariant load (s32), addrspace 1)":  {0x10, 0x20, 0x60},
		"GLOBAL_STORE_DWORD $vgpr0_vgpr1, $vgpr2, 0, 0, implicit $exec :: (store (s32), addrspace 1)":               {0x10, 0x40, 0x60},
		"GLOBAL_ATOMIC_ADD $vgpr0_vgpr1, $vgpr2, 0, 0, implicit $exec :: (load store monotonic (s32), addrspace 1)": {0x10, 0x60},
		"%0:vgpr_32 = DS_READ_B32_gfx9 $vgpr0, 0, 0, implicit $exec :: (load (s32), addrspace 3)":                   {0x80, 0x100},
		"DS_WRITE_B32_gfx9 $vgpr0, $vgpr1, 0, 0, implicit $exec :: (store (s32), addrspace 3)":                      {0x80, 0x200},
		"%0:vgpr_32 = DS_SWIZZLE_B32 $vgpr0, 0, 0, implicit $exec":                                                  {0x80, 0x100, 0x200},
		"%0:sreg_32 = S_LOAD_DWORD_IMM $sgpr0_sgpr1, 0, 0 :: (dereferenceable invariant load (s32), addrspace 4)":   masks[1:],
		"%0:vgpr_32 = COPY $vgpr0": masks[1:],
	} {
		for _, mask := range masks {
			const text = "---\nname: f\nbody: |\n  bb.0:\n    %s\n    %s\n"
			barrier := fmt.Sprint("SCHED_BARRIER ", mask)
			above, below := fmt.Sprintf(text, instruction, barrier), fmt.Sprintf(text, barrier, instruction)
			want := slices.Contains(allowing, mask)
			if down, up := check(t, above, below) == nil, check(t, below, above) == nil; down != want || up != want {
				t.Errorf("%s across mask %#x: accepted downward %v and upward %v, want %v", instruction, mask, down, up, want)
			}
		}
	}
}
