package reports

import (
	"math"
	"slices"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/series"
)

// Trend is how one metric of one target moved along a line.
type Trend struct {
	Line   record.Line
	Target string
	Metric engine.Metric

	Function string   // the pattern that chose the functions, if any
	Include  []string // the globs that chose the files, if any
	// Only is set if one function was chosen. The values are then its own.
	Only *series.Track

	Points  []TrendPoint
	Changes []TrendChange
	Stale   bool // the line has runs that are not reflected here
}

// TrendPoint is one run of a trend.
type TrendPoint struct {
	Run *record.Run
	// Status is "ok" if there is a value. Otherwise it is "unbuilt", "unmeasured",
	// "absent", or the status of the only function.
	Status string
	// Value moves only by paired differences. Mean also moves when the corpus changes.
	// It is over so many Functions; for a noisy metric it is geometric, and over files.
	Value, Mean float64
	Functions   int
}

// Known reports whether the point has a value.
func (p TrendPoint) Known() bool { return p.Status == string(engine.OK) }

// TrendChange is one step of a trend.
type TrendChange struct {
	Base, Run     *record.Run // the last point with a value before the step, and the first after it
	Before, After float64
	Up, Down      int    // how many functions rose and fell, for an exact metric
	Rise, Fall    int64  // and by how much, in all
	Test          string // what found it: "exact", "e-divisive" or "rank"
}

const (
	unbuiltPoint    = "unbuilt"
	unmeasuredPoint = "unmeasured"
	absentPoint     = "absent"
	exactTest       = "exact"
)

// Fill gives a trend its points and changes. The runs are those of the line from the position
// first on, and the points are those of the runs that covered the selection. If last
// is not 0, only so many points are kept.
func (t *Trend) Fill(runs []record.Run, first int, points []series.Point, last int) {
	var known []series.Point
	var knownAt []int
	t.Points = make([]TrendPoint, 0, len(runs))
	for i := range runs {
		run := &runs[i]
		switch {
		case len(points) > 0 && points[0].Position == first+i:
			p := t.pointOf(run, points[0])
			if p.Known() {
				known, knownAt = append(known, points[0]), append(knownAt, len(t.Points))
			}
			t.Points, points = append(t.Points, p), points[1:]
		case run.Unbuilt:
			t.Points = append(t.Points, TrendPoint{Run: run, Status: unbuiltPoint})
		}
	}
	hidden := 0
	if last > 0 {
		hidden = max(0, len(t.Points)-last)
	}
	add := func(i int, c TrendChange) {
		if knownAt[i] >= hidden {
			c.Base, c.Run = t.Points[knownAt[i-1]].Run, t.Points[knownAt[i]].Run
			t.Changes = append(t.Changes, c)
		}
	}
	if t.Metric.Info().Noisy {
		for _, step := range findNoisySteps(known) {
			scale := t.Points[knownAt[step.index]].Value / known[step.index].Level
			add(step.index, TrendChange{Before: roundOff(step.before * scale), After: roundOff(step.after * scale), Test: step.test})
		}
	}
	for i, p := range known {
		if i == 0 || p.Up+p.Down == 0 {
			continue
		}
		c := TrendChange{Before: roundOff(known[i-1].Level), After: t.Points[knownAt[i]].Value, Up: p.Up, Down: p.Down, Rise: p.Rise, Fall: p.Fall, Test: exactTest}
		if t.Only != nil {
			c.Before = c.After - float64(p.Rise-p.Fall)
		}
		add(i, c)
	}
	t.Points = t.Points[hidden:]
}

func (t *Trend) pointOf(run *record.Run, p series.Point) TrendPoint {
	if p.Measured == 0 {
		status := unmeasuredPoint
		if t.Only != nil {
			status = observedStatus(ObservationAt(t.Only, p.Position), status)
		}
		return TrendPoint{Run: run, Status: status}
	}
	mean := p.Total / float64(p.Functions)
	if t.Metric.Info().Noisy {
		mean = math.Exp(mean)
	}
	point := TrendPoint{Run: run, Status: string(engine.OK), Value: roundOff(p.Level), Mean: roundOff(mean), Functions: p.Functions}
	if t.Only != nil {
		point.Value = point.Mean
	}
	return point
}

func observedStatus(o series.Observation, ifOK string) string {
	switch {
	case !o.Present():
		return absentPoint
	case o.Status == engine.OK:
		return ifOK
	}
	return string(o.Status)
}

// ObservationAt returns the observation that holds at a position. It is zero before the first.
func ObservationAt(t *series.Track, position int) series.Observation {
	for _, o := range slices.Backward(t.Observations) {
		if o.Position <= position {
			return o
		}
	}
	return series.Observation{}
}

// SelectTracks keeps the tracks in files that a glob matches, if there are any globs, and
// that the pattern selects as for [MatchFunction], if there is one. A pattern that selects
// none in that way is tried on names as reports print them.
func SelectTracks(tracks []*series.Track, pattern string, include []string) ([]*series.Track, error) {
	f, err := newFilter(nil, include)
	if err != nil {
		return nil, err
	}
	var inFiles []*series.Track
	for file := range runsOf(tracks, func(t *series.Track) string { return t.File }) {
		if f.keepsFile(file[0].File) {
			inFiles = append(inFiles, file...)
		}
	}
	if err := f.checkAllUsed(); err != nil || pattern == "" {
		return inFiles, err
	}
	var chosen []*series.Track
	for _, matches := range []func(pattern, file, name string) bool{MatchFunction, matchPrintedName} {
		for _, t := range inFiles {
			if matches(pattern, t.File, t.Name) {
				chosen = append(chosen, t)
			}
		}
		if len(chosen) > 0 {
			break
		}
	}
	return chosen, nil
}
