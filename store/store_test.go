package store_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/testenv/testdb"
	"github.com/occubench/occubench/store"
)

func TestMain(m *testing.M) {
	if home := os.Getenv(userHomeVariable); home != "" {
		actAsUser(home)
		return
	}
	os.Exit(testdb.Run(m))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v, want one with %q", err, text)
	}
}

func values(known map[engine.Metric]int64) (v engine.Values) {
	for m, value := range known {
		v.Set(m, value)
	}
	return v
}

func okRow(file, name string, known map[engine.Metric]int64) record.Row {
	return record.Row{Target: "gfx906", File: file, Function: engine.Function{Name: name, Status: engine.OK, Values: values(known)}}
}

func withOneRow(run record.Run) record.RunResults {
	return record.RunResults{Run: run, Rows: []record.Row{okRow("a.ll", "f", nil)}}
}

func TestSchemaHasTheMetricsOfTheTable(t *testing.T) {
	_, url := testdb.Open(t)
	for table, metrics := range map[string][]engine.Metric{"functions": engine.FunctionMetrics(), "run_files": engine.NoisyMetrics()} {
		got := testdb.Value[[]string](t, url, `SELECT array_agg(column_name::text) FROM information_schema.columns
			WHERE table_name = '`+table+`' AND table_schema = 'public' AND udt_name LIKE '%int8' AND column_name <> 'hash'`)
		var want []string
		for _, m := range metrics {
			want = append(want, m.String())
		}
		slices.Sort(got)
		if slices.Sort(want); !slices.Equal(got, want) {
			t.Errorf("%s has the metrics %v, want %v", table, got, want)
		}
	}
}

func TestImportReadsBackUnchanged(t *testing.T) {
	s, url := testdb.Open(t)
	var long strings.Builder // random, so that compression cannot fit it into an index
	for long.Len() < 100_000 {
		fmt.Fprintf(&long, "%x", rand.Uint64())
	}
	every := map[engine.Metric]int64{}
	for i, m := range append(engine.ExactMetrics(), engine.NoisyMetrics()...) {
		every[m] = 1<<40 + int64(i)
	}
	awkward := []string{"\x00", "\x00\x00", `\x00`, "\xff", "\xfe", "\ufffd", "\ufffd00", "\ufffdff", "\xef\xbf", "é", "Z", long.String(), long.String() + "x"}
	slices.Sort(awkward)
	rows := []record.Row{okRow("!every.ll", "f", every), okRow("!zero.ll", "unknown", nil), okRow("!zero.ll", "zero", map[engine.Metric]int64{engine.VGPRs: 0})}
	rows[0].InputHash, rows[0].CodeHash = "in", "code"
	for _, file := range awkward {
		for _, name := range awkward {
			rows = append(rows, record.Row{Target: "gfx90a", File: file, InputHash: file, Function: engine.Function{Name: name, Status: engine.Failed, Reason: name}})
		}
	}
	odd := "a\x00\xff"
	given := record.Run{
		Name: odd, Corpus: odd, Series: odd, Revision: odd, Include: []string{odd}, Depth: engine.Sched, Retarget: true, PR: 7,
		Engine: engine.Identity{Command: odd, Version: "v", Fingerprint: "f", Opaque: true, RoundTrip: true}, Date: time.Date(2020, 1, 2, 3, 4, 5, 0, time.UTC),
	}
	shuffled := slices.Clone(rows)
	slices.Reverse(shuffled)
	run := must(s.Import(t.Context(), record.RunResults{Run: given, Rows: shuffled}))

	given.ID, given.State, given.Started, given.Targets = run.ID, record.Finished, run.Started, []string{"gfx906", "gfx90a"}
	got := must(s.Results(t.Context(), must(s.FindRun(t.Context(), odd))))
	if !reflect.DeepEqual(got.Run, given) || !reflect.DeepEqual(run, given) {
		t.Errorf("got the run %+v, want %+v", got.Run, given)
	}
	if !slices.Equal(got.Rows, rows) {
		t.Errorf("the %d rows differ from the %d imported", len(got.Rows), len(rows))
	}
	if summary := must(s.Runs(t.Context()))[0]; summary.OK != 3 || summary.Failures != len(rows)-3 {
		t.Errorf("counted %d ok and %d failures", summary.OK, summary.Failures)
	}
	if !testdb.Value[bool](t, url, `SELECT vgprs IS NULL AND reason IS NULL FROM functions WHERE name = 'unknown'`) {
		t.Error("what is unknown is not NULL")
	}
}

func TestImportIsAllOrNothing(t *testing.T) {
	s, url := testdb.Open(t)
	good := okRow("a.ll", "f", map[engine.Metric]int64{engine.CompileMillis: 1})
	for text, rows := range map[string][]record.Row{
		"no rows":        nil,
		"appears twice":  {good, good},
		"not a status":   {good, {Function: engine.Function{Name: "g", Status: "fine"}}},
		"without a name": {good, okRow("b.ll", "", nil)},
		"taken per file": {good, okRow("a.ll", "g", map[engine.Metric]int64{engine.CompileMillis: 2})},
	} {
		_, err := s.Import(t.Context(), record.RunResults{Rows: rows})
		wantError(t, err, text)
	}
	testdb.Exec(t, url, `ALTER TABLE samples ADD CONSTRAINT last_step_fails CHECK (false)`)
	_, err := s.Import(t.Context(), record.RunResults{Rows: []record.Row{good}})
	wantError(t, err, "last_step_fails")
	if n := testdb.Value[int](t, url, `SELECT (SELECT count(*) FROM runs) + (SELECT count(*) FROM functions)`); n != 0 {
		t.Errorf("%d rows were left behind", n)
	}
}

func TestEqualResultsAreStoredOnce(t *testing.T) {
	s, url := testdb.Open(t)
	var rows []record.Row
	for i := range 200 {
		rows = append(rows, okRow(fmt.Sprintf("%03d.ll", i), "f", map[engine.Metric]int64{engine.VGPRs: int64(i % 100)}))
	}
	var group sync.WaitGroup
	for range 6 {
		group.Go(func() {
			run := must(s.Import(t.Context(), record.RunResults{Rows: rows}))
			if !slices.Equal(must(s.Results(t.Context(), run)).Rows, rows) {
				t.Error("the rows differ")
			}
		})
	}
	group.Wait()
	if n := testdb.Value[int](t, url, `SELECT count(*) FROM functions`); n != 100 {
		t.Errorf("%d functions are stored, want 100", n)
	}
}

func TestFindRun(t *testing.T) {
	s, _ := testdb.Open(t)
	for _, run := range []record.Run{{Name: "a"}, {Name: "a", State: record.Interrupted}, {Name: "1"}, {Name: "4"}, {Name: "99"}, {}} {
		must(s.Import(t.Context(), withOneRow(run)))
	}
	for ref, id := range map[string]int64{"a": 2, "2": 2, "id:1": 1, "name:1": 3, "4": 4, "99": 5, "name:a": 2} {
		if run, err := s.FindRun(t.Context(), ref); err != nil || run.ID != id {
			t.Errorf("%q finds run %d (%v), want %d", ref, run.ID, err, id)
		}
	}
	for ref, text := range map[string]string{"1": "id:1 or name:1", "": "no run", "b": "no run", "id:a": "no run", "id:99": "no run", "02": "no run", "99999999999": "no run"} {
		_, err := s.FindRun(t.Context(), ref)
		wantError(t, err, text)
	}
	if runs := must(s.Runs(t.Context())); len(runs) != 6 || runs[0].ID != 6 {
		t.Errorf("the runs are not newest first: %v", runs)
	}
}

func TestSaveKeepsTheFirstResultAndItsMedians(t *testing.T) {
	s, _ := testdb.Open(t)
	recording := must(s.Begin(t.Context(), record.Run{}, store.Plan{}, nil))
	save := func(vgprs int64, millis ...int64) error {
		result := engine.Result{Functions: []engine.Function{okRow("", "f", map[engine.Metric]int64{engine.VGPRs: vgprs}).Function}}
		for _, ms := range millis {
			result.Samples = append(result.Samples, values(map[engine.Metric]int64{engine.CompileMillis: ms}))
		}
		return s.Save(t.Context(), recording.ID(), []store.Measured{{Pair: store.Pair{Target: "gfx906", Path: "a.ll"}, Result: result}})
	}
	for _, err := range []error{save(1, 900, 10, 30, 20), save(2, 5, 5, 5, 5, 5)} {
		if err != nil {
			t.Fatal(err)
		}
	}
	summary := must(recording.End(t.Context(), record.Finished, ""))
	want := []record.Row{okRow("a.ll", "f", map[engine.Metric]int64{engine.VGPRs: 1, engine.CompileMillis: 25})}
	if got := must(s.Results(t.Context(), summary.Run)).Rows; !slices.Equal(got, want) || summary.OK != 1 {
		t.Errorf("got %v with %d ok, want %v", got, summary.OK, want)
	}
	wantError(t, save(3), "no longer in progress")
}

func TestRunWithoutItsProcessIsInterrupted(t *testing.T) {
	s, url := testdb.Open(t)
	dead, alive := must(s.Begin(t.Context(), record.Run{}, store.Plan{}, nil)), must(s.Begin(t.Context(), record.Run{}, store.Plan{}, nil))
	testdb.Exec(t, url, `INSERT INTO river_job (kind, queue, args, max_attempts) VALUES ('k', '`+store.QueueOf(dead.ID())+`', '{}', 1), ('k', '`+store.QueueOf(alive.ID())+`', '{}', 1);
		SELECT pg_terminate_backend(pid, 60000) FROM pg_locks WHERE locktype = 'advisory' AND objid = 1`)
	if runs := must(s.Runs(t.Context())); runs[0].State != record.Running || runs[1].State != record.Interrupted {
		t.Errorf("the live run is %s and the dead one %s", runs[0].State, runs[1].State)
	}
	wantError(t, dead.Ping(t.Context()), "lost the connection")

	testdb.Exec(t, url, `UPDATE run_plans SET seen = now() - interval '1 hour'`) // too long to be an outage
	next := must(s.Begin(t.Context(), record.Run{}, store.Plan{}, nil))
	if left := testdb.Value[string](t, url, `SELECT string_agg(queue, ' ') FROM river_job`); left != store.QueueOf(alive.ID()) {
		t.Errorf("jobs are left on %q, want only %q", left, store.QueueOf(alive.ID()))
	}
	_, err := dead.End(t.Context(), record.Finished, "")
	wantError(t, err, "no longer in progress")
	must(alive.End(t.Context(), record.Finished, ""))
	must(next.End(t.Context(), record.Finished, ""))
}

func TestResultsNoticesMissingRows(t *testing.T) {
	s, url := testdb.Open(t)
	run := must(s.Import(t.Context(), withOneRow(record.Run{})))
	testdb.Exec(t, url, `DELETE FROM functions`)
	_, err := s.Results(t.Context(), run)
	wantError(t, err, "functions holds 0 of the 1 rows")
	testdb.Exec(t, url, `DELETE FROM packed_runs`)
	_, err = s.Results(t.Context(), run)
	wantError(t, err, "0 of its 1 rows")
}
