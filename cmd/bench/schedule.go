package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/native"
	"github.com/occubench/occubench/internal/config"
	"github.com/occubench/occubench/internal/corpus"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/reports"
)

func init() { register(standaloneGroup, (*app).scheduleCommand) }

type scheduleFlags struct {
	opts            engine.Options
	passes, output  string
	traced, noCheck bool
	effort          effortFlags
}

func (a *app) scheduleCommand() *cobra.Command {
	s := scheduleFlags{opts: engine.Options{Depth: engine.Sched, Remats: true, Memory: defaultMemory}}
	cmd := &cobra.Command{
		Use:   "schedule FILE --target T [-o OUT]",
		Short: "Run the native engine's passes, from MIR to MIR",
		Long: `Run the native engine's passes, from MIR to MIR, and verify the result. The MIR goes to
standard output; with -o it goes to OUT, and each function's figures are printed instead.
A function that fails is written unchanged, and the exit status is then 2.

Before anything is written, an installed llc finishes the result under its machine verifier.
That takes far longer than scheduling; --no-check skips it, and so times the passes alone. The
input is then not mended either. The llc is that of --llc, or else the version that lowered the
file, or else the newest that reads it. If no result can be written, an earlier OUT is removed.

A line of --trace has the function, stage, block and bounds of a region, its pressure before and
after, and whether the new order was kept or reverted. At --effort max, 'bench verify' may reject
the functions that a comment marks as LLVM's own.`,
		Example: `  bench schedule k.mir --target gfx90a -o out.mir
  llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a -start-before=machine-scheduler -enable-misched=0 out.mir`,
		Args: arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			// Most of what is allocated lives until its function is done, and the engine collects then.
			defer debug.SetGCPercent(debug.SetGCPercent(800))
			if s.effort.effort == native.DefaultEffort {
				defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(threadsFor(args[0])))
			}
			prepareHeapFor(args[0])
			in, err := a.readLaunchedMIR(args[0])
			if err != nil {
				return errors.Join(err, removeEarlierOutput(s.output, args[0]))
			}
			text, functions, err := a.scheduleAndCheck(cmd, &s, in)
			if err != nil {
				return errors.Join(fmt.Errorf("%s: %w", args[0], err), removeEarlierOutput(s.output, args[0]))
			}
			results := record.RunResults{Run: record.Run{Depth: s.opts.Depth}}
			for _, f := range functions {
				results.Rows = append(results.Rows, record.Row{Target: s.opts.Target.Name(), File: filepath.Base(args[0]), Function: f})
			}
			unwritten := a.writeScheduled(s.output, text, results)
			if unwritten == nil && filepath.Ext(s.output) == ".mir" {
				unwritten = corpus.WriteLaunchFile(s.output, in.Launches, s.opts.Target.Name())
			}
			if err := reports.WriteProblems(a.stderr, results.Rows, len(functions)); err != nil || unwritten != nil {
				return cmp.Or(unwritten, err)
			}
			if failed := results.Summary().Failures; failed > 0 {
				return fmt.Errorf("%s: %d of %d functions could not be scheduled", args[0], failed, len(functions))
			}
			return nil
		},
	}
	addTargetFlag(cmd, &s.opts.Target)
	flags := cmd.Flags()
	flags.StringVar(&s.passes, "passes", native.DefaultPasses, "a `LIST` of sink, schedule, remat, tiles and spill, which run in that order; or none")
	flags.BoolVar(&s.traced, "trace", false, "show each region at each stage, on standard error")
	flags.StringVarP(&s.output, "output", "o", "", "write the MIR to `OUT`")
	addFlag(cmd, &s.opts.Timeout, "timeout", defaultTimeout.String(), "the `TIME` that one function, or one llc, may take; 0 for no limit", config.ParseTimeout)
	addNoCheckFlag(cmd, &s.noCheck)
	s.effort.add(cmd)
	addRetargetFlag(cmd, &s.opts.Retarget)
	a.addFormatFlag(cmd)
	return cmd
}

// scheduleAndCheck returns MIR only if it may be handed over.
func (a *app) scheduleAndCheck(cmd *cobra.Command, s *scheduleFlags, in engine.Input) ([]byte, []engine.Function, error) {
	var trace io.Writer
	if s.traced {
		trace = a.stderr
	}
	if s.noCheck {
		if s.effort.llc != "" && s.effort.effort != native.MaxEffort {
			a.note("warning: with --no-check, --llc has no effect without --effort max")
		}
		return a.schedule(cmd, s.effort, in, s.passes, &s.opts, trace)
	}
	handOver, err := native.NewHandOver(cmd.Context(), s.effort.llc, in, s.opts)
	if err != nil {
		return nil, nil, err
	}
	text, functions, err := a.schedule(cmd, s.effort, handOver.Input, s.passes, &s.opts, trace)
	if err != nil {
		return nil, nil, err
	}
	if err := handOver.Check(cmd.Context(), text); err != nil {
		return nil, nil, fmt.Errorf("%w; nothing was written, and --no-check writes it anyway", err)
	}
	for _, note := range handOver.Notes {
		a.note("%s", reports.Printable(note))
	}
	return text, functions, nil
}

// removeEarlierOutput keeps an old file from being taken for the result of a command that failed.
// It spares the input, and any file if there is no input, since the two may have been swapped.
func removeEarlierOutput(output, input string) error {
	earlier, err := os.Lstat(output)
	if err != nil || output == "-" || !earlier.Mode().IsRegular() {
		return nil
	}
	source, err := os.Stat(input)
	if err != nil || os.SameFile(source, earlier) {
		return nil
	}
	return os.Remove(output)
}

// writeScheduled prints the MIR, or if that goes to a file, the figures.
func (a *app) writeScheduled(output string, mir []byte, results record.RunResults) error {
	if output == "" || output == "-" {
		_, err := a.stdout.Write(mir)
		return err
	}
	if err := os.WriteFile(output, mir, 0o666); err != nil {
		return err
	}
	return reports.WriteFunctions(a.stdout, a.format, results)
}
