package web

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/history"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/testenv/testdb"
	"github.com/occubench/occubench/internal/verdict"
	"github.com/occubench/occubench/store"
)

func TestMain(m *testing.M) { os.Exit(testdb.Run(m)) }

// judging has a limit for the corpus of built code alone.
var judging = verdict.Options{MinCoverage: 0.9, Limits: []verdict.Limit{{Corpus: builtLine.Corpus, Metric: engine.Occupancy, Min: new(int64(4))}}}

// site is a running server.
type site struct {
	t    testing.TB
	root string // without a slash at its end

	mutex  sync.Mutex
	logged []string
}

func serve(t testing.TB, db *store.Store) *site {
	listener, err := Listen("0")
	must(t, err)
	s := &site{t: t, root: strings.TrimSuffix(URL(listener.Addr()), "/")}
	ctx, stop := context.WithCancel(context.Background())
	ended := make(chan error)
	go func() {
		ended <- Serve(ctx, listener, db, Config{Judging: judging, Log: func(message string) {
			s.mutex.Lock()
			defer s.mutex.Unlock()
			s.logged = append(s.logged, message)
		}})
	}()
	t.Cleanup(func() {
		stop()
		if err := <-ended; err != nil || len(s.logged) > 0 {
			t.Errorf("the server ended with %v, and logged %q", err, s.logged)
		}
	})
	return s
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (s *site) send(method, path, host string) (*http.Response, string) {
	s.t.Helper()
	request, err := http.NewRequest(method, s.root+path, nil)
	must(s.t, err)
	request.Host = host
	response, err := http.DefaultClient.Do(request)
	must(s.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	must(s.t, err)
	return response, string(body)
}

// expect returns a body that has this status and holds each of the parts.
func (s *site) expect(path string, status int, parts ...string) string {
	s.t.Helper()
	response, body := s.send(http.MethodGet, path, "")
	if response.StatusCode != status || slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(body, part) }) {
		s.t.Fatalf("%s: want status %d and %q, got %d and\n%.3000s\nwith the log %q", path, status, parts, response.StatusCode, body, s.logged)
	}
	return body
}

func twinOf(path string) string {
	if strings.Contains(path, "?") {
		return path + "&format=json"
	}
	return path + "?format=json"
}

func twin[T any](s *site, path string) (data T) {
	s.t.Helper()
	must(s.t, json.Unmarshal([]byte(s.expect(twinOf(path), http.StatusOK)), &data))
	return data
}

const (
	mangled     = "_ZN4blas4gemmIfEEvPT_i" // void blas::gemm<float>(float*, int)
	hostile     = `"'><script>console.error(1)</script><img src=x onerror=console.error(2)>&amp;?a=b#c %zz+;/../é`
	hostileFile = "../" + hostile + "\n\xff.ll"
	fillers     = 230
)

var (
	mainLine    = record.Line{Series: "main", Corpus: "kernels", Depth: engine.Full}
	hostileLine = record.Line{Series: "x" + hostile, Corpus: "y" + hostile, Depth: engine.Full}
)

func row(target, file, name string, waves, vgprs int64) record.Row {
	r := record.Row{Target: target, File: file, Function: engine.Function{Name: name, Status: engine.OK}}
	r.Values.Set(engine.Occupancy, waves)
	r.Values.Set(engine.VGPRs, vgprs)
	r.Values.Set(engine.VGPRSpills, 0)
	return r
}

func night(line record.Line, n int, targets ...string) record.Run {
	return record.Run{
		Name: fmt.Sprint("night-", n), Revision: fmt.Sprint("r", n), Series: line.Series, Corpus: line.Corpus, Depth: line.Depth,
		Targets: targets, Date: time.Date(2025, 1, n, 0, 0, 0, 0, time.UTC),
	}
}

func add(t testing.TB, db *store.Store, run record.Run, rows ...record.Row) (id int64) {
	t.Helper()
	slices.SortFunc(rows, func(a, b record.Row) int {
		return slices.Compare([]string{a.Target, a.File, a.Name}, []string{b.Target, b.File, b.Name})
	})
	stored, err := db.Import(t.Context(), record.RunResults{Run: run, Rows: rows})
	must(t, err)
	return stored.ID
}

// story stores runs 1 to 4 of the main line. In 2, gemm loses a wave on gfx90a, scan gains one, fft crashes, and
// filler N takes N more VGPRs. 3 does not build. In 4, fft is fixed. Runs 5 and 6 have hostile names, and 7 has no series.
func story(t testing.TB) (*store.Store, string) {
	db, url := testdb.Open(t)
	for n := 1; n <= 4; n++ {
		run := night(mainLine, n, "gfx906", "gfx90a")
		run.Source = record.Source{Commit: strings.Repeat(fmt.Sprint("c0ffee0", n), 5), Subject: fmt.Sprint("Tune the scheduler, part ", n), Count: n}
		if n == 3 {
			_, err := db.Unbuilt(t.Context(), run, "GCNSchedStrategy.cpp:12: error: expected ';'\nninja: build stopped")
			must(t, err)
			continue
		}
		later := int64(min(n-1, 1))
		rows := []record.Row{
			row("gfx906", "blas/gemm.ll", mangled, 4, 64), row("gfx90a", "blas/gemm.ll", mangled, 8-later, 64+8*later),
			row("gfx90a", "scan.ll", "scan", 5+later, 96-16*later), row("gfx90a", "fft.ll", "fft", 4, 128),
		}
		if n == 2 {
			rows[3].Function = engine.Function{Name: "fft", Status: engine.Crashed, Reason: "ran out of registers"}
		}
		for i := int64(1); i <= fillers; i++ {
			rows = append(rows, row("gfx90a", "fill.ll", fmt.Sprintf("filler%03d", i), 2, 10+i*later))
		}
		add(t, db, run, rows...)
	}
	for n := 5; n <= 6; n++ {
		run := night(hostileLine, n, "gfx90a")
		run.Name, run.Revision, run.Engine.Command, run.Source = hostile, hostile, hostile, record.Source{Commit: fmt.Sprint("abc", n), Subject: hostile, Count: n}
		failing := row("gfx90a", "z.ll", "z", 1, 1)
		if n == 6 {
			failing.Function = engine.Function{Name: "z", Status: engine.Failed, Reason: hostile}
		}
		add(t, db, run, row("gfx90a", hostileFile, hostile, int64(10-n), 64), failing)
	}
	add(t, db, night(record.Line{Corpus: "scratch", Depth: engine.Sched}, 7, "gfx90a"), row("gfx90a", "try.mir", "experiment", 8, 20))
	for _, line := range []record.Line{mainLine, hostileLine} {
		must(t, history.CatchUp(t.Context(), db, line))
	}
	return db, url
}

var gemmPage = functionAddress("gfx90a", "blas/gemm.ll", mangled).in(mainLine)

// storyPages has at least one of each view.
var storyPages = []string{
	"/", "/series?series=main&target=gfx90a", "/series?series=main&metric=compile_ms", "/regressions", "/regressions?state=all&run=2", "/regressions?sort=worst&metric=occupancy&q=gemm",
	"/runs", "/runs/2", "/runs/3", "/runs/6", "/runs/7", "/runs/2/headroom?prospect=unsearched", "/compare", "/compare/1/2", "/compare/4/4", "/compare/5/6", "/search", "/search?q=e",
	gemmPage.String(), functionAddress("gfx90a", "fft.ll", "fft").between(1, 2).String(), functionAddress("gfx906", "blas/gemm.ll", mangled).in(mainLine).String(),
	at("/series").in(hostileLine).String(), functionAddress("gfx90a", hostileFile, hostile).in(hostileLine).String(),
}
