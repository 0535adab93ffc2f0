package worktree

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/occubench/occubench/internal/config"
	"github.com/occubench/occubench/internal/testenv"
	"github.com/occubench/occubench/internal/testenv/testbuilt"
	"github.com/occubench/occubench/internal/testenv/testgit"
)

// library is a repository whose build copies what it has under src.
type library struct {
	t    *testing.T
	repo testgit.Repo
	tree *Tree
}

func newLibrary(t *testing.T, build string) library {
	l := library{t: t, repo: testgit.New(t)}
	e := config.Engine{Name: "e", Command: "built --objdump=none", URL: l.repo.Path(), Build: build}
	var err error
	l.tree, err = Open(t.Context(), t.TempDir(), e, "test", io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { l.tree.Close() })
	return l
}

func (l library) add(name string) {
	testbuilt.Write(l.t, l.repo.Path(), name, testbuilt.Object(l.t, "gfx90a", testbuilt.Kernel{Name: "k", Live: 4}))
}

func (l library) commitAndBuild(outputs ...Output) (Built, error) {
	commit := l.repo.Save("Change")
	if _, err := l.tree.Update(l.t.Context()); err != nil {
		l.t.Fatal(err)
	}
	return l.tree.Build(l.t.Context(), commit, 0, outputs...)
}

// build commits and builds, and returns the corpus's files with an extension.
func (l library) build(path, extension string) (names []string, err error) {
	built, err := l.commitAndBuild(Output{Path: path})
	if err != nil {
		return nil, err
	}
	files, err := built.Kernels(path, nil)
	if err != nil {
		return nil, err
	}
	for _, f := range files.Files {
		if filepath.Ext(f.Path) == extension {
			names = append(names, f.Path)
		}
	}
	return names, nil
}

func (l library) want(path string, want ...string) {
	l.t.Helper()
	if got, err := l.build(path, ".hsaco"); err != nil || !slices.Equal(got, want) {
		l.t.Fatalf("the corpus has %q, %v; want %q", got, err, want)
	}
}

// wantBuildsKept is for a build that adds a line to out/builds, which only cleaning removes.
func (l library) wantBuildsKept(want int) {
	l.t.Helper()
	if got := strings.Count(testenv.ReadFile(l.t, filepath.Join(l.tree.path, "out/builds")), "\n"); got != want {
		l.t.Errorf("the tree has the work of %d builds, want %d", got, want)
	}
}

const copying = "mkdir -p out; echo >>out/builds; cp -r src/* out"

func TestADroppedFileLeavesTheCorpus(t *testing.T) {
	l := newLibrary(t, copying)
	l.add("src/a.hsaco")
	l.add("src/b [*].hsaco")
	l.add("out/tracked.hsaco")
	l.want("out", "a.hsaco", "b [*].hsaco", "tracked.hsaco")
	l.want("out", "a.hsaco", "b [*].hsaco", "tracked.hsaco")
	l.wantBuildsKept(2)
	l.repo.Git("mv", "src/b [*].hsaco", "src/c.hsaco")
	l.want("out", "a.hsaco", "c.hsaco", "tracked.hsaco")

	l.repo.Git("rm", "src/a.hsaco")
	if _, err := l.build("out/a.hsaco", ""); err == nil || !strings.Contains(err.Error(), "did not make the corpus") {
		t.Errorf("for a lone file that is no longer made, got %v", err)
	}
}

func TestAnEditedTritonKernelHasOneEntry(t *testing.T) {
	l := newLibrary(t, copying)
	for builds, shared := range []int{1024, 2048} {
		if err := os.RemoveAll(l.repo.Path("src")); err != nil {
			t.Fatal(err)
		}
		entry := filepath.Base(testbuilt.WriteTriton(t, l.repo.Path("src"), testbuilt.Triton{Kernel: testbuilt.Kernel{Name: "mm", Live: 4}, Shared: shared}))
		want := []string{entry + "/__grp__mm.json", entry + "/mm.json"}
		if got, err := l.build("out", ".json"); err != nil || !slices.Equal(got, want) {
			t.Errorf("the cache has %q, %v; want %q", got, err, want)
		}
		l.wantBuildsKept(builds + 1)
	}
}

func TestAStampFileLosesNoKernel(t *testing.T) {
	for _, last := range []string{"true", "test -e out/a.hsaco"} {
		l := newLibrary(t, "test -e stamp || { "+copying+"; touch stamp; }; "+last)
		l.add("src/a.hsaco")
		l.want("out", "a.hsaco")
		l.want("out", "a.hsaco")
	}
}

func TestNothingOutsideTheTreeIsDeleted(t *testing.T) {
	outside := t.TempDir()
	t.Setenv("OUTSIDE", outside)
	for _, path := range []string{outside, "link"} {
		l := newLibrary(t, `ln -sfn "$OUTSIDE" link; cp src/* "$OUTSIDE"`)
		l.add("src/a.hsaco")
		l.add("src/b.hsaco")
		l.want(path, "a.hsaco", "b.hsaco")
		l.want(path, "a.hsaco", "b.hsaco")
		l.repo.Git("rm", "src/b.hsaco")
		_, err := l.build(path, "")
		wantNoBlame(t, err)
		if _, gone := os.Stat(filepath.Join(outside, "b.hsaco")); gone != nil || err == nil || !strings.Contains(err.Error(), "b.hsaco") {
			t.Errorf("got %v, and %v", err, gone)
		}
	}
}

func TestACompilerIsMadeAnewAndTheRestIsKept(t *testing.T) {
	l := newLibrary(t, "mkdir -p out; echo >>out/builds; test -f out/llc || cp llc.in out/llc")
	l.tree.engine.Command = "out/llc"
	for i, version := range []int{19, 22} {
		l.repo.Write("llc.in", "#!/bin/sh\nexec "+testenv.LLC(t, version)+` "$@"`+"\n")
		built, err := l.commitAndBuild()
		if err != nil {
			t.Fatal(err)
		}
		testenv.WantText(t, built.Identity().Version, fmt.Sprint("LLVM ", version))
		l.wantBuildsKept(i + 1)
	}
}

func TestAWrapperRunsNoCompilerThatAnEarlierBuildLeft(t *testing.T) {
	l := newLibrary(t, "mkdir -p $(cat folder); ln -sf "+testenv.LLC(t, 22)+" $(cat folder)/llc")
	l.tree.engine.Command = "./wrapper"
	l.repo.Write("wrapper", "#!/bin/sh\n"+`exec "$(dirname "$0")/out/llc" "$@"`+"\n")
	l.repo.Write("folder", "out")
	if _, err := l.commitAndBuild(); err != nil {
		t.Fatal(err)
	}
	l.repo.Write("folder", "elsewhere")
	if _, err := l.commitAndBuild(); err == nil || !strings.Contains(err.Error(), "does not start") {
		t.Errorf("once the build writes elsewhere: %v", err)
	}
}

func TestASubmoduleThatTheBuildLeftBehindIsRefused(t *testing.T) {
	const update = "git -c protocol.file.allow=always submodule update --init"
	l := newLibrary(t, "test -f src/version || "+update)
	inner := testgit.New(t)
	inner.Write("version", "1")
	inner.Save("Start")
	l.repo.Git("-c", "protocol.file.allow=always", "submodule", "add", inner.Path(), "src")
	if _, err := l.commitAndBuild(); err != nil {
		t.Fatal(err)
	}
	inner.Write("version", "2")
	inner.Save("Change")
	l.repo.Git("-C", "src", "-c", "protocol.file.allow=always", "pull")
	_, err := l.commitAndBuild()
	if _, isBlamed := errors.AsType[*BuildError](err); err == nil || isBlamed || !strings.Contains(err.Error(), `submodule "src"`) {
		t.Errorf("with the old submodule: %v", err)
	}
	l.tree.engine.Build = update
	l.repo.Write("other", "")
	if _, err := l.commitAndBuild(); err != nil {
		t.Error(err)
	}
}
