package verdict_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/verdict"
	"github.com/occubench/occubench/reports"
)

func TestShiftGate(t *testing.T) {
	for _, test := range []struct {
		name       string
		files      int
		metric     engine.Metric
		base, head int64
		want       verdict.Verdict
		effect     float64
	}{
		{"five files are too few", 5, engine.VGPRs, 100, 150, verdict.Unchanged, 0.5},
		{"six files are enough", 6, engine.VGPRs, 100, 102, verdict.Regressed, 0.02},
		{"the smallest gated shift", 30, engine.CodeBytes, 1000, 1005, verdict.Regressed, 0.005},
		{"a smaller one", 30, engine.CodeBytes, 1000, 1004, verdict.Unchanged, 0.004},
		{"the mirror", 30, engine.CodeBytes, 1000, 995, verdict.Improved, -0.005},
		{"a rise from zero", 30, engine.VGPRs, 0, 2, verdict.Regressed, 1},
		{"a metric that is not gated", 30, engine.SGPRs, 10, 20, verdict.Unchanged, 1},
		{"a difference", 30, engine.AGPRs, 0, 3, verdict.Unchanged, 3},
	} {
		t.Run(test.name, func(t *testing.T) {
			c := mustCompare(t, runOf(files(test.files, numbers{engine.Occupancy: 8, test.metric: test.base})...), runOf(files(test.files, numbers{engine.Occupancy: 8, test.metric: test.head})...))
			s := parseReport(t, c).Shifts[1] // after that of occupancy
			if c.Verdict != test.want || math.Abs(s.Effect-test.effect) > 1e-9 {
				t.Errorf("got %s with effect %g", c.Verdict, s.Effect)
			}
			if enough := test.files >= 6; s.Significant != enough || s.TooFew == enough || (s.P != nil) != enough || (s.Low != nil) != enough {
				t.Errorf("got %+v", s)
			}
		})
	}
}

func TestShiftLeavesARowInCSV(t *testing.T) {
	c := mustCompare(t, runOf(files(10, numbers{engine.VGPRs: 100})...), runOf(files(10, numbers{engine.VGPRs: 102})...))
	wantText(t, report(t, reports.CSV, c), "gfx906,,,vgprs,1000,1020,regression,corpus-wide shift of +2.00%")
}

func TestCopiesOfAFileCountOnce(t *testing.T) {
	base, head := files(20, numbers{engine.VGPRs: 100}), files(20, numbers{engine.VGPRs: 110})
	for i := range base {
		base[i].InputHash, head[i].InputHash = fmt.Sprint(i%2), fmt.Sprint(i%2)
	}
	c := mustCompare(t, runOf(base...), runOf(head...))
	if s := c.Shifts[0]; s.Files != 2 || c.Regressed() {
		t.Errorf("got %+v", s)
	}
	wantText(t, report(t, reports.Table, c), "too few")
}

func TestShiftsAreCorrectedAcrossTargets(t *testing.T) {
	var base, head rows
	for _, target := range []string{"gfx906", "gfx908"} {
		for _, row := range files(6, numbers{engine.VGPRs: 100}) {
			base = append(base, on(target, row))
			row.Values.Set(engine.VGPRs, 110)
			head = append(head, on(target, row))
		}
	}
	for _, s := range mustCompare(t, runOf(base...), runOf(head...)).Shifts {
		if s.RawP != 2.0/64 || s.P != 4.0/64 || s.Significant() {
			t.Errorf("got %+v", s)
		}
	}
}

// simulate makes 40 files of 25 functions that move together, by 3% at random on top of a true effect.
func simulate(random *rand.Rand, effect float64) (base, head record.RunResults) {
	base, head = runOf(), runOf()
	for file := range 40 {
		shared := 0.03 * random.NormFloat64()
		for function := range 25 {
			row := okRow(fmt.Sprint(file), fmt.Sprint(function), numbers{engine.CodeBytes: 10_000})
			base.Rows = append(base.Rows, row)
			row.Values.Set(engine.CodeBytes, int64(math.Round(10_000*(1+effect)*math.Exp(shared+0.005*random.NormFloat64()))))
			head.Rows = append(head.Rows, row)
		}
	}
	return base, head
}

func TestFalseAlarmsAndPower(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	rates := func(effect float64, trials int) (significant, regressed float64) {
		for range trials {
			base, head := simulate(random, effect)
			c := mustCompare(t, base, head)
			if c.Shifts[0].Significant() {
				significant += 1 / float64(trials)
			}
			if c.Regressed() {
				regressed += 1 / float64(trials)
			}
		}
		return significant, regressed
	}
	// The test's level is exactly 5%, so the share of significant trials is allowed two standard errors more.
	significant, alarms := rates(0, 400)
	_, power := rates(0.02, 100)
	t.Logf("no effect: %.1f%% significant, %.1f%% regressed; 2%% shift: %.0f%% regressed", 100*significant, 100*alarms, 100*power)
	if significant > 0.072 || alarms > 0.05 || power < 0.9 {
		t.Fail()
	}
}

func TestRowOrderDoesNotMatter(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	base, head := simulate(random, 0.01)
	want := report(t, reports.JSON, mustCompare(t, base, head))
	for _, rows := range []rows{base.Rows, head.Rows} {
		random.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	}
	if got := report(t, reports.JSON, mustCompare(t, base, head)); got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
}
