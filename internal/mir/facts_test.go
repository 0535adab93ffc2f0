package mir

import "testing"

func TestOpcodeFacts(t *testing.T) {
	for opcode, want := range map[string]Facts{
		"V_ADD_U32_e32":            {Known | VALU | Rematerializable, 1},
		"S_ADD_I32":                {Known | SALU, 1},
		"V_RCP_F32_e32":            {Known | VALU | Transcendental | Rematerializable | FPException, 2},
		"V_MFMA_F32_4X4X1F32_e64":  {Known | VALU | Matrix | Convergent, 2},
		"DS_BPERMUTE_B32":          {Known | LDS | Convergent, 1},
		"S_LOAD_DWORD_IMM":         {Known | SMEM | MayLoad | Rematerializable, 0},
		"GLOBAL_STORE_DWORD":       {Known | VMEM | MayStore, 1},
		"IMAGE_SAMPLE_V4_V2_gfx11": {Known | VMEM | MayLoad | Convergent, 1},
		"S_BRANCH":                 {Known | SALU | Terminator | Barrier, 0},
		"V_INVENTED_NEXT_YEAR_e64": {},
	} {
		equal(t, opcode, OpcodeFacts(opcode), want)
	}
}

func TestOpcodesThatCrossLanesAreConvergent(t *testing.T) {
	for opcode, want := range map[string]bool{
		"V_CMP_EQ_U32_e32_dpp": true, "V_PERMLANE64_B32": true, "V_PERMLANEX16_VAR_B32_e64": true,
		"V_MFMA_SCALE_F32_16X16X128_F8F6F4_f4_f4_e64": true, "V_INTERP_P10_F32_inreg": true,
		"DS_READ_B64_TR_B16": true, "GLOBAL_LOAD_TR4_B64": true, "WAVE_REDUCE_OR_PSEUDO_B32": true,
		"IMAGE_GATHER4_B_V4_V3": true, "IMAGE_GET_LOD_V1_V1": true,
		"IMAGE_SAMPLE_LZ_V4_V2": false, "IMAGE_LOAD_V4_V2": false, "V_INTERP_P1_F32": false, "V_PERM_B32_e64": false, "G_TRUNC": false,
	} {
		equal(t, opcode, OpcodeFacts(opcode).Properties&(Known|Convergent) == Known|Convergent, want)
	}
}

func TestRegisterFacts(t *testing.T) {
	equal(t, "vreg_96_align2", ClassFacts("vreg_96_align2"), Class{VGPR, 96})
	equal(t, "av_32", ClassFacts("av_32"), Class{AnyVector, 32})
	equal(t, "areg_1024", ClassFacts("areg_1024").Lanes(), ^Lanes(0))
	equal(t, "sreg_64_xexec", ClassFacts("sreg_64_xexec"), Class{SGPR, 64})
	for index, want := range map[string]Lanes{"sub1": 0b1100, "sub1_sub2": 0b111100, "sub1_hi16": 0b1000, "nothing": 0} {
		got, _ := SubRegLanes(index)
		equal(t, index, got, want)
	}
	for names, want := range map[[2]string]bool{
		{"$vcc", "$vcc_hi"}: true, {"$vcc_lo", "$vcc_hi"}: false, {"$sgpr2_sgpr3", "$sgpr3"}: true,
		{"$sgpr2_sgpr3", "$sgpr4"}: false, {"$vgpr1", "$agpr1"}: false, {"$vgpr1_lo16", "$vgpr1"}: true, {"$noreg", "$noreg"}: false,
	} {
		equal(t, names[0]+names[1], UnitsOf(names[0]).Overlaps(UnitsOf(names[1])), want)
	}
}
