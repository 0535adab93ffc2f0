package web

import (
	"cmp"
	"slices"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/history"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/series"
)

var allMetrics = slices.Concat(engine.ExactMetrics(), engine.NoisyMetrics())

func metricNames(metrics []engine.Metric) (names []string) {
	for _, m := range metrics {
		names = append(names, m.String())
	}
	return names
}

type seriesPage struct {
	Trend   trend    `json:"trend"`
	Targets []string `json:"targets"`
	Open    int      `json:"open"` // regressions of the target

	TargetChoices, MetricChoices, WindowChoices []choice `json:"-"`
}

func (p seriesPage) Title() string { return p.Trend.Line.Series + " · " + p.Trend.Caption() }

// summaries returns the lines that have the fields which are set in want.
func (s *server) summaries(r *request, want record.Line) ([]history.Summary, error) {
	all, err := history.Summaries(r.Context(), s.db)
	found := slices.DeleteFunc(all, func(s history.Summary) bool {
		return s.Line != record.Line{Series: cmp.Or(want.Series, s.Line.Series), Corpus: cmp.Or(want.Corpus, s.Line.Corpus), Depth: cmp.Or(want.Depth, s.Line.Depth)}
	})
	if err == nil && len(found) == 0 && want != (record.Line{}) {
		err = missing("There is no history for this series, corpus and depth. The overview lists what there is.")
	}
	return found, err
}

func (s *server) series(r *request) (content, error) {
	found, err := s.summaries(r, r.line())
	switch {
	case err != nil:
		return nil, err
	case len(found) != 1:
		return nil, redirect{at("/")}
	}
	summary := found[0]
	p := seriesPage{Targets: summary.Targets}
	q := history.TrendQuery{Line: summary.Line, Target: r.Get("target")}
	if len(p.Targets) > 0 {
		selected := slices.IndexFunc(p.Targets, selectedBy(q.Target))
		if selected < 0 {
			return nil, missing("This series has no results for %.100q, only for %s.", q.Target, strings.Join(p.Targets, ", "))
		}
		if !slices.Contains(p.Targets, q.Target) {
			q.Target = p.Targets[selected]
		}
	}
	q.Metric, _ = engine.MetricNamed(r.oneOf("metric", metricNames(allMetrics)...))
	q.Last, p.WindowChoices = r.window()
	t, err := history.Trend(r.Context(), s.db, q)
	if err != nil {
		return nil, err
	}
	p.Trend, p.Open = corpusTrend(t), summary.Counts[q.Target][series.RegressionOpen]
	p.TargetChoices, p.MetricChoices = r.choices("target", q.Target, p.Targets...), r.choices("metric", q.Metric.String(), metricNames(allMetrics)...)
	return p, nil
}
