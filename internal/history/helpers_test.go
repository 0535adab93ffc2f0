package history_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/history"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/series"
	"github.com/occubench/occubench/internal/testenv/testdb"
	"github.com/occubench/occubench/internal/testenv/testrows"
	"github.com/occubench/occubench/internal/verdict"
	"github.com/occubench/occubench/store"
)

func TestMain(m *testing.M) { os.Exit(testdb.Run(m)) }

const target = testrows.Target

var parseRows = testrows.Parse

// Tests share one database, each with series of its own.
var shared struct {
	sync.Once
	url    string
	series int
}

// fixture is one line.
type fixture struct {
	testing.TB
	db     *store.Store
	url    string
	line   record.Line
	rules  verdict.Rules
	nights int
}

func newFixture(t testing.TB) *fixture {
	shared.Do(func() { shared.url = testdb.URL(t) })
	db, err := store.Open(t.Context(), store.Config{URL: shared.url})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	return (&fixture{TB: t, db: db, url: shared.url}).another()
}

func (f *fixture) another() *fixture {
	shared.series++
	return &fixture{TB: f.TB, db: f.db, url: f.url, rules: f.rules, line: record.Line{Series: fmt.Sprint("s", shared.series), Corpus: "c", Depth: engine.Full}}
}

func (f *fixture) check(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

// run labels the run of a night.
func (f *fixture) run(night int) record.Run {
	return record.Run{
		Series: f.line.Series, Corpus: f.line.Corpus, Depth: f.line.Depth,
		Revision: fmt.Sprint("r", night), Date: time.Date(2025, 1, night, 0, 0, 0, 0, time.UTC),
	}
}

// store adds a run without updating the history.
func (f *fixture) store(run record.Run, rows []record.Row) record.Run {
	f.Helper()
	if run.Unbuilt {
		recording, err := f.db.Begin(f.Context(), run, store.Plan{}, nil)
		f.check(err)
		summary, err := recording.End(f.Context(), record.Aborted, "it does not build")
		f.check(err)
		return summary.Run
	}
	run, err := f.db.Import(f.Context(), record.RunResults{Run: run, Rows: rows})
	f.check(err)
	return run
}

func (f *fixture) update() {
	f.Helper()
	_, err := history.Update(f.Context(), f.db, f.line, settings(f.rules))
	f.check(err)
}

func settings(rules verdict.Rules) history.Settings {
	return history.Settings{Rules: rules, MinCoverage: verdict.DefaultMinCoverage, Folder: "/project", File: "bench.toml"}
}

func (f *fixture) next() record.Run {
	f.nights++
	return f.run(f.nights)
}

// add stores a night for each list of words, or for "unbuilt", and updates after each.
func (f *fixture) add(nights ...string) (runs []record.Run) {
	f.Helper()
	for _, words := range nights {
		run := f.next()
		run.Unbuilt = words == "unbuilt"
		runs = append(runs, f.store(run, parseRows(words)))
		f.update()
	}
	return runs
}

// accept does as bench accept does.
func (f *fixture) accept(base, head record.Run) {
	f.Helper()
	before, after, err := f.db.ResultsPair(f.Context(), base, head)
	f.check(err)
	comparison, err := verdict.Compare(before, after, verdict.Options{Rules: f.rules})
	f.check(err)
	list := comparison.Outstanding()
	for i := range list {
		list[i].Reason, list[i].Author = "intended", "someone"
	}
	f.check(f.db.Accept(f.Context(), list))
}

// prune deletes a run.
func (f *fixture) prune(run record.Run) {
	testdb.Exec(f, f.url, fmt.Sprintf("DELETE FROM runs WHERE id = %d", run.ID))
}

func (f *fixture) trend(q history.TrendQuery) *series.Trend {
	f.Helper()
	q.Line = f.line
	trend, err := history.Trend(f.Context(), f.db, q)
	f.check(err)
	return trend
}

// describeTrend writes the values, and after a bar the steps.
func describeTrend(trend *series.Trend) string {
	var words []string
	for _, p := range trend.Points {
		if p.Known() {
			words = append(words, fmt.Sprintf("%.5g", p.Value))
		} else {
			words = append(words, p.Status)
		}
	}
	words = append(words, "|")
	for _, c := range trend.Changes {
		words = append(words, fmt.Sprintf("%s:%.5g>%.5g", c.Run.Revision, c.Before, c.After))
	}
	return strings.Join(words, " ")
}

func (f *fixture) regressions(q history.RegressionQuery) series.RegressionList {
	f.Helper()
	q.Line = f.line
	list, err := history.Regressions(f.Context(), f.db, q)
	f.check(err)
	return list
}

// describeRegressions writes them oldest first.
func describeRegressions(list []series.Regression) string {
	var lines []string
	for _, r := range slices.Backward(list) {
		line := fmt.Sprintf("%s:%s %s>%s ", strings.TrimSuffix(r.File, ".ll"), r.Function, r.Base.Revision, r.Opened.Revision)
		if r.Metric == verdict.StatusMetric {
			line += string(r.Failure)
		} else {
			line += fmt.Sprintf("%.3g>%.3g>%.3g", r.Before, r.After, r.Present)
		}
		if line += " " + string(r.State); r.Ended != nil {
			line += " " + r.Ended.Revision
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "; ")
}

func (f *fixture) wantTrend(q history.TrendQuery, want string) {
	f.Helper()
	if got := describeTrend(f.trend(q)); got != want {
		f.Errorf("the trend of %+v is\n%s\nwant\n%s", q, got, want)
	}
}

func (f *fixture) wantRegressions(want string) {
	f.Helper()
	if got := describeRegressions(f.regressions(history.RegressionQuery{}).Regressions); got != want {
		f.Errorf("the regressions are\n%s\nwant\n%s", got, want)
	}
}
