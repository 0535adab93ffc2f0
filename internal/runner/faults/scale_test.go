package faults

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/occubench/occubench/internal/process"
	"github.com/occubench/occubench/internal/testenv"
	"github.com/occubench/occubench/internal/testenv/testdb"
)

func buildBench(t testing.TB) string {
	path := filepath.Join(t.TempDir(), "bench")
	if out, err := exec.Command("go", "build", "-o", path, "github.com/occubench/occubench/cmd/bench").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return path
}

// measure runs bench run, and returns how many functions are ok and what the process used.
func measure(t testing.TB, bench string, args ...string) (ok int, used process.Exit, elapsed time.Duration) {
	start := time.Now()
	out := must(process.Run(t.Context(), process.Command{Path: bench, Args: append([]string{"run", "--format", "csv"}, args...)}))
	if !out.Succeeded() {
		t.Fatalf("%v: %s", out.Exit, out.Stderr)
	}
	return must(strconv.Atoi(testenv.ParseCSV(t, out.Stdout)[0]["ok"])), out.Exit, time.Since(start)
}

// BenchmarkWorkers compares two workers with one, each bound to a core. The run and the
// database have no core of their own.
// -short takes fewer kernels, and drops the goal.
func BenchmarkWorkers(b *testing.B) {
	if runtime.NumCPU() < 2 {
		b.Skip("it takes two cores")
	}
	// No file may be so long that it alone decides the time.
	largest := int64(400 << 10)
	if testing.Short() {
		largest = 50 << 10
	}
	bench, llc, dir := buildBench(b), testenv.LLC(b, 22), b.TempDir()
	for i, path := range must(filepath.Glob(testenv.Corpus(b, "kernels") + "/*/*.ll")) {
		if must(os.Stat(path)).Size() <= largest {
			must(0, os.Symlink(path, fmt.Sprintf("%s/%d.ll", dir, i)))
		}
	}
	rate := func(workers int) float64 {
		_, url := testdb.Open(b)
		for core := range workers {
			worker := start(b, exec.Command("taskset", "-c", strconv.Itoa(core), bench, "worker", "--db", url, "--engine", llc, "--jobs", "1"))
			defer worker.kill()
			worker.await(b, "waiting for jobs", 1)
		}
		ok, _, elapsed := measure(b, bench, dir, "--db", url, "--engine", llc, "--target", "gfx906,gfx90a", "--workers-only")
		b.ReportMetric(elapsed.Seconds(), fmt.Sprint(workers, "-s"))
		return float64(ok) / elapsed.Seconds()
	}
	for b.Loop() {
		ratio := rate(2) / rate(1)
		if b.ReportMetric(ratio, "two/one"); ratio < 1.8 && !testing.Short() {
			b.Errorf("two workers have %.2f times the throughput of one", ratio)
		}
	}
}

// BenchmarkMillion has the native engine schedule a million function-target pairs, and a tenth of that.
// The functions are tiny and generated, and the depth is sched. The goal is that peak memory hardly grows with
// the run. -short makes both runs smaller, and drops the goal.
func BenchmarkMillion(b *testing.B) {
	const perFile, statements, growthAllowed = 50, 1, 1.5
	targets, pairs := []string{"gfx906", "gfx908", "gfx90a"}, 1_000_000
	if testing.Short() {
		pairs /= 10
	}
	bench := buildBench(b)
	peak := func(pairs int) (mib float64) {
		files := pairs/len(targets)/perFile + 1
		ok, used, elapsed := measure(b, bench, writeCorpus(b, files, perFile, statements), "--db", testdb.URL(b),
			"--engine", "native", "--depth", "sched", "--target", strings.Join(targets, ","), "--no-listings")
		if ok != files*perFile*len(targets) {
			b.Fatalf("%d of %d pairs are ok", ok, files*perFile*len(targets))
		}
		mib = float64(used.PeakKiB) / 1024
		b.Logf("%d pairs: %.0f MiB, %.0f s, of which %.0f s of bench's processor time", ok, mib, elapsed.Seconds(), used.CPU.Seconds())
		return mib
	}
	for b.Loop() {
		tenth, whole := peak(pairs/10), peak(pairs)
		b.ReportMetric(whole, "peak-MiB")
		if b.ReportMetric(whole/tenth, "whole/tenth"); whole/tenth > growthAllowed && !testing.Short() {
			b.Errorf("memory grew from %.0f to %.0f MiB", tenth, whole)
		}
	}
}
