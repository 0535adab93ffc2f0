// Package chart draws line charts, as text for terminals and as SVG. It escapes all
// the text that it is given.
package chart

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Chart is some series over shared axes.
type Chart struct {
	Title      string // names the SVG for screen readers; it is not drawn
	XLabel     string
	YLabel     string
	Series     []Series
	References []Reference
	Bands      []Band
	XTicks     []Tick // by default, round numbers; those that would overlap are left out
	FromZero   bool   // the y axis includes 0
}

// Series is one line. Its points are in order of X.
type Series struct {
	Name   string // for the legend, which leaves out a series without one
	Points []Point
	Step   bool // a value holds until the next point
}

// Point is a value, or a gap in its line.
type Point struct {
	X, Y  float64
	Gap   bool   // Y is unknown
	Title string // in SVG, shown on hover; a point with a title or a link gets a dot
	Link  string // relative, http or https; any other is left out
	// Marked makes the point stand out, such as a step or a peak.
	Marked bool
}

// Reference is a level that is drawn across the chart, such as a budget.
type Reference struct {
	Name string
	Y    float64
}

// Band marks a place on the x axis at which something went wrong, such as a run that has no value.
type Band struct {
	X           float64
	Name        string // for the legend
	Grave       bool   // it is drawn in red, or as X
	Title, Link string // as of a point
}

// bandKinds returns the first band of each name.
func (c Chart) bandKinds() (kinds []Band) {
	for _, b := range c.Bands {
		if !slices.ContainsFunc(kinds, func(kind Band) bool { return kind.Name == b.Name }) {
			kinds = append(kinds, b)
		}
	}
	return kinds
}

// Tick is a labelled place on the x axis.
type Tick struct {
	X     float64
	Label string
}

func (p Point) known() bool { return !p.Gap && finite(p.X) && finite(p.Y) }

func finite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }

// span is the range of an axis.
type span struct {
	low, high  float64
	fractional bool // some value is not a whole number
}

func (s *span) include(v float64) {
	if finite(v) {
		s.low, s.high, s.fractional = min(s.low, v), max(s.high, v), s.fractional || v != math.Trunc(v)
	}
}

// share says how far along the axis a value is, from 0 to 1.
func (s span) share(v float64) float64 {
	if s.high == s.low {
		return 0.5
	}
	return (v - s.low) / (s.high - s.low)
}

// spans reports false if there is nothing to draw.
func (c Chart) spans() (x, y span, ok bool) {
	x = span{low: math.Inf(1), high: math.Inf(-1)}
	y = x
	for _, series := range c.Series {
		for _, p := range series.Points {
			x.include(p.X)
			if p.known() {
				y.include(p.Y)
				ok = true
			}
		}
	}
	for _, b := range c.Bands {
		x.include(b.X)
	}
	for _, r := range c.References {
		y.include(r.Y)
	}
	if c.FromZero {
		y.include(0)
	}
	return x, y, ok
}

// step is the smallest round number that cuts the span into at most so many parts.
func (s span) step(parts int) float64 {
	least := (s.high - s.low) / float64(max(1, parts))
	if least == 0 || !s.fractional && least < 1 {
		return 1
	}
	unit := math.Pow(10, math.Floor(math.Log10(least)))
	for _, factor := range []float64{1, 2, 5} {
		if factor*unit >= least {
			return factor * unit
		}
	}
	return 10 * unit
}

// ticks lists the round numbers within the span.
func (s span) ticks(parts int) (ticks []Tick) {
	if s.low == s.high {
		return []Tick{{s.low, number(s.low)}}
	}
	step := s.step(parts)
	first := math.Ceil(s.low / step)
	for i := range parts + 1 {
		if v := (first + float64(i)) * step; v <= s.high+step/1e6 {
			ticks = append(ticks, Tick{v, number(v)})
		}
	}
	return ticks
}

func (c Chart) xTicks(x span, parts int) (ticks []Tick) {
	if c.XTicks == nil {
		return x.ticks(parts)
	}
	for _, tick := range c.XTicks {
		if x.low <= tick.X && tick.X <= x.high {
			ticks = append(ticks, tick)
		}
	}
	return ticks
}

// number prints a value without the noise of floating point.
func number(v float64) string {
	v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'g', 10, 64), 64)
	return strconv.FormatFloat(v+0, 'f', -1, 64)
}

// printable replaces what a terminal would act on, or XML would reject.
func printable(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return unicode.ReplacementChar
	}, s)
}

const noData = "no data"
