package history_test

import (
	"flag"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/history"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/series"
	"github.com/occubench/occubench/internal/testenv/nights"
	"github.com/occubench/occubench/internal/testenv/testdb"
	"github.com/occubench/occubench/reports"
)

var scaleFunctions = flag.Int("functions", 100_000, "how many functions a night of BenchmarkTrendScale has")

const historySize = `SELECT sum(pg_total_relation_size(oid))::bigint FROM pg_class WHERE relkind = 'r' AND relname LIKE 'history\_%'`

// generatedLine stores nights in a database of their own, and updates the history after each.
func generatedLine(b *testing.B, count int) (f *fixture, row record.Row) {
	f = &fixture{TB: b, line: record.Line{Series: nights.Series, Corpus: nights.Corpus, Depth: engine.Full}}
	f.db, f.url = testdb.Open(b)
	generator := nights.New(nights.Config{Functions: *scaleFunctions, Timed: true})
	var firstSize int64
	var updates []time.Duration
	for night := range count {
		results := generator.Next()
		f.store(results.Run, results.Rows)
		start := time.Now()
		f.update()
		if updates = append(updates, time.Since(start)); night == 0 {
			// By default its samples lie halfway through a block, and so cost what the average one's do.
			row, firstSize = results.Rows[len(results.Rows)/5], testdb.Value[int64](b, f.url, historySize)
		}
	}
	size := testdb.Value[int64](b, f.url, historySize)
	b.Logf("%d nights: the first takes %d KB and %v; each other %d KB, and the last ten a median of %v",
		count, firstSize/1000, updates[0], (size-firstSize)/int64(count-1)/1000, median(updates[count-10:]))
	testdb.Exec(b, f.url, "VACUUM ANALYZE")
	return f, row
}

func median(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2]
}

// BenchmarkTrendScale reports how much longer the command, and each reader within a process, takes with 365 nights than with 36.
// Much of the command's time is its start, so a reader's ratio is the stricter one.
func BenchmarkTrendScale(b *testing.B) {
	short, row := generatedLine(b, 36)
	long, _ := generatedLine(b, 365)
	trend := func(q history.TrendQuery) func(*fixture) {
		return func(f *fixture) { f.check(reports.WriteTrends(io.Discard, reports.JSON, f.trend(q))) }
	}
	program := filepath.Join(b.TempDir(), "bench")
	if out, err := exec.Command("go", "build", "-o", program, "../../cmd/bench").CombinedOutput(); err != nil {
		b.Fatalf("building bench: %v\n%s", err, out)
	}
	command := func(args ...string) func(*fixture) {
		return func(f *fixture) {
			if out, err := exec.Command(program, append([]string{"trend", "--db", f.url, "--target", row.Target}, args...)...).CombinedOutput(); err != nil {
				f.Fatalf("bench trend: %v\n%s", err, out)
			}
		}
	}
	function := row.File + ":" + row.Name
	for _, reader := range []struct {
		name string
		read func(*fixture)
	}{
		{"command", command()},
		{"command-json", command("--format", "json")},
		{"command-compile-time", command("--metric", "compile_ms")},
		{"command-function", command("--function", function)},
		{"command-function-compile-time", command("--function", function, "--metric", "compile_ms")},
		{"command-glob-of-a-tenth", command("--function", "*7PKf*")},
		{"corpus", trend(history.TrendQuery{})},
		{"corpus-last-30", trend(history.TrendQuery{Last: 30})},
		{"compile-time", trend(history.TrendQuery{Metric: engine.CompileMillis})},
		{"compile-time-last-30", trend(history.TrendQuery{Metric: engine.CompileMillis, Last: 30})},
		{"glob-of-a-tenth", trend(history.TrendQuery{Function: "*7PKf*"})},
		{"glob-of-all", trend(history.TrendQuery{Function: "*"})},
		{"function-last-30", trend(history.TrendQuery{Function: function, Last: 30})},
		{"function", trend(history.TrendQuery{Function: function})},
		{"all-metrics-last-30", func(f *fixture) {
			_, err := history.Function(f.Context(), f.db, f.line, row.Target, row.File, row.Name, 30)
			f.check(err)
		}},
		{"summaries", func(f *fixture) { f.summary() }},
		{"regressions", func(f *fixture) { f.regressions(history.RegressionQuery{State: series.RegressionOpen, Limit: 50}) }},
	} {
		b.Run(reader.name, func(b *testing.B) {
			var times [2][]time.Duration
			for b.Loop() {
				for i, f := range []*fixture{short, long} {
					start := time.Now()
					reader.read(f)
					times[i] = append(times[i], time.Since(start))
				}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(times[0]).Seconds()*1000, "ms/36")
			b.ReportMetric(median(times[1]).Seconds()*1000, "ms/365")
			b.ReportMetric(float64(median(times[1]))/float64(median(times[0])), "ratio")
		})
	}
}
