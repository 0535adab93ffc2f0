package store_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/git"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/testenv/testdb"
	"github.com/occubench/occubench/internal/testenv/testgit"
	"github.com/occubench/occubench/store"
)

func TestBaselineFromGit(t *testing.T) {
	db, _ := testdb.Open(t)
	repo := testgit.New(t)
	measure := func(at git.Repo, change func(*record.Run)) record.Run {
		t.Helper()
		run := record.Run{Corpus: "c", Series: "s", Targets: []string{"gfx906"}}
		if change != nil {
			change(&run)
		}
		var err error
		if run.Source, run.Date, err = at.Head(t.Context(), "", run.PR != 0); err != nil {
			t.Fatal(err)
		}
		rows := []record.Row{{Target: run.Targets[0], File: "a.ll", Function: engine.Function{Name: "f", Status: engine.OK}}}
		if run, err = db.Import(t.Context(), record.RunResults{Run: run, Rows: rows}); err != nil {
			t.Fatal(err)
		}
		return run
	}
	expect := func(what string, head, want record.Run, from string, distance int) {
		t.Helper()
		got, err := db.Baseline(t.Context(), head)
		if err != nil || got.ID != want.ID || got.From != from || got.Distance != distance {
			t.Errorf("%s: got run %d, %d before %s, %v; want run %d, %d before %s", what, got.ID, got.Distance, got.From, err, want.ID, distance, from)
		}
	}
	proposed := func(r *record.Run) { r.PR = 7 }

	first := repo.Save("first")
	oldest := measure(repo.Repo, nil)
	if _, err := db.Baseline(t.Context(), oldest); !errors.Is(err, store.ErrNoBaseline) {
		t.Errorf("the first commit: got %v", err)
	}
	second := repo.Save("second")
	nearest := measure(repo.Repo, nil)
	expect("a commit that is measured twice", measure(repo.Repo, func(r *record.Run) { r.State = record.Interrupted }), oldest, first, 0)
	repo.Save("third")
	measure(repo.Repo, func(r *record.Run) { r.Series = "other" })
	measure(repo.Repo, func(r *record.Run) { r.Include = []string{"a*"} })
	measure(repo.Repo, func(r *record.Run) { r.Targets = []string{"gfx90a"} })
	measure(repo.Repo, proposed)
	repo.Write("tracked", "1")
	fork := repo.Save("fork")
	repo.Write("tracked", "2")
	dirty := measure(repo.Repo, nil)
	expect("a dirty tree", dirty, nearest, fork, 2)

	repo.Save("after the fork")
	tip := measure(repo.Repo, nil)
	repo.Git("checkout", "--quiet", "-b", "patch", fork)
	repo.Save("patch 1")
	onBranch := measure(repo.Repo, nil)
	repo.Save("patch 2")
	head := measure(repo.Repo, proposed)
	expect("a branch", head, nearest, fork, 2)
	if !dirty.Source.Dirty || head.Source.Dirty || head.Source.Subject != "patch 2" || head.Source.Count != 6 ||
		!slices.Equal(head.Source.Parents, []string{onBranch.Source.Commit}) || nearest.Source.Commit != second {
		t.Errorf("the sources were stored as %+v and %+v", dirty.Source, head.Source)
	}

	// This is what GitHub checks out for a pull request.
	repo.Git("checkout", "--quiet", "-b", "merged", "main")
	repo.Git("merge", "--quiet", "--no-edit", "patch")
	expect("a merge commit", measure(repo.Repo, proposed), tip, tip.Source.Commit, 0)

	shallow := func(branch string) git.Repo {
		dir := t.TempDir()
		repo.Git("clone", "--quiet", "--depth=1", "--branch", branch, "file://"+repo.Path(), dir)
		return git.Repo(dir)
	}
	expect("a shallow merge commit", measure(shallow("merged"), proposed), tip, tip.Source.Commit, 0)
	repo.Git("checkout", "--quiet", "patch")
	repo.Save("patch 3")
	if _, err := db.Baseline(t.Context(), measure(shallow("patch"), proposed)); err == nil || !strings.Contains(err.Error(), "shallow") {
		t.Errorf("a shallow branch: got %v", err)
	}
}
