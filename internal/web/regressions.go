package web

import (
	"io"
	"math"
	"slices"

	"github.com/occubench/occubench/internal/history"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/series"
	"github.com/occubench/occubench/internal/verdict"
	"github.com/occubench/occubench/reports"
)

// regressionList is encoded as by bench regressions.
type regressionList struct {
	series.RegressionList
	Groups []regressionGroup
}

// regressionGroup holds what one run opened.
type regressionGroup struct {
	Line        record.Line
	Regressions []series.Regression
	Total       int    // on any page
	Link        string // to all of them
}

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

func groupRegressions(line record.Line, list []series.Regression) (groups []regressionGroup) {
	for i, r := range list {
		if i == 0 || r.Opened.ID != list[i-1].Opened.ID {
			groups = append(groups, regressionGroup{Line: line})
		}
		g := &groups[len(groups)-1]
		g.Regressions = append(g.Regressions, r)
		g.Total++
	}
	return groups
}

func (s *server) listRegressions(r *request, q history.RegressionQuery) (regressionList, error) {
	found, err := history.Regressions(r.Context(), s.db, q)
	if err != nil {
		return regressionList{}, err
	}
	l := regressionList{found, groupRegressions(q.Line, found.Regressions)}
	for i := range l.Groups {
		g, whole := &l.Groups[i], q
		whole.OpenedBy, whole.Offset = g.Regressions[0].Opened.ID, math.MaxInt32 // only the counts
		g.Link = regressionsAddress(whole).String()
		if i == 0 && q.Offset > 0 || i == len(l.Groups)-1 && q.Offset+q.Limit < found.Total() {
			counted, err := history.Regressions(r.Context(), s.db, whole)
			if err != nil {
				return l, err
			}
			g.Total = counted.Total()
		}
	}
	return l, nil
}

const anyState = "all"

func regressionsAddress(q history.RegressionQuery) address {
	a := at("/regressions", "target", q.Target, "state", string(q.State)).in(q.Line)
	if q.State == "" {
		a = a.and("state", anyState)
	}
	if q.OpenedBy != 0 {
		a = a.and("run", id(q.OpenedBy))
	}
	return a
}

type regressionsPage struct {
	Lines []lineRegressions `json:"series"`

	Here                        address  `json:"-"`
	StateChoices, TargetChoices []choice `json:"-"`
}

func (regressionsPage) Title() string { return "Regressions" }

type lineRegressions struct {
	lineName
	Pager pager           `json:"paging"`
	List  *regressionList `json:"list"` // nil if the line's history was never derived
}

func (s *server) regressions(r *request) (content, error) {
	summaries, err := s.summaries(r, r.line())
	if err != nil {
		return nil, err
	}
	var states, targets []string
	for _, state := range series.RegressionStates() {
		states = append(states, string(state))
	}
	states = append(states, anyState)
	state := r.oneOf("state", states...)
	q := history.RegressionQuery{Target: r.Get("target"), OpenedBy: int64(r.positive("run", 0)), Offset: (r.positive("page", 1) - 1) * pageSize, Limit: pageSize}
	if state != anyState {
		q.State = series.RegressionState(state)
	}
	p, counts := regressionsPage{Lines: []lineRegressions{}, Here: r.address}, map[string]int{}
	for _, summary := range summaries {
		targets = append(targets, summary.Targets...)
		q.Line = summary.Line
		l := lineRegressions{lineName: lineName(q.Line)}
		if summary.Runs > 0 {
			if q.Target != "" && !slices.Contains(summary.Targets, q.Target) {
				continue
			}
			list, err := s.listRegressions(r, q)
			if err != nil {
				return nil, err
			}
			l.List, l.Pager = &list, r.pager(list.Total())
			l.Pager.here = r.in(q.Line) // each line is paged on its own
			if err := s.countStates(r, q, counts); err != nil {
				return nil, err
			}
		}
		p.Lines = append(p.Lines, l)
	}
	if q.Target != "" && len(p.Lines) == 0 {
		return nil, missing("No series here has results for %.100q.", q.Target)
	}
	slices.Sort(targets)
	p.StateChoices, p.TargetChoices = r.choices("state", state, states...), r.targetChoices(slices.Compact(targets))
	for i, state := range states {
		p.StateChoices[i].Count = new(counts[state])
	}
	return p, nil
}

// countStates adds what a query would find in each state.
func (s *server) countStates(r *request, q history.RegressionQuery, counts map[string]int) error {
	q.State, q.Offset = "", math.MaxInt32
	all, err := history.Regressions(r.Context(), s.db, q)
	for state, n := range all.Counts {
		counts[string(state)] += n
		counts[anyState] += n
	}
	return err
}
