package main

import (
	"cmp"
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

func (a *app) scheduleCommand() *cobra.Command {
	opts := engine.Options{Depth: engine.Sched, Remats: true}
	var passes, output string
	var traced bool
	var effort effortFlags
	cmd := &cobra.Command{
		Use:   "schedule FILE --target T [-o OUT]",
		Short: "Run the native engine's passes, from MIR to MIR",
		Long: `Run the native engine's passes, from MIR to MIR, and verify the result. The MIR goes to
standard output; with -o it goes to OUT, and each function's figures are printed instead.
A function that fails is written unchanged, and the exit status is then 2.`,
		Example: `  bench schedule k.mir --target gfx90a -o out.mir
  llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a -start-before=machine-scheduler -enable-misched=0 out.mir`,
		Args: arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			// Most of what is allocated lives until its function is done, and the engine collects then.
			defer debug.SetGCPercent(debug.SetGCPercent(800))
			if effort.effort == native.DefaultEffort {
				defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(threadsFor(args[0])))
			}
			prepareHeapFor(args[0])
			in, err := a.readLaunchedMIR(args[0])
			if err != nil {
				return err
			}
			var trace io.Writer
			if traced {
				trace = a.stderr
			}
			text, functions, err := a.schedule(cmd, effort, in, passes, &opts, trace)
			if err != nil {
				return fmt.Errorf("%s: %w", args[0], err)
			}
			results := record.RunResults{Run: record.Run{Depth: opts.Depth}}
			for _, f := range functions {
				results.Rows = append(results.Rows, record.Row{Target: opts.Target.Name(), File: filepath.Base(args[0]), Function: f})
			}
			unwritten := a.writeScheduled(output, text, results)
			if unwritten == nil && filepath.Ext(output) == ".mir" {
				unwritten = corpus.WriteLaunchFile(output, in.Launches, opts.Target.Name())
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
	addTargetFlag(cmd, &opts.Target)
	flags := cmd.Flags()
	flags.StringVar(&passes, "passes", native.DefaultPasses, "a `LIST` of sink, schedule, remat and spill, which run in that order; or none")
	flags.BoolVar(&traced, "trace", false, "show each region at each stage, on standard error")
	flags.StringVarP(&output, "output", "o", "", "write the MIR to `OUT`")
	addFlag(cmd, &opts.Timeout, "timeout", defaultTimeout.String(), "the `TIME` that one function may take; 0 for no limit", config.ParseTimeout)
	effort.add(cmd)
	addRetargetFlag(cmd, &opts.Retarget)
	a.addFormatFlag(cmd)
	return cmd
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
