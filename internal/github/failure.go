package github

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	gh "github.com/google/go-github/v93/github"
)

// ErrReadOnly matches the error for a token that may read the pull request but not comment on it,
// which is what a pull request from a fork gets. Trying again cannot help.
var ErrReadOnly = errors.New("the token may not write comments")

const maxQuoted = 300

// A failure is a request that did not succeed. It keeps no error of the library, which might quote the token.
type failure struct {
	text        string
	status      int // 0 if no answer came
	header      http.Header
	rateLimited bool
	readOnly    bool
}

func (f *failure) Error() string { return f.text }

func (f *failure) Is(target error) bool { return target == ErrReadOnly && f.readOnly }

// temporary includes a success whose body could not be read.
func (f *failure) temporary() bool {
	return f.rateLimited || f.status < 300 || f.status >= 500
}

func isGone(err error) bool {
	f, ok := errors.AsType[*failure](err)
	return ok && f.status == http.StatusNotFound
}

// classify returns nil if err is.
func (c *client) classify(action string, resp *gh.Response, err error) *failure {
	if err == nil {
		return nil
	}
	f := &failure{}
	said := c.printable(serverMessage(err))
	if runes := []rune(said); len(runes) > maxQuoted {
		said = string(runes[:maxQuoted]) + "..."
	}
	if resp != nil {
		f.status, f.header = resp.StatusCode, resp.Header
		said = strings.TrimSpace(fmt.Sprintf("HTTP %d %s", f.status, said))
	}
	forbidden := f.status == http.StatusForbidden
	lower := strings.ToLower(said)
	denied := forbidden && strings.Contains(lower, "resource not accessible")
	f.rateLimited = f.status == http.StatusTooManyRequests || forbidden && !denied &&
		(f.header.Get("Retry-After") != "" || exhausted(f.header) || strings.Contains(lower, "rate limit"))
	f.readOnly = denied && resp.Request.Method != http.MethodGet
	f.text = fmt.Sprintf("cannot %s on %s#%d: %s (%s)", action, c.Repo, c.PR, f.cause(), said)
	return f
}

func (f *failure) cause() string {
	switch {
	case f.rateLimited:
		return "GitHub's rate limit is reached"
	case f.readOnly:
		return "the token is read-only, as it is for a pull request from a fork; it needs the permission pull-requests: write"
	case f.status == 0:
		return "no answer from GitHub"
	case f.status < 300:
		return "the answer is not one of GitHub's API; check GITHUB_API_URL"
	case f.status < 400:
		return "the request was sent on to an address that it may not follow; check GITHUB_API_URL and the repository's name"
	case f.status == http.StatusUnauthorized:
		return "GitHub does not accept the token; check that GITHUB_TOKEN is right and has not expired"
	case f.status == http.StatusForbidden:
		return "GitHub forbids it; check that the token has the permission pull-requests: write, and that the conversation is not locked"
	case f.status == http.StatusNotFound:
		return "there is no such repository or pull request, or the token may not see it"
	case f.status == http.StatusUnprocessableEntity:
		return "GitHub rejects the comment"
	case f.status >= 500:
		return "GitHub has a fault"
	}
	return "GitHub refuses the request"
}

// serverMessage is what the server said, without the method and address that the library adds.
func serverMessage(err error) string {
	switch e := err.(type) {
	case *gh.ErrorResponse:
		parts := []string{e.Message}
		for _, detail := range e.Errors {
			if detail.Message != "" {
				parts = append(parts, detail.Message)
			}
		}
		return strings.Join(parts, ": ")
	case *gh.RateLimitError:
		return e.Message
	case *gh.AbuseRateLimitError:
		return e.Message
	case *gh.RedirectionError:
		return "to " + e.Location.Redacted()
	}
	return err.Error()
}
