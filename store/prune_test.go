package store_test

import (
	"fmt"
	"reflect"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/history"
	"github.com/occubench/occubench/internal/prune"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/testenv/nights"
	"github.com/occubench/occubench/internal/testenv/testdb"
	"github.com/occubench/occubench/internal/verdict"
	"github.com/occubench/occubench/store"
)

// everything lets go of all that is not protected.
func everything() prune.Retention {
	soon := time.Now().Add(time.Hour)
	return prune.Retention{Runs: soon, PullRequests: soon, Thin: soon, Samples: soon, Code: soon, Cache: soon}
}

func names(runs []record.RunSummary) (list []string) {
	for _, run := range runs {
		list = append(list, run.Name)
	}
	return list
}

const rowCounts = `SELECT ARRAY[(SELECT count(*) FROM runs), (SELECT count(*) FROM cache), (SELECT count(*) FROM listings),
	(SELECT count(*) FROM inputs), (SELECT count(*) FROM files), (SELECT count(*) FROM results), (SELECT count(*) FROM functions)]`

// measured stores a night as a run does, with its inputs, listings and cache entries.
func measured(t *testing.T, s *store.Store, night record.RunResults) *store.Recording {
	recording := must(s.Begin(t.Context(), night.Run, store.Plan{}, nil))
	t.Cleanup(recording.Close)
	files, inputs := withCacheKeys(night), map[string][]byte{}
	for i, file := range files {
		inputs[file.InputHash] = []byte(file.Path)
		for _, f := range file.Result.Functions {
			files[i].Result.Listings = append(files[i].Result.Listings, engine.Listing{Function: f.Name})
		}
	}
	check(s.PutInputs(t.Context(), inputs))
	check(s.Save(t.Context(), recording.ID(), files))
	return recording
}

func TestPruneKeepsWhatIsReferredTo(t *testing.T) {
	s, url := testdb.Open(t)
	ctx := t.Context()
	generated := nights.New(nights.Config{Functions: 40, PerFile: 2, Changing: 0.1, Timed: true})
	stored := map[string]record.RunResults{}
	add := func(night record.RunResults, name string, change func(*record.Run)) {
		night.Name, night.Rows = name, slices.Clone(night.Rows)
		night.Rows[0].InputHash, night.Rows[1].InputHash = name, name
		change(&night.Run)
		night.Run = must(measured(t, s, night).End(ctx, record.Finished, "")).Run
		stored[name] = night
	}
	// The 5th, 12th and 19th are Sundays.
	for day := 1; day <= 18; day++ {
		night := generated.Next()
		add(night, fmt.Sprint("d", day), func(*record.Run) {})
		switch day {
		case 2:
			add(night, "old-pr", func(r *record.Run) { r.PR = 1 })
			add(night, "loose", func(r *record.Run) { r.Series = "" })
			add(night, "other-series", func(r *record.Run) { r.Series = "other" })
		case 7:
			add(night, "new-pr", func(r *record.Run) { r.PR = 2 })
		}
	}
	testdb.Exec(t, url, `UPDATE runs SET started = now() + interval '1 day' WHERE name = 'new-pr'`)
	check(s.Accept(ctx, []verdict.Acceptance{{BaseRun: new(stored["d9"].Run), HeadRun: new(stored["d10"].Run), Metric: verdict.StatusMetric}}))
	// Under these gates the generated nights have no regression, which would keep their runs too.
	lenient := map[engine.Metric]verdict.Threshold{}
	for _, m := range engine.ExactMetrics() {
		lenient[m] = verdict.Threshold{Off: m != engine.Occupancy, Amount: 100}
	}
	must(history.Update(ctx, s, stored["d1"].Line(), history.Settings{Rules: verdict.Rules{FunctionGates: lenient, ShiftGates: lenient}, File: "bench.toml"}))

	before := testdb.Value[[]int64](t, url, rowCounts)
	if nothing := must(prune.Run(ctx, s, prune.Retention{}, false)); len(nothing.Runs) > 0 || !slices.Equal(testdb.Value[[]int64](t, url, rowCounts), before) {
		t.Errorf("an empty retention deleted %+v", nothing)
	}
	retention := everything()
	retention.Keep, retention.Releases = []string{"no-such-run"}, []string{"r4", "not-measured", ""}
	_, err := prune.Run(ctx, s, retention, false)
	wantError(t, err, `no run "no-such-run"`)
	retention.Keep = []string{"d15"}
	dry := must(prune.Run(ctx, s, retention, true))
	if !slices.Equal(testdb.Value[[]int64](t, url, rowCounts), before) {
		t.Error("the dry run deleted something")
	}
	pruned := must(prune.Run(ctx, s, retention, false))
	if dry.DryRun = false; !reflect.DeepEqual(dry, pruned) {
		t.Errorf("the dry run said %+v, and the real one %+v", dry, pruned)
	}
	if want := []string{"d2", "old-pr", "loose", "d3", "d6", "d8", "d11", "d13", "d14", "d16"}; !slices.Equal(names(pruned.Runs), want) {
		t.Errorf("deleted %v, want %v", names(pruned.Runs), want)
	}
	after := testdb.Value[[]int64](t, url, rowCounts)
	for i, n := range []int64{int64(len(pruned.Runs)), pruned.Cache, pruned.Listings, pruned.Inputs, pruned.Files, pruned.Results, pruned.Functions} {
		if n == 0 || before[i]-after[i] != n {
			t.Errorf("table %d went from %d to %d rows, and %d were reported", i, before[i], after[i], n)
		}
	}

	whole := []string{"other-series", "d4", "d7", "new-pr", "d15", "d17", "d18"}
	for _, run := range must(s.Runs(ctx)) {
		want, isWhole := stored[run.Name].Rows, slices.Contains(whole, run.Name)
		if !isWhole {
			for i := range want {
				exact := engine.Values{}
				for _, m := range engine.ExactMetrics() {
					value, _ := want[i].Values.Get(m)
					exact.Set(m, value)
				}
				want[i].Values = exact
			}
		}
		wantRows(t, run.Name, must(s.Results(ctx, run.Run)).Rows, want)
		_, listingErr := s.Listing(ctx, run.Run, want[0])
		if _, inputErr := s.Input(ctx, want[0].InputHash); (listingErr == nil) != isWhole || (inputErr == nil) != isWhole {
			t.Errorf("%s: its listing gives %v and its input %v", run.Name, listingErr, inputErr)
		}
	}
	if again := must(prune.Run(ctx, s, retention, false)); len(again.Runs) > 0 || !slices.Equal(testdb.Value[[]int64](t, url, rowCounts), after) {
		t.Errorf("a second pruning deleted %+v", again)
	}
}

func TestPruneSparesARunInProgress(t *testing.T) {
	s, _ := testdb.Open(t)
	night := nights.New(nights.Config{Functions: 10}).Next()
	recording := measured(t, s, night)
	check(s.PutInputs(t.Context(), map[string][]byte{"queued": nil}))
	if pruned := must(prune.Run(t.Context(), s, everything(), false)); !pruned.InputsInUse || pruned.Inputs+pruned.Listings > 0 {
		t.Errorf("deleted %+v", pruned)
	}
	run := must(recording.End(t.Context(), record.Finished, "")).Run
	wantRows(t, "Results", must(s.Results(t.Context(), run)).Rows, night.Rows)
}

// Each run finds the rows that the one before it left behind, just as they are being pruned.
func TestPruneBesideWriters(t *testing.T) {
	s, _ := testdb.Open(t)
	ctx := t.Context()
	night := nights.New(nights.Config{Functions: 600, PerFile: 2}).Next()
	night.Series = ""
	var group sync.WaitGroup
	done := make(chan struct{})
	group.Go(func() {
		for range 15 {
			must(prune.Run(ctx, s, everything(), false))
		}
		close(done)
	})
	for pruning := true; pruning; {
		select {
		case <-done:
			pruning = false
		default:
		}
		recording := must(s.Begin(ctx, night.Run, store.Plan{}, nil))
		check(s.Save(ctx, recording.ID(), nights.Files(night.Rows)))
		wantRows(t, "Results", must(s.Results(ctx, record.Run{ID: recording.ID()})).Rows, night.Rows)
		must(recording.End(ctx, record.Finished, ""))
	}
	group.Wait()
}
