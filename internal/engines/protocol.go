package engines

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/native"
	"github.com/occubench/occubench/targets"
)

// ServeCommand is the hidden command by which one build of bench uses the native engine
// of another: "bench native-engine REQUEST.json" prints a reply. Released builds must
// understand each other, so fields may be added here but never changed, and metrics go by name.
const ServeCommand = "native-engine"

type request struct {
	Command string        `json:"command"`
	Timeout time.Duration `json:"timeout_ns"`
	// Without an input, only the identity is wanted.
	Input    *requestInput `json:"input,omitempty"`
	Target   string        `json:"target,omitempty"`
	Depth    engine.Depth  `json:"depth,omitempty"`
	Retarget bool          `json:"retarget,omitempty"`
	Remats   bool          `json:"remats,omitempty"`
	Listings bool          `json:"listings,omitempty"`
	Timings  int           `json:"timings,omitempty"`
	Memory   int64         `json:"memory,omitempty"`
}

type requestInput struct {
	Name   string        `json:"name"`
	Format engine.Format `json:"format"`
	Path   string        `json:"path"`
	// A build that does not know of launches sets no conditions, and so shows that it has ignored them.
	Launches []engine.Launch `json:"launches,omitempty"`
}

type reply struct {
	Error       string          `json:"error,omitempty"` // the run cannot go on
	Version     string          `json:"version"`
	Fingerprint string          `json:"fingerprint"`
	Opaque      bool            `json:"opaque"`
	Functions   []replyFunction `json:"functions"`
	Samples     []namedValues   `json:"samples"`
	Partial     bool            `json:"partial"`
}

type replyFunction struct {
	Name     []byte        `json:"name"` // it need not be UTF-8
	Status   engine.Status `json:"status"`
	Reason   string        `json:"reason"`
	CodeHash string        `json:"code_hash"`
	Values   namedValues   `json:"values"`
	Listing  []byte        `json:"listing,omitempty"` // encoded; only if it was asked for
}

type namedValues map[string]int64

var allMetrics = slices.Concat(engine.FunctionMetrics(), engine.NoisyMetrics())

func nameValues(values engine.Values) namedValues {
	named := namedValues{}
	for _, m := range allMetrics {
		if value, known := values.Get(m); known {
			named[m.String()] = value
		}
	}
	return named
}

func (named namedValues) values() (values engine.Values) {
	for _, m := range allMetrics {
		if value, known := named[m.String()]; known {
			values.Set(m, value)
		}
	}
	return values
}

// result fails for a reply that lacks something that every build sends.
func (r reply) result() (result engine.Result, err error) {
	if len(r.Functions) == 0 {
		return result, errors.New("it names no function")
	}
	for _, f := range r.Functions {
		name := string(f.Name)
		if !slices.Contains(engine.Statuses(), f.Status) {
			return result, fmt.Errorf("the status %.40q is not known", f.Status)
		}
		result.Functions = append(result.Functions, engine.Function{
			Name: name, Status: f.Status, Reason: f.Reason, CodeHash: f.CodeHash, Values: f.Values.values(),
		})
		if len(f.Listing) > 0 {
			listing, err := engine.DecodeListing(name, f.Listing)
			if err != nil {
				return result, err
			}
			result.Listings = append(result.Listings, listing)
		}
	}
	for _, sample := range r.Samples {
		result.Samples = append(result.Samples, sample.values())
	}
	result.Partial = r.Partial
	return result, nil
}

// Serve answers the request in a file.
func Serve(ctx context.Context, requestPath string, out io.Writer) error {
	text, err := os.ReadFile(requestPath)
	if err != nil {
		return err
	}
	var req request
	if err := json.Unmarshal(text, &req); err != nil {
		return fmt.Errorf("%s: %w", requestPath, err)
	}
	answer, err := answer(ctx, req)
	if err != nil {
		answer.Error = err.Error()
	}
	return json.NewEncoder(out).Encode(answer)
}

func answer(ctx context.Context, req request) (reply, error) {
	e, err := native.Open(ctx, req.Command, req.Timeout)
	if err != nil {
		return reply{}, err
	}
	r := reply{Version: e.Identity().Version, Fingerprint: e.Identity().Fingerprint, Opaque: e.Identity().Opaque}
	if req.Input == nil {
		return r, nil
	}
	in := engine.Input{Name: req.Input.Name, Format: req.Input.Format, Launches: req.Input.Launches}
	in.Content, err = os.ReadFile(req.Input.Path)
	if err != nil {
		return r, err
	}
	opts := engine.Options{Depth: req.Depth, Retarget: req.Retarget, Remats: req.Remats, Listings: req.Listings, Timings: req.Timings, Timeout: req.Timeout, Memory: req.Memory}
	opts.Target, err = targets.Lookup(req.Target)
	if err != nil {
		return r, err
	}
	result, err := e.Measure(ctx, in, opts)
	listings := map[string][]byte{}
	for _, listing := range result.Listings {
		listings[listing.Function] = listing.Encode()
	}
	for _, f := range result.Functions {
		r.Functions = append(r.Functions, replyFunction{[]byte(f.Name), f.Status, f.Reason, f.CodeHash, nameValues(f.Values), listings[f.Name]})
	}
	for _, sample := range result.Samples {
		r.Samples = append(r.Samples, nameValues(sample))
	}
	r.Partial = result.Partial
	return r, err
}
