package main

import (
	"github.com/spf13/cobra"

	"github.com/occubench/occubench/internal/review"
	"github.com/occubench/occubench/store"
)

func init() { register(judgingGroup, (*app).compareCommand) }

func (a *app) compareCommand() *cobra.Command {
	var j judgement
	cmd := &cobra.Command{
		Use:   "compare [BASE] HEAD",
		Short: "Say what changed between two runs",
		Long: `Say what changed between two runs. Without BASE, it is the nearest whole run of HEAD's
series at or before the merge base; or, for a run without a commit, the one before it by date.
Both runs must be finished, and of one depth.

A new failure, a drop in occupancy or a rise in spills or scratch in any one function is a
regression, and so is a significant rise of 0.5% in VGPRs or code size across the corpus.
bench.toml can change these gates. Several corpora have one verdict, which passes only if each does.
Exit status: 0 no regression, 1 a regression, 2 too little could be compared to say.`,
		Example: "  bench compare old new\n  bench compare pr-1234 --report occupancy.html",
		Args:    arguments(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := a.configure(&j); err != nil {
				return err
			}
			ctx := cmd.Context()
			return a.withStore(ctx, func(db *store.Store) error {
				pairs, missing := review.Find(ctx, db, args)
				return a.verdict(a.report(ctx, db, j, pairs, missing), j)
			})
		},
	}
	j.addFilterFlags(cmd)
	a.addReportFlags(cmd, &j)
	return cmd
}
