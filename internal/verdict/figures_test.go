package verdict_test

import (
	"io"
	"strings"
	"testing"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/verdict"
	"github.com/occubench/occubench/reports"
)

func TestLoopGates(t *testing.T) {
	copies, cycles := engine.LoopCopies.LoopThreshold(), engine.LoopCycles.LoopThreshold()
	for name, c := range map[string]struct {
		metric     engine.Metric
		base, head int64
		headWaves  int64
		want       verdict.Verdict
	}{
		"one more spill":               {engine.LoopSpills, 0, 1, 4, verdict.Regressed},
		"even for a wave":              {engine.LoopSpills, 0, 1, 5, verdict.Mixed},
		"many copies":                  {engine.LoopCopies, 0, 64, 4, verdict.Regressed},
		"a few copies":                 {engine.LoopCopies, 0, copies.Absolute, 4, verdict.Unchanged},
		"many copies that buy a wave":  {engine.LoopCopies, 0, 64, 5, verdict.Improved},
		"far more cycles":              {engine.LoopCycles, 1000, 2400, 4, verdict.Regressed},
		"a small share of a long loop": {engine.LoopCycles, 1_000_000, 1_000_001 + cycles.Absolute, 4, verdict.Unchanged},
		"far fewer cycles":             {engine.LoopCycles, 2400, 1000, 4, verdict.Improved},
		"at the price of a wave":       {engine.LoopCycles, 2400, 1000, 3, verdict.Regressed},
	} {
		t.Run(name, func(t *testing.T) {
			base, head := files(1, numbers{engine.Occupancy: 4, c.metric: c.base}), files(1, numbers{engine.Occupancy: c.headWaves, c.metric: c.head})
			wantVerdict(t, mustCompare(t, runOf(base...), runOf(head...)), c.want)
		})
	}
}

func TestALoopThatGoesIsNoLackOfEvidence(t *testing.T) {
	straight := numbers{engine.Occupancy: 4, engine.LoopSpills: 0, engine.LoopCopies: 0}
	looped := numbers{engine.Occupancy: 4, engine.LoopSpills: 0, engine.LoopCopies: 0, engine.LoopCycles: 90}
	wantVerdict(t, mustCompare(t, runOf(files(1, looped)...), runOf(files(1, straight)...)), verdict.Unchanged)
	// Nor is a run from before loops were counted.
	spilling := numbers{engine.Occupancy: 4, engine.LoopSpills: 9, engine.LoopCopies: 0}
	wantVerdict(t, mustCompare(t, runOf(waves("f0000.ll", "k", 4)), runOf(files(1, spilling)...)), verdict.Unchanged)
}

func TestAProcessorWithoutAModelIsJudgedAsReported(t *testing.T) {
	run := func(waves int64) record.RunResults {
		return runOf(on("gfx9999", okRow("a.ll", "f", numbers{engine.ReportedOccupancy: waves})))
	}
	wantText(t, flowed(t, mustCompare(t, run(16), run(12))), "Verdict: regressed", "16→12", "no model of gfx9999")
	wantVerdict(t, mustCompare(t, run(16), run(16)), verdict.Unchanged)
	wantVerdict(t, mustCompare(t, run(12), run(16)), verdict.Improved)
	wantVerdict(t, judgeWith(t, inSeries(1, run(16).Rows...), inSeries(3, run(12).Rows...),
		acceptedBetween(t, inSeries(1, run(16).Rows...), inSeries(2, run(12).Rows...))), verdict.Unchanged)
}

func TestAFallByOneReleasesOwnCountIsShown(t *testing.T) {
	run := func(version string, reported int64) record.RunResults {
		run := runOf(okRow("a.ll", "f", numbers{engine.Occupancy: 8, engine.ReportedOccupancy: reported}))
		run.Engine.Version = version
		return run
	}
	const said = "reported_occupancy fell in 1 function where occupancy did not"
	wantText(t, flowed(t, mustCompare(t, run("LLVM 24.0.0", 10), run("LLVM 24.0.1", 8))), said, "10→8")
	if got := flowed(t, mustCompare(t, run("LLVM 22.1.8", 10), run("LLVM 23.1.0", 8))); strings.Contains(got, said) {
		t.Errorf("a change of formula is reported: %s", got)
	}
}

func TestBoundsAreMarkedInEveryFormat(t *testing.T) {
	run := func(waves, scratch int64) record.RunResults {
		return runOf(okRow("a.ll", "f", numbers{engine.Occupancy: waves, engine.OccupancyIsCeiling: 1, engine.ScratchBytes: scratch, engine.DynamicStack: 1}))
	}
	c := mustCompare(t, run(8, 16), run(4, 32))
	for _, f := range []reports.Format{reports.Table, reports.Markdown, reports.HTML} {
		wantText(t, report(t, f, c), "≤8→≤4", "≥16→≥32", "only a ceiling", "only a floor")
	}
	wantText(t, report(t, reports.JSON, c), `"bound": "ceiling"`, `"bound": "floor"`)
	wantText(t, report(t, reports.CSV, c), "8,4,regression,ceiling", "16,32,regression,floor")
	for f, want := range map[reports.Format]string{reports.Table: "≤8", reports.Markdown: "≥16", reports.CSV: "true", reports.JSON: `"occupancy_is_ceiling": true`} {
		wantText(t, render(t, func(w io.Writer) error { return reports.WriteResults(w, f, run(8, 16)) }), want)
	}
}

func TestALaunchFileIsPartOfTheInput(t *testing.T) {
	content, other := strings.Repeat("a", 64), strings.Repeat("b", 64)
	one, two := "-"+strings.Repeat("1", 16), "-"+strings.Repeat("2", 16)
	for _, c := range []struct {
		a, b string
		same bool
	}{{content, content + one, true}, {content + one, content + one, true}, {content + one, content + two, false}, {other, content + one, false}, {"", content + one, true}} {
		if verdict.SameHash(c.a, c.b) != c.same || verdict.InputOf(c.b).Same(verdict.InputOf(c.a)) != c.same {
			t.Errorf("%q and %q are the same: %v", c.a, c.b, !c.same)
		}
	}
}

func TestLoopSpillsInDoubtOnBothSidesProveNothing(t *testing.T) {
	inDoubt := func(codeHash string) record.RunResults {
		row := okRow("a.ll", "k", numbers{engine.Occupancy: 4, engine.VGPRSpills: 32, engine.LoopCopies: 0})
		row.CodeHash = codeHash
		return runOf(row)
	}
	wantError(t, whyNot(mustCompare(t, inDoubt("old"), inDoubt("new"))), "loop_spills cannot be told")
	if c := mustCompare(t, inDoubt("old"), inDoubt("old")); c.Verdict.Outcome() != verdict.Pass {
		t.Errorf("with the same code, the verdict is %q", c.Verdict)
	}
}

func TestBuiltCodeThatOneRunDidNotDisassemble(t *testing.T) {
	kernel := func(codeHash string, figures numbers) record.RunResults {
		figures[engine.Occupancy] = 4
		unchanged := files(40, numbers{engine.Occupancy: 8})
		return by(built, append(unchanged, coded(codeHash, okRow("a.o", "k", figures)))...)
	}
	unread := func(codeHash string) record.RunResults { return kernel(codeHash, numbers{}) }
	looping := kernel("read", numbers{engine.LoopSpills: 0, engine.LoopCopies: 0, engine.LoopCycles: 100})
	straight := kernel("read", numbers{engine.LoopSpills: 0, engine.LoopCopies: 0})

	blind := mustCompare(t, looping, unread("other"))
	wantError(t, whyNot(blind), "only one run disassembled")
	if blind.HeadIsWhole() {
		t.Error("a head whose loops are unknown is fit to be a base")
	}
	wantError(t, whyNot(mustCompare(t, unread("other"), looping)), "only one run disassembled")
	for name, c := range map[string]*verdict.Comparison{
		"the same code":         mustCompare(t, looping, unread("read")),
		"a head without a loop": mustCompare(t, unread("other"), straight),
	} {
		if c.Verdict.Outcome() != verdict.Pass {
			t.Errorf("with %s, the verdict is %q", name, c.Verdict)
		}
	}
}
