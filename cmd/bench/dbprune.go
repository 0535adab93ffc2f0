package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/occubench/occubench/internal/prune"
	"github.com/occubench/occubench/internal/review"
	"github.com/occubench/occubench/internal/text"
	"github.com/occubench/occubench/reports"
	"github.com/occubench/occubench/store"
)

func (a *app) dbPruneCommand() *cobra.Command {
	var (
		retention prune.Retention
		dryRun    bool
	)
	cmd := &cobra.Command{
		Use:   "prune",
		Short: "Delete old runs, samples, code and cache entries",
		Long: `Delete old runs, samples, code and cache entries. DAYS is a number, or forever.

These stay whole, whatever their age: runs in progress, the newest run of each series for each
target, the baselines of those and of kept pull requests, the releases that bench.toml pins, and
what --keep names. A run that an acceptance or a regression refers to keeps its exact results,
and while that regression is open, its code too.

So do the newest run of a name or a pull request if an older one stays, a release that a night was
compared with, and the runs between two that stay, unless those two compare as a pass. Age counts from
a run's start, but for --keep-series-days from its date. In a stretch that is thinned, a step moves to
the next run that stays, and one that was undone within the stretch vanishes. A run that loses its
samples drops out of the trend of compile time.

Pruning is one transaction, which --dry-run rolls back, and runs in progress wait for it. PostgreSQL
reuses the space; VACUUM FULL returns it to the disk, and locks each table meanwhile.`,
		Args: arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			file, err := a.config()
			if err != nil {
				return err
			}
			for _, e := range file.Engines {
				retention.Releases = append(retention.Releases, e.Release)
			}
			return a.withStore(cmd.Context(), func(db *store.Store) error {
				pruned, err := prune.Run(cmd.Context(), db, retention, dryRun)
				if err != nil {
					return err
				}
				return reports.WritePruned(a.stdout, a.format, pruned)
			})
		},
	}
	addFlag(cmd, &retention.Runs, "keep-days", "90", "keep runs that are in no series' history for `DAYS`", parseDaysAgo)
	addFlag(cmd, &retention.PullRequests, "keep-pr-days", "30", "keep the runs of pull requests for `DAYS`", parseDaysAgo)
	addFlag(cmd, &retention.Thin, "keep-series-days", "forever", "keep every run of a series for `DAYS`, and then the first and each week's last", parseDaysAgo)
	addFlag(cmd, &retention.Samples, "keep-samples-days", "365", "keep compile times and peak memory for `DAYS`", parseDaysAgo)
	addFlag(cmd, &retention.Code, "keep-code-days", "30", "keep the listings and inputs that explain needs for `DAYS`", parseDaysAgo)
	addFlag(cmd, &retention.Cache, "keep-cache-days", "7", "keep cache entries for `DAYS`", parseDaysAgo)
	cmd.Flags().StringArrayVar(&retention.Keep, "keep", nil, "keep every `RUN` with this id, name, revision or commit; may be repeated")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "say what would be deleted, and delete nothing")
	a.addFormatFlag(cmd)
	return cmd
}

func (a *app) dbDeleteCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "delete RUN",
		Short: "Delete one run, and mend the history around it",
		Long: `Delete one run, such as one of the wrong engine, and work out the history of its series again.
Acceptances that were made for it go too. Its results may still be in the cache; --no-cache measures anew.`,
		Args: arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.withStore(cmd.Context(), func(db *store.Store) error {
				run, err := db.FindRun(cmd.Context(), args[0])
				if err != nil {
					return err
				}
				if len(run.Corpora) > 1 && !review.IsID(args[0], run) {
					return fmt.Errorf("%q has a run for each of the corpora %s; delete them by id, from bench runs", args[0], strings.Join(run.Corpora, ", "))
				}
				acceptances, err := prune.Delete(cmd.Context(), db, run)
				if err == nil {
					a.note("deleted %s, and %s", run.Label(), text.Count(int(acceptances), "acceptance"))
				}
				return err
			})
		},
	}
}

// parseDaysAgo gives the zero time for "forever".
func parseDaysAgo(text string) (time.Time, error) {
	if text == "forever" {
		return time.Time{}, nil
	}
	days, err := strconv.ParseUint(text, 10, 16)
	if err != nil {
		return time.Time{}, errors.New("write a whole number of days, or forever")
	}
	return time.Now().AddDate(0, 0, -int(days)), nil
}
