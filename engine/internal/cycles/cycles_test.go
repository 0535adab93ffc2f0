package cycles

import (
	"strings"
	"testing"

	"github.com/occubench/occubench/engine/internal/program"
	"github.com/occubench/occubench/internal/mir"
	"github.com/occubench/occubench/targets"
)

func TestEstimate(t *testing.T) {
	const (
		loadLow  = "undef %0.sub0:vreg_64 = GLOBAL_LOAD_DWORD undef %9:vreg_64, 0, 0, implicit $exec"
		loadHigh = "%0.sub1:vreg_64 = GLOBAL_LOAD_DWORD undef %9:vreg_64, 4, 0, implicit $exec"
		useLow   = "%1:vgpr_32 = V_NOT_B32_e32 %0.sub0, implicit $exec"
		useHigh  = "%2:vgpr_32 = V_NOT_B32_e32 %0.sub1, implicit $exec"
	)
	for _, c := range []struct {
		target string
		lines  []string
		want   int64
	}{
		{"gfx906", []string{loadLow, useLow, loadHigh, useHigh}, 162},
		{"gfx906", []string{loadLow, loadHigh, useLow, useHigh}, 82},
		{"gfx906", []string{loadLow, "DBG_VALUE %0, 0", "%3:vgpr_32 = IMPLICIT_DEF", loadHigh, useLow}, 81},
		{"gfx1100", []string{loadLow, loadHigh, useLow, useHigh}, 322},
	} {
		file, err := mir.Parse("", "name: f\nbody: |\n  bb.0:\n    "+strings.Join(c.lines, "\n    "))
		if err != nil {
			t.Fatal(err)
		}
		target, _ := targets.Lookup(c.target)
		if got := Estimate(program.Build(file.Functions[0]), target); got != c.want {
			t.Errorf("%s: got %d, want %d, for %q", c.target, got, c.want, c.lines)
		}
	}
}
