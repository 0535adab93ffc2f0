package series

import (
	"math"
	"slices"
	"time"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
)

// Trend is how one metric of one target moved along a line.
type Trend struct {
	Line   record.Line
	Target string
	Metric engine.Metric

	Function string   // the pattern that chose the functions, if any
	Include  []string // the globs that chose the files, if any
	// Only is set if one function was chosen. The values are then its own, so at an
	// edit that is not judged they can jump without a step.
	Only *Track

	Points  []TrendPoint
	Changes []TrendChange
	Stale   bool // the line has runs that are not reflected here
}

// TrendPoint is one run of a trend.
type TrendPoint struct {
	Run *record.Run
	// Status is "ok" if there is a value. Otherwise it is "unbuilt", "broken", "unmeasured",
	// "absent", or the status of the only function.
	Status string
	// Value moves only by paired differences. Mean also moves when the corpus changes.
	// It is over so many Functions; for a noisy metric it is geometric, and over files.
	Value, Mean float64
	Functions   int
	// Bound is set if the value of any of them is only a ceiling or a floor, since so is their mean.
	Bound   record.Bound
	Bounded int    // how many those are
	Health  Health // of a broken run

	Position int // in the line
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

	BeforeBound, AfterBound record.Bound
}

// These are the statuses of points, and the test of steps, that reports word in their own way.
const (
	UnbuiltPoint    = "unbuilt"
	BrokenPoint     = "broken"
	unmeasuredPoint = "unmeasured"
	ExactTest       = "exact"
)

// Window says which points of a trend are wanted. A zero field wants all.
type Window struct {
	Last  int       // only so many
	Since time.Time // only those of this date or later
}

// Fill gives a trend its points and changes. The runs are those of the line from the position first on,
// and the points are those of the runs that covered the selection. A run that is among the broken ones,
// which are by position, gets no value, and what changed in it counts towards the next step.
func (t *Trend) Fill(runs []record.Run, first int, points []Point, broken map[int]Health, w Window) {
	var known []Point      // those that have a value
	var shown []TrendPoint // and the same as the trend has them
	var pending Point      // the changes in broken runs since the last of those
	t.Points = make([]TrendPoint, 0, len(runs))
	for i := range runs {
		run, position := &runs[i], first+i
		if len(points) == 0 || points[0].Position != position {
			if run.Unbuilt {
				t.Points = append(t.Points, TrendPoint{Run: run, Status: UnbuiltPoint, Position: position})
			}
			continue
		}
		point := points[0]
		points = points[1:]
		if health, isBroken := broken[position]; isBroken {
			t.Points = append(t.Points, TrendPoint{Run: run, Status: BrokenPoint, Health: health, Position: position})
			pending.addChanges(point)
			continue
		}
		p := t.pointOf(run, point)
		p.Position = position
		t.Points = append(t.Points, p)
		if p.Known() {
			point.addChanges(pending)
			pending = Point{}
			known = append(known, point)
			shown = append(shown, p)
		}
	}
	if t.Metric.Info().Noisy {
		t.Changes = noisyChanges(known, shown)
	} else {
		t.Changes = t.exactChanges(known, shown)
	}
	t.keep(w)
}

// keep drops the points outside a window, and the steps that lead to them.
func (t *Trend) keep(w Window) {
	if w.Last > 0 {
		t.Points = t.Points[max(0, len(t.Points)-w.Last):]
	}
	t.Points = slices.DeleteFunc(t.Points, func(p TrendPoint) bool { return p.Run.Date.Before(w.Since) })
	kept := make(map[*record.Run]bool, len(t.Points))
	for _, p := range t.Points {
		kept[p.Run] = true
	}
	t.Changes = slices.DeleteFunc(t.Changes, func(c TrendChange) bool { return !kept[c.Run] })
}

// HasValues reports whether any point has one.
func (t *Trend) HasValues() bool { return slices.ContainsFunc(t.Points, TrendPoint.Known) }

// MostBounded is the most functions that have only a ceiling or a floor at any one point.
func (t *Trend) MostBounded() (most int) {
	for _, p := range t.Points {
		most = max(most, p.Bounded)
	}
	return most
}

// exactChanges has a step for every run in which any function changed.
func (t *Trend) exactChanges(known []Point, shown []TrendPoint) (changes []TrendChange) {
	for i, p := range known {
		if i == 0 || p.Up+p.Down == 0 {
			continue
		}
		c := TrendChange{
			Base: shown[i-1].Run, Run: shown[i].Run, Before: roundOff(known[i-1].Level), After: shown[i].Value,
			Up: p.Up, Down: p.Down, Rise: p.Rise, Fall: p.Fall, Test: ExactTest,
			BeforeBound: shown[i-1].Bound, AfterBound: shown[i].Bound,
		}
		if t.Only != nil {
			c.Before = c.After - float64(p.Rise-p.Fall)
		}
		changes = append(changes, c)
	}
	return changes
}

func noisyChanges(known []Point, shown []TrendPoint) (changes []TrendChange) {
	for _, step := range findNoisySteps(known) {
		i := step.index
		scale := shown[i].Value / known[i].Level
		changes = append(changes, TrendChange{
			Base: shown[i-1].Run, Run: shown[i].Run, Before: roundOff(step.before * scale), After: roundOff(step.after * scale), Test: step.test,
		})
	}
	return changes
}

func (t *Trend) pointOf(run *record.Run, p Point) TrendPoint {
	if p.Measured == 0 {
		status := unmeasuredPoint
		if t.Only != nil && t.Only.At(p.Position).Status != engine.OK {
			status = string(t.Only.At(p.Position).reportedStatus())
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
	if p.Bounded > 0 {
		point.Bound, _ = record.PossibleBound(t.Metric)
		point.Bounded = p.Bounded
	}
	return point
}
