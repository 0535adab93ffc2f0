package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/occubench/occubench/internal/config"
	"github.com/occubench/occubench/internal/github"
	"github.com/occubench/occubench/internal/review"
	"github.com/occubench/occubench/reports"
	"github.com/occubench/occubench/store"
)

func init() { register(judgingGroup, (*app).commentCommand) }

// commenting holds the flags of the commands that comment on a pull request.
type commenting struct {
	judgement
	github.Config
}

func (a *app) commentCommand() *cobra.Command {
	var c commenting
	var violations string
	cmd := &cobra.Command{
		Use:   "comment [BASE] HEAD --github-repo OWNER/NAME --pr N",
		Short: "Put the verdict on a pull request",
		Long: `Create or update the one comment that gives the verdict on a pull request, and add the report to
$GITHUB_STEP_SUMMARY if that is set. The token is $GITHUB_TOKEN, and the server $GITHUB_API_URL.
If there is no verdict, the comment says why. With a read-only token the step summary has to do.
New violations fail the gate, and cannot be accepted.
The exit status is that of compare, or 2 if the report reached nobody.`,
		Args: arguments(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := a.prepareComment(&c); err != nil {
				return err
			}
			ctx := cmd.Context()
			var r reports.Report
			if err := a.configure(&c.judgement); err != nil {
				return a.comment(ctx, c, r, err)
			}
			err := a.withStore(ctx, func(db *store.Store) error {
				pairs, missing := review.FindForPullRequest(ctx, db, args, c.PR)
				r = a.report(ctx, db, c.judgement, pairs, missing)
				return nil
			})
			if violations != "" {
				err = errors.Join(err, addViolationsFrom(&r, violations))
			}
			return a.comment(ctx, c, r, err)
		},
	}
	a.addCommentFlags(cmd, &c)
	c.addFilterFlags(cmd)
	cmd.Flags().StringVar(&violations, "violations", "", "add those in `FILE`, from 'bench check --base E --format json'")
	return cmd
}

func (a *app) addCommentFlags(cmd *cobra.Command, c *commenting) {
	flags := cmd.Flags()
	flags.StringVar(&c.Repo, "github-repo", "", "the repository, as `OWNER/NAME` (default $GITHUB_REPOSITORY)")
	addFlag(cmd, &c.PR, "pr", "", "the `NUMBER` of the pull request (default from $GITHUB_REF)", config.ParsePositive)
	flags.StringVar(&c.Key, "key", "", "`TEXT` that gives this job a comment of its own, where several comment")
	flags.StringVar(&c.Author, "login", "", "the `LOGIN` that an app's token writes as, which GitHub does not tell")
	a.addReportFlags(cmd, &c.judgement)
}

// prepareComment fills in what GitHub Actions tells, and checks it before any work is done.
func (a *app) prepareComment(c *commenting) error {
	c.APIURL, c.Token = cmp.Or(os.Getenv("GITHUB_API_URL"), github.PublicAPIURL), os.Getenv("GITHUB_TOKEN")
	c.Repo, c.Log, c.examples = cmp.Or(c.Repo, os.Getenv("GITHUB_REPOSITORY")), a.stderr, true
	if ref, ok := strings.CutPrefix(os.Getenv("GITHUB_REF"), "refs/pull/"); ok && c.PR == 0 {
		c.PR, _ = config.ParsePositive(strings.TrimSuffix(ref, "/merge"))
	}
	return c.Validate()
}

// comment posts a report. A failure to make it is posted too, or an earlier pass would stand.
func (a *app) comment(ctx context.Context, c commenting, r reports.Report, failure error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	r.Problem = errors.Join(r.Problem, failure)
	summaryErr := errors.New("there is no step summary to fall back on")
	if path := os.Getenv("GITHUB_STEP_SUMMARY"); path != "" {
		summaryErr = github.AppendSummary(path, r.Markdown)
		if summaryErr != nil {
			a.note("warning: %v", summaryErr)
		}
	}
	outcome, err := github.Upsert(ctx, c.Config, r.Markdown(github.MaxBody))
	switch {
	case errors.Is(err, github.ErrReadOnly) && summaryErr == nil:
		a.note("warning: %v; the report is in the step summary", err)
	case errors.Is(err, github.ErrReadOnly):
		return errors.Join(a.publish(r, c.judgement), err, summaryErr)
	case err != nil:
		return errors.Join(a.publish(r, c.judgement), err)
	default:
		a.note("Comment %s: %s", outcome.Action, outcome.URL)
	}
	return a.verdict(r, c.judgement)
}
