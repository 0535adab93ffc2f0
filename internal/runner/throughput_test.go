package runner

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/llc"
	"github.com/occubench/occubench/internal/corpus"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/testenv"
	"github.com/occubench/occubench/internal/testenv/testdb"
	"github.com/occubench/occubench/targets"
)

// free is an engine that costs nothing.
type free struct {
	result func(engine.Input) engine.Result
}

func (free) Identity() engine.Identity { return engine.Identity{Fingerprint: "free"} }

func (e free) Measure(_ context.Context, in engine.Input, _ engine.Options) (engine.Result, error) {
	return e.result(in), nil
}

// sameFile returns a corpus that has the one file of a folder under many names.
func sameFile(dir string, names int) *corpus.Corpus {
	c := must(corpus.Open(dir, nil))
	c.Files = slices.Repeat(c.Files, names)
	for i := range c.Files {
		c.Files[i].Path = fmt.Sprintf("%06d.ll", i)
	}
	return c
}

// timeRun returns the seconds that a run takes on an empty database.
func timeRun(b *testing.B, dir string, e free, options engine.Options, targets ...string) (Summary, float64) {
	db, _ := testdb.Open(b)
	s := must(Run(b.Context(), db, e, must(corpus.Open(dir, nil)), Config{Jobs: 4, Options: options, Run: record.Run{Targets: targets}}))
	return s, s.Elapsed.Seconds()
}

// BenchmarkQueue times the queue and the database alone. No two results are the same, which is the most costly.
// An engine that costs nothing gives 1, 10 or 100 functions for each file. The goal holds from 10, which is about
// what the reference kernels have.
func BenchmarkQueue(b *testing.B) {
	const wanted, usualFunctions = 20_000, 10
	for _, functions := range []int{1, usualFunctions, 100} {
		b.Run(fmt.Sprint(functions, "-per-file"), func(b *testing.B) {
			files := min(100_000/functions, 25_000)
			if testing.Short() {
				files /= 5
			}
			dir := b.TempDir()
			for i := range files {
				must(0, os.WriteFile(fmt.Sprintf("%s/%d.ll", dir, i), fmt.Append(nil, "; file ", i), 0o644))
			}
			var serial atomic.Int64
			e := free{func(engine.Input) engine.Result {
				result := engine.Result{Functions: make([]engine.Function, functions), Samples: make([]engine.Values, 1)}
				result.Samples[0].Set(engine.CompileMillis, 1)
				for i := range result.Functions {
					n := serial.Add(1)
					f := engine.Function{Name: fmt.Sprint("kernel_", n), Status: engine.OK, CodeHash: fmt.Sprintf("%016x", n)}
					for _, metric := range []engine.Metric{engine.Occupancy, engine.VGPRs, engine.SGPRs, engine.VGPRSpills, engine.Remats, engine.CodeBytes} {
						f.Values.Set(metric, n%100)
					}
					result.Functions[i] = f
				}
				return result
			}}
			for b.Loop() {
				s, seconds := timeRun(b, dir, e, engine.Options{Timings: 1}, "gfx906", "gfx90a")
				rate := float64(s.OK) / seconds
				b.ReportMetric(rate, "results/s")
				b.ReportMetric(float64(s.Files)/seconds, "files/s")
				if s.OK != 2*files*functions || functions >= usualFunctions && rate < wanted && !testing.Short() {
					b.Errorf("%d results at %.0f a second", s.OK, rate)
				}
			}
		})
	}
}

// BenchmarkCoresFed has llc measure some real kernels, and then replays its results at no cost
// for many copies of them. The ratio of the times is how many cores of llc one database keeps busy.
// The results are stored with their inputs and listings, as in a default run.
func BenchmarkCoresFed(b *testing.B) {
	stride, copies := 4, 25
	if testing.Short() {
		stride, copies = 20, 10
	}
	options := engine.Options{Target: must(targets.Lookup("gfx906")), Depth: engine.Full, Remats: true, Listings: true, Timings: 1, Timeout: 5 * time.Minute, Memory: 4 << 30}
	compiler := must(llc.Open(b.Context(), testenv.LLC(b, 22), time.Minute))
	dir, results := b.TempDir(), map[string]engine.Result{}
	var compiling time.Duration
	for i, file := range must(corpus.Open(testenv.Corpus(b, "kernels"), []string{"**/*.ll"})).Files {
		if i%stride != 0 {
			continue
		}
		input, start := must(file.Read()), time.Now()
		name := fmt.Sprint(i, ".ll")
		results[name] = must(compiler.Measure(b.Context(), input, options))
		compiling += time.Since(start)
		for n := range copies {
			must(0, os.WriteFile(filepath.Join(dir, fmt.Sprint(n, "-", name)), fmt.Append(slices.Clip(input.Content), "\n; copy ", n), 0o644))
		}
	}
	// Each copy differs, or the database would store it only once.
	e := free{func(in engine.Input) engine.Result {
		n, name, _ := strings.Cut(in.Name, "-")
		result := results[name]
		result.Functions, result.Listings = slices.Clone(result.Functions), slices.Clone(result.Listings)
		for i := range result.Functions {
			result.Functions[i].CodeHash += n
		}
		for i, l := range result.Listings {
			result.Listings[i].Scheduled, result.Listings[i].Code = l.Scheduled+n, l.Code+n
		}
		return result
	}}
	for b.Loop() {
		s, seconds := timeRun(b, dir, e, options, "gfx906")
		if s.OK == 0 {
			b.Fatal("llc measured nothing")
		}
		b.ReportMetric(float64(s.OK)/float64(copies)/compiling.Seconds(), "llc-results/s")
		b.ReportMetric(float64(s.OK)/float64(s.Files), "results/file")
		b.ReportMetric(float64(copies)*compiling.Seconds()/seconds, "llc-cores")
	}
}
