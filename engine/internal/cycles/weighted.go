package cycles

import (
	"math/bits"

	"github.com/occubench/occubench/engine/internal/live"
	"github.com/occubench/occubench/engine/internal/program"
	"github.com/occubench/occubench/internal/mir"
	"github.com/occubench/occubench/targets"
)

// Weighted is [Estimate] with each block counted as often as it is taken to run. It also returns
// a floor for any order within the blocks: for each, its instructions or its longest chain.
func Weighted(f *program.Func, target targets.Target, frequency func(*program.Block) int64) (estimate, floor int64) {
	latencies := LatenciesOf(target)
	first := f.LaneIndex()
	// Each lane's time is kept twice: as the code stands, and as if nothing waited for its turn.
	readyAt := make([][2]int64, first[len(f.Regs)])
	var now, chainEnd int64
	for _, block := range f.Blocks {
		start, chainStart := now, chainEnd
		for _, node := range block.Nodes {
			if node.Has(mir.Meta) {
				continue
			}
			earliest := chainStart
			for _, ref := range node.Refs {
				for rest := uint64(live.Covered(ref.Lanes)); rest != 0; rest &= rest - 1 {
					lane := &readyAt[int(first[ref.Reg])+bits.TrailingZeros64(rest)/2]
					if ref.Write {
						latency := int64(latencies.Of(node))
						*lane = [2]int64{now + latency, earliest + latency}
					} else {
						now, earliest = max(now, lane[0]), max(earliest, lane[1])
					}
				}
			}
			now++
			chainEnd = max(chainEnd, earliest+1)
		}
		chainEnd = max(chainEnd, chainStart+int64(len(block.Nodes)))
		estimate += frequency(block) * (now - start)
		floor += frequency(block) * (chainEnd - chainStart)
	}
	return estimate, floor
}
