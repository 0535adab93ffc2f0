package engines

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/disk"
	"github.com/occubench/occubench/internal/process"
)

// otherBuild is the native engine of another build of bench, run as a process per file.
type otherBuild struct {
	path     string
	identity engine.Identity
}

// patience is how many timeouts a file may take in all. The other build applies the
// timeout itself, to each function and each llc, so this catches only a broken one.
const patience = 10

func openOtherBuild(ctx context.Context, path, command string, timeout time.Duration) (*otherBuild, error) {
	e := &otherBuild{path: path}
	r, failed, err := e.ask(ctx, request{Command: command, Timeout: timeout}, nil)
	if failed != nil {
		err = fmt.Errorf("engine %q: %s", command, failed.Reason)
	}
	e.identity = engine.Identity{Command: command, Version: r.Version, Fingerprint: r.Fingerprint, Opaque: r.Opaque, RoundTrip: true}
	return e, err
}

func (e *otherBuild) Identity() engine.Identity { return e.identity }

func (e *otherBuild) Measure(ctx context.Context, in engine.Input, opts engine.Options) (result engine.Result, err error) {
	// An older build would not know of the pin.
	if reason := engine.PinnedElsewhere(in.Launches, opts.Target, opts.Retarget); reason != "" {
		return engine.FileResult(engine.Skipped, reason), nil
	}
	r, failed, err := e.ask(ctx, request{
		Command: e.identity.Command, Timeout: opts.Timeout, Input: &requestInput{Name: in.Name, Format: in.Format, Launches: in.Launches},
		Target: opts.Target.Name(), Depth: opts.Depth, Retarget: opts.Retarget, Remats: opts.Remats, Listings: opts.Listings,
		Timings: opts.Timings, Memory: opts.Memory,
	}, in.Content)
	switch {
	case err != nil:
		return result, err
	case failed != nil:
		return engine.FileResult(failed.Status, failed.Reason), nil
	case r.Fingerprint != e.identity.Fingerprint:
		return result, fmt.Errorf("%s or its llc changed during the run; run again once the build has finished", e.path)
	}
	result, err = r.result()
	if err != nil {
		return engine.FileResult(engine.Crashed, fmt.Sprint("the other bench's answer cannot be used: ", err)), nil
	}
	return result, nil
}

// ask sends one request. If the other build gave no reply, failed says why.
func (e *otherBuild) ask(ctx context.Context, req request, content []byte) (r reply, failed *engine.Function, err error) {
	scratch, err := disk.NewScratch("")
	if err != nil {
		return r, nil, err
	}
	defer scratch.Remove()
	dir := scratch.Path
	if req.Input != nil {
		req.Input.Path = filepath.Join(dir, "input")
		if err := os.WriteFile(req.Input.Path, content, 0o600); err != nil {
			return r, nil, err
		}
	}
	path := filepath.Join(dir, "request.json")
	text, err := json.Marshal(req)
	if err := errors.Join(err, os.WriteFile(path, text, 0o600)); err != nil {
		return r, nil, err
	}

	limit := patience * req.Timeout * time.Duration(max(1, req.Timings))
	out, err := process.Run(ctx, process.Command{Path: e.path, Args: []string{ServeCommand, path}, Env: []string{"TMPDIR=" + dir}, Timeout: limit})
	switch {
	case err != nil:
		return r, nil, err
	case out.TimedOut:
		return r, &engine.Function{Status: engine.Timeout, Reason: fmt.Sprintf("the other bench did not finish within %v", limit)}, nil
	}
	r, whole := decodeReply(out.Stdout)
	switch {
	case !out.Succeeded() || !whole:
		cause, _, _ := strings.Cut(out.Stderr, "\n")
		return r, &engine.Function{Status: engine.Crashed, Reason: fmt.Sprintf("the other bench gave no whole answer (%v): %.300s", out.Exit, cause)}, nil
	case r.Error != "":
		return r, nil, errors.New(r.Error)
	}
	return r, nil, nil
}

// decodeReply takes one line of JSON, which no shorter text can pass for.
func decodeReply(text string) (r reply, whole bool) {
	err := json.Unmarshal([]byte(text), &r)
	return r, err == nil && strings.HasSuffix(text, "\n")
}
