// Package remat computes values again near their readers, where that frees registers
// which are needed. A value with several readers gets several copies, and a short chain
// of cheap instructions is repeated as a whole. A definition whose readers all have
// copies goes, so that sinking is the case of one copy.
//
// If pressure exceeds the function's budget, the goal is the budget, and every register
// saved is one spill fewer. Otherwise the goal is as many more waves as a few added
// instructions buy, and each wave is all or nothing.
//
//	%1 = V_XOR 1, %0               ... high pressure, with %0 live ...
//	%2 = V_XOR 2, %0          =>   %1 = V_XOR 1, %0
//	... high pressure ...          %2 = V_XOR 2, %0
//	use %1, %2                     use %1, %2
//
// A plan is made on the side, against a profile of pressure. At the worst point, it takes the move
// that adds the fewest instructions for the points that it relieves, until none is over the ceiling.
// It is then carried out, and undone if the allocator would not reach the goal. The choice is
// greedy, and a register with two definitions is never repeated.
package remat

import (
	"cmp"
	"math"
	"slices"

	"github.com/occubench/occubench/engine/internal/assign"
	"github.com/occubench/occubench/engine/internal/live"
	"github.com/occubench/occubench/engine/internal/pass"
)

const (
	// mostWork is the share of instructions, in percent, that waves may add; leastWork is
	// how many they may add to even the smallest function.
	mostWork, leastWork = 10, 4
	// Arithmetic can issue while the matrix unit is busy, so it costs less beside that.
	mostWorkBesideMatrix = 30
	// The budget is worth more, since a reload costs far more than arithmetic.
	mostWorkForBudget, leastWorkForBudget = 25, 1024
	// tileRoom is the margin that matrix code gets if it can. Its loop needs room to be tuned in.
	tileRoom = 4
	// maxCeilings bounds the ways of cutting a unified file that are tried.
	maxCeilings = 16
	// maxTrials bounds the plans that are carried out to see what they really give.
	maxTrials = 4
)

// Run rematerializes what the goal calls for, and nothing else.
func Run(f *pass.Function) error {
	if assign.AccumulatorsOverflow(f) {
		return nil
	}
	excess := f.Limits.Excess(f.Peak(), f.Limits.Budget)
	if excess.Total() > 0 {
		forBudget(f)
	}
	if excess.Total() == excess.ByFile[live.SGPRs] {
		forWaves(f)
	}
	return f.Context.Err()
}

func forBudget(f *pass.Function) {
	s, peak, budget := newAnalysis(f), f.Peak(), f.Limits.Budget
	start := s.pressures(live.NewTracker(f.Func))
	if judge := assign.NewJudge(f); int(peak[live.VGPRs]) > budget.VGPRs && judge.IsExact(budget.Waves.Min) {
		budget.VGPRs = judge.Usable(budget.Waves.Min, peak) - f.Tuning.Margin
	}
	var best *plan
	left := int32(math.MaxInt32)
	ceilings := f.Limits.Ceilings(peak, budget)
	for _, ceiling := range ceilings[:min(len(ceilings), maxCeilings)] {
		p := s.planFor(ceiling, start, max(leastWorkForBudget, s.work*mostWorkForBudget/100), true)
		if excess := f.Limits.Excess(p.peak(), budget).Total(); excess < left {
			best, left = p, excess
		}
		if left == 0 {
			break
		}
	}
	// Part of the way gains nothing where the operands of matrix instructions will move to AGPRs.
	inVain := left > 0 && f.HasMatrix && assign.CanOverflow(f) && int(peak[live.SGPRs]) <= budget.SGPRs
	if best != nil && len(best.copies) > 0 && !inVain {
		s.keep(best.apply())
	}
}

// goal is an occupancy, with a plan that should reach it.
type goal struct {
	waves      int
	plan       *plan
	deepChains bool
}

func forWaves(f *pass.Function) {
	most := min(f.LaunchWaves, cmp.Or(f.Tuning.MostWaves, f.LaunchWaves))
	if f.Limits.Occupancy(f.Peak()) >= most {
		return
	}
	judge := assign.NewJudge(f)
	reached := judge.Waves()
	if reached >= most {
		return
	}
	pl := planner{analysis: newAnalysis(f), judge: judge, peak: f.Peak()}
	pl.loose = pl.pressures(live.NewTracker(f.Func))
	var goals []goal
	for waves := f.Limits.Above(reached); waves <= most; waves = f.Limits.Above(waves) {
		p := pl.bestPlan(waves, f.Tuning.Margin)
		if p == nil && !pl.deepChains && f.HasMatrix {
			pl.deepChains = true
			p = pl.bestPlan(waves, f.Tuning.Margin)
		}
		if p == nil {
			break
		}
		goals = append(goals, goal{waves, p, pl.deepChains})
	}

	trials := 0
	for _, g := range slices.Backward(goals) {
		pl.deepChains = g.deepChains
		if f.HasMatrix {
			g.plan = cmp.Or(pl.plan(g.waves, f.Tuning.Margin+tileRoom, pl.loose), g.plan)
		}
		// Holes that no hint can close call for a few registers more.
		for margin := 0; g.plan != nil && trials < maxTrials; margin += 2 {
			if len(g.plan.copies) > 0 {
				e := g.plan.apply()
				trials++
				if judge.Reaches(g.waves) {
					pl.keep(e)
					f.OrderedWaves, f.AddedWork = max(reached, f.Limits.Budget.Waves.Min), max(0, g.plan.added)
					return
				}
				pl.undo(e)
			}
			g.plan = nil
			if margin < 4 {
				g.plan = pl.plan(g.waves, f.Tuning.Margin+margin+2, pl.loose)
			}
		}
	}
}

// planner makes plans for one occupancy after another.
type planner struct {
	*analysis
	judge        assign.Judge
	peak         live.Pressure
	loose, tight [live.Files]profile
}

// bestPlan prefers a plan that leaves the results of each node room beside its inputs.
func (pl *planner) bestPlan(waves, margin int) *plan {
	if p := pl.plan(waves, margin, pl.loose); p != nil || !pl.judge.IsExact(waves) {
		return p
	}
	if pl.tight[0].at == nil {
		pl.tight = pl.pressures(live.NewTightTracker(pl.Func))
	}
	return pl.plan(waves, margin, pl.tight)
}

func (pl *planner) plan(waves, margin int, start [live.Files]profile) *plan {
	limit := pl.Limits.Goal(waves)
	if pl.judge.IsExact(waves) {
		limit.VGPRs = pl.judge.Usable(waves, pl.peak)
	}
	limit.VGPRs -= margin
	if limit.SGPRs == pl.Limits.Budget.SGPRs { // then scalars may spill, but cost no wave
		limit.SGPRs = max(limit.SGPRs, int(pl.peak[live.SGPRs]))
	}
	share := mostWork
	if pl.HasMatrix {
		share = mostWorkBesideMatrix
	}
	mostAdded := max(leastWork, pl.work*int64(share+pl.Tuning.ExtraWork)/100)
	ceilings := pl.Limits.Ceilings(pl.peak, limit)
	for _, ceiling := range ceilings[:min(len(ceilings), maxCeilings)] {
		if p := pl.planFor(ceiling, start, mostAdded, false); p != nil {
			return p
		}
	}
	return nil
}
