package main

import (
	"github.com/spf13/cobra"

	"github.com/occubench/occubench/internal/exchange"
	"github.com/occubench/occubench/internal/record"
)

func init() { register(upkeepGroup, (*app).exportCommand) }

func (a *app) exportCommand() *cobra.Command {
	var export exchange.Export
	var selection rowSelection
	cmd := &cobra.Command{
		Use:   "export RUN [--format F] [-o FILE]",
		Short: "Write a run as CSV or JSON, or for LNT or shader-db",
		Long: `Write a finished run for another program. 'bench import' reads the CSV back. LNT's and shader-db's
formats hold only numbers; standard error says what they leave out. FILE is replaced only by a
complete export.

LNT keeps one run for each machine and order. Where several jobs export the targets of one revision,
submit with LNT's --merge append, or give each job its own --machine.

Both formats name a function FILE:FUNCTION, with white space, unprintable bytes, % and a : in the
file written as %20 and so on. Neither has reported_occupancy or workgroup, or marks a bound.

shader-db calls occupancy "waves", and vgpr_spills "spills". Its report.py crashes on a metric that
only one side has, so timings, remats, dynamic LDS and the loop figures are left out. Every line
must have the same metrics. So a function that lacks a main figure is left out, as long as over half
remain, and then any metric that a remaining function lacks. A line reads:

  dir/a.mir:fn - gfx90a shader: 8 waves, 64 vgprs, 0 agprs, 30 sgprs, 0 spills, ...

LNT's report is its JSON, version 2, and its server first needs the file of --schema in its folder
"schemas". A test is named TARGET/FILE:FUNCTION, and past 256 bytes ends in %~ and a hash. A pull
request adds .pr7 to the machine, and a dirty tree .dirty, which keeps them out of the history. The
run has llvm_project_revision (--order), engine and engine_revision, and its date as both its times.
Each function repeats its file's timings. LNT takes more remats for worse, which bench does not.`,
		Example: `  bench export nightly -o nightly.csv
  bench export nightly --format shader-db -o after.txt
  bench export nightly --format lnt -o report.json --schema occubench.yaml
  bench export --format lnt-schema`,
		Args: func(cmd *cobra.Command, args []string) error {
			if export.Format == exchange.LNTSchema {
				return arguments(0, 1)(cmd, args)
			}
			return arguments(1, 1)(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			export.Stdout = a.stdout
			omissions, err := export.Write(func() (record.RunResults, error) {
				return a.selectRows(cmd.Context(), args[0], selection)
			})
			for _, omission := range omissions {
				a.note("warning: %s", omission)
			}
			return err
		},
	}
	flags := cmd.Flags()
	addFlag(cmd, &export.Format, "format", string(exchange.CSV), "`FORMAT`: csv, json, lnt, lnt-schema or shader-db", exchange.ParseFormat)
	flags.StringVarP(&export.Output, "output", "o", "", "write to `FILE` instead of standard output")
	flags.StringVar(&export.Schema, "schema", "", "also write LNT's test suite to `FILE`")
	flags.StringVar(&export.Order, "order", "", "the `NUMBER` that LNT sorts the run by (default its commit count, else a numeric revision)")
	flags.StringVar(&export.Machine, "machine", "", "the `NAME` of LNT's machine (default SERIES.CORPUS.DEPTH)")
	selection.addFlags(cmd)
	return cmd
}
