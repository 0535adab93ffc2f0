package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/corpus"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/testenv/testdb"
	"github.com/occubench/occubench/store"
)

func TestMain(m *testing.M) { os.Exit(testdb.Run(m)) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// scripted is an engine that does what a file's text says, and otherwise reports
// the file's size as its VGPRs.
type scripted struct {
	identity engine.Identity
	before   func(ctx context.Context, call int) error

	mutex  sync.Mutex
	calls  []string
	active atomic.Int32
}

func (e *scripted) Identity() engine.Identity {
	identity := e.identity
	identity.Fingerprint = cmp.Or(identity.Fingerprint, "scripted")
	return identity
}

func (e *scripted) Measure(ctx context.Context, in engine.Input, o engine.Options) (engine.Result, error) {
	e.active.Add(1)
	defer e.active.Add(-1)
	e.mutex.Lock()
	again := slices.Contains(e.calls, in.Name)
	e.calls = append(e.calls, in.Name)
	call := len(e.calls)
	e.mutex.Unlock()
	if e.before != nil {
		if err := e.before(ctx, call); err != nil {
			return engine.Result{}, err
		}
	}
	switch text := string(in.Content); {
	case ctx.Err() != nil:
		return engine.FileResult(engine.Failed, "killed"), nil
	case text == "panic":
		panic("oh no")
	case text == "no space":
		return engine.FileResult(engine.Failed, "IO failure on output stream: No space left on device"), nil
	case text == "nothing":
		return engine.Result{}, nil
	case text == "slow once" && !again:
		return engine.FileResult(engine.Timeout, text), nil
	case slices.Contains(engine.Statuses(), engine.Status(text)):
		return engine.FileResult(engine.Status(text), text), nil
	}
	f := engine.Function{Name: "on_" + o.Target.Name(), Status: engine.OK}
	f.Values.Set(engine.VGPRs, int64(len(in.Content)))
	var sample engine.Values
	sample.Set(engine.CompileMillis, 7)
	return engine.Result{Functions: []engine.Function{f}, Samples: slices.Repeat([]engine.Values{sample}, min(1, o.Timings))}, nil
}

type fixture struct {
	*testing.T
	db       *store.Store
	url, dir string
}

func newFixture(t *testing.T, files map[string]string) fixture {
	t.Parallel()
	f := fixture{T: t, dir: t.TempDir()}
	f.db, f.url = testdb.Open(t)
	for name, text := range files {
		f.write(name, text)
	}
	return f
}

func (f fixture) write(name, text string) { must(0, os.WriteFile(f.dir+"/"+name, []byte(text), 0o644)) }

func (f fixture) run(ctx context.Context, e *scripted, config Config) (Summary, error) {
	f.Helper()
	if config.Run.Targets == nil {
		config.Run.Targets = []string{"gfx906"}
	}
	summary, err := Run(ctx, f.db, e, must(corpus.Open(f.dir, nil)), config)
	if n := e.active.Load(); n != 0 {
		f.Errorf("%d measurements outlive the run", n)
	}
	if n := f.count(fmt.Sprintf("river_job WHERE queue = 'run-%d'", summary.ID)); n != 0 {
		f.Errorf("%d jobs outlive the run", n)
	}
	return summary, err
}

func (f fixture) count(rows string) int {
	return testdb.Value[int](f, f.url, "SELECT count(*) FROM "+rows)
}

func (f fixture) rows(s Summary) []record.Row { return must(f.db.Results(f.Context(), s.Run)).Rows }

func numberedFiles(n int) map[string]string {
	files := map[string]string{}
	for i := range n {
		files[fmt.Sprintf("%04d.ll", i)] = strings.Repeat("x", i)
	}
	return files
}

func TestWorkerCountDoesNotChangeRows(t *testing.T) {
	const files = chunkFiles + 20
	f := newFixture(t, numberedFiles(files))
	for _, jobs := range []int{1, 7} {
		e := &scripted{}
		s := must(f.run(t.Context(), e, Config{Jobs: jobs, NoCache: true, Run: record.Run{Targets: []string{"GFX906", "gfx90a", "gfx906"}}}))
		rows := f.rows(s)
		if s.State != record.Finished || s.Files != 2*files || s.OK != 2*files || len(e.calls) != 2*files || len(rows) != 2*files {
			t.Fatalf("%d jobs: %+v after %d calls", jobs, s, len(e.calls))
		}
		for i, row := range rows {
			vgprs, _ := row.Values.Get(engine.VGPRs)
			if row.Name != "on_"+s.Targets[i/files] || row.File != fmt.Sprintf("%04d.ll", i%files) || vgprs != int64(i%files) || len(row.InputHash) != 64 {
				t.Fatalf("%d jobs: row %d is %+v", jobs, i, row)
			}
		}
		if jobs == 1 && !slices.IsSortedFunc(e.calls, func(a, b string) int { return strings.Compare(b, a) }) {
			t.Error("the longest files did not go first")
		}
	}
}

func TestEveryFileGetsARowAndOnlyRepeatableOnesAreCached(t *testing.T) {
	f := newFixture(t, map[string]string{
		"a\xff.ll": "fine", "b.ll": "failed", "c.ll": "skipped", "d.ll": "slow once",
		"e.ll": "timeout", "f.ll": "crashed", "g.ll": "panic", "h.ll": "nothing", "i.ll.gz": "broken",
	})
	want := []string{
		"a\xff.ll ok ", "b.ll failed failed", "c.ll skipped skipped", "d.ll ok ", "e.ll timeout timeout", "f.ll crashed crashed",
		"g.ll crashed the engine panicked: oh no", "h.ll crashed the engine returned no function",
		"i.ll.gz failed cannot read the file: it is not a valid .gz archive: unexpected EOF",
	}
	for i, calls := range []string{"a\xff.ll b.ll c.ll d.ll d.ll e.ll e.ll f.ll g.ll h.ll", "e.ll e.ll f.ll g.ll h.ll"} {
		e := &scripted{}
		s := must(f.run(t.Context(), e, Config{Options: engine.Options{Timings: 1}}))
		var got []string
		for _, row := range f.rows(s) {
			got = append(got, fmt.Sprint(row.File, " ", row.Status, " ", row.Reason))
		}
		if slices.Sort(e.calls); !slices.Equal(got, want) || strings.Join(e.calls, " ") != calls {
			t.Errorf("run %d has the rows %q after the calls %q", i, got, e.calls)
		}
		if s.OK != 2 || s.Failures != 6 || s.Skipped != 1 || s.Cached != 4*i {
			t.Errorf("run %d: %+v", i, s)
		}
		if _, timed := f.rows(s)[0].Values.Get(engine.CompileMillis); timed != (i == 0) {
			t.Errorf("run %d has a compile time: %t", i, timed)
		}
	}
}

func TestCacheRules(t *testing.T) {
	f := newFixture(t, map[string]string{"a.ll": "one\n"})
	want := func(hit bool, what string, identity engine.Identity, config Config) {
		t.Helper()
		e := &scripted{identity: identity}
		if s := must(f.run(t.Context(), e, config)); (s.Cached == 1) != hit || (len(e.calls) == 0) != hit || s.OK != 1 {
			t.Errorf("%s: %d cached after %d calls, want a hit: %t", what, s.Cached, len(e.calls), hit)
		}
	}
	var plain engine.Identity
	pr := func(n int) Config { return Config{Run: record.Run{PR: n}} }
	want(false, "without the cache", plain, Config{NoCache: true})
	want(false, "a pull request", plain, pr(1))
	want(true, "the same pull request", plain, pr(1))
	want(false, "another pull request", plain, pr(2))
	want(false, "the main scope", plain, Config{})
	want(true, "a pull request after the main scope", plain, pr(3))
	want(true, "other limits", plain, Config{Options: engine.Options{Timeout: time.Hour, Timings: 1}})
	want(false, "without the cache again", plain, Config{NoCache: true})
	want(false, "repeats", plain, Config{Options: engine.Options{Timings: 3}})
	want(false, "fingerprint", engine.Identity{Fingerprint: "new"}, Config{})
	want(false, "cache key", plain, Config{Origin: record.Origin{CacheKey: "k"}})
	want(false, "target", plain, Config{Run: record.Run{Targets: []string{"gfx908"}}})
	want(false, "depth", plain, Config{Run: record.Run{Depth: engine.Sched}})
	want(false, "retarget", plain, Config{Run: record.Run{Retarget: true}})
	want(false, "remats", plain, Config{Options: engine.Options{Remats: true}})

	wrapper := engine.Identity{Fingerprint: "wrapper", Opaque: true}
	var said strings.Builder
	want(false, "a wrapper", wrapper, Config{Progress: &said})
	want(false, "a wrapper again", wrapper, Config{})
	want(false, "a wrapper with a key", wrapper, Config{Origin: record.Origin{CacheKey: "k"}, Progress: &said})
	want(true, "a wrapper with the same key", wrapper, Config{Origin: record.Origin{CacheKey: "k"}})
	if strings.Count(said.String(), "--cache-key") != 1 {
		t.Errorf("a wrapper gives the notes %q", said.String())
	}

	for _, c := range []struct {
		name, text string
		hit        bool
	}{{"moved.ll", "\ufeffone\r\n", true}, {"a.mir", "one\n", false}, {"a.ll", "two\n", false}} {
		f.dir = t.TempDir()
		f.write(c.name, c.text)
		want(c.hit, c.name, plain, Config{})
	}
}

func TestCancelKeepsFinishedWork(t *testing.T) {
	f := newFixture(t, numberedFiles(100))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var waiting atomic.Int32
	s, err := f.run(ctx, &scripted{before: func(ctx context.Context, call int) error {
		if call > 5 {
			if waiting.Add(1) == 2 {
				cancel()
			}
			<-ctx.Done()
		}
		return nil
	}}, Config{Jobs: 2})
	if !errors.Is(err, context.Canceled) || s.State != record.Interrupted || s.OK != 5 || s.Failures != 0 {
		t.Fatalf("got %+v, %v", s, err)
	}
	if s := must(f.run(t.Context(), &scripted{}, Config{NoResume: true})); s.Cached != 5 || s.OK != 100 {
		t.Errorf("the next run: %+v", s)
	}
}

func TestEngineErrorAbortsTheRun(t *testing.T) {
	f := newFixture(t, numberedFiles(50))
	gone := errors.New("llc is gone")
	s, err := f.run(t.Context(), &scripted{before: func(_ context.Context, call int) error {
		if call == 10 {
			return gone
		}
		return nil
	}}, Config{Jobs: 3})
	if !errors.Is(err, gone) || s.State != record.Aborted || s.Error != gone.Error() {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestNothingMeasured(t *testing.T) {
	f := newFixture(t, map[string]string{"a.ll": "failed", "b.ll": "skipped"})
	s, err := f.run(t.Context(), &scripted{}, Config{})
	if !errors.Is(err, ErrNothingMeasured) || s.State != record.Finished || len(f.rows(s)) != 2 {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestUnknownTargetStoresNoRun(t *testing.T) {
	f := newFixture(t, numberedFiles(1))
	if _, err := f.run(t.Context(), &scripted{}, Config{Run: record.Run{Targets: []string{"gfx9999"}}}); err == nil || f.count("runs") != 0 {
		t.Errorf("got %v and %d runs", err, f.count("runs"))
	}
}

// onCall returns an engine that runs SQL during one of its calls.
func (f fixture) onCall(n int, sql string) *scripted {
	return &scripted{before: func(_ context.Context, call int) error {
		if call == n {
			testdb.Exec(f, f.url, sql)
		}
		return nil
	}}
}

func TestJobThatRunsTwiceIsStoredOnce(t *testing.T) {
	f := newFixture(t, numberedFiles(4))
	e := f.onCall(1, `INSERT INTO river_job (kind, queue, args, max_attempts, scheduled_at)
		SELECT kind, queue, args, 1, scheduled_at - interval '1 hour' FROM river_job WHERE state = 'running'`)
	s := must(f.run(t.Context(), e, Config{Jobs: 1}))
	if len(e.calls) != 5 || s.OK != 4 || len(f.rows(s)) != 4 {
		t.Errorf("got %+v after the calls %q", s, e.calls)
	}
}

func TestRunsAtOnceKeepToThemselves(t *testing.T) {
	f := newFixture(t, numberedFiles(60))
	var group sync.WaitGroup
	for i := range 4 {
		group.Go(func() {
			s, err := f.run(t.Context(), &scripted{identity: engine.Identity{Fingerprint: fmt.Sprint(i % 2)}}, Config{Jobs: 3})
			if err != nil || s.OK != 60 {
				t.Errorf("got %+v, %v", s, err)
			}
		})
	}
	group.Wait()
}

func TestBatchesShrinkTowardsTheEnd(t *testing.T) {
	tasks := slices.Repeat([]task{{weight: startWeight}}, 500)
	tasks = append(tasks, task{weight: batchWeight}, task{weight: 2 * batchWeight})
	sizesOf := func(rate float64, last bool) (sizes []int) {
		for _, b := range makeBatches(tasks, 2, rate, last) {
			sizes = append(sizes, len(b))
		}
		return sizes
	}
	if sizes := sizesOf(0, true); !slices.Equal(sizes[:3], []int{1, 1, batchWeight / startWeight}) || slices.Max(sizes[len(sizes)-8:]) != 1 {
		t.Errorf("the batches have the sizes %v", sizes)
	}
	if sizes := sizesOf(1e12, false); !slices.Equal(sizes, []int{162, 256, 84}) {
		t.Errorf("a fast engine's batches have the sizes %v", sizes)
	}
}

func TestTimeLeftFollowsTheRecentPace(t *testing.T) {
	start := time.Now()
	p := &progress{pairs: 20, marks: []mark{{start, 0}}, workers: []store.WorkerStatus{{Name: ownName, Slots: 2}, {Name: "a\x1b:1", Slots: 8}}}
	p.plan(10, load{5, 1000})
	p.advance(load{1, 1300}, start.Add(time.Minute))
	p.advance(load{1, 100}, start.Add(2*time.Minute))
	p.advance(load{1, 100}, start.Add(3*time.Minute))
	got := p.status(start.Add(3 * time.Minute))
	if !strings.HasPrefix(got, "measured 3 of about 10, 75%, about 5m0s left; working: this process (2), a") || strings.Contains(got, "\x1b") {
		t.Error(got)
	}
}
