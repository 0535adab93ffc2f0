package main

import (
	"io"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/occubench/occubench/internal/testenv"
	"github.com/occubench/occubench/store"
)

func TestAKilledBuildStepBlamesNoCommit(t *testing.T) {
	p := newSizeProject(t)
	for _, step := range []string{`sh -c 'kill -9 $$'`, `echo 'make: *** [a.o] Killed'; exit 2`} {
		p.repo.Write("step.sh", step+"\nexit $?\n")
		p.repo.Save("Change the build")
		p.configure("echo $BENCH_COMMIT", "sh step.sh; echo $BENCH_COMMIT")
		p.night(exitError, 0, "says nothing about the commit")
	}
	if out := expectExit(t, exitFine, "runs"); strings.Contains(out, "does not build") {
		t.Errorf("a commit is blamed:\n%s", out)
	}
}

// noticing closes a channel once it has been written a phrase.
type noticing struct {
	phrase string
	seen   chan struct{}
	once   sync.Once
}

func (n *noticing) Write(p []byte) (int, error) {
	if strings.Contains(string(p), n.phrase) {
		n.once.Do(func() { close(n.seen) })
	}
	return len(p), nil
}

func TestANightlyWaitsForOneElsewhere(t *testing.T) {
	p := newSizeProject(t)
	db, err := store.Open(t.Context(), store.Config{Home: homeOf(t)})
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	release, err := db.HoldNight(t.Context(), "llvm", func() { t.Error("nothing holds the series yet") })
	if err != nil {
		t.Fatal(err)
	}
	progress := &noticing{phrase: "Waiting for another nightly", seen: make(chan struct{})}
	ended := make(chan int)
	go func() { ended <- execute(t.Context(), []string{"nightly"}, io.Discard, progress) }()
	select {
	case <-progress.seen:
	case status := <-ended:
		t.Fatalf("it did not wait, and ended with %d", status)
	case <-time.After(time.Minute):
		t.Fatal("it did not say that it waits")
	}
	release()
	if status := <-ended; status != exitFine {
		t.Errorf("the exit status is %d", status)
	}
	testenv.WantText(t, strings.Join(p.built(), " "), p.commits[0])
}

func homeOf(t *testing.T) string {
	home, err := homeDir()
	if err != nil {
		t.Fatal(err)
	}
	return home
}
