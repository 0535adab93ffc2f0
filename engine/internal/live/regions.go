package live

import (
	"slices"

	"github.com/occubench/occubench/engine/internal/program"
)

// Region is a run of nodes between scheduling boundaries.
type Region struct {
	Block      *program.Block
	Start, End int
	Peak       Pressure
	// Out holds the lanes that are live at its end, of the registers that it mentions.
	Out []Value
	// The pressure at its two ends includes the registers that only pass through.
	AtStart, AtEnd Pressure
}

// Nodes returns the region's part of its block.
func (r *Region) Nodes() []*program.Node { return r.Block.Nodes[r.Start:r.End] }

// Regions splits the function, in the order of the text. It also returns the peak
// pressure at the boundaries, which no reordering changes.
func (info *Info) Regions() (regions []*Region, fixed Pressure) {
	return info.RegionsBy(NewTracker(info.Func))
}

// RegionsBy is [Info.Regions] with pressure as a tracker counts it.
func (info *Info) RegionsBy(t *Tracker) (regions []*Region, fixed Pressure) {
	lastRegion := make([]int32, len(info.Func.Regs)) // counted from 1
	for _, block := range info.Func.Blocks {
		info.Enter(t, block)
		first := len(regions)
		var r *Region
		for i, node := range slices.Backward(block.Nodes) {
			if node.Does(program.Boundary) {
				r, fixed = nil, fixed.Max(t.StepBack(node))
				continue
			}
			if r == nil {
				r = &Region{Block: block, End: i + 1, AtEnd: t.Pressure}
				regions = append(regions, r)
			}
			for _, ref := range node.Refs {
				if lastRegion[ref.Reg] != int32(len(regions)) && t.lanes[ref.Reg] != 0 {
					r.Out = append(r.Out, Value{t.lanes[ref.Reg], ref.Reg})
				}
				lastRegion[ref.Reg] = int32(len(regions))
			}
			r.Start, r.Peak = i, r.Peak.Max(t.StepBack(node))
			r.AtStart = t.Pressure
		}
		slices.Reverse(regions[first:])
	}
	return regions, fixed
}

// Profile appends the pressure at each node, were the region in the given order, and
// returns the peak.
func (t *Tracker) Profile(r *Region, order []*program.Node, profile []Pressure) (_ []Pressure, peak Pressure) {
	t.Reset(r.Out)
	t.Pressure = r.AtEnd
	profile = slices.Grow(profile[:0], len(order))[:len(order)]
	for i, node := range slices.Backward(order) {
		profile[i] = t.StepBack(node)
		peak = peak.Max(profile[i])
	}
	return profile, peak
}

// Head returns a region's first nodes as a region of their own, and the peak of the rest.
func (t *Tracker) Head(r *Region, nodes int) (head *Region, rest Pressure) {
	_, rest = t.Profile(r, r.Nodes()[nodes:], nil)
	head = &Region{Block: r.Block, Start: r.Start, End: r.Start + nodes, Out: t.Live(), AtStart: r.AtStart, AtEnd: t.Pressure}
	_, head.Peak = t.Profile(head, head.Nodes(), nil)
	return head, rest
}
