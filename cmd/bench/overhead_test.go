package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/occubench/occubench/internal/testenv"
)

// BenchmarkOverhead times whole bench processes, the start of the database included,
// against xargs running llc alone. BENCH_TEST_INCLUDE narrows the corpus to a glob.
func BenchmarkOverhead(b *testing.B) {
	const target = "gfx906"
	corpus, llc, include := testenv.Corpus(b, "kernels"), testenv.LLC(b, 22), cmp.Or(os.Getenv("BENCH_TEST_INCLUDE"), "*/*.ll")
	files, _ := filepath.Glob(filepath.Join(corpus, include))
	size := func(path string) int { return len(testenv.ReadFile(b, path)) }
	slices.SortFunc(files, func(x, y string) int { return size(y) - size(x) })

	timed := func(cmd *exec.Cmd) float64 {
		start := time.Now()
		// xargs exits 123 when some llc fails, as one does on this corpus.
		if err := cmd.Run(); err != nil && cmd.ProcessState.ExitCode() != 123 {
			b.Fatal(cmd, err)
		}
		return time.Since(start).Seconds()
	}
	xargs := func(flagSets ...string) float64 {
		var lines strings.Builder
		for _, file := range files {
			for _, flags := range flagSets {
				fmt.Fprintf(&lines, "-mtriple=amdgcn-amd-amdhsa -mcpu=%s %s %q -o -\n", target, flags, file)
			}
		}
		cmd := exec.Command("xargs", "-L1", "-P", strconv.Itoa(runtime.GOMAXPROCS(0)), llc)
		cmd.Stdin = strings.NewReader(lines.String())
		return timed(cmd)
	}
	run := func(flags ...string) float64 {
		return timed(exec.Command("bench", append([]string{"run", corpus, "--include", include, "--engine", llc, "--target", target}, flags...)...))
	}

	const (
		figures = "-pass-remarks-analysis=kernel-resource-usage -pass-remarks=amdgpu-remove-incompatible-functions"
		remats  = "-stop-after=machine-scheduler -simplify-mir -pass-remarks=amdgpu-remove-incompatible-functions -print-changed=diff -filter-passes=machine-scheduler -filetype=null"
	)
	for b.Loop() {
		useFreshDatabase(b)
		same := xargs(figures, remats)
		cold, repeated := run(), run()
		plain := xargs("")
		noRemats, noTiming := run("--no-remats", "--no-cache"), run("--no-timing", "--no-cache")
		b.ReportMetric(cold, "cold-s")
		b.ReportMetric(cold/same, "cold/xargs")
		b.ReportMetric(cold/repeated, "cold/repeated")
		b.ReportMetric(cold/plain, "cold/plain")
		b.ReportMetric(noTiming/plain, "no-timing/plain")
		b.ReportMetric(noRemats/plain, "no-remats/plain")
	}
}
