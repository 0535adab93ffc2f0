package history

import (
	"context"
	"slices"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/series"
	"github.com/occubench/occubench/store"
)

// TrendQuery chooses a trend.
type TrendQuery struct {
	Line     record.Line
	Target   string // may be empty if the line has only one
	Metric   engine.Metric
	Function string   // a pattern, as for [verdict.MatchFunction]
	Include  []string // globs of files
	Last     int      // how many points; 0 for all
}

// Trend returns how a metric moved. That of a whole corpus reads one row for each point, and that of some
// functions one for each time they changed. For a noisy metric, some functions take reading their files' samples in each run.
func Trend(ctx context.Context, db *store.Store, q TrendQuery) (*series.Trend, error) {
	trend := &series.Trend{Line: q.Line, Metric: q.Metric, Function: q.Function, Include: q.Include}
	var (
		w      window
		points []series.Point
		tracks []*series.Track
	)
	err := read(ctx, db, q.Line, func(h *store.History, stale bool) (err error) {
		trend.Stale = stale
		if trend.Target, err = chooseTarget(ctx, h, q.Line, q.Target); err != nil {
			return err
		}
		if q.Function == "" && len(q.Include) == 0 {
			points, w.first, err = lastPoints(ctx, h, trend.Target, q)
			if err == nil {
				w, err = readWindow(ctx, h, w.first)
			}
			return err
		}
		if tracks, err = selectTracks(ctx, h, trend.Target, q); err != nil {
			return err
		}
		if q.Metric.Info().Noisy {
			points, err = h.Points(ctx, trend.Target, q.Metric, 0)
			if err == nil {
				w, err = readWindow(ctx, h, 0)
			}
			return err
		}
		var chains [][]series.Point
		w, chains, err = chain(ctx, h, tracks, []engine.Metric{q.Metric}, q.Last)
		if err == nil {
			points = chains[0]
		}
		return err
	})
	if err == nil && tracks != nil && q.Metric.Info().Noisy {
		points, err = timeTracks(ctx, db, w.runs, tracks, points, q.Last)
	}
	if err != nil {
		return nil, err
	}
	if len(tracks) == 1 {
		trend.Only = tracks[0]
	}
	trend.Fill(w.runs, w.first, points, q.Last)
	trend.CountBounded(tracks)
	return trend, nil
}

// lastPoints returns enough of a corpus's points for a query, and the position from which it needs runs.
func lastPoints(ctx context.Context, h *store.History, target string, q TrendQuery) (points []series.Point, first int, err error) {
	if q.Last > 0 {
		// The point before the first one shown is where its step starts, provided that it has a value.
		points, err = h.Points(ctx, target, q.Metric, q.Last+1)
		if err != nil || len(points) <= q.Last {
			return points, 0, err
		}
		if points[0].Measured > 0 {
			return points, points[0].Position, nil
		}
	}
	points, err = h.Points(ctx, target, q.Metric, 0)
	return points, 0, err
}

// FunctionHistory is one function's past in all exact metrics.
type FunctionHistory struct {
	// Track has an observation for each time that it changed; [series.Track.At] gives its state in a run.
	Track *series.Track
	// Runs is the whole line, by position. Those before the trends have only an ID, unless the function changed in them.
	Runs        []record.Run
	Trends      []*series.Trend     // one for each exact metric
	Regressions []series.Regression // in any state, newest first
	Stale       bool
}

// Function returns the history of the function with exactly this target, file and name.
// Its trends have the last few points, or all if last is 0.
func Function(ctx context.Context, db *store.Store, line record.Line, target, file, name string, last int) (f FunctionHistory, err error) {
	err = read(ctx, db, line, func(h *store.History, stale bool) error {
		tracks, err := h.TracksOfFiles(ctx, []string{file})
		if err != nil {
			return err
		}
		i := slices.IndexFunc(tracks, func(t *series.Track) bool { return t.Target == target && t.Name == name })
		if i < 0 {
			return notFound("%s has no function %s in %s on %s", line, name, file, target)
		}
		if err := h.Observe(ctx, tracks[i:i+1]); err != nil {
			return err
		}
		f = FunctionHistory{Track: tracks[i], Stale: stale}
		w, chains, err := chain(ctx, h, tracks[i:i+1], exactMetrics, last)
		if err != nil {
			return err
		}
		if f.Runs, err = w.withObserved(ctx, h, f.Track); err != nil {
			return err
		}
		for i, m := range exactMetrics {
			trend := &series.Trend{Line: line, Target: target, Metric: m, Function: file + ":" + name, Only: f.Track, Stale: stale}
			trend.Fill(w.runs, w.first, chains[i], last)
			trend.CountBounded([]*series.Track{f.Track})
			f.Trends = append(f.Trends, trend)
		}
		f.Regressions, err = h.Regressions(ctx, store.RegressionFilter{Track: f.Track.ID})
		markBounds(f.Regressions, tracks[i:i+1], h.Order)
		return err
	})
	return f, err
}

// withObserved returns all of the line's runs, having read of those before the window the ones in which a track changed.
func (w window) withObserved(ctx context.Context, h *store.History, t *series.Track) ([]record.Run, error) {
	runs := make([]record.Run, w.first, len(h.Order))
	for position := range runs {
		runs[position].ID = h.Order[position]
	}
	var ids []int64
	for _, o := range t.Observations {
		if o.Position < w.first {
			ids = append(ids, h.Order[o.Position])
		}
	}
	observed, err := h.Runs(ctx, ids)
	for i, run := range observed {
		runs[t.Observations[i].Position] = run.Run
	}
	return append(runs, w.runs...), err
}
