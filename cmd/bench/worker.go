package main

import (
	"github.com/spf13/cobra"

	"github.com/occubench/occubench/internal/runner"
	"github.com/occubench/occubench/internal/runplan"
	"github.com/occubench/occubench/store"
)

func init() { register(measuringGroup, (*app).workerCommand) }

func (a *app) workerCommand() *cobra.Command {
	var f runplan.WorkerFlags
	cmd := &cobra.Command{
		Use:   "worker --engine E [--engine E2] [--build NAME]",
		Short: "Lend this machine to the runs in a database",
		Long: `Take jobs from the runs in the database until stopped. A worker needs no corpus and no shared
folder, but the same build of bench as the run, and an engine with the same fingerprint.
With --build it builds the commit that a run names, as its own bench.toml says.`,
		Example: `  bench worker --db postgres://bench@db.example.org/bench --engine llc-22 --engine native
  bench worker --db postgres://bench@db.example.org/bench --build llvm`,
		Args: arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			file, err := a.config()
			if err != nil {
				return err
			}
			c, err := f.Config(file, cmd.Flags().Changed)
			if err == nil && len(c.Builds) > 0 {
				c.Home, err = homeDir()
			}
			if err != nil {
				return err
			}
			c.Progress = a.stderr
			return a.withStore(cmd.Context(), func(db *store.Store) error { return runner.Work(cmd.Context(), db, c) })
		},
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&f.Engines, "engine", nil, "an `ENGINE` on this machine, or its name in bench.toml; may be repeated")
	flags.StringArrayVar(&f.Builds, "build", nil, "the `NAME` of an engine in bench.toml to build at each run's commit; may be repeated")
	addJobsFlag(cmd, &f.Jobs)
	flags.StringVar(&f.CacheKey, "cache-key", "", "the `TEXT` that says what is behind a wrapper; a run must give the same")
	flags.StringVar(&f.Revision, "revision", "", "the `REVISION` that a wrapper is at, for runs that have one (default the commit of its repo in bench.toml)")
	return cmd
}
