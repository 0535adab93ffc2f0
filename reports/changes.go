package reports

import (
	"iter"
	"strconv"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/verdict"
)

// change is one value of one function that differs between the runs.
type change struct {
	Corpus   string `json:"corpus,omitempty"` // in a report on several
	Target   string `json:"target"`
	File     string `json:"file"`
	Function string `json:"function"`
	Metric   string `json:"metric"`
	Base     value  `json:"base"`
	Head     value  `json:"head"`
	Reason   string `json:"reason,omitempty"` // of the side that failed

	Acceptance *changeAcceptance `json:"acceptance,omitempty"` // that covers it
	Exceeds    *changeAcceptance `json:"exceeds,omitempty"`    // that it has outgrown
	IgnoredFor string            `json:"ignore_reason,omitempty"`
}

type changeAcceptance struct {
	ID     int64  `json:"id"`
	Reason string `json:"reason"`
	Author string `json:"author"`
	Value  *int64 `json:"value"` // null for a failure
}

func newChangeAcceptance(a *verdict.Acceptance) *changeAcceptance {
	if a == nil {
		return nil
	}
	out := &changeAcceptance{ID: a.ID, Reason: a.Reason, Author: a.Author}
	if a.Metric != verdict.StatusMetric {
		out.Value = &a.Head
	}
	return out
}

// value is a status if it has one, and a number otherwise.
type value struct {
	status engine.Status
	number int64
}

func (v value) String() string {
	if v.status != "" {
		return string(v.status)
	}
	return strconv.FormatInt(v.number, 10)
}

func (v value) MarshalJSON() ([]byte, error) {
	if v.status != "" {
		return strconv.AppendQuote(nil, v.String()), nil
	}
	return []byte(v.String()), nil
}

// failedSide is the side that is not ok, of a new failure or a fix.
func (p pair) failedSide() *record.Row {
	if p.base.Status == engine.OK {
		return p.head
	}
	return p.base
}

// judged returns the functions whose status, and those whose numbers, have a change judged j.
// For neither, the latter are all that changed.
func (c *Comparison) judged(j judgement) (statuses, functions []pair) {
	switch j {
	case regression:
		return c.newFailures, c.worse
	case improvement:
		return c.fixes, c.better
	case acceptedLoss:
		return c.accepted.failures, c.accepted.functions
	case ignoredLoss:
		return c.ignored.failures, c.ignored.functions
	}
	return nil, c.changed
}

// changes yields the changes judged j: those of status first, then the largest.
func (c *Comparison) changes(j judgement) iter.Seq[change] {
	statuses, functions := c.judged(j)
	about := func(p pair, metric string, base, head value) change {
		ch := change{Target: p.target(), File: p.file(), Function: p.name(), Metric: metric, Base: base, Head: head}
		if j == ignoredLoss {
			ch.IgnoredFor = c.whyIgnored(p)
		}
		return ch
	}
	return func(yield func(change) bool) {
		for _, p := range statuses {
			ch := about(p, verdict.StatusMetric, value{status: p.base.Status}, value{status: p.head.Status})
			ch.Reason = p.failedSide().Reason
			if j == acceptedLoss {
				ch.Acceptance = newChangeAcceptance(c.failureExcuse(p))
			}
			if !yield(ch) {
				return
			}
		}
		for _, p := range functions {
			for _, m := range exactMetrics {
				if !c.isJudged(p, m, j) {
					continue
				}
				base, head, _ := p.values(m)
				ch := about(p, m.String(), value{number: base}, value{number: head})
				switch j {
				case acceptedLoss:
					ch.Acceptance = newChangeAcceptance(c.excuse(p, m))
				case regression:
					ch.Exceeds = newChangeAcceptance(c.exceeded(p, m))
				}
				if !yield(ch) {
					return
				}
			}
		}
	}
}

// change states a shift as a change of its target's totals.
func (s shift) change() change {
	return change{
		Target: s.target, Metric: s.metric.String(), Base: value{number: s.base}, Head: value{number: s.head},
		Reason:     "corpus-wide shift of " + s.format(s.effect),
		Acceptance: newChangeAcceptance(s.excuse), Exceeds: newChangeAcceptance(s.exceeded),
	}
}

// changesAndShifts is like changes, but ends with the shifts that are judged j.
func (c *Comparison) changesAndShifts(j judgement) iter.Seq[change] {
	return func(yield func(change) bool) {
		for ch := range c.changes(j) {
			if !yield(ch) {
				return
			}
		}
		for _, s := range c.shiftsJudged(j) {
			if s.counts() && !yield(s.change()) {
				return
			}
		}
	}
}

// remark says why a change is set aside, or why it no longer is.
func (ch change) remark() string {
	switch {
	case ch.Acceptance != nil:
		return describeAcceptance(&verdict.Acceptance{Reason: ch.Acceptance.Reason, Author: ch.Acceptance.Author})
	case ch.Exceeds != nil:
		return "worse than the accepted " + strconv.FormatInt(*ch.Exceeds.Value, 10)
	}
	return ch.IgnoredFor
}

// describe words the change itself.
func (ch change) describe() string {
	switch {
	case ch.Metric == verdict.StatusMetric:
		return "ok→" + ch.Head.String()
	case ch.File == "":
		return ch.Metric + ": " + ch.Reason
	}
	return ch.Metric + " " + ch.Base.String() + "→" + ch.Head.String()
}

// outgrown lists the regressions that are worse than their acceptance.
func (c *Comparison) outgrown() []change {
	var list []change
	if len(c.acceptances) > 0 {
		for ch := range c.changes(regression) {
			if ch.Exceeds != nil {
				list = append(list, ch)
			}
		}
	}
	return list
}
