package experiment

import (
	"slices"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/verdict"
)

// Change is one figure of a function, in the base and in the head.
type Change struct {
	Metric     engine.Metric
	Base, Head int64
}

// ChangeOf reports false unless both sides know the metric, and differ in it.
func ChangeOf(m engine.Metric, base, head engine.Values) (Change, bool) {
	from, inBase := base.Get(m)
	to, inHead := head.Get(m)
	return Change{m, from, to}, inBase && inHead && from != to
}

// IsLoss reports whether the head is the worse.
func (c Change) IsLoss() bool {
	direction := c.Metric.Info().Direction
	if c.Metric == engine.ReportedOccupancy {
		direction = engine.HigherIsBetter
	}
	return (c.Head-c.Base)*int64(direction) < 0
}

// MainLoss returns the first figure that the default gates call a regression, or else the first that got worse.
func MainLoss(target string, base, head engine.Values) (Change, bool) {
	changes := changesOf(target, base, head)
	return firstOf(changes, judged(verdict.Regression, target, base, head), Change.IsLoss)
}

// MainChange is [MainLoss] for an explanation, to which a gain under the gates matters more than a lesser loss.
func MainChange(target string, base, head engine.Values) (Change, bool) {
	changes := changesOf(target, base, head)
	anyChange := func(Change) bool { return true }
	return firstOf(changes, judged(verdict.Regression, target, base, head), judged(verdict.Improvement, target, base, head), anyChange)
}

// changesOf lists the figures that a compiler decides, that have a better and a worse, and that changed.
func changesOf(target string, base, head engine.Values) (changes []Change) {
	for _, m := range engine.ExactMetrics() {
		standsForOccupancy := m == engine.ReportedOccupancy && !verdict.HasModel(target)
		directed := m.Info().Direction != engine.Neutral && m != engine.DynamicLDSBytes
		change, changed := ChangeOf(m, base, head)
		if changed && (directed || standsForOccupancy) {
			changes = append(changes, change)
		}
	}
	return changes
}

func judged(j verdict.Judgement, target string, base, head engine.Values) func(Change) bool {
	return func(c Change) bool { return verdict.Rules{}.For(target).JudgeFunction(c.Metric, &base, &head) == j }
}

// firstOf returns the first change that passes the first test which any of them passes.
func firstOf(changes []Change, tests ...func(Change) bool) (Change, bool) {
	for _, test := range tests {
		if at := slices.IndexFunc(changes, test); at >= 0 {
			return changes[at], true
		}
	}
	return Change{}, false
}
