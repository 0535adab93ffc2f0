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
	for rows := range runsOf(record.SortedRows(run.Rows), rowTarget) {
		p.targetResults(rows)
	}
	return p.writeTo(w)
}

// WriteFunctions is [WriteResults] for results that belong to no stored run.
func WriteFunctions(w io.Writer, f Format, results record.RunResults) error {
	if f == CSV || f == JSON {
		return WriteResults(w, f, results)
	}
	p := newPage(f)
	for rows := range runsOf(record.SortedRows(results.Rows), rowTarget) {
		p.targetResults(rows)
	}
	return p.writeTo(w)
}

func (p *page) targetResults(rows []*record.Row) {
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
		p.table(measurementTable(measured, p.markdown))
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
func measurementTable(rows []*record.Row, wide bool) table {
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
			cells := []string{"", "  " + text.Function(row.Name, nameWidth-2)}
			if wide {
				cells = []string{row.File, text.Function(row.Name, roomyWidth)}
			}
			for _, m := range metrics {
				cells = append(cells, cmp.Or(Figure(row.Values, m), "-"))
			}
			t.add(cells...)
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
			value := formatValue(row.Values, m)
			repeats := m == engine.ReportedOccupancy && value == formatValue(row.Values, engine.Occupancy)
			isEmpty := value == "" || value == "0" && slices.Contains(seldomAboveZero, m)
			return !isEmpty && !repeats
		})
	})
}
