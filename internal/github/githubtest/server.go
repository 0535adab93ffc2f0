// Package githubtest is a stand-in, on loopback, for the part of GitHub's API that deals with comments.
package githubtest

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// The one pull request that the server has.
const (
	Repo = "example/compiler"
	PR   = 7
)

// The tokens that the server knows.
const (
	ActionsToken  = "test-token-of-actions"
	ReadOnlyToken = "test-token-of-a-fork"
	AppToken      = "test-token-of-an-app"
	PersonalToken = "test-token-of-a-user"
)

// The logins that those tokens write as.
const (
	ActionsLogin  = "github-actions[bot]"
	AppLogin      = "example-app[bot]"
	PersonalLogin = "example-user"
)

var logins = map[string]string{ActionsToken: ActionsLogin, ReadOnlyToken: ActionsLogin, AppToken: AppLogin, PersonalToken: PersonalLogin}

// A Comment is one on the pull request.
type Comment struct {
	ID     int64
	Author string
	Body   string
}

// A Hook answers a request in the server's place. It may call serve to get the usual behaviour.
type Hook func(w http.ResponseWriter, r *http.Request, serve http.Handler)

type interception struct {
	prefix string
	left   int
	hook   Hook
}

// A Server has its API at URL. As on GitHub, a token that may write can edit and delete anyone's comment.
type Server struct {
	URL string

	http          *httptest.Server
	mu            sync.Mutex
	comments      []Comment
	lastID        int64
	requests      []string
	interceptions []*interception
}

// New starts a server, which the caller must close.
func New() *Server {
	s := &Server{}
	api := s.routes()
	s.http = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if hook := s.record(r); hook != nil {
			hook(w, r, api)
			return
		}
		api.ServeHTTP(w, r)
	}))
	s.URL = s.http.URL
	return s
}

// Close stops the server.
func (s *Server) Close() { s.http.Close() }

// Add writes a comment as author, and returns its id.
func (s *Server) Add(author, body string) int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lastID++
	s.comments = append(s.comments, Comment{ID: s.lastID, Author: author, Body: body})
	return s.lastID
}

// Delete removes a comment, and reports whether it was there.
func (s *Server) Delete(id int64) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	before := len(s.comments)
	s.comments = slices.DeleteFunc(s.comments, func(c Comment) bool { return c.ID == id })
	return len(s.comments) < before
}

// Comments returns the comments, oldest first.
func (s *Server) Comments() []Comment {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.comments)
}

// Count returns how many requests so far start with prefix, such as "POST" or "GET /user".
func (s *Server) Count(prefix string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	n := 0
	for _, request := range s.requests {
		if strings.HasPrefix(request, prefix) {
			n++
		}
	}
	return n
}

// Intercept gives hook the next n requests that start with prefix. Earlier calls take precedence.
func (s *Server) Intercept(prefix string, n int, hook Hook) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.interceptions = append(s.interceptions, &interception{prefix, n, hook})
}

func (s *Server) record(r *http.Request) Hook {
	s.mu.Lock()
	defer s.mu.Unlock()
	request := r.Method + " " + r.URL.RequestURI()
	s.requests = append(s.requests, request)
	for _, i := range s.interceptions {
		if i.left > 0 && strings.HasPrefix(request, i.prefix) {
			i.left--
			return i.hook
		}
	}
	return nil
}

// Fail answers with an error in GitHub's form. header holds names and values in turn.
func Fail(status int, message string, header ...string) Hook {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		for pair := range slices.Chunk(header, 2) {
			w.Header().Set(pair[0], pair[1])
		}
		reply(w, status, problem{Message: message})
	}
}

// PrimaryRateLimit answers as GitHub does when no requests remain until reset.
func PrimaryRateLimit(reset time.Time) Hook {
	return Fail(http.StatusForbidden, "API rate limit exceeded",
		"X-Ratelimit-Remaining", "0", "X-Ratelimit-Reset", strconv.FormatInt(reset.Unix(), 10))
}

// SecondaryRateLimit answers as GitHub does when requests come too fast.
func SecondaryRateLimit(retryAfter time.Duration) Hook {
	return Fail(http.StatusTooManyRequests, "You have exceeded a secondary rate limit",
		"Retry-After", strconv.Itoa(int(retryAfter.Seconds())))
}
