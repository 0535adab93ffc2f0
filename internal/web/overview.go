package web

import (
	"slices"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/history"
	"github.com/occubench/occubench/internal/series"
	"github.com/occubench/occubench/store"
)

const overviewPoints, overviewRegressions, overviewRuns = 30, 8, 8

var overviewMetrics = []engine.Metric{engine.Occupancy, engine.VGPRs, engine.VGPRSpills}

type overview struct {
	Lines []lineOverview `json:"series"`
	Runs  runList        `json:"latest_runs"`
}

func (overview) Title() string { return "Overview" }

// lineOverview has only its name if the line's history was never derived.
type lineOverview struct {
	lineName
	Stale       bool             `json:"stale"`
	Runs        *int             `json:"runs"`
	Latest      *oneRun          `json:"latest"`
	Targets     []targetOverview `json:"targets"`
	Regressions *regressionList  `json:"open_regressions"`
}

// badNight is a run that is broken or does not build.
type badNight struct {
	series.TrendPoint
	Targets []string // on which it is broken
}

// BadNights lists those among the runs that are charted, newest first.
func (o lineOverview) BadNights() (nights []badNight) {
	for _, t := range o.Targets {
		for _, p := range t.Trends[0].Points {
			if p.Status != series.BrokenPoint && p.Status != series.UnbuiltPoint {
				continue
			}
			i := slices.IndexFunc(nights, func(n badNight) bool { return n.Position == p.Position })
			if i < 0 {
				i = len(nights)
				nights = append(nights, badNight{TrendPoint: series.TrendPoint{Run: p.Run, Status: p.Status, Position: p.Position}})
			}
			if p.Status == series.BrokenPoint {
				nights[i].Targets = append(nights[i].Targets, t.Target)
				nights[i].Health.Failing += p.Health.Failing
				nights[i].Health.Working += p.Health.Working
			}
		}
	}
	slices.SortFunc(nights, func(a, b badNight) int { return b.Position - a.Position })
	return nights
}

type targetOverview struct {
	Target string  `json:"target"`
	Open   int     `json:"open"`
	Trends []trend `json:"trends"`
}

func (s *server) overview(r *request) (content, error) {
	summaries, err := history.Summaries(r.Context(), s.db)
	if err != nil {
		return nil, err
	}
	o := overview{Lines: make([]lineOverview, len(summaries))}
	for i, summary := range summaries {
		if o.Lines[i], err = s.lineOverview(r, summary); err != nil {
			return nil, err
		}
	}
	o.Runs, err = s.db.ListRuns(r.Context(), store.RunQuery{Limit: overviewRuns})
	return o, err
}

func (s *server) lineOverview(r *request, summary history.Summary) (lineOverview, error) {
	o := lineOverview{lineName: lineName(summary.Line), Stale: summary.Stale, Targets: []targetOverview{}}
	if summary.Runs == 0 {
		return o, nil
	}
	o.Runs, o.Latest = &summary.Runs, &oneRun{summary.Latest}
	for _, target := range summary.Targets {
		t := targetOverview{Target: target, Open: summary.Counts[target][series.RegressionOpen]}
		for _, m := range overviewMetrics {
			found, err := history.Trend(r.Context(), s.db, history.TrendQuery{Line: summary.Line, Target: target, Metric: m, Last: overviewPoints})
			if err != nil {
				return o, err
			}
			t.Trends = append(t.Trends, corpusTrend(found))
		}
		o.Targets = append(o.Targets, t)
	}
	list, err := s.listRegressions(r, history.RegressionQuery{Line: summary.Line, State: series.RegressionOpen, Limit: overviewRegressions}, at("/regressions"))
	o.Regressions = &list
	return o, err
}
