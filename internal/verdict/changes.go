package verdict

import (
	"cmp"
	"iter"
)

// Change is one value that differs between the runs: a function's status, one of
// its metrics, or the total of a corpus that has shifted.
type Change struct {
	Subject
	Pair       Pair   // zero for a shift
	Shift      *Shift // nil for a function
	Base, Head int64  // 0 for a status
	Excuse
	IgnoredFor string
}

// Judged returns the functions whose status, and those whose numbers, have a change judged j.
// For Neither, the latter are all that changed.
func (c *Comparison) Judged(j Judgement) (statuses, functions []Pair) {
	switch j {
	case Regression:
		return c.NewFailures, c.Worse
	case Improvement:
		return c.Fixes, c.Better
	case AcceptedLoss:
		return c.Accepted.Failures, c.Accepted.Functions
	case IgnoredLoss:
		return c.Ignored.Failures, c.Ignored.Functions
	}
	return nil, c.Changed
}

// Changes yields the changes of functions that are judged j: those of status first, then the largest.
func (c *Comparison) Changes(j Judgement) iter.Seq[Change] {
	statuses, functions := c.Judged(j)
	changeOf := func(p Pair, metric string) Change {
		change := Change{Subject: Subject{p.Key(), metric}, Pair: p}
		if j == IgnoredLoss {
			change.IgnoredFor = c.whyIgnored(p)
		}
		return change
	}
	return func(yield func(Change) bool) {
		for _, p := range statuses {
			change := changeOf(p, StatusMetric)
			if j == AcceptedLoss {
				change.Acceptance = c.excuseOfFailure(p)
			}
			if !yield(change) {
				return
			}
		}
		for _, p := range functions {
			for _, m := range exactMetrics {
				if !c.IsJudged(p, m, j) {
					continue
				}
				change := changeOf(p, m.String())
				change.Base, change.Head, _ = p.Values(m)
				if j == AcceptedLoss || j == Regression {
					change.Excuse = c.excuseOf(p, m)
				}
				if !yield(change) {
					return
				}
			}
		}
	}
}

// ChangesAndShifts is like Changes, but ends with the shifts that are judged j and count.
func (c *Comparison) ChangesAndShifts(j Judgement) iter.Seq[Change] {
	return func(yield func(Change) bool) {
		for change := range c.Changes(j) {
			if !yield(change) {
				return
			}
		}
		for _, s := range c.ShiftsJudged(j) {
			change := Change{Subject: s.subject(), Shift: &s, Base: s.Base, Head: s.Head, Excuse: s.Excuse}
			if s.Counts() && !yield(change) {
				return
			}
		}
	}
}

// Outgrown lists the regressions of functions that are worse than their acceptance.
func (c *Comparison) Outgrown() (list []Change) {
	if len(c.acceptances) == 0 {
		return nil
	}
	for change := range c.Changes(Regression) {
		if change.Exceeded != nil {
			list = append(list, change)
		}
	}
	return list
}

// Outstanding returns what it takes to accept each regression, with no reason or author yet.
func (c *Comparison) Outstanding() (list []Acceptance) {
	for change := range c.ChangesAndShifts(Regression) {
		a := Acceptance{
			Target: change.Target, File: change.File, Function: change.Name, Metric: change.Metric,
			Base: change.Base, Head: change.Head, BaseRun: &c.Base, HeadRun: &c.Head,
		}
		if s := change.Shift; s != nil {
			a.Effect, a.Pairs = s.Effect, s.Pairs
		} else {
			a.InputHash = cmp.Or(change.Pair.headHash, change.Pair.baseHash)
		}
		list = append(list, a)
	}
	return list
}
