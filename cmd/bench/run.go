package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/config"
	"github.com/occubench/occubench/internal/engines"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/review"
	"github.com/occubench/occubench/internal/runner"
	"github.com/occubench/occubench/internal/runplan"
	"github.com/occubench/occubench/internal/verdict"
	"github.com/occubench/occubench/reports"
	"github.com/occubench/occubench/store"
)

func init() { register(measuringGroup, (*app).runCommand) }

func (a *app) runCommand() *cobra.Command {
	var r runFlags
	cmd := &cobra.Command{
		Use:   "run [CORPUS] --engine E --target T[,T]",
		Short: "Measure a corpus and store the results",
		Long: `Measure a folder, or one file, of .ll, .llir, .bc and .mir files, each optionally .gz or .zst.
With --engine built, CORPUS is finished code instead, as for inspect; it has its own targets, which --target filters.
What is not given comes from bench.toml; without CORPUS, each of its corpora gets a run.
A file that fails is a result too: the exit status is 2 only if nothing could be measured.`,
		Example: `  bench run kernels --engine llc-19 --target gfx906,gfx90a --name old
  bench run kernels --engine './build/bin/llc -amdgpu-sched-strategy=max-ilp' --target gfx90a --name new
  bench run build/libkernels.so --engine built --name new
  bench run kernels --engine ./build/bin/llc --target gfx90a --series llvm --repo . --pr 1234`,
		Args: arguments(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			e, plans, err := a.prepareRuns(ctx, r, args)
			if err != nil {
				return err
			}
			return a.withStore(ctx, func(db *store.Store) error {
				runs, err := a.measureAll(ctx, db, e, plans)
				if err != nil {
					return err
				}
				a.warnOfLimits(ctx, db, runs)
				return reports.WriteRuns(a.stdout, a.format, runs)
			})
		},
	}
	r.addFlags(cmd)
	addFlag(cmd, &r.Run.PR, "pr", "", "the `NUMBER` of the pull request; keeps the run out of its series and the shared cache", config.ParsePositive)
	a.addFormatFlag(cmd)
	return cmd
}

// warnOfLimits only warns, since the command that judges a run has to get its turn after the one that measures it.
func (a *app) warnOfLimits(ctx context.Context, db *store.Store, runs []record.RunSummary) {
	for _, run := range runs {
		var r reports.Report
		review.AddLimits(ctx, db, &r, []record.Run{run.Run}, verdict.Options{Rules: a.loaded.Rules, Limits: a.loaded.Limits})
		if verdict.OfLimits(r.Limits) == verdict.Fail {
			a.note("warning: the run breaks a limit of %s, so it will fail any comparison; bench compare id:%d lists where", config.Name, run.ID)
		}
	}
}

// runFlags adds to a measurement its engine, and what its runs are filed under.
type runFlags struct {
	measurement
	engine, repo, branch string
	defaultRepo          string // if neither a flag nor bench.toml names one
}

func (r *runFlags) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&r.engine, "engine", "", "the `ENGINE`: an llc, native, built or another bench, with its flags in the same string; or a name in bench.toml")
	r.measurement.addFlags(cmd)
	addWorkerFlags(cmd, &r.Config)
	addLabelFlags(cmd, &r.Run)
	flags.StringVar(&r.repo, "repo", "", "the git checkout in `DIR` that the engine was built from; the run records its commit")
	flags.StringVar(&r.branch, "branch", "", "the main `BRANCH`, for the merge base (default $GITHUB_BASE_REF, else main, master or trunk)")
}

func (a *app) prepareRuns(ctx context.Context, r runFlags, args []string) (engine.Engine, []runner.Plan, error) {
	file, err := a.config()
	if err != nil {
		return nil, nil, err
	}
	choice := runplan.EngineFlags{Engine: r.engine, Repo: r.repo, Branch: r.branch, DefaultRepo: r.defaultRepo}
	command, warning, err := choice.Choose(ctx, file, r.given, &r.Config)
	if err != nil {
		return nil, nil, err
	}
	if warning != "" {
		a.note("warning: %s", warning)
	}
	r.Built = engine.IsBuilt(command)
	plans, err := a.plans(r.measurement, file, args)
	if err != nil {
		return nil, nil, err
	}
	e, err := engines.Open(ctx, command, plans[0].Options.Timeout)
	if err != nil {
		return nil, nil, err
	}
	return e, plans, checkTargets(ctx, e, plans)
}

// checkTargets finds a mistyped target in any of the plans before the first is stored.
func checkTargets(ctx context.Context, e engine.Engine, plans []runner.Plan) error {
	for _, p := range plans {
		if err := engine.CheckTargets(ctx, e, p.Run.Targets, p.Options); err != nil {
			return err
		}
	}
	return nil
}
