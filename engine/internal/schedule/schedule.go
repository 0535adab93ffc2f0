// Package schedule reorders instructions within regions.
//
// A region becomes a graph of dependences (dag.go), and each stage is list scheduling on that.
//
//   - "hints" orders the code as its author's scheduling groups ask (hints.go).
//   - "pressure" searches for orders of low pressure, for the regions that limit occupancy or soon
//     would (occupancy.go, pressure.go, demand.go), across the barriers that allow it (barriers.go).
//   - "latency" moves loads up within the registers of the occupancy reached, which are then free
//     to use, as far as the allocator can follow (latency.go, hoist.go). Matrix loops are also
//     tuned for the final code (loops.go).
//
// With room for two loads in flight:
//
//	input                      pressure            latency
//	a = load; b = load         a = load; use a     a = load; b = load
//	c = load                   b = load; use b     use a; c = load
//	use a; use b; use c        c = load; use c     use b; use c
//
// Nothing leaves its region, so no load is moved to an earlier trip of a loop.
//
// A stage computes a new order on the side and installs it only if it is better, so
// a worse one leaves no trace. Every tie is broken by position, so results repeat.
package schedule

import (
	"slices"

	"github.com/occubench/occubench/engine/internal/cycles"
	"github.com/occubench/occubench/engine/internal/live"
	"github.com/occubench/occubench/engine/internal/pass"
	"github.com/occubench/occubench/engine/internal/program"
	"github.com/occubench/occubench/targets"
)

// scalarMargin is left unused, because the allocator loses scalars to alignment.
const scalarMargin = 3

type scheduler struct {
	*pass.Function
	stage   string
	regions []*live.Region
	tracker *live.Tracker
	dag     *dag
	nodes   []*program.Node
}

func newScheduler(f *pass.Function, stage string, tracker *live.Tracker) *scheduler {
	s := &scheduler{Function: f, stage: stage, tracker: tracker, dag: newDAG(f.Func, cycles.LatenciesOf(f.Limits.Target))}
	s.regions, _ = f.Regions()
	s.dag.barriers = barrierState{open: f.HasOpenBarriers, staged: f.Staged}
	if f.HasMatrix || f.HasHints { // elsewhere, reading the IR takes longer than it is worth
		s.dag.objects.source = f.Source
	}
	return s
}

// within returns a limit less a margin of vector registers.
func within(limit targets.Budget, margin int) targets.Budget {
	limit.Vector, limit.VGPRs, limit.SGPRs = limit.Vector-margin, limit.VGPRs-margin, limit.SGPRs-scalarMargin
	return limit
}

// proposal is another order for a region.
type proposal struct {
	order   []int32 // of its first nodes; nil if there was none to try
	peaks   live.Peaks
	better  bool
	openers []*program.Ref
}

func (s *scheduler) arrange(nodes []*program.Node, order []int32) []*program.Node {
	s.nodes = slices.Grow(s.nodes[:0], len(order))
	for _, i := range order {
		s.nodes = append(s.nodes, nodes[i])
	}
	return s.nodes
}

// propose measures an order of the region whose graph was built last.
func (s *scheduler) propose(r *live.Region, order []int32) proposal {
	if slices.IsSorted(order) {
		return proposal{peaks: r.Peaks}
	}
	return proposal{order: order, peaks: s.tracker.Measure(r, s.arrange(r.Nodes(), order)), openers: s.dag.openers}
}

// settle installs a proposal if it is better. It is the only place that changes the
// function for good.
func (s *scheduler) settle(r *live.Region, p proposal) {
	step := pass.Step{Stage: s.stage, Block: r.Block, Start: r.Start, End: r.End, Before: s.tracker.Pick(r.Peaks), After: s.tracker.Pick(p.peaks)}
	switch {
	case p.order == nil:
		step.Outcome, step.After = pass.Unchanged, step.Before
	case !p.better:
		step.Outcome = pass.Reverted
	default:
		step.Outcome = pass.Kept
		s.Reorder(r, s.arrange(r.Nodes(), p.order), p.peaks)
		s.dag.repairFlags(r.Nodes(), p.openers)
	}
	if s.Trace != nil {
		s.Trace(step)
	}
}
