package chart

import (
	"fmt"
	"math"
)

// A click on a dot must reach that dot, however close its neighbours are. So a dot has a clear outline that makes it
// easier to point at, but the outline ends halfway to the next dot of its series. Where dots of one kind would
// overlap, they shrink. A marked dot does not shrink for a plain one: it is drawn over it.

const (
	plainRadius, markedRadius = 2.5, 4.5
	dotOutline                = 4
)

// dot is a point at its place on the canvas.
type dot struct {
	Point
	x, y          float64
	colour        string
	radius, reach float64 // of what is seen, and of what takes a click
}

// dotsOf returns the points that say something, and those that no line would show.
func (v *canvas) dotsOf(series Series, colour string) (dots []dot) {
	points := series.Points
	for i, p := range points {
		alone := (i == 0 || !points[i-1].known()) && (i+1 == len(points) || !points[i+1].known())
		if !p.known() || !alone && !p.Marked && p.Title == "" && p.Link == "" {
			continue
		}
		d := dot{Point: p, x: v.atX(p.X), y: v.atY(p.Y), colour: colour, radius: plainRadius}
		if p.Marked {
			d.radius, d.colour = markedRadius, markedColour
		}
		d.reach = d.radius + dotOutline
		dots = append(dots, d)
	}
	keepApart(dots)
	return dots
}

// keepApart takes dots in order of x.
func keepApart(dots []dot) {
	const farthest = 2 * (markedRadius + dotOutline)
	for i := range dots {
		for j := i + 1; j < len(dots) && dots[j].x-dots[i].x < farthest; j++ {
			a, b := &dots[i], &dots[j]
			half := math.Hypot(b.x-a.x, b.y-a.y) / 2
			a.reach, b.reach = min(a.reach, half), min(b.reach, half)
			if a.Marked == b.Marked {
				a.radius, b.radius = min(a.radius, half), min(b.radius, half)
			}
		}
	}
}

// draw puts the marked dots on top.
func (v *canvas) draw(dots []dot) {
	for _, marked := range []bool{false, true} {
		for _, d := range dots {
			if d.Marked != marked {
				continue
			}
			// Half of a stroke lies outside its circle.
			attributes := fmt.Sprintf(`cx="%.1f" cy="%.1f" r="%.3g" fill="%s" stroke="transparent" stroke-width="%.3g"`,
				d.x, d.y, d.radius, d.colour, 2*max(0, d.reach-d.radius))
			v.shape("circle", attributes, d.Title, d.Link)
		}
	}
}
