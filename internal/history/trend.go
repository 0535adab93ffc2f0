package history

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/reports"
	"github.com/occubench/occubench/store"
)

// TrendQuery chooses a trend.
type TrendQuery struct {
	Line     engine.Line
	Target   string // may be empty if the line has only one
	Metric   engine.Metric
	Function string   // a pattern, as for [reports.MatchFunction]
	Include  []string // globs of files
	Last     int      // how many points; 0 for all
}

// Trend returns how a metric moved. That of a whole corpus reads one row for each point, and that of some
// functions one for each time they changed. For a noisy metric, some functions take reading each run's samples.
func Trend(ctx context.Context, db *store.Store, q TrendQuery) (*reports.Trend, error) {
	trend := &reports.Trend{Line: q.Line, Metric: q.Metric, Function: q.Function, Include: q.Include}
	var (
		runs   []engine.Run
		points []engine.Point
		tracks []*engine.Track
	)
	first, whole := 0, q.Function == "" && len(q.Include) == 0
	err := read(ctx, db, q.Line, func(h *store.History, stale bool) (err error) {
		trend.Stale = stale
		if trend.Target, err = chooseTarget(ctx, h, q.Line, q.Target); err != nil {
			return err
		}
		if whole {
			points, first, err = lastPoints(ctx, h, trend.Target, q)
		} else if tracks, err = selectTracks(ctx, h, trend.Target, q); err == nil && q.Metric.Info().Noisy {
			points, err = h.Points(ctx, trend.Target, q.Metric, 0)
		}
		if err != nil {
			return err
		}
		summaries, err := h.Runs(ctx, h.Order[first:])
		runs = plainRuns(summaries)
		return err
	})
	if err != nil {
		return nil, err
	}
	if len(tracks) == 1 {
		trend.Only = tracks[0]
	}
	if !whole {
		positions := covering(runs, tracks)
		if !q.Metric.Info().Noisy {
			points = reports.Chain(tracks, q.Metric, positions)
		} else {
			points = slices.DeleteFunc(points, func(p engine.Point) bool {
				return !slices.Contains(positions, p.Position) || runs[p.Position].State == ""
			})
			if q.Last > 0 {
				points = points[max(0, len(points)-q.Last-1):]
			}
			if points, err = timeTracks(ctx, db, runs, tracks, points); err != nil {
				return nil, err
			}
		}
	}
	trend.Fill(runs, first, points, q.Last)
	return trend, nil
}

// lastPoints returns enough of a corpus's points for a query, and the position from which it needs runs.
func lastPoints(ctx context.Context, h *store.History, target string, q TrendQuery) (points []engine.Point, first int, err error) {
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

// selectTracks returns the functions that a query chooses, with their observations.
func selectTracks(ctx context.Context, h *store.History, target string, q TrendQuery) ([]*engine.Track, error) {
	var tracks []*engine.Track
	if q.Function != "" && len(q.Include) == 0 && !strings.ContainsAny(q.Function, `*?[{\`) {
		names := []string{q.Function}
		for i := range q.Function {
			if q.Function[i] == ':' {
				names = append(names, q.Function[i+1:])
			}
		}
		named, err := h.TracksNamed(ctx, names)
		if err != nil {
			return nil, err
		}
		tracks = slices.DeleteFunc(named, func(t *engine.Track) bool {
			return t.Target != target || !reports.MatchFunction(q.Function, t.File, t.Name)
		})
	}
	if len(tracks) == 0 {
		all, err := h.Tracks(ctx, target)
		if err != nil {
			return nil, err
		}
		if tracks, err = reports.SelectTracks(all, q.Function, q.Include); err != nil {
			return nil, err
		}
	}
	if len(tracks) == 0 {
		return nil, notFound("no function matches %q on %s in %s; bench show lists a run's functions", q.Function, target, q.Line)
	}
	return tracks, h.Observe(ctx, tracks)
}

// covering returns the positions of the runs that set out to measure any of the tracks.
func covering(runs []engine.Run, tracks []*engine.Track) (positions []int) {
	observed := make([]bool, len(runs))
	for _, t := range tracks {
		for _, o := range t.Observations {
			observed[o.Position] = true
		}
	}
	target := tracks[0].Target
	for position, run := range runs {
		if observed[position] || slices.Contains(run.Targets, target) &&
			slices.ContainsFunc(tracks, func(t *engine.Track) bool { return reports.Measures(run, target, t.File) }) {
			positions = append(positions, position)
		}
	}
	return positions
}

// FunctionHistory is one function's past in all exact metrics.
type FunctionHistory struct {
	// Track has an observation for each time that it changed; [reports.ObservationAt] gives its state in a run.
	Track       *engine.Track
	Runs        []engine.Run        // the whole line, by position
	Trends      []*reports.Trend    // one for each exact metric
	Regressions []engine.Regression // in any state, newest first
	Stale       bool
}

// Function returns the history of the function with exactly this target, file and name.
// Its trends have the last few points, or all if last is 0.
func Function(ctx context.Context, db *store.Store, line engine.Line, target, file, name string, last int) (f FunctionHistory, err error) {
	err = read(ctx, db, line, func(h *store.History, stale bool) error {
		tracks, err := h.TracksOfFiles(ctx, []string{file})
		if err != nil {
			return err
		}
		i := slices.IndexFunc(tracks, func(t *engine.Track) bool { return t.Target == target && t.Name == name })
		if i < 0 {
			return notFound("%s has no function %s in %s on %s", line, name, file, target)
		}
		if err := h.Observe(ctx, tracks[i:i+1]); err != nil {
			return err
		}
		runs, err := h.Runs(ctx, h.Order)
		if err != nil {
			return err
		}
		f = FunctionHistory{Track: tracks[i], Runs: plainRuns(runs), Stale: stale}
		f.Regressions, err = h.Regressions(ctx, store.RegressionFilter{Track: f.Track.ID})
		return err
	})
	if err != nil {
		return FunctionHistory{}, err
	}
	tracks := []*engine.Track{f.Track}
	positions := covering(f.Runs, tracks)
	for _, m := range exactMetrics {
		trend := &reports.Trend{Line: line, Target: target, Metric: m, Function: fmt.Sprintf("%s:%s", file, name), Only: f.Track, Stale: f.Stale}
		trend.Fill(f.Runs, 0, reports.Chain(tracks, m, positions), last)
		f.Trends = append(f.Trends, trend)
	}
	return f, nil
}
