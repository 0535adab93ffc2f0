package reports

import (
	"encoding/csv"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/text"
	"github.com/occubench/occubench/internal/verdict"
	"github.com/occubench/occubench/targets"
)

var update = flag.Bool("update", false, "rewrite the golden files")

var formats = []Format{Table, CSV, JSON, Markdown}

const longSymbol = "_ZN4demo6detail25segmented_radix_sort_passILj256ELj15ELb0EPKfPfEEvT2_T3_jj"

func kernel(file, name string, occupancy, vgprs, spills, remats int64) record.Row {
	row := hashed("hash-of-"+file, okRow(file, name, numbers{
		engine.Occupancy: occupancy, engine.ReportedOccupancy: occupancy, engine.VGPRs: vgprs, engine.VGPRSpills: spills,
		engine.SGPRSpills: spills / 2, engine.LoopSpills: 0, engine.ScratchBytes: 4 * spills, engine.Remats: remats, engine.CodeBytes: 1000 + 4*spills,
	}))
	row.CodeHash = fmt.Sprint("code-", vgprs, "-", spills)
	return row
}

func sampleRuns() (base, head record.RunResults) {
	crash := hashed("hash-of-fft.ll", badRow("fft.ll", "", engine.Crashed))
	crash.Reason = "LLVM ERROR: ran out of registers during register allocation"
	base = runOf(kernel("blur.ll", "blur", 4, 64, 0, 0), kernel("fft.ll", "forward", 8, 32, 0, 0), kernel("fft.ll", "inverse", 8, 32, 0, 0),
		kernel("sort/radix.ll", longSymbol, 2, 128, 0, 0), badRow("tuned.mir", "", engine.Skipped))
	head = runOf(kernel("blur.ll", "blur", 5, 48, 0, 3), crash,
		kernel("sort/radix.ll", longSymbol, 1, 256, 12, 0), badRow("tuned.mir", "", engine.Skipped))
	for i := range 7 {
		file := fmt.Sprintf("stencil/%d.ll", i)
		base.Rows = append(base.Rows, on("gfx90a", kernel(file, "step", 8, 40, 0, 0)))
		head.Rows = append(head.Rows, on("gfx90a", kernel(file, "step", 8, int64(41+i), 0, 0)))
	}
	head.Rows[0].Values.Set(engine.CompileMillis, 120)
	for i, run := range []*record.RunResults{&base, &head} {
		run.ID, run.Name, run.Corpus, run.Targets = int64(i+1), []string{"old", "new"}[i], "kernels", []string{"gfx906", "gfx90a"}
		run.Engine = engine.Identity{Command: fmt.Sprint("llc-", 19+3*i), Version: fmt.Sprintf("LLVM %d.1.0", 19+3*i)}
		run.Started = time.Date(2026, 3, 1+i, 12, 0, 0, 0, time.UTC)
	}
	return base, head
}

// renderers lists every way of printing two runs.
func renderers(t *testing.T, base, head record.RunResults) map[string]func(io.Writer, Format) error {
	c := mustCompare(t, base, head)
	summaries := []record.RunSummary{{Run: head.Run, OK: 9, Failures: 1, Skipped: 1}, {Run: base.Run, OK: 11, Skipped: 1}}
	return map[string]func(io.Writer, Format) error{
		"runs":        func(w io.Writer, f Format) error { return WriteRuns(w, f, summaries) },
		"show":        func(w io.Writer, f Format) error { return WriteResults(w, f, head) },
		"compare":     func(w io.Writer, f Format) error { return WriteReport(w, f, alone(c), false) },
		"compare-all": func(w io.Writer, f Format) error { return WriteReport(w, f, alone(c), true) },
	}
}

func golden(t *testing.T, name, got string) {
	t.Helper()
	path := filepath.Join("testdata", name+".golden")
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if want, err := os.ReadFile(path); err != nil || got != string(want) {
		t.Errorf("%s differs (%v); review it after go test ./reports -update. Got:\n%s", path, err, got)
	}
}

func TestGolden(t *testing.T) {
	base, head := sampleRuns()
	all := renderers(t, base, head)
	all["occupancy"] = func(w io.Writer, f Format) error {
		return WriteOccupancy(w, f, gfx906(t), targets.Usage{VGPRs: 60, LDS: 16384, Workgroup: targets.Range{Min: 256, Max: 256}})
	}
	for name, write := range all {
		for _, f := range formats {
			if name != "compare-all" || f == Table {
				golden(t, name+"."+string(f), render(t, func(w io.Writer) error { return write(w, f) }))
			}
		}
	}
}

func gfx906(t *testing.T) targets.Target {
	target, err := targets.Lookup("gfx906")
	if err != nil {
		t.Fatal(err)
	}
	return target
}

func TestProblems(t *testing.T) {
	problems := rows{waves("fine.ll", "f", 8), badRow("slow.ll", "", engine.Timeout), badRow("part.ll", longSymbol, engine.Failed), badRow("old.mir", "", engine.Incompatible)}
	for i := range 5 {
		row := badRow(fmt.Sprintf("pinned/%d.mir", i), "", engine.Skipped)
		problems = append(problems, row, on("gfx908", row))
	}
	golden(t, "problems", render(t, func(w io.Writer) error { return WriteProblems(w, problems, 3) }))
	if got := render(t, func(w io.Writer) error { return WriteProblems(w, problems[:1], 3) }); got != "" {
		t.Errorf("got %q for no problem", got)
	}
}

func TestCrowdedReportFitsAScreen(t *testing.T) {
	base, head := sampleRuns()
	base.Rows, head.Rows = nil, nil
	for _, target := range []string{"gfx906", "gfx908", "gfx90a", "gfx1100"} {
		for i := range int64(200) {
			file := fmt.Sprintf("library/algorithms/radix_sort_%03d.ll", i)
			before, after := kernel(file, longSymbol, 10, 24, 0, 0), kernel(file, longSymbol, 4, 64, i, 2)
			switch i % 10 {
			case 0:
				after = badRow(file, "", engine.Crashed)
				after.Reason = strings.Repeat("a long reason ", 30)
			case 1:
				before = badRow(file, "", engine.Timeout)
			case 2:
				before, after = after, before
			}
			base.Rows, head.Rows = append(base.Rows, on(target, before)), append(head.Rows, on(target, after))
		}
	}
	got := report(t, Table, mustCompare(t, base, head))
	golden(t, "compare-crowded.table", got)
	lines := strings.Split(strings.TrimSpace(got), "\n")
	if len(lines) > 43 {
		t.Errorf("%d lines", len(lines))
	}
	for _, line := range lines {
		if text.Width(line) > screenWidth {
			t.Errorf("too wide: %s", line)
		}
	}
}

func TestEmptyListsAreNotNull(t *testing.T) {
	wantText(t, report(t, JSON, mustCompare(t, runOf(), runOf())), `"regressions": []`, `"improvements": []`, `"shifts": []`, `"coverage": null`)
	wantText(t, render(t, func(w io.Writer) error { return WriteRuns(w, JSON, nil) }), "[]")
	wantText(t, render(t, func(w io.Writer) error { return WriteResults(w, JSON, runOf()) }), "[]")
	wantText(t, render(t, func(w io.Writer) error { return WriteOccupancy(w, JSON, gfx906(t), targets.Usage{}) }), `"limited_by": []`)
}

func hostileRuns() (base, head record.RunResults) {
	base, head = runOf(), runOf()
	for _, s := range []string{"\x1b[2J", "a\nFORGED", "\u202eb", "<img src=x>", "@everyone", "a|b", "[x](y)", "=1+1", "'-2", " padded ", `"q",;`} {
		failure := badRow(s, "other", engine.Failed)
		failure.Reason = s
		base.Rows = append(base.Rows, waves(s, s, 8), waves(s, "other", 8))
		head.Rows = append(head.Rows, waves(s, s, 4), failure)
	}
	label := "=\x1b<img @everyone\nFORGED"
	head.Name, head.Corpus, head.Engine.Command, head.Revision, head.Include = label, label, label, label, []string{label}
	return base, head
}

func TestHostileTextStaysText(t *testing.T) {
	base, head := hostileRuns()
	forbid := func(name, got string, parts ...string) {
		for _, part := range append(parts, "\x1b", "\u202e", "\nFORGED") {
			if strings.Contains(got, part) {
				t.Errorf("%s lets %q through:\n%s", name, part, got)
			}
		}
	}
	forbid("problems", render(t, func(w io.Writer) error { return WriteProblems(w, head.Rows, 99) }))
	for name, write := range renderers(t, base, head) {
		as := func(f Format) string { return render(t, func(w io.Writer) error { return write(w, f) }) }
		forbid(name, as(Table))
		forbid(name, as(Markdown), "<img", "@everyone", "a|b", "[x]")
		if !json.Valid([]byte(as(JSON))) {
			t.Errorf("%s: invalid JSON", name)
		}
		records, err := csv.NewReader(strings.NewReader(as(CSV))).ReadAll()
		if err != nil {
			t.Fatal(err)
		}
		for _, record := range records {
			for _, cell := range record {
				if strings.IndexAny(cell, "=+-@") == 0 {
					t.Errorf("%s: the cell %q is a formula", name, cell)
				}
			}
		}
	}
}

func TestParseFormat(t *testing.T) {
	for _, want := range formats {
		if got, err := ParseFormat(strings.ToUpper(string(want))); got != want || err != nil {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
	_, err := ParseFormat("xml")
	wantError(t, err, "table, csv, json or markdown")
}

func TestAcceptancesSelectByPrintedName(t *testing.T) {
	base, head := sampleRuns()
	c := mustCompare(t, base, head)
	for pattern, want := range map[string]int{
		"*": 6, "forward": 1, "fft.ll:*": 2, "blur": 0, "nothing~tlxo": 0, longSymbol: 4,
		"demo::detail::segmented_radix_sort_pass<*": 4, text.Function(longSymbol, 1000): 4,
		text.Function(longSymbol, 24): 4, text.Function(longSymbol, outlineName): 4, "sort/*:" + text.Function(longSymbol, 90): 4,
	} {
		got := slices.DeleteFunc(c.Outstanding(), func(a verdict.Acceptance) bool { return a.IsShift() || !MatchPrintedName(pattern, a.File, a.Function) })
		if len(got) != want {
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
