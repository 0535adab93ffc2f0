package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/occubench/occubench/internal/explain"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/review"
	"github.com/occubench/occubench/reports"
	"github.com/occubench/occubench/store"
)

func init() { register(judgingGroup, (*app).explainCommand) }

func (a *app) explainCommand() *cobra.Command {
	var (
		query       explain.Query
		targetNames []string
		dir         string
		all         bool
	)
	cmd := &cobra.Command{
		Use:   "explain BASE HEAD FUNCTION",
		Short: "Say why one function changed",
		Long: "Say why one function changed: its limits, register pressure, remats, spills and code in two runs.\n" +
			"FUNCTION is a symbol, a demangled name, a shortened name with its ~tag, or any of these after FILE:.",
		Example: "  bench explain old new sgemm --target gfx90a -o reproducer",
		Args:    arguments(3, 3),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			query.Function = args[2]
			return a.withStore(ctx, func(db *store.Store) error {
				match, err := a.findExplained(ctx, db, args[0], args[1], targetNames, query)
				if err != nil {
					return err
				}
				list, unwritten, err := explain.Functions(ctx, db, match, dir)
				if err != nil {
					return err
				}
				return errors.Join(reports.WriteExplanations(a.stdout, a.format, list, all), unwritten)
			})
		},
	}
	addTargetsFlag(cmd, &targetNames, "only these `PROCESSORS`")
	cmd.Flags().StringVar(&query.File, "file", "", "the function's `FILE`: its path in the corpus, the end of that, or a glob")
	cmd.Flags().StringVarP(&dir, "output", "o", "", "write the function alone, and both commands, to `DIR`")
	cmd.Flags().BoolVar(&all, "all", false, "show every live value and the whole diff")
	a.addFormatFlag(cmd)
	return cmd
}

// findExplained looks in each corpus that the runs' names stand for.
func (a *app) findExplained(ctx context.Context, db *store.Store, baseRef, headRef string, targetNames []string, query explain.Query) (explain.Match, error) {
	corpora, missing := review.Find(ctx, db, []string{baseRef, headRef})
	var runs []explain.Runs
	for _, p := range corpora {
		runs = append(runs, explain.Runs{Base: p.Base.Run, Head: p.Head})
	}
	return explain.InOneCorpus(runs, missing, query.Function, func(r explain.Runs) ([]explain.Pair, error) {
		return a.findFunction(ctx, db, r.Base, r.Head, targetNames, query)
	})
}

func (a *app) findFunction(ctx context.Context, db *store.Store, base, head record.Run, targetNames []string, query explain.Query) ([]explain.Pair, error) {
	baseResults, headResults, err := db.ResultsPair(ctx, base, head)
	if err != nil {
		return nil, err
	}
	baseResults, baseErr := record.Filter(baseResults, targetNames, nil)
	headResults, err = record.Filter(headResults, targetNames, nil)
	if err != nil && baseErr != nil {
		return nil, err
	}
	pairs, choice, err := explain.Find(baseResults.Rows, headResults.Rows, query)
	if choice != "" {
		a.note("%s", choice)
	}
	a.listCandidates(err)
	return pairs, err
}

// listCandidates prints the functions that a name fits, if that is what err is about.
func (a *app) listCandidates(err error) {
	if several, ok := errors.AsType[*explain.Ambiguous](err); ok {
		for _, candidate := range several.Shown() {
			a.note("  %s", candidate)
		}
	}
}
