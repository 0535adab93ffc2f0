package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/review"
	"github.com/occubench/occubench/reports"
	"github.com/occubench/occubench/store"
)

func init() { register(judgingGroup, (*app).prCommand) }

func (a *app) prCommand() *cobra.Command {
	var r runFlags
	var c commenting
	cmd := &cobra.Command{
		Use:   "pr [CORPUS]",
		Short: "Measure a pull request, compare it with its baseline, and comment",
		Long: `Do 'run --pr N' and then 'comment', with what bench.toml and GitHub Actions' variables say.
The engine must be built already. Its runs are named pr-N, and its checkout is by default the working folder.`,
		Args: arguments(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := a.prepareComment(&c); err != nil {
				return err
			}
			r.Run.PR, r.Run.Name, r.defaultRepo = c.PR, cmp.Or(r.Run.Name, fmt.Sprint("pr-", c.PR)), "."
			report, err := a.reviewPullRequest(cmd.Context(), r, c.judgement, args)
			return a.comment(cmd.Context(), c, report, err)
		},
	}
	r.addFlags(cmd)
	a.addCommentFlags(cmd, &c)
	return cmd
}

func (a *app) reviewPullRequest(ctx context.Context, r runFlags, j judgement, args []string) (report reports.Report, err error) {
	e, plans, err := a.prepareRuns(ctx, r, args)
	if err := cmp.Or(err, a.configure(&j)); err != nil {
		return report, err
	}
	err = a.withStore(ctx, func(db *store.Store) error {
		runs, err := a.measureAll(ctx, db, e, plans)
		if ignoreEmpty(err) != nil {
			return err
		}
		heads := make([]engine.Run, len(runs))
		for i, run := range runs {
			heads[i] = run.Run
		}
		pairs, missing := review.WithBaselines(ctx, db, heads)
		report = a.report(ctx, db, j, pairs, missing)
		return nil
	})
	return report, err
}
