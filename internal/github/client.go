package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	gh "github.com/google/go-github/v93/github"
)

const (
	requestTimeout = 30 * time.Second
	maxRedirects   = 5
	pageSize       = 100
	maxPages       = 500
)

// A client makes the requests for one pull request.
type client struct {
	Config
	api         *gh.Client
	owner, name string
	waited      time.Duration
}

func newClient(cfg Config) (*client, error) {
	if err := cfg.Validate(); err != nil {
		return nil, err
	}
	if cfg.Clock == nil {
		cfg.Clock = realClock{}
	}
	api, err := gh.NewClient(
		gh.WithHTTPClient(&http.Client{Timeout: requestTimeout, CheckRedirect: checkRedirect}),
		gh.WithURLs(&cfg.APIURL, &cfg.APIURL),
		gh.WithAuthToken(strings.TrimSpace(cfg.Token)),
		gh.WithUserAgent("occubench"),
		gh.WithDisableRateLimitCheck(), // It reads the real clock, and we do the waiting.
	)
	if err != nil {
		return nil, err
	}
	owner, name, _ := strings.Cut(cfg.Repo, "/")
	return &client{Config: cfg, api: api, owner: owner, name: name}, nil
}

// checkRedirect follows a renamed repository, but never to another server,
// and never by turning a write into a GET, which would look like success.
func checkRedirect(next *http.Request, earlier []*http.Request) error {
	first := earlier[0]
	if next.URL.Scheme != first.URL.Scheme || next.URL.Host != first.URL.Host || next.Method != first.Method || len(earlier) > maxRedirects {
		return http.ErrUseLastResponse
	}
	return nil
}

func (c *client) logf(format string, args ...any) {
	if c.Log != nil {
		fmt.Fprintln(c.Log, c.printable(fmt.Sprintf(format, args...)))
	}
}

// login returns whom the token belongs to, or "" where GitHub does not say, as for Actions and apps.
func (c *client) login(ctx context.Context) (string, error) {
	var user *gh.User
	err := c.retry(ctx, "ask whose token this is", func() (resp *gh.Response, err error) {
		user, resp, err = c.api.Users.Get(ctx, "")
		return resp, err
	})
	if f, ok := errors.AsType[*failure](err); ok && f.status/100 == 4 && !f.rateLimited {
		return "", nil // A bad token shows in the next request.
	}
	return user.GetLogin(), err
}

// list returns the comments that keep selects, from all pages.
// Only the page number is taken from a link header, so a link cannot lead to another server.
func (c *client) list(ctx context.Context, keep func(*gh.IssueComment) bool) ([]*gh.IssueComment, error) {
	var kept []*gh.IssueComment
	options := &gh.IssueListCommentsOptions{ListOptions: gh.ListOptions{Page: 1, PerPage: pageSize}}
	for range maxPages {
		var page []*gh.IssueComment
		var resp *gh.Response
		err := c.retry(ctx, "list the comments", func() (_ *gh.Response, err error) {
			page, resp, err = c.api.Issues.ListComments(ctx, c.owner, c.name, c.PR, options)
			return resp, err
		})
		if err != nil {
			return nil, err
		}
		for _, comment := range page {
			if keep(comment) {
				kept = append(kept, comment)
			}
		}
		if !strings.Contains(resp.Header.Get("Link"), `rel="next"`) {
			return kept, nil
		}
		if resp.NextPage <= options.Page {
			break
		}
		options.Page = resp.NextPage
	}
	return nil, fmt.Errorf("cannot list the comments of %s#%d: GitHub's links to further pages lead to no end", c.Repo, c.PR)
}

// create makes one attempt only: after a failure the comment may exist.
func (c *client) create(ctx context.Context, text string) (*gh.IssueComment, *failure) {
	comment, resp, err := c.api.Issues.CreateComment(ctx, c.owner, c.name, c.PR, gh.IssueCommentRequest{Body: text})
	return comment, c.classify("create the comment", resp, err)
}

func (c *client) edit(ctx context.Context, id int64, text string) error {
	return c.retry(ctx, "update the comment", func() (*gh.Response, error) {
		_, resp, err := c.api.Issues.UpdateComment(ctx, c.owner, c.name, id, gh.IssueCommentRequest{Body: text})
		return resp, err
	})
}

func (c *client) remove(ctx context.Context, id int64) error {
	return c.retry(ctx, "delete a duplicate comment", func() (*gh.Response, error) {
		return c.api.Issues.DeleteComment(ctx, c.owner, c.name, id)
	})
}
