package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/occubench/occubench/internal/config"
	"github.com/occubench/occubench/internal/explain"
	"github.com/occubench/occubench/internal/headroom"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/reports"
	"github.com/occubench/occubench/store"
)

func init() { register(judgingGroup, (*app).headroomCommand) }

type headroomFlags struct {
	headroom.Searcher
	rowSelection
	function, dir, search string
}

func (a *app) headroomCommand() *cobra.Command {
	var h headroomFlags
	cmd := &cobra.Command{
		Use:   "headroom RUN",
		Short: "List the functions for which a better schedule is known",
		Long: `List, worst first, the functions of RUN for which a better result is known.
Those that could gain and have not been searched yet are searched first, with the native engine
at maximum effort. That can take minutes, and is stored as a run of its own.`,
		Example: "  bench headroom new\n  bench headroom new --function sgemm -o better",
		Args:    arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if h.dir != "" && h.function == "" {
				return errors.New("-o writes one function's schedule; choose it with --function")
			}
			file, err := a.config()
			if err != nil {
				return err
			}
			given := cmd.Flags().Changed
			unlessGiven(given, "jobs", &h.Config.Jobs, cmp.Or(file.Jobs, h.Config.Jobs))
			unlessGiven(given, "timeout", &h.Config.Options.Timeout, file.Timeout)
			h.Config.Options.Memory, h.Config.Progress = file.Memory, a.stderr
			if h.LLC != "" && !given("search") {
				h.search = "all"
			}
			return a.withStore(cmd.Context(), func(db *store.Store) error {
				h.DB = db
				return a.headroom(cmd.Context(), args[0], h)
			})
		},
	}
	h.rowSelection.addFlags(cmd)
	flags := cmd.Flags()
	flags.StringVar(&h.function, "function", "", "only this `FUNCTION`, named as for explain")
	flags.StringVarP(&h.dir, "output", "o", "", "write the function's better schedule, and the command that finishes it, to `DIR`")
	flags.StringVar(&h.LLC, "llc", "", "search all with this `ENGINE` (default an installed llc of the run's version, or the newest)")
	addFlag(cmd, &h.search, "search", "missing", "`WHICH` functions to search: missing, all or none", func(which string) (string, error) {
		if !slices.Contains([]string{"missing", "all", "none"}, which) {
			return "", errors.New("it is missing, all or none")
		}
		return which, nil
	})
	addFlag(cmd, &h.Config.Jobs, "jobs", strconv.Itoa(runtime.GOMAXPROCS(0)), "search `N` files at once", config.ParsePositive)
	addFlag(cmd, &h.Config.Options.Timeout, "timeout", defaultTimeout.String(), "the `TIME` that one process may take; 0 for no limit", config.ParseTimeout)
	a.addFormatFlag(cmd)
	return cmd
}

func (a *app) headroom(ctx context.Context, ref string, h headroomFlags) error {
	results, err := a.loadRun(ctx, h.DB, ref)
	if err == nil {
		results, err = reports.Filter(results, h.targets, h.include)
	}
	if err == nil && h.function != "" {
		results.Rows, err = a.chooseFunction(results.Rows, h.function)
	}
	if err != nil {
		return err
	}
	found, err := headroom.Find(ctx, h.DB, results)
	if err == nil && h.search != "none" {
		found, err = h.Search(ctx, results, found, h.search == "all")
	}
	if err != nil {
		return err
	}
	found.Chosen = h.function != ""
	var unwritten error // the list is worth printing all the same
	if h.dir != "" && found.Count(reports.Gain) == 0 {
		unwritten = fmt.Errorf("no better result is known for %.100q, so nothing was written", h.function)
	}
	for i := range found.Functions {
		if f, dir := &found.Functions[i], h.dir; dir != "" && f.Better != nil && unwritten == nil {
			if len(found.Functions) > 1 {
				dir = filepath.Join(dir, filepath.Base(f.Target))
			}
			var notes []string
			notes, unwritten = h.Prove(ctx, found.Run, f, dir)
			found.Notes = append(found.Notes, notes...)
		}
	}
	if a.format == reports.CSV {
		for _, line := range append(found.Accounting(), found.Notes...) {
			a.note("%s", line)
		}
	}
	return errors.Join(reports.WriteHeadroom(a.stdout, a.format, found), unwritten)
}

// chooseFunction returns a function's row for each target.
func (a *app) chooseFunction(rows []record.Row, name string) (chosen []record.Row, err error) {
	pairs, _, err := explain.Find(nil, rows, explain.Query{Function: name})
	if several, ok := errors.AsType[*explain.Ambiguous](err); ok {
		for _, candidate := range several.Shown() {
			a.note("  %s", candidate)
		}
	}
	for _, pair := range pairs {
		chosen = append(chosen, pair.Head)
	}
	return chosen, err
}
