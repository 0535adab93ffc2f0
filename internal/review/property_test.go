package review_test

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/prune"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/testenv/testdb"
	"github.com/occubench/occubench/internal/testenv/testrows"
	"github.com/occubench/occubench/internal/verdict"
	"github.com/occubench/occubench/store"
)

var seeds = flag.Uint64("seeds", 6, "how many histories each property is tried on")

func TestCompareAndRegressionsAgree(t *testing.T) {
	db, _ := testdb.Open(t)
	seen := map[verdict.Outcome]int{}
	for seed := range *seeds {
		p := newProject(t, db, fmt.Sprint(seed), verdict.DefaultMinCoverage)
		var previous record.Run
		for day, n := range generate(seed, 14) {
			head := p.add(n.RunResults)
			if n.accepted {
				p.accept(head)
			}
			r, list := p.report(head), p.open()
			neighbours := len(r.Comparisons) == 1 && r.Comparisons[0].Base.ID == previous.ID
			previous = head
			outcome := r.Verdict().Outcome()
			if day > 0 && outcome != verdict.Pass && list.Outcome() == verdict.Pass {
				t.Errorf("seed %d, day %d: compare does not pass (%v), but regressions does", seed, day, r.Err())
			}
			if !neighbours {
				continue
			}
			seen[outcome]++
			var compared, opened []string
			whole := r.Comparisons[0].HeadIsWhole()
			for _, a := range r.Comparisons[0].Outstanding() {
				if whole || !a.IsShift() { // history leaves the shifts of a broken run to the next whole one
					compared = append(compared, a.File+" "+a.Metric)
				}
			}
			for _, regression := range list.Regressions {
				if regression.Opened.ID == head.ID {
					opened = append(opened, regression.File+" "+regression.Metric)
				}
			}
			slices.Sort(compared)
			slices.Sort(opened)
			if !slices.Equal(compared, opened) {
				t.Errorf("seed %d, day %d: compare finds %q, and the run opened %q", seed, day, compared, opened)
			}
			if outcome != verdict.Fail && (outcome == verdict.CannotTell) != (len(list.Doubts) > 0) {
				t.Errorf("seed %d, day %d: compare says %v, and regressions has %d doubts", seed, day, r.Err(), len(list.Doubts))
			}
		}
	}
	if len(seen) != 3 {
		t.Errorf("the histories had only the outcomes %v", seen)
	}
}

// damages take evidence away from a run, from some row on.
var damages = map[string]func(run *record.RunResults, from int){
	"cut": func(run *record.RunResults, from int) { run.Rows = run.Rows[:max(1, from)] },
	"killed": func(run *record.RunResults, from int) {
		run.Rows, run.State = run.Rows[:max(1, from)], record.Interrupted
	},
	"crashed": func(run *record.RunResults, from int) {
		for i := from; i < len(run.Rows); i++ {
			run.Rows[i].Function = engine.Function{Name: "f", Status: engine.Crashed}
		}
	},
	"skipped": func(run *record.RunResults, from int) {
		for i := from; i < len(run.Rows); i++ {
			run.Rows[i].Function = engine.Function{Name: "f", Status: engine.Skipped}
		}
	},
	"without occupancy": func(run *record.RunResults, from int) {
		for i := from; i < len(run.Rows); i++ {
			if size, known := run.Rows[i].Values.Get(engine.CodeBytes); known {
				run.Rows[i].Values = engine.Values{}
				run.Rows[i].Values.Set(engine.CodeBytes, size)
			}
		}
	},
}

// Under the default minimum coverage a tenth of a run may go missing, so the damage is larger than that.
func TestTakingEvidenceAwayNeverMakesAPass(t *testing.T) {
	db, _ := testdb.Open(t)
	tried := 0
	for seed := range *seeds {
		nights := generate(seed, 4)
		last := nights[len(nights)-1].RunResults
		// A loss in the last file is the first thing that any of the damages takes away.
		lost := &last.Rows[len(last.Rows)-1]
		lost.Status = engine.OK
		lost.Values.Set(engine.Occupancy, 1)
		outcomes := func(name string, minCoverage float64, head record.RunResults) (compare, regressions verdict.Outcome) {
			p := newProject(t, db, fmt.Sprint(seed, name, minCoverage), minCoverage)
			for _, n := range nights[:len(nights)-1] {
				// To go on failing as was accepted is no loss of evidence.
				if run := p.add(n.RunResults); n.Summary().Failures < 3 {
					p.accept(run)
				}
			}
			return p.report(p.add(head)).Verdict().Outcome(), p.open().Outcome()
		}
		random := rand.New(rand.NewPCG(seed, 1))
		minCoverage, mostKept := verdict.DefaultMinCoverage, len(last.Rows)*3/4
		if seed%2 == 1 {
			minCoverage, mostKept = 1, len(last.Rows)-2
		}
		compareBefore, regressionsBefore := outcomes("whole", minCoverage, last)
		for _, name := range slices.Sorted(maps.Keys(damages)) {
			damaged := record.RunResults{Run: last.Run, Rows: slices.Clone(last.Rows)}
			damages[name](&damaged, mostKept-random.IntN(2)*random.IntN(mostKept))
			compare, regressions := outcomes(name, minCoverage, damaged)
			if compareBefore != verdict.Pass && compare == verdict.Pass || regressionsBefore != verdict.Pass && regressions == verdict.Pass {
				t.Errorf("seed %d, %s: compare went from %d to %d, and regressions from %d to %d", seed, name, compareBefore, compare, regressionsBefore, regressions)
			}
		}
		if compareBefore == verdict.Fail {
			tried++
		}
	}
	if tried == 0 {
		t.Error("no history had a loss to hide")
	}
}

func TestOpenRegressionsSurviveUpkeep(t *testing.T) {
	db, _ := testdb.Open(t)
	want := map[string]string{}
	var projects []project
	for seed := range *seeds {
		nights := generate(seed, 20)
		// An early revision is measured again, late.
		late := night{RunResults: nights[2+seed%2].RunResults}
		late.Date = late.Date.AddDate(0, 2, 0)
		nights = append(nights, late)

		inOrder := make([]int, len(nights))
		for i := range inOrder {
			inOrder[i] = i
		}
		var described []string
		for i, order := range [][]int{inOrder, rand.New(rand.NewPCG(seed, 2)).Perm(len(nights))} {
			p := newProject(t, db, fmt.Sprint(seed, "-", i), verdict.DefaultMinCoverage)
			runs := make([]record.Run, len(nights))
			for _, day := range order {
				runs[day] = p.add(nights[day].RunResults)
			}
			for day, n := range nights {
				if n.accepted {
					p.accept(runs[day])
				}
			}
			projects = append(projects, p)
			described = append(described, p.describeOpen())
			want[p.line.Series] = p.describeOpen()
		}
		if described[0] != described[1] {
			t.Errorf("seed %d, in order:\n%s\nshuffled:\n%s", seed, described[0], described[1])
		}
	}
	check := func(after string, db *store.Store) {
		for _, p := range projects {
			p.db = db
			if got := p.describeOpen(); got != want[p.line.Series] {
				t.Errorf("series %s after %s:\n%s\nwant\n%s", p.line.Series, after, got, want[p.line.Series])
			}
		}
	}

	now := time.Now()
	if pruned := must(prune.Run(t.Context(), db, prune.Retention{Runs: now, Thin: now}, false)); len(pruned.Runs) == 0 {
		t.Error("nothing was pruned")
	}
	check("a prune", db)

	backup := filepath.Join(t.TempDir(), "backup")
	restored := must(store.Connect(t.Context(), store.Config{URL: testdb.URL(t)}))
	defer restored.Close()
	if err := errors.Join(db.Backup(t.Context(), backup), restored.Restore(t.Context(), backup)); err != nil {
		t.Fatal(err)
	}
	check("a backup and restore", restored)
}

func TestPruningKeepsTheRunThatPlacesARevision(t *testing.T) {
	db, _ := testdb.Open(t)
	p := newProject(t, db, "s", verdict.DefaultMinCoverage)
	for _, c := range []struct {
		revision, words string
		day             int
	}{{"r1", "a=crashed", 1}, {"r2", "a=4", 2}, {"r1", "a=8", 3}} {
		run := record.Run{Corpus: "c", Revision: c.revision, Date: time.Date(2025, 1, c.day, 0, 0, 0, 0, time.UTC)}
		p.add(record.RunResults{Run: run, Rows: testrows.Parse(c.words)})
	}
	must(prune.Run(t.Context(), db, prune.Retention{Thin: time.Now()}, false))
	if got := p.describeOpen(); !strings.Contains(got, "r1>r2 8>4") {
		t.Errorf("open are: %s", got)
	}
}
