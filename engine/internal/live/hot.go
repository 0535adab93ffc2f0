package live

import (
	"slices"

	"github.com/occubench/occubench/engine/internal/program"
)

// HotPoint is a node at which pressure exceeds a ceiling.
type HotPoint struct {
	Index    int
	Pressure Pressure
}

// HotBlock is a block with its hot points, in order.
type HotBlock struct {
	Block  *program.Block
	Points []HotPoint
}

// Hot finds where pressure exceeds a ceiling.
func (info *Info) Hot(ceiling Pressure) (blocks []HotBlock) {
	for place, at := range info.Pressures(NewTracker(info.Func)) {
		if at.Over(ceiling) == 0 {
			continue
		}
		if len(blocks) == 0 || blocks[len(blocks)-1].Block != place.Block {
			blocks = append(blocks, HotBlock{Block: place.Block})
		}
		last := &blocks[len(blocks)-1]
		last.Points = append(last.Points, HotPoint{place.Index, at})
	}
	for _, hot := range blocks {
		slices.Reverse(hot.Points)
	}
	return blocks
}

// Between returns the hot points with an index from first up to, but without, end.
func (h HotBlock) Between(first, end int) []HotPoint {
	find := func(index int) int {
		i, _ := slices.BinarySearchFunc(h.Points, index, func(p HotPoint, index int) int { return p.Index - index })
		return i
	}
	return h.Points[find(first):find(max(first, end))]
}
