package schedule

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/occubench/occubench/engine/internal/cycles"
	"github.com/occubench/occubench/engine/internal/live"
	"github.com/occubench/occubench/engine/internal/program"
	"github.com/occubench/occubench/internal/mir"
)

// randomBlock makes arithmetic of a few instructions, some of whose results live on.
func randomBlock(t *testing.T, seed uint64, size int) *program.Func {
	random := rand.New(rand.NewPCG(seed, 0))
	var text strings.Builder
	text.WriteString("name: f\nbody: |\n  bb.0:\n")
	for i := range size {
		fmt.Fprintf(&text, "    %%%d:vgpr_32 = V_MOV_B32_e32 0, implicit $exec", i)
		for range min(i, random.IntN(4)) {
			fmt.Fprintf(&text, ", implicit %%%d", random.IntN(i))
		}
		text.WriteString("\n")
	}
	fmt.Fprintf(&text, "    S_ENDPGM 0, implicit %%%d, implicit %%%d\n", size-1, random.IntN(size))
	file, err := mir.Parse("", text.String())
	if err != nil {
		t.Fatal(err)
	}
	return program.Build(file.Functions[0])
}

// optimum tries every order of a function's only region.
func optimum(info *live.Info) int32 {
	d, tracker := newDAG(info.Func, cycles.Latencies{}), live.NewTightTracker(info.Func)
	regions, _ := info.Regions()
	d.build(regions[0])
	best := regions[0].Peaks.Tight[live.VGPRs]
	var extend func(order []*program.Node, done uint)
	extend = func(order []*program.Node, done uint) {
		if len(order) == len(d.nodes) {
			peak := tracker.Measure(regions[0], order).Tight
			best = min(best, peak[live.VGPRs])
		}
		for i, node := range d.nodes {
			ready := done&(1<<i) == 0
			for _, e := range d.preds(int32(i)) {
				ready = ready && done&(1<<e.node) != 0
			}
			if ready {
				extend(append(order, node), done|1<<i)
			}
		}
	}
	extend(nil, 0)
	return best
}

func TestLowerBoundAgainstEveryOrder(t *testing.T) {
	const cases = 200
	exact := 0
	for seed := range uint64(cases) {
		info := live.Analyse(randomBlock(t, seed, 8))
		bound, best := LowerBound(info)[live.VGPRs], optimum(info)
		if bound > best {
			t.Errorf("seed %d: the bound is %d, but an order needs only %d", seed, bound, best)
		} else if bound == best {
			exact++
		}
	}
	if exact < cases/2 {
		t.Errorf("the bound is exact in only %d of %d cases", exact, cases)
	}
}
