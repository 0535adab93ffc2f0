package main

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/occubench/occubench/internal/history"
	"github.com/occubench/occubench/internal/series"
	"github.com/occubench/occubench/reports"
	"github.com/occubench/occubench/store"
)

func init() { register(historyGroup, (*app).regressionsCommand) }

func (a *app) regressionsCommand() *cobra.Command {
	var q history.RegressionQuery
	var all bool
	cmd := &cobra.Command{
		Use:   "regressions",
		Short: "List the regressions of each series, by the revision that brought them",
		Long: `List the regressions of each series, by the revision that brought them. One is open until it is
accepted, or closed by its value recovering, or its function is removed or its input changed.
Exit status: 0 none that is listed is open, 1 some are, 2 the command could not tell.`,
		Args: arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			var lists []reports.RegressionList
			err := a.withStore(cmd.Context(), func(db *store.Store) (err error) {
				lists, err = a.listRegressions(cmd.Context(), db, q)
				return err
			})
			if err != nil {
				return err
			}
			if err := reports.WriteRegressions(a.stdout, a.format, lists, all); err != nil {
				return err
			}
			switch {
			case slices.ContainsFunc(lists, func(l reports.RegressionList) bool { return l.Stale }):
				return errStaleHistory
			case slices.ContainsFunc(lists, func(l reports.RegressionList) bool { return l.Counts[series.RegressionOpen] > 0 }):
				return errFinding
			}
			return nil
		},
	}
	addLineFlags(cmd, &q.Line, &q.Target)
	addFlag(cmd, &q.State, "state", string(series.RegressionOpen), "the `STATE`: "+regressionStates, parseRegressionState)
	cmd.Flags().BoolVar(&all, "all", false, "list everything, not only the first few of each revision")
	a.addFormatFlag(cmd)
	return cmd
}

// listRegressions judges by the rules of bench.toml, or without one by those last used.
func (a *app) listRegressions(ctx context.Context, db *store.Store, q history.RegressionQuery) ([]reports.RegressionList, error) {
	file, err := a.config()
	if err != nil {
		return nil, err
	}
	if file.Path == "" {
		return history.AllRegressions(ctx, db, q, nil)
	}
	return history.AllRegressions(ctx, db, q, &file.Rules)
}

const regressionStates = "open, accepted, closed, removed, input_changed or all"

func parseRegressionState(name string) (series.RegressionState, error) {
	switch state := series.RegressionState(strings.ToLower(name)); {
	case state == "all":
		return "", nil
	case slices.Contains(series.RegressionStates(), state):
		return state, nil
	}
	return "", errors.New("use " + regressionStates)
}
