package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/config"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/review"
	"github.com/occubench/occubench/internal/text"
	"github.com/occubench/occubench/reports"
	"github.com/occubench/occubench/store"
)

func init() { register(measuringGroup, (*app).showCommand) }

func (a *app) showCommand() *cobra.Command {
	var (
		selection rowSelection
		order     rowOrder
	)
	cmd := &cobra.Command{
		Use:   "show RUN",
		Short: "Print a run, a row per function",
		Long: `Print a run, a row per function. RUN is an id, a name, which means the newest run of that name, or latest.
Where a number is both, write id:N or name:N.`,
		Example: "  bench show latest --sort vgpr_spills --top 10",
		Args:    arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			results, err := a.selectRows(cmd.Context(), args[0], selection)
			if err != nil {
				return err
			}
			if results.State != record.Finished {
				a.note("warning: run %d is %s, so rows may be missing", results.ID, results.State)
			}
			if order == (rowOrder{}) {
				return reports.WriteResults(a.stdout, a.format, results)
			}
			if m := order.sort; m != nil && !slices.ContainsFunc(results.Rows, func(row record.Row) bool { return row.Values.Knows(*m) }) {
				return fmt.Errorf("no function of run %d has %s, so there is nothing to sort by", results.ID, *m)
			}
			counts := results.Summary()
			if left := counts.Failures; order.top > 0 && left > 0 {
				a.note("warning: --top leaves out %s, which may be worse than any of these", text.Count(left, "failure"))
			}
			results.Rows = order.arrange(results.Rows)
			if order.top > 0 {
				results.Rows = slices.DeleteFunc(results.Rows, func(row record.Row) bool { return row.Status != engine.OK })
			}
			return reports.WriteInOrder(a.stdout, a.format, results, counts.OK)
		},
	}
	selection.addFlags(cmd)
	order.addFlags(cmd, parseTrendMetric)
	a.addFormatFlag(cmd)
	return cmd
}

// rowOrder is the flags that put the worst rows first.
type rowOrder struct {
	sort *engine.Metric
	top  int
}

func (o *rowOrder) addFlags(cmd *cobra.Command, parseMetric func(string) (engine.Metric, error)) {
	addFlag(cmd, &o.sort, "sort", "", "put the worst in a `METRIC` first, such as occupancy or vgpr_spills", func(name string) (*engine.Metric, error) {
		m, err := parseMetric(name)
		return &m, err
	})
	addFlag(cmd, &o.top, "top", "", "print only the first `N` that were measured", config.ParsePositive)
}

func (o rowOrder) arrange(rows []record.Row) []record.Row {
	if o.sort != nil {
		record.WorstFirst(rows, *o.sort)
	}
	if o.top > 0 {
		rows = record.Top(rows, o.top)
	}
	return rows
}

// rowSelection is the part of a run to print.
type rowSelection struct{ targets, include []string }

func (s *rowSelection) addFlags(cmd *cobra.Command) {
	addTargetsFlag(cmd, &s.targets, "only these `PROCESSORS`")
	addIncludeFlag(cmd, &s.include)
}

func (a *app) selectRows(ctx context.Context, ref string, s rowSelection) (results record.RunResults, err error) {
	err = a.withStore(ctx, func(db *store.Store) (err error) {
		results, err = a.loadRun(ctx, db, ref)
		return err
	})
	if err != nil {
		return results, err
	}
	return record.Filter(results, s.targets, s.include)
}

// loadRun says so if ref is a name that other commands take for several runs.
func (a *app) loadRun(ctx context.Context, db *store.Store, ref string) (record.RunResults, error) {
	run, err := db.FindRun(ctx, ref)
	if err != nil {
		return record.RunResults{}, err
	}
	if len(run.Corpora) > 1 && !review.IsID(ref, run) {
		a.note("warning: %q has a run for each of the corpora %s, and this is only that of %s; give the others by id, from bench runs",
			ref, strings.Join(run.Corpora, ", "), run.Corpus)
	}
	return db.Results(ctx, run)
}
