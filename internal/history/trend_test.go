package history_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/occubench/occubench/internal/history"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/series"
	"github.com/occubench/occubench/internal/verdict"
	"github.com/occubench/occubench/store"
)

// on moves the rows of some words to a target.
func on(target, words string) []record.Row {
	rows := parseRows(words)
	for i := range rows {
		rows[i].Target = target
	}
	return rows
}

func TestAStepStartsBeforeABrokenNightInEveryWindow(t *testing.T) {
	f := newFixture(t)
	f.add("a=8 b=8 c=8", "a=8 b=8 c=8", "a=8 b=crashed c=crashed", "a=8 b=8 c=5")
	for _, q := range []history.TrendQuery{{}, {Function: "*"}} {
		q.Last = 1
		f.wantTrend(q, "7 | r4:8>7")
		q.Last, q.Since = 0, f.run(3).Date
		f.wantTrend(q, "broken 7 | r4:8>7")
		trend := f.trend(q)
		if health, base := trend.Points[0].Health, trend.Changes[0].Base.Revision; health != (series.Health{Working: 1, Failing: 2}) || base != "r2" {
			t.Errorf("the broken night has %+v, and the step starts at %s", health, base)
		}
	}
	if _, err := history.Trend(t.Context(), f.db, history.TrendQuery{Line: f.line, Since: f.run(5).Date}); !errors.Is(err, history.ErrNotFound) {
		t.Errorf("since a date after the last run: %v", err)
	}
}

func TestWhichNightsAreBroken(t *testing.T) {
	f := newFixture(t)
	f.add("a=8 b=crashed c=crashed", "a=8 b=8 c=8")
	f.wantTrend(corpus, "broken 8 |")

	f = f.another()
	f.rules = verdict.Rules{Ignore: []verdict.Ignore{{File: "[bc].ll"}}}
	f.add("a=8 b=8 c=8", "a=8 b=crashed c=crashed")
	f.wantTrend(corpus, "8 8 |")

	f = f.another()
	for _, words := range []string{"a=8 b=8 c=8", "a=8 b=crashed c=crashed"} {
		f.store(f.next(), slices.Concat(on("gfx906", words), parseRows("a=8 b=8 c=8")))
	}
	f.wantTrend(history.TrendQuery{Target: "gfx906"}, "8 broken |")
	f.wantTrend(history.TrendQuery{Target: target}, "8 8 |")
}

func TestATargetSelectsThoseWithMoreFeatures(t *testing.T) {
	f := newFixture(t)
	for _, words := range []string{"a=8", "a=4"} {
		f.store(f.next(), slices.Concat(on("gfx906", words), on("gfx90a:xnack+", words), on("gfx90a:xnack-", words)))
	}
	for patterns, want := range map[string]string{
		"":                     "gfx906 gfx90a:xnack+ gfx90a:xnack-",
		"gfx90a":               "gfx90a:xnack+ gfx90a:xnack-",
		"gfx90a:xnack- gfx906": "gfx906 gfx90a:xnack-",
		"gfx906 gfx942":        "",
	} {
		var ofTrends, ofRegressions []string
		trends, trendErr := history.Trends(t.Context(), f.db, history.TrendQuery{Line: f.line}, strings.Fields(patterns))
		for _, trend := range trends {
			ofTrends = append(ofTrends, trend.Target)
		}
		lists, _, listErr := history.AllRegressions(t.Context(), f.db, history.RegressionQuery{Line: f.line, Targets: strings.Fields(patterns)}, history.Settings{})
		if listErr == nil {
			for _, r := range lists[0].Regressions {
				ofRegressions = append(ofRegressions, r.Target)
			}
		}
		refused := errors.Is(trendErr, history.ErrNotFound) && errors.Is(listErr, history.ErrNotFound)
		if strings.Join(ofTrends, " ") != want || strings.Join(ofRegressions, " ") != want || refused != (want == "") {
			t.Errorf("%q selects the trends %q (%v) and the regressions %q (%v), want %q", patterns, ofTrends, trendErr, ofRegressions, listErr, want)
		}
	}
}

func TestWorstFirstAndFoldedPages(t *testing.T) {
	f := newFixture(t)
	f.add("a=8 b=2 c=8 d=8 e=8 f=8 g=8", "a=5 b=1 c=1 d=8 e=8 f=8 g=8", "a=5 b=1 c=7 d=crashed e=crashed f=crashed g=8")
	q := history.RegressionQuery{Order: store.WorstFirst, FoldFrom: 3, Limit: 1}
	var files []string
	for q.Offset = range 5 {
		list := f.regressions(q)
		if list.Total() != 6 || list.Rows() != 4 {
			t.Fatalf("there are %d regressions in %d rows", list.Total(), list.Rows())
		}
		for _, r := range list.Regressions {
			files = append(files, r.File)
		}
	}
	// Half of b's waves is more than three of a's eight, and c has got most of its waves back.
	if got := strings.Join(files, " "); got != "d.ll b.ll a.ll c.ll" {
		t.Errorf("the order is %s", got)
	}
}
