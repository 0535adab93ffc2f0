package verdict_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/verdict"
	"github.com/occubench/occubench/reports"
)

var timeGate = verdict.Rules{ShiftGates: gateSet{engine.CompileMillis: {Amount: 0.02, Relative: true}}}

// timeFiles gives each file about millis per repeat, with noise that the files of a repeat share.
func timeFiles(random *rand.Rand, rows []record.Row, repeats int, millis, noise float64) []record.FileSamples {
	list := make([]record.FileSamples, len(rows))
	for range repeats {
		var sample engine.Values
		sample.Set(engine.CompileMillis, int64(millis*(1+noise*random.NormFloat64())))
		for i, row := range rows {
			list[i] = record.FileSamples{Target: row.Target, File: row.File, Samples: append(list[i].Samples, sample)}
		}
	}
	return list
}

func TestCompileTime(t *testing.T) {
	run := runOf(files(3, numbers{engine.Occupancy: 8})...)
	for name, test := range map[string]struct {
		repeats int
		millis  float64
		rules   verdict.Rules
		want    verdict.Verdict
		printed string
	}{
		"stays out of the verdict": {5, 120_000, verdict.Rules{}, verdict.Unchanged, "5 worse"},
		"gated":                    {5, 120_000, timeGate, verdict.Regressed, "5 regression"},
		"gated and faster":         {5, 80_000, timeGate, verdict.Improved, "5 improvement"},
		"under the minimum effect": {5, 101_000, timeGate, verdict.Unchanged, "too small to matter"},
		"too few repeats":          {2, 120_000, verdict.Rules{}, verdict.Unchanged, "needs 2 more repeats (--repeat 4)"},
		"gated with too few":       {3, 120_000, timeGate, verdict.None, "needs 1 more repeat"},
		"gated and never timed":    {0, 0, timeGate, verdict.None, "no file was timed"},
	} {
		t.Run(name, func(t *testing.T) {
			random := rand.New(rand.NewPCG(1, 1))
			c := compareWith(t, run, run, verdict.Options{
				Rules: test.rules, Interleaved: true,
				BaseSamples: timeFiles(random, run.Rows, test.repeats, 100_000, 0.001), HeadSamples: timeFiles(random, run.Rows, test.repeats, test.millis, 0.001),
			})
			wantVerdict(t, c, test.want)
			wantText(t, flowed(t, c), test.printed)
			if folded := strings.Contains(report(t, reports.Markdown, c), "<summary>"+"Compile time and memory"); folded == (test.want == verdict.Regressed) {
				t.Errorf("folded is %v", folded)
			}
		})
	}
}

func TestCompileTimeCoversOnlyComparedFiles(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	base, head := files(3, numbers{engine.Occupancy: 8}), files(3, numbers{engine.Occupancy: 8})
	opts := verdict.Options{BaseSamples: timeFiles(random, base, 4, 100, 0), HeadSamples: timeFiles(random, head, 4, 100, 0)}
	head[0] = badRow(head[0].File, "", engine.Crashed)
	c := compareWith(t, runOf(base...), runOf(head...), opts)
	if got := parseReport(t, c).Timings[0]; got.Files != 2 || *got.Base != 200 || *got.Head != 200 || *got.P != 1 {
		t.Errorf("got %+v", got)
	}
	wantText(t, flowed(t, c), "not interleaved")

	opts.Rules, opts.HeadSamples[0].Samples = timeGate, opts.HeadSamples[0].Samples[:1]
	wantError(t, whyNot(compareWith(t, runOf(base...), runOf(base...), opts)), "only 2 of 3 files")
}

func TestCompileTimeFalseAlarmsAndPower(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	run := runOf(files(3, numbers{engine.Occupancy: 8})...)
	rate := func(millis float64) float64 {
		const trials = 400
		alarms := 0
		for range trials {
			opts := verdict.Options{Rules: timeGate, BaseSamples: timeFiles(random, run.Rows, 8, 10_000, 0.03), HeadSamples: timeFiles(random, run.Rows, 8, millis, 0.03)}
			if compareWith(t, run, run, opts).Regressed() {
				alarms++
			}
		}
		return float64(alarms) / trials
	}
	alarms, power := rate(10_000), rate(10_600)
	t.Logf("no effect: %.1f%% regressed; 6%% slower: %.0f%% regressed", 100*alarms, 100*power)
	if alarms > 0.05 || power < 0.85 {
		t.Fail()
	}
}
