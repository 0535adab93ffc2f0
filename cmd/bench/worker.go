package main

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/config"
	"github.com/occubench/occubench/internal/engines"
	"github.com/occubench/occubench/internal/runner"
	"github.com/occubench/occubench/store"
)

func init() { register(measuringGroup, (*app).workerCommand) }

func (a *app) workerCommand() *cobra.Command {
	var commands, builds []string
	var cacheKey string
	var c runner.WorkerConfig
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
			if len(commands)+len(builds) == 0 {
				return errors.New("a worker needs an engine: give --engine E, or --build NAME for one in " + config.Name)
			}
			file, err := a.config()
			if err != nil {
				return err
			}
			for _, command := range commands {
				e, err := file.Engine(command)
				if err != nil {
					return err
				}
				open := func(ctx context.Context) (engine.Engine, error) { return engines.Open(ctx, e.Resolved(), file.Timeout) }
				c.Engines = append(c.Engines, runner.WorkerEngine{Open: open, CacheKey: cmp.Or(cacheKey, e.CacheKey)})
			}
			for _, name := range builds {
				e, err := file.Engine(name)
				if err != nil {
					return err
				}
				if c.Home, err = homeDir(); err != nil {
					return err
				}
				c.Builds = append(c.Builds, e)
			}
			unlessGiven(cmd.Flags().Changed, "jobs", &c.Jobs, cmp.Or(file.Jobs, c.Jobs))
			c.Progress = a.stderr
			return a.withStore(cmd.Context(), func(db *store.Store) error { return runner.Work(cmd.Context(), db, c) })
		},
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&commands, "engine", nil, "an `ENGINE` on this machine, or its name in bench.toml; may be repeated")
	flags.StringArrayVar(&builds, "build", nil, "the `NAME` of an engine in bench.toml to build at each run's commit; may be repeated")
	addJobsFlag(cmd, &c.Jobs)
	flags.StringVar(&cacheKey, "cache-key", "", "the `TEXT` that says what is behind a wrapper; a run must give the same")
	return cmd
}
