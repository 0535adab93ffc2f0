package store_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/testenv/nights"
	"github.com/occubench/occubench/internal/testenv/testdb"
	"github.com/occubench/occubench/store"
)

// plainRowBytes is the size, with its index, of a row of 14 integers for one function in one run.
const plainRowBytes = 107

// BenchmarkHistorySize imports nights with a new timing for every file, and measures the
// whole database. It does 12 nights of 20,000 functions, or with BENCH_TEST_FULL 365 of 100,000.
// An import has no cache, inputs or listings, which pruning would age out, and the tables of a series' history
// are not filled. So the size leaves all those out.
func BenchmarkHistorySize(b *testing.B) {
	functions, count := 20_000, 12
	if os.Getenv("BENCH_TEST_FULL") != "" {
		functions, count = 100_000, 365
	}
	for _, perFile := range []int{1, 10, 100} {
		b.Run(fmt.Sprintf("per-file=%d", perFile), func(b *testing.B) {
			s, url := testdb.Open(b)
			size := func() (all, samples float64) {
				sizes := testdb.Value[[]float64](b, url, `SELECT ARRAY[pg_database_size(current_database()), pg_total_relation_size('samples')]::float8[]`)
				return sizes[0], sizes[1]
			}
			history := nights.New(nights.Config{Functions: functions, PerFile: perFile, Timed: true})
			must(s.Import(b.Context(), history.Next()))
			first, firstSamples := size()
			for range count - 1 {
				must(s.Import(b.Context(), history.Next()))
			}
			all, samples := size()
			nightly, plain := (all-first)/float64(count-1), float64(plainRowBytes*functions)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(all/1e6, "MB")
			b.ReportMetric(nightly/1e3, "kB/night")
			b.ReportMetric((samples-firstSamples)/float64(count-1)/1e3, "samples-kB/night")
			b.ReportMetric(100*nightly/plain, "%-of-plain/night")
			b.ReportMetric(100*all/(plain*float64(count)), "%-of-plain")
		})
	}
}

// BenchmarkSave stores a run as two workers do, with samples and cache entries, to its end:
// first with nothing known, and then as the next night.
func BenchmarkSave(b *testing.B) {
	functions := 20_000
	if os.Getenv("BENCH_TEST_FULL") != "" {
		functions = 200_000
	}
	for _, perFile := range []int{1, 10, 100} {
		b.Run(fmt.Sprintf("per-file=%d", perFile), func(b *testing.B) {
			s, _ := testdb.Open(b)
			history := nights.New(nights.Config{Functions: functions, PerFile: perFile, Timed: true})
			for _, unit := range []string{"new-results/s", "next-night-results/s"} {
				night := history.Next()
				files := withCacheKeys(night)
				start := time.Now()
				recording := must(s.Begin(b.Context(), night.Run, store.Plan{}, nil))
				var group errgroup.Group
				group.SetLimit(2)
				for batch := range slices.Chunk(files, 500/perFile) {
					group.Go(func() error { return s.Save(b.Context(), recording.ID(), batch) })
				}
				check(group.Wait())
				check(s.Seal(b.Context(), must(recording.End(b.Context(), record.Finished, "")).ID))
				b.ReportMetric(float64(functions)/time.Since(start).Seconds(), unit)
			}
			b.ReportMetric(0, "ns/op")
		})
	}
}

// withCacheKeys returns a night's files as an engine of its own would have cached them.
func withCacheKeys(night record.RunResults) []store.Measured {
	files := nights.Files(night.Rows)
	for i, file := range files {
		key := sha256.Sum256([]byte(night.Revision + file.InputHash))
		files[i].CacheKey = key[:]
	}
	return files
}
