package runner

import (
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/occubench/occubench/internal/config"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/testenv"
	"github.com/occubench/occubench/internal/testenv/testgit"
	"github.com/occubench/occubench/internal/worktree"
)

func TestWorkerBuildsTheRunsCommit(t *testing.T) {
	repo := testgit.New(t)
	repo.Write("llc.in", "#!/bin/sh\nexec "+testenv.LLC(t, 22)+` "$@"`+"\n")
	good := repo.Save("good")
	repo.Git("checkout", "--quiet", "-b", "stranger")
	stranger := repo.Save("not on main")
	f := newFixture(t, map[string]string{"a.ll": "define amdgpu_kernel void @k() {\n  ret void\n}\n"})

	// Like real builds, these differ by their folder. One fails where its home has a file named broken.
	entry := config.Engine{Name: "e", Command: "./llc", Repo: repo.Path(), Build: `test ! -e ../../../broken; cp llc.in llc; echo "# $PWD" >>llc`}
	tree := must(worktree.Open(t.Context(), t.TempDir(), entry, "test", io.Discard))
	defer tree.Close()
	must(tree.Update(t.Context()))
	built := must(tree.Build(t.Context(), good, 0))
	at := func(commit string) Config {
		return Config{Buildable: entry, Origin: built.Origin(""), Run: record.Run{Source: record.Source{Commit: commit}}}
	}
	worker := func(home string, e config.Engine) {
		f.startWorkerAs(WorkerConfig{Builds: []config.Engine{e}, Home: home, Jobs: 1})
	}

	run := f.startRun(built.Identity(), at(good))
	broken, otherFlags := t.TempDir(), entry
	must(0, os.WriteFile(filepath.Join(broken, "broken"), nil, 0o644))
	worker(broken, entry)
	run.await("does not build")
	otherFlags.Command += " -O0"
	worker(t.TempDir(), otherFlags)
	run.await("has another command or build")
	worker(t.TempDir(), entry)
	run.awaitRows(1)

	f.startRun(built.Identity(), at(stranger)).await(`"` + stranger + `" is not one`)
	f.startRun(built.Identity(), at("--upload-pack=x")).await(`"--upload-pack=x" is not one`)
	if s := must(f.run(t.Context(), &scripted{identity: built.Identity()}, at(good))); s.Cached != 0 {
		t.Error("the results of the worker's build are cached as those of the run's")
	}
}
