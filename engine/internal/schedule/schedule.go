// Package schedule reorders instructions within regions.
//
// It works in three stages. The first hides latency, within the registers that the
// highest occupancy allows. The second searches for orders of low pressure, only for
// the regions that limit occupancy. The third hides latency again, within the
// registers of the occupancy really reached, which are then free to use.
//
// A stage computes a new order on the side and installs it only if it is better, so
// a worse one leaves no trace. Every tie is broken by position, so results repeat.
package schedule

import (
	"cmp"
	"slices"

	"github.com/occubench/occubench/engine/internal/cycles"
	"github.com/occubench/occubench/engine/internal/live"
	"github.com/occubench/occubench/engine/internal/pass"
	"github.com/occubench/occubench/engine/internal/program"
	"github.com/occubench/occubench/targets"
)

// Registers left unused, because the allocator loses some to alignment and fragmentation.
const vectorMargin, scalarMargin = 3, 3

// ForOccupancy runs the first two stages.
func ForOccupancy(f *pass.Function) error {
	s := newScheduler(f)
	if err := s.hideLatency("initial", f.Limits.Budget.Waves.Max); err != nil {
		return err
	}
	return s.lowerPressure()
}

// ForLatency runs the last stage. It comes after rematerialization, which needs to
// see how low pressure can be.
func ForLatency(f *pass.Function) error {
	s := newScheduler(f)
	return s.hideLatency("reached-occupancy", f.Limits.Occupancy(s.peak))
}

type scheduler struct {
	*pass.Function
	regions []*live.Region
	fixed   live.Pressure // at the boundaries
	peak    live.Pressure // of the function, at the start
	tracker *live.Tracker
	dag     *dag
	profile []live.Pressure
	nodes   []*program.Node
}

func newScheduler(f *pass.Function) *scheduler {
	s := &scheduler{Function: f, tracker: live.NewTracker(f.Func), dag: newDAG(f.Func, cycles.LatenciesOf(f.Limits.Target))}
	s.regions, s.fixed = f.Live().Regions()
	s.peak = s.fixed
	for _, r := range s.regions {
		s.peak = s.peak.Max(r.Peak)
	}
	return s
}

// aim is the number of registers to stay within for an occupancy.
func (s *scheduler) aim(waves int) targets.Budget {
	b, vectorMargin := s.Limits.At(waves), vectorMargin+s.Tuning.Margin
	b.Vector, b.VGPRs, b.SGPRs = b.Vector-vectorMargin, b.VGPRs-vectorMargin, b.SGPRs-scalarMargin
	return b
}

func (s *scheduler) hideLatency(stage string, waves int) error {
	if s.Tuning.Minimal {
		return nil
	}
	ceiling := s.Limits.Ceilings(s.peak, s.aim(waves))[0]
	for _, r := range s.regions {
		if err := s.Context.Err(); err != nil {
			return err
		}
		if !s.dag.canStall(r.Nodes()) {
			s.settle(stage, r, nil, r.Peak, false)
			continue
		}
		s.dag.build(r)
		s.profile, _ = s.tracker.Profile(r, r.Nodes(), s.profile)
		order := s.dag.hoist(s.profile, ceiling)
		peak := s.peakOf(r, order)
		allowed := ceiling.Max(r.Peak)
		s.settle(stage, r, order, peak, peak.Max(allowed) == allowed && s.dag.cost(order) < s.dag.cost(nil))
	}
	return nil
}

// lowerPressure takes the worst region first: once one cannot reach an occupancy, the
// others need not.
func (s *scheduler) lowerPressure() error {
	const stage = "unclustered"
	waves := s.Limits.Occupancy(s.fixed)
	worstFirst := slices.Clone(s.regions)
	slices.SortStableFunc(worstFirst, func(a, b *live.Region) int {
		return s.Limits.Occupancy(a.Peak) - s.Limits.Occupancy(b.Peak)
	})
	for _, r := range worstFirst {
		if err := s.Context.Err(); err != nil {
			return err
		}
		aim := s.aim(waves)
		excess := s.Limits.Excess(r.Peak, aim)
		if excess.Total() == 0 {
			s.settle(stage, r, nil, r.Peak, false)
			continue
		}
		s.dag.build(r)
		var best []int32
		var bestPeak live.Pressure
		for _, h := range heuristics {
			order := h(s.dag, weightsFor(excess))
			if peak := s.peakOf(r, order); best == nil || s.compare(peak, bestPeak, aim) < 0 {
				best, bestPeak = order, peak
			}
		}
		s.settle(stage, r, best, bestPeak, s.compare(bestPeak, r.Peak, aim) < 0)
		waves = min(waves, s.Limits.Occupancy(r.Peak))
	}
	return nil
}

// compare is negative if a is the better pressure: fewer spills, then more waves,
// then closer to the aim.
func (s *scheduler) compare(a, b live.Pressure, aim targets.Budget) int {
	over := func(p live.Pressure, limit targets.Budget) int32 {
		const vectorCost = 8 // a scalar spills to a lane of a VGPR, a vector to memory
		e := s.Limits.Excess(p, limit)
		return e.ByFile[live.SGPRs] + vectorCost*(e.Total()-e.ByFile[live.SGPRs])
	}
	return cmp.Or(
		cmp.Compare(over(a, s.Limits.Budget), over(b, s.Limits.Budget)),
		s.Limits.Occupancy(b)-s.Limits.Occupancy(a),
		cmp.Compare(over(a, aim), over(b, aim)),
	)
}

func (s *scheduler) arrange(r *live.Region, order []int32) []*program.Node {
	s.nodes = s.nodes[:0]
	for _, i := range order {
		s.nodes = append(s.nodes, r.Nodes()[i])
	}
	return s.nodes
}

func (s *scheduler) peakOf(r *live.Region, order []int32) (peak live.Pressure) {
	s.profile, peak = s.tracker.Profile(r, s.arrange(r, order), s.profile)
	return peak
}

// settle installs an order if it is better. It is the only place that changes the function.
func (s *scheduler) settle(stage string, r *live.Region, order []int32, peak live.Pressure, better bool) {
	step := pass.Step{Stage: stage, Block: r.Block, Start: r.Start, End: r.End, Before: r.Peak, After: peak}
	switch {
	case slices.IsSorted(order):
		step.Outcome = pass.Unchanged
	case !better:
		step.Outcome = pass.Reverted
	default:
		step.Outcome, r.Peak = pass.Kept, peak
		copy(r.Nodes(), s.arrange(r, order))
		s.dag.repairFlags(r.Nodes())
	}
	if s.Trace != nil {
		s.Trace(step)
	}
}
