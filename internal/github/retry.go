package github

import (
	"context"
	"fmt"
	"net/http"
	"strconv"
	"time"

	gh "github.com/google/go-github/v93/github"
)

const (
	maxAttempts = 5
	// maxWait bounds all waits together, so that a job is not held for the hour that a limit can last.
	maxWait = 15 * time.Minute
)

// retry makes a request that is safe to repeat.
func (c *client) retry(ctx context.Context, action string, request func() (*gh.Response, error)) error {
	for attempt := 1; ; attempt++ {
		resp, err := request()
		f := c.classify(action, resp, err)
		if f == nil {
			return nil
		}
		if err := c.pause(ctx, f, attempt); err != nil {
			return err
		}
	}
}

// pause waits until another attempt may follow f, or says why none will.
func (c *client) pause(ctx context.Context, f *failure, attempt int) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if !f.temporary() {
		return f
	}
	if attempt >= maxAttempts {
		return fmt.Errorf("%w; gave up after %d attempts", f, attempt)
	}
	delay := f.delay(c.Clock.Now(), attempt)
	if delay > maxWait-c.waited {
		return fmt.Errorf("%w; gave up, since waiting %v more would pass the limit of %v", f, delay, maxWait)
	}
	c.waited += delay
	c.logf("%v; trying again in %v", f, delay)
	return c.Clock.Sleep(ctx, delay)
}

func (f *failure) delay(now time.Time, attempt int) time.Duration {
	after := f.header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(after, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if date, err := http.ParseTime(after); err == nil {
		return until(now, date)
	}
	if !f.rateLimited {
		return time.Second << (attempt - 1)
	}
	if reset, err := strconv.ParseInt(f.header.Get("X-Ratelimit-Reset"), 10, 64); err == nil && exhausted(f.header) {
		return until(now, time.Unix(reset, 0))
	}
	return time.Minute << (attempt - 1)
}

// until adds a second, since the server gives whole seconds by a clock of its own.
func until(now, then time.Time) time.Duration {
	return max(then.Add(time.Second).Sub(now).Round(time.Second), time.Second)
}

func exhausted(header http.Header) bool { return header.Get("X-Ratelimit-Remaining") == "0" }
