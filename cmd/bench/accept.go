package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/user"
	"strings"

	"github.com/spf13/cobra"

	"github.com/occubench/occubench/internal/git"
	"github.com/occubench/occubench/internal/review"
	"github.com/occubench/occubench/internal/verdict"
	"github.com/occubench/occubench/reports"
	"github.com/occubench/occubench/store"
)

func init() { register(judgingGroup, (*app).acceptCommand) }

func (a *app) acceptCommand() *cobra.Command {
	var j judgement
	var pattern, reason, author string
	var revoke bool
	cmd := &cobra.Command{
		Use:   "accept [BASE] HEAD [--function GLOB] --reason TEXT",
		Short: "Record regressions as intended",
		Long: `Record regressions as intended: all of them, corpus-wide shifts included, or those of some
functions. They then pass the gate and are listed apart. To get worse than the accepted value,
or to fall again after recovering, is a new regression.

An acceptance of a metric excuses a loss that starts no higher and ends no lower. That of a failure
excuses a failure of any kind, and that of a shift an effect that is no larger. Where edits are
judged, it holds across them. Where it holds depends on where it was made:

  In a series        In comparisons that span some of the stretch between its two runs. A base from
                     outside the series, such as a release, counts as earlier than all of it.
  On a pull request  In later pushes, while the base has the same value, and then in the run of the
                     series that merged it. Without git, or with shallow clones, it holds for exactly
                     the accepted values, up to the first whole run that starts after it was made.
  Outside a series   For the same build measured again, with the same base value. With a wrapper or
                     an import, the base must be older than the accepted head.

A run has merged a pull request if it has the same files, or if its ancestors include that commit,
one with the same author, date and subject, or a new one whose subject ends in (#N) or starts with
"Merge pull request #N".`,
		Example: `  bench accept old new --reason 'the fix for the miscompile needs one more register'
  bench accept pr-1234 --function 'darktable/**:blur*' --target gfx906 --reason 'trades a wave for fewer spills'`,
		Args: arguments(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			switch {
			case !revoke && strings.TrimSpace(reason) == "":
				return errors.New("say why with --reason")
			case cmd.Flags().Changed("function") && pattern == "":
				return errors.New("--function is empty; leave it out to accept everything")
			}
			if err := a.configure(&j); err != nil {
				return err
			}
			return a.withStore(ctx, func(db *store.Store) error {
				pairs, err := review.Find(ctx, db, args)
				if err != nil {
					return err
				}
				done := "Accepted"
				change := func() ([]verdict.Acceptance, error) {
					return review.Accept(ctx, db, pairs, j.Options, pattern, reason, cmp.Or(author, whoAmI(ctx)))
				}
				if revoke {
					done, change = "Revoked", func() ([]verdict.Acceptance, error) { return review.Revoke(ctx, db, pairs, pattern) }
				}
				list, err := change()
				for _, p := range pairs {
					err = cmp.Or(err, a.afterAcceptance(ctx, db, p))
				}
				if err != nil {
					return err
				}
				a.note("%s: %d", done, len(list))
				return reports.WriteAcceptances(a.stdout, a.format, list)
			})
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&pattern, "function", "", "only functions that match `GLOB`, or FILE:GLOB")
	flags.StringVar(&reason, "reason", "", "why the regressions are intended, as `TEXT`")
	flags.StringVar(&author, "author", "", "the `NAME` of who says so (default $GITHUB_ACTOR, else git's user.name, else the login)")
	flags.BoolVar(&revoke, "revoke", false, "withdraw what was accepted for HEAD")
	j.addFilterFlags(cmd)
	for _, name := range []string{"reason", "author", "target", "include"} {
		cmd.MarkFlagsMutuallyExclusive("revoke", name)
	}
	j.addGateFlags(cmd)
	a.addFormatFlag(cmd)
	return cmd
}

// afterAcceptance updates the series, which for a pull request's run is found through its base.
func (a *app) afterAcceptance(ctx context.Context, db *store.Store, p review.Pair) error {
	if p.Head.InSeries() {
		return a.updateHistory(ctx, db, p.Head)
	}
	return a.updateHistory(ctx, db, p.Base.Run)
}

func whoAmI(ctx context.Context) string {
	name, _ := git.Repo(".").Run(ctx, "config", "user.name")
	if login, err := user.Current(); err == nil {
		name = cmp.Or(name, login.Username)
	}
	return cmp.Or(os.Getenv("GITHUB_ACTOR"), name, "unknown")
}
