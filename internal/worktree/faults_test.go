package worktree

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/occubench/occubench/internal/config"
	"github.com/occubench/occubench/internal/testenv"
	"github.com/occubench/occubench/internal/testenv/testgit"
)

// standIn answers as an llc does when it is opened.
const standIn = "#!/bin/sh\necho 'LLVM version 22.1.0'\n"

// openAt returns a tree of a repository with one commit, which has the file llc.in.
func openAt(t *testing.T, command, build, llc string) (tree *Tree, commit string) {
	repo := testgit.New(t)
	repo.Write("llc.in", llc)
	commit = repo.Save("First")
	tree, err := Open(t.Context(), t.TempDir(), config.Engine{Name: "e", Command: command, URL: repo.Path(), Build: build}, "test", io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { tree.Close() })
	if _, err := tree.Update(t.Context()); err != nil {
		t.Fatal(err)
	}
	return tree, commit
}

func write(t *testing.T, path, text string) {
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o755)); err != nil {
		t.Fatal(err)
	}
}

func wantNoBlame(t *testing.T, err error) {
	t.Helper()
	if _, blamed := errors.AsType[*BuildError](err); blamed || err == nil {
		t.Errorf("want an error that blames no commit, got %v", err)
	}
}

func TestHalfAFileOfAKilledBuildIsNotUsed(t *testing.T) {
	const build = `test -e llc || { head -n 1 llc.in >llc; chmod +x llc; test -z "$DIE" || kill -9 $$; cp llc.in llc; }`
	for _, command := range []string{"./llc", "built --objdump=none"} {
		tree, commit := openAt(t, command, build, standIn)
		t.Setenv("DIE", "1")
		_, err := tree.Build(t.Context(), commit, 0)
		wantNoBlame(t, err)
		t.Setenv("DIE", "")
		if _, err := tree.Build(t.Context(), commit, 0); err != nil {
			t.Fatal(err)
		}
		logs, _ := filepath.Glob(tree.path + "*.log")
		if got := testenv.ReadFile(t, filepath.Join(tree.path, "llc")); got != standIn || len(logs) > 0 {
			t.Errorf("%s: the build made %q, and left %q", command, got, logs)
		}
	}
}

func TestACompilerKeepsTheWorkOfAKilledBuild(t *testing.T) {
	tree, commit := openAt(t, "./llc", `test -e work || { touch work; kill -9 $$; }; cp llc.in llc`, standIn)
	_, err := tree.Build(t.Context(), commit, 0)
	wantNoBlame(t, err)
	if _, err := tree.Build(t.Context(), commit, 0); err != nil {
		t.Error(err)
	}
}

func TestAnEngineThatIsKilledAsItStartsBlamesNoCommit(t *testing.T) {
	tree, commit := openAt(t, "./llc", "cp llc.in llc", "#!/bin/sh\nkill -9 $$\n")
	_, err := tree.Build(t.Context(), commit, 0)
	wantNoBlame(t, err)
}

func TestAHalfAddedTreeAndHalfAPackAreClearedAway(t *testing.T) {
	tree, commit := openAt(t, "./llc", "cp llc.in llc", standIn)
	state, pack := filepath.Join(string(tree.Mirror), "worktrees/test"), filepath.Join(string(tree.Mirror), "objects/pack/tmp_pack_a")
	write(t, filepath.Join(state, "locked"), "initializing\n")
	write(t, filepath.Join(state, "gitdir"), tree.path+"/.git\n")
	write(t, filepath.Join(state, "HEAD"), strings.Repeat("0", 40)+"\n")
	write(t, filepath.Join(state, "commondir"), "")
	write(t, filepath.Join(tree.path, ".git"), "gitdir: "+state+"\n")
	write(t, pack, "PACK")
	if _, err := tree.Update(t.Context()); err != nil {
		t.Fatal(err)
	}
	if _, err := tree.Build(t.Context(), commit, 0); err != nil {
		t.Error(err)
	}
	if _, err := os.Stat(pack); err == nil {
		t.Error("the half of a pack is still there")
	}
}

func TestAKilledGitIsNotTakenForAMissingBranch(t *testing.T) {
	tree, _ := openAt(t, "./llc", "", standIn)
	dir := t.TempDir()
	write(t, filepath.Join(dir, "git"), "#!/bin/sh\ncase $* in *heads/main*) kill -9 $$;; esac\necho another\n")
	t.Setenv("PATH", dir)
	_, err := tree.tip(t.Context())
	testenv.WantError(t, err, "killed")
}
