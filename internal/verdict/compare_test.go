package verdict_test

import (
	"fmt"
	"maps"
	"math"
	"strings"
	"testing"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/verdict"
	"github.com/occubench/occubench/reports"
)

type rows = []record.Row

func TestVerdict(t *testing.T) {
	one := func(values numbers) rows { return rows{okRow("a.ll", "f", values)} }
	spills := func(name string, n int64) record.Row { return okRow("a.ll", name, numbers{engine.VGPRSpills: n}) }
	for _, test := range []struct {
		name       string
		base, head rows
		want       verdict.Verdict
		listed     string // regressions, then a bar, then improvements
	}{
		{"spills move between functions", rows{spills("f", 5), spills("g", 5)}, rows{spills("f", 10), spills("g", 0)},
			verdict.Mixed, "f vgpr_spills 5 10 | g vgpr_spills 5 0"},
		{"spills rise from zero", rows{spills("f", 0)}, rows{spills("f", 50)}, verdict.Regressed, "f vgpr_spills 0 50 |"},
		{"occupancy drops", rows{waves("a.ll", "f", 8)}, rows{waves("a.ll", "f", 4)}, verdict.Regressed, "f occupancy 8 4 |"},
		{"occupancy recovers", rows{waves("a.ll", "f", 4)}, rows{waves("a.ll", "f", 8)}, verdict.Improved, "| f occupancy 4 8"},
		{"occupancy stays low", rows{waves("a.ll", "f", 4)}, rows{waves("a.ll", "f", 4)}, verdict.Unchanged, "|"},
		{"one more byte of scratch", one(numbers{engine.ScratchBytes: 4096}), one(numbers{engine.ScratchBytes: 4097}),
			verdict.Regressed, "f scratch_bytes 4096 4097 |"},
		{"a wave is bought with spills", one(numbers{engine.Occupancy: 4, engine.SGPRSpills: 0}), one(numbers{engine.Occupancy: 5, engine.SGPRSpills: 2}),
			verdict.Mixed, "f sgpr_spills 0 2 | f occupancy 4 5"},
		{"only the printed occupancy rises", one(numbers{engine.Occupancy: 10, engine.ReportedOccupancy: 8}), one(numbers{engine.Occupancy: 10, engine.ReportedOccupancy: 10}),
			verdict.Unchanged, "|"},
		{"only the printed occupancy falls", one(numbers{engine.Occupancy: 10, engine.ReportedOccupancy: 10}), one(numbers{engine.Occupancy: 10, engine.ReportedOccupancy: 8}),
			verdict.Unchanged, "|"},
		{"remats, registers and time rise", one(numbers{engine.Remats: 0, engine.VGPRs: 10, engine.CompileMillis: 1}), one(numbers{engine.Remats: 9, engine.VGPRs: 20, engine.CompileMillis: 99}),
			verdict.Unchanged, "|"},
		{"a file crashes", rows{spills("f", 1), spills("g", 1)}, rows{badRow("a.ll", "", engine.Crashed)},
			verdict.Regressed, `f status "ok" "crashed" g status "ok" "crashed" |`},
		{"a file is fixed", rows{badRow("a.ll", "", engine.Timeout), waves("b.ll", "g", 1)}, rows{spills("f", 1), waves("b.ll", "g", 1)},
			verdict.Improved, `| f status "timeout" "ok"`},
		{"worst first", rows{spills("few", 0), spills("many", 0), waves("b.ll", "tenth", 10), waves("b.ll", "zhalf", 2), waves("c.ll", "fails", 1)},
			rows{spills("few", 1), spills("many", 90), waves("b.ll", "tenth", 8), waves("b.ll", "zhalf", 1), badRow("c.ll", "fails", engine.Failed)},
			verdict.Regressed, `fails status "ok" "failed" zhalf occupancy 2 1 tenth occupancy 10 8 many vgpr_spills 0 90 few vgpr_spills 0 1 |`},
		{"a regression counts at any coverage", append(files(50, numbers{engine.Occupancy: 1}), spills("f", 0)), rows{spills("f", 1)},
			verdict.Regressed, "f vgpr_spills 0 1 |"},
	} {
		t.Run(test.name, func(t *testing.T) {
			c := mustCompare(t, runOf(test.base...), runOf(test.head...))
			r := parseReport(t, c)
			var listed []string
			for _, ch := range r.Regressions {
				listed = append(listed, ch.Function, ch.Metric, string(ch.Base), string(ch.Head))
			}
			listed = append(listed, "|")
			for _, ch := range r.Improvements {
				listed = append(listed, ch.Function, ch.Metric, string(ch.Base), string(ch.Head))
			}
			if whyNot(c) != nil {
				t.Fatal(whyNot(c))
			}
			if got := strings.Join(listed, " "); *r.Verdict != string(test.want) || got != test.listed {
				t.Errorf("got %s: %s\nwant %s: %s", *r.Verdict, got, test.want, test.listed)
			}
			if want := test.want == verdict.Regressed || test.want == verdict.Mixed; c.Regressed() != want {
				t.Errorf("Regressed() = %v", !want)
			}
		})
	}
}

func TestManyGainsDoNotHideOneLoss(t *testing.T) {
	base := append(files(1000, numbers{engine.Occupancy: 7}), waves("z.ll", "victim", 10))
	head := append(files(1000, numbers{engine.Occupancy: 8}), waves("z.ll", "victim", 1))
	got := report(t, reports.Table, mustCompare(t, runOf(base...), runOf(head...)))
	top, _, _ := strings.Cut(got, "Best gains")
	wantText(t, top, "Verdict: mixed", "victim", "10→1")
}

func TestTotalsShowBothDirectionsAndLeaveOutFailures(t *testing.T) {
	spills := func(name string, n int64) record.Row { return okRow("a.ll", name, numbers{engine.VGPRSpills: n}) }
	c := mustCompare(t, runOf(spills("f", 5), spills("g", 5), spills("worst", 900)),
		runOf(spills("f", 10), spills("g", 0), badRow("a.ll", "worst", engine.Crashed)))
	got := parseReport(t, c).Totals[0]
	if got.Base != 10 || got.Head != 10 || *got.Helped != 1 || *got.Hurt != 1 || *got.Gain != 5 || *got.Loss != 5 {
		t.Errorf("got %+v", got)
	}
	wantText(t, strings.Join(strings.Fields(report(t, reports.Table, c)), " "), "gfx906 vgpr_spills 10 10 +0 1 1 5 5")
}

func TestEveryFunctionHasOneCategory(t *testing.T) {
	base := runOf(
		waves("same.ll", "f", 8), waves("same.ll", "gone", 8),
		hashed("1", waves("one-hash.ll", "f", 8)),
		waves("breaks.ll", "f", 8), waves("breaks.ll", "g", 8), badRow("breaks.ll", "h", engine.Failed),
		badRow("heals.ll", "", engine.Crashed),
		badRow("broken.ll", "", engine.Failed),
		waves("pinned.ll", "f", 8),
		badRow("unpinned.ll", "", engine.Skipped),
		waves("old.mir", "f", 8),
		hashed("1", waves("edited.ll", "f", 8)),
		waves("apart.ll", "f", 8),
	)
	head := runOf(
		waves("same.ll", "f", 8), waves("same.ll", "new", 8),
		waves("one-hash.ll", "f", 8),
		badRow("breaks.ll", "", engine.Timeout),
		waves("heals.ll", "f", 8), waves("heals.ll", "g", 8), waves("heals.ll", "h", 8),
		badRow("broken.ll", "", engine.Crashed),
		badRow("pinned.ll", "", engine.Skipped),
		badRow("unpinned.ll", "", engine.Failed),
		badRow("old.mir", "", engine.Incompatible),
		hashed("2", badRow("edited.ll", "", engine.Crashed)),
		okRow("apart.ll", "f", numbers{engine.VGPRs: 8}),
		badRow("born-broken.ll", "", engine.Failed),
	)
	r := parseReport(t, mustCompare(t, base, head))
	want := map[string]int{
		"compared": 2, "newly_failing": 2, "fixed": 3, "failing_in_both": 2, "skipped": 2,
		"incompatible": 1, "added": 2, "ambiguous": 0, "removed": 1, "input_changed": 1, "no_common_metric": 1, "ignored": 0,
	}
	if !maps.Equal(r.Accounting, want) {
		t.Errorf("got %v\nwant %v", r.Accounting, want)
	}
	wantText(t, strings.Join(r.Warnings, "\n"), "3 failures that cannot be judged")
}

func TestNoVerdict(t *testing.T) {
	good := files(8, numbers{engine.Occupancy: 4})
	better := files(8, numbers{engine.Occupancy: 5})
	for _, test := range []struct {
		name       string
		base, head rows
		want       string
	}{
		{"empty runs", nil, nil, "nothing could be compared"},
		{"unreadable on both sides", rows{badRow("a.ll", "", engine.Failed)}, rows{badRow("a.ll", "", engine.Failed)}, "no measured function"},
		{"only fixes", rows{badRow("a.ll", "", engine.Failed)}, rows{waves("a.ll", "f", 1)}, "no measured function"},
		{"other targets", rows{waves("a.ll", "f", 8)}, rows{on("gfx908", waves("a.ll", "f", 8))}, "--target"},
		{"edited input", rows{hashed("1", waves("a.ll", "f", 8))}, rows{hashed("2", badRow("a.ll", "", engine.Failed))}, "input changed"},
		{"incompatible", append(good, waves("z.mir", "f", 8)), append(better, badRow("z.mir", "", engine.Incompatible)), "bench lower"},
		{"skipped", append(good, waves("z.ll", "f", 8)), append(better, badRow("z.ll", "", engine.Skipped)), "--retarget"},
		{"removed", good, better[:7], "--min-coverage"},
		{"only time in common", files(1, numbers{engine.CompileMillis: 1}), files(1, numbers{engine.CompileMillis: 1}), "no exact metric"},
		{"printed occupancy falls", files(1, numbers{engine.ReportedOccupancy: 8}), files(1, numbers{engine.ReportedOccupancy: 4}), "cannot be judged"},
	} {
		t.Run(test.name, func(t *testing.T) {
			c := mustCompare(t, runOf(test.base...), runOf(test.head...))
			wantError(t, whyNot(c), test.want)
			if r := parseReport(t, c); c.Regressed() || r.Verdict != nil || r.Error == nil {
				t.Errorf("there is a verdict: %s", report(t, reports.JSON, c))
			}
			for _, f := range []reports.Format{reports.Table, reports.Markdown} {
				got := report(t, f, c)
				if !strings.Contains(got, "No verdict") || strings.Contains(got, "unchanged") || strings.Contains(got, "improved") {
					t.Errorf("the report reassures:\n%s", got)
				}
			}
		})
	}
}

func TestCoverageAtTheMinimumIsEnough(t *testing.T) {
	all := files(10, numbers{engine.Occupancy: 4})
	if err := whyNot(mustCompare(t, runOf(all...), runOf(all[:9]...))); err != nil {
		t.Error(err)
	}
}

func TestRunsThatCannotBeCompared(t *testing.T) {
	good := runOf(waves("a.ll", "f", 8))
	aborted, shallow := good, good
	aborted.State, aborted.Error = record.Aborted, "it does not build"
	shallow.Depth = engine.Sched
	for _, test := range []struct {
		base, head record.RunResults
		opts       verdict.Options
		want       string
	}{
		{aborted, good, verdict.Options{}, "it does not build"},
		{good, aborted, verdict.Options{}, "only finished runs"},
		{good, shallow, verdict.Options{}, "--depth"},
		{good, good, verdict.Options{MinCoverage: 90}, "minimum coverage"},
		{good, good, verdict.Options{MinCoverage: math.NaN()}, "minimum coverage"},
		{good, good, verdict.Options{Targets: []string{"gfx9000"}}, "no results for the target gfx9000"},
		{good, good, verdict.Options{Targets: []string{"gfx906", "gfx908"}}, "no results for the target gfx908"},
		{good, good, verdict.Options{Include: []string{"["}}, "not a valid glob"},
		{good, good, verdict.Options{Include: []string{"*.ll", "*.mri"}}, `no file matches "*.mri"`},
	} {
		_, err := verdict.Compare(test.base, test.head, test.opts)
		wantError(t, err, test.want)
	}
}

func TestWarningsAndFiltersArePrinted(t *testing.T) {
	base := runOf(append(files(20, numbers{engine.Occupancy: 4, engine.VGPRSpills: 0}), on("gfx908", waves("a.ll", "f", 8)))...)
	head := runOf(files(20, numbers{engine.Occupancy: 4, engine.SGPRSpills: 0})...)
	head.Corpus, head.Retarget, head.Include = "other", true, []string{"f*"}
	c, err := verdict.Compare(base, head, verdict.Options{MinCoverage: 0.9, Targets: []string{"gfx906", "gfx908"}, Include: []string{"*.ll"}})
	if err != nil {
		t.Fatal(err)
	}
	wantText(t, report(t, reports.Table, c), "No verdict", "corpora differ", "--retarget",
		"vgpr_spills is known in the base but not in the head for 20 functions", "sgpr_spills is known in the head",
		"not judged: vgprs, scratch_bytes, code_bytes", "only files f*", "Only files: *.ll", "Only targets: gfx906, gfx908")
}

func BenchmarkCompareMillionRows(b *testing.B) {
	var base, head rows
	for file := range 100_000 {
		name := fmt.Sprintf("dir/%06d.ll", file)
		for function := range 10 {
			before, after := numbers{}, numbers{}
			for i, m := range engine.ExactMetrics() {
				before[m], after[m] = 40, int64(39+(file*(i+1)+function*i)%3)
			}
			base = append(base, hashed(name, okRow(name, fmt.Sprint("k", function), before)))
			head = append(head, hashed(name, okRow(name, fmt.Sprint("k", function), after)))
		}
	}
	b.ReportAllocs()
	for b.Loop() {
		mustCompare(b, runOf(base...), runOf(head...))
	}
}
