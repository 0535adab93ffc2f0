package schedule

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/occubench/occubench/engine/internal/assign"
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
	// rematReach is how many registers over the budget it may well save.
	rematReach = 8
)

// ForOccupancy runs the first stage.
func ForOccupancy(f *pass.Function) error {
	if err := lowerRegions(f); err != nil {
		return err
	}
	if !assign.AccumulatorsOverflow(f) {
		crossBarriers(f)
	}
	return f.Context.Err()
}

// lowerRegions takes the worst region first: once one cannot reach an occupancy, the others need not.
func lowerRegions(f *pass.Function) error {
	s := newScheduler(f, "pressure", live.NewTightTracker(f.Func))
	defer s.dag.release()
	_, fixed := f.Regions()
	waves := s.Limits.Occupancy(fixed.Tight)
	outgrown := assign.AccumulatorsOverflow(f)
	worstFirst := slices.Clone(s.regions)
	slices.SortStableFunc(worstFirst, func(a, b *live.Region) int {
		return cmp.Compare(b.Peaks.Tight[live.VGPRs]+b.Peaks.Tight[live.AGPRs], a.Peaks.Tight[live.VGPRs]+a.Peaks.Tight[live.AGPRs])
	})
	for _, r := range worstFirst {
		if err := s.Context.Err(); err != nil {
			return err
		}
		aim := s.aim(waves)
		if outgrown && slices.ContainsFunc(r.Nodes(), pass.IsMatrix) {
			s.settle(r, proposal{})
			continue
		}
		// The heuristics follow the old order where they can, so a new one is a new start.
		for round := 0; ; round++ {
			p := s.lower(r, aim, waves)
			s.settle(r, p)
			if !p.better || round > s.Tuning.Search || s.extraTries(r, r.Peaks.Tight, waves) == 0 {
				break
			}
		}
		if s.HasMatrix && !assign.CanOverflow(f) && int(r.Peaks.Tight[live.VGPRs]) > s.MostVGPRs+rematReach && slices.ContainsFunc(r.Nodes(), pass.IsMatrix) {
			s.settle(r, s.lessenSpills(r))
		}
		waves = min(waves, s.Limits.Occupancy(r.Peaks.Tight))
	}
	return nil
}

// aim is the pressure at which the search may stop, where the rest of the function allows so many waves.
func (s *scheduler) aim(waves int) targets.Budget {
	hoped := max(s.Limits.Above(waves), s.Limits.Target.UsableWaves(s.Limits.Attributes, waves+rematWaves))
	return within(s.Limits.Goal(min(hoped, s.Limits.Budget.Waves.Max)), pressureMargin+s.Tuning.Margin)
}

func (s *scheduler) lower(r *live.Region, aim targets.Budget, waves int) (best proposal) {
	// No order is below the pressure at the region's ends.
	floor := r.AtStart.Max(r.AtEnd)
	excess := s.Limits.Excess(r.Peaks.Tight, aim)
	if excess.Total() == 0 || s.compare(floor, r.Peaks.Tight, aim) >= 0 {
		return best
	}
	s.dag.build(r)
	w := weightsFor(excess)
	usual := heuristics
	if !s.HasMatrix {
		usual = heuristics[:len(heuristics)-matrixHeuristics]
	}
	for try, peak := 0, r.Peaks.Tight; try < len(usual)+s.extraTries(r, peak, waves); try++ {
		var order []int32
		if try < len(usual) {
			order = usual[try](s.dag, w)
		} else {
			seed := try - len(usual) + 1
			order = s.dag.bottomUp(w, seed%3 > 0, seed%3 > 1, rand.New(rand.NewPCG(uint64(seed), 0)))
		}
		if p := s.propose(r, order); p.order != nil && (best.order == nil || s.compare(p.peaks.Tight, best.peaks.Tight, aim) < 0) {
			best, peak = p, p.peaks.Tight
			if s.compare(floor, best.peaks.Tight, aim) >= 0 {
				break
			}
		}
	}
	best.better = s.compare(best.peaks.Tight, r.Peaks.Tight, aim) < 0
	return best
}

// extraTries is how many orders with ties broken at random a region gets. By default
// only short ones get any, and only while they cost waves that the rest would allow.
func (s *scheduler) extraTries(r *live.Region, peak live.Pressure, waves int) int {
	const defaultNodes, searchNodes, most = 4000, 12_000, 24
	tries := s.Tuning.Search * min(most, 1+searchNodes/len(r.Nodes()))
	if s.Limits.Occupancy(peak) < waves {
		tries += min(most, defaultNodes/len(r.Nodes()))
	}
	return tries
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
