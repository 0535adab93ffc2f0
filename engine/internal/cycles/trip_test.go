package cycles

import (
	"strings"
	"testing"

	"github.com/occubench/occubench/internal/testenv/mca"
)

func bodyOf(code string) []Instruction {
	var body []Instruction
	for line := range strings.SplitSeq(code, ";") {
		opcode, operands, _ := strings.Cut(line, " ")
		body = append(body, Instruction{opcode, operands})
	}
	return body
}

const mfma = "v_mfma_f32_32x32x8_f16 a[0:15], v[0:1], v[2:3], a[0:15]"

// tripCases has a loop for each rule of the pipeline.
var tripCases = []struct{ name, processors, code string }{
	{"the matrix unit", "gfx942 gfx950", mfma + ";v_mfma_f32_16x16x16_f16 a[16:19], v[0:1], v[2:3], 0;v_mov_b32 v9, 0"},
	{"an MFMA reads its first source early", "gfx942", "v_mov_b32 v0, 0;" + mfma + ";v_accvgpr_read_b32 v9, a0"},
	{"shapes in blocks", "gfx942", "v_mfma_f32_32x32x2_f32 a[0:15], v0, v1, 0;v_mfma_f32_4x4x1_16b_f32 a[0:3], v0, v1, 0;v_mfma_f32_16x16x4_4b_f16 a[0:15], v[0:1], v[2:3], 0;v_mfma_f32_32x32x4_xf32 a[0:15], v[0:1], v[2:3], 0"},
	{"older shapes", "gfx908 gfx90a", "v_mfma_f32_32x32x8f16 a[0:15], v[0:1], v[2:3], a[0:15];v_mfma_f32_16x16x16f16 a[16:19], v[0:1], v[2:3], a[16:19]"},
	{"f64 matrices hold the VALU", "gfx942 gfx950", "v_mfma_f64_16x16x4_f64 a[0:7], v[0:1], v[2:3], 0;v_mov_b32 v9, 0;" + mfma},
	{"sparse matrices", "gfx942", "v_smfmac_f32_16x16x32_f16 v[10:13], v[0:1], v[2:5], v6;v_exp_f32 v10, v10"},
	{"scaled matrices", "gfx950", "v_mfma_scale_f32_32x32x64_f8f6f4 v[0:15], v[16:23], v[24:31], v[0:15], v32, v33 op_sel_hi:[0,0,0];v_exp_f32 v16, v0"},
	{"WMMA", "gfx1201", "v_wmma_f32_16x16x16_f16 v[0:7], v[8:11], v[12:15], v[0:7]"},
	{"WMMA on its own unit", "gfx1250", "v_wmma_f32_16x16x32_f16 v[0:7], v[8:15], v[16:23], 0"},
	{"a wait for all", "gfx900 gfx942 gfx1030 gfx1100", "global_load_dword v0, v[2:3], off;s_waitcnt vmcnt(0)"},
	{"a wait for some", "gfx942 gfx1030", "buffer_load_dword v0, off, s[0:3], 0;ds_read_b32 v1, v2;s_waitcnt vmcnt(2) lgkmcnt(0)"},
	{"stores", "gfx942 gfx1030", "buffer_store_dword v0, off, s[0:3], 0;s_waitcnt vmcnt(0)"},
	{"the counter of stores", "gfx1030", "buffer_store_dword v0, off, s[0:3], 0;s_waitcnt_vscnt null, 0x1"},
	{"a counter that is not named", "gfx942", strings.Repeat("global_load_dword v0, v[2:3], off;", 20) + "s_waitcnt vmcnt(40)"},
	{"flat accesses", "gfx906 gfx942 gfx1030", "flat_load_dword v0, v[2:3];flat_store_dword v[2:3], v0;s_waitcnt lgkmcnt(0)"},
	{"loads to LDS", "gfx950", "buffer_load_dwordx4 v1, s[0:3], 0 offen lds;v_mov_b32 v2, v1;global_load_lds_dwordx4 v[4:5], off;v_mov_b32 v4, v5;s_waitcnt vmcnt(4)"},
	{"a barrier", "gfx942 gfx1100", "s_barrier;s_nop 7"},
	{"results in order", "gfx1201 gfx1250", "global_load_b32 v0, v[2:3], off;v_add_co_u32 v4, vcc_lo, v5, v6;s_barrier_signal -1;s_wait_loadcnt 0x0"},
	{"carries", "gfx1030 gfx1201", "v_add_co_u32 v0, vcc_lo, v1, v2;v_add_co_ci_u32_e32 v3, vcc_lo, v4, v5, vcc_lo;v_mad_u64_u32 v[6:7], null, v0, v3, 0"},
	{"carries without the name", "gfx803", "v_add_u32_e32 v0, vcc, v1, v2;v_addc_u32_e32 v3, vcc, v4, v5, vcc"},
	{"EXEC and SCC", "gfx1030", "s_cmp_eq_u32 s0, 0;s_cselect_b32 s1, 0, 1;s_and_saveexec_b32 s2, s1;v_cmpx_eq_u32_e32 v1, v2;v_mov_b32 v0, 0"},
	{"a result that is a source", "gfx1100", "v_fmac_f32_e32 v0, v1, v2;ds_load_u16_d16_hi v0, v3"},
	{"halves from LDS", "gfx1100 gfx1201", "ds_read_u16_d16_hi v0, v1"},
	{"dual issue", "gfx1100 gfx1201", "v_cmp_eq_u32_e32 vcc_lo, v1, v4;v_dual_cndmask_b32 v0, v1, v2 :: v_dual_fmac_f32 v3, v4, v5"},
	{"doubles", "gfx906 gfx90a gfx942 gfx1030 gfx1201", "v_rcp_f64 v[0:1], v[0:1];v_mul_lo_u32 v4, v4, v4;v_fma_f64 v[0:1], v[0:1], v[2:3], v[2:3];v_cvt_f32_f64 v0, v[0:1]"},
}

func TestTripIsThatOfMCA(t *testing.T) {
	for _, c := range tripCases {
		for processor := range strings.FieldsSeq(c.processors) {
			want, err := mca.Trip(t, processor, strings.Split(c.code, ";"))
			if err != nil {
				t.Fatal(err)
			}
			if got := Trip(bodyOf(c.code), processor); float64(got) <= want-0.5 || float64(got) > want+0.5 {
				t.Errorf("%s on %s: %d cycles, but llvm-mca has %v", c.name, processor, got, want)
			}
		}
	}
}

func TestTripOfTheUnknown(t *testing.T) {
	for _, c := range []struct{ processor, code, likeProcessor, likeCode string }{
		{"gfx942", "v_novel_f32 v0, v0", "gfx942", "v_not_b32 v0, v0"},
		{"gfx942", "v_mfma_f32_32x32x128_novel a[0:15], v[0:1], v[2:3], a[0:15]", "gfx942", mfma},
		{"gfx942", "global_novel v0, v0", "gfx942", "global_load_dword v0, v0"},
		{"gfx959", mfma, "gfx950", mfma},
		{"gfx1172", "v_rcp_f64 v[0:1], v[0:1]", "gfx1100", "v_rcp_f64 v[0:1], v[0:1]"},
		{"gfx1310", "ds_load_b32 v0, v1;s_nop 0", "gfx1201", "ds_load_b32 v0, v1;s_nop 0"},
		{"", "v_exp_f32 v0, v0", "gfx900", "v_exp_f32 v0, v0"},
	} {
		if got, want := Trip(bodyOf(c.code), c.processor), Trip(bodyOf(c.likeCode), c.likeProcessor); got != want {
			t.Errorf("%s on %q: %d cycles, want %d", c.code, c.processor, got, want)
		}
	}
}
