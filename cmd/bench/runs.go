package main

import (
	"github.com/spf13/cobra"

	"github.com/occubench/occubench/reports"
	"github.com/occubench/occubench/store"
)

func init() { register(measuringGroup, (*app).runsCommand) }

func (a *app) runsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "runs",
		Short: "List the stored runs, newest first",
		Args:  arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.withStore(cmd.Context(), func(db *store.Store) error {
				runs, err := db.Runs(cmd.Context())
				if err != nil {
					return err
				}
				return reports.WriteRuns(a.stdout, a.format, runs)
			})
		},
	}
	a.addFormatFlag(cmd)
	return cmd
}
