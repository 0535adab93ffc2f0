package reports_test

import (
	"fmt"
	"io"
	"testing"
	"time"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/testenv/testrows"
	"github.com/occubench/occubench/reports"
)

// BenchmarkShow gives the cost of printing a run's table over that of its JSON, without the loading that both share.
func BenchmarkShow(b *testing.B) {
	run := testrows.Run()
	for _, target := range []string{"gfx906", "gfx90a", "gfx942", "gfx1100"} {
		for i := range 10_000 {
			figures := testrows.Numbers{}
			for _, m := range engine.ExactMetrics() {
				figures[m] = int64(i % 300)
			}
			// Half of the names are those of templates, which are slow to demangle.
			name := fmt.Sprintf([]string{"kernel_%d", "_ZN2ns6detail4gemmILi%dEfEEvPKT0_PS2_"}[i%2], i)
			run.Rows = append(run.Rows, testrows.On(target, testrows.OK(fmt.Sprintf("dir/%05d.ll", i/10), name, figures)))
		}
	}
	took := map[reports.Format]time.Duration{}
	for b.Loop() {
		for _, f := range []reports.Format{reports.Table, reports.JSON} {
			start := time.Now()
			if err := reports.WriteResults(io.Discard, f, run); err != nil {
				b.Fatal(err)
			}
			took[f] += time.Since(start)
		}
	}
	b.ReportMetric(float64(took[reports.Table])/float64(took[reports.JSON]), "table/json")
}
