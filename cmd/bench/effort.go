package main

import (
	"fmt"
	"io"
	"slices"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/native"
)

// effortFlags are those of the schedule command that choose how hard it tries.
type effortFlags struct {
	effort native.Effort
	llc    string
}

func (e *effortFlags) add(cmd *cobra.Command) {
	addFlag(cmd, &e.effort, "effort", string(native.DefaultEffort), "`EFFORT`: default, or max to try several schedules through llc's allocator", native.ParseEffort)
	cmd.Flags().StringVar(&e.llc, "llc", "", "the `ENGINE` that checks the result, and whose allocator judges at --effort max (default an llc on PATH)")
}

// schedule is [native.Schedule] at the effort chosen. It sets the depth that the figures are of.
func (a *app) schedule(cmd *cobra.Command, e effortFlags, in engine.Input, passes string, opts *engine.Options, trace io.Writer) ([]byte, []engine.Function, error) {
	ctx := cmd.Context()
	if e.effort != native.MaxEffort {
		return native.Schedule(ctx, in.Content, passes, *opts, trace, in.Launches...)
	}
	words := []string{"native", "--llc=" + e.llc}
	if cmd.Flags().Changed("passes") {
		words = append(words, "--passes="+passes)
	}
	searcher, err := native.Open(ctx, shellquote.Join(words...), opts.Timeout)
	if err != nil {
		return nil, nil, err
	}
	in.Name, in.Format = "", engine.MIR
	opts.Depth, opts.Memory = engine.Full, defaultMemory
	best, err := searcher.Search(ctx, in, *opts, "", trace)
	if err == nil && slices.ContainsFunc(best.Functions, func(f engine.Function) bool { return f.Status == engine.OK }) {
		a.note("The figures are those of the final code. To get it: %s -mcpu=%s -start-before=machine-scheduler OUT", best.Finish, opts.Target.Name())
		if best.Unscheduled {
			a.note("warning: the MIR is unchanged, since llc does best with it when it schedules the file itself")
		}
		return best.MIR, best.Functions, nil
	}

	cause := fmt.Sprint(err)
	if err == nil {
		cause, trace = best.Functions[0].Reason, nil // it has been shown
	}
	opts.Depth = engine.Sched
	best, err = searcher.Search(ctx, in, *opts, "", trace)
	if err == nil {
		a.note("warning: schedules were judged by pressure, since no llc finishes this file: %s", cause)
	}
	return best.MIR, best.Functions, err
}
