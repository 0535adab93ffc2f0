package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/occubench/occubench/internal/history"
	"github.com/occubench/occubench/internal/series"
	"github.com/occubench/occubench/internal/verdict"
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
Exit status: 0 none that is listed is open, 1 some are, 2 the command could not tell, as when the
latest run is mostly failed, cut short, killed or does not build. A target that the last three
revisions left out no longer counts. It is also 2 if the history is out of date, and this role may
not write it.`,
		Args: arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			var lists []series.RegressionList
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
			return concludeRegressions(lists)
		},
	}
	addLineFlags(cmd, &q.Line, &q.Targets)
	addFlag(cmd, &q.State, "state", string(series.RegressionOpen), "the `STATE`: "+regressionStates, parseRegressionState)
	cmd.Flags().BoolVar(&all, "all", false, "list everything, not only the first few of each revision")
	a.addFormatFlag(cmd)
	return cmd
}

func (a *app) listRegressions(ctx context.Context, db *store.Store, q history.RegressionQuery) ([]series.RegressionList, error) {
	settings, err := a.settings()
	if err != nil {
		return nil, err
	}
	lists, foreign, err := history.AllRegressions(ctx, db, q, settings)
	for _, line := range foreign {
		a.noteForeign(line)
	}
	return lists, err
}

func concludeRegressions(lists []series.RegressionList) error {
	outcome := lists[0].Outcome()
	var why error
	for _, list := range lists {
		outcome = outcome.And(list.Outcome())
		if list.Stale {
			why = errStaleHistory
		} else if list.Outcome() == verdict.CannotTell {
			why = errors.Join(why, fmt.Errorf("the present state of %s is not known: %s", list.Line, reports.DescribeDoubts(list)))
		}
	}
	return conclude(outcome, why)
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
