package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"runtime/debug"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/testenv/nights"
	"github.com/occubench/occubench/store"
)

// BenchmarkCompareScale times the whole command on two consecutive nights, against a bare
// join of a plain table with a row per function per run. It takes the best of three, at 20,000
// functions and at ten times as many; with BENCH_TEST_FULL at 100,000 and 1,000,000.
func BenchmarkCompareScale(b *testing.B) {
	small := 20_000
	if os.Getenv("BENCH_TEST_FULL") != "" {
		small = 100_000
	}
	for _, perFile := range []int{1, 10} {
		var before float64
		for _, functions := range []int{small, 10 * small} {
			b.Run(fmt.Sprintf("per-file=%d/functions=%d", perFile, functions), func(b *testing.B) {
				conn := twoNights(b, nights.Config{Functions: functions, PerFile: perFile, Timed: true})
				var peakKiB int64
				compare := bestOfThree(func() { peakKiB = max(peakKiB, runCompare(b, functions)) })
				fetched := bestOfThree(func() { joinPlainly(b, conn, "*", functions) })
				summed := bestOfThree(func() { joinPlainly(b, conn, "count(*), sum(head.m0 - base.m0)", 1) })
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(compare, "compare-s")
				b.ReportMetric(compare/fetched, "compare/join")
				b.ReportMetric(compare/summed, "compare/summing-join")
				b.ReportMetric(float64(peakKiB)/1024, "peak-MiB")
				if before != 0 {
					b.ReportMetric(compare/before, "growth")
				}
				before = compare
			})
		}
	}
}

// twoNights fills a new private cluster, which stays up, and returns a connection to it.
func twoNights(b *testing.B, config nights.Config) *pgx.Conn {
	check := func(err error) {
		if err != nil {
			b.Helper()
			b.Fatal(err)
		}
	}
	ctx, home := b.Context(), b.TempDir()
	b.Setenv("BENCH_HOME", home)
	b.Setenv("BENCH_DB", "")
	db, err := store.Open(ctx, store.Config{Home: home})
	check(err)
	b.Cleanup(func() { db.Close() })
	conn, err := pgx.Connect(ctx, fmt.Sprintf("host='%s/postgres' port=5432 user=bench dbname=postgres", home))
	check(err)
	b.Cleanup(func() { conn.Close(ctx) })

	metrics := append(engine.ExactMetrics(), engine.NoisyMetrics()...)
	columns, definition := []string{"run", "function"}, "run int, function int"
	for i := range metrics {
		columns, definition = append(columns, fmt.Sprint("m", i)), fmt.Sprintf("%s, m%d int", definition, i)
	}
	_, err = conn.Exec(ctx, `CREATE TABLE plain (`+definition+`, PRIMARY KEY (run, function))`)
	check(err)
	history := nights.New(config)
	for run := range 2 {
		night := history.Next()
		_, err = db.Import(ctx, night)
		check(err)
		_, err = conn.CopyFrom(ctx, pgx.Identifier{"plain"}, columns, pgx.CopyFromSlice(len(night.Rows), func(i int) ([]any, error) {
			row := []any{run, i}
			for _, m := range metrics {
				value, _ := night.Rows[i].Values.Get(m)
				row = append(row, value)
			}
			return row, nil
		}))
		check(err)
	}
	_, err = conn.Exec(ctx, `VACUUM ANALYZE`)
	check(err)
	return conn
}

func bestOfThree(do func()) float64 {
	best := math.Inf(1)
	for range 3 {
		debug.FreeOSMemory()
		start := time.Now()
		do()
		best = min(best, time.Since(start).Seconds())
	}
	return best
}

// runCompare returns the command's peak memory.
func runCompare(b *testing.B, functions int) (kib int64) {
	// A child starts with its parent's peak, unless that is reset.
	if err := os.WriteFile("/proc/self/clear_refs", []byte("5"), 0); err != nil {
		b.Log("the peak may be the benchmark's own:", err)
	}
	cmd := exec.Command("bench", "compare", "night-1", "night-2", "--format", "json")
	compareAll(b, cmd, functions)
	return cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
}

// compareAll runs a comparison, which must take in so many functions.
func compareAll(b *testing.B, cmd *exec.Cmd, functions int) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	output, _ := cmd.Output()
	var report struct{ Compared int }
	if err := json.Unmarshal(output, &report); err != nil || report.Compared != functions {
		b.Fatalf("compared %d of %d functions: %v %s", report.Compared, functions, err, &stderr)
	}
}

// joinPlainly receives the rows, and does not even decode them.
func joinPlainly(b *testing.B, conn *pgx.Conn, columns string, want int) {
	rows, _ := conn.Query(b.Context(), `SELECT `+columns+`
		FROM (SELECT * FROM plain WHERE run = 0) base FULL JOIN (SELECT * FROM plain WHERE run = 1) head USING (function)`)
	got := 0
	for rows.Next() {
		got++
	}
	if rows.Err() != nil || got != want {
		b.Fatalf("the join gave %d of %d rows: %v", got, want, rows.Err())
	}
}
