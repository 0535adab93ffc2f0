package schedule

import (
	"cmp"
	"slices"

	"github.com/occubench/occubench/engine/internal/live"
	"github.com/occubench/occubench/engine/internal/pass"
	"github.com/occubench/occubench/targets"
)

const (
	// pressureMargin is how far below a limit the search for low pressure goes on, to
	// leave the allocator room.
	pressureMargin = 3
	// rematWaves is how many waves rematerialization may well add to what an order gives.
	rematWaves = 2
)

// ForOccupancy runs the first stage. It takes the worst region first: once one cannot
// reach an occupancy, the others need not.
func ForOccupancy(f *pass.Function) error {
	s := newScheduler(f, "pressure", live.NewTightTracker(f.Func))
	defer s.dag.release()
	waves := s.Limits.Occupancy(s.fixed)
	worstFirst := slices.Clone(s.regions)
	slices.SortStableFunc(worstFirst, func(a, b *live.Region) int {
		return cmp.Compare(b.Peak[live.VGPRs]+b.Peak[live.AGPRs], a.Peak[live.VGPRs]+a.Peak[live.AGPRs])
	})
	for _, r := range worstFirst {
		if err := s.Context.Err(); err != nil {
			return err
		}
		aim := within(s.Limits.Goal(min(waves+rematWaves, s.Limits.Budget.Waves.Max)), pressureMargin+s.Tuning.Margin)
		s.settle(r, s.lower(r, aim))
		waves = min(waves, s.Limits.Occupancy(r.Peak))
	}
	return nil
}

func (s *scheduler) lower(r *live.Region, aim targets.Budget) (best proposal) {
	// No order is below the pressure at the region's ends.
	floor := r.AtStart.Max(r.AtEnd)
	excess := s.Limits.Excess(r.Peak, aim)
	if excess.Total() == 0 || s.compare(floor, r.Peak, aim) >= 0 {
		return best
	}
	s.dag.build(r)
	w := weightsFor(excess)
	for _, h := range heuristics {
		if p := s.propose(r, h(s.dag, w)); p.order != nil && (best.order == nil || s.compare(p.peak, best.peak, aim) < 0) {
			if best = p; s.compare(floor, best.peak, aim) >= 0 {
				break
			}
		}
	}
	best.better = s.compare(best.peak, r.Peak, aim) < 0
	return best
}

// compare is negative if a is the better pressure: fewer spills, then more waves,
// then closer to the aim.
func (s *scheduler) compare(a, b live.Pressure, aim targets.Budget) int {
	if a == b {
		return 0
	}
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
