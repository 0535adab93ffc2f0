package runner

import (
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/testenv/testdb"
)

// transcript is what a run says.
type transcript struct {
	mutex sync.Mutex
	text  strings.Builder
}

func (t *transcript) Write(line []byte) (int, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.text.Write(line)
}

func (t *transcript) String() string {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.text.String()
}

// startWorker returns a function that stops the worker and waits for it.
func (f fixture) startWorker(open func() *scripted, cacheKey string) (stop func()) {
	return f.startWorkerWith(func(context.Context) (LocalEngine, error) {
		return LocalEngine{Engine: open(), Origin: record.Origin{CacheKey: cacheKey}}, nil
	})
}

func (f fixture) startWorkerWith(engines ...func(context.Context) (LocalEngine, error)) (stop func()) {
	return f.startWorkerAs(WorkerConfig{Engines: engines, Jobs: 1})
}

func (f fixture) startWorkerAs(config WorkerConfig) (stop func()) {
	ctx, cancel := context.WithCancel(f.Context())
	var group sync.WaitGroup
	group.Go(func() {
		if err := Work(ctx, f.db, config); err != nil {
			f.Error(err)
		}
	})
	stop = func() {
		cancel()
		group.Wait()
	}
	f.Cleanup(stop)
	return stop
}

func always(e *scripted) func() *scripted { return func() *scripted { return e } }

// remoteRun is a run that leaves its work to workers.
type remoteRun struct {
	fixture
	said    transcript
	ended   chan struct{}
	summary Summary
	err     error
}

func (f fixture) startRun(identity engine.Identity, config Config) *remoteRun {
	r := &remoteRun{fixture: f, ended: make(chan struct{})}
	config.WorkersOnly, config.Progress = true, &r.said
	own := &scripted{identity: identity, before: func(context.Context, int) error { return errors.New("the run measured by itself") }}
	go func() {
		defer close(r.ended)
		r.summary, r.err = f.run(f.Context(), own, config)
	}()
	f.Cleanup(func() { <-r.ended })
	return r
}

func (r *remoteRun) await(text string) {
	r.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !strings.Contains(r.said.String(), text); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.Fatalf("the run did not say %q, but:\n%s", text, &r.said)
		}
	}
}

func (r *remoteRun) awaitRows(ok int) {
	r.Helper()
	if <-r.ended; r.err != nil || r.summary.OK != ok || len(r.rows(r.summary)) != ok {
		r.Fatalf("got %+v, %v after:\n%s", r.summary, r.err, &r.said)
	}
}

func TestWorkerTakesOnlyJobsForItsEngine(t *testing.T) {
	f := newFixture(t, numberedFiles(20))
	wanted := engine.Identity{Command: "./wrapper -x", Fingerprint: "a", Opaque: true}
	other, otherKey, right := &scripted{identity: engine.Identity{Command: "llc-1", Fingerprint: "b"}}, &scripted{identity: wanted}, &scripted{identity: wanted}
	f.startWorker(always(other), "k")
	run := f.startRun(wanted, Config{Origin: record.Origin{CacheKey: "k"}})
	run.await("No worker has the engine ./wrapper -x")
	run.await("bench worker --engine './wrapper -x' --cache-key k")
	run.await("cannot help: it has llc-1")
	f.startWorker(always(otherKey), "another")
	run.await("not the run's --cache-key")
	f.startWorker(always(right), "k")
	run.awaitRows(20)
	if len(other.calls)+len(otherKey.calls) != 0 || len(right.calls) != 20 {
		t.Errorf("the workers measured %d, %d and %d files", len(other.calls), len(otherKey.calls), len(right.calls))
	}
	if s := must(f.run(t.Context(), &scripted{identity: wanted}, Config{Origin: record.Origin{CacheKey: "k"}})); s.Cached != 20 {
		t.Errorf("the worker did not fill the cache: %+v", s)
	}
}

func TestWorkerNeedsAWrapperAtTheRunsCommit(t *testing.T) {
	f := newFixture(t, numberedFiles(2))
	wrapper := engine.Identity{Fingerprint: "a", Opaque: true}
	var checkout atomic.Value
	checkout.Store("old")
	f.startWorkerWith(func(context.Context) (LocalEngine, error) {
		origin := record.Origin{CacheKey: "fixed", Checkout: record.Source{Commit: checkout.Load().(string)}}
		return LocalEngine{Engine: &scripted{identity: wrapper}, Origin: origin}, nil
	})
	at := func(commit string) Config {
		return Config{Origin: record.Origin{CacheKey: "fixed"}, Run: record.Run{Source: record.Source{Commit: commit}}}
	}
	f.startRun(wrapper, at("old")).awaitRows(2)
	f.startRun(wrapper, at("other")).await("not the run's revision")
	checkout.Store("new")
	run := f.startRun(wrapper, at("new"))
	run.awaitRows(2)
	if run.summary.Cached != 0 {
		t.Error("the next commit came from the cache")
	}
}

func TestWorkerDeclines(t *testing.T) {
	for _, c := range []struct{ name, change, reason string }{
		{"another bench", `UPDATE run_plans SET bench = 'other'`, "has the engine, but another build of bench"},
		{"another host", `UPDATE run_plans SET host = 'elsewhere'`, "this run's are on elsewhere"},
		{"another run", `UPDATE river_job SET args = jsonb_set(args, '{run}', '7')`, "is for run 7"},
		{"another target", `UPDATE river_job SET args = jsonb_set(args, '{tasks,0,target}', '"gfx90a"')`, `the target "gfx90a"`},
		{"another input", `UPDATE inputs SET zstd = (SELECT zstd FROM inputs other WHERE other.hash <> inputs.hash)`, "does not have that hash"},
	} {
		t.Run(c.name, func(t *testing.T) {
			f := newFixture(t, numberedFiles(2))
			run := f.startRun(engine.Identity{}, Config{Options: engine.Options{Timings: 2}})
			for f.count("run_plans WHERE offered") == 0 {
				time.Sleep(50 * time.Millisecond)
			}
			testdb.Exec(t, f.url, c.change)
			e := &scripted{}
			stop := f.startWorker(always(e), "")
			run.await(c.reason)
			stop()
			if len(e.calls) != 0 {
				t.Errorf("it measured %q", e.calls)
			}
		})
	}
}

func TestWorkerHandsBackWhatItCannotFinish(t *testing.T) {
	f := newFixture(t, numberedFiles(40))
	broken := &scripted{before: func(_ context.Context, call int) error {
		if call > 2 {
			return errors.New("llc changed during the run")
		}
		return nil
	}}
	stopBroken := f.startWorker(always(broken), "")
	run := f.startRun(engine.Identity{}, Config{Jobs: 1})
	run.await("cannot help: llc changed during the run")
	stopBroken()

	busy := make(chan struct{})
	stop := f.startWorker(always(&scripted{before: func(ctx context.Context, call int) error {
		if call == 4 {
			close(busy)
			<-ctx.Done()
		}
		return nil
	}}), "")
	<-busy
	stop()
	last := &scripted{}
	f.startWorker(always(last), "")
	run.awaitRows(40)
	if len(last.calls) != 35 || strings.Contains(run.said.String(), "silent") {
		t.Errorf("the last worker measured %d files, and the run said:\n%s", len(last.calls), &run.said)
	}
}

func TestWorkerFindsItsEngineRebuilt(t *testing.T) {
	f := newFixture(t, numberedFiles(2))
	var fingerprint atomic.Value
	fingerprint.Store("old")
	f.startWorker(func() *scripted {
		return &scripted{identity: engine.Identity{Fingerprint: fingerprint.Load().(string)}}
	}, "")
	f.startRun(engine.Identity{Fingerprint: "old"}, Config{}).awaitRows(2)
	fingerprint.Store("new")
	f.startRun(engine.Identity{Fingerprint: "new"}, Config{}).awaitRows(2)
}

func TestRunWithoutWorkersGivesUpAndCanBeResumed(t *testing.T) {
	f := newFixture(t, numberedFiles(2))
	run := f.startRun(engine.Identity{}, Config{WorkerWait: time.Millisecond})
	if <-run.ended; !errors.Is(run.err, errNobodyWorks) || run.summary.State != record.Interrupted {
		t.Fatalf("got %+v, %v", run.summary, run.err)
	}
	if s := must(f.run(t.Context(), &scripted{}, Config{})); s.ID != run.summary.ID || s.OK != 2 {
		t.Errorf("got %+v", s)
	}
}

func TestRepeatedTimingsAndUnknownWrappersAreNotOffered(t *testing.T) {
	f := newFixture(t, numberedFiles(3))
	for _, c := range []struct {
		opaque  bool
		timings int
	}{{true, 1}, {false, 2}} {
		must(f.run(t.Context(), &scripted{identity: engine.Identity{Opaque: c.opaque}, before: func(context.Context, int) error {
			if len(must(f.db.Offers(t.Context()))) > 0 {
				t.Errorf("%+v is on offer", c)
			}
			return nil
		}}, Config{Jobs: 1, Options: engine.Options{Timings: c.timings}}))
	}
}
