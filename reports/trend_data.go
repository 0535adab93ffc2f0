package reports

import (
	"fmt"
	"strconv"
	"time"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/series"
)

type lineJSON struct {
	Series string       `json:"series"`
	Corpus string       `json:"corpus"`
	Depth  engine.Depth `json:"depth"`
}

// placeJSON is a run as a place in its line.
type placeJSON struct {
	Run      int64   `json:"run"`
	Revision *string `json:"revision"`
	Date     string  `json:"date"`
}

func newPlaceJSON(r *record.Run) placeJSON {
	return placeJSON{r.ID, nullIfZero(r.Revision), formatTime(r.Date, time.RFC3339)}
}

// trendJSON is the trend of one target.
//
// With several targets, the output is `{"trends": [...]}`, and CSV gets `target` as its last column.
type trendJSON struct {
	lineJSON
	Target   string            `json:"target"`
	Metric   string            `json:"metric"`
	Function *string           `json:"function"`
	Include  []string          `json:"include"`
	Stale    bool              `json:"stale"` // The history is out of date, and this connection may not write it.
	Points   []trendPointJSON  `json:"points"`
	Changes  []trendChangeJSON `json:"changes"` // The steps, each with the first run after it.
}

type trendPointJSON struct {
	placeJSON
	// The [chained value](history.md#trends). The numbers are null unless the status is `ok`.
	Value *float64 `json:"value"`
	// `ok`, `unbuilt`, `broken` or `unmeasured`; for one function also `absent`, or its own status.
	Status    string        `json:"status"`
	Mean      *float64      `json:"mean"` // The run's own mean.
	Functions *int          `json:"functions"`
	Bound     *record.Bound `json:"bound"` // `ceiling` or `floor` if any function's figure is only that.
}

type trendChangeJSON struct {
	placeJSON
	BaseRun int64   `json:"base_run"`
	Before  float64 `json:"before"` // For a noisy metric, this and `after` are the medians of the levels on either side.
	After   float64 `json:"after"`
	Test    string  `json:"test"` // `exact`, `e-divisive` or `rank`.
	Up      *int    `json:"up"`   // For an exact metric, how many functions rose.
	Down    *int    `json:"down"`
	Rise    *int64  `json:"rise"` // By how much they rose in all.
	Fall    *int64  `json:"fall"`

	Bound       *record.Bound `json:"bound"`        // `ceiling` or `floor` if `after` is only that.
	BeforeBound *record.Bound `json:"before_bound"` // The same for `before`.
}

func newTrendJSON(t trend) trendJSON {
	out := trendJSON{
		lineJSON: lineJSON(t.Line), Target: t.Target, Metric: t.Metric.String(), Function: nullIfZero(t.Function), Include: orEmpty(t.Include), Stale: t.Stale,
		Points: make([]trendPointJSON, len(t.Points)), Changes: make([]trendChangeJSON, len(t.Changes)),
	}
	for i, p := range t.Points {
		point := &out.Points[i]
		point.placeJSON, point.Status = newPlaceJSON(p.Run), p.Status
		if p.Known() {
			point.Value, point.Mean, point.Functions = &p.Value, &p.Mean, &p.Functions
			point.Bound = nullIfZero(p.Bound)
		}
	}
	for i, c := range t.Changes {
		step := &out.Changes[i]
		*step = trendChangeJSON{placeJSON: newPlaceJSON(c.Run), BaseRun: c.Base.ID, Before: c.Before, After: c.After, Test: c.Test}
		step.Bound, step.BeforeBound = nullIfZero(c.AfterBound), nullIfZero(c.BeforeBound)
		if c.Test == series.ExactTest {
			step.Up, step.Down, step.Rise, step.Fall = &c.Up, &c.Down, &c.Rise, &c.Fall
		}
	}
	return out
}

type trendsJSON struct {
	Trends []trendJSON `json:"trends"`
}

func newTrendsJSON(found []*series.Trend) (out trendsJSON) {
	for _, t := range found {
		out.Trends = append(out.Trends, newTrendJSON(trend{t}))
	}
	return out
}

func trendsCSV(found []*series.Trend) (all table) {
	for _, t := range found {
		rows := trend{t}.csvTable()
		all.columns = append(rows.columns, column{title: "target"})
		for _, row := range rows.rows {
			all.add(append(row, t.Target)...)
		}
	}
	return all
}

func (t trend) csvTable() table {
	rows := table{columns: textColumns("run", "revision", "date", "value", "status", "mean", "functions", "before", "after", "bound")}
	steps := t.changesByRun()
	for _, p := range t.Points {
		var value, mean, functions, before, after string
		if p.Known() {
			value, mean, functions = shortestNumber(p.Value), shortestNumber(p.Mean), strconv.Itoa(p.Functions)
		}
		if c := steps[p.Run]; c != nil {
			before, after = shortestNumber(c.Before), shortestNumber(c.After)
		}
		rows.add(fmt.Sprint(p.Run.ID), p.Run.Revision, formatTime(p.Run.Date, time.RFC3339), value, p.Status, mean, functions, before, after, string(p.Bound))
	}
	return rows
}

func shortestNumber(v float64) string { return strconv.FormatFloat(v, 'f', -1, 64) }
