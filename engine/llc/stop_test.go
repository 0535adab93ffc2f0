package llc

import (
	"slices"
	"testing"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/internal/stage"
	"github.com/occubench/occubench/internal/testenv"
)

// Past the scheduler, llc puts these loads in a clause, which keeps their addresses alive.
const clauseOfLoads = `define amdgpu_kernel void @k(ptr addrspace(1) %p, ptr addrspace(1) %q, ptr addrspace(1) %r) {
  %x = load <16 x i32>, ptr addrspace(1) %p
  %y = load <16 x i32>, ptr addrspace(1) %q
  %s = add <16 x i32> %x, %y
  store <16 x i32> %s, ptr addrspace(1) null
  ret void
}
`

func TestIRAndItsMIRAgreeAtDepthSched(t *testing.T) {
	eachVersion(t, func(t *testing.T, e *Engine) {
		opts := options(t, "gfx90a")
		opts.Depth = engine.Sched
		fromIR := measure(t, e, engine.IR, clauseOfLoads, opts).Functions[0]
		fromMIR := measure(t, e, engine.MIR, lower(t, e, clauseOfLoads, "gfx90a"), opts).Functions[0]
		if fromIR.Status != engine.OK || fromIR.Values != fromMIR.Values {
			t.Errorf("IR gives %+v, and its MIR %+v", fromIR, fromMIR)
		}
	})
}

func TestByHandStopsWhereTheEngineDoes(t *testing.T) {
	eachVersion(t, func(t *testing.T, plain *Engine) {
		in, opts := engine.Input{Format: engine.IR, Content: []byte(emptyKernel)}, options(t, "gfx906")
		opts.Depth = engine.Sched
		for _, e := range []*Engine{plain, plain.WithScheduler("-O1")} {
			out, err := e.Stages().Compile(t.Context(), in, opts, stage.Scheduled)
			if err != nil {
				t.Fatal(err)
			}
			asked := out.Commands[0]
			words, _, err := ByHand(e.Identity(), in, opts)
			if err != nil || !slices.Contains(words, asked[len(asked)-2]) {
				t.Errorf("by hand it is %q (%v), and the engine runs %q", words, err, asked)
			}
		}
	})
}

func TestDepthSchedNeedsAScheduler(t *testing.T) {
	opts := options(t, "gfx906")
	opts.Depth = engine.Sched
	expectProblem(t, measure(t, open(t, testenv.LLC(t, 22)+" -O0"), engine.IR, emptyKernel, opts), engine.Failed, "lists no machine-scheduler")
}

func TestStopCountsEarlierRunsOfAPass(t *testing.T) {
	stop, _ := stopAmong("Pass Arguments:  -si-wqm -si-wqm-other -machine-scheduler -machinedomtree -si-wqm -greedy\n")
	if stop != "-stop-before=si-wqm,1" {
		t.Errorf("got %q", stop)
	}
}
