// Package cycles estimates how long one wave takes to issue scheduled code. The figures
// are static, and are not timings of a GPU.
package cycles

import (
	"math/bits"

	"github.com/occubench/occubench/engine/internal/live"
	"github.com/occubench/occubench/engine/internal/program"
	"github.com/occubench/occubench/internal/mir"
	"github.com/occubench/occubench/targets"
)

// Latencies says, roughly and in issue slots, when a result can be used.
type Latencies struct{ vmem, lds, smem, matrix, transcendental, valu int32 }

// LatenciesOf returns the latencies of a processor's generation.
func LatenciesOf(target targets.Target) Latencies {
	if _, err := target.WithWave(32); err == nil {
		// From gfx10 on, a wave issues every cycle and waits for its own arithmetic.
		return Latencies{vmem: 320, lds: 20, smem: 20, matrix: 16, transcendental: 10, valu: 5}
	}
	return Latencies{vmem: 80, lds: 12, smem: 12, matrix: 16, transcendental: 4, valu: 1}
}

// Of returns the latency of a node's results.
func (l Latencies) Of(node *program.Node) int32 {
	switch {
	case node.Results == 0:
		return 1
	case node.Has(mir.VMEM):
		return l.vmem
	case node.Has(mir.LDS):
		return l.lds
	case node.Has(mir.SMEM):
		return l.smem
	case node.Has(mir.Matrix):
		return l.matrix
	case node.Has(mir.Transcendental):
		return l.transcendental
	case node.Has(mir.VALU):
		return l.valu
	}
	return 1
}

// Estimate is the number of cycles that one wave takes to issue each instruction once,
// in the order of the text, waiting for the virtual registers that each reads. Loops
// count once and both arms of a branch count, as they do for llvm-mca.
// Callees do not count, and no other wave hides a stall.
func Estimate(f *program.Func, target targets.Target) int64 {
	latencies := LatenciesOf(target)
	first := f.LaneIndex()
	readyAt := make([]int64, first[len(f.Regs)])
	var now int64
	for _, block := range f.Blocks {
		for _, node := range block.Nodes {
			if node.Has(mir.Meta) {
				continue
			}
			for _, ref := range node.Refs {
				for rest := uint64(live.Covered(ref.Lanes)); rest != 0; rest &= rest - 1 {
					if lane := &readyAt[int(first[ref.Reg])+bits.TrailingZeros64(rest)/2]; ref.Write {
						*lane = now + int64(latencies.Of(node))
					} else {
						now = max(now, *lane)
					}
				}
			}
			now++
		}
	}
	return now
}
