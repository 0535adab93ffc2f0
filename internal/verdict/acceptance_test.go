package verdict_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/verdict"
)

// runOnDay makes a run whose id is also its place in the series.
func runOnDay(day int, rows ...record.Row) record.RunResults {
	run := runOf(rows...)
	run.ID, run.Date = int64(day), time.Date(2026, 1, day, 0, 0, 0, 0, time.UTC)
	return run
}

func TestAcceptanceCoversNothingElse(t *testing.T) {
	f := func(waves, spills int64) record.Row {
		return okRow("a.ll", "f", numbers{engine.Occupancy: waves, engine.VGPRSpills: spills})
	}
	base := runOnDay(1, f(8, 0), on("gfx908", f(8, 0)))
	accepted := acceptAll(t, base, runOnDay(2, f(4, 0), on("gfx908", f(8, 0))))
	wantVerdict(t, compareWith(t, base, runOnDay(3, f(4, 1), on("gfx908", f(8, 0))), accepted), verdict.Regressed)
	wantVerdict(t, compareWith(t, base, runOnDay(3, f(4, 0), on("gfx908", f(4, 0))), accepted), verdict.Regressed)
}

func BenchmarkCompareMillionRowsWithRules(b *testing.B) {
	base, head := runOnDay(1), runOnDay(2)
	for i := range 1_000_000 {
		row := waves(fmt.Sprintf("dir/%06d.ll", i/10), fmt.Sprint("k", i%10), 8)
		base.Rows = append(base.Rows, row)
		if i%10 == 0 {
			row.Values.Set(engine.Occupancy, 4)
		}
		head.Rows = append(head.Rows, row)
	}
	half := acceptAll(b, base, head).Accepted[:50_000]
	for name, opts := range map[string]verdict.Options{
		"plain":    {},
		"accepted": {Accepted: half},
		"ignores":  {Rules: verdict.Rules{Ignore: []verdict.Ignore{{Function: "k3*"}, {File: "dir/00*"}}}},
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				compareWith(b, base, head, opts)
			}
		})
	}
	report := alone(compareWith(b, base, head, verdict.Options{Accepted: half}))
	b.Run("comment", func(b *testing.B) {
		for b.Loop() {
			report.Markdown(65_536)
		}
	})
}
