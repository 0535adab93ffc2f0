package reports

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
)

// judgement is what a change means for the verdict.
type judgement string

const (
	regression  judgement = "regression"
	improvement judgement = "improvement"
	neither     judgement = "neither"
	// These would be regressions.
	acceptedLoss judgement = "accepted"
	ignoredLoss  judgement = "ignored"
)

// gates reports whether a metric can decide the verdict.
func (r Rules) gates(m engine.Metric) bool { return !r.functionGate(m).Off || !r.corpusGate(m).Off }

// checkGates refuses a gate that could never trip.
func (r Rules) checkGates() error {
	for _, gates := range []map[engine.Metric]Threshold{r.FunctionGates, r.ShiftGates} {
		for _, m := range slices.Sorted(maps.Keys(gates)) {
			if t := gates[m]; t.Off {
				continue
			} else if m.Info().Direction == engine.Neutral {
				return fmt.Errorf("%s cannot be gated, since neither direction is better", m)
			} else if !(t.Amount >= 0) {
				return fmt.Errorf("the threshold for %s must be 0 or more, not %g", m, t.Amount)
			}
		}
	}
	for _, m := range engine.NoisyMetrics() {
		if !r.functionGate(m).Off {
			return fmt.Errorf("%s is noisy and measured per file, so it can be gated only as a corpus-wide shift", m)
		}
	}
	return nil
}

// judge says what the change of a metric means in a function that is not ignored.
func (c *Comparison) judge(p pair, m engine.Metric) judgement {
	j := c.options.Rules.judgePair(p, m)
	if j == regression && len(c.acceptances) > 0 && c.excuse(p, m) != nil {
		return acceptedLoss
	}
	return j
}

func (r Rules) judgePair(p pair, m engine.Metric) judgement {
	base, head, known := p.values(m)
	if !known || base == head {
		return neither
	}
	return r.judge(m, base, head)
}

// isJudged reports whether a function in the list for j is there for this metric.
func (c *Comparison) isJudged(p pair, m engine.Metric, j judgement) bool {
	if j == ignoredLoss {
		return c.options.Rules.judgePair(p, m) == regression
	}
	return p.differs(m) && c.judge(p, m) == j
}

// rank returns the functions that have a change judged j, largest first: by relative
// change of occupancy, then by spills, then by scratch, then by any other gated metric.
func (c *Comparison) rank(changed []pair, j judgement) []pair {
	type ranked struct {
		index                             int
		occupancy, spills, scratch, other float32
	}
	gated := slices.DeleteFunc(engine.ExactMetrics(), func(m engine.Metric) bool { return c.options.Rules.functionGate(m).Off })
	var order []ranked
	for i, p := range changed {
		r, found := ranked{index: i}, false
		for _, m := range gated {
			if !c.isJudged(p, m, j) {
				continue
			}
			found = true
			base, head, _ := p.values(m)
			size := float32(math.Abs(float64(head - base)))
			switch m {
			case engine.Occupancy:
				r.occupancy = size / float32(max(base, 1))
			case engine.VGPRSpills, engine.SGPRSpills:
				r.spills += size
			case engine.ScratchBytes:
				r.scratch = size
			default:
				r.other += size / float32(max(base, 1))
			}
		}
		if found {
			order = append(order, r)
		}
	}
	slices.SortFunc(order, func(a, b ranked) int {
		return cmp.Or(cmp.Compare(b.occupancy, a.occupancy), cmp.Compare(b.spills, a.spills),
			cmp.Compare(b.scratch, a.scratch), cmp.Compare(b.other, a.other), cmp.Compare(a.index, b.index))
	})
	pairs := make([]pair, len(order))
	for i, r := range order {
		pairs[i] = changed[r.index]
	}
	return pairs
}

// RowPair is one function in the base and in the head.
type RowPair struct{ Base, Head record.Row }

// Worst returns up to n functions with an outstanding regression in a metric, worst first.
// It repeats a name or a file only when there are too few others.
func (c *Comparison) Worst(n int) []RowPair {
	var chosen []int
	take := func(alike func(a, b pair) bool) {
		for i := 0; i < len(c.worse) && len(chosen) < n; i++ {
			if !slices.ContainsFunc(chosen, func(k int) bool { return k == i || alike(c.worse[k], c.worse[i]) }) {
				chosen = append(chosen, i)
			}
		}
	}
	take(func(a, b pair) bool { return a.file() == b.file() || a.name() == b.name() })
	take(func(a, b pair) bool { return a.file() == b.file() && a.name() == b.name() })
	take(func(a, b pair) bool { return false })
	slices.Sort(chosen)
	worst := make([]RowPair, len(chosen))
	for i, k := range chosen {
		worst[i] = RowPair{*c.worse[k].base, *c.worse[k].head}
	}
	return worst
}
