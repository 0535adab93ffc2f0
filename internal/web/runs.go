package web

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/history"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/reports"
	"github.com/occubench/occubench/store"
)

const runsPerPage = 40

type runsPage struct {
	Runs  runList `json:"runs"`
	Older *string `json:"older"` // the URL of the next page

	Here address `json:"-"`
}

func (runsPage) Title() string { return "Runs" }

// runs pages by id, so that a page stays the same when runs are added.
func (s *server) runs(r *request) (content, error) {
	runs, err := s.db.ListRuns(r.Context(), store.RunQuery{Before: int64(r.positive("before", 0)), Words: r.phrase().words, Limit: runsPerPage + 1})
	p := runsPage{Runs: runs, Here: r.address}
	if len(runs) > runsPerPage {
		p.Runs, p.Older = runs[:runsPerPage], new(r.With("before", id(runs[runsPerPage-1].ID)))
	}
	return p, err
}

// runByID takes no names, which come to mean other runs.
func (s *server) runByID(r *request, text string) (record.RunSummary, error) {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil && n > 0 {
		runs, err := s.db.ListRuns(r.Context(), store.RunQuery{ID: n})
		if err != nil {
			return record.RunSummary{}, err
		}
		if len(runs) == 1 {
			return runs[0], nil
		}
	}
	return record.RunSummary{}, missing("No run has the id %.100q. It may have been pruned.", text)
}

func (s *server) results(r *request, run record.RunSummary) ([]record.Row, error) {
	key := fmt.Sprint("results ", run.ID, run.State, run.OK+run.Failures+run.Skipped)
	return cached(r.Context(), s.cache, key, func() ([]record.Row, int, error) {
		results, err := s.db.Results(r.Context(), run.Run)
		return results.Rows, len(results.Rows), err
	})
}

// rowList is encoded as by bench show.
type rowList record.RunResults

func (l rowList) MarshalJSON() ([]byte, error) {
	return printed(func(w io.Writer) error {
		return reports.WriteResults(w, reports.JSON, record.RunResults(l))
	})
}

type runPage struct {
	Run       oneRun  `json:"run"`
	Pager     pager   `json:"paging"`
	Functions rowList `json:"functions"`

	Here                         address         `json:"-"`
	Metrics                      []engine.Metric `json:"-"`
	Headings                     []heading       `json:"-"`
	StatusChoices, TargetChoices []choice        `json:"-"`

	baseline int64 // of a run that is in no line; the run itself if it has none
}

// FunctionAt is a function's page: its history if the run is part of one, and otherwise what the run made of it.
func (p runPage) FunctionAt(row record.Row) address {
	a := functionAddress(row.Target, row.File, row.Name)
	if p.Run.InSeries() {
		return a.in(p.Run.Line())
	}
	return a.between(p.baseline, p.Run.ID)
}

// baselineOf returns the id of a run's baseline, or its own if it has none.
func (s *server) baselineOf(r *request, run record.Run) (int64, error) {
	base, err := history.Baseline(r.Context(), s.db, run, nil)
	if errors.Is(err, history.ErrNoBaseline) || errors.Is(err, store.ErrHistoryReadOnly) {
		return run.ID, nil
	}
	return base.ID, err
}

func (p runPage) Title() string { return "Run " + id(p.Run.ID) + " " + p.Run.Name }

func (s *server) run(r *request) (content, error) {
	run, err := s.runByID(r, r.raw.PathValue("run"))
	if err != nil {
		return nil, err
	}
	rows, err := s.results(r, run)
	if err != nil {
		return nil, err
	}
	statuses := []string{""}
	for _, status := range engine.Statuses() {
		statuses = append(statuses, string(status))
	}
	status, selected, phrase := r.oneOf("status", statuses...), selectedBy(r.Get("target")), r.phrase()
	var chosen []*record.Row
	counts := map[string]int{}
	for i := range rows {
		if row := &rows[i]; selected(row.Target) && phrase.matches(row.File, row.Name) {
			counts[""]++
			counts[string(row.Status)]++
			if status == "" || string(row.Status) == status {
				chosen = append(chosen, row)
			}
		}
	}
	p := runPage{Run: oneRun{run}, Here: r.address, TargetChoices: r.targetChoices(run.Targets), StatusChoices: r.counted("status", status, statuses, counts)}
	columns := []column[record.Row]{
		textColumn("target", func(row *record.Row) string { return row.Target }),
		textColumn("file", func(row *record.Row) string { return row.File }),
		textColumn("function", func(row *record.Row) string { return row.Name }),
	}
	for _, m := range allMetrics {
		c := numberColumn(m.String(), m.Info().Direction != engine.HigherIsBetter, func(row *record.Row) (int64, bool) { return row.Values.Get(m) })
		c.hidden = !slices.ContainsFunc(chosen, c.known)
		if !c.hidden {
			p.Metrics = append(p.Metrics, m)
		}
		columns = append(columns, c)
	}
	p.Functions.Run = run.Run
	p.Functions.Rows, p.Headings, p.Pager = arrange(r, chosen, columns)
	if !run.InSeries() {
		p.baseline, err = s.baselineOf(r, run.Run)
	}
	return p, err
}

// counted is choices with their counts, without those that would show nothing.
func (a address) counted(key, chosen string, values []string, counts map[string]int) (kept []choice) {
	for i, c := range a.choices(key, chosen, values...) {
		c.Count = new(counts[values[i]])
		if c.Chosen || *c.Count > 0 {
			kept = append(kept, c)
		}
	}
	return kept
}
