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
With --build it builds the commit that a run names, as its own bench.toml says.

For a wrapper it needs the run's path, working folder, --cache-key and --revision. It need not be
restarted after its engine is rebuilt. With --build it declines a run unless the commit is on the
configured branch or under a tag, its command, build and cache key are the run's, and the build
reports the run's LLVM version. Under a pull-request role it is offered only pull requests' runs.
Give it that role if its engine is a pull request's code.

Ctrl-C or SIGTERM makes it store what it has, hand back the rest and exit 0. Run it under something
that restarts it, such as systemd.`,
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
