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
	for block, profile := range info.Profiles(NewTracker(info.Func)) {
		hot := HotBlock{Block: block}
		for i, at := range profile {
			if at.Over(ceiling) > 0 {
				hot.Points = append(hot.Points, HotPoint{i, at})
			}
		}
		if hot.Points != nil {
			blocks = append(blocks, hot)
		}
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
