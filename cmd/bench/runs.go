package main

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/occubench/occubench/internal/config"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/reports"
	"github.com/occubench/occubench/store"
)

func init() { register(measuringGroup, (*app).runsCommand) }

func (a *app) runsCommand() *cobra.Command {
	var series, corpusName string
	var last int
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
				stored := len(runs)
				runs = slices.DeleteFunc(runs, func(r record.RunSummary) bool {
					return series != "" && r.Series != series || corpusName != "" && r.Corpus != corpusName
				})
				if last > 0 {
					runs = runs[:min(last, len(runs))]
				}
				if len(runs) == 0 && stored > 0 {
					a.note("no run matches; 'bench runs' lists all %d", stored)
					if a.format == reports.Table || a.format == reports.Markdown {
						return nil
					}
				}
				return reports.WriteRuns(a.stdout, a.format, runs)
			})
		},
	}
	cmd.Flags().StringVar(&series, "series", "", "only the runs of this `SERIES`")
	cmd.Flags().StringVar(&corpusName, "corpus", "", "only the runs of the corpus with this `NAME`")
	addFlag(cmd, &last, "last", "", "only the newest `N` runs", config.ParsePositive)
	a.addFormatFlag(cmd)
	return cmd
}
