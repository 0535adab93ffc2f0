package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/occubench/occubench/internal/github/githubtest"
	"github.com/occubench/occubench/internal/testenv"
	"github.com/occubench/occubench/internal/testenv/testbuilt"
	"github.com/occubench/occubench/internal/testenv/testgit"
)

// These tests follow the author of a library of kernels.

const noSpills = "[[limit]]\nmetric = \"vgpr_spills\"\nmax = 0\nreason = \"spills are slow\"\n"

var (
	lean     = testbuilt.Kernel{Name: "_Z4gemmPf", Live: 10}
	heavy    = testbuilt.Kernel{Name: "_Z4gemmPf", Live: 100}
	spilling = testbuilt.Kernel{Name: "_Z4convPf", Live: 100, MaxWorkgroup: 1024}
)

// libraryWith adds a kernel that never changes.
func libraryWith(t *testing.T, kernels ...testbuilt.Kernel) []byte {
	return testbuilt.LibraryOf(t, []string{"gfx900:xnack-"}, append(kernels, testbuilt.Kernel{Name: "_Z4copyPf", Live: 4})...)
}

func TestDiffOfTwoVersions(t *testing.T) {
	useFreshDatabase(t)
	t.Chdir(t.TempDir())
	testbuilt.Write(t, ".", "old.so", libraryWith(t, lean))
	testbuilt.Write(t, ".", "new.so", libraryWith(t, testbuilt.Kernel{Name: "_Z4gemmPfi", Live: 100}))
	testenv.WantText(t, expectExit(t, exitFinding, "diff", "old.so", "new.so", "--name", "k"), "gemm(float*, int)", "10→2", "bench diff old.so new.so\n")
	testenv.WantText(t, expectExit(t, exitFine, "explain", "k-base", "k-head", "gemm"), "fell from 10 to 2", "In the base it is gemm(float*) in old.so", "global_load_dword")
	expectExit(t, exitFine, "accept", "k-base", "k-head", "--reason", "it is faster so", "--author", "a test")
	expectExit(t, exitFine, "diff", "old.so", "new.so")
	expectExit(t, exitError, "diff", "old.so", "new.so", "--vary", "engine")

	// A build that drops a target has lost its kernels.
	testbuilt.Write(t, ".", "both.so", testbuilt.LibraryOf(t, []string{"gfx900:xnack-", "gfx900:xnack+"}, lean))
	testbuilt.Write(t, ".", "one.so", testbuilt.LibraryOf(t, []string{"gfx900:xnack-"}, lean))
	expectExit(t, exitFine, "run", "both.so", "--engine", "built", "--series", "s", "--corpus", "c", "--revision", "1")
	expectExit(t, exitFine, "run", "one.so", "--engine", "built", "--series", "s", "--corpus", "c", "--revision", "2", "--name", "one")
	expectExit(t, exitError, "compare", "one")

	testbuilt.Write(t, "before", "k.ll", []byte(testbuilt.IR(lean)))
	testbuilt.Write(t, "after", "k.ll", []byte(testbuilt.IR(heavy)))
	out := expectExit(t, exitFinding, "diff", "before", "after", "--engine", testenv.LLC(t, 22), "--target", "gfx900")
	testenv.WantText(t, out, "10→2", "1 edited", "bench diff before after --engine ")
	testenv.WantText(t, expectExit(t, exitError, "diff", "before", "after"), "--engine")
	testenv.WantText(t, expectExit(t, exitError, "diff", "before"), "give OLD and NEW")
}

func TestDiffOfTritonCaches(t *testing.T) {
	useFreshDatabase(t)
	t.Chdir(t.TempDir())
	entry := func(tile, shared int) testbuilt.Triton {
		return testbuilt.Triton{Kernel: testbuilt.Kernel{Name: "mm", Live: 8}, Tile: [3]int{tile, tile, 32}, Shared: shared}
	}
	for _, cache := range []string{"before", "after", "mixed"} {
		testbuilt.WriteTriton(t, cache, entry(64, 8192))
	}
	for _, cache := range []string{"before", "mixed"} {
		testbuilt.WriteTriton(t, cache, entry(128, 16384))
	}
	for _, cache := range []string{"after", "mixed"} {
		testbuilt.WriteTriton(t, cache, entry(128, 32768))
	}
	testenv.WantText(t, expectExit(t, exitFinding, "diff", "before", "after"), "1 function worse", "128x128x32", "4→2", "2 of the base's 2")
	testenv.WantText(t, expectExit(t, exitError, "diff", "before", "mixed"), "which of its versions cannot be told")
}

func TestLimitsNeedNoDatabase(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("BENCH_DB", "no database")
	testbuilt.Write(t, ".", "bench.toml", []byte(noSpills))
	testbuilt.Write(t, "good", "libk.so", libraryWith(t, lean))
	library := libraryWith(t, lean, spilling)
	testbuilt.Write(t, "bad", "libk.so", library)
	testenv.WantText(t, expectExit(t, exitFine, "inspect", "good"), "vgpr_spills at most 0 (2 functions)")
	for _, format := range []string{"table", "markdown", "csv", "json"} {
		testenv.WantText(t, expectExit(t, exitFinding, "inspect", "bad", "--sort", "lds_bytes", "--top", "1", "--format", format), "Broken limits (1)", "spills are slow")
	}
	testbuilt.Write(t, "good", "libcut.so", library[:len(library)/2])
	testenv.WantText(t, expectExit(t, exitError, "inspect", "good"), "cannot be checked", "libcut.so")
}

func TestPullRequestToALibrary(t *testing.T) {
	server, _ := inActions(t)
	repo := testgit.New(t)
	t.Chdir(repo.Path())
	repo.Write(".gitignore", "build\n")
	repo.Write("bench.toml", "corpora.kernels.path = \"build\"\nengines.main = { command = \"built\", repo = \".\" }\n"+noSpills)
	build := func(subject string, kernels ...testbuilt.Kernel) {
		repo.Write("kernels.hip", subject)
		repo.Save(subject)
		testbuilt.Write(t, "build", "libk.so", libraryWith(t, kernels...))
	}
	build("The base", lean)
	repo.Git("checkout", "-b", "change")
	build("Add a convolution", lean, spilling)
	expectExit(t, exitFinding, "pr")
	expectComment(t, server, "1 broken limit", "conv(float", "spills are slow", "no baseline")

	repo.Git("checkout", "main")
	testbuilt.Write(t, "build", "libk.so", libraryWith(t, lean))
	expectExit(t, exitFine, "run")
	repo.Git("checkout", "change")
	build("Unroll the product", heavy)
	expectExit(t, exitFinding, "pr")
	expectComment(t, server, "gemm(float", "10→2", "```diff", "the kernels built at")

	// An acceptance outlasts a later edit that loses no more.
	expectExit(t, exitFine, "accept", fmt.Sprint("pr-", githubtest.PR), "--reason", "it is faster so")
	build("Unroll it a little more", testbuilt.Kernel{Name: heavy.Name, Live: heavy.Live + 2})
	expectExit(t, exitFine, "pr")
	expectComment(t, server, "accepted regression")
}

func TestNightlyOfALibrary(t *testing.T) {
	p := newProject(t, "")
	config := fmt.Sprintf(`corpora.kernels.path = "build/libk.so"
nightly.webhook_env = "HOOK"
[engines.main]
repo = %q
command = "built"
build = "echo $BENCH_COMMIT >> %s; rm -rf build; mkdir build; cp library build/libk.so"
release = "v1"
%s`, p.repo.Path(), p.builds, noSpills)
	testbuilt.Write(t, ".", "bench.toml", []byte(config))
	commit := func(subject string, kernels ...testbuilt.Kernel) string {
		testbuilt.Write(t, p.repo.Path(), "library", libraryWith(t, kernels...))
		p.repo.Write("subject", subject)
		return p.repo.Save(subject)
	}
	// What lies in the working folder is not what a night built.
	testbuilt.Write(t, "build", "libk.so", libraryWith(t, spilling))
	commit("The first", lean)
	p.repo.Git("tag", "v1")
	p.night(exitFine, 0)
	builds := len(p.built())
	p.night(exitFine, 0, "already")
	if len(p.built()) != builds {
		t.Errorf("a second nightly of one commit built again: %v", p.built())
	}

	commit("Change a comment", lean)
	guilty := commit("Unroll the product", heavy)
	last := commit("Change another comment", heavy)
	p.night(exitFinding, 1, "10→2")
	testenv.WantText(t, expectExit(t, exitFine, "trend", "--function", "gemm"), "1 step", last[:12], "Change another comment")
	testenv.WantText(t, expectExit(t, exitFinding, "regressions"), "gemm", last[:12])
	testenv.WantText(t, expectExit(t, exitFine, "bisect", "1", "nightly-main-"+last[:12], "gemm"), guilty[:12], "Unroll the product")

	commit("Add a convolution", lean, spilling)
	p.night(exitFinding, 2, "Broken limits")
	if !strings.Contains(p.messages[1], `"against":"limit"`) {
		t.Errorf("the webhook did not hear of the limit: %s", p.messages[1])
	}
	testenv.WantText(t, expectExit(t, exitFine, "regressions", "--state", "closed"), "gemm")

	if err := os.Remove(filepath.Join(p.repo.Path(), "library")); err != nil {
		t.Fatal(err)
	}
	p.repo.Save("Break the build")
	p.night(exitError, 2, "does not build")
	testenv.WantText(t, expectExit(t, exitFine, "trend"), "does not build")
}

func TestDiffOfTheReferenceCaches(t *testing.T) {
	caches := testenv.Corpus(t, "triton-caches")
	useFreshDatabase(t)
	path := filepath.Join(t.TempDir(), "report.json")
	expectExit(t, exitFinding, "diff", filepath.Join(caches, "before"), filepath.Join(caches, "after"), "--report", path)
	var report struct {
		Compared    int
		Regressions []struct{ Function string }
		Shifts      []struct{ Significant bool }
	}
	if err := json.Unmarshal([]byte(testenv.ReadFile(t, path)), &report); err != nil {
		t.Fatal(err)
	}
	if report.Compared != 22 {
		t.Errorf("%d entries pair up, want 22", report.Compared)
	}
	for _, r := range report.Regressions {
		if r.Function != "gemm" {
			t.Errorf("%s is named, and was not edited", r.Function)
		}
	}
	for _, s := range report.Shifts {
		if s.Significant {
			t.Error("the edit of one kernel is taken for a shift of the corpus")
		}
	}
}

func TestASeriesOfBuiltCodeKeepsItsDoubts(t *testing.T) {
	useFreshDatabase(t)
	t.Chdir(t.TempDir())
	nights := 0
	measure := func(exit int, path string) {
		nights++
		expectExit(t, exit, "run", path, "--engine", "built --objdump=none", "--series", "s", "--corpus", "c", "--revision", fmt.Sprint(nights))
	}
	kernel := testbuilt.Kernel{Name: "mm", Live: 8}
	for _, cache := range []string{"before", "mixed"} {
		testbuilt.WriteTriton(t, cache, testbuilt.Triton{Kernel: kernel, Shared: 16384})
	}
	for _, cache := range []string{"after", "mixed"} {
		testbuilt.WriteTriton(t, cache, testbuilt.Triton{Kernel: kernel, Shared: 32768})
	}
	measure(exitFine, "before")
	for range 4 {
		measure(exitFine, "mixed")
	}
	expectExit(t, exitError, "regressions")
	measure(exitFine, "after")
	testenv.WantText(t, expectExit(t, exitFinding, "regressions"), "4→2")

	// Code that is too damaged to name a target has failed on those that it had.
	testbuilt.Write(t, ".", "libk.so", libraryWith(t, lean)[:2000])
	measure(exitError, "libk.so")
	testenv.WantText(t, expectExit(t, exitFine, "show", "latest", "--format", "csv"), "gfx942,libk.so,,failed")
}

func TestALaunchSelectsAKernelByItsName(t *testing.T) {
	t.Chdir(t.TempDir())
	testbuilt.Write(t, ".", "bench.toml", []byte("launch = [{ function = 'gemm', lds = 65536 }]\nlimit = [{ function = 'gemm', metric = 'occupancy', min = 4 }]"))
	testbuilt.Write(t, ".", "libk.so", libraryWith(t, lean))
	expectExit(t, exitFinding, "inspect", "libk.so")
}
