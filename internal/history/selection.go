package history

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/series"
	"github.com/occubench/occubench/internal/verdict"
	"github.com/occubench/occubench/reports"
	"github.com/occubench/occubench/store"
)

// selectTracks returns the functions that a query chooses, with their observations.
func selectTracks(ctx context.Context, h *store.History, target string, q TrendQuery) ([]*series.Track, error) {
	var tracks []*series.Track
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
		tracks = slices.DeleteFunc(named, func(t *series.Track) bool {
			return t.Target != target || !verdict.MatchFunction(q.Function, t.File, t.Name)
		})
	}
	if len(tracks) == 0 {
		all, err := h.Tracks(ctx, target)
		if err != nil {
			return nil, err
		}
		if tracks, err = matchTracks(all, q.Function, q.Include); err != nil {
			return nil, err
		}
	}
	if len(tracks) == 0 {
		return nil, notFound("no function matches %q on %s in %s; bench show lists a run's functions", q.Function, target, q.Line)
	}
	return tracks, h.Observe(ctx, tracks)
}

// window is the runs of a line from a position on.
type window struct {
	first int
	runs  []record.Run
}

func readWindow(ctx context.Context, h *store.History, first int) (window, error) {
	runs, err := h.Runs(ctx, h.Order[first:])
	return window{first, plainRuns(runs)}, err
}

// covering returns the positions of the runs that set out to measure any of the tracks.
// Of those before the window, it has only the ones in which a track changed.
func (w window) covering(tracks []*series.Track) (positions []int) {
	covered := make([]bool, w.first+len(w.runs))
	for _, t := range tracks {
		for _, o := range t.Observations {
			covered[o.Position] = true
		}
	}
	target := tracks[0].Target
	for position := range covered {
		if !covered[position] && position >= w.first {
			run := &w.runs[position-w.first]
			covered[position] = slices.Contains(run.Targets, target) &&
				slices.ContainsFunc(tracks, func(t *series.Track) bool { return run.Measures(target, t.File) })
		}
		if covered[position] {
			positions = append(positions, position)
		}
	}
	return positions
}

// chain returns the points of some tracks for each of these exact metrics, within a window that has the last few.
func chain(ctx context.Context, h *store.History, tracks []*series.Track, metrics []engine.Metric, last int, broken map[int]series.Health) (w window, points [][]series.Point, err error) {
	first := 0
	if last > 0 {
		const spare = 4 // for runs that have no point
		first = max(0, len(h.Order)-1-spare-last)
	}
	for ; ; first = 0 {
		if w, err = readWindow(ctx, h, first); err != nil {
			return w, nil, err
		}
		positions := w.covering(tracks)
		before, _ := slices.BinarySearch(positions, first)
		points = points[:0]
		for _, m := range metrics {
			points = append(points, series.Chain(tracks, m, positions)[before:])
		}
		// The first step shown starts at an earlier point with a value, if there is one.
		tooShort := func(list []series.Point) bool {
			return len(list) <= last || !hasValue(list[0], broken) && !math.IsNaN(list[0].Level)
		}
		if first == 0 || !slices.ContainsFunc(points, tooShort) {
			return w, points, nil
		}
	}
}

// matchTracks keeps the tracks in files that a glob matches, if there are any globs, and
// that the pattern selects as for [verdict.MatchFunction], if there is one. A pattern that selects
// none in that way is tried on names as reports print them.
func matchTracks(tracks []*series.Track, pattern string, include []string) ([]*series.Track, error) {
	files, err := record.NewSelection(nil, include)
	if err != nil {
		return nil, err
	}
	tracks = slices.DeleteFunc(tracks, func(t *series.Track) bool { return !files.KeepsFile(t.File) })
	if err := files.CheckAllUsed(); err != nil {
		return nil, notFoundError{err}
	}
	if pattern == "" {
		return tracks, nil
	}
	matching := func(matches func(pattern, file, name string) bool) []*series.Track {
		return slices.DeleteFunc(slices.Clone(tracks), func(t *series.Track) bool { return !matches(pattern, t.File, t.Name) })
	}
	if chosen := matching(verdict.MatchFunction); len(chosen) > 0 {
		return chosen, nil
	}
	return matching(reports.MatchPrintedName), nil
}
