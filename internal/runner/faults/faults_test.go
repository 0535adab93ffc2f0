package faults

import (
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
)

// loseWorker has a worker take a run's jobs and then meet a signal. It returns how long
// a second worker took to start on them.
func loseWorker(t testing.TB, signal syscall.Signal) time.Duration {
	s := newSite(t, 1)
	first := role{Database: s.private(), Delay: time.Hour}.start(t)
	run := role{Database: s.private(), Corpus: s.corpus, WorkersOnly: true}.start(t)
	first.await(t, "measuring", len(runTargets))
	second := role{Database: s.private()}.start(t)
	run.await(t, "is working", 2)
	first.signal(signal)
	lost := time.Now()
	second.await(t, "measuring", 1)
	delay := time.Since(lost)
	run.awaitSuccess(t)
	run.await(t, "fell silent", 1)
	s.checkOneRun()
	return delay
}

func TestKilledWorkersJobsGoToAnother(t *testing.T) {
	t.Parallel()
	loseWorker(t, syscall.SIGKILL)
}

// BenchmarkRescue takes the time from a worker's SIGKILL or SIGSTOP until another starts its jobs. Like the
// other benchmarks of this package, it fails if it misses its goal.
func BenchmarkRescue(b *testing.B) {
	for b.Loop() {
		for name, signal := range map[string]syscall.Signal{"killed-s": syscall.SIGKILL, "stopped-s": syscall.SIGSTOP} {
			delay := loseWorker(b, signal)
			if b.ReportMetric(delay.Seconds(), name); delay > 15*time.Second {
				b.Errorf("%s: the jobs restarted after %v", name, delay)
			}
		}
	}
}

// Such a worker holds a lock on the run, which all others need.
func TestWorkerThatStallsBeforeItsCommitAndComesBack(t *testing.T) {
	t.Parallel()
	s := newSite(t, 10)
	p := s.proxy()
	first := role{Database: p.database}.start(t)
	stalled, back := make(chan struct{}), make(chan struct{})
	p.trap.Store(&trap{"INSERT INTO run_files", func(_, _ net.Conn) {
		first.signal(syscall.SIGSTOP)
		close(stalled)
		<-back
	}})
	run := role{Database: s.private(), Corpus: s.corpus, WorkersOnly: true}.start(t)
	<-stalled
	second := role{Database: s.private()}.start(t)
	run.awaitSuccess(t)
	second.kill()
	close(back)
	first.signal(syscall.SIGCONT)
	first.await(t, "Left run", 1)
	role{Database: s.private(), Corpus: s.corpus, WorkersOnly: true}.start(t).awaitSuccess(t)
	if finished, _ := s.checkRuns(); finished != 2 {
		t.Errorf("%d runs finished", finished)
	}
}

func TestCommitOrItsAnswerIsLost(t *testing.T) {
	t.Parallel()
	s := newSite(t, 4)
	runs := 0
	for _, statement := range []string{"INSERT INTO river_job", "INSERT INTO run_files", "UPDATE runs SET state = $2"} {
		for _, lose := range []func(client, server net.Conn){
			func(_, server net.Conn) { server.Close() },
			func(client, _ net.Conn) { client.Close() },
		} {
			p := s.proxy()
			p.trap.Store(&trap{statement, lose})
			role{Database: p.database, Corpus: s.corpus}.start(t).awaitSuccess(t)
			if runs++; p.trap.Load() != nil {
				t.Errorf("no transaction had %q", statement)
			}
		}
	}
	if finished, interrupted := s.checkRuns(); finished != runs || interrupted != 0 {
		t.Errorf("%d of %d runs finished, and %d are interrupted", finished, runs, interrupted)
	}
}

func TestKilledRunResumesAndOutlastsItsPrivateServer(t *testing.T) {
	t.Parallel()
	s := newSite(t, 40)
	r := role{Database: s.private(), Corpus: s.corpus, Delay: 100 * time.Millisecond}
	killed := r.start(t)
	killed.await(t, "measuring", 25)
	killed.kill()
	eventually(t, killed.said, func() bool { return s.runs()[0].State == record.Interrupted })
	run := r.start(t)
	run.await(t, "measuring", 5)
	s.stopServer(syscall.SIGKILL)
	run.awaitSuccess(t)
	if said := run.said(); !strings.Contains(said, "Resuming run 2") || strings.Contains(said, "which has 0") {
		t.Error(said)
	}
	s.checkOneRun()
}

func TestFileThatKillsItsProcessCountsAsCrashed(t *testing.T) {
	t.Parallel()
	const name = "000003.mir"
	s := newSite(t, 12)
	path := filepath.Join(s.corpus, name)
	must(0, os.WriteFile(path, append(must(os.ReadFile(path)), poison...), 0o644))
	for deaths := 0; ; deaths++ {
		run := role{Database: s.private(), Corpus: s.corpus}.start(t)
		if <-run.ended; run.succeeded() {
			break
		} else if deaths == 5*len(runTargets) {
			t.Fatalf("no end after %d deaths:\n%s", deaths, run.said())
		}
		eventually(t, run.said, func() bool { return s.runs()[0].State == record.Interrupted })
	}
	runs := s.runs()
	poisoned := func(row record.Row) bool { return row.File == name }
	crashed := func(row record.Row) bool {
		return poisoned(row) && row.Status == engine.Crashed && strings.Contains(row.Reason, "died 3 times")
	}
	others := slices.DeleteFunc(slices.Clone(runs[0].Rows), crashed)
	if len(runs) != 1 || len(others) != len(runs[0].Rows)-len(runTargets) || !slices.Equal(others, slices.DeleteFunc(s.want, poisoned)) {
		t.Errorf("the newest of %d runs has the rows %+v", len(runs), runs[0].Rows)
	}
}
