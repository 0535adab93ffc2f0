package reports

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/occubench/occubench/internal/chart"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/series"
	"github.com/occubench/occubench/internal/text"
)

// TrendChart has a line for each trend, and a band for each run that is broken or does not build.
// X counts the runs that any of the trends has, so for one trend it is the index of the point.
func TrendChart(found ...*series.Trend) chart.Chart {
	runs := map[int]*record.Run{} // by position in the line
	var targets []string
	for _, t := range found {
		targets = append(targets, t.Target)
		for _, p := range t.Points {
			runs[p.Position] = p.Run
		}
	}
	// The title and the axis speak for all of the trends.
	all := *found[0]
	all.Target = text.List(targets, len(targets))
	bounded := 0
	all.Points = nil
	for _, t := range found {
		all.Points = append(all.Points, t.Points...)
		bounded += t.MostBounded()
		if t.Only == nil {
			all.Only = nil
		}
	}
	c := chart.Chart{Title: trend{&all}.title(), YLabel: trend{&all}.axisLabel(bounded)}
	places := map[int]float64{}
	for i, position := range slices.Sorted(maps.Keys(runs)) {
		places[position] = float64(i)
		c.XTicks = append(c.XTicks, chart.Tick{X: float64(i), Label: revisionLabel(runs[position])})
	}
	for _, t := range found {
		name := ""
		if len(found) > 1 {
			name = t.Target
		}
		trend{t}.addTo(&c, name, places)
	}
	return c
}

// addTo adds the trend's line and bands to a chart. The places are the X of each position in the line.
func (t trend) addTo(c *chart.Chart, name string, places map[int]float64) {
	stepped, number := t.changesByRun(), t.numberFormat()
	line := chart.Series{Name: name, Step: !t.Metric.Info().Noisy}
	for _, p := range t.Points {
		shown := DescribeGap(p)
		if p.Known() {
			shown = p.Bound.Sign() + number(p.Value)
		}
		if name != "" && p.Status != series.UnbuiltPoint {
			shown += " on " + name
		}
		x, title := places[p.Position], fmt.Sprintf("%s, %s: %s", revisionLabel(p.Run), formatTime(p.Run.Date, time.DateOnly), shown)
		line.Points = append(line.Points, chart.Point{X: x, Y: p.Value, Gap: !p.Known(), Marked: stepped[p.Run] != nil, Title: title})
		band := chart.Band{X: x, Name: bandNames[p.Status], Grave: p.Status == series.BrokenPoint, Title: title}
		if band.Name != "" && !slices.Contains(c.Bands, band) {
			c.Bands = append(c.Bands, band)
		}
	}
	c.Series = append(c.Series, line)
}

var bandNames = map[string]string{series.BrokenPoint: "broken", series.UnbuiltPoint: "does not build"}

// axisLabel tells how many functions have only a bound, since a chart may be seen without its notes.
func (t trend) axisLabel(bounded int) string {
	bound, _ := record.PossibleBound(t.Metric)
	exact := func(p series.TrendPoint) bool { return p.Known() && p.Bound == "" }
	switch {
	case bounded == 0:
		return t.Metric.String()
	case t.Only == nil:
		return fmt.Sprintf("%s (%s: only a %s in %s)", t.Metric, bound.Sign(), bound, text.Count(bounded, "function"))
	case slices.ContainsFunc(t.Points, exact):
		return fmt.Sprintf("%s (%s: only a %s in some runs)", t.Metric, bound.Sign(), bound)
	}
	return fmt.Sprintf("%s (%s: only a %s)", t.Metric, bound.Sign(), bound)
}
