package verdict

import (
	"cmp"
	"math"
	"slices"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
)

// rankFunctions fills the lists of functions whose figures passed a gate.
func (c *Comparison) rankFunctions() {
	candidates := c.Changed
	if len(c.Recalled) > 0 {
		candidates = c.changedOrRecalled()
	}
	c.Worse = c.rank(candidates, Regression)
	c.Better = c.rank(c.Changed, Improvement)
	if len(c.acceptances) > 0 {
		c.Accepted.Functions = c.rank(candidates, AcceptedLoss)
	}
	c.Ignored.Functions = c.rank(c.Ignored.Functions, IgnoredLoss)
	slices.SortStableFunc(c.Troubled, func(a, b Pair) int { return cmp.Compare(troubleIn(b.Head), troubleIn(a.Head)) })
}

// troubleIn counts a function's spills. A failure is worse than any number of them.
func troubleIn(row *record.Row) int64 {
	if row.Status != engine.OK {
		return math.MaxInt64
	}
	vgprs, _ := row.Values.Get(engine.VGPRSpills)
	sgprs, _ := row.Values.Get(engine.SGPRSpills)
	return vgprs + sgprs
}

// changedOrRecalled lists each function once. If the base lacks only some of
// its figures it is on both lists, and its earlier result has them all.
func (c *Comparison) changedOrRecalled() []Pair {
	recalled := map[record.FunctionKey]bool{}
	for _, p := range c.Recalled {
		recalled[p.Key()] = true
	}
	changed := slices.DeleteFunc(slices.Clone(c.Changed), func(p Pair) bool { return recalled[p.Key()] })
	return append(changed, c.Recalled...)
}

// Judge says what the change of a metric means in a function that is not ignored.
func (c *Comparison) Judge(p Pair, m engine.Metric) Judgement {
	j := c.judgePair(p, m)
	if j == Regression && c.excuseOf(p, m).Acceptance != nil {
		return AcceptedLoss
	}
	return j
}

func (c *Comparison) judgePair(p Pair, m engine.Metric) Judgement {
	if !p.Differs(m) {
		return Neither
	}
	if m == engine.ReportedOccupancy {
		return c.Options.Rules.For(p.Target()).JudgeFunction(m, &p.Base.Values, &p.Head.Values)
	}
	return c.Options.Rules.JudgeFunction(m, &p.Base.Values, &p.Head.Values)
}

// IsJudged reports whether a function in the list for j is there for this metric.
func (c *Comparison) IsJudged(p Pair, m engine.Metric, j Judgement) bool {
	if j == IgnoredLoss {
		return c.judgePair(p, m) == Regression
	}
	return p.Differs(m) && c.Judge(p, m) == j
}

// changeSize is what functions are ranked by, the weightiest field first.
type changeSize struct {
	occupancy, spills, scratch, other float32
	index                             int // in the list, which breaks ties
}

func (s *changeSize) add(m engine.Metric, base, head int64) {
	size := float32(math.Abs(float64(head - base)))
	switch m {
	case engine.Occupancy, engine.ReportedOccupancy:
		s.occupancy = size / float32(max(base, 1))
	case engine.VGPRSpills, engine.SGPRSpills:
		s.spills += size
	case engine.ScratchBytes:
		s.scratch = size
	default:
		s.other += size / float32(max(base, 1))
	}
}

func largerFirst(a, b changeSize) int {
	return cmp.Or(cmp.Compare(b.occupancy, a.occupancy), cmp.Compare(b.spills, a.spills),
		cmp.Compare(b.scratch, a.scratch), cmp.Compare(b.other, a.other), cmp.Compare(a.index, b.index))
}

// rank returns the functions that have a change judged j, largest first: by relative
// change of occupancy, then by spills, then by scratch, then by any other gated metric.
func (c *Comparison) rank(changed []Pair, j Judgement) []Pair {
	gated := slices.DeleteFunc(engine.ExactMetrics(), func(m engine.Metric) bool {
		return !slices.ContainsFunc(c.Targets, func(t *TargetTally) bool { return !t.rules.FunctionGate(m).Off })
	})
	var sizes []changeSize
	for i, p := range changed {
		size, found := changeSize{index: i}, false
		for _, m := range gated {
			if c.IsJudged(p, m, j) {
				base, head, _ := p.Values(m)
				size.add(m, base, head)
				found = true
			}
		}
		if found {
			sizes = append(sizes, size)
		}
	}
	slices.SortFunc(sizes, largerFirst)
	pairs := make([]Pair, len(sizes))
	for i, size := range sizes {
		pairs[i] = changed[size.index]
	}
	return pairs
}

// Worst returns up to n functions with an outstanding regression in a metric, worst first.
// It repeats a name or a file only when there are too few others.
func (c *Comparison) Worst(n int) []Pair {
	var chosen []int
	take := func(alike func(a, b Pair) bool) {
		for i := 0; i < len(c.Worse) && len(chosen) < n; i++ {
			if !slices.ContainsFunc(chosen, func(k int) bool { return k == i || alike(c.Worse[k], c.Worse[i]) }) {
				chosen = append(chosen, i)
			}
		}
	}
	take(func(a, b Pair) bool { return a.File() == b.File() || a.Name() == b.Name() })
	take(func(a, b Pair) bool { return a.File() == b.File() && a.Name() == b.Name() })
	take(func(a, b Pair) bool { return false })
	slices.Sort(chosen)
	worst := make([]Pair, len(chosen))
	for i, k := range chosen {
		worst[i] = c.Worse[k]
	}
	return worst
}

// BaseRunOf returns the id of the run that a function's base comes from.
func (c *Comparison) BaseRunOf(p Pair) int64 {
	if earlier := c.Options.Earlier[p.Key()]; earlier != nil {
		return earlier.Run
	}
	return c.Base.ID
}
