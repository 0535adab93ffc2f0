package faults

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/native"
	"github.com/occubench/occubench/internal/corpus"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/runner"
	"github.com/occubench/occubench/internal/testenv/testdb"
	"github.com/occubench/occubench/store"
)

const (
	roleVariable = "BENCH_TEST_ROLE"
	// poison in a file kills the process that measures it.
	poison = "# poison"
)

var runTargets = []string{"gfx906", "gfx90a"}

func TestMain(m *testing.M) {
	text := os.Getenv(roleVariable)
	if text == "" {
		os.Exit(testdb.Run(m))
	}
	var r role
	must(0, json.Unmarshal([]byte(text), &r))
	if err := r.act(context.Background()); err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(2)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// role is what a child process does: a run of a corpus, or without one, a worker.
type role struct {
	Database    store.Config
	Corpus      string
	Delay       time.Duration // per file, so that faults find work in progress
	WorkersOnly bool
	Cached      bool
}

func (r role) act(ctx context.Context) error {
	db, err := store.Open(ctx, r.Database)
	if err != nil {
		return err
	}
	defer db.Close()
	e := slowed{must(native.Open(ctx, "native", 0)), r.Delay}
	if r.Corpus == "" {
		open := func(context.Context) (runner.LocalEngine, error) { return runner.LocalEngine{Engine: e}, nil }
		return runner.Work(ctx, db, runner.WorkerConfig{Engines: []func(context.Context) (runner.LocalEngine, error){open}, Jobs: 2, Progress: os.Stderr})
	}
	_, err = runner.Run(ctx, db, e, must(corpus.Open(r.Corpus, nil)), runner.Config{
		Run: record.Run{Targets: runTargets, Depth: engine.Sched}, Jobs: 2, WorkersOnly: r.WorkersOnly, NoCache: !r.Cached, Progress: os.Stderr,
	})
	return err
}

type slowed struct {
	engine.Engine
	delay time.Duration
}

func (e slowed) Measure(ctx context.Context, in engine.Input, o engine.Options) (engine.Result, error) {
	fmt.Fprintln(os.Stderr, "measuring", in.Name, o.Target.Name())
	time.Sleep(e.delay)
	if bytes.Contains(in.Content, []byte(poison)) {
		syscall.Kill(os.Getpid(), syscall.SIGKILL)
		select {}
	}
	return e.Engine.Measure(ctx, in, o)
}

// child is a process that a test started. It does not outlive the test.
type child struct {
	cmd   *exec.Cmd
	ended chan struct{}

	mutex  sync.Mutex
	output strings.Builder
}

func (r role) start(t testing.TB) *child {
	cmd := exec.Command(must(os.Executable()))
	// Without a PATH the native engine finds no llc, which it would take long to fingerprint.
	cmd.Env = append(os.Environ(), "PATH=", roleVariable+"="+string(must(json.Marshal(r))))
	return start(t, cmd)
}

func start(t testing.TB, cmd *exec.Cmd) *child {
	c := &child{cmd: cmd, ended: make(chan struct{})}
	cmd.Stderr = c
	must(0, cmd.Start())
	go func() {
		cmd.Wait()
		close(c.ended)
	}()
	t.Cleanup(c.kill)
	return c
}

func (c *child) Write(text []byte) (int, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.output.Write(text)
}

func (c *child) said() string {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.output.String()
}

func (c *child) signal(s syscall.Signal) { c.cmd.Process.Signal(s) }

func (c *child) kill() {
	c.signal(syscall.SIGKILL)
	<-c.ended
}

func (c *child) hasEnded() bool {
	select {
	case <-c.ended:
		return true
	default:
		return false
	}
}

func (c *child) succeeded() bool { return c.hasEnded() && c.cmd.ProcessState.Success() }

// await waits until the process has said something this many times.
func (c *child) await(t testing.TB, text string, times int) {
	t.Helper()
	eventually(t, c.said, func() bool { return c.hasEnded() || strings.Count(c.said(), text) >= times })
	if strings.Count(c.said(), text) < times {
		t.Fatalf("it ended without saying %q:\n%s", text, c.said())
	}
}

func (c *child) awaitSuccess(t testing.TB) {
	t.Helper()
	if eventually(t, c.said, c.hasEnded); !c.succeeded() {
		t.Fatalf("%v:\n%s", c.cmd.ProcessState, c.said())
	}
}

func eventually(t testing.TB, explain func() string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(10 * time.Minute); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("waited in vain:\n", explain())
		}
	}
}
