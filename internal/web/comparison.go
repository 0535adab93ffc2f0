package web

import (
	"encoding/json"
	"fmt"
	"html/template"
	"io"
	"net/http"
	"slices"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/history"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/review"
	"github.com/occubench/occubench/internal/verdict"
	"github.com/occubench/occubench/reports"
)

// judged is what is kept of a comparison.
type judged struct {
	reports.ComparisonView
	report []byte // as by bench compare --format json
}

type comparisonPage struct {
	Report    json.RawMessage          `json:"report"`
	Pager     pager                    `json:"paging"`
	Functions []reports.FunctionChange `json:"functions"`

	Here                                      address                `json:"-"`
	Base, Head                                record.Run             `json:"-"`
	View                                      reports.ComparisonView `json:"-"`
	Overview, Details                         template.HTML          `json:"-"`
	Metrics                                   []string               `json:"-"`
	Headings                                  []heading              `json:"-"`
	ShowChoices, TargetChoices, MetricChoices []choice               `json:"-"`
}

func (p comparisonPage) Title() string {
	return fmt.Sprintf("%s → %s · %s", reports.RevisionLabel(p.Base), reports.RevisionLabel(p.Head), p.View.Verdict)
}

// Cells has an entry for each of the page's metrics, which is nil if it did not change.
func (p comparisonPage) Cells(f reports.FunctionChange) []*reports.MetricChange {
	cells := make([]*reports.MetricChange, len(p.Metrics))
	for i, name := range p.Metrics {
		cells[i] = changeOf(&f, name)
	}
	return cells
}

func changeOf(f *reports.FunctionChange, metric string) *reports.MetricChange {
	for i := range f.Metrics {
		if f.Metrics[i].Metric == metric {
			return &f.Metrics[i]
		}
	}
	return nil
}

// comparablePair returns two runs by their ids, or says why they cannot be compared.
func (s *server) comparablePair(r *request, baseID, headID string) (base, head record.Run, err error) {
	var runs [2]record.Run
	for i, text := range []string{baseID, headID} {
		run, err := s.runByID(r, text)
		runs[i] = run.Run
		switch {
		case err != nil:
			return base, head, err
		case run.Unbuilt:
			return base, head, problem{http.StatusConflict, fmt.Sprintf("Run %d is of a revision that does not build, so it has nothing to compare.", run.ID)}
		case run.State != record.Finished:
			return base, head, problem{http.StatusConflict, fmt.Sprintf("Run %d has not finished (its state is %s). Only finished runs can be compared.", run.ID, run.State)}
		}
	}
	base, head = runs[0], runs[1]
	if base.Depth != head.Depth {
		err = problem{http.StatusConflict, fmt.Sprintf("Run %d has the depth %s and run %d has %s, so their figures mean different things.", base.ID, base.Depth, head.ID, head.Depth)}
	}
	return base, head, err
}

func (s *server) judge(r *request, base, head record.Run) (judged, error) {
	// A finished run never changes, but its series and what is accepted do.
	pair := review.Pair{Base: record.Baseline{Run: base}, Head: head}
	background, err := review.LoadBackground(r.Context(), s.db, pair, s.Judging.Rules)
	if err != nil {
		return judged{}, err
	}
	// The page for a run and its baseline has the address of any other pair, and must give the verdict of bench compare HEAD.
	if found, err := history.Baseline(r.Context(), s.db, head, nil); err == nil && found.ID == base.ID {
		pair.Base, pair.Found = found, true
	}
	key := fmt.Sprintf("comparison %d %d %s", base.ID, head.ID, background.Digest())
	return cached(r.Context(), s.cache, key, func() (j judged, rows int, err error) {
		report := review.Report(r.Context(), s.db, []review.Pair{pair}, s.Judging, false)
		j.ComparisonView, err = report.View()
		if err == nil {
			j.report, err = printed(func(w io.Writer) error { return reports.WriteReport(w, reports.JSON, report, true) })
		}
		return j, 2 * len(j.Functions), err
	})
}

func (s *server) comparison(r *request) (content, error) {
	base, head, err := s.comparablePair(r, r.raw.PathValue("base"), r.raw.PathValue("head"))
	if err != nil {
		return nil, err
	}
	j, err := s.judge(r, base, head)
	if err != nil {
		return nil, err
	}
	r.anchor = "#changes" // sorting and filtering come back to the table
	p := comparisonPage{
		Report: j.report, Here: r.address, Base: base, Head: head, View: j.ComparisonView,
		Overview: template.HTML(j.Overview), Details: template.HTML(j.Details), TargetChoices: r.targetChoices(head.Targets),
	}
	chosen := p.filter(r, j.Functions)
	columns := []column[reports.FunctionChange]{
		textColumn("target", func(f *reports.FunctionChange) string { return f.Target }),
		textColumn("file", func(f *reports.FunctionChange) string { return f.File }),
		textColumn("function", func(f *reports.FunctionChange) string { return f.Function }),
	}
	for _, m := range engine.ExactMetrics() {
		c := numberColumn(m.String(), m.Info().Direction != engine.HigherIsBetter, func(f *reports.FunctionChange) (int64, bool) {
			if change := changeOf(f, m.String()); change != nil {
				return change.Head - change.Base, true
			}
			return 0, false
		})
		c.hidden = !slices.ContainsFunc(chosen, c.known)
		if !c.hidden {
			p.Metrics = append(p.Metrics, m.String())
		}
		columns = append(columns, c)
	}
	p.Functions, p.Headings, p.Pager = arrange(r, chosen, columns)
	return p, nil
}

// changeMetrics is what a list of changes can be narrowed to. The first is all of them.
var changeMetrics = append([]string{"", verdict.StatusMetric}, metricNames(engine.ExactMetrics())...)

// filter also counts what each choice of a judgement or a metric would leave.
func (p *comparisonPage) filter(r *request, all []reports.FunctionChange) (chosen []*reports.FunctionChange) {
	judgements := []string{"", "regression", "accepted", "improvement", "ignored", "neither"}
	show, metric, selected, phrase := r.oneOf("show", judgements...), r.oneOf("metric", changeMetrics...), selectedBy(r.Get("target")), r.phrase()
	byJudgement, byMetric := map[string]int{}, map[string]int{}
	for i := range all {
		f := &all[i]
		if !selected(f.Target) || !phrase.matches(f.File, f.Function) {
			continue
		}
		statusChanged := f.BaseStatus != f.HeadStatus
		shown := show == "" || slices.Contains(f.Judgements, show)
		moved := metric == "" || metric == verdict.StatusMetric && statusChanged || changeOf(f, metric) != nil
		if moved {
			byJudgement[""]++
			for _, j := range f.Judgements {
				byJudgement[j]++
			}
		}
		if shown {
			byMetric[""]++
			if statusChanged {
				byMetric[verdict.StatusMetric]++
			}
			for _, change := range f.Metrics {
				byMetric[change.Metric]++
			}
		}
		if shown && moved {
			chosen = append(chosen, f)
		}
	}
	p.ShowChoices, p.MetricChoices = r.counted("show", show, judgements, byJudgement), r.counted("metric", metric, changeMetrics, byMetric)
	return chosen
}
