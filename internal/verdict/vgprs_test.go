package verdict_test

import (
	"fmt"
	"testing"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/verdict"
	"github.com/occubench/occubench/targets"
)

// vgprs is a count that is exact, or else a ceiling on a kind of register file.
type vgprs struct {
	count int64
	file  targets.AGPRFile
}

func exactly(n int64) vgprs    { return vgprs{n, targets.NoAGPRs} }
func roundedTo(n int64) vgprs  { return vgprs{n, targets.UnifiedAGPRs} }
func underAGPRs(n int64) vgprs { return vgprs{n, targets.SplitAGPRs} }

// run has the count in enough files for a shift to be significant.
func (v vgprs) run() record.RunResults {
	var rows []record.Row
	for i := range 12 {
		row := okRow(fmt.Sprintf("%02d.co", i), "k", numbers{engine.Occupancy: 4, engine.VGPRs: v.count, engine.Conditions: 0})
		if v.file != targets.NoAGPRs {
			row.Values.MarkVGPRsAsCeiling(v.file)
		}
		rows = append(rows, row)
	}
	return runOf(rows...)
}

func TestACeilingOfVGPRsIsNotJudgedAsExact(t *testing.T) {
	gated := verdict.Rules{FunctionGates: map[engine.Metric]verdict.Threshold{engine.VGPRs: {}}}
	for _, c := range []struct {
		base, head vgprs
		shift      verdict.Judgement
		underGate  verdict.Outcome
	}{
		{exactly(89), roundedTo(92), verdict.Neither, verdict.CannotTell},
		{roundedTo(92), exactly(89), verdict.Neither, verdict.CannotTell},
		{roundedTo(92), roundedTo(92), verdict.Neither, verdict.CannotTell},
		{exactly(88), roundedTo(92), verdict.Regression, verdict.Fail},
		{roundedTo(96), roundedTo(92), verdict.Improvement, verdict.Pass},
		{underAGPRs(64), underAGPRs(128), verdict.Neither, verdict.CannotTell},
		{underAGPRs(64), exactly(65), verdict.Regression, verdict.Fail},
	} {
		byDefault := mustCompare(t, c.base.run(), c.head.run())
		for _, s := range byDefault.Shifts {
			if s.Metric == engine.VGPRs && s.Judgement != c.shift {
				t.Errorf("%v to %v: the shift is %s, want %s", c.base, c.head, s.Judgement, c.shift)
			}
		}
		if passes := byDefault.Verdict.Outcome() == verdict.Pass; passes == (c.shift == verdict.Regression) {
			t.Errorf("%v to %v: the outcome is %v", c.base, c.head, byDefault.Verdict.Outcome())
		}
		strict, err := verdict.Compare(c.base.run(), c.head.run(), verdict.Options{MinCoverage: 0.9, Rules: gated})
		if err != nil {
			t.Fatal(err)
		}
		if strict.Verdict.Outcome() != c.underGate {
			t.Errorf("%v to %v: under a gate the outcome is %v, want %v", c.base, c.head, strict.Verdict.Outcome(), c.underGate)
		}
		if c.underGate == verdict.CannotTell {
			wantError(t, whyNot(strict), "vgprs is only a ceiling")
		}
	}
}

func TestALimitOnACeilingOfVGPRs(t *testing.T) {
	for most, want := range map[int64]verdict.Outcome{88: verdict.Fail, 89: verdict.CannotTell, 91: verdict.CannotTell, 92: verdict.Pass} {
		options := verdict.Options{Limits: []verdict.Limit{{Metric: engine.VGPRs, Max: &most}}}
		if got := verdict.CheckLimits(roundedTo(92).run(), options).Outcome(); got != want {
			t.Errorf("at most %d: got %v, want %v", most, got, want)
		}
	}
}
