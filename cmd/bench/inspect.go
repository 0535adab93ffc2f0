package main

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/built"
	"github.com/occubench/occubench/internal/inspect"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/text"
	"github.com/occubench/occubench/internal/verdict"
	"github.com/occubench/occubench/reports"
)

func init() { register(standaloneGroup, (*app).inspectCommand) }

type inspectFlags struct {
	inspect.Request
	objdump string
	rowOrder
}

func (a *app) inspectCommand() *cobra.Command {
	var f inspectFlags
	cmd := &cobra.Command{
		Use:   "inspect PATH...",
		Short: "Print a row per kernel of code that is already built",
		Long: `Print a row per kernel of code that is already built, with what limits its waves.
PATH is a file or a folder: assembly (.s, .amdgcn), code objects (.hsaco, .co), offload bundles,
objects, archives, libraries and programs that hold them, or a Triton cache.
A file that cannot be read is a failed row, and the rest is still printed.
Exit status: 1 if a [[limit]] of bench.toml is broken. Otherwise 2 if one cannot be checked,
if a row has failed that no [[ignore]] covers, or if no kernel could be measured.`,
		Example: `  bench inspect build/libkernels.so --target gfx942 --sort vgpr_spills --top 10
  bench inspect ~/.triton/cache --function gemm`,
		Args: func(cmd *cobra.Command, args []string) error { return arguments(1, max(1, len(args)))(cmd, args) },
		RunE: func(cmd *cobra.Command, args []string) error {
			// Nearly all that stays in memory is the rows, so the usual room for garbage would double it.
			defer debug.SetGCPercent(debug.SetGCPercent(50))
			inspection, err := a.inspect(cmd.Context(), f, args)
			if err != nil {
				return err
			}
			inspection.Rows = f.arrange(inspection.Rows)
			if err := reports.WriteInspection(a.stdout, a.format, inspection); err != nil {
				return err
			}
			return a.concludeInspection(inspection)
		},
	}
	flags := cmd.Flags()
	addTargetsFlag(cmd, &f.Targets, "only these `TARGETS`; gfx90a takes in gfx90a:xnack- and its like")
	addIncludeFlag(cmd, &f.Include)
	flags.StringArrayVar(&f.Functions, "function", nil, "only kernels whose name, mangled or not, has `TEXT` in it or matches it as a glob; may be repeated")
	f.rowOrder.addFlags(cmd, inspect.ParseFigure)
	flags.BoolVar(&f.Disassemble, "disassemble", false, fmt.Sprintf("get instructions and loop figures even of more than %s of machine code", humanize.IBytes(inspect.Budget)))
	flags.StringVar(&f.objdump, "objdump", "", "the llvm-objdump `PROGRAM`, or none (default the newest that is installed)")
	addJobsFlag(cmd, &f.Jobs)
	a.addFormatFlag(cmd)
	return cmd
}

// inspect returns every row that the filters select, and has printed its warnings.
func (a *app) inspect(ctx context.Context, f inspectFlags, paths []string) (reports.Inspection, error) {
	file, err := a.config()
	if err != nil {
		return reports.Inspection{}, err
	}
	e, err := built.Open(ctx, shellquote.Join(engine.BuiltCommand, "--objdump="+f.objdump), file.Timeout)
	if err != nil {
		return reports.Inspection{}, err
	}
	f.Judging = verdict.Options{Rules: file.Rules, Limits: file.Limits}
	f.Options = engine.Options{Timeout: file.Timeout, Memory: file.Memory}
	for _, path := range paths {
		f.Paths = append(f.Paths, inspect.PathIn(file, path))
	}
	if f.sort != nil {
		f.Needs = append(f.Needs, *f.sort)
	}
	inspection, err := inspect.Inspect(ctx, e, f.Request)
	for _, warning := range inspection.Warnings {
		a.note("warning: %s", warning)
	}
	return inspection, err
}

// concludeInspection does not let a damaged library pass for a whole one with fewer kernels.
func (a *app) concludeInspection(inspection reports.Inspection) error {
	if !slices.ContainsFunc(inspection.Rows, func(row record.Row) bool { return row.Status == engine.OK }) {
		return errors.New("no kernel could be measured")
	}
	if err := a.concludeLimits(inspection.Limits); err != nil {
		return err
	}
	if inspection.Failures > 0 {
		return fmt.Errorf("%s failed, so kernels are missing or lack their figures; each gives its reason", text.Count(inspection.Failures, "row"))
	}
	return nil
}

// concludeLimits prints what the limits found below the kernels, or beside an output that is for scripts.
func (a *app) concludeLimits(checks []*verdict.LimitCheck) error {
	if len(checks) == 0 {
		return nil
	}
	out, format := a.stdout, a.format
	if format == reports.CSV || format == reports.JSON {
		out, format = a.stderr, reports.Table
	}
	fmt.Fprintln(out)
	if err := reports.WriteLimits(out, format, checks); err != nil {
		return err
	}
	return conclude(verdict.OfLimits(checks), reports.UnprovenLimits(checks))
}
