package web

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/occubench/occubench/internal/testenv/browser"
)

// TestInBrowser uses one browser for everything, since starting it is most of the cost.
func TestInBrowser(t *testing.T) {
	db, _ := story(t)
	u := user{t, browser.Open(t, serve(t, db).root)}
	u.Screen(1280, 900, false)
	u.Scripts(false)
	u.tracesALostWave()
	u.sortsAndFilters()
	u.choosesRuns()
	u.Scripts(true)
	u.searches()
	u.followsHostileNames()
	u.isProtectedByThePolicy()
	u.fitsAPhone()
	u.doesTheDailyTasks(db)
}

type user struct {
	t *testing.T
	*browser.Tab
}

// sees checks the start of the first texts that a selector matches.
func (u user) sees(selector string, want ...string) {
	u.t.Helper()
	got := u.Texts(selector)
	if len(got) < len(want) || !slices.EqualFunc(got[:len(want)], want, strings.HasPrefix) {
		u.t.Fatalf("%s: %s is %.200q, want %q", u.Path(), selector, got[:min(len(got), len(want)+1)], want)
	}
}

func (u user) isAt(want string) {
	u.t.Helper()
	if got := u.Path(); got != want {
		u.t.Fatalf("at %s, want %s", got, want)
	}
}

const gemm = "void blas::gemm<float>(float*, int)"

func (u user) tracesALostWave() {
	u.Go("/")
	u.Follow(".line h2 a", "main")
	u.Follow(".choices a", "gfx90a")
	u.Follow(".choices a", "vgprs")
	u.sees("#points .tag", "does not build")
	u.Follow(`.wide a[href^="/compare"] circle`, "r2")
	u.isAt("/compare/1/2?metric=vgprs&target=gfx90a")
	u.sees("h1", "Verdict: mixed")
	u.Follow("#functions a", gemm)
	u.sees("#steps .chosen td", "r2", "2025-01-02", "8→7", "64→72")
	u.sees("#why h2", "From r1 to r2")
	u.Follow(".bar nav a", "Regressions")
	u.Follow(".choices a", "closed")
	u.sees(".regressions .function", "fft")
}

func (u user) sortsAndFilters() {
	u.Go("/compare/1/2")
	u.Follow("#functions th a", "vgprs")
	u.sees("#functions .function", "filler230", "filler229")
	u.Follow(".pager a", "next")
	u.sees(".pager span", "101–200 of 233")
	u.Follow("#functions th a", "vgprs")
	u.sees("#functions .function", "scan", "filler001")
	u.Enter("#filter", "filler21")
	u.isAt("/compare/1/2?sort=vgprs&q=filler21")
	u.sees("#changes header .muted", "10 of 233")
}

func (u user) choosesRuns() {
	u.Follow(".bar nav a", "Compare")
	u.Click(`[name=base][value="id:2"]`)
	u.Click(`[name=head][value="id:4"]`)
	u.Follow("button", "Compare the chosen")
	u.isAt("/compare/2/4")
	u.sees("#functions .reason", "crashed→ok")
}

func (u user) searches() {
	u.Go("/runs")
	u.Press("/")
	u.sees("#search:focus", "")
	u.Go("/runs")
	u.Enter("#search", "blas::gemm")
	u.Follow("#functions a", "gfx90a")
	u.sees("h1", gemm)
	u.Enter("#search", "c0ffee03")
	u.Follow(".runs a", "3")
	u.sees(".log span", "GCNSchedStrategy.cpp:12", "ninja")
}

func (u user) followsHostileNames() {
	u.Go("/")
	u.Follow(".line h2 a", hostileLine.Series)
	u.Follow("#points a", "compare")
	u.sees("#functions .reason", "ok→failed "+hostile)
	u.Follow("#functions a", `"'><script>`)
	u.sees("h1", hostile)
	u.sees(".place code", "../"+hostile+`\n\xff.ll`)
	u.sees("#steps .chosen .bad", "5→4")
	u.Go(at("/search", "q", hostile).String())
	u.sees("h1 span", hostile)
	u.Follow("#functions a", "gfx90a")
	u.sees("h1", hostile)
}

// isProtectedByThePolicy also shows that the tab hears what goes wrong.
func (u user) isProtectedByThePolicy() {
	for _, complaint := range u.Complaints() {
		u.t.Error(complaint)
	}
	ran := browser.Evaluate[bool](u.Tab, `document.body.append(Object.assign(document.createElement("script"), {text: "window.ran = true"})), !!window.ran`)
	u.Go("/runs")
	if complaints := u.Complaints(); ran || len(complaints) != 1 || !strings.Contains(complaints[0], "Content Security Policy") {
		u.t.Errorf("an inline script ran: %v; the browser said %q", ran, complaints)
	}
}

// keepScreenshot does so if BENCH_TEST_SCREENSHOTS names a folder.
func (u user) keepScreenshot(name string) {
	if dir := os.Getenv("BENCH_TEST_SCREENSHOTS"); dir != "" {
		must(u.t, os.WriteFile(filepath.Join(dir, name+".png"), u.Screenshot(), 0o644))
	}
}

func (u user) fitsAPhone() {
	u.Screen(400, 900, true)
	for i, path := range storyPages {
		u.Go(path)
		if width := browser.Evaluate[int](u.Tab, `document.documentElement.scrollWidth`); width > 400 {
			u.t.Errorf("%s is %d pixels wide", path, width)
		}
		if foreign := u.Texts("main script, main img"); len(foreign) > 0 {
			u.t.Errorf("%s has names that became elements: %q", path, foreign)
		}
		u.keepScreenshot(fmt.Sprintf("phone-%02d", i))
	}
}
