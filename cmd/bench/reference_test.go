package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/occubench/occubench/internal/testenv"
)

// bench runs a command in this process, and returns what it printed.
func bench(t testing.TB, args ...string) string {
	t.Helper()
	var stdout, stderr strings.Builder
	if status := execute(t.Context(), args, &stdout, &stderr); status == exitError {
		t.Fatalf("bench %v:\n%s", args, stderr.String())
	}
	return stdout.String()
}

func useFreshDatabase(t testing.TB) {
	t.Setenv("BENCH_DB", "")
	t.Setenv("BENCH_HOME", t.TempDir())
}

// includeSample narrows a command to some of the corpus's files, unless the tests are full.
func includeSample(corpus string) (flags []string) {
	paths, _ := filepath.Glob(corpus + "/*/*.ll")
	for _, path := range testenv.Sample(paths, 14) {
		flags = append(flags, "--include", strings.TrimSuffix(strings.TrimPrefix(path, corpus+"/"), "ll")+"*")
	}
	return flags
}

// checkAgainst compares one target of the newest run with what llc itself printed. The files in
// moreScratch may take more scratch than that.
func checkAgainst(t *testing.T, expectedFile, target string, isLLVM22 bool, moreScratch ...string) {
	t.Helper()
	rows, files := map[[2]string]testenv.Record{}, map[string]bool{}
	for _, row := range testenv.ParseCSV(t, bench(t, "show", "run", "--target", target, "--format", "csv")) {
		rows[[2]string{row["file"], row["function"]}], files[row["file"]] = row, true
		ours, _ := strconv.Atoi(row["occupancy"])
		theirs, _ := strconv.Atoi(row["reported_occupancy"])
		if isLLVM22 && ours > theirs { // granules and whole workgroups only ever take waves away
			t.Errorf("the model gives more waves than llc: %v", row)
		}
	}
	checked := 0
	for _, want := range testenv.ParseCSV(t, testenv.ReadFile(t, testenv.Reference(t, "expected/"+expectedFile))) {
		if !files[want["file"]] {
			continue
		}
		checked++
		got := rows[[2]string{want["file"], want["function"]}]
		for column, value := range want {
			if want["status"] == "symbolic" && got["status"] == "ok" && got[column] != "" {
				continue
			}
			ours, _ := strconv.Atoi(got[column])
			theirs, _ := strconv.Atoi(value)
			if column == "scratch_bytes" && ours > theirs && slices.Contains(moreScratch, want["file"]) {
				continue
			}
			if got[column] != value {
				t.Errorf("%s: %s %s: %s is %q, want %q", expectedFile, want["file"], want["function"], column, got[column], value)
			}
		}
	}
	if t.Logf("%s: %d rows", expectedFile, checked); checked == 0 {
		t.Error("nothing was checked")
	}
}

func TestReferenceKernels(t *testing.T) {
	corpus, targets := testenv.Corpus(t, "kernels"), []string{"gfx906", "gfx908", "gfx90a", "gfx1100"}
	useFreshDatabase(t)
	for _, version := range []int{19, 22} {
		bench(t, append([]string{
			"run", corpus, "--engine", testenv.LLC(t, version), "--target", strings.Join(targets, ","), "--name", "run", "--no-timing",
		}, includeSample(corpus)...)...)
		for _, target := range targets {
			checkAgainst(t, fmt.Sprintf("kernels.llc-%d.%s.csv", version, target), target, version == 22)
		}
	}
}

func TestReferenceKernelsFrozen(t *testing.T) {
	corpus, frozen, llc := testenv.Corpus(t, "kernels"), t.TempDir(), testenv.LLC(t, 22)
	useFreshDatabase(t)
	bench(t, append([]string{"lower", corpus, "--engine", llc, "--target", "gfx906", "-o", frozen}, includeSample(corpus)...)...)
	bench(t, "run", frozen, "--engine", llc, "--target", "gfx906", "--name", "run", "--no-timing")
	// In llc's own MIR a local callee saves no registers. In ours it does, on the stack.
	var saving []string
	paths, _ := filepath.Glob(frozen + "/*/*.mir")
	for _, path := range paths {
		if strings.Contains(testenv.ReadFile(t, path), "so that the callee saves its registers") {
			saving = append(saving, strings.TrimPrefix(path, frozen+"/"))
		}
	}
	checkAgainst(t, "kernels-mir.llc-22.gfx906.csv", "gfx906", true, saving...)
}
