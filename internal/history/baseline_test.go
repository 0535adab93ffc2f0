package history_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/git"
	"github.com/occubench/occubench/internal/history"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/testenv/testdb"
	"github.com/occubench/occubench/internal/testenv/testgit"
	"github.com/occubench/occubench/internal/testenv/testrows"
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
		rows := []record.Row{testrows.On(run.Targets[0], testrows.Waves("a.ll", "f", 8))}
		if run, err = db.Import(t.Context(), record.RunResults{Run: run, Rows: rows}); err != nil {
			t.Fatal(err)
		}
		return run
	}
	expect := func(what string, head, want record.Run, from string, distance int) {
		t.Helper()
		got, err := history.Baseline(t.Context(), db, head, nil)
		if err != nil || got.ID != want.ID || got.From != from || got.Distance != distance {
			t.Errorf("%s: got run %d, %d before %s, %v; want run %d, %d before %s", what, got.ID, got.Distance, got.From, err, want.ID, distance, from)
		}
	}
	proposed := func(r *record.Run) { r.PR = 7 }

	first := repo.Save("first")
	oldest := measure(repo.Repo, nil)
	if _, err := history.Baseline(t.Context(), db, oldest, nil); !errors.Is(err, history.ErrNoBaseline) {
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
	if _, err := history.Baseline(t.Context(), db, measure(shallow("patch"), proposed), nil); err == nil || !strings.Contains(err.Error(), "shallow") {
		t.Errorf("a shallow branch: got %v", err)
	}
}

func TestBaselineByDate(t *testing.T) {
	f := newFixture(t)
	add := func(day int, change func(*record.Run)) record.Run {
		run := record.Run{Series: f.line.Series, Corpus: "c", Date: time.Date(2020, 1, day, 0, 0, 0, 0, time.UTC)}
		if change != nil {
			change(&run)
		}
		return f.store(run, parseRows("a=8"))
	}
	head, tied := add(9, nil), add(9, nil)
	add(5, nil)
	base, first := add(5, nil), add(1, nil)
	add(10, nil)
	pr := add(8, func(r *record.Run) { r.PR = 1 })
	loose := add(8, func(r *record.Run) { r.Series = "" })
	add(8, func(r *record.Run) { r.Series += "-other" })
	add(8, func(r *record.Run) { r.Corpus = "other" })
	add(8, func(r *record.Run) { r.Depth = engine.Sched })
	add(8, func(r *record.Run) { r.State = record.Aborted })
	add(8, func(r *record.Run) { r.State = record.Running })
	for _, c := range [][2]record.Run{{head, base}, {tied, head}, {pr, base}} {
		if got, err := history.Baseline(t.Context(), f.db, c[0], nil); err != nil || got.ID != c[1].ID {
			t.Errorf("the baseline of %d is %d (%v), want %d", c[0].ID, got.ID, err, c[1].ID)
		}
	}
	for want, head := range map[string]record.Run{"no earlier finished run": first, "no series": loose} {
		if _, err := history.Baseline(t.Context(), f.db, head, nil); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
