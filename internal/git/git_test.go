package git_test

import (
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/occubench/occubench/internal/git"
	"github.com/occubench/occubench/internal/testenv"
	"github.com/occubench/occubench/internal/testenv/testgit"
)

func newMirror(t *testing.T) git.Repo {
	mirror := git.Repo(t.TempDir())
	if _, err := mirror.Run(t.Context(), "init", "--quiet", "--bare", "."); err != nil {
		t.Fatal(err)
	}
	return mirror
}

func TestAPasswordReachesTheServerAndNoArguments(t *testing.T) {
	origin := testgit.New(t)
	origin.Write("a", "a")
	commit := origin.Save("First")
	program, err := exec.LookPath("git")
	if err != nil {
		t.Fatal(err)
	}
	backend := &cgi.Handler{Path: program, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + origin.Path(), "GIT_HTTP_EXPORT_ALL=1"}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user != "me" || password != "s3cret $/" {
			w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		backend.ServeHTTP(w, r)
	}))
	defer server.Close()

	// The trace has the arguments of git, and of all that it starts.
	trace := filepath.Join(t.TempDir(), "trace")
	t.Setenv("GIT_TRACE", trace)
	t.Setenv("no_proxy", "*")
	mirror := newMirror(t)
	if err := mirror.Fetch(t.Context(), strings.Replace(server.URL, "://", "://me:s3cret%20$%2F@", 1)+"/.git", nil, "+HEAD:refs/heads/main"); err != nil {
		t.Fatal(err)
	}
	if got, _ := mirror.Resolve(t.Context(), "main"); got != commit {
		t.Errorf("the mirror is at %q, want %s", got, commit)
	}
	if said := testenv.ReadFile(t, trace); !strings.Contains(said, "remote-http") || strings.Contains(said, "s3cret") {
		t.Errorf("the trace should show the transport, and no password:\n%s", said)
	}
}

func TestAKilledFetchLeavesNoLockInTheWay(t *testing.T) {
	origin := testgit.New(t)
	origin.Write("a", "a")
	origin.Save("First")
	mirror := newMirror(t)
	if err := os.WriteFile(filepath.Join(string(mirror), "refs/heads/main.lock"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	fetch := func() error { return mirror.Fetch(t.Context(), origin.Path(), nil, "+HEAD:refs/heads/main") }
	testenv.WantError(t, fetch(), "main.lock")
	mirror.Repair()
	if err := fetch(); err != nil {
		t.Error(err)
	}
}

func TestAShallowMergeStartsAtItsFirstParent(t *testing.T) {
	origin := testgit.New(t)
	save := func(name, date string) string {
		t.Setenv("GIT_COMMITTER_DATE", date+"T00:00:00Z")
		origin.Write(name, name)
		return origin.Save(name)
	}
	save("first", "2025-01-01")
	origin.Git("branch", "topic")
	base := save("base", "2025-01-02")
	origin.Git("checkout", "topic")
	save("change", "2025-01-03")
	origin.Git("checkout", "--detach", "main")
	origin.Git("merge", "--no-ff", "topic", "-m", "Merge")

	job := git.Repo(t.TempDir())
	for _, args := range [][]string{{"init"}, {"fetch", "--depth=2", "file://" + origin.Path(), "HEAD"}, {"checkout", "FETCH_HEAD"}} {
		if _, err := job.Run(t.Context(), args...); err != nil {
			t.Fatal(err)
		}
	}
	source, _, err := job.Head(t.Context(), "", true)
	if err != nil || len(source.Ancestry) == 0 || source.Ancestry[0] != base {
		t.Errorf("the search for a baseline goes through %v, want %s first: %v", source.Ancestry, base, err)
	}
}
