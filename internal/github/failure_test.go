package github_test

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/occubench/occubench/internal/github"
	"github.com/occubench/occubench/internal/github/githubtest"
)

func TestWaits(t *testing.T) {
	const s = time.Second
	for name, c := range map[string]struct {
		hook githubtest.Hook
		want []time.Duration
	}{
		"retry-after":       {githubtest.SecondaryRateLimit(7 * s), []time.Duration{7 * s, 7 * s}},
		"retry-after first": {githubtest.Fail(403, "", "Retry-After", "3", "X-Ratelimit-Remaining", "0", "X-Ratelimit-Reset", "1800000100"), []time.Duration{3 * s}},
		"reset":             {githubtest.PrimaryRateLimit(start.Add(90 * s)), []time.Duration{91 * s}},
		"reset has passed":  {githubtest.PrimaryRateLimit(start.Add(-90 * s)), []time.Duration{s}},
		"requests remain":   {githubtest.Fail(403, "secondary rate limit", "X-Ratelimit-Remaining", "9", "X-Ratelimit-Reset", "1800003000"), []time.Duration{60 * s, 120 * s}},
		"fault":             {githubtest.Fail(503, ""), []time.Duration{s, 2 * s, 4 * s}},
	} {
		for _, request := range []string{"GET /user", "GET /repos", "POST"} {
			t.Run(name+" "+request, func(t *testing.T) {
				f := newFixture(t, githubtest.PersonalToken)
				f.Intercept(request, len(c.want), c.hook)
				f.upsert("report", github.Created)
				f.wantOnly(1, "report")
				if !slices.Equal(f.waits, c.want) || !strings.Contains(f.log.String(), "trying again in") {
					t.Errorf("waited %v, want %v; log: %s", f.waits, c.want, &f.log)
				}
			})
		}
	}
}

func TestFailuresAreExplained(t *testing.T) {
	for _, c := range []struct {
		hook  githubtest.Hook
		want  string
		posts int
	}{
		{githubtest.SecondaryRateLimit(time.Second), "gave up after 5 attempts", 5},
		{githubtest.PrimaryRateLimit(start.Add(time.Hour)), "waiting 1h0m1s more", 1},
		{githubtest.SecondaryRateLimit(6 * time.Minute), "pass the limit of 15m", 3},
		{githubtest.Fail(500, ""), "GitHub has a fault (HTTP 500)", 5},
		{githubtest.Fail(422, "Validation Failed"), "rejects the comment (HTTP 422 Validation Failed)", 1},
		{githubtest.Fail(403, "Issue is locked"), "forbids it", 1},
	} {
		f := newFixture(t, githubtest.ActionsToken)
		f.Intercept("POST", 99, c.hook)
		if err := f.refused(c.want); errors.Is(err, github.ErrReadOnly) || f.Count("POST") != c.posts {
			t.Errorf("%v, after %d posts", err, f.Count("POST"))
		}
	}
}

func TestBadSettings(t *testing.T) {
	for want, change := range map[string]func(*github.Config){
		"does not accept the token": func(c *github.Config) { c.Token = "expired" },
		"no such repository":        func(c *github.Config) { c.PR++ },
		"set GITHUB_TOKEN":          func(c *github.Config) { c.Token = " " },
		"holds a space":             func(c *github.Config) { c.Token = "two\nlines" },
		"OWNER/NAME":                func(c *github.Config) { c.Repo = "example/.." },
		"must be positive":          func(c *github.Config) { c.PR = 0 },
		"no password":               func(c *github.Config) { c.APIURL = strings.Replace(c.APIURL, "//", "//me:secret@", 1) },
	} {
		f := newFixture(t, githubtest.ActionsToken)
		change(&f.cfg)
		if err := f.refused(want); len(f.waits) > 0 || strings.Contains(err.Error(), "secret") {
			t.Errorf("%v, after waiting %v", err, f.waits)
		}
	}
}

func TestAReadOnlyTokenIsFinal(t *testing.T) {
	f := newFixture(t, githubtest.ReadOnlyToken)
	creating := f.refused("read-only")
	f.Add(githubtest.ActionsLogin, marked(t, "old"))
	editing := f.refused("read-only")
	if !errors.Is(creating, github.ErrReadOnly) || !errors.Is(editing, github.ErrReadOnly) || len(f.waits) > 0 {
		t.Errorf("%v; %v; waited %v", creating, editing, f.waits)
	}
}

func TestAnEchoedTokenIsNotPrinted(t *testing.T) {
	f := newFixture(t, githubtest.ActionsToken)
	f.Intercept("POST", 99, githubtest.Fail(500, "got\n::error::"+githubtest.ActionsToken))
	printed := f.refused("got ::error::***").Error() + f.log.String()
	if strings.Contains(printed, githubtest.ActionsToken) {
		t.Error(printed)
	}
}

func TestNoRequestGoesToAnotherServer(t *testing.T) {
	f, other := newFixture(t, githubtest.ActionsToken), newFixture(t, "")
	f.Intercept("GET /repos", 1, githubtest.Fail(307, "", "Location", other.URL+"/user"))
	f.refused("may not follow")
	f.Intercept("GET /repos", 1, func(w http.ResponseWriter, r *http.Request, serve http.Handler) {
		w.Header().Set("Link", "<"+other.URL+r.URL.Path+`?page=2>; rel="next"`)
		serve.ServeHTTP(w, r)
	})
	f.upsert("report", github.Created)
	if n := other.Count(""); n > 0 {
		t.Errorf("the other server got %d requests", n)
	}
}

func TestRedirectsOnTheSameServer(t *testing.T) {
	f := newFixture(t, githubtest.ActionsToken)
	thread := "/repos/example/compiler/issues/7/comments"
	f.Intercept("POST", 1, githubtest.Fail(301, "", "Location", thread))
	f.refused("may not follow")
	f.Intercept("POST", 1, githubtest.Fail(307, "", "Location", thread))
	f.upsert("report", github.Created)
	f.wantOnly(1, "report")
}

func TestTheAddressIsUsedAsGiven(t *testing.T) {
	f := newFixture(t, githubtest.ActionsToken)
	f.cfg.APIURL += "/some/prefix"
	f.Intercept("", 99, func(w http.ResponseWriter, r *http.Request, serve http.Handler) {
		http.StripPrefix("/some/prefix", serve).ServeHTTP(w, r)
	})
	f.upsert("report", github.Created)
}

func TestPagesWithoutEnd(t *testing.T) {
	f := newFixture(t, githubtest.ActionsToken)
	f.Intercept("GET /repos", 99, func(w http.ResponseWriter, r *http.Request, serve http.Handler) {
		w.Header().Set("Link", "<"+f.URL+`/?page=1>; rel="next"`)
		serve.ServeHTTP(w, r)
	})
	f.refused("no end")
}

func TestCancellingEndsAWait(t *testing.T) {
	f := newFixture(t, githubtest.ActionsToken)
	f.cfg.Clock = nil
	f.Intercept("", 1, githubtest.SecondaryRateLimit(10*time.Minute))
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := github.Upsert(ctx, f.cfg, "report"); !errors.Is(err, context.DeadlineExceeded) {
		t.Error(err)
	}
}
