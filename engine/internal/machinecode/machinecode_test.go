package machinecode

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/targets"
)

func target(t testing.TB, name string) targets.Target {
	t.Helper()
	found, err := targets.Lookup(name)
	if err != nil {
		t.Fatal(err)
	}
	return found
}

// measure returns the figures of one function's text.
func measure(text string, target targets.Target) engine.Values {
	return read(text, target).Figures()
}

func read(text string, target targets.Target) *Function {
	f := NewFunction(target)
	for line := range strings.Lines(text) {
		f.addLine(line)
	}
	return f
}

func figure(values engine.Values, m engine.Metric) int64 {
	value, _ := values.Get(m)
	return value
}

// In the cases, a bar ends a line, and COPY stands for a move that counts.
var shorthand = strings.NewReplacer("|", "\n", "COPY", "v_mov_b32_e32 v0, v1", "MFMA", "v_mfma_f32_32x32x8_f16 a[0:15], v[2:3], v[4:5], a[0:15]")

func inLoop(code string) string { return ".L1:|" + code + "|s_cbranch_scc1 .L1|s_endpgm" }

var cases = []struct{ name, code, want string }{
	{"no code", "", "instructions=0 loop_spills=0 loop_copies=0 loop_cycles=?"},
	{"kinds", "v_add_f32 v0, v0, v0|s_mov_b32 s0, 0|s_endpgm|MFMA|s_load_dword s0, s[0:1], 0|global_inv|exp null off, off, off, off|ds_read_b32 v0, v0|s_waitcnt 0|s_nop 3|s_barrier|s_delay_alu 0",
		"instructions=12 valu_instructions=1 salu_instructions=2 matrix_instructions=1 memory_instructions=3 lds_instructions=1 wait_instructions=4"},
	{"what is no instruction", "f:|; %bb.0:|.p2align 6|.loc 1 2 3|; sched_barrier mask(0x0)|x = 1|y=2|// note|# note", "instructions=0"},
	{"inline assembly", "a: b: V_MOV_B32\tv0, v1 // a: b|novel v0", "instructions=2 valu_instructions=1 salu_instructions=1"},
	{"a repetition", ".rept 4|s_nop 0|.endr", "instructions=? loop_spills=?"},

	{"only what is inside", "COPY|" + inLoop("COPY|COPY") + "|COPY", "loop_copies=2 loop_cycles=2"},
	{"a backward branch that is no loop", "s_branch .L2|.L1:|COPY|s_endpgm|.L2:|COPY|s_branch .L1", "loop_copies=0 loop_cycles=?"},
	{"a rotated loop", "s_branch .L2|.L1:|COPY|.L2:|COPY|s_cbranch_scc1 .L1|COPY|s_endpgm", "loop_copies=2"},
	{"an exit among its blocks", ".L1:|COPY|s_cbranch_scc1 .L2|COPY|s_endpgm|.L2:|COPY|s_branch .L1", "loop_copies=2"},
	{"a block after its end", ".L1:|s_cbranch_vccz .L3|.L2:|s_cbranch_scc1 .L1|COPY|s_endpgm|.L3:|COPY|s_branch .L2", "loop_copies=1"},
	{"a nest counts once, and times its inner loop", inLoop("COPY|COPY|.L2:|COPY|s_cbranch_vccz .L2"), "loop_copies=3 loop_cycles=1"},
	{"an irreducible loop", "s_cbranch_scc1 .L2|.L1:|COPY|.L2:|COPY|s_cbranch_vccz .L1|s_endpgm", "loop_copies=2 loop_cycles=2"},
	{"a long branch", ".L1:|COPY|s_cbranch_scc0 .L2|s_getpc_b64 s[0:1]|.Lpost_getpc0:|s_add_u32 s0, s0, (.L1-.Lpost_getpc0)&4294967295|s_addc_u32 s1, s1, (.L1-.Lpost_getpc0)>>32|s_setpc_b64 s[0:1]|.L2:|COPY", "loop_copies=1"},
	{"a long branch in one instruction", ".L1:|COPY|s_add_pc_i64 .L1-.Lpost_addpc0|.Lpost_addpc0:|COPY", "loop_copies=1"},
	{"a return", ".L1:|COPY|s_setpc_b64 s[30:31]|s_branch .L1", "loop_cycles=?"},
	{"a call", inLoop("s_swappc_b64 s[30:31], s[0:1]|COPY"), "loop_copies=1"},
	{"a trap", "s_trap 2|.L1:|s_sethalt 5|s_branch .L1", "loop_cycles=?"},
	{"an empty loop", ".L1:|s_branch .L1", "loop_cycles=1"},
	{"numbered labels", "1:|COPY|1:|COPY|s_cbranch_scc1 1f|s_branch 1b|1:|COPY", "loop_copies=1"},
	{"disassembly", "0000000000001100 <L0>:|\tv_mov_b32_e32 v0, v1 // 000000001100: 7E000301|\ts_cbranch_scc1 L0 // 000000001104: BF85FFFE", "instructions=2 loop_copies=1"},

	{"matrices make a loop hot", "a:|MFMA|s_cbranch_scc1 a|" + inLoop("global_load_dword v0, v0, off"), "loop_cycles=8"},
	{"the inner loop of matrices", inLoop("global_load_dword v0, v0, off|a:|MFMA|s_cbranch_scc1 a"), "loop_cycles=8"},
	{"copies do not change the choice", "a:|MFMA|v_not_b32 v0, v0|s_cbranch_scc1 a|" + inLoop("MFMA"+strings.Repeat("|COPY", 19)), "loop_cycles=20"},
	{"otherwise the longest trip", "a:|COPY|COPY|s_cbranch_scc1 a|" + inLoop("global_load_dword v0, v0, off"), "loop_cycles=80"},
	{"a minor loop does not stand for the one around it", inLoop(strings.Repeat("v_not_b32 v0, v0|", 29) + "a:|s_not_b32 s0, s0|s_cbranch_scc1 a"), "loop_cycles=30"},
	{"a waterfall is no inner loop", inLoop("global_load_dword v0, v0, off|a:|v_readfirstlane_b32 s0, v1|s_xor_b64 exec, exec, s[2:3]|s_cbranch_execnz a"), "loop_cycles=80"},

	{"copies", inLoop("v_accvgpr_read_b32 v0, a0|v_accvgpr_write_b32 a0, v0 ; Reload Reuse|v_accvgpr_mov_b32 a0, a1|v_mov_b64_e32 v[0:1], s[0:1]|s_mov_b32 s0, s1|v_pk_mov_b32 v[0:1], v[2:3], v[2:3] op_sel:[0,1]|v_mov_b16_e32 v0.l, v1.h"), "loop_copies=7 loop_spills=0"},
	{"no copies", inLoop("v_mov_b32_e32 v0, 1.0|v_accvgpr_write_b32 a0, 0|v_mov_b32_dpp v0, v1 row_shr:1|v_mov_b32 v0, v1 row_shr:1|v_mov_b32_sdwa v0, v1|s_mov_b64 s[0:1], exec|s_mov_b32 m0, s0|s_mov_b32 s0, src_scc|v_mov_b32_e32 v0, a@abs32@lo"), "loop_copies=0"},
	{"dual issue", inLoop("v_dual_mov_b32 v0, v1 :: v_dual_mov_b32 v3, s2|v_dual_mov_b32 v0, 0 :: v_dual_mov_b32 v3, v2|v_dual_add_f32 v0, v1, v2 :: v_dual_mov_b32 v3, 0"), "valu_instructions=3 loop_copies=3"},

	{"spills", "scratch_store_dword off, v0, off ; 4-byte Folded Spill|" + inLoop("scratch_load_dwordx4 v[0:3], off, off ; 16-byte Folded Reload|buffer_store_dword v0, off, s[0:3], 0 ; 4-byte Folded Spill|scratch_load_dword v0, off, off"), "loop_spills=2"},
	{"a clause's comment", inLoop("s_clause 0x2 ; 20-byte Folded Reload|scratch_load_b32 v9, v8, off|scratch_load_b128 v[0:3], off, off|scratch_load_b32 v4, off, off offset:16|s_clause 0x0|scratch_load_b32 v4, off, off"), "loop_spills=2"},
	{"a clause that reloads and spills", "scratch_load_b64 v[0:1], off, s32 offset:8 ; 8-byte Folded Reload|" + inLoop("s_clause 0x2 ; 4-byte Folded Reload|scratch_store_b32 off, v0, s32 offset:12|scratch_store_b32 off, v0, s32 offset:64|scratch_load_b32 v0, off, s32"), "loop_spills=2"},
	{"a clause without comment", "scratch_store_b32 off, v0, off offset:8|scratch_store_b64 off, v[0:1], off offset:64 ; 8-byte Folded Spill|" + inLoop("s_clause 0x2|scratch_load_b32 v0, off, off offset:8|scratch_load_b32 v1, off, off offset:64|scratch_load_b32 v2, off, off offset:68"), "loop_spills=2"},
	{"a clause that nothing explains", inLoop("s_clause 0x1|scratch_load_b32 v0, off, off|scratch_load_b32 v1, off, off offset:4"), "loop_spills=?"},
	{"SGPRs in lanes", "v_writelane_b32 v9, s0, 3|" + inLoop("v_readlane_b32 s0, v9, 3"), "loop_spills=1"},
	{"a lane that is never read", "; implicit-def: $vgpr9 : SGPR spill to VGPR lane|" + inLoop("v_writelane_b32 v9, s0, 3"), "loop_spills=1"},
	{"a reduction", inLoop("v_readlane_b32 s0, v1, 15|v_writelane_b32 v1, s0, 16|v_writelane_b32 v2, s0, m0|v_readlane_b32 s0, v2, m0"), "loop_spills=0"},
}

func TestMeasure(t *testing.T) {
	for _, c := range cases {
		values := measure(shorthand.Replace(c.code), target(t, "gfx942"))
		got := map[string]string{}
		for _, m := range engine.FunctionMetrics() {
			got[m.String()] = "?"
			if value, known := values.Get(m); known {
				got[m.String()] = strconv.FormatInt(value, 10)
			}
		}
		for expectation := range strings.FieldsSeq(c.want) {
			if name, want, _ := strings.Cut(expectation, "="); got[name] != want {
				t.Errorf("%s: %s is %s, want %s", c.name, name, got[name], want)
			}
		}
	}
}

// A quadratic search would take minutes over this.
func TestDeepNest(t *testing.T) {
	const depth = 50_000
	var text strings.Builder
	for i := range depth {
		fmt.Fprintf(&text, ".L%d:\nv_mov_b32 v0, v1\n", i)
	}
	for i := depth - 1; i >= 0; i-- {
		fmt.Fprintf(&text, "s_cbranch_scc1 .L%d\n", i)
	}
	if got := figure(measure(text.String(), target(t, "gfx942")), engine.LoopCopies); got != depth {
		t.Errorf("%d copies, want %d", got, depth)
	}
}

func FuzzMeasure(f *testing.F) {
	processors := []string{"gfx942", "gfx803", "gfx950", "gfx1030", "gfx1201", "gfx1250"}
	for i, c := range cases {
		f.Add(shorthand.Replace(c.code), uint8(i))
	}
	f.Fuzz(func(t *testing.T, text string, choice uint8) {
		values := measure(text, target(t, processors[int(choice)%len(processors)]))
		var sum int64
		for _, m := range metricOfKind {
			sum += figure(values, m)
		}
		total := figure(values, engine.Instructions)
		spills, copies := figure(values, engine.LoopSpills), figure(values, engine.LoopCopies)
		trip, hasLoop := values.Get(engine.LoopCycles)
		if sum != total || spills > total || copies > 2*total || hasLoop != (trip > 0) || !hasLoop && spills+copies > 0 {
			t.Errorf("%d instructions, %d by kind, %d spills, %d copies, %d cycles", total, sum, spills, copies, trip)
		}
	})
}
