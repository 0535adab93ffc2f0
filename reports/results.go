package reports

import (
	"cmp"
	"io"
	"slices"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/text"
	"github.com/occubench/occubench/internal/verdict"
)

const nameWidth = 40

// WriteResults prints a run, a row per function. bench import reads its CSV.
func WriteResults(w io.Writer, f Format, run record.RunResults) error {
	switch f {
	case JSON:
		return writeResultsJSON(w, run)
	case CSV:
		return writeResultsCSV(w, run)
	}
	p := newPage(f)
	p.heading("Results of %s", describeRun(run.Run))
	if run.State != record.Finished {
		p.line("Warning: %s", run.Run.Unfinished())
	}
	if len(run.Rows) == 0 {
		p.line("It has no results.")
	}
	p.allResults(run.Rows)
	return p.writeTo(w)
}

// WriteInOrder is [WriteResults] for rows that have been sorted, or are the first of so many that were measured.
func WriteInOrder(w io.Writer, f Format, run record.RunResults, measured int) error {
	if f == CSV || f == JSON {
		return WriteResults(w, f, run)
	}
	var rows, others []*record.Row
	for i := range run.Rows {
		if run.Rows[i].Status == engine.OK {
			rows = append(rows, &run.Rows[i])
		} else {
			others = append(others, &run.Rows[i])
		}
	}
	p := newPage(f)
	p.heading("Results of %s", describeRun(run.Run))
	p.heading("%d of %s", len(rows), text.Count(measured, "measured function"))
	t := table{columns: textColumns("target", "file", "function")}
	metrics := informativeMetrics(rows)
	for _, m := range engine.NoisyMetrics() {
		if slices.ContainsFunc(rows, func(row *record.Row) bool { return row.Values.Knows(m) }) {
			metrics = append(metrics, m)
		}
	}
	for _, m := range metrics {
		t.columns = append(t.columns, numberColumns(m.String())...)
	}
	for _, row := range rows {
		t.add(appendFigures([]string{row.Target, shortenFile(row.File, nameWidth), text.Function(row.Name, nameWidth)}, row, metrics)...)
	}
	if !p.markdown {
		t.abbreviateMetrics()
	}
	p.table(t)
	for _, note := range DescribeBounds(CountBounds(rows)) {
		p.line("Note: %s", note)
	}
	p.unreadCode(others)
	return p.writeTo(w)
}

func appendFigures(cells []string, row *record.Row, metrics []engine.Metric) []string {
	cells = slices.Grow(cells, len(metrics))
	for _, m := range metrics {
		cells = append(cells, cmp.Or(Figure(row.Values, m), "-"))
	}
	return cells
}

// WriteFunctions is [WriteResults] for results that belong to no stored run.
func WriteFunctions(w io.Writer, f Format, results record.RunResults) error {
	if f == CSV || f == JSON {
		return WriteResults(w, f, results)
	}
	p := newPage(f)
	p.allResults(results.Rows)
	return p.writeTo(w)
}

// allResults has a part for each target. They share their names, which are slow to demangle.
func (p *page) allResults(all []record.Row) {
	width := nameWidth - 2
	if p.markdown {
		width = roomyWidth
	}
	names := memoized(func(symbol string) string { return text.Function(symbol, width) })
	for rows := range runsOf(record.SortedRows(all), rowTarget) {
		p.targetResults(rows, names)
	}
}

func (p *page) targetResults(rows []*record.Row, names func(string) string) {
	target := rows[0].Target
	var measured, problems []*record.Row
	for _, row := range rows {
		if row.Status == engine.OK {
			measured = append(measured, row)
		}
		if row.Status != engine.OK || row.Reason != "" {
			problems = append(problems, row)
		}
	}
	if len(measured) > 0 {
		p.heading("%s: %s measured", target, text.Count(len(measured), "function"))
		p.table(measurementTable(measured, p.markdown, names))
		for _, note := range DescribeBounds(CountBounds(measured)) {
			p.line("Note: %s", note)
		}
		if !verdict.HasModel(target) {
			p.line("Note: %s", describeUnmodelled(target))
		}
	}
	if len(problems) > 0 {
		if unmeasured := len(rows) - len(measured); unmeasured == len(problems) {
			p.heading("%s: %d not measured", target, unmeasured)
		} else {
			p.heading("%s: %d not measured, %d with a warning", target, unmeasured, len(problems)-unmeasured)
		}
		t := table{columns: textColumns("file", "function", "status", "reason")}
		for _, row := range problems {
			t.add(text.Path(row.File, roomyWidth), text.Function(row.Name, nameWidth), problemLabel(row), text.Clip(row.Reason, longestReason))
		}
		t.dropEmptyColumns()
		p.table(t)
	}
}

// measurementTable has no room for a column of files on a terminal, so there
// each file has a line above its functions.
func measurementTable(rows []*record.Row, wide bool, names func(string) string) table {
	t := table{columns: textColumns("file", "function"), captions: map[int]string{}}
	metrics := informativeMetrics(rows)
	for _, m := range metrics {
		t.columns = append(t.columns, numberColumns(m.String())...)
	}
	for file := range runsOf(rows, rowFile) {
		if !wide {
			t.captions[len(t.rows)] = text.Path(file[0].File, roomyWidth)
		}
		for _, row := range file {
			cells := []string{"", "  " + names(row.Name)}
			if wide {
				cells = []string{row.File, names(row.Name)}
			}
			t.add(appendFigures(cells, row, metrics)...)
		}
	}
	t.dropEmptyColumns()
	if !wide {
		t.abbreviateMetrics()
	}
	return t
}

var seldomAboveZero = []engine.Metric{engine.DynamicLDSBytes, engine.LoopSpills, engine.LoopCopies}

// informativeMetrics leaves out what no row knows or has, and the reported occupancy
// when it only repeats the occupancy.
func informativeMetrics(rows []*record.Row) []engine.Metric {
	return slices.DeleteFunc(engine.ExactMetrics(), func(m engine.Metric) bool {
		return !slices.ContainsFunc(rows, func(row *record.Row) bool {
			value, known := row.Values.Get(m)
			waves, hasWaves := row.Values.Get(engine.Occupancy)
			repeats := m == engine.ReportedOccupancy && hasWaves && value == waves
			isEmpty := !known || value == 0 && slices.Contains(seldomAboveZero, m)
			return !isEmpty && !repeats
		})
	})
}
