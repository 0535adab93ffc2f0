package main

import (
	"github.com/spf13/cobra"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/reports"
	"github.com/occubench/occubench/store"
)

func init() { register(measuringGroup, (*app).showCommand) }

func (a *app) showCommand() *cobra.Command {
	var targetNames, include []string
	cmd := &cobra.Command{
		Use:   "show RUN",
		Short: "Print a run, a row per function",
		Long:  "Print a run, a row per function. RUN is an id, or a name, which means the newest run of that name.",
		Args:  arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			var results engine.RunResults
			err := a.withStore(cmd.Context(), func(db *store.Store) (err error) {
				results, err = loadRun(cmd.Context(), db, args[0])
				return err
			})
			if err != nil {
				return err
			}
			if results, err = reports.Filter(results, targetNames, include); err != nil {
				return err
			}
			if results.State != engine.Finished {
				a.note("warning: run %d is %s, so rows may be missing", results.ID, results.State)
			}
			return reports.WriteResults(a.stdout, a.format, results)
		},
	}
	addTargetsFlag(cmd, &targetNames, "only these `PROCESSORS`")
	addIncludeFlag(cmd, &include)
	a.addFormatFlag(cmd)
	return cmd
}
