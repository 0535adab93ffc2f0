package nightly

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const (
	mostListed   = 100
	postAttempts = 3
	postTimeout  = 30 * time.Second
)

// message is what the webhook receives.
//
// `bench nightly` posts this for a night with regressions that are new and not accepted. Drift from the release is told once.
type message struct {
	// A summary for Slack or Mattermost. They act on markup, so it holds no name from a corpus or a commit.
	Text        string    `json:"text"`
	ID          string    `json:"id"` // A message that failed is sent again by the next nightly, with the same id.
	Series      string    `json:"series"`
	Commit      string    `json:"commit"`
	Subject     string    `json:"subject"`
	Runs        []runPair `json:"runs"`        // The comparisons that have news.
	Count       int       `json:"count"`       // How many regressions there are.
	Regressions []loss    `json:"regressions"` // The first 100.
}

type runPair struct {
	Corpus string `json:"corpus"`
	Base   int64  `json:"base"` // The id of a run, as is `head`.
	Head   int64  `json:"head"`
	Link   string `json:"link,omitempty"`
}

func (m message) with(found []loss) message {
	m.Count, m.Regressions = len(found), found[:min(len(found), mostListed)]
	m.ID = fmt.Sprintf("%s-%d-%d", m.Commit, m.Runs[0].Base, m.Runs[0].Head)
	series := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "@", "@\u200b").Replace(m.Series)
	m.Text = fmt.Sprintf("New regressions in %s at %.12s: %d", series, m.Commit, m.Count)
	for _, p := range m.Runs {
		m.Text += strings.TrimRight(fmt.Sprintf("\nbench compare %d %d  %s", p.Base, p.Head, p.Link), " ")
	}
	return m
}

// CheckWebhook fails for what cannot be a webhook's URL, without quoting it.
func CheckWebhook(address string) error {
	if u, err := url.Parse(address); err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" {
		return errors.New("it is not an http or https URL")
	}
	return nil
}

// post never puts the address in an error, since all of it is the secret.
func post(ctx context.Context, address string, m message) error {
	body, err := json.Marshal(m)
	if err != nil {
		return err
	}
	// A redirect would turn the POST into a GET, whose success means nothing.
	client := &http.Client{Timeout: postTimeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	for attempt := 1; ; attempt++ {
		request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
		if err != nil {
			return errors.New("its URL is not valid")
		}
		request.Header.Set("Content-Type", "application/json")
		failure, passing := errors.New("it could not be reached, or did not answer in time"), true
		if response, err := client.Do(request); err == nil {
			response.Body.Close()
			status := response.StatusCode
			if status/100 == 2 {
				return nil
			}
			failure, passing = fmt.Errorf("it answered %d %s", status, http.StatusText(status)), status >= 500 || status == http.StatusTooManyRequests
		}
		if !passing || attempt == postAttempts {
			return failure
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(time.Duration(attempt) * time.Second):
		}
	}
}
