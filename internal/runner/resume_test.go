package runner

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/testenv/testdb"
)

// interrupt makes a run that ends after it has measured its three longest files.
func (f fixture) interrupt(identity engine.Identity, config Config) Summary {
	f.Helper()
	ctx, cancel := context.WithCancel(f.Context())
	defer cancel()
	config.Jobs, config.NoResume = 1, true
	s, err := f.run(ctx, &scripted{identity: identity, before: func(_ context.Context, call int) error {
		if call == 4 {
			cancel()
		}
		return nil
	}}, config)
	if !errors.Is(err, context.Canceled) || s.State != record.Interrupted || s.OK != 3 {
		f.Fatalf("got %+v, %v", s, err)
	}
	return s
}

func TestOnlyTheSameCommandResumes(t *testing.T) {
	f := newFixture(t, numberedFiles(6))
	var plain engine.Identity
	same := Config{NoCache: true, Run: record.Run{Name: "a"}}
	first := f.interrupt(plain, same)
	changed := func(change func(*Config)) Config {
		c := same
		c.Run.Name = "" // or it would also take the name from the interrupted run
		change(&c)
		return c
	}
	unnamed := f.interrupt(plain, changed(func(*Config) {}))
	for what, config := range map[string]Config{
		"--no-resume": changed(func(c *Config) { c.NoResume = true }),
		"name":        changed(func(c *Config) { c.Run.Name = "b" }),
		"targets":     changed(func(c *Config) { c.Run.Targets = []string{"gfx90a"} }),
		"options":     changed(func(c *Config) { c.Options.Remats = true }),
		"timeout":     changed(func(c *Config) { c.Options.Timeout = time.Hour }),
		"cache key":   changed(func(c *Config) { c.CacheKey = "k" }),
		"commit":      changed(func(c *Config) { c.Run.Source.Commit = "abc" }),
		"pull":        changed(func(c *Config) { c.Run.PR = 1 }),
	} {
		if s := must(f.run(t.Context(), &scripted{}, config)); s.ID <= unnamed.ID || s.Resumed != 0 {
			t.Errorf("with another %s: %+v", what, s)
		}
	}
	if s := must(f.run(t.Context(), &scripted{identity: engine.Identity{Fingerprint: "new"}}, changed(func(*Config) {}))); s.ID <= unnamed.ID {
		t.Errorf("with another engine: %+v", s)
	}

	f.write("0000.ll", "this one had no result yet")
	for id, config := range map[int64]Config{first.ID: same, unnamed.ID: changed(func(*Config) {})} {
		e := &scripted{}
		s := must(f.run(t.Context(), e, config))
		if vgprs, _ := f.rows(s)[0].Values.Get(engine.VGPRs); s.ID != id || s.Resumed != 3 || len(e.calls) != 3 || s.OK != 6 || vgprs != 26 {
			t.Errorf("resuming run %d gave %+v after the calls %q", id, s, e.calls)
		}
	}
}

func TestRunThatCannotBeTrustedIsNotResumed(t *testing.T) {
	f := newFixture(t, numberedFiles(6))
	config := Config{NoCache: true, Run: record.Run{Name: "a"}}
	for _, c := range []struct {
		what     string
		identity engine.Identity
		between  func()
	}{
		{"a measured file changed", engine.Identity{}, func() { f.write("0005.ll", "something else") }},
		{"a file went", engine.Identity{}, func() { must(0, os.Remove(f.dir+"/0000.ll")) }},
		{"a wrapper", engine.Identity{Opaque: true}, func() {}},
		{"the name went to another run", engine.Identity{}, func() {
			must(f.run(t.Context(), &scripted{identity: engine.Identity{Fingerprint: "other"}}, config))
		}},
	} {
		cut := f.interrupt(c.identity, config)
		c.between()
		e := &scripted{identity: c.identity}
		if s := must(f.run(t.Context(), e, config)); s.ID == cut.ID || len(e.calls) != s.Files {
			t.Errorf("%s: %+v after the calls %q", c.what, s, e.calls)
		}
	}
}

// onInsert has the database run a statement of PL/pgSQL before it stores each of a run's files.
func (f fixture) onInsert(statement string) {
	testdb.Exec(f, f.url, `CREATE SEQUENCE inserts;
		CREATE FUNCTION fault() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN `+statement+`; RETURN NEW; END $$;
		CREATE TRIGGER fault BEFORE INSERT ON run_files FOR EACH ROW EXECUTE FUNCTION fault()`)
}

func TestLostResultsAreMeasuredAgain(t *testing.T) {
	f := newFixture(t, numberedFiles(4))
	f.onInsert(`IF nextval('inserts') = 2 THEN RETURN NULL; END IF`)
	e := &scripted{}
	if s := must(f.run(t.Context(), e, Config{NoCache: true})); s.OK != 4 || len(f.rows(s)) != 4 || len(e.calls) != 5 {
		t.Errorf("got %+v after the calls %q", s, e.calls)
	}
}

func TestRunThatKeepsLosingResultsFails(t *testing.T) {
	f := newFixture(t, numberedFiles(4))
	f.onInsert(`IF nextval('inserts') > 3 THEN RETURN NULL; END IF`)
	if s, err := f.run(t.Context(), &scripted{}, Config{}); err == nil || s.State != record.Aborted || !strings.Contains(s.Error, "3 of 4") {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestResultOfAnOlderFileKeepsTheRunFromFinishing(t *testing.T) {
	f := newFixture(t, numberedFiles(4))
	f.onInsert(`IF nextval('inserts') = 4 THEN RETURN NULL; END IF`)
	s, err := f.run(t.Context(), &scripted{before: func(context.Context, int) error {
		f.write("0003.ll", "changed")
		return nil
	}}, Config{Jobs: 1})
	if err == nil || s.State != record.Aborted || !strings.Contains(s.Error, "changed during the run") {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestFullDatabaseIsAnErrorOfTheRun(t *testing.T) {
	f := newFixture(t, numberedFiles(4))
	f.onInsert(`IF nextval('inserts') > 2 THEN RAISE disk_full USING MESSAGE = 'No space left on device'; END IF`)
	s, err := f.run(t.Context(), &scripted{}, Config{Jobs: 1})
	if err == nil || s.State != record.Aborted || s.Failures != 0 || !strings.Contains(s.Error, "No space left") {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestFullTemporaryFolderIsNoResult(t *testing.T) {
	f := newFixture(t, map[string]string{"a.ll": "no space"})
	s, err := f.run(t.Context(), &scripted{}, Config{})
	if err == nil || s.State != record.Aborted || s.Failures != 0 || f.count("cache") != 0 || !strings.Contains(s.Error, "TMPDIR") {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestQueueStaysBounded(t *testing.T) {
	const files = 2 * windowTasks
	targets := []string{"gfx906", "gfx908", "gfx90a"}
	f := newFixture(t, numberedFiles(1))
	c := sameFile(f.dir, files)
	most := 0
	s := must(Run(t.Context(), f.db, free{func(engine.Input) engine.Result {
		if most == 0 {
			// Planning goes as far as it may, while nothing is finished.
			for before := -1; most != before; time.Sleep(time.Second) {
				before, most = most, testdb.Value[int](t, f.url, `SELECT sum(jsonb_array_length(args->'tasks'))::int FROM river_job`)
			}
		}
		return engine.Result{Functions: []engine.Function{{Name: "f", Status: engine.OK}}}
	}}, c, Config{Jobs: 1, NoCache: true, Run: record.Run{Targets: targets}}))
	if s.OK != files*len(targets) || most > 2*windowTasks+chunkFiles*len(targets) {
		t.Errorf("%d of %d tasks were queued at once", most, s.OK)
	}
}
