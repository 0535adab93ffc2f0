package schedule

// This file schedules a region that has matrix instructions.
//
// One of those holds the matrix unit for up to 16 slots, in which the wave can issue other work for
// free. So the hoister of hoist.go runs with the processor's own timings, and with other priorities:
// a matrix instruction goes whenever the unit is free, and the rest by how soon the unit needs it.
//
//	read a; read b; mfma a; mfma b; exp; exp   =>   read a; read b; mfma a; exp; exp; mfma b
//
// List scheduling is greedy, and no one set of priorities wins on every loop. A [style] holds
// those that are worth varying, and loops.go tries several.

import (
	"github.com/occubench/occubench/engine/internal/cycles"
	"github.com/occubench/occubench/engine/internal/pass"
	"github.com/occubench/occubench/internal/mir"
)

// style is one way to schedule matrix code.
type style struct {
	// ldsLead and memoryLead are how far ahead of its first use a load should issue, in percent of
	// the usual latency.
	ldsLead, memoryLead int32
	// clusters is set to keep accesses through one register together.
	clusters bool
	// batches is set to move an access to memory up only as far as another, or a fence.
	batches bool
	// lateBarriers is set to issue what orders memory only when it is next in the old order.
	lateBarriers bool
}

var defaultStyle = style{ldsLead: 100, memoryLead: 100}

// retime gives the graph's edges the latencies of a style. Those that carry no value keep none.
func (d *dag) retime(model *cycles.Model, s style) {
	d.timings = d.timings[:0]
	for i, node := range d.nodes {
		timing := model.Of(node)
		d.timings = append(d.timings, timing)
		switch it := &d.items[i]; {
		case node.Results == 0:
			it.latency = 1
		case timing.Kind == cycles.Memory && !node.Has(mir.SMEM):
			it.latency = timing.Latency * s.memoryLead / 100
		case node.Has(mir.LDS | mir.SMEM):
			// The model's latency is that of a read without conflicts or a queue.
			it.latency = max(timing.Latency, d.latencies.Of(node)*s.ldsLead/100)
		default:
			it.latency = timing.Latency
		}
	}
	between := func(writer, user int32) int32 {
		return max(d.items[writer].latency, 1+model.WaitStates(d.timings[writer], d.timings[user]))
	}
	for i := range int32(len(d.items)) {
		for k, e := range d.preds(i) {
			if e.latency > 0 {
				d.preds(i)[k].latency = between(e.node, i)
			}
		}
		for k, e := range d.succs(i) {
			if e.latency > 0 {
				d.succs(i)[k].latency = between(i, e.node)
			}
		}
	}
}

// deadlines gives each item the cycles that must follow its issue, if the matrix instructions
// keep their order and take turns at their unit.
func (d *dag) deadlines() []int32 {
	const matrixFirst = 1 << 24
	height := d.scratch.ints(len(d.items))
	var laterMatrix int32
	for i := int32(len(d.items)) - 1; i >= 0; i-- {
		height[i] = d.items[i].latency
		for _, e := range d.succs(i) {
			height[i] = max(height[i], height[e.node]+max(e.latency, 1))
		}
		if pass.IsMatrix(d.nodes[i]) {
			height[i] = max(height[i], laterMatrix+max(d.timings[i].Passes, 1))
			laterMatrix = height[i]
		}
	}
	for i := range d.items {
		if d.items[i].bias == asEarlyAsPossible || isBarrier(d.nodes[i]) {
			height[i] = asUrgentAsCan
		} else if d.timings[i].Passes > 0 {
			height[i] += matrixFirst
		}
	}
	return height
}
