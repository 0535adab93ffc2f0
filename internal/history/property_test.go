package history_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/history"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/series"
	"github.com/occubench/occubench/internal/verdict"
)

var bothTargets = []string{"gfx906", target}

// randomNights makes a history in which all that can happen to a file does.
func randomNights(random *rand.Rand, count int, messy bool) (nights []record.RunResults) {
	type place struct {
		target     string
		file, name int
	}
	waves, inputs, size := map[place]int64{}, map[int]int{}, int64(1000)
	rarely := func(n int) bool { return messy && random.IntN(n) == 0 }
	for night := range count {
		run := record.RunResults{Run: record.Run{Targets: bothTargets, Unbuilt: night > 0 && rarely(9)}}
		files := 12
		if night > 0 && rarely(5) {
			run.Targets = bothTargets[random.IntN(2):][:1]
		}
		if rarely(4) {
			files, run.Include = 4, []string{"[0-3].ll"}
		}
		size += 50 * random.Int64N(3) * (random.Int64N(3) - 1)
		for file := range files {
			if rarely(12) {
				inputs[file]++
			}
			if file > 0 && rarely(10) {
				continue
			}
			for _, target := range run.Targets {
				row := record.Row{Target: target, File: fmt.Sprint(file, ".ll"), InputHash: fmt.Sprint(file, "/", inputs[file])}
				if rarely(12) {
					row.Status = []engine.Status{engine.Crashed, engine.Skipped}[random.IntN(2)]
					run.Rows = append(run.Rows, row)
					continue
				}
				if !rarely(3) {
					row.Values.Set(engine.CompileMillis, 100+random.Int64N(20))
				}
				for name := range 2 {
					row, at := row, place{target, file, name}
					if waves[at] == 0 || random.IntN(5) == 0 {
						waves[at] = 4 + random.Int64N(4)
					}
					if row.Name, row.Status = fmt.Sprint("f", name), engine.Failed; !rarely(15) {
						row.Status = engine.OK
						row.Values.Set(engine.Occupancy, waves[at])
						row.Values.Set(engine.CodeBytes, size)
					}
					if name == 0 || !rarely(10) {
						run.Rows = append(run.Rows, row)
					}
				}
			}
		}
		nights = append(nights, run)
	}
	return nights
}

func (f *fixture) storeNight(night int, results record.RunResults) record.Run {
	run := f.run(night + 1)
	run.Targets, run.Include, run.Unbuilt = results.Targets, results.Include, results.Unbuilt
	return f.store(run, results.Rows)
}

func (f *fixture) describeAll() string {
	var all []string
	for _, target := range bothTargets {
		for _, m := range []engine.Metric{engine.Occupancy, engine.CodeBytes, engine.CompileMillis} {
			trend := f.trend(history.TrendQuery{Target: target, Metric: m})
			all = append(all, describeTrend(trend))
			for _, p := range trend.Points {
				all = append(all, fmt.Sprint(p.Functions, p.Mean))
			}
		}
		all = append(all, describeRegressions(f.regressions(history.RegressionQuery{Targets: []string{target}}).Regressions))
	}
	return strings.Join(all, "\n")
}

func TestEveryWayToAHistoryAgrees(t *testing.T) {
	shared := newFixture(t)
	for seed := range uint64(4) {
		random := rand.New(rand.NewPCG(seed, 0))
		nights := randomNights(random, 10, true)
		extra := 1 + random.IntN(len(nights)-2)
		atOnce, inOrder, shuffled := shared.another(), shared.another(), shared.another()
		for night, results := range nights {
			if night != extra {
				atOnce.storeNight(night, results)
				inOrder.storeNight(night, results)
				inOrder.update()
			}
		}
		var pruned record.Run
		for _, night := range random.Perm(len(nights)) {
			if run := shuffled.storeNight(night, nights[night]); night == extra {
				pruned = run
			}
			shuffled.update()
		}
		shuffled.prune(pruned)
		want := atOnce.describeAll()
		for name, f := range map[string]*fixture{"in order": inOrder, "shuffled and pruned": shuffled} {
			if got := f.describeAll(); got != want {
				t.Fatalf("seed %d, %s:\n%s\nat once:\n%s", seed, name, got, want)
			}
		}
		for _, function := range []string{"", "f1", "1.ll:f0", "7.ll:f0"} {
			inOrder.checkLast(history.TrendQuery{Target: target, Function: function})
		}
		// What is stored for the corpus is what its functions give.
		for _, m := range []engine.Metric{engine.Occupancy, engine.CodeBytes} {
			inOrder.wantTrend(history.TrendQuery{Target: target, Metric: m, Function: "*"}, describeTrend(inOrder.trend(history.TrendQuery{Target: target, Metric: m})))
		}
	}
}

// checkLast holds the last few points of a trend to be the end of the whole.
func (f *fixture) checkLast(q history.TrendQuery) {
	want := f.trend(q)
	for q.Last = 3; q.Last > 0; q.Last-- {
		want.Points = want.Points[max(0, len(want.Points)-q.Last):]
		want.Changes = slices.DeleteFunc(want.Changes, func(c series.TrendChange) bool { return c.Run.Date.Before(want.Points[0].Run.Date) })
		f.wantTrend(q, describeTrend(want))
	}
}

func TestEachRunOpensWhatCompareFinds(t *testing.T) {
	f := newFixture(t)
	var base record.RunResults
	shifts := 0
	for night, results := range randomNights(rand.New(rand.NewPCG(1, 1)), 12, false) {
		head, err := f.db.Results(t.Context(), f.storeNight(night, results))
		if f.check(err); night > 0 {
			comparison, err := verdict.Compare(base, head, verdict.Options{})
			f.check(err)
			var got, want []string
			for _, a := range comparison.Outstanding() {
				if a.IsShift() {
					shifts++
					want = append(want, fmt.Sprint(a.Target, a.File, a.Function, a.Metric, 0., a.Effect))
				} else {
					want = append(want, fmt.Sprint(a.Target, a.File, a.Function, a.Metric, a.Base, a.Head))
				}
			}
			for _, r := range f.regressions(history.RegressionQuery{OpenedBy: head.ID}).Regressions {
				got = append(got, fmt.Sprint(r.Target, r.File, r.Function, r.Metric, r.Before, r.After))
			}
			if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
				t.Errorf("night %d opened %v; compare finds %v", night, got, want)
			}
		}
		base = head
	}
	if shifts == 0 {
		t.Error("no night had a shift")
	}
}
