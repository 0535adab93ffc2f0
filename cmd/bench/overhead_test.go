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

// BenchmarkOverhead compares whole bench processes, the start of the database included, with xargs
// running plain llc. Processor time is the steadier figure on a shared machine, but leaves out the
// database server, so wall time is reported too. BENCH_TEST_INCLUDE narrows the corpus to a glob.
func BenchmarkOverhead(b *testing.B) {
	const target = "gfx906"
	corpus, llc, include := testenv.Corpus(b, "kernels"), testenv.LLC(b, 22), cmp.Or(os.Getenv("BENCH_TEST_INCLUDE"), "*/*.ll")
	files, _ := filepath.Glob(filepath.Join(corpus, include))
	size := func(path string) int { return len(testenv.ReadFile(b, path)) }
	slices.SortFunc(files, func(x, y string) int { return size(y) - size(x) })

	type seconds struct{ wall, cpu float64 }
	timed := func(cmd *exec.Cmd) seconds {
		start := time.Now()
		err := cmd.Run()
		// xargs exits 123 when some llc fails, as one does on this corpus.
		if err != nil && cmd.ProcessState.ExitCode() != 123 {
			b.Fatal(cmd, err)
		}
		return seconds{time.Since(start).Seconds(), (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()}
	}
	plainLLC := func() seconds {
		var lines strings.Builder
		for _, file := range files {
			fmt.Fprintf(&lines, "-mtriple=amdgcn-amd-amdhsa -mcpu=%s %q -o -\n", target, file)
		}
		cmd := exec.Command("xargs", "-L1", "-P", strconv.Itoa(runtime.GOMAXPROCS(0)), llc)
		cmd.Stdin = strings.NewReader(lines.String())
		return timed(cmd)
	}
	run := func(flags ...string) seconds {
		return timed(exec.Command("bench", append([]string{"run", corpus, "--include", include, "--engine", llc, "--target", target}, flags...)...))
	}

	for b.Loop() {
		useFreshDatabase(b)
		cold, cached := run(), run()
		plain := plainLLC()
		noRemats, timedOnce := run("--no-remats", "--no-cache"), run("--repeat", "1")
		b.ReportMetric(cold.wall, "cold-s")
		b.ReportMetric(cold.wall/cached.wall, "cold/cached-wall")
		b.ReportMetric(cold.wall/plain.wall, "cold/plain-wall")
		b.ReportMetric(cold.cpu/plain.cpu, "cold/plain-cpu")
		b.ReportMetric(noRemats.cpu/plain.cpu, "no-remats/plain-cpu")
		b.ReportMetric(timedOnce.cpu/plain.cpu, "repeat-1/plain-cpu")
	}
}
