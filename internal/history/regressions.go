package history

import (
	"context"
	"errors"
	"slices"

	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/series"
	"github.com/occubench/occubench/store"
)

// RegressionQuery chooses regressions of one line. Any other field that is zero chooses all.
type RegressionQuery struct {
	Line     record.Line
	Targets  []string // patterns, as for [targets.Selects]
	State    series.RegressionState
	OpenedBy int64  // the id of a run
	Metric   string // its name, or [verdict.StatusMetric]
	// Matches chooses functions, and so no corpus-wide shift.
	Matches func(file, name string) bool

	Order store.RegressionOrder
	// FoldFrom is how many new failures a run must have, for one of them to be listed in place of all.
	FoldFrom      int
	Offset, Limit int

	thisCorpusOnly bool // the user named it, and so does not ask about the others of its batch
}

// Regressions returns a page of them.
func Regressions(ctx context.Context, db *store.Store, q RegressionQuery) (list series.RegressionList, err error) {
	err = read(ctx, db, q.Line, func(h *store.History, stale bool) (err error) {
		filter, err := q.filter(ctx, h)
		if err != nil {
			return err
		}
		latest, err := h.Runs(ctx, h.Order[len(h.Order)-1:])
		if err != nil {
			return err
		}
		list = series.RegressionList{Line: q.Line, Latest: latest[0], Stale: stale}
		list.Doubts, err = doubts(ctx, h, list.Latest.Run, filter.Targets)
		if err != nil {
			return err
		}
		list.Counts, err = h.CountRegressions(ctx, filter)
		if err != nil {
			return err
		}
		if q.FoldFrom > 0 && list.Total() >= q.FoldFrom {
			list.Folded, err = h.MassFailures(ctx, filter, q.FoldFrom)
			filter.Folded = list.Folded
		}
		if err != nil || list.Rows() <= filter.Offset {
			return err
		}
		list.Regressions, err = h.Regressions(ctx, filter)
		return err
	})
	if err == nil && !q.thisCorpusOnly {
		err = addMissingCorpora(ctx, db, &list)
	}
	return list, err
}

// filter resolves the query's patterns in one line. It fails if they select none of its targets.
func (q RegressionQuery) filter(ctx context.Context, h *store.History) (store.RegressionFilter, error) {
	f := store.RegressionFilter{State: q.State, OpenedBy: q.OpenedBy, Metric: q.Metric, Order: q.Order, Offset: max(0, q.Offset), Limit: max(0, q.Limit)}
	if len(q.Targets) > 0 {
		all, err := h.Targets(ctx)
		if err != nil {
			return f, err
		}
		f.Targets = selectTargets(all, q.Targets)
		if len(f.Targets) == 0 {
			return f, checkTargets(q.Line.String(), all, q.Targets)
		}
	}
	if q.Matches == nil {
		return f, nil
	}
	tracks, err := h.RegressedTracks(ctx, f)
	f.Tracks = []int{}
	for _, t := range tracks {
		if q.Matches(t.File, t.Name) {
			f.Tracks = append(f.Tracks, t.ID)
		}
	}
	return f, err
}

// RegressedMetrics lists the metrics in which a line has a regression in any state.
func RegressedMetrics(ctx context.Context, db *store.Store, line record.Line) (metrics []string, err error) {
	err = read(ctx, db, line, func(h *store.History, _ bool) error {
		metrics, err = h.RegressedMetrics(ctx)
		return err
	})
	return metrics, err
}

// doubts lists the runs that keep a line from passing on some targets, or on any if none is given.
func doubts(ctx context.Context, h *store.History, latest record.Run, chosen []string) (list []series.Doubt, err error) {
	isChosen := func(target string) bool { return len(chosen) == 0 || slices.Contains(chosen, target) }
	var ids []int64
	for doubted, id := range h.Doubts {
		if isChosen(doubted) {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	inconclusive, err := h.Runs(ctx, slices.Compact(ids))
	if err != nil {
		return nil, err
	}
	for _, run := range inconclusive {
		list = append(list, series.Doubt{Run: run.Run})
	}
	broken, err := h.Broken(ctx)
	for _, run := range slices.Backward(broken) {
		if series.Follows(run.Run, latest) && (len(chosen) == 0 || slices.ContainsFunc(run.Targets, isChosen)) {
			return append(list, series.Doubt{Run: run.Run}), err
		}
	}
	return list, err
}

// AllRegressions is Regressions for each line that has one of the query's targets and the fields that are set in its Line.
// It first applies the settings to the lines that are theirs; one that it may not update is stale.
// It also returns the lines that keep rules of their own.
func AllRegressions(ctx context.Context, db *store.Store, q RegressionQuery, s Settings) (lists []series.RegressionList, foreign []record.Line, err error) {
	lines, err := matchLines(ctx, db, q.Line)
	if err != nil {
		return nil, nil, err
	}
	q.thisCorpusOnly = q.Line.Corpus != ""
	var missing error
	for _, line := range lines {
		isForeign, refusal := update(ctx, db, line, s, false)
		if refusal != nil && !errors.Is(refusal, store.ErrHistoryReadOnly) {
			return nil, nil, refusal
		}
		q.Line = line
		list, err := Regressions(ctx, db, q)
		if errors.Is(err, ErrNotFound) {
			missing = err
			continue
		}
		if err != nil {
			return nil, nil, err
		}
		list.Stale = list.Stale || refusal != nil
		lists = append(lists, list)
		if isForeign {
			foreign = append(foreign, line)
		}
	}
	if len(lists) == 0 {
		return nil, nil, missing
	}
	return lists, foreign, checkTargetsOfLines(ctx, db, lists, q.Targets)
}

// checkTargetsOfLines fails for a pattern that selects a target in none of the lists' lines.
func checkTargetsOfLines(ctx context.Context, db *store.Store, lists []series.RegressionList, patterns []string) error {
	if len(patterns) < 2 {
		return nil // or there would be no list
	}
	var all []string
	for _, list := range lists {
		err := read(ctx, db, list.Line, func(h *store.History, _ bool) error {
			ofLine, err := h.Targets(ctx)
			all = append(all, ofLine...)
			return err
		})
		if err != nil {
			return err
		}
	}
	slices.Sort(all)
	return checkTargets("the history", slices.Compact(all), patterns)
}

// addMissingCorpora notices a command that was killed between two corpora. It left no run in the later one's line.
func addMissingCorpora(ctx context.Context, db *store.Store, list *series.RegressionList) error {
	if list.Latest.State != record.Finished {
		return nil
	}
	_, missing, err := Batch(ctx, db, list.Latest.Run)
	if len(missing) > 0 {
		list.Doubts = append(list.Doubts, series.Doubt{Run: list.Latest.Run, MissingCorpus: missing[0]})
	}
	return err
}
