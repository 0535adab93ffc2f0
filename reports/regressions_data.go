package reports

import (
	"crypto/sha256"
	"fmt"
	"time"

	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/series"
	"github.com/occubench/occubench/internal/verdict"
)

// RegressionList is some of the regressions of one line, those of the newest run first.
type RegressionList struct {
	Line        record.Line
	Latest      record.RunSummary // the line's last run, which may be of a revision that does not build
	Regressions []series.Regression
	Counts      map[series.RegressionState]int // of all that were selected, on any page
	Stale       bool                           // the line has runs or acceptances that are not reflected here
}

// Total counts all that were selected, on any page.
func (l RegressionList) Total() (total int) {
	for _, n := range l.Counts {
		total += n
	}
	return total
}

// RegressionID names a regression for as long as the run that opened it is kept.
func RegressionID(r series.Regression) string {
	digest := sha256.Sum256(fmt.Appendf(nil, "%d %q %q %q %q", r.Opened.ID, r.Target, r.File, r.Function, r.Metric))
	return fmt.Sprintf("%x", digest[:6])
}

type regressionsJSON struct {
	Open        int                  `json:"open"`
	Total       int                  `json:"total"`
	Stale       bool                 `json:"stale"`
	Regressions []regressionLifeJSON `json:"regressions"`
}

type regressionLifeJSON struct {
	ID string `json:"id"`
	lineJSON
	State    series.RegressionState `json:"state"`
	Target   string                 `json:"target"`
	File     *string                `json:"file"`
	Function *string                `json:"function"`
	Metric   string                 `json:"metric"`
	placeJSON
	Base     placeJSON     `json:"base"`
	Ended    *placeJSON    `json:"ended"`
	Before   *float64      `json:"before"`
	After    *float64      `json:"after"`
	Present  *float64      `json:"present"`
	Status   *string       `json:"status"`
	Reason   *string       `json:"reason"`
	Accepted *approvalJSON `json:"accepted"`
}

type approvalJSON struct {
	Reason string `json:"reason"`
	Author string `json:"author"`
	PR     *int   `json:"pr"`
}

func newRegressionsJSON(lists []RegressionList) regressionsJSON {
	out := regressionsJSON{Regressions: []regressionLifeJSON{}}
	for _, l := range lists {
		out.Open, out.Total, out.Stale = out.Open+l.Counts[series.RegressionOpen], out.Total+l.Total(), out.Stale || l.Stale
		for _, r := range l.Regressions {
			item := regressionLifeJSON{
				ID: RegressionID(r), lineJSON: lineJSON(l.Line), State: r.State,
				Target: r.Target, File: nullIfZero(r.File), Function: nullIfZero(r.Function), Metric: r.Metric,
				placeJSON: newPlaceJSON(r.Opened), Base: newPlaceJSON(r.Base), Status: nullIfZero(string(r.Failure)), Reason: nullIfZero(r.Reason),
			}
			if r.Ended != nil {
				item.Ended = new(newPlaceJSON(r.Ended))
			}
			if r.Metric != verdict.StatusMetric {
				item.Before, item.After, item.Present = new(r.Before), new(r.After), new(r.Present)
			}
			if a := r.Acceptance; a != nil {
				item.Accepted = &approvalJSON{a.Reason, a.Author, nullIfZero(a.PR)}
			}
			out.Regressions = append(out.Regressions, item)
		}
	}
	return out
}

func regressionsCSV(lists []RegressionList) table {
	rows := table{columns: textColumns("id", "series", "corpus", "depth", "state", "target", "file", "function", "metric", "run", "revision", "date",
		"base_run", "ended_run", "ended_revision", "before", "after", "present", "status", "reason", "accepted_reason", "accepted_by")}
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
			rows.add(RegressionID(r), l.Line.Series, l.Line.Corpus, string(l.Line.Depth), string(r.State), r.Target, r.File, r.Function, r.Metric,
				fmt.Sprint(r.Opened.ID), r.Opened.Revision, formatTime(r.Opened.Date, time.RFC3339), fmt.Sprint(r.Base.ID), endedRun, endedRevision,
				before, after, present, string(r.Failure), r.Reason, reason, author)
		}
	}
	return rows
}
