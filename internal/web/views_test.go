package web

import (
	"fmt"
	"net/http"
	"slices"
	"testing"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/history"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/testenv/testdb"
	"github.com/occubench/occubench/internal/verdict"
	"github.com/occubench/occubench/reports"
)

type listing struct {
	Paging    struct{ Total int }
	Functions []struct{ Function string }
	Runs      []struct{ ID int64 }
}

func TestListsAreFilteredSortedAndPaged(t *testing.T) {
	db, _ := story(t)
	s := serve(t, db)
	for _, c := range []struct {
		path  string
		total int
		first []string
	}{
		{"/compare/1/2", fillers + 3, []string{"fft", mangled, "scan", "filler001"}},
		{"/compare/1/2?show=regression", 2, []string{"fft", mangled}},
		{"/compare/1/2?show=improvement", 1, []string{"scan"}},
		{"/compare/1/2?metric=status", 1, []string{"fft"}},
		{"/compare/1/2?metric=occupancy&sort=-occupancy", 2, []string{"scan", mangled}},
		{"/compare/1/2?sort=occupancy", fillers + 3, []string{mangled, "scan", "fft"}},
		{"/compare/1/2?sort=-vgprs&page=2", fillers + 3, []string{"filler130", "filler129"}},
		{"/compare/1/2?target=gfx906", 0, nil},
		{"/compare/1/2?q=BLAS::gemm<float>", 1, []string{mangled}},
		{"/runs/2?status=crashed", 1, []string{"fft"}},
		{"/runs/2?sort=vgprs&target=gfx90a", fillers + 3, []string{"filler001"}},
		{"/runs/2?q=fill.ll+r22", 10, []string{"filler220"}},
		{"/search?q=gemm<float>(float*,+int)", 1, []string{mangled}},
		{at("/search", "q", reports.ShortenFunction(mangled, 12)).String(), 1, []string{mangled}},
		{"/search?q=scan.ll", 1, []string{"scan"}},
		{"/search?q=experiment", 1, []string{"experiment"}},
		{"/search?q=filler&page=3", fillers, []string{"filler201"}},
	} {
		got := twin[listing](s, c.path)
		var names []string
		for _, f := range got.Functions[:min(len(got.Functions), len(c.first))] {
			names = append(names, f.Function)
		}
		if got.Paging.Total != c.total || !slices.Equal(names, c.first) || len(got.Functions) > pageSize {
			t.Errorf("%s: %d in all, starting with %q; want %d and %q", c.path, got.Paging.Total, names, c.total, c.first)
		}
	}
	for path, want := range map[string]string{
		"/search?q=C0FFEE02": "[{2}]", "/search?q=scheduler+part": "[{4} {3} {2} {1}]", "/search?q=night-7": "[{7}]", "/runs?before=3": "[{2} {1}]",
	} {
		if got := fmt.Sprint(twin[listing](s, path).Runs); got != want {
			t.Errorf("%s lists the runs %s, want %s", path, got, want)
		}
	}
}

func TestFunctionStepsOverARevisionThatDoesNotBuild(t *testing.T) {
	db, _ := story(t)
	got := twin[struct {
		History struct {
			Steps []struct {
				Run    int
				Base   int `json:"base_run"`
				Status string
			}
		}
	}](serve(t, db), functionAddress("gfx90a", "fft.ll", "fft").and("series", "main").String())
	if steps := fmt.Sprint(got.History.Steps); steps != "[{4 2 ok} {2 1 crashed} {1 0 ok}]" {
		t.Errorf("the steps are %s", steps)
	}
}

func TestAFailingFunctionShowsNoPresentValue(t *testing.T) {
	db, _ := story(t)
	serve(t, db).expect(functionAddress("gfx90a", "z.ll", "z").in(hostileLine).String(), http.StatusOK, "<b>failed</b>")
}

func TestAcceptanceChangesACachedVerdict(t *testing.T) {
	db, _ := testdb.Open(t)
	add(t, db, night(mainLine, 1, "gfx90a"), row("gfx90a", "a.ll", "a", 8, 64))
	add(t, db, night(mainLine, 2, "gfx90a"), row("gfx90a", "a.ll", "a", 7, 72))
	add(t, db, night(mainLine, 3, "gfx90a"), row("gfx90a", "b.ll", "b", 7, 72))
	must(t, history.CatchUp(t.Context(), db, mainLine))
	s := serve(t, db)
	s.expect("/compare/1/2", http.StatusOK, "Verdict: regressed")
	must(t, db.Accept(t.Context(), []verdict.Acceptance{{
		Target: "gfx90a", File: "a.ll", Function: "a", Metric: "occupancy", Base: 8, Head: 7, Reason: "worth a wave", Author: "a tester",
		BaseRun: &record.Run{ID: 1}, HeadRun: &record.Run{ID: 2},
	}}))
	s.expect("/compare/1/2?show=accepted", http.StatusOK, "Verdict: unchanged", "worth a wave", "8→7")
	s.expect("/compare?head=night-2&format=json", http.StatusOK, `"verdict": "unchanged"`)
	s.expect("/compare/2/3", http.StatusOK, "No verdict", "nothing could be compared")
}

func TestRegressionsAreCountedBeyondTheirPage(t *testing.T) {
	db, _ := testdb.Open(t)
	for n := 1; n <= 2; n++ {
		var rows []record.Row
		for i := range pageSize + 20 {
			rows = append(rows, row("gfx90a", "a.ll", fmt.Sprint("f", i), int64(9-n), 64))
		}
		add(t, db, night(mainLine, n, "gfx90a"), rows...)
	}
	must(t, history.CatchUp(t.Context(), db, mainLine))
	s := serve(t, db)
	for _, path := range []string{"/", "/regressions", "/regressions?page=2"} {
		s.expect(path, http.StatusOK, ">120 regressions</a>")
	}
	s.expect("/regressions?page=2", http.StatusOK, "101–120 of 120")
}

func TestTheTwinListsTheFailuresThatThePageFolds(t *testing.T) {
	db, _ := testdb.Open(t)
	for n := 1; n <= 2; n++ {
		var rows []record.Row
		for i := range foldFrom {
			rows = append(rows, row("gfx90a", "a.ll", fmt.Sprint("f", i), 8, 64))
			if n == 2 {
				rows[i].Function = engine.Function{Name: rows[i].Name, Status: engine.Crashed}
			}
		}
		add(t, db, night(mainLine, n, "gfx90a"), rows...)
	}
	must(t, history.CatchUp(t.Context(), db, mainLine))
	s := serve(t, db)
	for _, path := range []string{"/", "/regressions"} {
		s.expect(path, http.StatusOK, "6 new failures", "6 open</td>")
		s.expect(twinOf(path), http.StatusOK, `"f0"`, `"f5"`)
	}
}

func TestCeilingsAreMarked(t *testing.T) {
	db, _ := testdb.Open(t)
	for n := 1; n <= 2; n++ {
		r := row("gfx90a", "k.ll", "k", int64(8/n), 64)
		r.Values.SetMark(engine.OccupancyIsCeiling, true)
		add(t, db, night(mainLine, n, "gfx90a"), r)
	}
	must(t, history.CatchUp(t.Context(), db, mainLine))
	s := serve(t, db)
	s.expect("/regressions", http.StatusOK, "≤8→≤4", "only a ceiling")
	s.expect(twinOf("/regressions"), http.StatusOK, `"ceiling"`)
	function := functionAddress("gfx90a", "k.ll", "k").in(mainLine).String()
	s.expect(function, http.StatusOK, "2025-01-02: ≤4")
	s.expect(twinOf(function), http.StatusOK, `"present_bound": "ceiling"`)
}

func TestARevisionThatLooksLikeAnIDIsNotGuessed(t *testing.T) {
	db, _ := testdb.Open(t)
	for n, revision := range []string{"2", "1", "abcd01abcd01", "abcd02abcd02"} {
		run := night(mainLine, n+1, "gfx90a")
		run.Revision = revision
		add(t, db, run, row("gfx90a", "a.ll", "a", 8, 64))
	}
	must(t, history.CatchUp(t.Context(), db, mainLine))
	s := serve(t, db)
	s.expect("/compare?base=1&head=2", http.StatusBadRequest, "write id:2 or revision:2")
	s.expect("/compare?base=revision:2&head=abcd02", http.StatusOK, `href="/compare/4/1">swap`)
	s.expect("/compare?head=abcd02", http.StatusOK, `href="/compare/4/3">swap`)
	s.expect("/compare?head=abcd", http.StatusBadRequest, "More than one commit")
	s.expect("/compare?head=revision:", http.StatusNotFound, "No run has the revision")
}
