package native

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"runtime"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/internal/input"
	"github.com/occubench/occubench/engine/internal/kernel"
	"github.com/occubench/occubench/engine/internal/live"
	"github.com/occubench/occubench/engine/internal/pass"
	"github.com/occubench/occubench/engine/verify"
	"github.com/occubench/occubench/internal/ir"
	"github.com/occubench/occubench/internal/mir"
)

// driver takes the functions of one file through the passes.
type driver struct {
	steps    []step
	opts     engine.Options
	features string
	launches []engine.Launch
	tuning   pass.Tuning
	trace    io.Writer // nil for none
	// alone is set if the process does nothing else, so that we can time its garbage
	// collections, and use all the processors that it has.
	alone bool
}

// context is what the model needs of a file.
func (d driver) context(file *mir.File) kernel.Context {
	return kernel.Context{Target: d.opts.Target, Triple: file.IR.Triple, Features: d.features, Module: file.IR, Launches: d.launches}
}

// scheduled is a file after the passes. A function that is not OK is in it unchanged.
type scheduled struct {
	text      []byte
	functions []engine.Function // as at depth sched
	cpu       time.Duration     // of the analyses and passes
}

// schedule returns a function after the passes, or as it was if they fail.
func (d driver) schedule(ctx context.Context, file *mir.File, f *mir.Function, name string) (outcome, *mir.Function) {
	// The passes get a clone, so that nothing they do can reach what it is compared with.
	o, edited := d.bestPaced(ctx, file, f, name)
	if o.problem == nil {
		if fault := verify.Edit(file, f, edited, d.opts.Target); fault != nil {
			o.problem = input.Failure("the schedule failed verification: %s: %s", fault.Cause, fault.Instruction)
		}
	}
	if o.problem != nil {
		o.function, edited = engine.Function{Name: name, Status: o.problem.Status, Reason: o.problem.Reason}, f
	}
	return o, edited
}

type outcome struct {
	function engine.Function
	cpu      time.Duration
	pace     pace
	problem  *input.Problem
}

// isolate makes a panic or a timeout the failure of one function. The passes work on a
// goroutine that touches only that function, so one that is stuck can be left behind.
func (d driver) isolate(ctx context.Context, file *mir.File, f *mir.Function, name string) outcome {
	limits, err := d.context(file).Limits(file, f)
	if err != nil {
		return outcome{problem: input.Failure("line %d: %v", f.Line, err)}
	}
	if d.opts.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, d.opts.Timeout)
		defer cancel()
	}
	source := file.IR.Function(f.Name)
	done := make(chan outcome, 1)
	go func() { done <- d.runSteps(ctx, f, source, limits, name) }()
	select {
	case o := <-done:
		if o.problem == nil || ctx.Err() == nil {
			return o
		}
	case <-ctx.Done():
	}
	return outcome{problem: input.NewProblem(engine.Timeout, "the passes did not finish within %v (--timeout)", d.opts.Timeout)}
}

// tracer returns what prints a function's steps, or nil.
func (d driver) tracer(name string) func(pass.Step) {
	if d.trace == nil {
		return nil
	}
	return func(s pass.Step) {
		from, to := s.Block.TextBounds(s.Start, s.End)
		fmt.Fprintf(d.trace, "%q %s bb.%d [%d,%d) %d instructions (%d debug): %v -> %v: %s\n",
			name, s.Stage, s.Block.Number, from, to, to-from, to-from-(s.End-s.Start), s.Before, s.After, s.Outcome)
	}
}

func (d driver) runSteps(ctx context.Context, f *mir.Function, source *ir.Function, limits live.Limits, name string) (o outcome) {
	runtime.LockOSThread() // so that the thread's clock is this function's
	defer runtime.UnlockOSThread()
	current, start := "analysis", threadCPU()
	defer func() {
		if cause := recover(); cause != nil {
			o.problem = input.NewProblem(engine.Crashed, "panic in %s: %v", current, cause)
		}
	}()
	if len(f.Blocks) == 0 {
		return outcome{problem: input.Failure("line %d: the function has no body", f.Line)}
	}

	state := pass.New(ctx, f, source, limits)
	state.Tuning, state.Trace = d.tuning, d.tracer(name)
	if state.Unknown == 1 {
		state.Warnings = append(state.Warnings, "1 instruction with an unknown opcode was taken for a scheduling boundary")
	} else if state.Unknown > 1 {
		state.Warnings = append(state.Warnings, fmt.Sprintf("%d instructions with unknown opcodes were taken for scheduling boundaries", state.Unknown))
	}
	for _, s := range d.steps {
		current = s.pass
		err := state.Context.Err()
		if err == nil {
			err = s.run(state)
		}
		if err != nil {
			return outcome{problem: input.Failure("%s: %v", s.pass, err)}
		}
	}
	state.Store()
	o.cpu = threadCPU() - start

	o.function = kernel.Scheduled(name, f, limits, state.Func, state.Peak())
	o.function.Reason = strings.Join(state.Warnings, "; ")
	values := &o.function.Values
	if waves, known := values.Get(engine.Occupancy); known {
		values.Set(engine.ReportedOccupancy, waves)
		if len(d.steps) > 0 {
			// The header states what the replay of the allocator predicts, where there was one.
			f.SetOccupancy(cmp.Or(state.Waves, int(waves)))
			o.pace = paceOf(state, cmp.Or(state.Waves, int(waves)))
		}
	}
	if len(d.steps) > 0 && state.WaitsByHand {
		state.HoldWaits()
		state.Store()
	}
	values.Set(engine.SGPRSpills, int64(state.SGPRSpills))
	values.Set(engine.VGPRSpills, int64(state.VGPRSpills))
	if d.opts.Remats {
		values.Set(engine.Remats, int64(state.Remats+state.Sinks))
	}
	return o
}

func threadCPU() time.Duration {
	var now unix.Timespec
	unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &now) // this clock always exists
	return time.Duration(now.Nano())
}
