package verdict_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/testenv/testrows"
	"github.com/occubench/occubench/internal/verdict"
)

// runOnDay makes a run whose id is also its place in the series.
func runOnDay(day int, rows ...record.Row) record.RunResults {
	run := runOf(rows...)
	run.ID, run.Date = int64(day), time.Date(2026, 1, day, 0, 0, 0, 0, time.UTC)
	return run
}

// inSeries makes a run whose id is also its place in a series.
func inSeries(place int, rows ...record.Row) record.RunResults {
	run := runOnDay(place, rows...)
	run.Series = "s"
	return run
}

// acceptedBetween accepts the losses between two runs of a series, and places them there.
func acceptedBetween(t testing.TB, base, head record.RunResults) []verdict.Acceptance {
	list := acceptAll(t, base, head).Accepted
	for i := range list {
		list[i].Span = verdict.Span{From: int(base.ID), To: int(head.ID)}
	}
	return list
}

func judgeWith(t testing.TB, base, head record.RunResults, accepted ...[]verdict.Acceptance) *verdict.Comparison {
	return compareWith(t, base, head, verdict.Options{Accepted: slices.Concat(accepted...), Span: verdict.Span{From: int(base.ID), To: int(head.ID)}})
}

func TestAnAcceptanceExcusesTheLossThatWasAccepted(t *testing.T) {
	at := func(place int, word string) record.RunResults { return inSeries(place, testrows.Parse(word)...) }
	first, second := acceptedBetween(t, at(2, "a=8"), at(3, "a=6")), acceptedBetween(t, at(4, "a=6"), at(5, "a=4"))
	lapsed := slices.Clone(first)
	lapsed[0].Lapse = 4
	for name, c := range map[string]struct {
		base, head record.RunResults
		accepted   []verdict.Acceptance
		printed    string
	}{
		"the same runs":        {at(2, "a=8"), at(3, "a=6"), first, "Verdict: unchanged (apart from 1 accepted regression)"},
		"a later head":         {at(2, "a=8"), at(9, "a=7"), first, "Accepted by dev: buys latency"},
		"a larger loss":        {at(2, "a=8"), at(9, "a=5"), first, "worse than the accepted 6"},
		"a better base":        {at(1, "a=10"), at(3, "a=6"), first, "Verdict: regressed"},
		"another input":        {at(1, "a@2=8"), at(9, "a@2=6"), first, "Verdict: regressed"},
		"the same loss, later": {at(3, "a=8"), at(9, "a=6"), first, "Verdict: regressed"},
		"and earlier":          {at(1, "a=8"), at(2, "a=6"), first, "Verdict: regressed"},
		"after a recovery":     {at(2, "a=8"), at(9, "a=6"), lapsed, "Verdict: regressed"},
		"both of two steps":    {at(1, "a=8"), at(9, "a=4"), slices.Concat(first, second), "Verdict: unchanged"},
		"one of two steps":     {at(1, "a=8"), at(9, "a=4"), second, "Verdict: regressed"},
	} {
		t.Run(name, func(t *testing.T) { wantText(t, flowed(t, judgeWith(t, c.base, c.head, c.accepted)), c.printed) })
	}
}

func TestAnAcceptanceOnAPullRequestHoldsForItsLaterPushes(t *testing.T) {
	push := func(id, pr int, n int64) record.RunResults {
		run := inSeries(id, waves("a.ll", "f", n))
		run.PR = pr
		return run
	}
	accepted := acceptAll(t, push(1, 0, 8), push(2, 7, 4)).Accepted
	wantVerdict(t, judgeWith(t, push(3, 0, 8), push(4, 7, 5), accepted), verdict.Unchanged)
	wantVerdict(t, judgeWith(t, push(3, 0, 10), push(4, 7, 4), accepted), verdict.Regressed)
	wantVerdict(t, judgeWith(t, push(1, 0, 8), push(4, 8, 4), accepted), verdict.Regressed)
	wantVerdict(t, judgeWith(t, push(1, 0, 8), push(4, 0, 4), accepted), verdict.Regressed)
}

func TestAcceptedFailuresDoNotLowerCoverage(t *testing.T) {
	good, crashed := waves("a.ll", "f", 8), badRow("a.ll", "", engine.Crashed)
	accepted := acceptedBetween(t, inSeries(1, good), inSeries(2, crashed))
	wantVerdict(t, judgeWith(t, inSeries(1, good), inSeries(2, crashed), accepted), verdict.Unchanged)
	wantVerdict(t, judgeWith(t, inSeries(3, good), inSeries(4, crashed), accepted), verdict.Regressed)
	wantError(t, whyNot(judgeWith(t, inSeries(1, good, waves("b.ll", "gone", 8)), inSeries(2, crashed), accepted)), "missing from the head")
}

func TestAcceptedShift(t *testing.T) {
	at := func(place int, vgprs int64) record.RunResults {
		return inSeries(place, files(10, numbers{engine.VGPRs: vgprs})...)
	}
	first, second := acceptedBetween(t, at(2, 100), at(3, 105)), acceptedBetween(t, at(3, 105), at(4, 110))
	for name, c := range map[string]struct {
		base, head record.RunResults
		accepted   []verdict.Acceptance
		printed    string
	}{
		"the same runs":       {at(2, 100), at(3, 105), first, "apart from 1 accepted"},
		"a smaller shift":     {at(2, 100), at(4, 103), first, "buys latency"},
		"a larger shift":      {at(2, 100), at(4, 106), first, "past the accepted +5.00%"},
		"from a better base":  {at(1, 90), at(3, 105), first, "past the accepted"},
		"on top of the first": {at(3, 105), at(4, 107), first, "shift worse"},
		"both of two":         {at(1, 100), at(5, 110), slices.Concat(first, second), "apart from 1 accepted"},
		"one, accepted twice": {at(1, 100), at(5, 110), slices.Concat(first, first), "shift worse"},
	} {
		t.Run(name, func(t *testing.T) { wantText(t, flowed(t, judgeWith(t, c.base, c.head, c.accepted)), c.printed) })
	}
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

func TestAShiftAcceptedForSomeFilesExcusesNoLargerOne(t *testing.T) {
	base, head := inSeries(1, files(20, numbers{engine.VGPRs: 100})...), inSeries(2, files(20, numbers{engine.VGPRs: 150})...)
	for i := range 10 {
		head.Rows[i].Values.Set(engine.VGPRs, 102)
	}
	accepted := compareWith(t, base, head, verdict.Options{Include: []string{"f000*"}}).Outstanding()
	accepted[0].Span = verdict.Span{From: 1, To: 2}
	wantVerdict(t, judgeWith(t, base, head, accepted), verdict.Regressed)
}
