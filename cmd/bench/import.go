package main

import (
	"cmp"
	"os"

	"github.com/spf13/cobra"

	"github.com/occubench/occubench/internal/exchange"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/reports"
	"github.com/occubench/occubench/store"
)

func init() { register(upkeepGroup, (*app).importCommand) }

func (a *app) importCommand() *cobra.Command {
	var labels record.Run
	cmd := &cobra.Command{
		Use:   "import FILE --name N",
		Short: "Store a CSV file as a run",
		Long: `Store a CSV file, or standard input for -, as a run. The columns are those of 'show --format csv';
only target, file, function and one metric are required. Standard error names the columns that
are ignored. A row that is not ok keeps no figures but its file's timings. If any row is bad,
nothing is stored.`,
		Args: arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			// The history needs its gates, and once the run is stored it is too late to refuse.
			if _, err := a.config(); err != nil && labels.Series != "" {
				return err
			}
			imported, warnings, err := exchange.ReadFile(args[0], os.Stdin)
			if err != nil {
				return err
			}
			for _, warning := range warnings {
				a.note("warning: %s", warning)
			}
			results := exchange.Labelled(imported, labels)
			return a.withStore(cmd.Context(), func(db *store.Store) error {
				run, err := db.Import(cmd.Context(), results)
				if err != nil {
					return err
				}
				results.Run = run
				return cmp.Or(reports.WriteRuns(a.stdout, a.format, []record.RunSummary{results.Summary()}), a.afterRun(cmd.Context(), db, run))
			})
		},
	}
	addLabelFlags(cmd, &labels)
	require(cmd, "name")
	cmd.Flags().StringVar(&labels.Corpus, "corpus", "", "the corpus's `NAME` (default imported)")
	a.addFormatFlag(cmd)
	return cmd
}
