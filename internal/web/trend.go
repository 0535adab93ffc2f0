package web

import (
	"cmp"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strconv"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/chart"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/series"
	"github.com/occubench/occubench/reports"
)

// trend is a metric's way along a line. It is encoded as by bench trend.
type trend struct {
	*series.Trend
	reports.TrendWording
	stepAt func(base, head int64) address
}

func newTrend(t *series.Trend, stepAt func(base, head int64) address) trend {
	return trend{t, reports.WordTrend(*t), stepAt}
}

// corpusTrend leads from each step to the functions that made it.
func corpusTrend(t *series.Trend) trend {
	return newTrend(t, func(base, head int64) address {
		a := comparisonAddress(base, head).and("target", t.Target)
		if !t.Metric.Info().Noisy {
			a = a.and("metric", t.Metric.String())
		}
		return a
	})
}

func (t trend) MarshalJSON() ([]byte, error) {
	return printed(func(w io.Writer) error { return reports.WriteTrends(w, reports.JSON, t.Trend) })
}

// Drifted reports whether a change of the corpus has parted the value from some run's own mean.
func (t trend) Drifted() bool {
	return slices.ContainsFunc(t.Points, func(p series.TrendPoint) bool { return p.Value != p.Mean })
}

// Caption says what the values are.
func (t trend) Caption() string { return reports.TrendChart(t.Trend).Title }

// SVG links each step to its cause, and any other point or band to its run.
func (t trend) SVG(width, height int) template.HTML {
	c := reports.TrendChart(t.Trend)
	c.YLabel = ""
	steps, line := t.steps(), c.Series[0].Points
	var level float64
	for i, p := range t.Points {
		line[i].Link = runAddress(p.Run.ID).String()
		if p.Known() {
			level = p.Value
		}
		if step := steps[p.Run.ID]; step != nil {
			line[i].Link = t.stepAt(step.Base.ID, p.Run.ID).String()
		}
	}
	for i, band := range c.Bands {
		c.Bands[i].Link = line[int(band.X)].Link
	}
	if !slices.ContainsFunc(line, func(p chart.Point) bool { return !p.Gap && p.Y != level }) {
		// The axis of a flat line is labelled with its value, in all of its digits.
		rounded, _ := strconv.ParseFloat(t.Number(level), 64)
		for i := range line {
			line[i].Y = rounded
		}
	}
	return template.HTML(c.SVG(width, height))
}

func (t trend) steps() map[int64]*series.TrendChange {
	steps := map[int64]*series.TrendChange{}
	for i, c := range t.Changes {
		steps[c.Run.ID] = &t.Changes[i]
	}
	return steps
}

// movement is a value, and how it differs from an earlier one.
type movement struct{ Value, Change, Tone string }

func (t trend) movement(before, after float64) movement {
	m := movement{Value: t.Number(after), Tone: toneOf(t.Metric, after-before)}
	if t.Metric.Info().Noisy && before > 0 {
		m.Change = fmt.Sprintf("%+.1f%%", 100*(after/before-1))
	} else if m.Change = t.Number(after - before); after > before {
		m.Change = "+" + m.Change
	}
	return m
}

// figure is a point's value, after the sign of its bound.
func (t trend) figure(p series.TrendPoint) string { return p.Bound.Sign() + t.Number(p.Value) }

// Overall is the value at the last revision that builds, against the first that is shown.
func (t trend) Overall() movement {
	built := slices.DeleteFunc(slices.Clone(t.Points), func(p series.TrendPoint) bool { return p.Run.Unbuilt })
	if len(built) == 0 {
		return movement{}
	}
	latest := built[len(built)-1]
	if !latest.Known() {
		return movement{Value: latest.Status}
	}
	first, last := built[slices.IndexFunc(built, series.TrendPoint.Known)].Value, latest.Value
	var overall movement
	if first != last {
		overall = t.movement(first, last)
	}
	overall.Value = t.figure(latest)
	return overall
}

// trendRow is one run of a trend.
type trendRow struct {
	movement
	Run              *record.Run
	Point            series.TrendPoint
	Mean             string
	Improved, Harmed int
	Step             string // the link to it, if there is one
	Previous         int64  // the last run before it that has a value
}

// Rows lists the newest first. For a metric with no better side, Improved counts what rose.
func (t trend) Rows() []trendRow {
	steps, rows := t.steps(), make([]trendRow, len(t.Points))
	var previous int64
	for i, p := range t.Points {
		row := trendRow{Run: p.Run, Point: p}
		if step := steps[p.Run.ID]; step != nil {
			row.movement, row.Step = t.movement(step.Before, step.After), t.stepAt(step.Base.ID, p.Run.ID).String()
			row.Improved, row.Harmed = step.Up, step.Down
			if t.Metric.Info().Direction == engine.LowerIsBetter {
				row.Improved, row.Harmed = step.Down, step.Up
			}
			previous = cmp.Or(previous, step.Base.ID)
		}
		if p.Known() {
			row.Value, row.Mean, row.Previous, previous = t.figure(p), t.Number(p.Mean), previous, p.Run.ID
		}
		rows[len(rows)-1-i] = row
	}
	return rows
}
