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

// measured is a function's result, with the name under which llc's dumps show it.
type measured struct {
	engine.Function
	llcName string
	listing engine.Listing
}

func (j *job) measure() (result engine.Result, err error) {
	args, read := j.fullArgs(), j.readAssembly
	if j.opts.Depth == engine.Sched {
		args, err = j.schedArgs()
		read = j.readScheduled
	} else {
		err = j.checkStage()
	}
	if err != nil {
		return result, err
	}
	if j.opts.Remats && j.opts.Timings == 0 {
		args = append(args, j.dumpArgs()...)
	}
	out, err := j.runAdapting(args)
	if err != nil {
		return result, err
	}
	functions, err := read(out)
	if err != nil {
		return result, err
	}
	if functions = j.accountForMissing(functions, out.Stderr); len(functions) == 0 {
		return result, input.Failure("the file defines no function")
	}

	// The figures stand even if one of the further processes fails.
	again := func(args []string) (process.Outcome, bool) {
		out, runErr := j.run(args...)
		if p := input.AsProblem(runErr); p != nil {
			result.Partial = result.Partial || p.Status != engine.Failed
		} else if runErr != nil {
			err = runErr
		}
		return out, runErr == nil
	}
	if j.opts.Remats {
		dumped, ok := out, true
		if j.opts.Timings > 0 {
			dumpArgs, err := j.dumpOnlyArgs()
			if err != nil {
				return result, err
			}
			if dumped, ok = again(dumpArgs); ok && dumped.Stdout != "" {
				setScheduled(functions, dumped.Stdout)
			}
		}
		if ok && !j.setRemats(functions, dumped.Stderr) {
			result.Partial = true
		}
	}
	for i, ok := 0, true; i < j.opts.Timings && err == nil; i++ {
		if i > 0 {
			out, ok = again(args)
		}
		if ok {
			result.Samples = append(result.Samples, cost(out))
		}
	}
	for _, f := range functions {
		result.Functions = append(result.Functions, f.Function)
		if j.opts.Listings && f.Status == engine.OK {
			result.Listings = append(result.Listings, f.listing)
		}
	}
	return result, err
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
