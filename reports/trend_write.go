package reports

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/series"
	"github.com/occubench/occubench/internal/text"
)

const mostListedPoints = 12 // in a terminal; a longer trend has its chart and its steps

// trend is a finished trend, with the methods that word it.
type trend struct{ *series.Trend }

// WriteTrends prints the trends of one metric on some targets. CSV has a row for each point.
// For several targets, CSV ends with a column for the target, and JSON has a list.
func WriteTrends(w io.Writer, f Format, found ...*series.Trend) error {
	switch {
	case f == JSON && len(found) == 1:
		return writeJSON(w, newTrendJSON(trend{found[0]}))
	case f == JSON:
		return writeJSON(w, newTrendsJSON(found))
	case f == CSV && len(found) == 1:
		return trend{found[0]}.csvTable().writeCSV(w)
	case f == CSV:
		return trendsCSV(found).writeCSV(w)
	}
	p := newPage(f)
	for _, t := range found {
		p.trend(trend{t})
	}
	return p.writeTo(w)
}

func (p *page) trend(t trend) {
	p.heading("%s", t.title())
	p.line("%s: %s", t.Line, text.Count(len(t.Points), "run"))
	for _, note := range t.notes() {
		p.line("%s", note)
	}
	if !p.markdown && len(t.Points) > 1 && t.HasValues() {
		fmt.Fprintf(&p.content, "\n%s\n", strings.TrimRight(TrendChart(t.Trend).Text(screenWidth*3/4, 8), "\n"))
	}
	shown := t.Points
	if !p.markdown && len(shown) > mostListedPoints {
		shown = shown[len(shown)-mostListedPoints:]
		p.heading("The last %d runs (--format csv has all)", len(shown))
	} else {
		p.heading("Runs")
	}
	p.table(t.pointTable(shown))
	switch {
	case !t.HasValues():
		p.heading("None of these runs has a value for %s.", t.Metric)
	case len(t.Changes) > 0:
		p.heading("%s", text.Count(len(t.Changes), "step"))
		p.table(t.changeTable())
	case t.Metric.Info().Noisy:
		p.heading("No step of %g%% or more was found. That takes %d timed runs, or two with --repeat 5.", 100*series.SmallestNoisyChange, series.FewestForChangePoints)
	case len(t.Points) > 0 && t.Points[len(t.Points)-1].Status == series.BrokenPoint:
		p.heading("No steps so far. What changed in the broken run at the end is not counted yet; bench regressions lists it.")
	case t.meanMoved():
		p.heading("No steps, but %s did move: functions came or went, or were edited along with the engine, which is judged only under --vary both.", t.Metric)
	default:
		p.heading("No steps: no function changed in %s on the same input.", t.Metric)
	}
}

// meanMoved reports whether the runs' own means differ, steps or none.
func (t trend) meanMoved() bool {
	known := slices.DeleteFunc(slices.Clone(t.Points), func(p series.TrendPoint) bool { return !p.Known() })
	return slices.ContainsFunc(known, func(p series.TrendPoint) bool { return p.Mean != known[0].Mean })
}

func (t trend) title() string {
	switch noisy := t.Metric.Info().Noisy; {
	case t.Only != nil && noisy:
		return fmt.Sprintf("%s of %s on %s", t.Metric, t.Only.File, t.Target)
	case t.Only != nil:
		return fmt.Sprintf("%s of %s in %s on %s", t.Metric, text.Function(t.Only.Name, roomyWidth), t.Only.File, t.Target)
	case noisy:
		return fmt.Sprintf("Geometric mean %s per file on %s%s", t.Metric, t.Target, t.describeSelection())
	}
	return fmt.Sprintf("Mean %s on %s%s", t.Metric, t.Target, t.describeSelection())
}

func (t trend) describeSelection() (s string) {
	if t.Function != "" {
		s += ", functions " + t.Function
	}
	if len(t.Include) > 0 {
		s += ", files " + strings.Join(t.Include, " ")
	}
	return s
}

const staleHistory = "This is out of date: the series has changed since, and this connection may not write its history."

func (t trend) notes() (notes []string) {
	if t.Stale {
		notes = append(notes, staleHistory)
	}
	notes = append(notes, t.brokenNotes()...)
	bound, _ := record.PossibleBound(t.Metric)
	if t.Metric != engine.VGPRs {
		notes = append(notes, boundNotes(map[record.Bound]int{bound: t.MostBounded()})...)
	} else if t.MostBounded() > 0 {
		notes = append(notes, "Note: "+describeVGPRCeilings(t.MostBounded())+".")
	}
	if t.Metric == engine.ReportedOccupancy {
		notes = append(notes, "LLVM versions differ in the formula for reported_occupancy, so a step may mean nothing; occupancy has one formula.")
	}
	if slices.ContainsFunc(t.Points, func(p series.TrendPoint) bool { return p.Value != p.Mean }) {
		notes = append(notes, "The functions, or the model of occupancy, differ from run to run. The value follows what runs share; the mean is each run's own.")
	}
	return notes
}

// DescribeGap says why a point has no value.
func DescribeGap(p series.TrendPoint) string {
	switch p.Status {
	case series.UnbuiltPoint:
		return "does not build"
	case series.BrokenPoint:
		return fmt.Sprintf("broken: %d of %d functions fail", p.Health.Failing, p.Health.Failing+p.Health.Working)
	}
	return p.Status
}

// brokenNotes names the broken runs, since a long trend does not list them all.
func (t trend) brokenNotes() []string {
	var revisions []string
	for _, p := range slices.Backward(t.Points) {
		if p.Status == series.BrokenPoint {
			revisions = append(revisions, revisionLabel(p.Run))
		}
	}
	if len(revisions) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("Broken, with no value, since most functions fail: %s.", text.List(revisions, 5))}
}

func (t trend) changesByRun() map[*record.Run]*series.TrendChange {
	byRun := make(map[*record.Run]*series.TrendChange, len(t.Changes))
	for i := range t.Changes {
		byRun[t.Changes[i].Run] = &t.Changes[i]
	}
	return byRun
}

func revisionLabel(r *record.Run) string {
	if len(r.Revision) >= 40 && strings.Trim(r.Revision, "0123456789abcdef") == "" {
		return r.Revision[:12]
	}
	return text.Clip(cmp.Or(r.Revision, r.Name, fmt.Sprintf("run %d", r.ID)), 24)
}

// numberFormat has enough decimals to show the smallest step.
func (t trend) numberFormat() func(float64) string {
	decimals := 3
	switch {
	case t.Metric.Info().Noisy:
		decimals = 1
	case t.Only != nil:
		decimals = 0
	}
	for _, c := range t.Changes {
		if step := math.Abs(c.After - c.Before); step > 0 {
			decimals = max(decimals, int(math.Ceil(-math.Log10(step))))
		}
	}
	return func(v float64) string { return strconv.FormatFloat(v, 'f', decimals, 64) }
}

func (t trend) pointTable(points []series.TrendPoint) table {
	counted, number := "functions", t.numberFormat()
	if t.Metric.Info().Noisy {
		counted = "files"
	}
	drifted := slices.ContainsFunc(points, func(p series.TrendPoint) bool { return p.Value != p.Mean })
	rows := table{columns: slices.Concat(numberColumns("run"), textColumns("revision", "date"), numberColumns("value", "mean", counted), textColumns("note"))}
	for _, p := range points {
		var value, mean, functions, note string
		switch {
		case !p.Known():
			note = DescribeGap(p)
		default:
			value = p.Bound.Sign() + number(p.Value)
			if drifted {
				mean = p.Bound.Sign() + number(p.Mean)
			}
			if t.Only == nil {
				functions = strconv.Itoa(p.Functions)
			}
		}
		rows.add(fmt.Sprint(p.Run.ID), revisionLabel(p.Run), formatTime(p.Run.Date, time.DateOnly), value, mean, functions, note)
	}
	rows.dropEmptyColumns()
	return rows
}

func (t trend) changeTable() table {
	direction, number := t.Metric.Info().Direction, t.numberFormat()
	moves := numberColumns("helped", "hurt")
	if direction == engine.Neutral {
		moves = numberColumns("up", "down")
	}
	rows := table{columns: slices.Concat(textColumns("revision", "date", "runs"), numberColumns("before", "after", "change"), moves, textColumns("found by", "subject"))}
	for _, c := range t.Changes {
		size, helped, hurt, test := number(c.After-c.Before), "", "", ""
		if c.After > c.Before {
			size = "+" + size
		}
		if c.Test != series.ExactTest {
			size, test = fmt.Sprintf("%+.1f%%", 100*(c.After/c.Before-1)), c.Test
		} else if t.Only == nil {
			helped, hurt = describeMove(c.Up, c.Rise), describeMove(c.Down, -c.Fall)
			if direction == engine.LowerIsBetter {
				helped, hurt = hurt, helped
			}
		}
		rows.add(revisionLabel(c.Run), formatTime(c.Run.Date, time.DateOnly), fmt.Sprintf("%d→%d", c.Base.ID, c.Run.ID),
			c.BeforeBound.Sign()+number(c.Before), c.AfterBound.Sign()+number(c.After), size, helped, hurt, test, text.Clip(c.Run.Source.Subject, 40))
	}
	rows.dropEmptyColumns()
	return rows
}

func describeMove(functions int, amount int64) string {
	if functions == 0 {
		return "0"
	}
	return fmt.Sprintf("%d (%+d)", functions, amount)
}
