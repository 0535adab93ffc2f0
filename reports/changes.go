package reports

import (
	"iter"
	"strconv"

	"github.com/occubench/occubench/engine"
)

// change is one value of one function that differs between the runs.
type change struct {
	Target   string `json:"target"`
	File     string `json:"file"`
	Function string `json:"function"`
	Metric   string `json:"metric"`
	Base     value  `json:"base"`
	Head     value  `json:"head"`
	Reason   string `json:"reason,omitempty"` // of the side that failed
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
func (p pair) failedSide() *engine.Row {
	if p.base.Status == engine.OK {
		return p.head
	}
	return p.base
}

// changes yields the changes judged j: those of status first, then the largest.
func (c *Comparison) changes(j judgement) iter.Seq[change] {
	statuses, functions := []pair(nil), c.changed
	switch j {
	case regression:
		statuses, functions = c.newFailures, c.worse
	case improvement:
		statuses, functions = c.fixes, c.better
	}
	return func(yield func(change) bool) {
		for _, p := range statuses {
			if !yield(change{p.target(), p.file(), p.name(), "status", value{status: p.base.Status}, value{status: p.head.Status}, p.failedSide().Reason}) {
				return
			}
		}
		for _, p := range functions {
			for _, m := range exactMetrics {
				if !p.differs(m) || p.judge(m) != j {
					continue
				}
				base, head, _ := p.values(m)
				if !yield(change{p.target(), p.file(), p.name(), m.String(), value{number: base}, value{number: head}, ""}) {
					return
				}
			}
		}
	}
}
