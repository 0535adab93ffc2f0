package reports

import (
	"errors"
	"slices"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/verdict"
	"github.com/occubench/occubench/reports/internal/document"
)

// ComparisonView is the report on one comparison, for a page that lists the functions itself.
// It does not refer to the runs' rows.
type ComparisonView struct {
	Verdict, Grounds, Tone string
	Facts, Warnings        []string
	// Overview goes above the functions and Details below. They are escaped HTML.
	Overview, Details string
	Functions         []FunctionChange // worst first
}

// FunctionChange is a function whose figures or status changed.
type FunctionChange struct {
	Target   string `json:"target"`
	File     string `json:"file"`
	Function string `json:"function"`
	// BaseRun has the figures that it is judged against. If the base has none, that is the last run which had.
	BaseRun int64 `json:"base_run"`
	// Judgements has any of "regression", "accepted", "improvement" and "ignored", or else "neither".
	Judgements []string       `json:"judgements"`
	BaseStatus engine.Status  `json:"base_status"`
	HeadStatus engine.Status  `json:"head_status"`
	Reason     *string        `json:"reason"` // of the side that failed
	Metrics    []MetricChange `json:"metrics"`
	Note       string         `json:"note,omitempty"` // that its input changed, or that it moved
}

// MetricChange is a figure that differs.
type MetricChange struct {
	Metric    string       `json:"metric"`
	Base      int64        `json:"base"`
	Head      int64        `json:"head"`
	Judgement string       `json:"judgement"`
	Bound     record.Bound `json:"bound,omitempty"` // of the head
}

// View arranges a report that has exactly one comparison.
func (r Report) View() (view ComparisonView, err error) {
	if len(r.Comparisons) != 1 {
		return view, errors.Join(r.Problem, errors.New("there is not exactly one comparison"))
	}
	const mostRows = 200
	c := comparison{r.Comparisons[0]}
	d, o := r.outline(0), comparisonOutline{c, mostRows}
	view = ComparisonView{
		Verdict: d.Verdict, Grounds: d.Grounds, Tone: string(d.Tone), Functions: c.functionChanges(),
		Facts:    slices.Concat(d.Coverage, c.describeRuns(), c.describeFilters(), r.limits().facts()),
		Warnings: slices.Concat(r.unjudged(), c.warnings(), r.limits().warnings()),
	}
	details := []document.Section{o.troubledList(), o.outgrownList(), o.acceptedList(), o.ignoredList()}
	for _, tally := range c.Targets {
		details = append(details, o.targetTotals(tally))
	}
	details = append(details, o.otherShifts(), o.accountingTable())
	overview := []document.Section{r.limits().section(mostRows), o.ambiguousList(), o.overview(), o.significantShifts()}
	if timings := o.timingList(); timings.Folded {
		details = append(details, timings)
	} else {
		overview = append(overview, timings)
	}
	isEmpty := func(s document.Section) bool { return len(s.Table.Rows)+len(s.Notes) == 0 }
	view.Overview, err = document.Document{Sections: slices.DeleteFunc(overview, isEmpty)}.SectionsHTML()
	if err != nil {
		return view, err
	}
	view.Details, err = document.Document{Sections: slices.DeleteFunc(details, isEmpty), Steps: d.Steps}.SectionsHTML()
	return view, err
}

func (c comparison) functionChanges() []FunctionChange {
	list, places := []FunctionChange{}, map[verdict.Pair]int{}
	for _, j := range []verdict.Judgement{verdict.Regression, verdict.AcceptedLoss, verdict.Improvement, verdict.IgnoredLoss, verdict.Neither} {
		for _, p := range slices.Concat(c.Judged(j)) {
			if at, listed := places[p]; !listed {
				places[p] = len(list)
				list = append(list, c.functionChange(p, j))
			} else if j != verdict.Neither {
				list[at].Judgements = append(list[at].Judgements, string(j))
			}
		}
	}
	return list
}

func (c comparison) functionChange(p verdict.Pair, first verdict.Judgement) FunctionChange {
	f := FunctionChange{
		Target: p.Target(), File: p.File(), Function: p.Name(), BaseRun: c.BaseRunOf(p), Judgements: []string{string(first)},
		BaseStatus: p.Base.Status, HeadStatus: p.Head.Status, Metrics: []MetricChange{}, Note: c.noteOn(p),
	}
	if f.BaseStatus != f.HeadStatus {
		f.Reason = nullIfZero(p.FailedSide().Reason)
		return f
	}
	for _, m := range exactMetrics {
		if base, head, _ := p.Values(m); p.Differs(m) {
			j := c.Judge(p, m)
			if first == verdict.IgnoredLoss {
				j = verdict.Neither
				if c.IsJudged(p, m, verdict.IgnoredLoss) {
					j = verdict.IgnoredLoss
				}
			}
			f.Metrics = append(f.Metrics, MetricChange{m.String(), base, head, string(j), record.BoundOf(p.Head.Values, m)})
		}
	}
	return f
}
