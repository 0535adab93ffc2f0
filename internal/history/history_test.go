package history_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/history"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/series"
	"github.com/occubench/occubench/internal/testenv/testdb"
	"github.com/occubench/occubench/internal/testenv/testrows"
	"github.com/occubench/occubench/internal/verdict"
	"github.com/occubench/occubench/store"
	"github.com/occubench/occubench/targets"
)

var corpus = history.TrendQuery{}

func TestHistories(t *testing.T) {
	shared := newFixture(t)
	for _, c := range []struct{ name, nights, mean, own, regressions string }{
		{"a dip, then a loss", "a=8, a=4, a=8, a=4", "8 4 8 4 | r2:8>4 r3:4>8 r4:8>4", "", "a:f r1>r2 8>4>8 closed r3; a:f r3>r4 8>4>4 open"},
		{"a loss that stays", "a=8, a=4, a=4", "8 4 4 | r2:8>4", "", "a:f r1>r2 8>4>4 open"},
		{"no variance", "a=8, a=8, a=8, a=8, a=7", "8 8 8 8 7 | r5:8>7", "", "a:f r4>r5 8>7>7 open"},
		{"partial recovery", "a=8, a=4, a=6", "8 4 6 | r2:8>4 r3:4>6", "", "a:f r1>r2 8>4>6 open"},
		{"two losses", "a=8, a=6, a=4, a=6", "8 6 4 6 | r2:8>6 r3:6>4 r4:4>6", "", "a:f r1>r2 8>6>6 open; a:f r2>r3 6>4>6 closed r4"},
		{"no build", "a=8, unbuilt, a=4, unbuilt", "8 unbuilt 4 unbuilt | r3:8>4", "", "a:f r1>r3 8>4>4 open"},
		{"helped and hurt cancel", "a=8 b=4, a=7 b=5", "6 6 | r2:6>6", "8 7 | r2:8>7", "a:f r1>r2 8>7>7 open"},
		{"a file joins and leaves", "a=8, a=8 b=2, a=8 b=4, a=8", "8 8 9 9 | r3:8>9", "8 8 8 8 |", ""},
		{"a file fails for a night", "a=8 b=2, a=crashed b=2, a=8 b=2", "5 5 5 |", "8 crashed 8 |", "a:f r1>r2 crashed closed r3"},
		{"it returns worse", "a=8 b=2, a=timeout b=2, a=4 b=2", "5 5 3 | r3:5>3", "8 timeout 4 | r3:8>4", "a:f r1>r2 timeout closed r3; a:f r1>r3 8>4>4 open"},
		{"all fail", "a=8, a=crashed, a=failed", "8 broken broken |", "8 crashed failed |", "a:f r1>r2 crashed open"},
		{"a survivor's loss counts after a broken night", "a=8 b=8 c=8, a=5 b=crashed c=crashed, a=5 b=8 c=8", "8 broken 7 | r3:8>7", "8 5 5 | r2:8>5",
			"a:f r1>r2 8>5>5 open; c:f r1>r2 crashed closed r3; b:f r1>r2 crashed closed r3"},
		{"most have always failed", "a=8 b=failed c=failed, a=4 b=failed c=failed", "8 4 | r2:8>4", "", "a:f r1>r2 8>4>4 open"},
		{"failing from the start", "a=crashed b=2, a=8 b=2", "2 2 |", "absent 8 |", ""},
		{"a failure is no recovery", "a=8 b=2, a=4 b=2, a=skipped b=2", "5 3 3 | r2:5>3", "8 4 skipped | r2:8>4", "a:f r1>r2 8>4>4 open"},
		{"the input changes", "a=8, a=4, a@2=8, a@3=2", "8 4 4 4 | r2:8>4", "8 4 8 2 | r2:8>4", "a:f r1>r2 8>4>4 input_changed r3"},
		{"an edit is reverted", "a=8, a=4, a@2=8, a=4", "8 4 4 4 | r2:8>4", "8 4 8 4 | r2:8>4", "a:f r1>r2 8>4>4 open"},
		{"a loss comes during an edit", "a=8, a@2=8, a=4", "8 8 4 | r3:8>4", "", "a:f r1>r3 8>4>4 open"},
		{"an edit that fails ends nothing", "a=8 b=2, a=4 b=2, a@2=failed b=2", "5 3 3 | r2:5>3", "8 4 failed | r2:8>4", "a:f r1>r2 8>4>4 open"},
		{"a new input fails", "a=8 b=2, a@2=crashed b=2, a@2=4 b=2", "5 5 5 |", "8 crashed 4 |", ""},
		{"half the corpus is gone", "a=8 b=2, a=4 b=2, b=2", "5 3 3 | r2:5>3", "8 4 absent | r2:8>4", "a:f r1>r2 8>4>4 open"},
		{"and stays away", "a=8 b=2, a=4 b=2, b=2, b=2", "5 3 3 3 | r2:5>3", "8 4 absent absent | r2:8>4", "a:f r1>r2 8>4>4 removed r4"},
		{"it comes back", "a=8 b=2, a=4 b=2, b=2, a=4 b=2", "5 3 3 3 | r2:5>3", "8 4 absent 4 | r2:8>4", "a:f r1>r2 8>4>4 open"},
		{"a dropped function does not fail", "a=8 a:g=8, a:g=8, a=crashed", "8 8 broken |", "8 absent absent |", "a:g r2>r3 crashed open"},
	} {
		t.Run(c.name, func(t *testing.T) {
			f := shared.another()
			f.TB = t
			f.add(strings.Split(c.nights, ", ")...)
			f.wantTrend(corpus, c.mean)
			if c.own == "" {
				c.own = c.mean
			}
			f.wantTrend(history.TrendQuery{Function: "a.ll:f"}, c.own)
			f.wantRegressions(c.regressions)
		})
	}
}

func TestChangedFormulaOfReportedOccupancyIsNoStep(t *testing.T) {
	f := newFixture(t)
	for _, reported := range []int64{8, 10, 8} {
		rows := parseRows("a=10")
		rows[0].Values.Set(engine.ReportedOccupancy, reported)
		f.store(f.next(), rows)
	}
	f.wantTrend(corpus, "10 10 10 |")
	f.wantTrend(history.TrendQuery{Metric: engine.ReportedOccupancy}, "8 10 8 | r2:8>10 r3:10>8")
	f.wantRegressions("")
}

func TestOrder(t *testing.T) {
	f := newFixture(t)
	f.add("a=8", "a=4", "unbuilt")
	for _, c := range []struct{ revision, words string }{{"r1", "a=8"}, {"r3", "a=4"}} {
		again := f.next()
		again.Revision = c.revision
		f.store(again, parseRows(c.words))
	}
	f.wantTrend(corpus, "8 8 4 4 | r2:8>4")

	f = f.another()
	for _, count := range []int{30, 10, 20} {
		run := f.next()
		run.Source.Count = count
		f.store(run, parseRows(fmt.Sprint("a=", count/10)))
	}
	for _, outsider := range []func(*record.Run){
		func(r *record.Run) { r.PR = 7 }, func(r *record.Run) { r.Source.Dirty = true }, func(r *record.Run) { r.State = record.Interrupted },
	} {
		run := f.next()
		outsider(&run)
		f.store(run, parseRows("a=9"))
	}
	f.wantTrend(corpus, "1 2 3 | r3:1>2 r1:2>3")
	f.add("a=2") // without a count
	f.wantTrend(corpus, "1 2 3 2 | r3:1>2 r1:2>3 r7:3>2")
}

func TestRunsOfSomeFilesOrTargets(t *testing.T) {
	f := newFixture(t)
	f.add("a=8 b=8 c=8", "a=8 b=6 c=4")
	some := f.next()
	some.Include = []string{"a.*"}
	f.store(some, parseRows("a=5"))
	other := parseRows("a=1")
	other[0].Target = "gfx906"
	f.store(f.next(), other)
	f.wantRegressions("b:f r1>r2 8>6>6 open; c:f r1>r2 8>4>4 open; a:f r2>r3 8>5>5 open")
	f.add("a=5 b=4")
	f.wantRegressions("b:f r1>r2 8>6>4 open; c:f r1>r2 8>4>4 open; a:f r2>r3 8>5>5 open; b:f r2>r5 6>4>4 open")
	f.wantTrend(history.TrendQuery{Target: target}, "8 6 5 4 | r2:8>6 r3:6>5 r5:5>4")
	f.wantTrend(history.TrendQuery{Target: target, Last: 2}, "5 4 | r3:6>5 r5:5>4")
	f.wantTrend(history.TrendQuery{Target: target, Include: []string{"[bc].ll"}}, "8 5 3 | r2:8>5 r5:5>3")
	if _, err := history.Trend(t.Context(), f.db, history.TrendQuery{Line: f.line}); err == nil || !strings.Contains(err.Error(), "gfx906, gfx90a") {
		t.Errorf("without a target: %v", err)
	}
}

func TestPagesAndFunctions(t *testing.T) {
	f := newFixture(t)
	runs := f.add("a=8 b=8 c=8", "a=7 b=4 c=crashed", "a=6 b=8 c=crashed")
	all := f.regressions(history.RegressionQuery{}).Regressions
	for offset := range all {
		page := f.regressions(history.RegressionQuery{Offset: offset, Limit: 2})
		if got, want := describeRegressions(page.Regressions), describeRegressions(all[offset:min(offset+2, len(all))]); got != want || page.Total() != 4 {
			t.Errorf("from %d: %s of %d, want %s of 4", offset, got, page.Total(), want)
		}
	}
	opened := f.regressions(history.RegressionQuery{OpenedBy: runs[1].ID, State: series.RegressionOpen})
	if got := describeRegressions(opened.Regressions); got != "a:f r1>r2 8>7>6 open; c:f r1>r2 crashed open" || opened.Total() != 2 {
		t.Errorf("opened by the second run: %s", got)
	}
	b, err := history.Function(t.Context(), f.db, f.line, target, "b.ll", "f", 0)
	f.check(err)
	if got := describeTrend(b.Trends[0]) + " " + describeRegressions(b.Regressions); got != "8 4 8 | r2:8>4 r3:4>8 b:f r1>r2 8>4>8 closed r3" {
		t.Errorf("one function: %s", got)
	}
	if _, err := history.Function(t.Context(), f.db, f.line, target, "b.ll", "g", 0); !errors.Is(err, history.ErrNotFound) {
		t.Errorf("no such function: %v", err)
	}
	s := f.summary()
	if s.Runs != 3 || s.Latest.ID != runs[2].ID || s.Counts[target][series.RegressionOpen] != 3 || !slices.Equal(s.Targets, []string{target}) {
		t.Errorf("summary %+v", s)
	}

	testdb.Exec(t, f.url, "DELETE FROM history_lines")
	for i, r := range f.regressions(history.RegressionQuery{}).Regressions {
		if r.ID() != all[i].ID() {
			t.Errorf("regression %d has another id once it is made anew", i)
		}
	}
	if n := testdb.Value[int](t, f.url, "SELECT count(DISTINCT line) FROM history_observations"); n != 1 {
		t.Errorf("observations of %d lines are left", n)
	}
}

func TestLastFewOfOneFunction(t *testing.T) {
	f := newFixture(t)
	for _, waves := range "86666666664" {
		f.store(f.next(), parseRows("a="+string(waves)))
	}
	a, err := history.Function(t.Context(), f.db, f.line, target, "a.ll", "f", 1)
	f.check(err)
	got := describeTrend(a.Trends[0])
	for _, o := range a.Track.Observations {
		got += " " + a.Runs[o.Position].Revision
	}
	if want := "4 | r11:6>4 r1 r2 r11"; got != want {
		t.Errorf("%s, want %s", got, want)
	}
}

func (f *fixture) summary() history.Summary {
	summaries, err := history.Summaries(f.Context(), f.db)
	f.check(err)
	return summaries[slices.IndexFunc(summaries, func(s history.Summary) bool { return s.Line == f.line })]
}

func TestRulesAreKeptForReaders(t *testing.T) {
	f := newFixture(t)
	f.rules = verdict.Rules{FunctionGates: map[engine.Metric]verdict.Threshold{engine.Occupancy: {Amount: 1}}, Ignore: []verdict.Ignore{{File: "b.ll"}}}
	f.add("a=8 b=8 c=8")
	f.store(f.next(), parseRows("a=7 b=1 c=4"))
	f.wantRegressions("c:f r1>r2 8>4>4 open")
	f.rules = verdict.Rules{}
	f.update()
	f.wantRegressions("a:f r1>r2 8>7>7 open; c:f r1>r2 8>4>4 open; b:f r1>r2 8>1>1 open")
}

func TestReadOnlyReadersSayThatTheyAreBehind(t *testing.T) {
	f := newFixture(t)
	reader := *f
	db, err := store.Open(t.Context(), store.Config{URL: f.url + " default_transaction_read_only=on"})
	f.check(err)
	defer db.Close()
	reader.db = db

	f.store(f.next(), parseRows("a=8"))
	if _, err := history.Trend(t.Context(), db, history.TrendQuery{Line: f.line}); !errors.Is(err, store.ErrHistoryReadOnly) {
		t.Errorf("before the first update: %v", err)
	}
	for _, words := range []string{"", "a=4"} {
		if words != "" {
			f.store(f.next(), parseRows(words))
			if !reader.trend(corpus).Stale || !reader.regressions(history.RegressionQuery{}).Stale {
				t.Error("a reader that is behind does not say so")
			}
		}
		if f.update(); reader.trend(corpus).Stale {
			t.Error("stale after an update")
		}
	}
	lists, _, err := history.AllRegressions(t.Context(), db, history.RegressionQuery{Line: f.line}, settings(verdict.Rules{Ignore: []verdict.Ignore{{File: "a.ll"}}}))
	if f.check(err); !lists[0].Stale {
		t.Error("other rules than those stored are not stale")
	}
}

func TestConcurrentUpdates(t *testing.T) {
	f := newFixture(t)
	var group errgroup.Group
	for night := 1; night <= 8; night++ {
		group.Go(func() error {
			if _, err := f.db.Import(t.Context(), record.RunResults{Run: f.run(night), Rows: parseRows(fmt.Sprint("a=", 8-night/5))}); err != nil {
				return err
			}
			return history.CatchUp(t.Context(), f.db, f.line)
		})
	}
	f.check(group.Wait())
	f.wantRegressions("a:f r4>r5 8>7>7 open")
}

func TestAnUpdateThatFailsLeavesNothing(t *testing.T) {
	f := newFixture(t)
	f.add("a=8")
	f.store(f.next(), parseRows("a=4"))
	testdb.Exec(t, f.url, "ALTER TABLE history_regressions ADD CONSTRAINT refuse CHECK (false) NOT VALID")
	err := history.CatchUp(t.Context(), f.db, f.line)
	testdb.Exec(t, f.url, "ALTER TABLE history_regressions DROP CONSTRAINT refuse")
	if err == nil {
		t.Fatal("the update did not fail")
	}
	f.wantTrend(corpus, "8 4 | r2:8>4")
	f.wantRegressions("a:f r1>r2 8>4>4 open")
}

func TestOnlyAWholeRunEndsARegression(t *testing.T) {
	const others = " b=8 c=8 d=8 e=8 f=8 g=8 h=8 i=8 j=8 k=8 "
	shared := newFixture(t)
	for _, c := range []struct {
		name, nights string
		want         string // of the loss in z, which is the last row
		outcome      verdict.Outcome
	}{
		{"it recovers", others + "z=8", "closed r3", verdict.Pass},
		{"in a night that is mostly skipped", "b=skipped c=skipped d=skipped z=8", "open", verdict.Fail},
		{"which the next bears out", "b=skipped c=skipped d=skipped z=8, " + others + "z=8", "closed r4", verdict.Pass},
		{"the file is cut", "b=8 c=8", "open", verdict.Fail},
		{"twice", "b=8 c=8, b=8 c=8", "open", verdict.Fail},
		{"and for good", "b=8 c=8, b=8 c=8, b=8 c=8, b=8 c=8", "removed r6", verdict.Pass},
		{"some stay skipped, and it recovers", strings.Repeat("b=skipped c=skipped d=skipped e=8 z=8, ", 3) + "b=skipped c=skipped d=skipped e=8 z=8", "closed r5", verdict.Pass},
		{"by its last row alone", others, "open", verdict.Fail},
		{"which stays away", others + ", " + others, "removed r4", verdict.Pass},
		{"it recovers, and a cut file follows", others + "z=8, b=8", "closed r3", verdict.CannotTell},
		{"or a revision that does not build", others + "z=8, unbuilt", "closed r3", verdict.CannotTell},
	} {
		t.Run(c.name, func(t *testing.T) {
			f := shared.another()
			f.TB = t
			f.add(others+"z=8", others+"z=4")
			f.add(strings.Split(c.nights, ", ")...)
			list := f.regressions(history.RegressionQuery{})
			if got := describeRegressions(list.Regressions); len(list.Regressions) != 1 || !strings.HasSuffix(got, c.want) || list.Outcome() != c.outcome {
				t.Errorf("got %s, and the outcome %d", got, list.Outcome())
			}
		})
	}
}

func TestFilesInAnUnreadFolderHaveFailed(t *testing.T) {
	f := newFixture(t)
	f.add("dir/a=8 x=8 z=8")
	f.store(f.next(), append(parseRows("x=8 z=8"), testrows.On(target, testrows.Bad("dir", "", engine.Failed))))
	f.wantRegressions("dir/a:f r1>r2 failed open")
	f.add("x=8 z=8")
	f.wantRegressions("dir/a:f r1>r2 failed removed r3")
}

func TestMeasuringAgainDoesNotClearADoubt(t *testing.T) {
	f := newFixture(t)
	edited := f.add("a=8", "a@2=4")[1]
	edited.Date = edited.Date.Add(time.Hour)
	f.store(edited, parseRows("a@2=4"))
	if list := f.regressions(history.RegressionQuery{}); list.Outcome() != verdict.CannotTell {
		t.Errorf("the outcome is %d", list.Outcome())
	}
}

func TestADoubtGoesWithItsTarget(t *testing.T) {
	f := newFixture(t)
	f.add("a=8")
	f.store(f.next(), []record.Row{testrows.Bad("a.ll", "f", engine.Crashed)})
	for _, want := range []verdict.Outcome{verdict.CannotTell, verdict.CannotTell, verdict.Pass} {
		f.add("a=8")
		if got := f.regressions(history.RegressionQuery{}).Outcome(); got != want {
			t.Errorf("in night %d the outcome is %d, want %d", f.nights, got, want)
		}
	}
}

func TestASideBranchEndsNothingOnTheMainOne(t *testing.T) {
	f := newFixture(t)
	for i, c := range []struct{ words, mergeBase string }{{"a=8", "1"}, {"a=4", "2"}, {"a=8", "2"}, {"a=4", "4"}} {
		run := f.next()
		run.Source = record.Source{Commit: fmt.Sprint(i + 1), MergeBase: c.mergeBase}
		f.store(run, parseRows(c.words))
	}
	f.wantRegressions("a:f r1>r2 8>4>4 open")
}

func TestATargetThatFailsForGoodDoesNotFreezeTheOthers(t *testing.T) {
	f := newFixture(t)
	for night, waves := range []string{"4", "4", "8", "4"} {
		other := testrows.Waves("a.ll", "f", 8)
		if night > 0 {
			other = testrows.Bad("a.ll", "f", engine.Failed)
		}
		f.store(f.next(), append(parseRows("b=8 a="+waves), other))
	}
	f.wantRegressions("a:f r1>r2 failed open; a:f r3>r4 8>4>4 open")
}

func TestANewModelIsNoStep(t *testing.T) {
	// The earlier model gave 5 waves for 96 VGPRs in a group of 512, which is resident whole and so has 4.
	row := func(vgprs, waves int64, current bool) []record.Row {
		row := testrows.On(target, testrows.OK("a.ll", "f", testrows.Numbers{engine.Occupancy: waves, engine.VGPRs: vgprs, engine.AGPRs: 0, engine.SGPRs: 20, engine.LDSBytes: 0}))
		if current {
			processor, _ := targets.Lookup(target)
			row.Values.SetOccupancy(engine.Model{Target: processor, Attributes: targets.Attributes{HSA: true, Workgroup: targets.Range{Min: 512, Max: 512}}})
		}
		return []record.Row{row}
	}
	f := newFixture(t)
	var runs []record.Run
	night := func(rows []record.Row) {
		run := f.next()
		run.Engine.Command = "llc"
		runs = append(runs, f.store(run, rows))
	}
	night(row(64, 8, false))
	night(row(96, 5, false))
	f.accept(runs[0], runs[1])
	night(row(96, 4, true))
	f.wantRegressions("a:f r1>r2 8>5>5 accepted")
	f.wantTrend(corpus, "8 5 5 | r2:8>5")
	for _, pair := range [][2]int{{1, 2}, {2, 1}} {
		c, err := history.Compare(t.Context(), f.db, f.line, runs[pair[0]], runs[pair[1]])
		if f.check(err); c.Verdict != verdict.Unchanged || c.Remodelled != 1 {
			t.Errorf("runs %v are %q", pair, c.Verdict)
		}
	}
	// A real loss at the upgrade still shows, under today's model.
	f = f.another()
	night(row(96, 5, false))
	night(row(200, 2, true))
	f.wantRegressions("a:f r1>r2 4>2>2 open")
}
