package series

import (
	"math"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
)

// Point sums up one metric of one target, in one run of a line.
type Point struct {
	Target   string
	Metric   engine.Metric
	Position int
	Health   // of the target; only a corpus's exact metrics have it
	// FailedFiles fail as a whole and have never worked, so Health does not know their functions.
	// They are counted only in a run that is not whole.
	FailedFiles int

	// Functions have a last known value, and Total is the sum of those. Measured had it in
	// the last run that covered them. A noisy metric counts files, and sums logarithms.
	Functions, Measured int
	Total               float64
	Bounded             int // of Measured, those whose value is only a ceiling or a floor
	// Level is the first known mean, moved by the paired differences since; NaN until there is one.
	Level float64

	Up, Down   int   // functions that changed in this run
	Rise, Fall int64 // and by how much, in all

	Files     int     // that count towards shifts
	Drift     float64 // the sum of each one's mean change in this run; of log ratios, if the metric is relative
	Shift     float64 // the effect of a shift that is a regression; otherwise 0
	ShiftBase int     // the position that the shift was measured from

	Repeats []float64 // of a noisy metric: the level in each of several timings
}

// addChanges takes in the functions that changed in another run.
func (p *Point) addChanges(other Point) {
	p.Up += other.Up
	p.Down += other.Down
	p.Rise += other.Rise
	p.Fall += other.Fall
}

// The mean of a run moves whenever a file joins, leaves or fails, which says nothing about the engine.
// So a trend is chained: its level starts at the first mean, and then moves by the mean change of the
// functions that have an earlier result on the same input.

// pointTally makes a point from the one before, and what changed since.
type pointTally struct {
	Point
	unpaired int // functions that are new, or whose input is
}

func firstPoint(target string, m engine.Metric) Point {
	return Point{Target: target, Metric: m, Level: math.NaN()}
}

func tallyAfter(p Point, position int) pointTally {
	return pointTally{Point: Point{
		Target: p.Target, Metric: p.Metric, Position: position, Health: p.Health,
		Functions: p.Functions, Measured: p.Measured, Bounded: p.Bounded, Total: p.Total, Level: p.Level,
	}}
}

func (t *pointTally) count(step *Transition) {
	_, wasMeasured := step.Previous.Values.Get(t.Metric)
	_, measured := step.Values.Get(t.Metric)
	t.Measured += oneIf(measured) - oneIf(wasMeasured)
	t.Bounded += oneIf(isBounded(step.Values, t.Metric)) - oneIf(isBounded(step.Previous.Values, t.Metric))
	if before, known := step.Before.Get(t.Metric); known && step.Previous.Present() {
		t.Functions--
		t.Total -= float64(before)
	}
	after, known := step.After.Get(t.Metric)
	if !known || !step.Present() {
		return
	}
	t.Functions++
	t.Total += float64(after)
	if measured {
		after, _ = step.Values.Get(t.Metric) // under one model with the earlier value
	}
	switch earlier, paired := step.Earlier.Get(t.Metric); {
	case !paired:
		t.unpaired++
	case after > earlier:
		t.Up++
		t.Rise += after - earlier
	case after < earlier:
		t.Down++
		t.Fall += earlier - after
	}
}

// add takes in a tally that started from nothing.
func (t *pointTally) add(other pointTally) {
	t.Functions += other.Functions
	t.Measured += other.Measured
	t.Bounded += other.Bounded
	t.Total += other.Total
	t.unpaired = other.unpaired
	t.Up, t.Down, t.Rise, t.Fall = other.Up, other.Down, other.Rise, other.Fall
}

func (t *pointTally) point() Point {
	p := t.Point
	if math.IsNaN(p.Level) && p.Functions > 0 {
		p.Level = p.Total / float64(p.Functions)
	} else if pairs := p.Functions - t.unpaired; pairs > 0 {
		p.Level += float64(p.Rise-p.Fall) / float64(pairs)
	}
	return p
}

// Chain returns the points of an exact metric over some tracks of one target, at the given positions.
func Chain(tracks []*Track, m engine.Metric, positions []int) []Point {
	if len(tracks) == 0 || len(positions) == 0 {
		return nil
	}
	changes := make([]pointTally, positions[len(positions)-1]+1)
	for _, t := range tracks {
		for _, step := range t.Transitions() {
			changes[step.Position].Metric = m
			changes[step.Position].count(step)
		}
	}
	points := make([]Point, len(positions))
	last := firstPoint(tracks[0].Target, m)
	for i, position := range positions {
		tally := tallyAfter(last, position)
		tally.add(changes[position])
		last = tally.point()
		points[i] = last
	}
	return points
}

func isBounded(values engine.Values, m engine.Metric) bool {
	return values.Knows(m) && record.BoundOf(values, m) != ""
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// roundOff drops what floating point leaves when a step is undone.
func roundOff(x float64) float64 { return math.Round(x*1e9)/1e9 + 0 }
