package llc

import (
	"context"
	"slices"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/internal/input"
	"github.com/occubench/occubench/internal/process"
)

// Measure implements [engine.Engine].
//
// One llc process gives the figures. Counting remats makes llc dump the code around
// its scheduler, which would distort its time and memory, so when those are wanted
// too, a second process does the dumping and stops there.
func (e *Engine) Measure(ctx context.Context, in engine.Input, opts engine.Options) (result engine.Result, err error) {
	err = e.withJob(ctx, in, opts, func(j *job) (err error) {
		result, err = j.measure()
		return err
	})
	return input.ResultOf(result, err)
}

// TimingTakesProcess implements [engine.CostlyTimer]. A process that dumps is never timed, so
// that all stored timings are of one kind, and can be compared.
func (e *Engine) TimingTakesProcess(opts engine.Options) bool { return opts.Remats }

// measured is a function's result, with the name under which llc's dumps show it.
type measured struct {
	engine.Function
	llcName       string
	listing       engine.Listing
	outputMissing bool // it failed for lack of output, which may not happen again
}

func (j *job) measure() (result engine.Result, err error) {
	args, err := j.measureArgs()
	if err != nil {
		return result, err
	}
	if j.opts.Depth == engine.Full {
		if _, err := j.link(); err != nil {
			return result, err
		}
	}
	out, err := j.runAdapting(args)
	if err != nil {
		return result, err
	}
	functions, emitted, err := j.readFunctions(out)
	if err != nil {
		return result, err
	}
	if j.opts.Remats {
		if err := j.countRemats(functions, emitted, out); err != nil {
			return result, err
		}
	}
	result.Samples, err = j.takeTimings(args, out)
	result.Partial = j.partial
	for _, f := range functions {
		result.Functions = append(result.Functions, f.Function)
		result.Partial = result.Partial || f.outputMissing
		if j.opts.Listings && f.Status == engine.OK {
			result.Listings = append(result.Listings, f.listing)
		}
	}
	return result, err
}

// readFunctions returns a result for each function of the input, and how many llc emitted.
func (j *job) readFunctions(out process.Outcome) (functions []measured, emitted int, err error) {
	read := j.readAssembly
	if j.opts.Depth == engine.Sched {
		read = j.readScheduled
	}
	found, err := read(out)
	if err != nil {
		return nil, 0, err
	}
	functions = j.accountForMissing(found, out)
	if len(functions) == 0 {
		return nil, 0, input.Failure("the file defines no function")
	}
	return functions, len(found), nil
}

// countRemats reads the dumps of the measured process or, if that one was timed, of another.
func (j *job) countRemats(functions []measured, emitted int, out process.Outcome) error {
	if !slices.ContainsFunc(functions, func(f measured) bool { return f.Status == engine.OK }) {
		return nil
	}
	if j.opts.Timings == 0 {
		return j.setRemats(functions, emitted, out.Stderr)
	}
	args, err := j.dumpOnlyArgs()
	if err != nil {
		return err
	}
	dumped, ok, err := j.runAgain(args)
	if !ok {
		return err
	}
	if dumped.Stdout != "" {
		setScheduled(functions, dumped.Stdout)
	}
	return j.setRemats(functions, emitted, dumped.Stderr)
}

// takeTimings counts the measured process as the first timing.
func (j *job) takeTimings(args []string, first process.Outcome) (samples []engine.Values, err error) {
	if j.opts.Timings > 0 {
		samples = append(samples, cost(first))
	}
	for range j.opts.Timings - 1 {
		out, ok, err := j.runAgain(args)
		if err != nil {
			return nil, err
		}
		if ok {
			samples = append(samples, cost(out))
		}
	}
	return samples, nil
}

// runAgain runs a further process, once the figures are known. They stand if it fails, but not
// if its output is cut short while it claims success: such an engine cannot be believed.
func (j *job) runAgain(args []string) (out process.Outcome, ok bool, err error) {
	out, err = j.run(args...)
	if p := input.AsProblem(err); p != nil && !p.Partial {
		j.partial = j.partial || p.Status != engine.Failed
		return out, false, nil
	}
	return out, err == nil, err
}

// measureArgs is for the process that gives the figures.
func (j *job) measureArgs() (args []string, err error) {
	if j.opts.Depth == engine.Sched {
		args, err = j.schedArgs()
	} else {
		args, err = j.fullArgs(), j.checkStage()
	}
	if j.opts.Remats && j.opts.Timings == 0 {
		args = append(args, j.dumpArgs()...)
	}
	return args, err
}

func (j *job) fullArgs() []string {
	args := []string{"-pass-remarks-analysis=kernel-resource-usage", removalRemarks}
	if j.machine != nil {
		// Not -start-after, which also skips the four passes that follow.
		args = append(args, "-start-before="+schedulerPass)
	}
	return args
}

func (j *job) schedArgs() (_ []string, err error) {
	var stop string
	if j.machine == nil {
		stop, err = j.stopAtScheduler()
	}
	return j.schedArgsTo(stop), err
}

// schedArgsTo takes the flag that ends the work on IR. MIR needs none.
func (j *job) schedArgsTo(stop string) []string {
	if j.machine != nil {
		return []string{"-run-pass=" + schedulerPass, "-simplify-mir"}
	}
	return []string{stop, "-simplify-mir", removalRemarks}
}

// dumpOnlyArgs is for the process that counts remats apart from the timed one.
func (j *job) dumpOnlyArgs() ([]string, error) {
	// Printing MIR takes time, so the dumps stand in for it wherever there are any.
	if j.opts.Listings && j.schedulerOff && j.opts.Depth == engine.Full {
		if args, err := j.schedArgs(); input.AsProblem(err) == nil {
			return append(args, j.dumpArgs()...), err
		}
	}
	return slices.Concat(j.schedArgsTo(stopPastScheduler), j.dumpArgs(), []string{"-filetype=null"}), nil
}

func cost(out process.Outcome) (v engine.Values) {
	v.Set(engine.CompileMillis, max(1, out.CPU.Milliseconds()))
	v.Set(engine.PeakMemoryKiB, out.PeakKiB)
	return v
}
