package main

import (
	"context"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/reports"
	"github.com/occubench/occubench/store"
)

func init() { register(measuringGroup, (*app).showCommand) }

func (a *app) showCommand() *cobra.Command {
	var selection rowSelection
	cmd := &cobra.Command{
		Use:   "show RUN",
		Short: "Print a run, a row per function",
		Long:  "Print a run, a row per function. RUN is an id, or a name, which means the newest run of that name.",
		Args:  arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			results, err := a.selectRows(cmd.Context(), args[0], selection)
			if err != nil {
				return err
			}
			if results.State != record.Finished {
				a.note("warning: run %d is %s, so rows may be missing", results.ID, results.State)
			}
			return reports.WriteResults(a.stdout, a.format, results)
		},
	}
	selection.addFlags(cmd)
	a.addFormatFlag(cmd)
	return cmd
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
	if len(run.Corpora) > 1 && strings.TrimPrefix(ref, "id:") != strconv.FormatInt(run.ID, 10) {
		a.note("warning: %q has a run for each of the corpora %s, and this is only that of %s; give the others by id, from bench runs",
			ref, strings.Join(run.Corpora, ", "), run.Corpus)
	}
	return db.Results(ctx, run)
}
