package verdict_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/testenv/testrows"
	"github.com/occubench/occubench/internal/verdict"
	"github.com/occubench/occubench/reports"
)

// many repeats a word of [testrows.Parse] for so many files, which are numbered from first.
func many(first, count int, value string) (words string) {
	for i := range count {
		words += fmt.Sprintf(" f%02d%s", first+i, value)
	}
	return words
}

func parsed(words string) record.RunResults { return runOf(testrows.Parse(words)...) }

func TestTheZeroVerdictCannotTell(t *testing.T) {
	var c verdict.Comparison
	if c.Verdict.Outcome() != verdict.CannotTell || verdict.Overall([]*verdict.Comparison{&c}, nil, nil, nil) != verdict.None || verdict.Overall(nil, nil, nil, nil) != verdict.None {
		t.Error("a comparison that was never made has a verdict")
	}
}

func TestThinEvidenceNeverPasses(t *testing.T) {
	for _, c := range []struct {
		name, base, head, why string
		headIsWhole           bool
	}{
		{"a base that mostly crashed", "a=8" + many(0, 9, "=crashed"), "a=8" + many(0, 9, "=4"), "figures for only 1 of the head's 10", true},
		{"a base that was cut", many(0, 3, "=8"), many(0, 10, "=8"), "figures for only 3 of the head's 10", true},
		{"two broken runs", "a=8" + many(0, 9, "=timeout"), "a=8" + many(0, 9, "=timeout"), "mostly failures", false},
		{"a head that was cut", many(0, 10, "=8"), many(0, 8, "=8"), "missing from the head", false},
		{"a corpus that shrank", many(0, 10, "=8"), many(2, 8, "=8"), "missing from the head", true},
		{"a head that was skipped", many(0, 10, "=8"), many(0, 8, "=8") + many(8, 2, "=skipped"), "skipped", false},
		{"a corpus that was edited", many(0, 10, "=8"), many(0, 5, "=8") + many(5, 5, "@2=8"), "input changed", true},
	} {
		t.Run(c.name, func(t *testing.T) {
			comparison := mustCompare(t, parsed(c.base), parsed(c.head))
			wantError(t, whyNot(comparison), c.why)
			if comparison.HeadIsWhole() != c.headIsWhole {
				t.Errorf("the head is whole: %v", !c.headIsWhole)
			}
		})
	}
}

func TestOneTargetCannotHideBehindOthers(t *testing.T) {
	good := files(20, numbers{engine.Occupancy: 8})
	measured, crashed := on("gfx908", waves("a.ll", "f", 8)), on("gfx908", badRow("a.ll", "f", engine.Crashed))
	with := func(rows ...record.Row) record.RunResults { return runOf(append(rows, good...)...) }
	wantError(t, whyNot(mustCompare(t, with(measured), with())), "on gfx908, nothing could be compared")
	wantError(t, whyNot(mustCompare(t, with(crashed), with(measured))), "on gfx908, the base has figures for only 0")
	wantVerdict(t, mustCompare(t, with(), with(measured)), verdict.Unchanged)
}

func TestAGatedMetricMustBeKnownOnBothSides(t *testing.T) {
	waves, spills, sgprs := engine.Occupancy, engine.VGPRSpills, engine.SGPRs
	for _, c := range []struct {
		base, head numbers
		why        string // empty for a pass
	}{
		{numbers{sgprs: 20}, numbers{sgprs: 20}, "no gated metric"},
		{numbers{waves: 8, sgprs: 20}, numbers{sgprs: 20}, "only one run knows occupancy"},
		{numbers{waves: 8, spills: 0}, numbers{spills: 0}, "only one run knows occupancy"},
		{numbers{waves: 8}, numbers{waves: 8, spills: 5}, "only one run knows vgpr_spills"},
		{numbers{waves: 8}, numbers{waves: 8, spills: 0}, ""},
	} {
		comparison := mustCompare(t, runOf(files(1, c.base)...), runOf(files(1, c.head)...))
		if c.why == "" {
			wantVerdict(t, comparison, verdict.Unchanged)
		} else {
			wantError(t, whyNot(comparison), c.why)
		}
	}
}

func TestWhatCannotBeReadHasFailed(t *testing.T) {
	base := runOf(append(files(30, numbers{engine.Occupancy: 8}), hashed("1", waves("dir/sub/a.ll", "f", 8)))...)
	base.Engine = engine.Identity{Command: "llc", Version: "LLVM 22.1.0"}
	for name, c := range map[string]struct {
		row     record.Row
		version string
		want    verdict.Verdict
	}{
		"its folder":                 {badRow("dir", "", engine.Failed), "LLVM 22.1.0", verdict.Regressed},
		"an emptied file":            {hashed("2", badRow("dir/sub/a.ll", "", engine.Failed)), "LLVM 22.1.0", verdict.Regressed},
		"MIR, by the same release":   {hashed("1", badRow("dir/sub/a.ll", "", engine.Incompatible)), "LLVM 22.1.8", verdict.Regressed},
		"MIR, by another release":    {hashed("1", badRow("dir/sub/a.ll", "", engine.Incompatible)), "LLVM 23.1.0", verdict.Unchanged},
		"a folder of a similar name": {badRow("di", "", engine.Failed), "LLVM 22.1.0", verdict.Unchanged},
	} {
		t.Run(name, func(t *testing.T) {
			head := runOf(append(files(30, numbers{engine.Occupancy: 8}), c.row)...)
			head.Engine = engine.Identity{Command: "llc", Version: c.version}
			wantVerdict(t, mustCompare(t, base, head), c.want)
			wantVerdict(t, compareWith(t, base, head, verdict.Options{Include: []string{"*.ll"}}), c.want)
		})
	}
}

func TestNewFunctionsThatSpillOrFailAreNamed(t *testing.T) {
	calm := okRow("calm.ll", "calm", numbers{engine.Occupancy: 8, engine.VGPRSpills: 0})
	c := mustCompare(t, runOf(calm), runOf(calm, okRow("heavy.ll", "heavy", numbers{engine.VGPRSpills: 300}), badRow("unbuilt.ll", "", engine.Failed)))
	wantVerdict(t, c, verdict.Unchanged)
	for _, f := range append(formats, reports.HTML) {
		wantText(t, report(t, f, c), "heavy.ll", "300", "unbuilt.ll")
	}
}

func TestEqualCodeWithUnequalFiguresIsSaid(t *testing.T) {
	function := func(name, code string, values numbers) record.Row {
		row := okRow("a.ll", name, values)
		row.CodeHash = code
		return row
	}
	before := numbers{engine.Occupancy: 8, engine.VGPRSpills: 0, engine.LDSBytes: 0}
	for name, c := range map[string]struct {
		after      numbers
		calleeCode string
		said       bool
	}{
		"waves":                     {numbers{engine.Occupancy: 4, engine.VGPRSpills: 0}, "same", true},
		"waves, for more LDS":       {numbers{engine.Occupancy: 4, engine.VGPRSpills: 0, engine.LDSBytes: 9000}, "same", false},
		"waves, for another callee": {numbers{engine.Occupancy: 4, engine.VGPRSpills: 0}, "other", false},
		"spills, whatever it calls": {numbers{engine.Occupancy: 8, engine.VGPRSpills: 3}, "other", true},
	} {
		base := runOf(function("callee", "same", before), function("kernel", "k", before))
		head := runOf(function("callee", c.calleeCode, before), function("kernel", "k", c.after))
		if said := strings.Contains(flowed(t, mustCompare(t, base, head)), "the same code hash comes with other figures in 1 function"); said != c.said {
			t.Errorf("%s: it is said: %v", name, said)
		}
	}
}

func TestAFileThatEndsInAChangedFigureMayBeCut(t *testing.T) {
	base, head := runOf(files(2, numbers{engine.ScratchBytes: 128})...), runOf(files(2, numbers{engine.ScratchBytes: 128})...)
	head.LastRow, head.Unended = head.Rows[1].Key(), true
	wantVerdict(t, mustCompare(t, base, head), verdict.Unchanged)
	head.Rows[1].Values.Set(engine.ScratchBytes, 12)
	wantError(t, whyNot(mustCompare(t, base, head)), "may be cut short")
	base.Unended = true // its writer never ends the last line
	wantVerdict(t, mustCompare(t, base, head), verdict.Improved)
}

func TestAnExportThatStopsEarlyHasNoVerdict(t *testing.T) {
	exported := func(words string, targets ...string) record.RunResults {
		run := runOf()
		for _, target := range targets {
			for _, row := range testrows.Parse(words) {
				run.Rows = append(run.Rows, on(target, row))
			}
		}
		run.LastRow = run.Rows[len(run.Rows)-1].Key()
		return run
	}
	cut := func(run record.RunResults) record.RunResults {
		run.Rows = run.Rows[:len(run.Rows)-1]
		run.LastRow = run.Rows[len(run.Rows)-1].Key()
		return run
	}
	all := many(0, 20, "=8")
	base := exported(all, "gfx906", "gfx90a")
	short := mustCompare(t, base, cut(base))
	wantError(t, whyNot(short), "ends at f in f18.ll, before the base does")
	if short.Conclusive() {
		t.Error("a series would take it for evidence")
	}

	wantVerdict(t, mustCompare(t, base, exported(many(0, 19, "=8"), "gfx906", "gfx90a")), verdict.Unchanged) // gone from each target
	wantVerdict(t, mustCompare(t, exported(all, "gfx906"), exported(many(1, 19, "=8"), "gfx906")), verdict.Unchanged)

	measured := cut(base)
	measured.Engine.Command = "llc"
	wantVerdict(t, mustCompare(t, base, measured), verdict.Unchanged)

	lenient, err := verdict.Compare(base, cut(base), verdict.Options{MinCoverage: 0.8})
	if err != nil {
		t.Fatal(err)
	}
	wantVerdict(t, lenient, verdict.Unchanged)
}

func TestAFailureThatNoGateCanJudgeHasNoVerdict(t *testing.T) {
	rest := many(0, 20, "=8")
	for _, c := range []struct {
		name, base, head string
		vary             record.Vary
		want             verdict.Verdict
	}{
		{"a new file crashes the engine", "", "new=crashed", record.VaryEngine, verdict.None},
		{"an edited file times out", "a=8", "a@2=timeout", record.VaryEngine, verdict.None},
		{"the engine rejects a new file", "", "new:f=failed", record.VaryEngine, verdict.Unchanged},
		{"the change adds a kernel that does not compile", "", "new:f=failed", record.VaryInputs, verdict.None},
		{"it crashed before too", "old=crashed", "old=crashed", record.VaryInputs, verdict.Unchanged},
	} {
		t.Run(c.name, func(t *testing.T) {
			base, head := parsed(c.base+rest), parsed(c.head+rest)
			base.Targets = []string{testrows.Target}
			comparison, err := verdict.Compare(base, head, verdict.Options{MinCoverage: verdict.DefaultMinCoverage, Vary: c.vary})
			if err != nil {
				t.Fatal(err)
			}
			wantVerdict(t, comparison, c.want)
			if comparison.Conclusive() != (c.want != verdict.None) || !comparison.HeadIsWhole() {
				t.Errorf("conclusive: %v, whole: %v", comparison.Conclusive(), comparison.HeadIsWhole())
			}
		})
	}
}

func TestAFileThatItsLaunchPinsElsewhereIsNoLostEvidence(t *testing.T) {
	content := strings.Repeat("a", 64)
	withLaunch := content + "-" + strings.Repeat("b", 16)
	run := func(row record.Row) record.RunResults { return runOf(waves("other.ll", "f", 8), row) }
	beforeLaunchesWereRead := hashed(content, waves("a.ll", "f", 8))
	pinned := hashed(withLaunch, badRow("a.ll", "", engine.Skipped))
	wantVerdict(t, mustCompare(t, run(beforeLaunchesWereRead), run(pinned)), verdict.Unchanged)

	skippedWithoutALaunch := hashed(content, badRow("a.ll", "", engine.Skipped))
	wantError(t, whyNot(mustCompare(t, run(beforeLaunchesWereRead), run(skippedWithoutALaunch))), "skipped")

	launchedHere := hashed(withLaunch, waves("a.ll", "f", 8))
	wantError(t, whyNot(mustCompare(t, run(launchedHere), run(pinned))), "skipped")
}
