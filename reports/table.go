package reports

import (
	"encoding/csv"
	"io"
	"slices"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/escape"
	"github.com/occubench/occubench/internal/text"
)

// table is text in columns.
type table struct {
	columns []column
	rows    [][]string
	// captions go on a line of their own above the row with that index, and may
	// be wider than any column. Markdown has no place for them.
	captions map[int]string
}

type column struct {
	title   string
	numeric bool
}

func textColumns(titles ...string) []column {
	columns := make([]column, len(titles))
	for i, title := range titles {
		columns[i].title = title
	}
	return columns
}

func numberColumns(titles ...string) []column {
	columns := textColumns(titles...)
	for i := range columns {
		columns[i].numeric = true
	}
	return columns
}

// add appends a row, which may leave out its last cells.
func (t *table) add(cells ...string) {
	t.rows = append(t.rows, append(cells, make([]string, len(t.columns)-len(cells))...))
}

func (t *table) dropEmptyColumns() {
	for i := len(t.columns) - 1; i >= 0; i-- {
		if slices.ContainsFunc(t.rows, func(row []string) bool { return row[i] != "" }) {
			continue
		}
		t.columns = slices.Delete(t.columns, i, i+1)
		for j, row := range t.rows {
			t.rows[j] = slices.Delete(row, i, i+1)
		}
	}
}

func (t *table) columnWidth(i int) int {
	width := text.Width(t.columns[i].title)
	for _, row := range t.rows {
		width = max(width, text.Width(text.Printable(row[i])))
	}
	return width
}

// roomFor is how wide a column may be if the table is to fit a screen.
func (t *table) roomFor(column int) int {
	room := screenWidth
	for i := range t.columns {
		if i != column {
			room -= t.columnWidth(i) + len(columnGap)
		}
	}
	return room
}

func (t *table) shorten(column, width int, shorten func(s string, width int) string) {
	for _, row := range t.rows {
		row[column] = shorten(row[column], width)
	}
}

// shortTitles keep tables with a column per metric narrow.
var shortTitles = map[engine.Metric]string{
	engine.Occupancy:         "waves",
	engine.ReportedOccupancy: "reported",
	engine.VGPRSpills:        "vspill",
	engine.SGPRSpills:        "sspill",
	engine.ScratchBytes:      "scratch",
	engine.LDSBytes:          "lds",
	engine.Workgroup:         "group",
	engine.DynamicLDSBytes:   "dyn_lds",
	engine.Instructions:      "instrs",
	engine.LoopSpills:        "lspill",
	engine.LoopCopies:        "lcopy",
	engine.LoopCycles:        "lcycles",
	engine.CodeBytes:         "code",
	engine.EstCycles:         "cycles",
	engine.LLVMSchedule:      "llvm",
	engine.VGPRBound:         "bound",
}

func (t *table) abbreviateMetrics() {
	for m, short := range shortTitles {
		if i := slices.IndexFunc(t.columns, func(c column) bool { return c.title == m.String() }); i >= 0 {
			t.columns[i].title = short
		}
	}
}

// writeCSV prints a table as CSV in which no cell is a formula.
func (t table) writeCSV(w io.Writer) error {
	records := make([][]string, 1, len(t.rows)+1)
	for _, c := range t.columns {
		records[0] = append(records[0], c.title)
	}
	for _, row := range t.rows {
		record := make([]string, len(row))
		for i, cell := range row {
			record[i] = escape.Cell(cell)
		}
		records = append(records, record)
	}
	return csv.NewWriter(w).WriteAll(records)
}
