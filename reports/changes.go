package reports

import (
	"iter"
	"slices"
	"strconv"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/verdict"
)

// change is one value of one function that differs between the runs.
type change struct {
	Corpus   string       `json:"corpus,omitempty"` // In a report on several corpora.
	Target   string       `json:"target"`
	File     string       `json:"file"`
	Function string       `json:"function"`
	Metric   string       `json:"metric"` // `status` for a new failure or a fix, whose values are statuses.
	Base     value        `json:"base"`
	Head     value        `json:"head"`
	Reason   string       `json:"reason,omitempty"` // Why one side failed.
	Bound    record.Bound `json:"bound,omitempty"`  // `ceiling` or `floor` if the head's figure is only that.

	InputChanged bool   `json:"input_changed,omitempty"` // The function was edited.
	BaseFile     string `json:"base_file,omitempty"`     // Where the base has a function that moved.
	BaseFunction string `json:"base_function,omitempty"`

	Acceptance *changeAcceptance `json:"acceptance,omitempty"`    // The acceptance that covers the loss.
	Exceeds    *changeAcceptance `json:"exceeds,omitempty"`       // The acceptance that the loss has outgrown.
	IgnoredFor string            `json:"ignore_reason,omitempty"` // The reason that the ignore gives.

	pair verdict.Pair
}

type changeAcceptance struct {
	ID     int64  `json:"id"`
	Reason string `json:"reason"`
	Author string `json:"author"`
	Value  *int64 `json:"value"` // The accepted value; null for a failure.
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
	return ch.Metric + " " + ch.Base.String() + "→" + ch.Bound.Sign() + ch.Head.String()
}

func newChange(from verdict.Change) change {
	ch := change{
		Target: from.Target, File: from.File, Function: from.Name, Metric: from.Metric,
		Base: value{number: from.Base}, Head: value{number: from.Head},
		Acceptance: newChangeAcceptance(from.Acceptance), Exceeds: newChangeAcceptance(from.Exceeded), IgnoredFor: from.IgnoredFor,
		InputChanged: from.Pair.Edited, pair: from.Pair,
	}
	if from.Pair.Moved() {
		ch.BaseFile, ch.BaseFunction = from.Pair.Base.File, from.Pair.Base.Name
	}
	if s := from.Shift; s != nil {
		ch.Reason = "corpus-wide shift of " + formatEffect(s.Metric, s.Effect)
	} else if p := from.Pair; from.Metric == verdict.StatusMetric {
		ch.Base, ch.Head = value{status: p.Base.Status}, value{status: p.Head.Status}
		ch.Reason = p.FailedSide().Reason
	} else {
		m, _ := engine.MetricNamed(from.Metric)
		ch.Bound = record.BoundOf(p.Head.Values, m)
	}
	return ch
}

// worded gives each change the form in which it is printed.
func worded(changes iter.Seq[verdict.Change]) iter.Seq[change] {
	return func(yield func(change) bool) {
		for ch := range changes {
			if !yield(newChange(ch)) {
				return
			}
		}
	}
}

func (c comparison) outgrown() []change { return slices.Collect(worded(slices.Values(c.Outgrown()))) }
