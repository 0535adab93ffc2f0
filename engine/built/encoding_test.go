package built

import (
	"fmt"
	"strings"
	"testing"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/testenv/testbuilt"
)

// assembled returns a kernel with these instructions, as assembly and as a code object.
func assembled(t *testing.T, target, instructions string) (assembly, object *Kernel) {
	t.Helper()
	ir := fmt.Sprintf("define amdgpu_kernel void @k() {\n  call void asm sideeffect \"%s\", \"\"()\n  ret void\n}", strings.ReplaceAll(instructions, "\n", `\0A`))
	return readAll(t, "k.s", testbuilt.Compile(t, target, ir)).Kernels[0], readAll(t, "k.o", testbuilt.Compile(t, target, ir, "-filetype=obj")).Kernels[0]
}

func isCeiling(k *Kernel) bool {
	f, _ := k.Launched(nil)
	return f.Values.Marked(engine.OccupancyIsCeiling) && !f.Values.Knows(engine.DynamicLDSBytes)
}

// Each literal here is the first word of a load from LDS, so a walk that loses its step finds one.
func TestInstructionsOfEveryLength(t *testing.T) {
	const everywhere = `s_mov_b32 s0, LOAD
s_add_u32 s0, s1, LOAD
s_cmp_eq_u32 s0, LOAD
s_movk_i32 s0, 0xffff
s_setreg_imm32_b32 hwreg(1), LOAD
s_load_dword s0, s[0:1], 0xff
s_nop 3
v_mov_b32 v0, LOAD
v_fma_f32 v0, v1, v2, v3
ds_swizzle_b32 v0, v1
`
	const dpp, long = "v_mov_b32_dpp v0, v1 row_shl:1\nds_bpermute_b32 v0, v1, v2\n", "v_fmaak_f32 v0, v1, v2, LOAD\nv_fma_f32 v0, v1, v2, LOAD\n"
	const dual = "v_dual_mov_b32 v0, v1 :: v_dual_mov_b32 v3, LOAD\nv_dual_mov_b32 v0, v1 :: v_dual_fmaak_f32 v3, v2, v7, LOAD\nv_fma_f32_e64_dpp v0, v1, v2, v3 dpp8:[7,6,5,4,3,2,1,0]\n"
	const global = "global_load_dword v0, v[0:1], off\n"
	for target, more := range map[string]string{
		"gfx700":  "v_madak_f32 v0, v1, v2, LOAD\ns_load_dword s0, s[0:1], LOAD\nv_interp_p1_f32 v0, v1, attr0.x\nds_read_b32 v0, v1 gds",
		"gfx900":  dpp + global + "v_madmk_f32 v0, v1, LOAD, v2\nv_mov_b32_sdwa v0, v1 dst_sel:BYTE_0\nds_read_b32 v0, v1 gds",
		"gfx950":  dpp + global + "v_mfma_scale_f32_16x16x128_f8f6f4 v[0:3], v[4:11], v[12:19], v[20:23], v24, v25",
		"gfx1030": dpp + global + long + "image_sample v[0:3], [v1, v3], s[0:7], s[8:11] dmask:0xf dim:SQ_RSRC_IMG_2D",
		"gfx1100": dpp + global + long + dual + "image_sample v[0:3], [v1, v3], s[0:7], s[8:11] dmask:0xf dim:SQ_RSRC_IMG_2D\nlds_param_load v0, attr0.x",
		"gfx1201": dpp + global + long + dual + "s_fmaak_f32 s0, s1, s2, LOAD\nbuffer_load_b32 v0, off, s[0:3], s4\nds_param_load v0, attr0.x",
		"gfx1250": dpp + global + long + dual + "s_mov_b64 s[0:1], LOAD00000001\nv_fmaak_f64 v[0:1], v[2:3], v[4:5], LOAD00000001\nv_dual_fma_f32 v0, v1, v2, v3 :: v_dual_mov_b32 v5, v6",
	} {
		load := "0xd8d80000"
		if isaOf(target) == gfx8 {
			load = "0xd86c0000"
		}
		code := strings.ReplaceAll(everywhere+more, "LOAD", load)
		assembly, object := assembled(t, target, code)
		if !assembly.LikenessTo(object).SameOutline || isCeiling(object) || isCeiling(assembly) {
			t.Errorf("%s: the likeness is %+v, and the ceiling %t", target, assembly.LikenessTo(object), isCeiling(object))
		}
		if _, object := assembled(t, target, code+"\nds_write_b64 v0, v[2:3]"); !isCeiling(object) {
			t.Errorf("%s: the store to LDS was not seen", target)
		}
	}
}

func TestCodeThatCannotBeWalkedMayUseLDS(t *testing.T) {
	if _, object := assembled(t, "gfx900", ".long 0xffffffff"); !isCeiling(object) {
		t.Error("its dynamic LDS is taken for 0")
	}
}

func FuzzWalk(f *testing.F) {
	f.Add(uint8(gfx8), []byte("\xff\x02\x00\x7e\x00\x00\x6c\xd8\x00\x00\x81\xbf"))
	f.Fuzz(func(t *testing.T, generation uint8, code []byte) {
		g := isa(generation) % (gfx125 + 1)
		if _, _, whole := g.walk(code); whole && len(code)%word != 0 {
			t.Errorf("%d bytes are whole instructions", len(code))
		}
	})
}
