package headroom

import (
	"cmp"
	"math"
	"slices"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/reports"
)

// listOrder goes from a known gain to nothing to gain.
var listOrder = []reports.Prospect{
	reports.Gain, reports.Unsearched, reports.SearchFailed, reports.NoneFound,
	reports.Bounded, reports.AtLimit, reports.NoOccupancy, reports.Unmeasured,
}

// rank numbers the functions worst first: by prospect, then by the share of waves that they
// miss, then by needless spills. It leaves them in the order of the run.
func rank(functions []reports.FunctionHeadroom) {
	order := make([]*reports.FunctionHeadroom, len(functions))
	for i := range functions {
		order[i] = &functions[i]
	}
	slices.SortStableFunc(order, func(a, b *reports.FunctionHeadroom) int {
		return cmp.Or(
			cmp.Compare(slices.Index(listOrder, a.Prospect), slices.Index(listOrder, b.Prospect)),
			cmp.Compare(missedWaves(b), missedWaves(a)),
			cmp.Compare(saving(b, engine.VGPRSpills), saving(a, engine.VGPRSpills)),
			cmp.Compare(saving(b, engine.SGPRSpills), saving(a, engine.SGPRSpills)))
	})
	for place, f := range order {
		f.Rank = place
	}
}

// saving is by how much a figure would fall with the better result.
func saving(f *reports.FunctionHeadroom, m engine.Metric) int {
	if f.Better == nil {
		return 0
	}
	return figure(f.Values, m) - figure(f.Better.Values, m)
}

// missedWaves is the waves that a function could gain, as a share of those that it has.
func missedWaves(f *reports.FunctionHeadroom) float64 {
	return float64(-saving(f, engine.Occupancy)) / float64(max(1, figure(f.Values, engine.Occupancy)))
}

// belowBound reports whether a function has, or could have, fewer VGPRs than its bound.
func belowBound(f *reports.FunctionHeadroom) bool {
	vgprs := figure(f.Values, engine.VGPRs)
	return f.Bound > min(vgprs, vgprs-saving(f, engine.VGPRs))
}

// cyclePercent is nil unless both results have an estimate.
func cyclePercent(now, better engine.Values) *int {
	from, to := figure(now, engine.EstCycles), figure(better, engine.EstCycles)
	if from <= 0 || to == 0 {
		return nil
	}
	return new(int(math.Round(100 * float64(to-from) / float64(from))))
}
