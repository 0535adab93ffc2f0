package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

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
				base, head, pairs, err := a.findExplained(ctx, db, args[0], args[1], targetNames, query)
				if err != nil {
					return err
				}
				list := make([]reports.Explanation, len(pairs))
				var unwritten error // the explanation is worth printing all the same
				for i, pair := range pairs {
					if list[i], err = explain.Function(ctx, db, base, head, pair.Base, pair.Head); err != nil {
						return err
					}
					if into := dir; dir != "" && unwritten == nil {
						if len(pairs) > 1 {
							into = filepath.Join(dir, filepath.Base(pair.Target()))
						}
						unwritten = explain.WriteReproducer(ctx, db, &list[i], pair, into)
					}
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
func (a *app) findExplained(ctx context.Context, db *store.Store, baseRef, headRef string, targetNames []string, query explain.Query) (base, head record.Run, pairs []explain.Pair, err error) {
	corpora, missing := review.Find(ctx, db, []string{baseRef, headRef})
	var places []string
	for _, p := range corpora {
		found, failure := a.findFunction(ctx, db, p.Base.Run, p.Head, targetNames, query)
		if _, ambiguous := errors.AsType[*explain.Ambiguous](failure); ambiguous || failure != nil && len(corpora) == 1 {
			return base, head, nil, errors.Join(failure, missing)
		} else if failure != nil {
			missing = errors.Join(missing, fmt.Errorf("corpus %s: %w", p.Head.Corpus, failure))
			continue
		}
		base, head, pairs = p.Base.Run, p.Head, found
		places = append(places, fmt.Sprintf("id:%d id:%d for %s", p.Base.ID, p.Head.ID, p.Head.Corpus))
	}
	switch len(places) {
	case 0:
		return base, head, nil, missing
	case 1:
		return base, head, pairs, nil
	}
	return base, head, nil, fmt.Errorf("several corpora have %.100q; name the runs as %s", query.Function, strings.Join(places, ", or "))
}

func (a *app) findFunction(ctx context.Context, db *store.Store, base, head record.Run, targetNames []string, query explain.Query) ([]explain.Pair, error) {
	baseResults, headResults, err := db.ResultsPair(ctx, base, head)
	if err != nil {
		return nil, err
	}
	baseResults, baseErr := reports.Filter(baseResults, targetNames, nil)
	if headResults, err = reports.Filter(headResults, targetNames, nil); err != nil && baseErr != nil {
		return nil, err
	}
	pairs, choice, err := explain.Find(baseResults.Rows, headResults.Rows, query)
	if choice != "" {
		a.note("%s", choice)
	}
	if several, ok := errors.AsType[*explain.Ambiguous](err); ok {
		for _, candidate := range several.Shown() {
			a.note("  %s", candidate)
		}
	}
	return pairs, err
}
