package web

import (
	"cmp"
	"io"
	"math"
	"slices"

	"github.com/occubench/occubench/internal/history"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/series"
	"github.com/occubench/occubench/internal/verdict"
	"github.com/occubench/occubench/reports"
	"github.com/occubench/occubench/store"
)

// regressionList is encoded as by bench regressions.
type regressionList struct {
	series.RegressionList
	Groups []regressionGroup
	Sorted bool // not by run, so there is one group, and each row names its run
}

// regressionGroup holds what one run opened.
type regressionGroup struct {
	Line  record.Line
	Rows  []regressionRow
	Total int    // on any page
	Link  string // to all of them
}

// regressionRow is one regression, or all the new failures of a run that has many.
type regressionRow struct {
	series.Regression
	Folded *series.MassFailure
	Link   string // to the failures that are folded
}

// foldFrom is how many new failures of one run are listed as one line, so that a crashed night hides nothing else.
const foldFrom = 6

func (l regressionList) MarshalJSON() ([]byte, error) {
	return printed(func(w io.Writer) error {
		return reports.WriteRegressions(w, reports.JSON, []series.RegressionList{l.RegressionList}, true)
	})
}

// Doubted says why the line cannot pass, if there is a reason besides its regressions.
func (l regressionList) Doubted() string { return reports.DescribeDoubts(l.RegressionList) }

// Notes explains the signs before its values.
func (l regressionList) Notes() []string { return reports.RegressionNotes(l.RegressionList) }

// Tone is the class that colours the line's outcome.
func (l regressionList) Tone() string {
	switch l.Outcome() {
	case verdict.Pass:
		return "good"
	case verdict.Fail:
		return "bad"
	}
	return "caution"
}

func (s *server) listRegressions(r *request, q history.RegressionQuery, here address) (regressionList, error) {
	// A script wants every regression, and so does a reader who has opened a folded line.
	if !r.wantsJSON && (q.OpenedBy == 0 || q.Metric != verdict.StatusMetric) {
		q.FoldFrom = foldFrom
	}
	found, err := history.Regressions(r.Context(), s.db, q)
	if err != nil {
		return regressionList{}, err
	}
	l := regressionList{RegressionList: found, Sorted: q.Order != store.NewestFirst}
	for i, regression := range found.Regressions {
		ofRun := here.in(q.Line).and("page", "", "run", id(regression.Opened.ID))
		if i == 0 || !l.Sorted && regression.Opened.ID != found.Regressions[i-1].Opened.ID {
			l.Groups = append(l.Groups, regressionGroup{Line: q.Line, Link: ofRun.String()})
		}
		row, count := regressionRow{Regression: regression}, 1
		if failures, folded := found.Folded[regression.Opened.ID]; folded && regression.Metric == verdict.StatusMetric {
			row.Folded, row.Link = &failures, ofRun.With("metric", verdict.StatusMetric)
			count = failures.Total
		}
		g := &l.Groups[len(l.Groups)-1]
		g.Rows = append(g.Rows, row)
		g.Total += count
	}
	for i := range l.Groups {
		mayBeCut := i == 0 && q.Offset > 0 || i == len(l.Groups)-1 && q.Offset+q.Limit < found.Rows()
		if !mayBeCut || l.Sorted {
			continue
		}
		whole := q
		whole.OpenedBy = l.Groups[i].Rows[0].Opened.ID
		counted, err := s.countRegressions(r, whole)
		if err != nil {
			return l, err
		}
		l.Groups[i].Total = counted.Total()
	}
	return l, nil
}

// countRegressions returns a list that has only its counts.
func (s *server) countRegressions(r *request, q history.RegressionQuery) (series.RegressionList, error) {
	q.Offset, q.FoldFrom = math.MaxInt32, 0
	return history.Regressions(r.Context(), s.db, q)
}

const anyState = "all"

type regressionsPage struct {
	Lines []lineRegressions `json:"series"`

	Here                                                    address  `json:"-"`
	StateChoices, TargetChoices, MetricChoices, SortChoices []choice `json:"-"`
}

func (regressionsPage) Title() string { return "Regressions" }

type lineRegressions struct {
	lineName
	Pager pager           `json:"paging"`
	List  *regressionList `json:"list"` // nil if the line's history was never derived
}

var regressionOrders = []string{"newest", string(store.WorstFirst), string(store.ByTarget), string(store.ByFile), string(store.ByFunction)}

func regressionStates() (states []string) {
	for _, state := range series.RegressionStates() {
		states = append(states, string(state))
	}
	return append(states, anyState)
}

// regressionQuery reads all but the line.
func (r *request) regressionQuery() history.RegressionQuery {
	q := history.RegressionQuery{
		OpenedBy: int64(r.positive("run", 0)), Metric: r.oneOf("metric", changeMetrics...),
		Offset: (r.positive("page", 1) - 1) * pageSize, Limit: pageSize,
	}
	if state := r.oneOf("state", regressionStates()...); state != anyState {
		q.State = series.RegressionState(state)
	}
	if order := r.oneOf("sort", regressionOrders...); order != regressionOrders[0] {
		q.Order = store.RegressionOrder(order)
	}
	if target := r.Get("target"); target != "" {
		q.Targets = []string{target}
	}
	if phrase := r.phrase(); len(phrase.words) > 0 {
		q.Matches = phrase.matches
	}
	return q
}

func (s *server) regressions(r *request) (content, error) {
	summaries, err := s.summaries(r, r.line())
	if err != nil {
		return nil, err
	}
	q := r.regressionQuery()
	p := regressionsPage{Lines: []lineRegressions{}, Here: r.address}
	var targets []string
	byState, regressed := map[string]int{}, map[string]bool{"": true, q.Metric: true}
	for _, summary := range summaries {
		targets = append(targets, summary.Targets...)
		q.Line = summary.Line
		if summary.Runs == 0 {
			p.Lines = append(p.Lines, lineRegressions{lineName: lineName(q.Line)})
			continue
		}
		if len(q.Targets) > 0 && !slices.ContainsFunc(summary.Targets, selectedBy(r.Get("target"))) {
			continue
		}
		list, err := s.listRegressions(r, q, r.address)
		if err != nil {
			return nil, err
		}
		l := lineRegressions{lineName: lineName(q.Line), List: &list, Pager: r.pager(list.Rows())}
		l.Pager.here = r.in(q.Line) // each line is paged on its own
		p.Lines = append(p.Lines, l)
		if err := s.tallyChoices(r, q, byState, regressed); err != nil {
			return nil, err
		}
	}
	if len(q.Targets) > 0 && len(p.Lines) == 0 {
		return nil, missing("No series here has results for %.100q.", r.Get("target"))
	}
	slices.Sort(targets)
	p.TargetChoices = r.targetChoices(slices.Compact(targets))
	p.SortChoices = r.choices("sort", r.oneOf("sort", regressionOrders...), regressionOrders...)
	p.MetricChoices = r.choices("metric", q.Metric, slices.DeleteFunc(slices.Clone(changeMetrics), func(m string) bool { return !regressed[m] })...)
	p.StateChoices = r.choices("state", cmp.Or(string(q.State), anyState), regressionStates()...)
	for i, state := range regressionStates() {
		p.StateChoices[i].Count = new(byState[state])
	}
	return p, nil
}

// tallyChoices adds what a query would find in each state, and the metrics that its line has regressions in.
func (s *server) tallyChoices(r *request, q history.RegressionQuery, byState map[string]int, regressed map[string]bool) error {
	q.State = ""
	all, err := s.countRegressions(r, q)
	if err != nil {
		return err
	}
	for state, n := range all.Counts {
		byState[string(state)] += n
		byState[anyState] += n
	}
	metrics, err := history.RegressedMetrics(r.Context(), s.db, q.Line)
	for _, m := range metrics {
		regressed[m] = true
	}
	return err
}
