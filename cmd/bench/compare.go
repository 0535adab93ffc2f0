package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/reports"
	"github.com/occubench/occubench/store"
)

const defaultCoverage = "90%"

// judgement is what compare and diff have in common.
type judgement struct {
	reports.Options
	all bool
}

func (j *judgement) addFlags(cmd *cobra.Command) {
	addFlag(cmd, &j.MinCoverage, "min-coverage", defaultCoverage, "the `SHARE` of the base's good functions that must be compared to pass", parseCoverage)
	cmd.Flags().BoolVar(&j.all, "all", false, "list everything, not only what fits a screen")
}

func init() { register(judgingGroup, (*app).compareCommand) }

func (a *app) compareCommand() *cobra.Command {
	var j judgement
	cmd := &cobra.Command{
		Use:   "compare [BASE] HEAD",
		Short: "Say what changed between two runs",
		Long: `Say what changed between two runs. Without BASE, it is the run before HEAD in its series.

A new failure, a drop in occupancy or a rise in spills or scratch in any one function is a
regression, and so is a significant rise of 0.5% in VGPRs or code size across the corpus.
Exit status: 0 no regression, 1 a regression, 2 too little could be compared to say.`,
		Args: arguments(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			var base, head engine.RunResults
			err := a.withStore(cmd.Context(), func(db *store.Store) (err error) {
				base, head, err = loadPair(cmd.Context(), db, args)
				return err
			})
			if err != nil {
				return err
			}
			return a.judge(base, head, j)
		},
	}
	addTargetsFlag(cmd, &j.Targets, "only these `PROCESSORS`")
	addIncludeFlag(cmd, &j.Include)
	j.addFlags(cmd)
	a.addFormatFlag(cmd)
	return cmd
}

// loadPair loads the runs that [BASE] HEAD names.
func loadPair(ctx context.Context, db *store.Store, refs []string) (base, head engine.RunResults, err error) {
	if head, err = loadRun(ctx, db, refs[len(refs)-1]); err != nil {
		return base, head, err
	}
	if len(refs) == 2 {
		base, err = loadRun(ctx, db, refs[0])
	} else if found, missing := db.Baseline(ctx, head.Run); missing != nil {
		err = missing
	} else {
		base, err = db.Results(ctx, found.Run)
	}
	return base, head, err
}

func (a *app) judge(base, head engine.RunResults, j judgement) error {
	comparison, err := reports.Compare(base, head, j.Options)
	if err != nil {
		return err
	}
	if err := reports.WriteComparison(a.stdout, a.format, comparison, j.all); err != nil {
		return err
	}
	if comparison.Regressed() {
		return errFinding
	}
	return comparison.Err()
}
