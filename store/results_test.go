package store_test

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/testenv/nights"
	"github.com/occubench/occubench/internal/testenv/testdb"
	"github.com/occubench/occubench/store"
)

func check(err error) { must(0, err) }

func wantRows(t *testing.T, what string, got, want []record.Row) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s: its %d rows are not the %d wanted", what, len(got), len(want))
	}
}

func rowsWhere(rows []record.Row, keep func(record.Row) bool) []record.Row {
	return slices.DeleteFunc(slices.Clone(rows), func(row record.Row) bool { return !keep(row) })
}

// staged stores a night as a run that was interrupted, and so is not sealed.
func staged(t testing.TB, s *store.Store, night record.RunResults) record.Run {
	recording := must(s.Begin(t.Context(), night.Run, store.Plan{}, nil))
	for batch := range slices.Chunk(nights.Files(night.Rows), 500) {
		check(s.Save(t.Context(), recording.ID(), batch))
	}
	return must(recording.End(t.Context(), record.Interrupted, "")).Run
}

func TestEveryReaderAgreesWithWhatWasStored(t *testing.T) {
	s, url := testdb.Open(t)
	ctx := t.Context()
	history := nights.New(nights.Config{Functions: 900, PerFile: 3, Changing: 0.02, Timed: true})
	// The file ids then straddle two blocks of samples.
	testdb.Exec(t, url, `ALTER TABLE files ALTER id RESTART 4000`)
	var stored []record.RunResults
	for n := range 6 {
		night := history.Next()
		night.Rows = slices.Clone(night.Rows[3*n : 900-150*(n%4)])
		night.Rows[40+n].Status, night.Rows[90+n].Reason = engine.Crashed, "a warning"
		for i := range 3 {
			night.Rows[300+i].InputHash = fmt.Sprint(n)
		}
		if n == 3 { // the next night then has results that a pull request stored first
			night.PR = 1
		}
		if n%3 == 0 {
			night.Run = must(s.Import(ctx, night))
		} else if night.Run = staged(t, s, night); n%3 == 1 {
			check(s.Seal(ctx, night.ID))
			check(s.Seal(ctx, night.ID))
		}
		stored = append(stored, night)
	}
	if left := testdb.Value[string](t, url, `SELECT string_agg(DISTINCT run_id::text, ' ') FROM run_files`); left != "3 6" {
		t.Errorf("the runs %s are not sealed, want 3 and 6", left)
	}
	for _, run := range stored {
		wantRows(t, "Results", must(s.Results(ctx, run.Run)).Rows, run.Rows)
		wantRows(t, "Problems", must(s.Problems(ctx, run.Run)).Rows,
			rowsWhere(run.Rows, func(r record.Row) bool { return r.Status != engine.OK || r.Reason != "" }))
		for _, path := range []string{stored[0].Rows[0].File, run.Rows[300].File, stored[0].Rows[899].File, "none"} {
			wantRows(t, "FileResults", must(s.FileResults(ctx, run.Run, nights.Target, path)).Rows,
				rowsWhere(run.Rows, func(r record.Row) bool { return r.File == path }))
		}
		var samples []record.FileSamples
		for _, file := range nights.Files(run.Rows) {
			samples = append(samples, record.FileSamples{Target: file.Target, File: file.Path, Samples: file.Result.Samples})
		}
		if !reflect.DeepEqual(must(s.Samples(ctx, run.Run)), samples) {
			t.Errorf("the samples of run %d differ", run.ID)
		}
		for _, other := range stored {
			base, head, err := s.ResultsPair(ctx, run.Run, other.Run)
			check(err)
			wantRows(t, "the base of ResultsPair", base.Rows, run.Rows)
			wantRows(t, "the head of ResultsPair", head.Rows, other.Rows)
			base, head, err = s.Differences(ctx, run.Run, other.Run)
			check(err)
			wantRows(t, "the base of Differences", base.Rows, differing(run.Rows, other.Rows))
			wantRows(t, "the head of Differences", head.Rows, differing(other.Rows, run.Rows))
		}
	}
}

func differing(rows, others []record.Row) []record.Row {
	known, same := map[string]store.Measured{}, map[string]bool{}
	for _, file := range nights.Files(others) {
		known[file.Path] = file
	}
	for _, file := range nights.Files(rows) {
		other := known[file.Path]
		same[file.Path] = other.InputHash == file.InputHash && slices.Equal(other.Result.Functions, file.Result.Functions)
	}
	return rowsWhere(rows, func(r record.Row) bool { return !same[r.File] })
}

func TestSamplesKeepEveryValue(t *testing.T) {
	s, _ := testdb.Open(t)
	want := []engine.Values{
		values(map[engine.Metric]int64{engine.CompileMillis: math.MaxInt64, engine.PeakMemoryKiB: 0}), {},
		values(map[engine.Metric]int64{engine.PeakMemoryKiB: math.MinInt64}),
	}
	recording := must(s.Begin(t.Context(), record.Run{}, store.Plan{}, nil))
	check(s.Save(t.Context(), recording.ID(), []store.Measured{
		{Pair: store.Pair{Path: "a"}, Result: engine.Result{Samples: want}}, {Pair: store.Pair{Path: "b"}},
		{Pair: store.Pair{Path: "c"}, Result: engine.Result{Samples: want[:1]}},
	}))
	run := must(recording.End(t.Context(), record.Interrupted, "")).Run
	for range 2 {
		if got := must(s.Samples(t.Context(), run)); len(got) != 2 || !slices.Equal(got[0].Samples, want) {
			t.Errorf("got %v, want %v", got, want)
		}
		if got := must(s.Repeats(t.Context(), run)); len(got) != 1 || !slices.Equal(got[0].Samples, want) {
			t.Errorf("got the repeats %v, want %v", got, want)
		}
		check(s.Seal(t.Context(), run.ID))
	}
}

func TestOnePathWithSeveralInputsStaysInOrder(t *testing.T) {
	s, _ := testdb.Open(t)
	rows := []record.Row{okRow("a", "f", nil), okRow("a", "g", nil), okRow("a", "h", nil)}
	rows[1].InputHash = "other"
	run := must(s.Import(t.Context(), record.RunResults{Rows: rows}))
	wantRows(t, "FileResults", must(s.FileResults(t.Context(), run, "gfx906", "a")).Rows, rows)
}

func TestAChangedFunctionCostsOneRow(t *testing.T) {
	s, url := testdb.Open(t)
	night := nights.New(nights.Config{Functions: 2000, PerFile: 20}).Next()
	const count = `SELECT ARRAY[(SELECT count(*) FROM functions), (SELECT count(*) FROM results), (SELECT count(*) FROM chunks)]`
	must(s.Import(t.Context(), night))
	before := testdb.Value[[]int](t, url, count)
	night.Rows[777].Values.Set(engine.Remats, 1)
	check(s.Seal(t.Context(), staged(t, s, night).ID))
	for i, after := range testdb.Value[[]int](t, url, count) {
		if after != before[i]+1 {
			t.Errorf("table %d grew from %d to %d rows", i, before[i], after)
		}
	}
}
