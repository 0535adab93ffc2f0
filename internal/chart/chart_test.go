package chart

import (
	"encoding/xml"
	"io"
	"math"
	"strings"
	"testing"
)

func TestText(t *testing.T) {
	c := Chart{
		YLabel: "waves", References: []Reference{{"goal", 5}},
		XTicks: []Tick{{0, "first"}, {1, "hidden"}, {10, "last"}},
		Series: []Series{
			{Name: "a", Step: true, Points: []Point{{X: 0, Y: 4}, {X: 4, Y: 2, Marked: true}, {X: 6, Gap: true}, {X: 10, Y: 3}}},
			{Name: "b", Points: []Point{{X: 0, Y: 4}, {X: 1, Y: 4}}},
		},
	}
	want := `waves
5 |---------------------
4 |###ooooo
3 |                    o
2 |        !
  ++-------------------+
   first            last
   o a   x b   # both   -- goal
`
	if got := c.Text(24, 8); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestSVGIsWellFormedAndEscaped(t *testing.T) {
	const hostile = "\"><script>\x1b\xff"
	for _, points := range [][]Point{
		nil,
		{{X: 1, Y: 7, Title: hostile, Link: "javascript:alert(1)"}},
		{{X: 1, Y: 0.25, Link: " javascript:alert(1)"}, {X: 2, Y: math.NaN()}, {X: 3, Y: -1e9, Link: "/run?a=1&b=\""}},
	} {
		c := Chart{Title: hostile, XLabel: hostile, YLabel: hostile, Series: []Series{{Name: hostile, Points: points}}}
		svg := c.SVG(600, 200)
		for _, banned := range []string{"<script", "javascript", "style", "NaN", "Inf", "\x1b"} {
			if strings.Contains(svg, banned) {
				t.Errorf("%q in\n%s", banned, svg)
			}
		}
		decoder := xml.NewDecoder(strings.NewReader(svg))
		var err error
		for err == nil {
			_, err = decoder.Token()
		}
		if err != io.EOF {
			t.Errorf("%v in\n%s", err, svg)
		}
		if links := strings.Count(svg, "<a href"); links != len(points)/3 {
			t.Errorf("%d links in\n%s", links, svg)
		}
		if text := c.Text(60, 8); strings.Contains(text, "\x1b") {
			t.Errorf("an escape in %q", text)
		}
	}
}
