package reports

import (
	"cmp"
	"slices"

	"github.com/occubench/occubench/engine"
)

// judgement is what a change means for the verdict.
type judgement string

const (
	regression  judgement = "regression"
	improvement judgement = "improvement"
	neither     judgement = "neither"
)

var gatingMetrics = slices.DeleteFunc(engine.ExactMetrics(), func(m engine.Metric) bool {
	return m.Info().Gate != engine.FunctionGate
})

func (p pair) judge(m engine.Metric) judgement {
	switch gain := p.gain(m); {
	case gain == 0 || m.Info().Gate != engine.FunctionGate:
		return neither
	case gain < 0:
		return regression
	}
	return improvement
}

// rank returns the functions that have a change judged j, largest first: by
// relative change of occupancy, then by spills, then by scratch.
func rank(changed []pair, j judgement) []pair {
	type ranked struct {
		index                      int
		occupancy, spills, scratch float64
	}
	var order []ranked
	for i, p := range changed {
		if !slices.ContainsFunc(gatingMetrics, func(m engine.Metric) bool { return p.judge(m) == j }) {
			continue
		}
		size := func(m engine.Metric) float64 {
			if p.judge(m) != j {
				return 0
			}
			return float64(max(p.gain(m), -p.gain(m)))
		}
		waves, _ := p.base.Values.Get(engine.Occupancy)
		order = append(order, ranked{
			index:     i,
			occupancy: size(engine.Occupancy) / float64(max(waves, 1)),
			spills:    size(engine.VGPRSpills) + size(engine.SGPRSpills),
			scratch:   size(engine.ScratchBytes),
		})
	}
	slices.SortFunc(order, func(a, b ranked) int {
		return cmp.Or(cmp.Compare(b.occupancy, a.occupancy), cmp.Compare(b.spills, a.spills),
			cmp.Compare(b.scratch, a.scratch), cmp.Compare(a.index, b.index))
	})
	pairs := make([]pair, len(order))
	for i, r := range order {
		pairs[i] = changed[r.index]
	}
	return pairs
}
