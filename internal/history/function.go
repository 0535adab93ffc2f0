package history

import (
	"cmp"
	"context"
	"slices"

	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/series"
	"github.com/occubench/occubench/store"
)

// FunctionHistory is one function's past in all exact metrics.
type FunctionHistory struct {
	// Track has an observation for each time that it changed; [series.Track.At] gives its state in a run.
	Track   *series.Track
	Targets []string // all on which the line has had the function
	// Runs is the whole line, by position. Those before the trends have only an ID,
	// unless they were the first or the last to bear out an observation.
	Runs        []record.Run
	Trends      []*series.Trend     // one for each exact metric
	Regressions []series.Regression // in any state, newest first
	WorstOpen   *series.Regression  // nil if none is open
	Stale       bool
}

// Function returns the history of the function with exactly this target, file and name. Without a target, it takes
// the one with the worst open regression, or else the first. Its trends have the last few points, or all if last is 0.
func Function(ctx context.Context, db *store.Store, line record.Line, target, file, name string, last int) (f FunctionHistory, err error) {
	err = read(ctx, db, line, func(h *store.History, stale bool) error {
		f = FunctionHistory{Stale: stale}
		if err := f.chooseTrack(ctx, h, record.FunctionKey{Target: target, File: file, Name: name}); err != nil {
			return err
		}
		only := []*series.Track{f.Track}
		if err := h.Observe(ctx, only); err != nil {
			return err
		}
		w, chains, err := chain(ctx, h, only, exactMetrics, last, nil)
		if err != nil {
			return err
		}
		f.Runs, err = w.withObserved(ctx, h, f.Track)
		if err != nil {
			return err
		}
		for i, m := range exactMetrics {
			trend := &series.Trend{Line: line, Target: f.Track.Target, Metric: m, Function: file + ":" + name, Only: f.Track, Stale: stale}
			trend.Fill(w.runs, w.first, chains[i], nil, series.Window{Last: last})
			f.Trends = append(f.Trends, trend)
		}
		f.Regressions, err = h.Regressions(ctx, store.RegressionFilter{Tracks: []int{f.Track.ID}})
		return err
	})
	return f, err
}

// chooseTrack sets Track, Targets and WorstOpen.
func (f *FunctionHistory) chooseTrack(ctx context.Context, h *store.History, wanted record.FunctionKey) error {
	tracks, err := h.TracksOfFiles(ctx, []string{wanted.File})
	if err != nil {
		return err
	}
	tracks = slices.DeleteFunc(tracks, func(t *series.Track) bool { return t.Name != wanted.Name })
	f.Targets = distinct(tracks, func(t *series.Track) string { return t.Target })
	var candidates []int
	for _, t := range tracks {
		if wanted.Target == "" || t.Target == wanted.Target {
			candidates = append(candidates, t.ID)
		}
	}
	if len(candidates) == 0 {
		return notFound("%s has no function %s in %s on %s", h.Line, wanted.Name, wanted.File, cmp.Or(wanted.Target, "any target"))
	}
	worst, err := h.Regressions(ctx, store.RegressionFilter{Tracks: candidates, State: series.RegressionOpen, Order: store.WorstFirst, Limit: 1})
	if err != nil {
		return err
	}
	target := cmp.Or(wanted.Target, f.Targets[0])
	if len(worst) > 0 {
		f.WorstOpen, target = &worst[0], worst[0].Target
	}
	f.Track = tracks[slices.IndexFunc(tracks, func(t *series.Track) bool { return t.Target == target })]
	return nil
}

// withObserved returns all of the line's runs. Of those before the window, it reads the ones
// in which a track changed, and before each change the last that measured the function.
func (w window) withObserved(ctx context.Context, h *store.History, t *series.Track) ([]record.Run, error) {
	runs := make([]record.Run, w.first, len(h.Order))
	for position := range runs {
		runs[position].ID = h.Order[position]
	}
	runs = append(runs, w.runs...)
	load := func(positions []int) error {
		positions = slices.DeleteFunc(slices.Clone(positions), func(position int) bool { return position >= w.first })
		if len(positions) == 0 {
			return nil
		}
		ids := make([]int64, len(positions))
		for i, position := range positions {
			ids[i] = h.Order[position]
		}
		found, err := h.Runs(ctx, ids)
		for i := range found {
			runs[positions[i]] = found[i].Run
		}
		return err
	}
	var changes, before []int
	for i, o := range t.Observations {
		changes = append(changes, o.Position)
		if i > 0 {
			before = append(before, o.Position-1)
		}
	}
	if err := load(changes); err != nil {
		return nil, err
	}
	// The search goes back past the runs that do not build or that lack the target, as far as the change before.
	for len(before) > 0 {
		if err := load(before); err != nil {
			return nil, err
		}
		before = slices.DeleteFunc(before, func(position int) bool {
			_, isChange := slices.BinarySearch(changes, position)
			return isChange || runs[position].Measures(t.Target, t.KeyAt(position).File)
		})
		for i := range before {
			before[i]--
		}
	}
	return runs, nil
}
