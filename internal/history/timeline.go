package history

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/series"
	"github.com/occubench/occubench/internal/verdict"
	"github.com/occubench/occubench/store"
)

// ErrNoBaseline is wrapped by the error for a run that has nothing to be judged against.
var ErrNoBaseline = errors.New("no baseline")

// Timeline returns the runs of a line in order, with their standings. It is empty if there are none.
// If the history is stale, it lacks the newest runs, which have not earned their place yet.
func Timeline(ctx context.Context, db *store.Store, line record.Line) (*series.Timeline, error) {
	timeline := series.NewTimeline(nil, nil, nil)
	if line.Series == "" {
		return timeline, nil
	}
	err := read(ctx, db, line, func(h *store.History, _ bool) error {
		runs, err := h.Runs(ctx, h.Order)
		timeline = series.NewTimeline(plainRuns(runs), h.Standings, h.Merges)
		return err
	})
	if errors.Is(err, ErrNotFound) {
		err = nil
	}
	return timeline, err
}

// Baseline returns the run that head is judged against, as [series.Timeline.Baseline] chooses it.
func Baseline(ctx context.Context, db *store.Store, head record.Run, prefer func(record.Run) bool) (record.Baseline, error) {
	if head.Series == "" {
		return record.Baseline{}, fmt.Errorf("run %d has %w, since it is in no series; measure it with --series, or name the run to compare it with", head.ID, ErrNoBaseline)
	}
	timeline, err := Timeline(ctx, db, head.Line())
	if err != nil {
		return record.Baseline{}, err
	}
	ancestries, err := db.Ancestries(ctx, []int64{head.ID})
	if err != nil {
		return record.Baseline{}, err
	}
	base, found := timeline.Baseline(head, ancestries[head.ID], prefer)
	if !found {
		return record.Baseline{}, noBaseline(head, ancestries[head.ID], base.PassedOver)
	}
	return base, nil
}

// noBaseline says where the search went.
func noBaseline(head record.Run, ancestry record.Ancestry, passedOver []int64) error {
	var missing string
	switch {
	case head.Source.Commit == "":
		missing = "earlier finished run"
	case len(ancestry.Commits) == 0:
		missing = fmt.Sprintf("finished run before %.12s (the first commit)", head.Source.Commit)
	case head.Source.Count == 0:
		missing = fmt.Sprintf("finished run at or before %.12s (commits searched: %d in a shallow clone; fetch its whole history)", ancestry.Start, len(ancestry.Commits))
	default:
		missing = fmt.Sprintf("finished run at or before %.12s (commits searched: %d)", ancestry.Start, len(ancestry.Commits))
	}
	err := fmt.Errorf("run %d has %w: series %q has no %s of corpus %q at depth %s for %s",
		head.ID, ErrNoBaseline, head.Series, missing, head.Corpus, head.Depth, strings.Join(head.Targets, " or "))
	if len(passedOver) > 0 {
		return fmt.Errorf("%w, except such as run %d, which is mostly failed, cut short, without a gated metric or in doubt", err, passedOver[0])
	}
	return err
}

// EarlierResults returns what the line of a comparison's base last knew of the functions that the base has no figures for.
func EarlierResults(ctx context.Context, db *store.Store, t *series.Timeline, c *verdict.Comparison) (map[record.FunctionKey]*verdict.EarlierResult, error) {
	base, unpaired := c.Base, c.Unpaired
	byFile := map[fileKey][]*series.Track{}
	err := read(ctx, db, base.Line(), func(h *store.History, _ bool) error {
		if len(h.Order) < len(t.Runs) || !slices.Equal(h.Order[:len(t.Runs)], idsOf(t.Runs)) {
			return fmt.Errorf("the history of %s changed meanwhile; try again", base.Line())
		}
		tracks, err := h.TracksOfFiles(ctx, distinct(unpaired, verdict.Pair.File))
		if err != nil {
			return err
		}
		for _, track := range tracks {
			key := fileKey{track.Target, track.File}
			byFile[key] = append(byFile[key], track)
		}
		return h.Observe(ctx, tracks)
	})
	return recall(t, c, unpaired, byFile), err
}

// recall finds the last results of some of a comparison's unpaired functions, among the tracks of their files.
func recall(t *series.Timeline, c *verdict.Comparison, unpaired []verdict.Pair, byFile map[fileKey][]*series.Track) map[record.FunctionKey]*verdict.EarlierResult {
	results := map[record.FunctionKey]*verdict.EarlierResult{}
	for _, p := range unpaired {
		for _, track := range byFile[fileKey{p.Target(), p.File()}] {
			// A whole file that fails is a new failure if any function of it would be.
			if track.Name != p.Name() && (p.Name() != "" || results[p.Key()] != nil && !results[p.Key()].FailedSince) {
				continue
			}
			if earlier := t.EarlierResult(track, c.Base, p.Input(), c.Vary); earlier != nil {
				results[p.Key()] = earlier
			}
		}
	}
	return results
}

// Batch returns a run of each corpus that one command set out to measure along with a run's.
// It also names the corpora that the command did not get to.
func Batch(ctx context.Context, db *store.Store, run record.Run) (runs []record.Run, missing []string, err error) {
	if len(run.Corpora) == 0 {
		return []record.Run{run}, nil, nil
	}
	found, err := db.Batch(ctx, run.Batch)
	for _, corpus := range run.Corpora {
		if i := slices.IndexFunc(found, func(r record.RunSummary) bool { return r.Corpus == corpus && r.PR == run.PR }); i >= 0 {
			runs = append(runs, found[i].Run)
		} else {
			missing = append(missing, corpus)
		}
	}
	return runs, missing, err
}

// Compare judges two runs of a line as its history would if they were neighbours: under its rules, and with nothing accepted.
func Compare(ctx context.Context, db *store.Store, line record.Line, base, head record.Run) (*verdict.Comparison, error) {
	var b basis
	err := read(ctx, db, line, func(h *store.History, _ bool) (err error) {
		b, err = storedBasis(h)
		return err
	})
	if err != nil {
		return nil, err
	}
	return newRunReader(db, head, b.options()).compare(ctx, base)
}
