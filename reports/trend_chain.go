package reports

import (
	"math"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/series"
)

// pointTally makes a point from the one before, and what changed since.
type pointTally struct {
	series.Point
	unpaired int // functions that are new, or whose input is
}

func firstPoint(target string, m engine.Metric) series.Point {
	return series.Point{Target: target, Metric: m, Level: math.NaN()}
}

func tallyAfter(p series.Point, position int) pointTally {
	return pointTally{Point: series.Point{
		Target: p.Target, Metric: p.Metric, Position: position,
		Functions: p.Functions, Measured: p.Measured, Total: p.Total, Level: p.Level,
	}}
}

func (t *pointTally) count(step *series.Transition) {
	before, wasKnown := step.Before.Get(t.Metric)
	after, known := step.After.Get(t.Metric)
	_, wasMeasured := step.Previous.Values.Get(t.Metric)
	_, measured := step.Values.Get(t.Metric)
	t.Measured += oneIf(measured) - oneIf(wasMeasured)
	if wasKnown && step.Previous.Present() {
		t.Functions--
		t.Total -= float64(before)
	}
	if !known || !step.Present() {
		return
	}
	t.Functions++
	t.Total += float64(after)
	switch {
	case !wasKnown || step.NewInput:
		t.unpaired++
	case after > before:
		t.Up, t.Rise = t.Up+1, t.Rise+after-before
	case after < before:
		t.Down, t.Fall = t.Down+1, t.Fall+before-after
	}
}

// add takes in a tally that started from nothing.
func (t *pointTally) add(other pointTally) {
	t.Functions, t.Measured, t.Total, t.unpaired = t.Functions+other.Functions, t.Measured+other.Measured, t.Total+other.Total, other.unpaired
	t.Up, t.Down, t.Rise, t.Fall = other.Up, other.Down, other.Rise, other.Fall
}

func (t *pointTally) point() series.Point {
	p := t.Point
	if math.IsNaN(p.Level) && p.Functions > 0 {
		p.Level = p.Total / float64(p.Functions)
	} else if pairs := p.Functions - t.unpaired; pairs > 0 {
		p.Level += float64(p.Rise-p.Fall) / float64(pairs)
	}
	return p
}

// Chain returns the points of an exact metric over some tracks of one target, at the given positions.
func Chain(tracks []*series.Track, m engine.Metric, positions []int) []series.Point {
	if len(tracks) == 0 || len(positions) == 0 {
		return nil
	}
	changes := make([]pointTally, positions[len(positions)-1]+1)
	for _, t := range tracks {
		for step := range t.Transitions() {
			changes[step.Position].Metric = m
			changes[step.Position].count(step)
		}
	}
	points := make([]series.Point, len(positions))
	last := firstPoint(tracks[0].Target, m)
	for i, position := range positions {
		tally := tallyAfter(last, position)
		tally.add(changes[position])
		last = tally.point()
		points[i] = last
	}
	return points
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// roundOff drops what floating point leaves when a step is undone.
func roundOff(x float64) float64 { return math.Round(x*1e9)/1e9 + 0 }
