package live

import (
	"slices"

	"github.com/occubench/occubench/engine/internal/program"
)

// Region is a run of nodes between scheduling boundaries.
type Region struct {
	Block      *program.Block
	Start, End int
	Peaks      Peaks
	// Out holds the lanes that are live at its end, of the registers that it mentions.
	Out []Value
	// The pressure at its two ends includes the registers that only pass through.
	AtStart, AtEnd Pressure
}

// Nodes returns the region's part of its block.
func (r *Region) Nodes() []*program.Node { return r.Block.Nodes[r.Start:r.End] }

// Regions splits the function, in the order of the text. It also returns the peaks at
// the boundaries, which no reordering changes.
func (info *Info) Regions() (regions []*Region, fixed Peaks) {
	t := NewTracker(info.Func)
	lastRegion := make([]int32, len(info.Func.Regs)) // counted from 1
	var out []Value
	for _, block := range info.Func.Blocks {
		info.Enter(t, block)
		first := len(regions)
		for end := len(block.Nodes); end > 0; {
			if node := block.Nodes[end-1]; node.Does(program.Boundary) {
				end, fixed = end-1, fixed.Max(t.stepBack(node))
				continue
			}
			r := &Region{Block: block, Start: end, End: end, AtEnd: t.Pressure()}
			regions, out = append(regions, r), out[:0]
			for ; r.Start > 0 && !block.Nodes[r.Start-1].Does(program.Boundary); r.Start-- {
				refs := block.Nodes[r.Start-1].Refs
				for i := range refs {
					if reg := refs[i].Reg; t.lanes[reg] != 0 && lastRegion[reg] != int32(len(regions)) {
						out, lastRegion[reg] = append(out, Value{t.lanes[reg], reg}), int32(len(regions))
					}
				}
			}
			r.Out, r.Peaks = slices.Clone(out), t.Back(r.Nodes(), nil)
			end, r.AtStart = r.Start, t.Pressure()
		}
		slices.Reverse(regions[first:])
	}
	return regions, fixed
}

func (t *Tracker) enterRegion(r *Region) {
	t.Reset(r.Out)
	copy(t.now[:], r.AtEnd[:])
}

// Measure returns the peaks of a region, were it in the given order.
func (t *Tracker) Measure(r *Region, order []*program.Node) Peaks {
	t.enterRegion(r)
	return t.Back(order, nil)
}

// Profile returns the pressure at each node of a region, in the memory of an old profile.
func (t *Tracker) Profile(r *Region, old []Pressure) ([]Pressure, Peaks) {
	t.enterRegion(r)
	profile := slices.Grow(old[:0], len(r.Nodes()))[:len(r.Nodes())]
	return profile, t.Back(r.Nodes(), profile)
}

// Head returns a region's first nodes as a region of their own, but for its peaks, and the
// peaks of the rest.
func (t *Tracker) Head(r *Region, nodes int) (head *Region, rest Peaks) {
	rest = t.Measure(r, r.Nodes()[nodes:])
	return &Region{Block: r.Block, Start: r.Start, End: r.Start + nodes, Out: t.Live(), AtStart: r.AtStart, AtEnd: t.Pressure()}, rest
}
