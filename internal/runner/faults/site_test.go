package faults

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/occubench/occubench/internal/mirgen"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/store"
)

// writeCorpus writes files of small functions, each of them different.
func writeCorpus(t testing.TB, files, functions, statements int) string {
	dir := t.TempDir()
	for file := range files {
		var text strings.Builder
		for n := file * functions; n < (file+1)*functions; n++ {
			_, body, _ := strings.Cut(mirgen.Generate(uint64(n), mirgen.Features{Statements: statements}), "\n...\n")
			text.WriteString(strings.ReplaceAll(body, mirgen.Name, fmt.Sprint("f", n)))
		}
		must(0, os.WriteFile(filepath.Join(dir, fmt.Sprintf("%06d.mir", file)), []byte(text.String()), 0o644))
	}
	return dir
}

// site is a database server of a test's own, a corpus, and the rows that it should give.
type site struct {
	testing.TB
	home, corpus string
	want         []record.Row
}

func newSite(t testing.TB, files int) *site {
	const functions = 3
	s := &site{TB: t, home: shortDir(t), corpus: writeCorpus(t, files, functions, 8)}
	keeper := must(store.Open(t.Context(), s.private()))
	t.Cleanup(func() { keeper.Close() })
	role{Database: s.private(), Corpus: s.corpus}.start(t).awaitSuccess(t)
	undisturbed := must(keeper.Runs(t.Context()))[0]
	if s.want = must(keeper.Results(t.Context(), undisturbed.Run)).Rows; undisturbed.OK != files*functions*len(runTargets) {
		t.Fatalf("the undisturbed run has %d rows that are ok; its first is %+v", undisturbed.OK, s.want[0])
	}
	return s
}

func (s *site) private() store.Config { return store.Config{Home: s.home} }
func (s *site) proxy() *proxy         { return newProxy(s, filepath.Join(s.home, "postgres")) }

// stopServer ends the server: cleanly with SIGINT, and as in a crash with SIGQUIT or SIGKILL.
func (s *site) stopServer(signal syscall.Signal) {
	first, _, _ := strings.Cut(string(must(os.ReadFile(filepath.Join(s.home, "postgres/data/postmaster.pid")))), "\n")
	pid := must(strconv.Atoi(first))
	must(0, syscall.Kill(pid, signal))
	eventually(s, func() string { return "the server does not stop" }, func() bool {
		stat, err := os.ReadFile("/proc/" + first + "/stat")
		return err != nil || strings.Contains(string(stat), ") Z ")
	})
}

func (s *site) restartServer(signal syscall.Signal) {
	s.stopServer(signal)
	must(0, must(store.Open(s.Context(), s.private())).Close())
}

// runs returns the runs after the undisturbed one, newest first, with their rows.
func (s *site) runs() (runs []record.RunResults) {
	db := must(store.Open(s.Context(), s.private()))
	defer db.Close()
	all := must(db.Runs(s.Context()))
	for _, run := range all[:len(all)-1] {
		runs = append(runs, must(db.Results(s.Context(), run.Run)))
	}
	return runs
}

// checkRuns fails unless all runs but for interrupted ones have the right rows, and counts those.
func (s *site) checkRuns() (finished, interrupted int) {
	s.Helper()
	for _, run := range s.runs() {
		switch {
		case run.State == record.Interrupted:
			interrupted++
		case run.State != record.Finished || !slices.Equal(run.Rows, s.want):
			s.Fatalf("run %d is %s (%s), and its %d rows are not the %d of an undisturbed run", run.ID, run.State, run.Error, len(run.Rows), len(s.want))
		default:
			finished++
		}
	}
	return finished, interrupted
}

func (s *site) checkOneRun() {
	s.Helper()
	if finished, interrupted := s.checkRuns(); finished != 1 || interrupted != 0 {
		s.Fatalf("%d runs are finished and %d interrupted", finished, interrupted)
	}
}
