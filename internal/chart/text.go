package chart

import (
	"bytes"
	"fmt"
	"math"
	"strings"

	"github.com/mattn/go-runewidth"
)

const (
	seriesMarks    = "ox+%"
	overlapMark    = '#'
	markedMark     = '!'
	referenceMarks = "-=~"
)

// grid is the plotting area. Row 0 is the lowest.
type grid struct {
	x, y    span
	cells   [][]byte
	overlap bool
	roundUp bool // so that whatever is above the first reference is drawn above it
}

func (g *grid) column(x float64) int {
	return int(math.Round(g.x.share(x) * float64(len(g.cells[0])-1)))
}

func (g *grid) row(y float64) int {
	rows := g.y.share(y) * float64(len(g.cells)-1)
	if g.roundUp {
		rows = math.Ceil(rows - 1e-9)
	}
	return max(0, min(int(math.Round(rows)), len(g.cells)-1))
}

// Text draws the chart in lines of about width columns, with at most height rows for
// the values.
func (c Chart) Text(width, height int) string {
	x, y, ok := c.spans()
	if !ok {
		return noData + "\n"
	}
	levels := y.levels(max(2, height))
	aligned := len(c.References) > 0 && len(levels) > 1 && finite(c.References[0].Y)
	if aligned {
		levels = alignTo(levels, c.References[0].Y, y.high)
	}
	y.low, y.high = levels[0], levels[len(levels)-1]
	margin := 0
	for _, level := range levels {
		margin = max(margin, len(number(level)))
	}
	columns := max(10, width-margin-2)
	g := &grid{x: x, y: y, roundUp: aligned}
	for range levels {
		g.cells = append(g.cells, bytes.Repeat([]byte{' '}, columns))
	}
	legend := g.draw(c)

	var out strings.Builder
	line := func(s string) { out.WriteString(strings.TrimRight(s, " ") + "\n") }
	if c.YLabel != "" {
		line(printable(c.YLabel))
	}
	for row := len(levels) - 1; row >= 0; row-- {
		line(fmt.Sprintf("%*s |%s", margin, number(levels[row]), g.cells[row]))
	}
	indent := strings.Repeat(" ", margin+2)
	axis, labels := g.axis(c.xTicks(x, columns/10))
	line(indent[1:] + "+" + axis)
	line(indent + labels)
	if c.XLabel != "" {
		line(indent + printable(c.XLabel))
	}
	if len(legend) > 0 {
		line(indent + strings.Join(legend, "   "))
	}
	return out.String()
}

// levels gives each row its value. Whole numbers get whole rows.
func (s span) levels(rows int) []float64 {
	if s.low == s.high {
		return []float64{s.low}
	}
	step, low := math.Ceil((s.high-s.low)/float64(rows-1)), s.low
	if s.fractional {
		step = s.step(rows - 2)
		low = math.Floor(s.low/step) * step
	}
	levels := []float64{low}
	for len(levels) <= rows && levels[len(levels)-1] < s.high {
		levels = append(levels, low+float64(len(levels))*step)
	}
	return levels
}

// alignTo raises the levels until one of them is the reference.
func alignTo(levels []float64, reference, highest float64) (aligned []float64) {
	shift := math.Mod(reference-levels[0], levels[1]-levels[0])
	for _, level := range levels {
		aligned = append(aligned, level+shift)
		if level+shift >= highest && len(aligned) > 1 {
			break
		}
	}
	return aligned
}

// draw fills the cells, and returns the entries of the legend.
func (g *grid) draw(c Chart) (legend []string) {
	var references []string
	for i, r := range c.References {
		if mark := referenceMarks[i%len(referenceMarks)]; finite(r.Y) {
			g.cells[g.row(r.Y)] = bytes.Repeat([]byte{mark}, len(g.cells[0]))
			references = append(references, fmt.Sprintf("%c%[1]c %s", mark, printable(r.Name)))
		}
	}
	for _, b := range c.Bands {
		g.drawBand(b)
	}
	for _, b := range c.bandKinds() {
		references = append(references, fmt.Sprintf("%c %s", b.mark(), printable(b.Name)))
	}
	for i, series := range c.Series {
		mark := seriesMarks[i%len(seriesMarks)]
		g.drawSeries(series, mark)
		if series.Name != "" {
			legend = append(legend, fmt.Sprintf("%c %s", mark, printable(series.Name)))
		}
	}
	for _, series := range c.Series {
		for _, p := range series.Points {
			if p.Marked && p.known() {
				g.cells[g.row(p.Y)][g.column(p.X)] = markedMark
			}
		}
	}
	if g.overlap {
		legend = append(legend, string(overlapMark)+" both")
	}
	return append(legend, references...)
}

func (b Band) mark() byte {
	if b.Grave {
		return 'X'
	}
	return '?'
}

func (g *grid) drawBand(b Band) {
	if !finite(b.X) {
		return
	}
	for _, row := range g.cells {
		row[g.column(b.X)] = b.mark()
	}
}

func (g *grid) drawSeries(series Series, mark byte) {
	put := func(column int, y float64) {
		cell := &g.cells[g.row(y)][column]
		if *cell == overlapMark || *cell != mark && strings.IndexByte(seriesMarks, *cell) >= 0 {
			*cell, g.overlap = overlapMark, true
		} else {
			*cell = mark
		}
	}
	for i, p := range series.Points {
		if !p.known() {
			continue
		}
		from := g.column(p.X)
		put(from, p.Y)
		if i+1 == len(series.Points) || !series.Points[i+1].known() {
			continue
		}
		next := series.Points[i+1]
		for column, to := from+1, g.column(next.X); column < to; column++ {
			if series.Step {
				put(column, p.Y)
			} else {
				put(column, p.Y+(next.Y-p.Y)*float64(column-from)/float64(to-from))
			}
		}
	}
}

// axis returns the line under the cells, and the labels under that.
func (g *grid) axis(ticks []Tick) (string, string) {
	columns := len(g.cells[0])
	axis := bytes.Repeat([]byte{'-'}, columns)
	labels, used := "", 0
	for _, tick := range ticks {
		label, column := printable(tick.Label), g.column(tick.X)
		width := runewidth.StringWidth(label)
		if at := max(0, min(column-width/2, columns-width)); at > used || used == 0 {
			axis[column], labels, used = '+', labels+strings.Repeat(" ", at-used)+label, at+width
		}
	}
	return string(axis), labels
}
