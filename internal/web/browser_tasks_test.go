package web

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/occubench/occubench/internal/review"
	"github.com/occubench/occubench/internal/testenv/browser"
	"github.com/occubench/occubench/store"
)

// doesTheDailyTasks follows the ways from a chart or a list to the runs that matter, each in a test of its own.
func (u user) doesTheDailyTasks(db *store.Store) {
	const scrollBar = 15 // which this browser hides
	u.Screen(1200-scrollBar, 900, false)
	ids := troubledNights(u.t, db)
	for _, task := range []struct {
		name string
		do   func(user)
	}{
		{"a broken night is marked", func(u user) { u.seesBrokenNights(ids) }},
		{"a pull request has the verdict of compare", func(u user) { u.judgesAPullRequest(db, ids) }},
		{"a pull request's functions are links", func(u user) { u.opensAPullRequestsFunction(ids) }},
		{"a loss leads to the last good night", func(u user) { u.followsALossOverAGap(ids) }},
		{"the worst regression is found", user.findsTheWorstRegression},
		{"a function opens at its worst step", user.opensAFunction},
		{"revisions are compared", func(u user) { u.typesRevisions(db, ids) }},
		{"an imported run has no inputs", user.seesNoInputs},
		{"search outlasts headroom", func(u user) { u.searchesAfterHeadroom(searchedRun(u.t, db)) }},
		{"built code", func(u user) { u.followsAnEdit(builtRuns(u.t, db)) }},
		{"wide tables fit", func(u user) { u.reachesEveryColumn(wideRuns(u.t, db)) }},
		{"each dot leads to its night", func(u user) { u.clicksDots(manyNights(u.t, db)) }},
	} {
		u.t.Run(task.name, func(t *testing.T) {
			u.ReportTo(t)
			task.do(user{t, u.Tab})
		})
	}
}

// seesOnly checks the start of every text that a selector matches.
func (u user) seesOnly(selector string, want ...string) {
	u.t.Helper()
	if got := u.Texts(selector); !slices.EqualFunc(got, want, strings.HasPrefix) {
		u.t.Fatalf("%s: %s is %.200q, want only %q", u.Path(), selector, got, want)
	}
}

func (u user) reads(selector, part string) {
	u.t.Helper()
	if got := strings.Join(u.Texts(selector), "\n"); !strings.Contains(got, part) {
		u.t.Fatalf("%s: %s lacks %q:\n%.2000s", u.Path(), selector, part, got)
	}
}

const troubledCard = `.line:has(h2 a[href*="series=troubled"])`

func (u user) seesBrokenNights(ids troubled) {
	u.Go("/")
	u.keepScreenshot("overview")
	u.seesOnly(troubledCard+" .nights > span", "t6 does not build", "t4 broken: 124 of 128 functions fail on gfx90a, gfx942:xnack-")
	chart := troubledCard + " .charts:nth-of-type(1) figure:first-child"
	u.seesOnly(chart+" .band", "t4, 2025-01-04: broken: 62 of 64", "t6, 2025-01-06: does not build")
	u.Follow(chart+" figcaption a", "mean occupancy")
	u.keepScreenshot("broken-night")
	u.seesOnly("#points .tag", "does not build", "broken: 62 of 64 functions fail")
	if dots := u.Texts(".wide circle"); len(dots) != 5 || slices.ContainsFunc(dots, func(title string) bool { return strings.HasPrefix(title, "t4") }) {
		u.t.Errorf("the dots are %q", dots)
	}
	u.Follow(".wide .band", "t4")
	u.isAt(runAddress(ids.night[4]).String())
}

func (u user) judgesAPullRequest(db *store.Store, ids troubled) {
	pairs, err := review.Find(u.t.Context(), db, []string{id(ids.pullRequest)})
	must(u.t, err)
	want, err := review.Report(u.t.Context(), db, pairs, judging, false).View()
	must(u.t, err)
	u.Go(runAddress(ids.pullRequest).String())
	u.Follow(".title a", "Compare with its baseline")
	u.isAt(comparisonAddress(ids.night[7], ids.pullRequest).String())
	u.sees("h1", "Verdict: improved")
	u.sees(".verdict :is(h1, h1 + p)", want.Verdict, want.Grounds)
}

func (u user) opensAPullRequestsFunction(ids troubled) {
	u.Go(runAddress(ids.pullRequest).String())
	u.Follow("#functions a", "mild")
	u.sees("#why h2", "From t7 to t8")
	u.sees("#steps tbody .name a", "t2", "t1")

	// A run that has no baseline has pages for its functions too.
	u.Go("/runs/7")
	u.Follow("#functions a", "experiment")
	u.keepScreenshot("lone-function")
	u.sees("#why h2", "In r7")
}

func (u user) followsALossOverAGap(ids troubled) {
	for _, c := range []struct {
		name, revision string
		before, back   int // the night before its return, and that of it
		heading        string
	}{{"returner", "t5", 4, 5, "From t3 to t5"}, {"ghost", "t7", 5, 7, "From t3 to t7"}} {
		u.Go(comparisonAddress(ids.night[c.before], ids.night[c.back]).With("q", c.name))
		u.Follow("#functions a", c.name)
		u.sees("#why h2", c.heading)
		u.Go(at("/regressions", "q", c.name).in(troubledLine).String())
		u.Follow(".regressions .function a", c.name)
		u.sees("#why h2", c.heading)
		// With one run drawn, the last good night lies before the window.
		u.Go(functionAddress(plainTarget, "b.ll", c.name).in(troubledLine).With("last", "1"))
		u.Follow("#steps a", "explain")
		u.sees("#why h2", c.heading)
		u.Follow(`[aria-label="Runs shown"] a`, "all")
		u.Follow(`.charts a[href^="/function"] circle`, c.revision)
		u.sees("#why h2", c.heading)
	}
}

func (u user) findsTheWorstRegression() {
	u.Go(at("/regressions").in(troubledLine).String())
	u.Follow("[aria-label=Order] a", "worst")
	u.keepScreenshot("worst-first")
	u.seesOnly(".regressions .function", "severe", "returner", "returner", "ghost", "ghost", "mild", "mild")
	u.Follow("[aria-label=Target] a", featuredTarget)
	u.Follow("[aria-label=Metric] a", "occupancy")
	u.Enter("#filter", "b.ll")
	u.Go(u.Path())
	u.seesOnly(".regressions .function", "returner", "ghost")
	u.seesOnly("main [aria-current]", "open 2", featuredTarget, "worst", "occupancy")

	u.Go(at("/regressions", "state", anyState).in(troubledLine).String())
	u.keepScreenshot("folded")
	u.seesOnly(".regressions .function", "ghost", "ghost", "returner", "returner", "severe", "mild", "mild")
	u.seesOnly(".folded a", "124 new failures")
	u.Follow(".folded a", "124")
	u.sees(".pager span", "1–100 of 124")
}

func (u user) opensAFunction() {
	u.Go("/search?q=severe")
	u.Follow("#functions a", "severe")
	u.keepScreenshot("function")
	u.sees("[aria-label=Target] [aria-current]", featuredTarget)
	u.sees("#why h2", "From t1 to t2")
	u.Follow("[aria-label=Target] a", plainTarget)
	u.sees("#why h2", "From t5 to t7")

	// A step that the reader chose stays chosen.
	u.Follow("#steps a", "explain")
	u.Follow("[aria-label=Target] a", featuredTarget)
	u.sees(".place code", "a.ll", featuredTarget)
	u.sees("#why h2", "From t5 to t7")
}

func (u user) typesRevisions(db *store.Store, ids troubled) {
	compare := func(base, head string) {
		u.Go("/compare")
		u.Click("#base")
		u.Press(base)
		u.Enter("#head", head)
	}
	compare("t1", "t5")
	u.isAt(comparisonAddress(ids.night[1], ids.night[5]).String())
	compare("c0ffee01", "C0FFEE04")
	u.isAt("/compare/1/4")

	// The same revisions on another corpus leave a choice.
	var other [2]int64
	for i := range other {
		run := night(troubledLine, i+1, plainTarget)
		run.Series, run.Corpus, run.Name, run.Revision = "", "other", "", fmt.Sprint("t", i+1)
		other[i] = add(u.t, db, run, row(plainTarget, "o.ll", "o", 8, 8))
	}
	compare("t1", "t2")
	u.Follow("#matches a", "in no series, corpus other")
	u.isAt(comparisonAddress(other[0], other[1]).String())
}

func (u user) seesNoInputs() {
	u.Go("/runs/2")
	u.Follow(".title a", "Headroom")
	u.keepScreenshot("headroom-imported")
	u.seesOnly(".alert", "This run was imported, so it has no inputs")
	u.seesOnly("main code, main pre")
}

func (u user) searchesAfterHeadroom(run int64) {
	for _, name := range []string{"roomy", "crowded"} {
		u.Go("/runs")
		u.Enter("#search", name)
		u.seesOnly("#functions td", name, name+".ll", fmt.Sprint("run ", run), "gfx906")
	}
	u.Go(runAddress(run).String() + "/headroom")
	u.seesOnly(".alert")
}

func (u user) followsAnEdit(base, head int64) {
	const file = "attention_forward(warps=4,stages=2,tile=128x128x64,types=f16)"
	u.Go(at("/series").in(builtLine).String())
	u.keepScreenshot("built-series")
	u.sees("#points tr:has(.step) .rest", editSubject)
	u.Follow(`.wide a[href^="/compare"] circle`, "ed171")
	u.keepScreenshot("built-comparison")
	u.seesOnly("#functions .file", file)
	u.reads(".card", "Broken limits")
	u.reads(".card", "occupancy at least 4")
	u.reads("details td", "(w4,s2,128x128x64,f16)")
	u.Follow("#functions a", "attention_forward")
	u.keepScreenshot("built-function")
	u.sees("#steps .chosen td", "ed171ed171ed edited"+editSubject)
	u.Go(at("/regressions").in(builtLine).String())
	u.sees(".regressions .file", file)
	u.Go(runAddress(head).String())
	u.keepScreenshot("built-run")
	u.Follow(".title a", "Headroom")
	u.keepScreenshot("built-headroom")
	u.sees(".alert", "This run is of built code, which has no inputs")
	u.fitsTheWindow(comparisonAddress(base, head).String())
}

// fitsTheWindow checks that no cell of a page is beyond the window's edge, or hidden by what holds it.
func (u user) fitsTheWindow(path string) {
	u.t.Helper()
	u.Go(path)
	cut := browser.Evaluate[[]string](u.Tab, `[...document.querySelectorAll("th, td")]
		.filter(cell => cell.getBoundingClientRect().right > cell.closest(".card").getBoundingClientRect().right)
		.map(cell => cell.textContent)`)
	if len(cut) > 0 {
		u.t.Errorf("%s cuts off %.30q", path, cut[:min(len(cut), 8)])
	}
	if width := browser.Evaluate[int](u.Tab, `document.documentElement.scrollWidth - innerWidth`); width > 0 {
		u.t.Errorf("%s is %d pixels too wide", path, width)
	}
}

func (u user) reachesEveryColumn(base, head int64) {
	for i, path := range []string{
		"/", "/runs", runAddress(head).String(), runAddress(head).String() + "/headroom?prospect=unsearched", comparisonAddress(base, head).String(),
		functionAddress(plainTarget, wideFile, wideName).in(wideLine).String(), "/regressions?state=all&sort=worst", at("/series").in(wideLine).String(), "/search?q=rocprim",
	} {
		u.fitsTheWindow(path)
		u.keepScreenshot(fmt.Sprint("wide-", i))
	}
}

func (u user) clicksDots(ids map[string]int64) {
	page := at("/series", "metric", "vgprs", "last", "200").in(longLine).String()
	u.Go(page)
	u.keepScreenshot("200-nights")
	// The browser says what a click on the middle of each dot, or near its rim, would reach.
	var dots []struct {
		Title   string
		Reached []string
	}
	must(u.t, json.Unmarshal([]byte(browser.Evaluate[string](u.Tab, `JSON.stringify([...document.querySelectorAll('.wide a[href^="/compare"] circle')].map(dot => {
		const centre = new DOMPoint(dot.cx.baseVal.value, dot.cy.baseVal.value).matrixTransform(dot.getScreenCTM());
		const rim = dot.r.baseVal.value * 0.6;
		const reach = dx => document.elementFromPoint(centre.x + dx, centre.y).closest("a")?.getAttribute("href") ?? "";
		return {title: dot.textContent, reached: [0, -rim, rim].map(reach)};
	}))`)), &dots))
	if len(dots) < 150 {
		u.t.Fatalf("there are only %d steps", len(dots))
	}
	stepTo := func(title string) string {
		revision, _, _ := strings.Cut(title, ",")
		return comparisonAddress(ids[revision]-1, ids[revision]).With("metric", "vgprs", "target", plainTarget)
	}
	for _, dot := range dots {
		if slices.ContainsFunc(dot.Reached, func(link string) bool { return link != stepTo(dot.Title) }) {
			u.t.Errorf("the dot of %s leads to %q", dot.Title, dot.Reached)
		}
	}
	middle := dots[len(dots)/2].Title
	u.Follow(".wide circle", middle)
	u.isAt(stepTo(middle))
}
