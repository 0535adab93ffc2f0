package reports

import (
	"encoding/csv"
	"io"

	"github.com/occubench/occubench/internal/reports/internal/sheet"
)

// writeCSV prints a table as CSV in which no cell is a formula.
func (t table) writeCSV(w io.Writer) error {
	records := make([][]string, 1, len(t.rows)+1)
	for _, c := range t.columns {
		records[0] = append(records[0], c.title)
	}
	for _, row := range t.rows {
		record := make([]string, len(row))
		for i, cell := range row {
			record[i] = sheet.Guard(cell)
		}
		records = append(records, record)
	}
	return csv.NewWriter(w).WriteAll(records)
}
