package verdict_test

import (
	"io"
	"strings"
	"testing"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/verdict"
	"github.com/occubench/occubench/reports"
	"github.com/occubench/occubench/targets"
)

func testTarget(t *testing.T) targets.Target {
	t.Helper()
	target, err := targets.Lookup("gfx906")
	if err != nil {
		t.Fatal(err)
	}
	return target
}

func atMost(m engine.Metric, n int64) verdict.Limit  { return verdict.Limit{Metric: m, Max: &n} }
func atLeast(m engine.Metric, n int64) verdict.Limit { return verdict.Limit{Metric: m, Min: &n} }

func TestALimitIsKeptOnlyOnEvidence(t *testing.T) {
	const pass, fail, unknown = verdict.Pass, verdict.Fail, verdict.CannotTell
	fourWaves, noScratch := atLeast(engine.Occupancy, 4), atMost(engine.ScratchBytes, 0)
	figures := func(values numbers) record.Row { return coded("c", okRow("a.ll", "f", values)) }
	for _, test := range []struct {
		name  string
		limit verdict.Limit
		row   record.Row
		want  verdict.Outcome
	}{
		{"at the minimum", fourWaves, waves("a.ll", "f", 4), pass},
		{"under it", fourWaves, waves("a.ll", "f", 3), fail},
		{"at the maximum", noScratch, figures(numbers{engine.ScratchBytes: 0}), pass},
		{"over it", noScratch, figures(numbers{engine.ScratchBytes: 4}), fail},
		{"a ceiling above the minimum", fourWaves, figures(numbers{engine.Occupancy: 8, engine.OccupancyIsCeiling: 1}), unknown},
		{"a ceiling below it", fourWaves, figures(numbers{engine.Occupancy: 2, engine.OccupancyIsCeiling: 1}), fail},
		{"a floor", noScratch, figures(numbers{engine.ScratchBytes: 0, engine.DynamicStack: 1}), unknown},
		{"a floor over the maximum", noScratch, figures(numbers{engine.ScratchBytes: 8, engine.DynamicStack: 1}), fail},
		{"an unknown figure", atMost(engine.LoopSpills, 0), figures(numbers{engine.Occupancy: 8}), unknown},
		{"an import without the column", fourWaves, okRow("a.ll", "f", numbers{engine.VGPRs: 9}), unknown},
		{"a failure", fourWaves, badRow("a.ll", "f", engine.Crashed), unknown},
		{"a file that may hold the function", verdict.Limit{Function: "g", Metric: engine.Occupancy, Min: fourWaves.Min}, badRow("a.ll", "", engine.Failed), unknown},
		{"another processor's file", fourWaves, badRow("a.ll", "", engine.Skipped), pass},
		{"a callee has no waves", fourWaves, figures(numbers{engine.VGPRs: 9}), pass},
		{"no loop", atMost(engine.LoopCycles, 9), figures(numbers{engine.Occupancy: 8, engine.LoopCopies: 0}), pass},
		{"loops that were not read", atMost(engine.LoopCycles, 9), figures(numbers{engine.Occupancy: 8}), unknown},
		{"a processor without AGPRs", atMost(engine.AGPRs, 0), figures(numbers{engine.Occupancy: 8}), pass},
	} {
		if got := verdict.CheckLimits(runOf(test.row), verdict.Options{Limits: []verdict.Limit{test.limit}}).Outcome(); got != test.want {
			t.Errorf("%s: the outcome is %d, want %d", test.name, got, test.want)
		}
	}
}

func TestWhatALimitSelects(t *testing.T) {
	const gemm = "_ZN2ns4gemmILi64EEEvPf" // void ns::gemm<64>(float*)
	run := runOf(on("gfx90a:xnack-", waves("lib/a.so", gemm, 1)))
	run.Corpus = "c"
	for _, test := range []struct {
		limit    verdict.Limit
		selected bool
	}{
		{verdict.Limit{}, true},
		{verdict.Limit{Target: "gfx90a"}, true},
		{verdict.Limit{Target: "gfx9*"}, true},
		{verdict.Limit{Target: "gfx90a:xnack-"}, true},
		{verdict.Limit{Target: "gfx90a:xnack+"}, false},
		{verdict.Limit{Target: "gfx1*"}, false},
		{verdict.Limit{File: "lib/*"}, true},
		{verdict.Limit{File: "other/*"}, false},
		{verdict.Limit{Function: gemm}, true},
		{verdict.Limit{Function: "ns::gemm"}, true},
		{verdict.Limit{Function: "ns::gemm<64>"}, true},
		{verdict.Limit{Function: "*gemm<64>"}, true},
		{verdict.Limit{Function: "void ns::gemm<64>(float*)"}, true},
		{verdict.Limit{Function: "ns::gemm<128>"}, false},
		{verdict.Limit{Corpus: "c"}, true},
		{verdict.Limit{Corpus: "d"}, false},
	} {
		test.limit.Metric, test.limit.Min = engine.Occupancy, new(int64(2))
		check := verdict.CheckLimits(run, verdict.Options{Limits: []verdict.Limit{test.limit}})
		if selected := check != nil && len(check.Broken) == 1; selected != test.selected {
			t.Errorf("%+v selects the kernel: %t", test.limit, selected)
		}
	}
	exempt := verdict.Options{Limits: []verdict.Limit{atLeast(engine.Occupancy, 2)}, Rules: verdict.Rules{Ignore: []verdict.Ignore{{Function: "ns::gemm"}}}}
	if got := verdict.CheckLimits(run, exempt).Outcome(); got != verdict.Pass {
		t.Errorf("an ignored kernel has the outcome %d", got)
	}
}

func TestLimitsInAReport(t *testing.T) {
	limit := atLeast(engine.Occupancy, 4)
	limit.Function, limit.Reason = "hot*", "it hides latency"
	opts := verdict.Options{Limits: []verdict.Limit{limit}}
	rest := files(20, numbers{engine.Occupancy: 8})
	with := func(rows ...record.Row) record.RunResults { return runOf(append(rows, rest...)...) }
	write := func(f reports.Format, r reports.Report) string {
		return render(t, func(w io.Writer) error { return reports.WriteReport(w, f, r, false) })
	}

	added := with(waves("new.ll", "hot_loop", 2))
	for name, r := range map[string]reports.Report{
		"a new kernel": alone(compareWith(t, with(), added, opts)),
		"no baseline":  {Limits: []*verdict.LimitCheck{verdict.CheckLimits(added, opts)}},
	} {
		if r.Verdict().Outcome() != verdict.Fail {
			t.Errorf("%s: the verdict is %q", name, r.Verdict())
		}
		for _, f := range append(formats, reports.HTML) {
			if said := write(f, r); !strings.Contains(said, "hot_loop") {
				t.Errorf("%s: the %s does not name the kernel:\n%s", name, f, said)
			}
		}
		wantText(t, write(reports.Markdown, r), "1 broken limit", "at least 4", "it hides latency")
	}

	renamed := alone(compareWith(t, with(waves("a.ll", "hot_loop", 8)), with(waves("a.ll", "warm_loop", 2)), opts))
	wantError(t, renamed.Err(), "selects functions of the base and none of the head")
	wantText(t, write(reports.Table, alone(compareWith(t, with(), with(), opts))), "a limit selects no function")
}
