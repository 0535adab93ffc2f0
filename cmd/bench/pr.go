package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/review"
	"github.com/occubench/occubench/reports"
	"github.com/occubench/occubench/store"
)

func init() { register(judgingGroup, (*app).prCommand) }

// pullRequest holds the flags of its command.
type pullRequest struct {
	run        runFlags
	comment    commenting
	invariants invariants
	checkBase  string
}

func (a *app) prCommand() *cobra.Command {
	var p pullRequest
	cmd := &cobra.Command{
		Use:   "pr [CORPUS]",
		Short: "Measure a pull request, compare it with its baseline, and comment",
		Long: `Do 'run --pr N' and then 'comment', with what bench.toml and GitHub Actions' variables say.
The engine, or for the engine built the kernels, must be built already. Its runs are named pr-N,
and its checkout is by default the working folder. The exit status is that of comment.`,
		Args: arguments(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := a.prepareComment(&p.comment); err != nil {
				return err
			}
			number := p.comment.PR
			p.run.Run.PR, p.run.Run.Name, p.run.defaultRepo = number, cmp.Or(p.run.Run.Name, fmt.Sprint("pr-", number)), "."
			report, err := a.reviewPullRequest(cmd.Context(), p, args)
			return a.comment(cmd.Context(), p.comment, report, err)
		},
	}
	p.run.addFlags(cmd)
	p.invariants.addFlags(cmd)
	cmd.Flags().StringVar(&p.checkBase, "check-base", "", "the `ENGINE` whose violations are not new")
	a.addCommentFlags(cmd, &p.comment)
	return cmd
}

func (a *app) reviewPullRequest(ctx context.Context, p pullRequest, args []string) (report reports.Report, err error) {
	e, plans, err := a.prepareRuns(ctx, p.run, args)
	if err := cmp.Or(err, a.configure(&p.comment.judgement)); err != nil {
		return report, err
	}
	if e.Identity().Built() && p.run.given("target") {
		p.comment.Targets = plans[0].Run.Targets // or the others would count as dropped from the build
	}
	checkBase, err := a.prepareCheck(ctx, &p, plans[0].Options)
	if err != nil {
		return report, err
	}
	err = a.withStore(ctx, func(db *store.Store) error {
		runs, err := a.measureAll(ctx, db, e, plans)
		if ignoreEmpty(err) != nil {
			return err
		}
		heads := make([]record.Run, len(runs))
		for i, run := range runs {
			heads[i] = run.Run
		}
		pairs, missing := review.WithBaselines(ctx, db, heads, nil)
		report = a.report(ctx, db, p.comment.judgement, pairs, missing)
		p.invariants.MinCoverage = p.comment.MinCoverage
		p.invariants.AddTo(ctx, &report, plans, checkBase, e)
		return nil
	})
	return report, err
}

// prepareCheck opens the engine that violations are compared with, if any rule is to be checked.
func (a *app) prepareCheck(ctx context.Context, p *pullRequest, opts engine.Options) (engine.Engine, error) {
	file, err := a.config()
	if err != nil {
		return nil, err
	}
	if err := p.invariants.configure(a, file); err != nil || len(p.invariants.Rules) == 0 {
		return nil, err
	}
	text := cmp.Or(p.checkBase, file.Check.Base)
	if text == "" {
		return nil, errors.New("to tell which violations are new takes an engine without the change; give --check-base, or base under [check]")
	}
	return openEngine(ctx, file, text, opts)
}
