package history

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"time"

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
	Function string    // a pattern, as for [verdict.MatchFunction]
	Include  []string  // globs of files
	Last     int       // how many points; 0 for all
	Since    time.Time // only the runs of this date or later
}

// Trends returns a trend for each of the line's targets that one of the patterns selects, or for all if there is none.
// A target on which the query finds no function is left out, as long as another is left.
func Trends(ctx context.Context, db *store.Store, q TrendQuery, patterns []string) (trends []*series.Trend, err error) {
	var selected []string
	err = read(ctx, db, q.Line, func(h *store.History, _ bool) error {
		all, err := h.Targets(ctx)
		if err != nil {
			return err
		}
		selected = selectTargets(all, patterns)
		return checkTargets(q.Line.String(), all, patterns)
	})
	if err != nil {
		return nil, err
	}
	var missing error
	for _, q.Target = range selected {
		trend, err := Trend(ctx, db, q)
		switch {
		case errors.Is(err, ErrNotFound):
			missing = cmp.Or(missing, err)
		case err != nil:
			return nil, err
		default:
			trends = append(trends, trend)
		}
	}
	if len(trends) == 0 {
		return nil, missing
	}
	return trends, nil
}

// Trend returns how a metric moved. That of a whole corpus reads one row for each point, and that of some
// functions one for each time they changed. For a noisy metric, some functions take reading their files' samples in each run.
func Trend(ctx context.Context, db *store.Store, q TrendQuery) (*series.Trend, error) {
	trend := &series.Trend{Line: q.Line, Metric: q.Metric, Function: q.Function, Include: q.Include}
	var (
		w      window
		points []series.Point
		tracks []*series.Track
		broken map[int]series.Health
		last   int // how many points are read
	)
	err := read(ctx, db, q.Line, func(h *store.History, stale bool) (err error) {
		trend.Stale = stale
		trend.Target, err = chooseTarget(ctx, h, q.Line, q.Target)
		if err != nil {
			return err
		}
		last, err = pointsToRead(ctx, h, q)
		if err != nil {
			return err
		}
		if q.Function != "" || len(q.Include) > 0 {
			tracks, err = selectTracks(ctx, h, trend.Target, q)
			if err != nil {
				return err
			}
		}
		// One function's values are its own, whatever became of the others.
		if len(tracks) != 1 {
			broken, err = brokenRuns(ctx, h, trend.Target)
			if err != nil {
				return err
			}
		}
		switch {
		case tracks == nil:
			points, w.first, err = lastPoints(ctx, h, trend.Target, q.Metric, last, broken)
		case q.Metric.Info().Noisy:
			points, err = h.Points(ctx, trend.Target, q.Metric, 0)
		default:
			var chains [][]series.Point
			w, chains, err = chain(ctx, h, tracks, []engine.Metric{q.Metric}, last, broken)
			if err == nil {
				points = chains[0]
			}
			return err
		}
		if err == nil {
			w, err = readWindow(ctx, h, w.first)
		}
		return err
	})
	if err == nil && tracks != nil && q.Metric.Info().Noisy {
		points, err = timeTracks(ctx, db, w.runs, tracks, points, last)
	}
	if err != nil {
		return nil, err
	}
	if len(tracks) == 1 {
		trend.Only = tracks[0]
	}
	trend.Fill(w.runs, w.first, points, broken, series.Window{Last: q.Last, Since: q.Since})
	return trend, nil
}

// pointsToRead returns how many of the last points hold all that a query wants, or 0 for all.
func pointsToRead(ctx context.Context, h *store.History, q TrendQuery) (int, error) {
	if q.Since.IsZero() {
		return q.Last, nil
	}
	first, err := h.FirstSince(ctx, q.Since)
	if err != nil {
		return 0, err
	}
	runs := len(h.Order) - first
	if runs == 0 {
		return 0, notFound("%s has no run dated %s or later", q.Line, q.Since.Format(time.DateOnly))
	}
	return min(runs, cmp.Or(q.Last, runs)), nil
}

// brokenRuns returns the runs that are broken on a target, by position.
func brokenRuns(ctx context.Context, h *store.History, target string) (map[int]series.Health, error) {
	runs, mostWorking, err := h.MostlyFailed(ctx, target)
	maps.DeleteFunc(runs, func(_ int, health series.Health) bool { return !health.Broken(mostWorking) })
	return runs, err
}

// hasValue reports whether a trend shows a point, so that a step can start there.
func hasValue(p series.Point, broken map[int]series.Health) bool {
	_, isBroken := broken[p.Position]
	return p.Measured > 0 && !isBroken
}

// lastPoints returns enough of a corpus's points to show the last few, and the position from which that needs runs.
func lastPoints(ctx context.Context, h *store.History, target string, m engine.Metric, last int, broken map[int]series.Health) (points []series.Point, first int, err error) {
	if last > 0 {
		// The point before the first one shown is where its step starts, provided that it has a value.
		points, err = h.Points(ctx, target, m, last+1)
		if err != nil || len(points) <= last {
			return points, 0, err
		}
		if hasValue(points[0], broken) {
			return points, points[0].Position, nil
		}
	}
	points, err = h.Points(ctx, target, m, 0)
	return points, 0, err
}
