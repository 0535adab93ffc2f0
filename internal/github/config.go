// Package github keeps one comment on a pull request up to date, and writes a job's step summary.
package github

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"regexp"
	"strings"
	"time"
	"unicode"
)

// PublicAPIURL is the API of github.com, for callers to use where GITHUB_API_URL is not set.
const PublicAPIURL = "https://api.github.com"

// Config names a pull request, and says how to reach it.
type Config struct {
	// APIURL is used as given, as GITHUB_API_URL is meant to be. It has no default.
	APIURL string
	Token  string
	// Repo is OWNER/NAME.
	Repo string
	PR   int
	// Key tells apart the comments of several jobs on one pull request. It may be any text, or empty.
	Key string
	// Author is the login that Token writes as. Only an app's token needs it: GitHub does not say who
	// an app is until it has written, so without Author each update briefly shows a second comment.
	Author string
	// Log gets a line for each wait and each warning. It may be nil.
	Log io.Writer
	// Clock is the real one if nil.
	Clock Clock
}

// A Clock tells the time and waits.
type Clock interface {
	Now() time.Time
	// Sleep returns early, with an error, if ctx ends.
	Sleep(ctx context.Context, d time.Duration) error
}

type realClock struct{}

func (realClock) Now() time.Time { return time.Now() }

func (realClock) Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

var repoPattern = regexp.MustCompile(`^[\w-]+/[\w.-]*[\w-][\w.-]*$`)

// Validate reports the first setting that cannot work, without using the network.
func (c Config) Validate() error {
	token := strings.TrimSpace(c.Token)
	api, err := url.Parse(c.APIURL)
	switch {
	case token == "":
		return errors.New("no GitHub token: set GITHUB_TOKEN")
	case strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r >= unicode.MaxASCII }):
		return errors.New("the GitHub token holds a space or a character that no token has: check GITHUB_TOKEN")
	case err != nil || api.Host == "" || api.Scheme != "https" && api.Scheme != "http" || api.User != nil || api.RawQuery != "":
		// The address is left out, since it may hold a password.
		return errors.New("the address of GitHub's API must look like " + PublicAPIURL + ", with no password or query: check GITHUB_API_URL")
	case !repoPattern.MatchString(c.Repo):
		return fmt.Errorf("the repository must be OWNER/NAME, not %q", c.printable(c.Repo))
	case c.PR <= 0:
		return fmt.Errorf("the pull request's number must be positive, not %d", c.PR)
	}
	return nil
}

// printable makes text from the server safe for a log: one line, without the token.
// A line of its own could be taken for a workflow command.
func (c Config) printable(text string) string {
	token := strings.TrimSpace(c.Token)
	text = strings.NewReplacer(token, "***", url.QueryEscape(token), "***").Replace(text)
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}
