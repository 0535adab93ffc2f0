package native

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"flag"
	"fmt"
	"io"
	"time"
	"unsafe"

	"github.com/kballard/go-shellquote"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/internal/input"
	"github.com/occubench/occubench/engine/llc"
	"github.com/occubench/occubench/internal/process"
)

// Engine is the native engine with its flags.
type Engine struct {
	identity engine.Identity
	passes   string // empty for the default
	effort   Effort
	// llc lowers IR and finishes schedules, with its own scheduler off. It is nil if
	// none is installed.
	llc *llc.Engine
}

// Open reads an engine such as "native --passes=schedule --llc=llc-22". Its first word
// is not looked at. The timeout is as for [llc.Open].
func Open(ctx context.Context, command string, timeout time.Duration) (*Engine, error) {
	e := &Engine{identity: engine.Identity{Command: command, Version: "native", RoundTrip: true}}
	if err := e.open(ctx, timeout); err != nil {
		return nil, fmt.Errorf("engine %q: %w", command, err)
	}
	return e, nil
}

func (e *Engine) open(ctx context.Context, timeout time.Duration) error {
	words, err := shellquote.Split(e.identity.Command)
	if err != nil {
		return err
	}
	flags := flag.NewFlagSet("native", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	effort, llcCommand := string(DefaultEffort), ""
	flags.Func("passes", "", setOnce(&e.passes))
	flags.Func("effort", "", setOnce(&effort))
	flags.Func("llc", "", setOnce(&llcCommand))
	if err := flags.Parse(words[min(1, len(words)):]); err != nil || flags.NArg() > 0 {
		return errors.Join(err, errors.New("the native engine takes --passes=LIST, --effort=default|max and --llc=ENGINE"))
	}
	if e.effort, err = ParseEffort(effort); err != nil {
		return err
	}
	if _, err := e.steps(engine.Full); err != nil {
		return err
	}

	if llcCommand == "" {
		for e.llc = range llc.Installed(ctx, timeout, schedulerOff) {
			break
		}
	} else if e.llc, err = llc.Open(ctx, llcCommand+" "+schedulerOff, timeout); err != nil {
		return err
	}
	var backEnd engine.Identity
	if e.llc != nil {
		backEnd = e.llc.Identity()
		e.identity.Version, e.identity.Opaque = "native with "+backEnd.Version, backEnd.Opaque
	}
	executable, err := process.SelfDigest()
	digest := sha256.New()
	fmt.Fprintln(digest, executable, backEnd.Fingerprint, e.passes, e.effort)
	e.identity.Fingerprint = hex.EncodeToString(digest.Sum(nil))
	return err
}

// setOnce reads a flag's value, and refuses a second one, which would silently replace the first.
func setOnce(value *string) func(string) error {
	given := false
	return func(text string) error {
		if given && text != *value {
			return errors.New("it is given twice, and takes one value")
		}
		*value = text
		given = true
		return nil
	}
}

func (e *Engine) steps(depth engine.Depth) ([]step, error) {
	if depth == engine.Sched {
		return selectSteps(cmp.Or(e.passes, DefaultPasses))
	}
	return selectSteps(cmp.Or(e.passes, passesBeforeLLC))
}

// Identity implements [engine.Engine].
func (e *Engine) Identity() engine.Identity { return e.identity }

// Measure implements [engine.Engine]. The timeout applies to each function, and to each llc process.
func (e *Engine) Measure(ctx context.Context, in engine.Input, opts engine.Options) (engine.Result, error) {
	if in.Format != engine.MIR && e.llc != nil {
		return e.measureIR(ctx, in, opts)
	}
	return input.ResultOf(e.measure(ctx, in, opts))
}

// prepare returns the driver, and the input as MIR.
func (e *Engine) prepare(ctx context.Context, in engine.Input, opts engine.Options) (d driver, _ engine.Input, err error) {
	d.opts, d.launches = opts, in.Launches
	d.steps, err = e.steps(opts.Depth)
	if err != nil {
		return d, in, err
	}
	if e.llc != nil {
		d.features, err = e.llc.FeaturesFor(ctx, opts)
		if err != nil {
			return d, in, err
		}
	} else if in.Format != engine.MIR || opts.Depth != engine.Sched {
		return d, in, input.Failure("without an llc, the native engine takes only MIR at --depth sched; install llc-22, or name one with --llc")
	}
	if in.Format == engine.MIR {
		return d, in, nil
	}
	lowered, err := e.llc.Lower(ctx, in, opts)
	in.Format, in.Content = engine.MIR, lowered.MIR
	err = cmp.Or(err, lowered.Err())
	if err == nil && e.llc.Links() {
		in, err = e.linkAhead(ctx, d, in)
	}
	return d, in, err
}

func (e *Engine) measure(ctx context.Context, in engine.Input, opts engine.Options) (result engine.Result, err error) {
	if e.effort == MaxEffort {
		best, err := e.Search(ctx, in, opts, "", nil)
		return best.Result, err
	}
	d, in, err := e.prepare(ctx, in, opts)
	if err != nil {
		return result, err
	}
	var s scheduled
	var times []time.Duration
	for range max(1, opts.Timings) {
		s, err = d.run(ctx, string(in.Content))
		if err != nil {
			return result, err
		}
		times = append(times, s.cpu)
	}
	result.Samples = make([]engine.Values, opts.Timings)
	if opts.Depth != engine.Sched {
		result, err = e.finish(ctx, in, s.text, opts)
		if err != nil {
			return result, err
		}
	}
	result = d.combine(in.Content, s, result)
	// Our passes share a process with the rest of the run, so their memory is unknown.
	for i, finishing := range result.Samples {
		millis, _ := finishing.Get(engine.CompileMillis)
		result.Samples[i] = engine.Values{}
		result.Samples[i].Set(engine.CompileMillis, max(1, millis+times[i].Milliseconds()))
	}
	return result, nil
}

// finish has llc take a schedule of some MIR to the final code.
func (e *Engine) finish(ctx context.Context, in engine.Input, schedule []byte, opts engine.Options) (engine.Result, error) {
	opts.Remats = false
	result, err := e.llc.Measure(ctx, engine.Input{Name: in.Name, Format: engine.MIR, Content: schedule, Launches: in.Launches}, opts)
	if err != nil || result.Functions[0].Status != engine.Incompatible {
		return result, err
	}
	// If llc reads the input, it is our passes that made the MIR unreadable, and not another version.
	opts.Timings, opts.Listings = 0, false
	unscheduled, err := e.llc.Measure(ctx, in, opts)
	if err != nil || unscheduled.Functions[0].Status == engine.Incompatible {
		return unscheduled, err
	}
	return result, input.Failure("llc reads the input, but not what the passes made of it: %s", result.Functions[0].Reason)
}

// combine completes llc's result, which at depth sched has no functions, with that of the passes.
func (d driver) combine(source []byte, s scheduled, result engine.Result) engine.Result {
	var listings []engine.Listing
	if d.opts.Listings {
		listings = d.listings(source, s)
	}
	if d.opts.Depth == engine.Sched {
		result.Functions, result.Listings = s.functions, listings
		return result
	}
	merge(result.Functions, s.functions)
	result.Listings = mergeListings(result.Listings, listings)
	return result
}

// merge adds what the passes know to the figures of the final code.
func merge(finished, scheduled []engine.Function) {
	position := map[string]int{}
	for i, f := range scheduled {
		position[f.Name] = i
	}
	for i := range finished {
		f := &finished[i]
		switch at, found := position[f.Name]; {
		case !found || f.Status != engine.OK:
		case scheduled[at].Status != engine.OK:
			*f = scheduled[at] // llc finished it unscheduled, which is not our result
		default:
			f.Reason = scheduled[at].Reason
			if remats, known := scheduled[at].Values.Get(engine.Remats); known {
				f.Values.Set(engine.Remats, remats)
			}
		}
	}
}

// Schedule runs passes over MIR, and returns the new text with each function's result
// at depth sched. A function that is not OK is left as it was. If trace is not nil, it
// gets a line for each region at each stage of scheduling.
//
// It is for a process that does nothing else meanwhile, since it starts garbage collections.
func Schedule(ctx context.Context, text []byte, passes string, opts engine.Options, trace io.Writer, launches ...engine.Launch) ([]byte, []engine.Function, error) {
	steps, err := selectSteps(passes)
	if err != nil {
		return nil, nil, err
	}
	s, err := driver{steps: steps, opts: opts, launches: launches, trace: trace, alone: true}.run(ctx, unsafe.String(unsafe.SliceData(text), len(text)))
	return s.text, s.functions, err
}
