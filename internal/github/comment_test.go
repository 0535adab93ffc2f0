package github_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/occubench/occubench/internal/github"
	"github.com/occubench/occubench/internal/github/githubtest"
)

var start = time.Unix(1_800_000_000, 0)

// A fixture is a pull request, and a clock that only notes its waits.
type fixture struct {
	*githubtest.Server
	t     *testing.T
	cfg   github.Config
	log   strings.Builder
	waits []time.Duration
}

func (f *fixture) Now() time.Time { return start }

func (f *fixture) Sleep(_ context.Context, d time.Duration) error {
	f.waits = append(f.waits, d)
	return nil
}

func newFixture(t *testing.T, token string) *fixture {
	f := &fixture{Server: githubtest.New(), t: t}
	t.Cleanup(f.Close)
	f.cfg = github.Config{APIURL: f.URL, Token: token, Repo: githubtest.Repo, PR: githubtest.PR, Log: &f.log, Clock: f}
	return f
}

func (f *fixture) upsert(body string, want github.Action) github.Outcome {
	f.t.Helper()
	got, err := github.Upsert(f.t.Context(), f.cfg, body)
	if err != nil || got.Action != want {
		f.t.Fatalf("Upsert = %v, %v; want %s", got, err, want)
	}
	return got
}

func (f *fixture) refused(want string) error {
	f.t.Helper()
	_, err := github.Upsert(f.t.Context(), f.cfg, "report")
	if err == nil || !strings.Contains(err.Error(), want) {
		f.t.Fatalf("Upsert fails with %v; want %q", err, want)
	}
	return err
}

func (f *fixture) wantOnly(id int64, body string) {
	f.t.Helper()
	if got := f.Comments(); len(got) != 1 || got[0].ID != id || !strings.HasSuffix(got[0].Body, "-->\n\n"+body) {
		f.t.Fatalf("comments = %v; want only number %d, saying %q", got, id, body)
	}
}

// marked returns body as Upsert would post it.
func marked(t *testing.T, body string) string {
	f := newFixture(t, githubtest.ActionsToken)
	f.upsert(body, github.Created)
	return f.Comments()[0].Body
}

func TestOneCommentForEveryKindOfToken(t *testing.T) {
	for _, c := range []struct {
		name, token, author string
		noUserRoute         bool
		posts               int
	}{
		{"actions", githubtest.ActionsToken, "", false, 1},
		{"actions, no /user", githubtest.ActionsToken, "", true, 1},
		{"personal", githubtest.PersonalToken + "\n", "", false, 1},
		{"personal, no /user", githubtest.PersonalToken, "", true, 3},
		{"app", githubtest.AppToken, "", false, 3},
		{"named app", githubtest.AppToken, githubtest.AppLogin, false, 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			f := newFixture(t, c.token)
			f.cfg.Author = c.author
			if c.noUserRoute {
				f.Intercept("GET /user", 3, githubtest.Fail(404, "Not Found"))
			}
			created := f.upsert("first", github.Created)
			updated := f.upsert("second", github.Updated)
			f.upsert("second\n", github.Unchanged)
			f.wantOnly(1, "second")
			if !strings.HasSuffix(created.URL, "#issuecomment-1") || updated.URL != created.URL || f.Count("POST") != c.posts {
				t.Errorf("%v, then %v, with %d posts", created, updated, f.Count("POST"))
			}
		})
	}
}

func TestOtherCommentsAreLeftAlone(t *testing.T) {
	copied := marked(t, "copied")
	for token, login := range map[string]string{
		githubtest.ActionsToken: githubtest.ActionsLogin, githubtest.AppToken: githubtest.AppLogin, githubtest.PersonalToken: githubtest.PersonalLogin,
	} {
		f := newFixture(t, token)
		f.Add("stranger", copied)
		f.Add("another-app[bot]", copied)
		f.Add(login, "> "+copied)
		f.cfg.Key = "another job -->"
		f.upsert("other", github.Created)
		before := f.Comments()
		f.cfg.Key = ""
		f.upsert("first", github.Created)
		f.upsert("second", github.Updated)
		if after := f.Comments(); len(after) != 5 || !slices.Equal(after[:4], before) {
			t.Errorf("as %s: comments = %v", login, after)
		}
	}
}

func TestOursIsFoundOnALaterPage(t *testing.T) {
	f := newFixture(t, githubtest.ActionsToken)
	for range 250 {
		f.Add("stranger", "a remark")
	}
	f.upsert("first", github.Created)
	f.upsert("second", github.Updated)
	if n := len(f.Comments()); n != 251 {
		t.Errorf("%d comments", n)
	}
}

func TestACommentListedTwiceIsKept(t *testing.T) {
	f := newFixture(t, githubtest.ActionsToken)
	f.upsert("first", github.Created)
	f.Intercept("GET /repos", 2, func(w http.ResponseWriter, r *http.Request, serve http.Handler) {
		if r.URL.Query().Get("page") == "1" {
			w.Header().Set("Link", "<"+f.URL+`/?page=2>; rel="next"`)
		}
		r.URL.RawQuery = ""
		serve.ServeHTTP(w, r)
	})
	f.upsert("second", github.Updated)
	f.wantOnly(1, "second")
}

func TestARivalsCommentIsMerged(t *testing.T) {
	f := newFixture(t, githubtest.ActionsToken)
	rival := marked(t, "rival")
	f.Intercept("POST", 1, func(w http.ResponseWriter, r *http.Request, serve http.Handler) {
		f.Add(githubtest.ActionsLogin, rival)
		serve.ServeHTTP(w, r)
	})
	f.upsert("report", github.Updated)
	f.wantOnly(1, "report")
}

func TestJobsAtOnceLeaveOneComment(t *testing.T) {
	f := newFixture(t, githubtest.ActionsToken)
	var jobs sync.WaitGroup
	for range 8 {
		jobs.Go(func() {
			if _, err := github.Upsert(t.Context(), f.cfg, "report"); err != nil {
				t.Error(err)
			}
		})
	}
	jobs.Wait()
	f.wantOnly(1, "report")
}

func TestACommentDeletedBeforeTheEditIsCreatedAnew(t *testing.T) {
	f := newFixture(t, githubtest.ActionsToken)
	f.upsert("first", github.Created)
	f.Intercept("PATCH", 1, func(w http.ResponseWriter, r *http.Request, serve http.Handler) {
		f.Delete(1)
		serve.ServeHTTP(w, r)
	})
	f.upsert("second", github.Created)
	f.wantOnly(2, "second")
}

func TestAPostThatFailedButTookEffectIsNotRepeated(t *testing.T) {
	f := newFixture(t, githubtest.ActionsToken)
	f.Intercept("POST", 1, func(w http.ResponseWriter, r *http.Request, serve http.Handler) {
		serve.ServeHTTP(httptest.NewRecorder(), r)
		w.WriteHeader(http.StatusBadGateway)
	})
	f.upsert("report", github.Created)
	f.wantOnly(1, "report")
	if n := f.Count("POST"); n != 1 {
		t.Errorf("%d posts", n)
	}
}

func TestMaxBodyIsExact(t *testing.T) {
	f := newFixture(t, githubtest.ActionsToken)
	f.upsert(strings.Repeat("é", github.MaxBody), github.Created)
	if n := len([]rune(f.Comments()[0].Body)); n != 65536 {
		t.Errorf("the longest comment has %d characters", n)
	}
	if _, err := github.Upsert(t.Context(), f.cfg, strings.Repeat("x", github.MaxBody+1)); err == nil || f.Count("PATCH") > 0 {
		t.Errorf("a longer one was sent: %v", err)
	}
}
