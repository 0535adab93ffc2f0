// Package prune decides which runs, samples and code have outlived their use, and has the store delete them.
//
// Age proposes, and meaning disposes: a run stays, however old, if its going would change what a
// name stands for, which run is a baseline, where an acceptance holds, or which regressions are open.
package prune

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/occubench/occubench/internal/history"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/store"
)

// Retention says what Prune may delete: for each kind of thing, what is older than a
// time. The zero time keeps all of that kind.
type Retention struct {
	Runs         time.Time // runs that are in no series' history, by when they started
	PullRequests time.Time // runs for pull requests, likewise
	Thin         time.Time // runs of a series, by their date; the last of each week stays
	Samples      time.Time // compile times and peak memory
	Code         time.Time // listings and inputs
	Cache        time.Time

	// Keep names runs by id, name, revision or commit. All that match stay whole, and one must.
	Keep []string
	// Releases is like Keep, but need not have been measured.
	Releases []string
}

// runSet holds the ids of runs.
type runSet map[int64]bool

// Run updates histories first, since regressions protect their runs, and again
// afterwards, since a reader who may not write could not.
func Run(ctx context.Context, db *store.Store, r Retention, dryRun bool) (record.Pruned, error) {
	if err := history.CatchUpAll(ctx, db); err != nil {
		return record.Pruned{}, err
	}
	stretches := map[stretch]bool{}
	pruned, err := db.Prune(ctx, func(runs []record.RunSummary, referred map[int64]bool) (store.PruneChoice, error) {
		c := chooser{db: db, retention: r, runs: runs, kept: maps.Clone(referred), coded: runSet{}, quiet: stretches}
		return c.choose(ctx)
	}, dryRun)
	if err != nil || dryRun || len(pruned.Runs) == 0 {
		return pruned, err
	}
	return pruned, history.CatchUpAll(ctx, db)
}

func (r Retention) named(runs []record.RunSummary) (runSet, error) {
	const shortestHash = 7
	set := runSet{}
	for i, ref := range slices.Concat(r.Keep, r.Releases) {
		found := false
		for _, run := range runs {
			id := strconv.FormatInt(run.ID, 10)
			if ref != "" && slices.Contains([]string{id, "id:" + id, run.Name, "name:" + run.Name, run.Revision}, ref) ||
				len(ref) >= shortestHash && strings.HasPrefix(cmp.Or(run.Source.Commit, run.Revision), ref) {
				set[run.ID], found = true, true
			}
		}
		if !found && i < len(r.Keep) {
			return nil, fmt.Errorf("there is no run %q to keep, so nothing was deleted; `bench runs` lists them", ref)
		}
	}
	return set, nil
}
