package worktree

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/occubench/occubench/internal/config"
	"github.com/occubench/occubench/internal/testenv"
	"github.com/occubench/occubench/internal/testenv/testgit"
)

func TestBuildsRevisions(t *testing.T) {
	repo := testgit.New(t)
	repo.Write("llc.in", "#!/bin/sh\nexec "+testenv.LLC(t, 22)+` "$@"`+"\n")
	good := repo.Save("good")
	repo.Git("rm", "--quiet", "llc.in")
	broken := repo.Save("broken")
	repo.Git("checkout", "--quiet", "-b", "stranger")
	stranger := repo.Save("not on main")

	home, ctx := t.TempDir(), t.Context()
	e := config.Engine{Name: "e", Command: "./llc", Repo: repo.Path(), Series: "s", Build: "cp llc.in llc"}
	w, err := Open(ctx, home, e, "test", io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	defer w.Close()
	if tip, err := w.Update(ctx); err != nil || tip != broken {
		t.Fatalf("the tip is %s, %v; want %s", tip, err, broken)
	}
	for text, want := range map[string]bool{good: true, broken: true, stranger: false, "main": false, strings.Repeat("0", 40): false} {
		if w.Trusts(ctx, text) != want {
			t.Errorf("Trusts(%s) is not %t", text, want)
		}
	}
	if built, err := w.Build(ctx, good, 0); err != nil || built.Origin("").Recipe != e.Recipe() {
		t.Fatalf("got %+v, %v", built, err)
	}

	// As a killed git leaves it. The engine of the last build is still there, too.
	if err := os.WriteFile(filepath.Join(string(w.Mirror), "worktrees", "test", "index.lock"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	_, err = w.Build(ctx, broken, 0)
	if failure, ok := errors.AsType[*BuildError](err); !ok || !strings.Contains(testenv.ReadFile(t, failure.Log), "llc.in") {
		t.Errorf("got %v", err)
	}
	if head := repo.Git("rev-parse", "HEAD"); head != stranger || repo.Git("status", "--porcelain") != "" {
		t.Error("the user's checkout was changed")
	}

	soon, cancel := context.WithTimeout(ctx, 300*time.Millisecond)
	defer cancel()
	if _, err := Open(soon, home, e, "test", io.Discard); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a second user of the tree got %v", err)
	}
}

func TestPasswordStaysSecret(t *testing.T) {
	e := config.Engine{Name: "e", Command: "llc", URL: "file://user:hunter2@/no/such/repository"}
	w, err := Open(t.Context(), t.TempDir(), e, "test", io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	defer w.Close()
	if _, err = w.Update(t.Context()); err == nil || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v", err)
	}
}
