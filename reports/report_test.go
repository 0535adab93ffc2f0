package reports

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/verdict"
)

func printReport(t testing.TB, f Format, r Report) string {
	t.Helper()
	return render(t, func(w io.Writer) error { return WriteReport(w, f, r, false) })
}

func corpusComparison(t testing.TB, corpus string, before, after int64) *verdict.Comparison {
	base, head := runOf(waves("a.ll", "f", before)), runOf(waves("a.ll", "f", after))
	base.Corpus, head.Corpus = corpus, corpus
	return mustCompare(t, base, head)
}

func TestReportVerdict(t *testing.T) {
	same, worse, better := corpusComparison(t, "same", 8, 8), corpusComparison(t, "worse", 8, 4), corpusComparison(t, "better", 4, 8)
	empty, missing := mustCompare(t, runOf(), runOf()), errors.New("there is no baseline")
	for name, test := range map[string]struct {
		report  Report
		want    verdict.Verdict
		printed string
	}{
		"nothing":              {Report{}, verdict.None, "nothing was compared"},
		"no baseline":          {Report{Problem: missing}, verdict.None, "there is no baseline"},
		"one corpus missing":   {Report{Comparisons: []*verdict.Comparison{better}, Problem: missing}, verdict.None, "there is no baseline"},
		"one corpus is empty":  {Report{Comparisons: []*verdict.Comparison{same, empty}}, verdict.None, "nothing could be compared"},
		"a loss beside a gap":  {Report{Comparisons: []*verdict.Comparison{worse}, Problem: missing}, verdict.Regressed, "there is no baseline"},
		"a loss beside a gain": {Report{Comparisons: []*verdict.Comparison{better, worse}}, verdict.Mixed, "worse"},
		"a violation":          {Report{Comparisons: []*verdict.Comparison{same}, Violations: []record.Violation{{Rule: "exec-mask"}}}, verdict.Regressed, "exec-mask"},
		"a rule not checked":   {Report{Comparisons: []*verdict.Comparison{same}, NotChecked: []string{"determinism needs llc"}}, verdict.Unchanged, "determinism needs llc"},
	} {
		t.Run(name, func(t *testing.T) {
			r := test.report
			if r.Verdict() != test.want || (r.Err() != nil) != (test.want == verdict.None) || r.regressed() != (test.want == verdict.Regressed || test.want == verdict.Mixed) {
				t.Errorf("got %q, %v, %v", r.Verdict(), r.Err(), r.regressed())
			}
			for _, f := range []Format{Table, JSON, Markdown, HTML} {
				wantText(t, printReport(t, f, r), test.printed, string(test.want))
			}
		})
	}
}

func TestSeveralCorporaAreMerged(t *testing.T) {
	r := Report{Comparisons: []*verdict.Comparison{corpusComparison(t, "one", 4, 8), corpusComparison(t, "two", 8, 4)}}
	var got struct {
		Verdict                                    string
		Compared                                   int
		Regressions, Improvements, Shifts, Corpora []struct{ Corpus string }
	}
	if err := json.Unmarshal([]byte(printReport(t, JSON, r)), &got); err != nil {
		t.Fatal(err)
	}
	if want := "{mixed 2 [{two}] [{one}] [{one} {two}] [{one} {two}]}"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
	wantText(t, printReport(t, CSV, r), "reason,corpus\n", "8,4,regression,,two\n")
	wantText(t, printReport(t, Markdown, r), "Worst regressions (1) in `two`", "Corpus one: Compared: 1 ")
	wantText(t, printReport(t, Table, r), "Verdict: mixed", "Corpus two: Verdict: regressed")
}

func TestWorstPrefersDistinctFilesAndFunctions(t *testing.T) {
	head := rows{waves("a.ll", "f", 1), on("gfx908", waves("a.ll", "f", 1)), waves("a.ll", "g", 2), waves("b.ll", "h", 7), waves("c.ll", "same", 8)}
	base := slices.Clone(head)
	for i := range base {
		base[i].Values.Set(engine.Occupancy, 8)
	}
	c := mustCompare(t, runOf(base...), runOf(head...))
	for n, want := range map[int]string{0: "", 2: "fh", 3: "fgh", 9: "ffgh"} {
		got := ""
		for _, p := range c.Worst(n) {
			got += p.Head.Name
		}
		if got != want {
			t.Errorf("Worst(%d) gives %q, want %q", n, got, want)
		}
	}
}

func TestRegistersAreShownBesideALostWave(t *testing.T) {
	f := func(waves, vgprs, sgprs int64) record.RunResults {
		return runOf(okRow("a.ll", "f", numbers{engine.Occupancy: waves, engine.VGPRs: vgprs, engine.SGPRs: sgprs}))
	}
	wantText(t, report(t, Markdown, mustCompare(t, f(4, 64, 20), f(3, 65, 30))), "| **4→3** | 64→65 |\n")
	wantText(t, strings.Join(strings.Fields(report(t, Table, mustCompare(t, f(10, 20, 80), f(8, 20, 96)))), " "), "f 10→8 80→96")
}

func TestMarkdownKeepsToItsLimit(t *testing.T) {
	const regressions, command = 50_000, "bench diff kernels --base old --head new"
	base, head := files(regressions, numbers{engine.Occupancy: 8}), files(regressions, numbers{engine.Occupancy: 4})
	for i := range 2000 {
		base[i].Name = strings.Repeat("@é", 100)
		head[i].Name = base[i].Name
	}
	r := alone(mustCompare(t, runOf(base...), runOf(head...)))
	r.Reproduce, r.Examples = []string{command}, []Example{{Function: "k", Diff: strings.Repeat("+"+strings.Repeat("é", 500)+"\n", 500)}}
	leftOut := regexp.MustCompile(`_(\d+) more left out`)
	for _, limit := range []int{1 << 20, 65_536, 20_000, 3000, 400, 100, 10, 0} {
		got := r.Markdown(limit)
		if len(got) > limit || !utf8.ValidString(got) || strings.Count(got, "<details>") != strings.Count(got, "</details>") || strings.Count(got, "```")%2 != 0 {
			t.Errorf("limit %d gives %d bytes, or is cut badly:\n%.2000s", limit, len(got), got)
		}
		if limit >= 400 {
			wantText(t, got, "Verdict: regressed", "Compared: 50000", command, "left out")
		}
		if limit >= 3000 {
			_, list, _ := strings.Cut(got, "Worst regressions")
			if n, _ := strconv.Atoi(leftOut.FindStringSubmatch(list)[1]); n+strings.Count(list, "**8→4** |\n") != regressions {
				t.Errorf("limit %d: the rows and the %d left out do not add up", limit, n)
			}
		}
	}
}

func TestParseReportFormat(t *testing.T) {
	if got, err := ParseReportFormat("HTML"); got != HTML || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	_, err := ParseFormat("html")
	wantError(t, err, "unknown format")
	_, err = ParseReportFormat("xml")
	wantError(t, err, "or html")
}
