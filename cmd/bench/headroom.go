package main

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/occubench/occubench/internal/config"
	"github.com/occubench/occubench/internal/headroom"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/reports"
	"github.com/occubench/occubench/store"
)

func init() { register(judgingGroup, (*app).headroomCommand) }

type headroomFlags struct {
	headroom.Searcher
	headroom.Request
	rowSelection
}

func (a *app) headroomCommand() *cobra.Command {
	var h headroomFlags
	cmd := &cobra.Command{
		Use:   "headroom RUN",
		Short: "List the functions for which a better schedule is known",
		Long: `List, worst first, the functions of RUN for which a better result is known.
Those that could gain and have not been searched yet are searched first, with the native engine
at maximum effort. That can take minutes, and is stored as a run of its own.

Waves and spills are given as they are now, and as they can be. 'cycles' is what the gain costs or
saves in estimated cycles. 'limited by' sets what is in use against the most that allows the next
occupancy. 'bound' is the VGPRs that every order needs, and 'from' says whose schedule it is.

Each function is counted under one prospect, and CSV and JSON list those of the first five:

  gain           A better result is known.
  unsearched     It might gain. An imported or pruned run has no inputs to search.
  search_failed  It might gain; --search all tries again.
  none_found     The search found nothing, which proves nothing.
  bounded        The lower bound proves that no reordering adds a wave.
  at_limit       It does not spill, and has every wave that its LDS, launch and attributes allow.
  no_occupancy   It is an ordinary function, or lacks that figure.
  unmeasured     Its status is not ok.

The exit status is 0 with or without gains.`,
		Example: "  bench headroom new\n  bench headroom new --function sgemm -o better",
		Args:    arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if h.Dir != "" && h.Function == "" {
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
				h.Scope = headroom.SearchAll
			}
			return a.withStore(cmd.Context(), func(db *store.Store) error {
				h.DB = db
				return a.headroom(cmd.Context(), args[0], h)
			})
		},
	}
	h.rowSelection.addFlags(cmd)
	flags := cmd.Flags()
	flags.StringVar(&h.Function, "function", "", "only this `FUNCTION`, named as for explain")
	flags.StringVarP(&h.Dir, "output", "o", "", "write the function's better schedule, and the command that finishes it, to `DIR`")
	flags.StringVar(&h.LLC, "llc", "", "search all with this `ENGINE` (default an installed llc of the run's version, or the newest)")
	addFlag(cmd, &h.Scope, "search", string(headroom.SearchMissing), "`WHICH` functions to search: missing, all or none", headroom.ParseScope)
	addFlag(cmd, &h.Config.Jobs, "jobs", strconv.Itoa(runtime.GOMAXPROCS(0)), "search `N` files at once", config.ParsePositive)
	addFlag(cmd, &h.Config.Options.Timeout, "timeout", defaultTimeout.String(), "the `TIME` that one process may take; 0 for no limit", config.ParseTimeout)
	a.addFormatFlag(cmd)
	return cmd
}

func (a *app) headroom(ctx context.Context, ref string, h headroomFlags) error {
	results, err := a.loadRun(ctx, h.DB, ref)
	if err == nil {
		results, err = record.Filter(results, h.targets, h.include)
	}
	if err != nil {
		return err
	}
	found, unwritten, err := h.Run(ctx, results, h.Request)
	if err != nil {
		a.listCandidates(err)
		return err
	}
	if a.format == reports.CSV {
		for _, line := range append(found.Accounting(), found.Notes...) {
			a.note("%s", line)
		}
	}
	return errors.Join(reports.WriteHeadroom(a.stdout, a.format, found), unwritten)
}
