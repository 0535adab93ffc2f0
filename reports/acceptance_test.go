package reports

import (
	"fmt"
	"io"
	"testing"
	"time"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/verdict"
	"github.com/occubench/occubench/reports/internal/text"
)

// runOnDay makes a run whose id is also its place in the series.
func runOnDay(day int, rows ...record.Row) record.RunResults {
	run := runOf(rows...)
	run.ID, run.Date = int64(day), time.Date(2026, 1, day, 0, 0, 0, 0, time.UTC)
	return run
}

func acceptAll(t testing.TB, base, head record.RunResults) Options {
	list := mustCompare(t, base, head).Acceptances("")
	for i := range list {
		list[i].Reason, list[i].Author = "buys latency", "dev"
	}
	return Options{Accepted: list}
}

func TestAcceptedValueHoldsUntilExceededOrRecovered(t *testing.T) {
	at := func(day int, n int64) record.RunResults { return runOnDay(day, waves("a.ll", "f", n)) }
	accepted := acceptAll(t, at(1, 8), at(2, 4))

	same := compareWith(t, at(1, 8), at(2, 4), accepted)
	wantVerdict(t, same, unchanged)
	wantText(t, flowed(t, same), "apart from 1 accepted regression", "Accepted by dev: buys latency", "occupancy 8→4")
	wantText(t, report(t, Markdown, same), "| occupancy 8→4 | buys latency | dev |")
	if r := parseReport(t, same); len(r.Accepted) != 1 || len(r.Regressions) != 0 || len(same.Acceptances("")) != 0 {
		t.Errorf("got %s", report(t, JSON, same))
	}
	wantVerdict(t, compareWith(t, at(1, 8), at(3, 5), accepted), unchanged)

	worse := compareWith(t, at(1, 8), at(3, 3), accepted)
	wantVerdict(t, worse, regressed)
	wantText(t, flowed(t, worse), "worse than the accepted 4")
	wantText(t, report(t, Markdown, worse), "Worse than accepted (1)")
	wantText(t, report(t, JSON, worse), `"exceeds"`)

	wantVerdict(t, compareWith(t, at(3, 8), at(4, 4), accepted), regressed)

	// A pull request is rebased onto newer bases, which never held its loss.
	proposed := at(2, 4)
	proposed.PR = 7
	wantVerdict(t, compareWith(t, at(3, 8), at(4, 4), acceptAll(t, at(1, 8), proposed)), unchanged)
}

func TestAcceptanceCoversNothingElse(t *testing.T) {
	f := func(waves, spills int64) record.Row {
		return okRow("a.ll", "f", numbers{engine.Occupancy: waves, engine.VGPRSpills: spills})
	}
	base := runOnDay(1, f(8, 0), on("gfx908", f(8, 0)))
	accepted := acceptAll(t, base, runOnDay(2, f(4, 0), on("gfx908", f(8, 0))))
	wantVerdict(t, compareWith(t, base, runOnDay(3, f(4, 1), on("gfx908", f(8, 0))), accepted), regressed)
	wantVerdict(t, compareWith(t, base, runOnDay(3, f(4, 0), on("gfx908", f(4, 0))), accepted), regressed)
}

func TestAcceptedFailuresDoNotLowerCoverage(t *testing.T) {
	good, crashed := waves("a.ll", "f", 8), badRow("a.ll", "", engine.Crashed)
	accepted := acceptAll(t, runOnDay(1, good), runOnDay(2, crashed))
	wantVerdict(t, compareWith(t, runOnDay(1, good), runOnDay(2, crashed), accepted), unchanged)
	wantVerdict(t, compareWith(t, runOnDay(3, good), runOnDay(4, crashed), accepted), regressed)
	wantError(t, compareWith(t, runOnDay(1, good, waves("b.ll", "gone", 8)), runOnDay(2, crashed), accepted).Err(), "missing from the head")
}

func TestAcceptedShift(t *testing.T) {
	at := func(day, n int, vgprs int64) record.RunResults {
		return runOnDay(day, files(n, numbers{engine.VGPRs: vgprs})...)
	}
	accepted := acceptAll(t, at(1, 10, 100), at(2, 10, 105))
	for name, test := range map[string]struct {
		base, head record.RunResults
		want       verdictWord
		printed    string
	}{
		"the same runs":       {at(1, 10, 100), at(2, 10, 105), unchanged, "corpus-wide shift of +5.00%"},
		"a smaller shift":     {at(1, 10, 100), at(3, 10, 103), unchanged, "buys latency"},
		"a larger shift":      {at(1, 10, 100), at(3, 10, 106), regressed, "past the accepted +5.00%"},
		"from a better base":  {at(1, 10, 90), at(3, 10, 105), regressed, "past the accepted"},
		"on top of the first": {at(2, 10, 105), at(3, 10, 107), regressed, "past the accepted"},
		"other functions":     {at(1, 9, 100), at(3, 9, 105), regressed, "shift worse"},
		"after a recovery":    {at(3, 10, 100), at(4, 10, 105), regressed, "shift worse"},
	} {
		t.Run(name, func(t *testing.T) {
			c := compareWith(t, test.base, test.head, accepted)
			wantVerdict(t, c, test.want)
			wantText(t, flowed(t, c), test.printed)
		})
	}
}

func TestAcceptancesSelectByPrintedName(t *testing.T) {
	base, head := sampleRuns()
	c := mustCompare(t, base, head)
	for pattern, want := range map[string]int{
		"": 7, "*": 6, "forward": 1, "fft.ll:*": 2, "blur": 0, "nothing~tlxo": 0, longSymbol: 4,
		"demo::detail::segmented_radix_sort_pass<*": 4, text.Function(longSymbol, 1000): 4,
		text.Function(longSymbol, 24): 4, text.Function(longSymbol, outlineName): 4, "sort/*:" + text.Function(longSymbol, 90): 4,
	} {
		if got := c.Acceptances(pattern); len(got) != want {
			t.Errorf("%q selects %d, want %d", pattern, len(got), want)
		}
	}
}

func TestAcceptanceListGolden(t *testing.T) {
	base, head := sampleRuns()
	list := acceptAll(t, base, head).Accepted
	list = []verdict.Acceptance{list[0], list[2], list[6]}
	list[2].Effect = 0.0989
	for _, f := range formats {
		golden(t, "acceptances."+string(f), render(t, func(w io.Writer) error { return WriteAcceptances(w, f, list) }))
	}
	wantText(t, render(t, func(w io.Writer) error { return WriteAcceptances(w, JSON, nil) }), "[]")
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
	for name, opts := range map[string]Options{
		"plain":    {},
		"accepted": {Accepted: half},
		"ignores":  {Rules: Rules{Ignore: []Ignore{{Function: "k3*"}, {File: "dir/00*"}}}},
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				compareWith(b, base, head, opts)
			}
		})
	}
	report := compareWith(b, base, head, Options{Accepted: half}).alone()
	b.Run("comment", func(b *testing.B) {
		for b.Loop() {
			report.Markdown(65_536)
		}
	})
}
