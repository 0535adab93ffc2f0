package github

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	gh "github.com/google/go-github/v93/github"
)

const (
	commentLimit = 65536
	markerFormat = "<!-- occubench %016x -->"
	markerRoom   = len("<!-- occubench 0123456789abcdef -->\n\n")
	actionsLogin = "github-actions[bot]"

	// MaxBody is how many characters of a comment are left after the hidden marker. As many bytes always fit.
	MaxBody = commentLimit - markerRoom
)

// An Action is what Upsert had to do.
type Action string

const (
	Created   Action = "created"
	Updated   Action = "updated"
	Unchanged Action = "unchanged"
)

// An Outcome says what became of the comment, and where people can read it.
type Outcome struct {
	Action Action
	URL    string
}

// Upsert leaves the pull request with exactly one comment of ours, which says body.
// A comment is ours if it starts with the marker of cfg.Key and the token's owner wrote it.
func Upsert(ctx context.Context, cfg Config, body string) (Outcome, error) {
	if n := utf8.RuneCountInString(body); n > MaxBody {
		return Outcome{}, fmt.Errorf("the comment has %d characters, and GitHub takes %d", n, MaxBody)
	}
	c, err := newClient(cfg)
	if err != nil {
		return Outcome{}, err
	}
	key := sha256.Sum256([]byte(cfg.Key))
	u := upsert{client: c, author: cfg.Author, marker: fmt.Sprintf(markerFormat, key[:8])}
	u.text = u.marker + "\n\n" + strings.ToValidUTF8(body, "\uFFFD")
	if u.author == "" {
		if u.author, err = c.login(ctx); err != nil {
			return Outcome{}, err
		}
	}
	return u.run(ctx)
}

type upsert struct {
	*client
	marker, text string
	// author is empty until known, and Actions is assumed meanwhile.
	author string
	// posted is set once a request to create the comment was sent, whatever its answer.
	posted bool
}

func (u *upsert) run(ctx context.Context) (Outcome, error) {
	for attempt := 1; attempt <= maxAttempts; attempt++ {
		ours, err := u.findOurs(ctx)
		if err != nil {
			return Outcome{}, err
		}
		if len(ours) > 0 {
			outcome, err := u.keepOldest(ctx, ours)
			if !isGone(err) {
				return outcome, err
			}
			if len(ours) > 1 {
				continue
			}
		}
		u.posted = true
		created, f := u.create(ctx, u.text)
		if f == nil {
			return u.settle(ctx, created), nil
		}
		if err := u.pause(ctx, f, attempt); err != nil {
			return Outcome{}, err
		}
	}
	return Outcome{}, fmt.Errorf("cannot update the comment on %s#%d: GitHub lists it, but does not find it", u.Repo, u.PR)
}

// findOurs returns our comments, oldest first.
func (u *upsert) findOurs(ctx context.Context) ([]*gh.IssueComment, error) {
	ours, err := u.list(ctx, func(c *gh.IssueComment) bool {
		return strings.HasPrefix(c.GetBody(), u.marker) && strings.EqualFold(c.GetUser().GetLogin(), cmp.Or(u.author, actionsLogin))
	})
	slices.SortFunc(ours, func(a, b *gh.IssueComment) int { return cmp.Compare(a.GetID(), b.GetID()) })
	// Pages shift while people write, so a comment can be listed twice. It is not its own duplicate.
	return slices.CompactFunc(ours, func(a, b *gh.IssueComment) bool { return a.GetID() == b.GetID() }), err
}

// keepOldest updates the first of ours and deletes the rest. Jobs that race all keep the same one.
func (u *upsert) keepOldest(ctx context.Context, ours []*gh.IssueComment) (Outcome, error) {
	oldest := ours[0]
	outcome := Outcome{Action: Unchanged, URL: u.printable(oldest.GetHTMLURL())}
	switch {
	case !sameText(oldest.GetBody(), u.text):
		if err := u.edit(ctx, oldest.GetID(), u.text); err != nil {
			return Outcome{}, err
		}
		outcome.Action = Updated
	case u.posted && len(ours) == 1:
		outcome.Action = Created
	}
	for _, duplicate := range ours[1:] {
		if err := u.remove(ctx, duplicate.GetID()); err != nil && !isGone(err) {
			u.logf("warning: %v", err)
		}
	}
	return outcome, nil
}

// settle looks for other comments of ours once one is created: another job may have raced us, and only
// now is an app's login known. The report is posted by then, so a failure is only a warning.
func (u *upsert) settle(ctx context.Context, created *gh.IssueComment) Outcome {
	u.author = cmp.Or(created.GetUser().GetLogin(), u.author)
	ours, err := u.findOurs(ctx)
	if len(ours) > 0 && (len(ours) > 1 || ours[0].GetID() != created.GetID()) {
		var outcome Outcome
		outcome, err = u.keepOldest(ctx, ours)
		if err == nil {
			return outcome
		}
	}
	if err != nil && !errors.Is(err, context.Canceled) {
		u.logf("warning: the comment is posted, but an older one may remain: %v", err)
	}
	return Outcome{Action: Created, URL: u.printable(created.GetHTMLURL())}
}

// sameText ignores what GitHub may change in storing a body.
func sameText(a, b string) bool {
	stored := func(s string) string { return strings.TrimSpace(strings.ReplaceAll(s, "\r\n", "\n")) }
	return stored(a) == stored(b)
}
