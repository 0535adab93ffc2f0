package main

import (
	"cmp"
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/config"
	"github.com/occubench/occubench/internal/engines"
	"github.com/occubench/occubench/internal/git"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/runner"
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
What is not given comes from bench.toml; without CORPUS, each of its corpora gets a run.
A file that fails is a result too: the exit status is 2 only if nothing could be measured.`,
		Example: `  bench run kernels --engine llc-19 --target gfx906,gfx90a --name old
  bench run kernels --engine './build/bin/llc -amdgpu-sched-strategy=max-ilp' --target gfx90a --name new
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
				return reports.WriteRuns(a.stdout, a.format, runs)
			})
		},
	}
	r.addFlags(cmd)
	addFlag(cmd, &r.Run.PR, "pr", "", "the `NUMBER` of the pull request; keeps the run out of its series and the shared cache", config.ParsePositive)
	a.addFormatFlag(cmd)
	return cmd
}

// runFlags adds to a measurement its engine, and what its runs are filed under.
type runFlags struct {
	measurement
	engine, repo, branch string
	defaultRepo          string // if neither a flag nor bench.toml names one
}

func (r *runFlags) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&r.engine, "engine", "", "the `ENGINE`: an llc, native or another bench, with its flags in the same string; or a name in bench.toml")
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
	chosen, err := file.Engine(r.engine)
	if err != nil {
		return nil, nil, err
	}
	unlessGiven(r.given, "series", &r.Run.Series, chosen.Series)
	unlessGiven(r.given, "cache-key", &r.CacheKey, chosen.CacheKey)
	unlessGiven(r.given, "repo", &r.repo, chosen.Repo)
	chosen.Dir = cmp.Or(r.repo, chosen.Dir)
	if r.repo = cmp.Or(r.repo, r.defaultRepo); r.repo != "" {
		if err := a.labelFromGit(ctx, &r.Run, git.Repo(r.repo), cmp.Or(r.branch, chosen.Branch)); err != nil {
			return nil, nil, err
		}
	}
	plans, err := r.plans(file, args)
	if err != nil {
		return nil, nil, err
	}
	e, err := engines.Open(ctx, chosen.Resolved(), plans[0].Options.Timeout)
	return e, plans, err
}

func (a *app) labelFromGit(ctx context.Context, run *record.Run, repo git.Repo, branch string) error {
	// The variable may be about another repository than the engine's, so it only ever helps.
	if target := os.Getenv("GITHUB_BASE_REF"); branch == "" && target != "" && repo.HasBranch(ctx, target) {
		branch = target
	}
	source, date, err := repo.Head(ctx, branch, run.PR != 0)
	if err != nil {
		return err
	}
	run.Source, run.Revision = source, cmp.Or(run.Revision, source.Commit)
	if run.Date.IsZero() && !source.Dirty {
		run.Date = date
	}
	switch {
	case run.Series == "" || run.PR != 0:
	case source.Dirty:
		a.note("warning: %s has uncommitted changes, so this run stays out of the history of %q", repo, run.Series)
	case source.MergeBase == "" && source.Count > 0:
		a.note("warning: no main branch that shares history with %.12s was found, so it is taken to be on one; --branch names it", source.Commit)
	case source.MergeBase != "" && source.MergeBase != source.Commit:
		a.note("warning: %.12s is not on the main branch, yet this run enters the history of %q; --pr keeps it out", source.Commit, run.Series)
	}
	return nil
}
