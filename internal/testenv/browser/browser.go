// Package browser drives a real Chromium in tests.
package browser

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

const stepTimeout = 2 * time.Minute

// Tab is a page on one site. Any step that fails ends the test.
type Tab struct {
	t    testing.TB
	ctx  context.Context
	site string

	mutex      sync.Mutex
	complaints []string
}

// Open starts the browser that BENCH_TEST_BROWSER names, or else the Chromium on PATH. Without
// one the test is skipped, unless BENCH_TEST_ALL_LLVM is set, as it is in CI. The site is
// http://127.0.0.1:PORT. The test fails if complaints are left at its end.
func Open(t testing.TB, site string) *Tab {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(find(t)), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("hide-scrollbars", true), chromedp.WindowSize(1280, 900))
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeTab := chromedp.NewContext(allocator)
	tab := &Tab{t: t, ctx: ctx, site: site}
	t.Cleanup(func() {
		closeTab()
		stop()
		for _, complaint := range tab.Complaints() {
			t.Error(complaint)
		}
	})
	if err := chromedp.Listen(ctx, tab.hear); err != nil {
		t.Fatalf("starting the browser: %v", err)
	}
	return tab
}

// ReportTo lets a subtest use the tab. Until it ends, it is the test that a step fails.
func (tab *Tab) ReportTo(t testing.TB) {
	parent := tab.t
	tab.t = t
	t.Cleanup(func() { tab.t = parent })
}

func find(t testing.TB) string {
	if named := os.Getenv("BENCH_TEST_BROWSER"); named != "" {
		return named
	}
	for _, name := range []string{"chromium", "chromium-browser"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	const missing = "there is no chromium on PATH, and BENCH_TEST_BROWSER names none"
	if os.Getenv("BENCH_TEST_ALL_LLVM") != "" {
		t.Fatal(missing)
	}
	t.Skip(missing)
	return ""
}

func (tab *Tab) hear(event any) {
	var complaint string
	switch e := event.(type) {
	case *runtime.EventConsoleAPICalled:
		complaint = fmt.Sprintf("the page called console.%s", e.Type)
	case *runtime.EventExceptionThrown:
		complaint = "the page threw: " + e.ExceptionDetails.Text
	case *log.EventEntryAdded:
		if e.Entry.Level == "error" || e.Entry.Level == "warning" {
			complaint = "the browser logged: " + e.Entry.Text + " " + e.Entry.URL
		}
	case *network.EventRequestWillBeSent:
		if !strings.HasPrefix(e.Request.URL, tab.site+"/") {
			complaint = "a request left the site: " + e.Request.URL
		}
	}
	if complaint != "" {
		tab.mutex.Lock()
		defer tab.mutex.Unlock()
		tab.complaints = append(tab.complaints, complaint)
	}
}

// Complaints returns, and forgets, what reached the console and which requests left the site.
func (tab *Tab) Complaints() (complaints []string) {
	tab.mutex.Lock()
	defer tab.mutex.Unlock()
	complaints, tab.complaints = tab.complaints, nil
	return complaints
}

func run[T any](tab *Tab, what string, step func(context.Context) (T, error)) T {
	tab.t.Helper()
	ctx, cancel := context.WithTimeout(tab.ctx, stepTimeout)
	defer cancel()
	value, err := step(ctx)
	if err != nil {
		tab.t.Fatalf("%s: %v", what, err)
	}
	return value
}

// Evaluate returns the value of a JavaScript expression.
func Evaluate[T any](tab *Tab, expression string) T {
	tab.t.Helper()
	return run(tab, expression, func(ctx context.Context) (T, error) { return chromedp.Run(ctx, chromedp.Evaluate[T](expression)) })
}

// load waits for the page that the steps lead to, which must be fine.
func (tab *Tab) load(what string, steps ...chromedp.Action[chromedp.Void]) {
	tab.t.Helper()
	response := run(tab, what, func(ctx context.Context) (*network.Response, error) { return chromedp.RunResponse(ctx, steps...) })
	if response != nil && response.Status != 200 {
		tab.t.Fatalf("%s: status %d at %s: %s", what, response.Status, response.URL, tab.Texts("main"))
	}
}

func (tab *Tab) do(what string, step chromedp.Action[chromedp.Void]) {
	tab.t.Helper()
	run(tab, what, func(ctx context.Context) (chromedp.Void, error) { return chromedp.Run(ctx, step) })
}

// Go opens a path of the site.
func (tab *Tab) Go(path string) {
	tab.t.Helper()
	tab.load(path, chromedp.Navigate(tab.site+path))
}

// Path is the path and query of the page that is shown.
func (tab *Tab) Path() string { return Evaluate[string](tab, `location.pathname + location.search`) }

// Texts returns the text of each element that a CSS selector matches.
func (tab *Tab) Texts(selector string) []string {
	tab.t.Helper()
	return Evaluate[[]string](tab, fmt.Sprintf(`[...document.querySelectorAll(%q)].map(e => e.textContent.trim())`, selector))
}

// find returns the first element that a selector matches and whose text starts so.
func (tab *Tab) find(selector, text string) chromedp.JSPath {
	tab.t.Helper()
	i := slices.IndexFunc(tab.Texts(selector), func(found string) bool { return strings.HasPrefix(found, text) })
	if i < 0 {
		tab.t.Fatalf("%s has no %s %q, only %q", tab.Path(), selector, text, tab.Texts(selector))
	}
	return chromedp.JSPath(fmt.Sprintf(`document.querySelectorAll(%q)[%d]`, selector, i))
}

// Click clicks an element that leaves the page where it is.
func (tab *Tab) Click(selector string) {
	tab.t.Helper()
	tab.do(selector, chromedp.Click(tab.find(selector, "")))
}

// Follow clicks the first element whose text starts so, and waits for the next page.
func (tab *Tab) Follow(selector, text string) {
	tab.t.Helper()
	tab.load(cmp.Or(text, selector), chromedp.Click(tab.find(selector, text)))
}

// Press sends keys to whatever has the focus.
func (tab *Tab) Press(keys string) {
	tab.t.Helper()
	tab.do(keys, chromedp.KeyEvent(keys))
}

// Enter types into a field, presses Enter, and waits for the next page.
func (tab *Tab) Enter(selector, text string) {
	tab.t.Helper()
	tab.load(text, chromedp.SendKeys(tab.find(selector, ""), text+"\r"))
}

// Screen sets the window's size and whether the user prefers dark colours.
func (tab *Tab) Screen(width, height int64, dark bool) {
	tab.t.Helper()
	tab.do("resizing", chromedp.EmulateViewport(width, height))
	scheme := &emulation.MediaFeature{Name: "prefers-color-scheme", Value: "light"}
	if dark {
		scheme.Value = "dark"
	}
	run(tab, "setting colours", func(ctx context.Context) (any, error) {
		return chromedp.Call(ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{scheme}})
	})
}

// Scripts says whether pages may run their own.
func (tab *Tab) Scripts(allowed bool) {
	tab.t.Helper()
	run(tab, "switching scripts", func(ctx context.Context) (any, error) {
		return chromedp.Call(ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: !allowed})
	})
}

// Screenshot returns the whole page as a PNG.
func (tab *Tab) Screenshot() []byte {
	tab.t.Helper()
	return run(tab, "taking a screenshot", func(ctx context.Context) ([]byte, error) { return chromedp.Run(ctx, chromedp.FullScreenshot(100)) })
}
