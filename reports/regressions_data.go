package reports

import (
	"fmt"
	"time"

	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/series"
	"github.com/occubench/occubench/internal/verdict"
)

type regressionsJSON struct {
	Open        int                  `json:"open"`
	Total       int                  `json:"total"`
	Stale       bool                 `json:"stale"`  // The history is out of date, and this connection may not write it.
	Doubts      []doubtJSON          `json:"doubts"` // The runs that leave the present unknown.
	Regressions []regressionLifeJSON `json:"regressions"`
}

type doubtJSON struct {
	lineJSON
	placeJSON
	Reason string `json:"reason"`
}

type regressionLifeJSON struct {
	ID string `json:"id"` // It lasts as long as the run that opened the regression.
	lineJSON
	State    series.RegressionState `json:"state"` // One of the [states](history.md#regressions).
	Target   string                 `json:"target"`
	File     *string                `json:"file"` // It is null for a shift, whose values are effects since the base.
	Function *string                `json:"function"`
	Metric   string                 `json:"metric"` // `status` for a new failure. The next three keys are of the run that opened the regression.
	placeJSON
	Base     placeJSON     `json:"base"`   // The last run without the loss.
	Ended    *placeJSON    `json:"ended"`  // It is null while the regression is open or accepted.
	Before   *float64      `json:"before"` // The value in the base. `after` is that in the run that opened it.
	After    *float64      `json:"after"`
	Present  *float64      `json:"present"` // The latest value, up to the run that ended it.
	Status   *string       `json:"status"`  // How the function fails, if it does.
	Reason   *string       `json:"reason"`
	Accepted *approvalJSON `json:"accepted"`

	Bound        *record.Bound `json:"bound"`         // `ceiling` or `floor` if `after` is only that.
	BeforeBound  *record.Bound `json:"before_bound"`  // The same for `before`.
	PresentBound *record.Bound `json:"present_bound"` // The same for `present`.
}

type approvalJSON struct {
	Reason string `json:"reason"`
	Author string `json:"author"`
	PR     *int   `json:"pr"`
}

func newRegressionsJSON(lists []series.RegressionList) regressionsJSON {
	out := regressionsJSON{Doubts: []doubtJSON{}, Regressions: []regressionLifeJSON{}}
	for _, l := range lists {
		out.Open += l.Counts[series.RegressionOpen]
		out.Total += l.Total()
		out.Stale = out.Stale || l.Stale
		for _, d := range doubtsOf(l) {
			out.Doubts = append(out.Doubts, doubtJSON{lineJSON(l.Line), newPlaceJSON(&d.run), d.reason})
		}
		for _, r := range l.Regressions {
			item := regressionLifeJSON{
				ID: r.ID(), lineJSON: lineJSON(l.Line), State: r.State,
				Target: r.Target, File: nullIfZero(r.File), Function: nullIfZero(r.Function), Metric: r.Metric,
				placeJSON: newPlaceJSON(r.Opened), Base: newPlaceJSON(r.Base), Status: nullIfZero(string(r.Failure)), Reason: nullIfZero(r.Reason),
				Bound: nullIfZero(r.AfterBound), BeforeBound: nullIfZero(r.BeforeBound), PresentBound: nullIfZero(r.PresentBound),
			}
			if r.Ended != nil {
				item.Ended = new(newPlaceJSON(r.Ended))
			}
			if r.Metric != verdict.StatusMetric {
				item.Before, item.After, item.Present = new(r.Before), new(r.After), new(r.Present)
			}
			if a := r.Acceptance; a != nil {
				item.Accepted = &approvalJSON{a.Reason, a.Author, nullIfZero(a.HeadRun.PR)}
			}
			out.Regressions = append(out.Regressions, item)
		}
	}
	return out
}

func regressionsCSV(lists []series.RegressionList) table {
	rows := table{columns: textColumns("id", "series", "corpus", "depth", "state", "target", "file", "function", "metric", "run", "revision", "date",
		"base_run", "ended_run", "ended_revision", "before", "after", "present", "status", "reason", "accepted_reason", "accepted_by",
		"bound", "before_bound", "present_bound")}
	for _, l := range lists {
		for _, r := range l.Regressions {
			var endedRun, endedRevision, before, after, present, reason, author string
			if r.Ended != nil {
				endedRun, endedRevision = fmt.Sprint(r.Ended.ID), r.Ended.Revision
			}
			if r.Metric != verdict.StatusMetric {
				before, after, present = shortestNumber(r.Before), shortestNumber(r.After), shortestNumber(r.Present)
			}
			if r.Acceptance != nil {
				reason, author = r.Acceptance.Reason, r.Acceptance.Author
			}
			rows.add(r.ID(), l.Line.Series, l.Line.Corpus, string(l.Line.Depth), string(r.State), r.Target, r.File, r.Function, r.Metric,
				fmt.Sprint(r.Opened.ID), r.Opened.Revision, formatTime(r.Opened.Date, time.RFC3339), fmt.Sprint(r.Base.ID), endedRun, endedRevision,
				before, after, present, string(r.Failure), r.Reason, reason, author,
				string(r.AfterBound), string(r.BeforeBound), string(r.PresentBound))
		}
	}
	return rows
}
