package chart

import (
	"fmt"
	"html"
	"math"
	"net/url"
	"strings"

	"github.com/mattn/go-runewidth"
)

// These have a contrast of at least 3 to 1 on both white and near-black.
var seriesColours = []string{"#2f81d6", "#d9600f", "#2a9461", "#a563d1", "#9a8200", "#1192a0", "#d1549b", "#7d8590"}

const (
	markedColour  = "#e0393e"
	cautionColour = "#c98a00"
	letterWidth   = 7 // roughly, at the font's size
	lineHeight    = 18
)

var referenceDashes = []string{"6 4", "2 3", "10 3 2 3"}

// canvas is an SVG being written, with the bounds of its plotting area.
type canvas struct {
	strings.Builder
	x, y                     span
	left, right, top, bottom float64
}

func (v *canvas) atX(x float64) float64 { return v.left + v.x.share(x)*(v.right-v.left) }
func (v *canvas) atY(y float64) float64 { return v.bottom - v.y.share(y)*(v.bottom-v.top) }

func escape(s string) string     { return html.EscapeString(printable(s)) }
func textWidth(s string) float64 { return float64(letterWidth * runewidth.StringWidth(s)) }

// SVG draws the chart as one element of this size, for a page or a file of its own. It
// has no script, style or id. Text and axes take the colour of the text around them.
func (c Chart) SVG(width, height int) string {
	v := &canvas{}
	fmt.Fprintf(v, `<svg xmlns="http://www.w3.org/2000/svg" class="chart" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" `+
		`role="group" aria-label="%s" font-family="sans-serif" font-size="12" fill="currentColor">`+"\n", width, height, escape(c.Title))
	var ok bool
	v.x, v.y, ok = c.spans()
	if !ok {
		v.text(float64(width)/2, float64(height)/2, "middle", noData)
		return v.String() + "</svg>\n"
	}
	const yParts = 6
	if step := v.y.step(yParts); v.y.low < v.y.high {
		v.y.low, v.y.high = math.Floor(v.y.low/step)*step, math.Ceil(v.y.high/step)*step
	}
	yTicks := v.y.ticks(yParts + 2)
	for _, tick := range yTicks {
		v.left = max(v.left, textWidth(tick.Label)+14)
	}
	v.right, v.bottom = float64(width)-14, float64(height)-lineHeight-6
	if c.XLabel != "" {
		v.bottom -= lineHeight
		v.text((v.left+v.right)/2, float64(height)-5, "middle", c.XLabel)
	}
	v.top = v.legend(c) + 14
	for _, tick := range yTicks {
		v.line(v.left, v.atY(tick.X), v.right, v.atY(tick.X), `stroke="currentColor" stroke-opacity="0.15"`)
		v.text(v.left-8, v.atY(tick.X)+4, "end", tick.Label)
	}
	v.xAxis(c.xTicks(v.x, width/90), float64(width))
	v.bands(c)
	for i, r := range c.References {
		if finite(r.Y) {
			v.line(v.left, v.atY(r.Y), v.right, v.atY(r.Y), referenceStroke(i))
		}
	}
	for i, series := range c.Series {
		v.path(series, seriesStroke(i))
	}
	var dots []dot
	for i, series := range c.Series {
		dots = append(dots, v.dotsOf(series, seriesColours[i%len(seriesColours)])...)
	}
	v.draw(dots)
	return v.String() + "</svg>\n"
}

func seriesStroke(i int) string {
	return fmt.Sprintf(`stroke="%s" stroke-width="1.75"`, seriesColours[i%len(seriesColours)])
}

func referenceStroke(i int) string {
	return fmt.Sprintf(`stroke="currentColor" stroke-dasharray="%s"`, referenceDashes[i%len(referenceDashes)])
}

func (b Band) colour() string {
	if b.Grave {
		return markedColour
	}
	return cautionColour
}

// bands are about as wide as one step of the x axis, within what is easy to see and leaves the labels free.
func (v *canvas) bands(c Chart) {
	const narrowest, widest = 3, 12
	width := min(max((v.right-v.left)/max(1, v.x.high-v.x.low), narrowest), widest)
	for _, b := range c.Bands {
		if finite(b.X) {
			attributes := fmt.Sprintf(`class="band" x="%.1f" y="%.1f" width="%.1f" height="%.1f" fill="%s" fill-opacity="0.55"`,
				v.atX(b.X)-width/2, v.top, width, v.bottom-v.top, b.colour())
			v.shape("rect", attributes, b.Title, b.Link)
		}
	}
}

// shape writes an element that may have a title and a link.
func (v *canvas) shape(tag, attributes, title, link string) {
	if title != "" {
		title = "<title>" + escape(title) + "</title>"
	}
	element := fmt.Sprintf("<%s %s>%s</%[1]s>", tag, attributes, title)
	if isSafeLink(link) {
		element = `<a href="` + escape(link) + `">` + element + "</a>"
	}
	v.WriteString(element + "\n")
}

func (v *canvas) text(x, y float64, anchor, s string) {
	fmt.Fprintf(v, `<text x="%.1f" y="%.1f" text-anchor="%s">%s</text>`+"\n", x, y, anchor, escape(s))
}

func (v *canvas) line(x1, y1, x2, y2 float64, stroke string) {
	fmt.Fprintf(v, `<line x1="%.1f" y1="%.1f" x2="%.1f" y2="%.1f" %s/>`+"\n", x1, y1, x2, y2, stroke)
}

// legend goes above the plot, in as many lines as it takes. It returns where it ends.
func (v *canvas) legend(c Chart) float64 {
	x, y := 2.0, 14.0
	if c.YLabel != "" {
		v.text(x, y, "start", c.YLabel)
		x += textWidth(c.YLabel) + 20
	}
	entry := func(name, stroke string) {
		if name == "" {
			return
		}
		width := 26 + textWidth(name)
		if x+width > v.right {
			x, y = 2, y+lineHeight
		}
		v.line(x, y-4, x+20, y-4, stroke)
		v.text(x+26, y, "start", name)
		x += width + 12
	}
	for i, series := range c.Series {
		entry(series.Name, seriesStroke(i))
	}
	for i, r := range c.References {
		entry(r.Name, referenceStroke(i))
	}
	for _, b := range c.bandKinds() {
		entry(b.Name, fmt.Sprintf(`stroke="%s" stroke-opacity="0.55" stroke-width="8"`, b.colour()))
	}
	return y
}

func (v *canvas) xAxis(ticks []Tick, width float64) {
	const stroke = `stroke="currentColor" stroke-opacity="0.6"`
	v.line(v.left, v.bottom, v.right, v.bottom, stroke)
	free := 0.0
	for _, tick := range ticks {
		x, half := v.atX(tick.X), textWidth(tick.Label)/2
		if middle := max(half, min(x, width-half)); middle-half >= free {
			v.line(x, v.bottom, x, v.bottom+4, stroke)
			v.text(middle, v.bottom+lineHeight, "middle", tick.Label)
			free = middle + half + 10
		}
	}
}

func (v *canvas) path(series Series, stroke string) {
	v.WriteString(`<path fill="none" stroke-linejoin="round" ` + stroke + ` d="`)
	for i, p := range series.Points {
		switch {
		case !p.known():
		case i == 0 || !series.Points[i-1].known():
			fmt.Fprintf(v, "M%.1f %.1f", v.atX(p.X), v.atY(p.Y))
		case series.Step:
			fmt.Fprintf(v, "H%.1fV%.1f", v.atX(p.X), v.atY(p.Y))
		default:
			fmt.Fprintf(v, "L%.1f %.1f", v.atX(p.X), v.atY(p.Y))
		}
	}
	v.WriteString("\"/>\n")
}

func isSafeLink(link string) bool {
	u, err := url.Parse(link)
	return link != "" && err == nil && (u.Scheme == "" || u.Scheme == "http" || u.Scheme == "https")
}
