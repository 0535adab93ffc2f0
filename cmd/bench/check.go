package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/check"
	"github.com/occubench/occubench/internal/checker"
	"github.com/occubench/occubench/internal/config"
	"github.com/occubench/occubench/internal/runner"
	"github.com/occubench/occubench/internal/verdict"
	"github.com/occubench/occubench/reports"
)

func init() { register(standaloneGroup, (*app).checkCommand) }

func (a *app) checkCommand() *cobra.Command {
	var checking checker.Config
	var headCommand, baseCommand string
	var m measurement
	cmd := &cobra.Command{
		Use:   "check [CORPUS] --engine E --target T[,T] [--rule LIST] [-o DIR]",
		Short: "Test an engine against the scheduler's invariants",
		Long: `Test an engine against the scheduler's invariants, and write a reproducer for each violation.

  debug-invariance     the same code with and without debug information
  debug-placement      scheduling leaves each DBG_VALUE after the instruction that it followed
  temporal-divergence  nothing that reads a loop's scalar leaves a loop with a divergent exit
  legal-moves          sinking and scheduling keep values, lanes, waits and the order of memory
  register-budget      no plain remat is missed while over budget, and none is needless
  exec-mask            no spill code or copy ahead of the restore of EXEC that opens a block
  determinism          the same code each time

A rule that cannot be applied to a function is reported as not checked, with the reason.
What is not given comes from bench.toml, whose names for corpora and engines may be used.
Exit status: 0 no violation, 1 a violation, 2 too little could be checked. On each target, a rule
must judge 90% of the functions that it applies to. Half of all functions must be checked, and
as many under each rule that --rule names. --min-coverage lowers both shares.`,
		Example: `  bench check kernels --engine llc-22 --target gfx908 --rule debug-invariance
  bench check kernels --engine build/bin/llc --base llc-22 --target gfx90a,gfx1100`,
		Args: arguments(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			plan, head, base, err := a.prepareStandaloneCheck(cmd.Context(), m, args, headCommand, baseCommand)
			if err != nil {
				return err
			}
			file, err := a.config()
			if err != nil {
				return err
			}
			unlessGiven(m.given, "min-coverage", &checking.MinCoverage, file.MinCoverage)
			checking.Targets, checking.Options, checking.Jobs = plan.Run.Targets, plan.EngineOptions(), plan.Jobs
			checking.Launches, checking.NeedsEach = plan.Launches, true
			a.note("Checking %s with %s (%s) for %s", plan.Run.Corpus, head.Identity().Command, head.Identity().Version, strings.Join(checking.Targets, ", "))
			lastNote := time.Now()
			checking.Progress = func(done, total int) {
				if time.Since(lastNote) > 10*time.Second && done < total {
					a.note("%d of %d file-target pairs", done, total)
					lastNote = time.Now()
				}
			}
			result, err := checker.Run(cmd.Context(), plan.Files, head, base, checking)
			if err == nil {
				err = reports.WriteCheck(a.stdout, a.format, result)
			}
			if err != nil {
				return err
			}
			return conclude(verdict.OfCheck(result), errors.New(strings.Join(result.Shortfalls, "; ")))
		},
	}
	flags := cmd.Flags()
	m.given = flags.Changed
	flags.StringVar(&headCommand, "engine", "", "the `ENGINE`: native, an llc or another bench, with its flags in the same string; or a name in bench.toml")
	flags.StringVar(&baseCommand, "base", "", "list only the violations that this `ENGINE` does not have")
	flags.StringVarP(&checking.Dir, "output", "o", "bench-reproducers", "the `DIR` for reproducers, made only if there is one; '' for none")
	addFlag(cmd, &checking.Rules, "rule", "", "apply only the rules in `LIST` (default all)", func(list string) ([]string, error) {
		return check.SelectRules(append(checking.Rules, strings.Split(list, ",")...))
	})
	addFlag(cmd, &checking.MinCoverage, "min-coverage", "90%", "the `SHARE` of the functions that a rule applies to which it must judge to pass", config.ParseCoverage)
	addTargetsFlag(cmd, &m.Run.Targets, "the `PROCESSORS`, such as gfx906,gfx90a")
	addIncludeFlag(cmd, &m.Run.Include)
	addProcessFlags(cmd, &m.Options, &m.Jobs)
	a.addFormatFlag(cmd)
	return cmd
}

// prepareStandaloneCheck opens one corpus and the engines. base is nil unless --base is given.
func (a *app) prepareStandaloneCheck(ctx context.Context, m measurement, args []string, headText, baseText string) (plan runner.Plan, head, base engine.Engine, err error) {
	file, err := a.config()
	if err != nil {
		return plan, nil, nil, err
	}
	switch {
	case len(args) == 0 && len(file.Corpora) > 1:
		return plan, nil, nil, fmt.Errorf("%s has several corpora; name one of %s", file.Path, strings.Join(file.CorpusNames(), ", "))
	case m.given("base") && baseText == "":
		return plan, nil, nil, errors.New("--base is empty; leave it out to list every violation")
	}
	plans, err := a.plans(m, file, args)
	if err != nil {
		return plan, nil, nil, err
	}
	plan = plans[0]
	head, err = openEngine(ctx, file, headText, plan.Options)
	if err == nil && baseText != "" {
		base, err = openEngine(ctx, file, baseText, plan.Options)
	}
	if err == nil && (head.Identity().Built() || base != nil && base.Identity().Built()) {
		err = errors.New("check judges what a scheduler does, and the engine built has none")
	}
	return plan, head, base, err
}
