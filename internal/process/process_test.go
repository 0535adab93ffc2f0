package process

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

func shell(script string, args ...string) Command {
	return Command{Path: "/bin/sh", Args: append([]string{"-c", script, "sh"}, args...)}
}

func run(t *testing.T, c Command) Outcome {
	t.Helper()
	out, err := Run(t.Context(), c)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func TestOutcome(t *testing.T) {
	c := shell(`echo "$1" $GREETING; ulimit -v >&2; exit 7`, "$(not run)")
	c.Env, c.Memory = []string{"GREETING=hello"}, 100<<20
	if out := run(t, c); out.Stdout != "$(not run) hello\n" || out.Stderr != "102400\n" || out.Code != 7 {
		t.Errorf("got %+v", out)
	}
	if out := run(t, shell("kill -KILL $$")); out.Signal != syscall.SIGKILL || out.TimedOut {
		t.Errorf("got %+v", out)
	}
	if _, err := Run(t.Context(), Command{Path: "/no/such/program"}); err == nil || !strings.Contains(err.Error(), "no such file") {
		t.Errorf("got %v", err)
	}
}

func TestPeakMemoryIsNotOurs(t *testing.T) {
	ballast := strings.Repeat("x", 200<<20)
	if out := run(t, shell("exit")); out.PeakKiB <= 0 || out.PeakKiB > 100<<10 {
		t.Errorf("a shell took %d KiB", out.PeakKiB)
	}
	runtime.KeepAlive(ballast)
}

func TestTimeout(t *testing.T) {
	c := shell("sleep 600")
	c.Timeout = 10 * time.Millisecond
	if out := run(t, c); !out.TimedOut || out.Succeeded() {
		t.Errorf("got %+v", out)
	}
}

func TestCancelLeavesNothing(t *testing.T) {
	list := filepath.Join(t.TempDir(), "pids")
	ctx, cancel := context.WithCancel(t.Context())
	var pids []string
	go func() {
		for ; len(pids) < 3; time.Sleep(time.Millisecond) {
			text, _ := os.ReadFile(list)
			pids = strings.Fields(string(text))
		}
		cancel()
	}()
	_, err := Run(ctx, shell(`sleep 600 & a=$!; setsid sleep 600 & echo $$ $a $! >"$1"; wait`, list))
	if !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	for _, text := range pids {
		if pid, _ := strconv.Atoi(text); syscall.Kill(pid, 0) == nil {
			t.Errorf("process %d is still there", pid)
		}
	}
}
