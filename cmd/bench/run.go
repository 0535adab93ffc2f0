package main

import (
	"cmp"
	"errors"

	"github.com/spf13/cobra"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/corpus"
	"github.com/occubench/occubench/internal/engines"
	"github.com/occubench/occubench/internal/runner"
	"github.com/occubench/occubench/reports"
	"github.com/occubench/occubench/store"
)

func init() { register(measuringGroup, (*app).runCommand) }

func (a *app) runCommand() *cobra.Command {
	var m measurement
	var command string
	cmd := &cobra.Command{
		Use:   "run CORPUS --engine E --target T[,T]",
		Short: "Measure a corpus and store the results",
		Long: `Measure a folder, or one file, of .ll, .llir, .bc and .mir files, each optionally .gz or .zst.
A file that fails is a result too: the exit status is 2 only if nothing could be measured.`,
		Example: `  bench run kernels --engine llc-19 --target gfx906,gfx90a --name old
  bench run kernels --engine './build/bin/llc -amdgpu-sched-strategy=max-ilp' --target gfx90a --name new`,
		Args: arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			c, err := corpus.Open(args[0], m.Run.Include)
			if err != nil {
				return err
			}
			e, err := engines.Open(ctx, command, m.Options.Timeout)
			if err != nil {
				return err
			}
			return a.withStore(ctx, func(db *store.Store) error {
				summary, _, err := a.measure(ctx, db, e, c, m)
				if err != nil && !errors.Is(err, runner.ErrNothingMeasured) {
					return err
				}
				return cmp.Or(err, reports.WriteRuns(a.stdout, a.format, []engine.RunSummary{summary.RunSummary}))
			})
		},
	}
	cmd.Flags().StringVar(&command, "engine", "", "the `ENGINE`: an llc, native, or another bench, with its flags in the same string")
	require(cmd, "engine")
	m.addFlags(cmd)
	addLabelFlags(cmd, &m.Run)
	addFlag(cmd, &m.Run.PR, "pr", "", "the `NUMBER` of the pull request; keeps the run out of its series and the shared cache", parsePositive)
	a.addFormatFlag(cmd)
	return cmd
}
