package native

// IR has to go through MIR to reach our passes, and that trip is no part of what is being measured.
// So at depth full, calls are linked as llc links them from IR, and llc also compiles the IR by
// itself. Its result stands in for ours, with a warning, where llc cannot finish its own MIR, and
// where ours has fewer waves. A failure of our passes is never covered up this way.

import (
	"context"
	"fmt"
	"slices"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/internal/input"
	"github.com/occubench/occubench/engine/internal/roundtrip"
	"github.com/occubench/occubench/internal/mir"
)

// forInput returns the engine for one input. It links calls only for IR: given MIR, llc does
// not either, and the two are to differ in nothing but the scheduler.
func (e *Engine) forInput(in engine.Input, opts engine.Options) *Engine {
	if e.llc == nil || in.Format == engine.MIR || opts.Depth != engine.Full {
		return e
	}
	linking := *e
	linking.llc = e.llc.Linking()
	return &linking
}

// linkAhead shows our passes what each call will change, so that they do not plan for the calling
// convention. It schedules the callees to find that out. Whatever then becomes of those, llc links
// the calls again before it finishes them.
func (e *Engine) linkAhead(ctx context.Context, d driver, in engine.Input) (engine.Input, error) {
	file, err := mir.Parse("llc's output", string(in.Content))
	if err != nil {
		return in, input.Failure("%v", err)
	}
	calls := roundtrip.FindCalls(file)
	callees := slices.Concat(calls.Levels()...)
	if len(callees) == 0 {
		return in, nil
	}
	draft := []byte(file.Preamble)
	for _, f := range file.Functions {
		if slices.Contains(callees, f) {
			_, f = d.schedule(ctx, file, f, f.Name)
		}
		draft = f.Append(draft)
	}
	clobbers, err := e.llc.Clobbers(ctx, engine.Input{Name: in.Name, Format: engine.MIR, Content: draft}, d.opts)
	if err != nil || len(clobbers) == 0 {
		return in, err
	}
	calls.Link(clobbers)
	calls.SkipSaving(callees)
	in.Content = file.Append(nil)
	return in, nil
}

// measureIR is measure, with LLVM's results where they have to stand in for ours.
func (e *Engine) measureIR(ctx context.Context, in engine.Input, opts engine.Options) (engine.Result, error) {
	ours, err := input.ResultOf(e.forInput(in, opts).measure(ctx, in, opts))
	if err != nil {
		return ours, err
	}
	if !slices.ContainsFunc(ours.Functions, isOK) {
		return e.replaceFile(ctx, in, opts, ours)
	}
	// Chosen passes are an experiment, whose outcome is wanted whatever it is.
	if opts.Depth != engine.Full || e.passes != "" {
		return ours, nil
	}
	opts.Timings = 0
	theirs, err := e.llc.WithScheduler().Measure(ctx, in, opts)
	if err != nil {
		return ours, err
	}
	ours.Partial = ours.Partial || !theirs.Repeatable()
	keepWaves(&ours, theirs)
	return ours, nil
}

func isOK(f engine.Function) bool { return f.Status == engine.OK }

// replaceFile returns LLVM's result for a file of which we measured nothing, if that is for llc's
// failing on the MIR as it wrote it. Otherwise it returns ours.
func (e *Engine) replaceFile(ctx context.Context, in engine.Input, opts engine.Options, ours engine.Result) (engine.Result, error) {
	failure := ours.Functions[0]
	if ours.Partial || failure.Status != engine.Failed && failure.Status != engine.Crashed {
		return ours, nil
	}
	llvm := e.llc.WithScheduler()
	theirs, err := llvm.Measure(ctx, in, opts)
	if err != nil || !slices.ContainsFunc(theirs.Functions, isOK) {
		return ours, err
	}
	cause, err := e.roundTripFailure(ctx, in, opts)
	if err != nil || cause == "" {
		return ours, err
	}
	for i := range theirs.Functions {
		if f := &theirs.Functions[i]; isOK(*f) {
			markAsLLVMs(f, "this file does not survive the trip through MIR: "+cause)
		}
	}
	return theirs, nil
}

// roundTripFailure has llc alone lower IR and go on from the MIR. It returns why that fails, or nothing.
func (e *Engine) roundTripFailure(ctx context.Context, in engine.Input, opts engine.Options) (cause string, err error) {
	lowered, err := e.llc.Lower(ctx, in, opts)
	if err != nil || lowered.Status != engine.OK {
		return lowered.Reason, err
	}
	finisher := e.forInput(in, opts).llc
	opts.Remats, opts.Timings, opts.Listings = false, 0, false
	in.Format, in.Content = engine.MIR, lowered.MIR
	resumed, err := finisher.Measure(ctx, in, opts)
	if err != nil || resumed.Partial || slices.ContainsFunc(resumed.Functions, isOK) {
		return "", err
	}
	return resumed.Functions[0].Reason, nil
}

// keepWaves gives LLVM's result to each kernel that has more waves with it.
func keepWaves(ours *engine.Result, theirs engine.Result) {
	for i, f := range ours.Functions {
		other := named(theirs, f.Name)
		waves, known := f.Values.Get(engine.Occupancy)
		theirWaves, _ := other.Values.Get(engine.Occupancy)
		if !isOK(f) || !isOK(other) || !known || theirWaves <= waves {
			continue
		}
		markAsLLVMs(&other, fmt.Sprintf("ours has an occupancy of %d, against %d", waves, theirWaves))
		ours.Functions[i] = other
		isItsListing := func(l engine.Listing) bool { return l.Function == f.Name }
		ours.Listings = slices.DeleteFunc(ours.Listings, isItsListing)
		if at := slices.IndexFunc(theirs.Listings, isItsListing); at >= 0 {
			ours.Listings = append(ours.Listings, theirs.Listings[at])
		}
	}
}

func markAsLLVMs(f *engine.Function, cause string) {
	f.Reason = "the result is LLVM's own, since " + cause
	f.Values.Set(engine.LLVMSchedule, 1)
}
