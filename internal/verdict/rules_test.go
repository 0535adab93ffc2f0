package verdict_test

import (
	"strings"
	"testing"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/verdict"
	"github.com/occubench/occubench/reports"
)

type gateSet = map[engine.Metric]verdict.Threshold

func compareWith(t testing.TB, base, head record.RunResults, opts verdict.Options) *verdict.Comparison {
	t.Helper()
	opts.MinCoverage = 0.9
	c, err := verdict.Compare(base, head, opts)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func wantVerdict(t testing.TB, c *verdict.Comparison, want verdict.Verdict) {
	t.Helper()
	if got := c.Verdict; got != want {
		t.Errorf("the verdict is %q, want %q:\n%s", got, want, report(t, reports.Table, c))
	}
}

// flowed is the terminal's report without its line breaks and padding.
func flowed(t testing.TB, c *verdict.Comparison) string {
	t.Helper()
	return strings.Join(strings.Fields(report(t, reports.Table, c)), " ")
}

func TestConfiguredGates(t *testing.T) {
	for _, test := range []struct {
		printed    string
		metric     engine.Metric
		shift      bool
		gate       verdict.Threshold
		base, head int64
		want       verdict.Verdict
	}{
		{"may worsen by 2 per function", engine.VGPRSpills, false, verdict.Threshold{Amount: 2}, 0, 2, verdict.Unchanged},
		{"may worsen by 2 per function", engine.VGPRSpills, false, verdict.Threshold{Amount: 2}, 0, 3, verdict.Regressed},
		{"may worsen by 10% per function", engine.ScratchBytes, false, verdict.Threshold{Amount: 0.1, Relative: true}, 100, 110, verdict.Unchanged},
		{"may worsen by 10% per function", engine.ScratchBytes, false, verdict.Threshold{Amount: 0.1, Relative: true}, 0, 4, verdict.Regressed},
		{"is not judged per function", engine.Occupancy, false, verdict.Threshold{Off: true}, 8, 1, verdict.Unchanged},
		{"may not worsen in any function", engine.SGPRs, false, verdict.Threshold{}, 10, 11, verdict.Regressed},
		{"shifts of vgprs are not judged", engine.VGPRs, true, verdict.Threshold{Off: true}, 100, 150, verdict.Unchanged},
		{"count from 5%", engine.VGPRs, true, verdict.Threshold{Amount: 0.05, Relative: true}, 100, 104, verdict.Unchanged},
		{"count from 5%", engine.VGPRs, true, verdict.Threshold{Amount: 0.05, Relative: true}, 100, 105, verdict.Regressed},
		{"count from 3", engine.VGPRs, true, verdict.Threshold{Amount: 3}, 10, 12, verdict.Unchanged},
		{"count from 3", engine.VGPRs, true, verdict.Threshold{Amount: 3}, 200, 197, verdict.Improved},
		{"count from 50%", engine.AGPRs, true, verdict.Threshold{Amount: 0.5, Relative: true}, 10, 14, verdict.Unchanged},
		{"count from 50%", engine.AGPRs, true, verdict.Threshold{Amount: 0.5, Relative: true}, 10, 15, verdict.Regressed},
	} {
		rules := verdict.Rules{FunctionGates: gateSet{test.metric: test.gate}}
		if test.shift {
			rules = verdict.Rules{ShiftGates: rules.FunctionGates}
		}
		c := compareWith(t, runOf(files(8, numbers{engine.SGPRSpills: 0, test.metric: test.base})...), runOf(files(8, numbers{engine.SGPRSpills: 0, test.metric: test.head})...), verdict.Options{Rules: rules})
		wantVerdict(t, c, test.want)
		for _, f := range formats {
			if f != reports.CSV {
				wantText(t, report(t, f, c), test.printed)
			}
		}
	}
}

func TestGatesThatCouldNeverTripAreRefused(t *testing.T) {
	run := runOf(waves("a.ll", "f", 8))
	for want, rules := range map[string]verdict.Rules{
		"neither direction": {ShiftGates: gateSet{engine.Remats: {}}},
		"only as a corpus":  {FunctionGates: gateSet{engine.CompileMillis: {}}},
		"0 or more":         {FunctionGates: gateSet{engine.VGPRs: {Amount: -1}}},
	} {
		_, err := verdict.Compare(run, run, verdict.Options{Rules: rules})
		wantError(t, err, want)
	}
}

func TestIgnoredFunctionsAreCountedAndListedApart(t *testing.T) {
	base := runOf(waves("a.ll", "steady", 8), waves("a.ll", "flaky", 8), waves("old/b.ll", "g", 8), waves("old/c.ll", "gone", 8))
	head := runOf(waves("a.ll", "steady", 8), waves("a.ll", "flaky", 2), badRow("old/b.ll", "", engine.Crashed))
	c := compareWith(t, base, head, verdict.Options{Rules: verdict.Rules{Ignore: []verdict.Ignore{
		{Function: "fla*", Reason: "being rewritten"}, {File: "old/**"}, {Function: "typo"}, {Corpus: "another", Function: "steady"},
	}}})
	wantVerdict(t, c, verdict.Unchanged)
	r := parseReport(t, c)
	if r.Accounting["ignored"] != 3 || r.Accounting["compared"] != 1 || r.Totals[0].Head != 8 || len(r.Regressions) != 0 || len(r.Ignored) != 2 {
		t.Errorf("got %s", report(t, reports.JSON, c))
	}
	wantText(t, flowed(t, c), "apart from 2 ignored regressions", "(100%)", "Ignoring: function fla* (1 function): being rewritten",
		"an ignore matches nothing: function typo", "flaky occupancy 8→2", "g ok→crashed")
	wantText(t, report(t, reports.CSV, c), "flaky,occupancy,8,2,ignored,being rewritten")
}

func TestIgnoringOneFunctionDoesNotExcuseItsFile(t *testing.T) {
	c := compareWith(t, runOf(waves("a.ll", "f", 8), waves("a.ll", "g", 8)), runOf(badRow("a.ll", "", engine.Crashed)),
		verdict.Options{Rules: verdict.Rules{Ignore: []verdict.Ignore{{Function: "f"}}}})
	wantText(t, flowed(t, c), "Verdict: regressed (1 new failure; apart from 1 ignored regression)")
}

func TestIgnoringEverythingIsNoPass(t *testing.T) {
	run := runOf(waves("a.ll", "f", 8))
	wantError(t, whyNot(compareWith(t, run, run, verdict.Options{Rules: verdict.Rules{Ignore: []verdict.Ignore{{Function: "*"}}}})), "is ignored")
}

func TestBaselineAndCommitsArePrinted(t *testing.T) {
	base, head := runOf(waves("a.ll", "f", 8)), runOf(waves("a.ll", "f", 8))
	head.Source = record.Source{Commit: strings.Repeat("ab", 20), Subject: "Sink less", Dirty: true}
	far := compareWith(t, base, head, verdict.Options{Baseline: record.Baseline{From: "c0ffee", Distance: 3}})
	wantText(t, flowed(t, far), `commit abababababab "Sink less" with uncommitted changes`, "3 commits before c0ffee", "intervening commit")
	wantText(t, report(t, reports.JSON, far), `"distance": 3`, `"dirty": true`)
	if got := flowed(t, compareWith(t, base, head, verdict.Options{Baseline: record.Baseline{From: "c0ffee"}})); strings.Contains(got, "intervening") {
		t.Errorf("an exact baseline is warned of: %s", got)
	}
}
