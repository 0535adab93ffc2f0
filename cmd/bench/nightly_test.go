package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/occubench/occubench/internal/sample"
	"github.com/occubench/occubench/internal/testenv"
	"github.com/occubench/occubench/internal/testenv/testgit"
	"github.com/occubench/occubench/store"
)

// project is an engine's repository, with a bench.toml in the working folder that builds it.
type project struct {
	t       *testing.T
	repo    testgit.Repo
	commits []string
	builds  string // a file with a line for each

	mutex    sync.Mutex
	messages []string
	refuse   bool
}

func newProject(t *testing.T, gates string) *project {
	useFreshDatabase(t)
	// Keeps the server up from one command to the next.
	db, err := store.Open(t.Context(), store.Config{Home: os.Getenv("BENCH_HOME")})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	t.Chdir(t.TempDir())
	p := &project{t: t, repo: testgit.New(t), builds: filepath.Join(t.TempDir(), "builds")}
	hook := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		p.mutex.Lock()
		defer p.mutex.Unlock()
		if body, _ := io.ReadAll(r.Body); p.refuse {
			w.WriteHeader(http.StatusForbidden)
		} else {
			p.messages = append(p.messages, string(body))
		}
	}))
	t.Cleanup(hook.Close)
	t.Setenv("HOOK", hook.URL+"/hunter2")
	config := fmt.Sprintf(`targets = ["gfx906"]
timing = false
corpora.kernels.include = ["fft.ll", "reduce.ll"]
nightly = { reports = "reports", webhook_env = "HOOK" }
[engines.llvm]
repo = %q
command = "./llc"
build = "echo $BENCH_COMMIT >> %s; sh -n llc.in; cp llc.in llc"
release = "v1"
%s`, p.repo.Path(), p.builds, gates)
	if err := sample.Write("kernels"); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile("bench.toml", []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	return p
}

// commit adds n commits whose engine is a version of llc, or that do not build for 0.
func (p *project) commit(n, version int) {
	script := "#!/bin/sh\nif then\n"
	if version != 0 {
		script = "#!/bin/sh\nexec " + testenv.LLC(p.t, version) + ` "$@"` + "\n"
	}
	p.repo.Write("llc.in", script)
	for range n {
		p.commits = append(p.commits, p.repo.Save(fmt.Sprint("Change ", len(p.commits))))
	}
	if len(p.commits) == n {
		p.repo.Git("tag", "v1", p.commits[0])
	}
}

// night runs bench nightly, and checks how many messages the webhook has had in all.
func (p *project) night(exit, messages int, phrases ...string) {
	p.t.Helper()
	out := expectExit(p.t, exit, "nightly")
	for _, phrase := range phrases {
		if !strings.Contains(out, phrase) {
			p.t.Errorf("the output lacks %q:\n%s", phrase, out)
		}
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if len(p.messages) != messages || strings.Contains(out, "hunter2") {
		p.t.Fatalf("want %d messages, and no secret in the output; got %q after\n%s", messages, p.messages, out)
	}
}

func (p *project) setRefusing(refuse bool) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.refuse = refuse
}

func (p *project) built() []string { return strings.Fields(testenv.ReadFile(p.t, p.builds)) }

func TestNightlyAndBisect(t *testing.T) {
	p := newProject(t, "")
	p.commit(3, 19)
	p.night(exitFine, 0, "starts the history", "Verdict: unchanged")

	p.commit(2, 19)
	p.commit(1, 0)
	p.night(exitError, 0, "does not build")
	p.night(exitError, 0, "does not build")
	if runs := bench(t, "runs"); strings.Count(runs, "does not build") != 1 {
		t.Errorf("the failed build is not stored once:\n%s", runs)
	}
	if text := testenv.ReadFile(t, "reports/llvm/latest.md"); !strings.Contains(text, "No verdict") {
		t.Errorf("after a failed build, the latest report is:\n%s", text)
	}

	p.commit(6, 19)
	p.commit(2, 0) // where a bisection looks first
	p.commit(3, 19)
	culprit := len(p.commits)
	p.commit(8, 22)
	p.setRefusing(true)
	p.night(exitError, 0, "403", "7→6")
	p.setRefusing(false)
	builds := len(p.built())
	p.night(exitFinding, 1, "already", "7→6")
	p.night(exitFinding, 1)
	if len(p.built()) != builds || !strings.Contains(p.messages[0], `"count":1,`) || !strings.Contains(p.messages[0], "fft_radix8") {
		t.Errorf("%d more builds, and the message %s", len(p.built())-builds, p.messages[0])
	}
	if out := expectExit(t, exitFinding, "regressions"); !strings.Contains(out, "fft_radix8") {
		t.Errorf("no regression is open:\n%s", out)
	}

	name := func(i int) string { return "nightly-llvm-" + p.commits[i][:12] }
	base, head := name(2), name(len(p.commits)-1)
	for _, mostBuilds := range []int{7, 0} {
		var found struct {
			Builds  int
			Changes []struct {
				Commit        string
				Before, After int
			}
		}
		before := len(p.built())
		if err := json.Unmarshal([]byte(bench(t, "bisect", base, head, "fft_radix8", "--format", "json")), &found); err != nil {
			t.Fatal(err)
		}
		if len(found.Changes) != 1 || found.Changes[0].Commit != p.commits[culprit] || found.Changes[0].Before != 7 || found.Changes[0].After != 6 ||
			found.Builds > mostBuilds || found.Builds != len(p.built())-before {
			t.Errorf("got %+v, want commit %s in at most %d builds", found, p.commits[culprit], mostBuilds)
		}
	}
	if !slices.Contains(p.built(), p.commits[13]) || p.repo.Git("status", "--porcelain") != "" {
		t.Error("the bisection met no broken commit, or changed the user's checkout")
	}
	if out := expectExit(t, exitError, "bisect", base, head, "fft_radix8", "--engine", testenv.LLC(t, 22), "--repo", p.repo.Path()); !strings.Contains(out, "another engine") {
		t.Errorf("with the wrong engine: %s", out)
	}

	// The loss is no longer new, but it still counts against the release until it is accepted.
	p.commit(1, 22)
	p.night(exitFinding, 1, "Verdict: unchanged", "7→6")
	expectExit(t, exitFine, "accept", base, head, "--reason", "intended")
	p.night(exitFine, 1)
	p.commit(1, 19)
	p.night(exitFine, 1, "Verdict: improved")

	// A night whose message was lost is made up for by the next, and an acceptance does not outlast a recovery.
	p.commit(1, 22)
	p.setRefusing(true)
	p.night(exitError, 1)
	p.setRefusing(false)
	p.commit(1, 19)
	p.night(exitFine, 2, "Finishing the night")
}
