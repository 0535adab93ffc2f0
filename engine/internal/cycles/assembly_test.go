package cycles

import (
	"strings"
	"testing"

	"github.com/occubench/occubench/targets"
)

func TestClock(t *testing.T) {
	const load, other = "global_load_dwordx2 v[0:1], v[8:9], off;", "v_mov_b32_e32 v5, 0;"
	for _, c := range []struct {
		name, target, code string
		want               func(Latencies) int32
	}{
		{"labels and directives are free", "gfx906", ".LBB0_1:;.p2align 6;s_endpgm", func(Latencies) int32 { return 1 }},
		{"s_nop", "gfx906", "s_nop 7", func(Latencies) int32 { return 8 }},
		{"a reader waits", "gfx906", load + "v_add_f32_e64 v2, -|v1|, v3", func(l Latencies) int32 { return l.vmem + 1 }},
		{"work hides a load", "gfx906", load + other + other + "s_waitcnt vmcnt(0)", func(l Latencies) int32 { return l.vmem + 1 }},
		{"a counter may leave some", "gfx906", load + "s_waitcnt vmcnt(1) lgkmcnt(0)", func(Latencies) int32 { return 2 }},
		{"a store writes no register", "gfx906", "global_store_dword v[0:1], v2, off;v_mov_b32_e32 v3, v0", func(Latencies) int32 { return 2 }},
		{"a store counts on gfx9", "gfx906", "global_store_dword v[0:1], v2, off;s_waitcnt vmcnt(0)", func(l Latencies) int32 { return l.vmem + 1 }},
		{"but not later", "gfx1100", "global_store_b32 v[0:1], v2, off;s_waitcnt vmcnt(0)", func(Latencies) int32 { return 2 }},
		{"arithmetic on gfx11", "gfx1100", other + "v_mov_b32_e32 v6, v5", func(l Latencies) int32 { return l.valu + 1 }},
		{"files are apart", "gfx906", "s_load_dword s5, s[0:1], 0x0;v_mov_b32_e32 v6, v5", func(Latencies) int32 { return 2 }},
		{"LDS", "gfx906", "ds_read_b32 v0, v1 offset:4;s_waitcnt lgkmcnt(0)", func(l Latencies) int32 { return l.lds + 1 }},
		{"inline assembly can hold anything", "gfx906", "v_x v[9:2], v99999999999999999999, s[, a;x", func(Latencies) int32 { return 2 }},
	} {
		target, err := targets.Lookup(c.target)
		if err != nil {
			t.Fatal(err)
		}
		clock := NewClock(target)
		for line := range strings.SplitSeq(c.code, ";") {
			clock.Issue(line)
		}
		if got, want := clock.Cycles(), int64(c.want(LatenciesOf(target))); got != want {
			t.Errorf("%s: %d cycles, want %d", c.name, got, want)
		}
	}
}
