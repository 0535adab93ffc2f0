package schedule

import (
	"slices"

	"github.com/occubench/occubench/engine/internal/program"
	"github.com/occubench/occubench/internal/mir"
)

// memoryLatency is the least that is worth hiding at the cost of registers.
const memoryLatency = 12

func (d *dag) canStall(nodes []*program.Node) bool {
	return len(nodes) > 1 && slices.ContainsFunc(nodes, func(n *program.Node) bool { return d.latencies.Of(n) > 1 || n.Does(program.Stores) })
}

// clustered reports whether two nodes are like accesses through one register, which
// the hardware serves best back to back.
func clustered(a, b *program.Node) bool {
	const kind = mir.VMEM | mir.LDS | mir.SMEM | mir.MayLoad | mir.MayStore
	if !a.Has(mir.MayLoad|mir.MayStore) || a.Facts.Properties&kind != b.Facts.Properties&kind || len(a.Refs) == 0 || len(b.Refs) == 0 {
		return false
	}
	return !a.Refs[0].Write && a.Refs[0].Reg == b.Refs[0].Reg
}

// cost estimates the time that one wave takes for an order, or for the present one if
// that is nil. It is in half cycles, and each clustered pair saves one.
func (d *dag) cost(order []int32) (halves int32) {
	issued := make([]int32, len(d.items))
	var now, end int32
	previous := int32(-1)
	for position := range int32(len(d.items)) {
		i := position
		if order != nil {
			i = order[position]
		}
		for _, e := range d.preds(i) {
			now = max(now, issued[e.node]+e.latency)
		}
		if previous >= 0 && clustered(d.nodes[previous], d.nodes[i]) {
			halves--
		}
		issued[i], end, previous = now, max(end, now+d.items[i].latency), i
		now++
	}
	return halves + 2*end
}
