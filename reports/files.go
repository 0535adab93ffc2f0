package reports

import (
	"io"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
)

// fileJSON is what became of one input.
//
// The output is a list of these. The format `table` prints only the summary, on standard error.
type fileJSON struct {
	File   string        `json:"file"`
	Status engine.Status `json:"status"`
	Reason *string       `json:"reason"`
}

// WriteFiles prints what became of each file. It prints nothing in the format Table,
// where [WriteProblems] says all that matters.
func WriteFiles(w io.Writer, f Format, rows []record.Row) error {
	list, t := []fileJSON{}, table{columns: textColumns("file", "status", "reason")}
	for _, row := range rows {
		list = append(list, fileJSON{row.File, row.Status, nullIfZero(row.Reason)})
		t.add(row.File, string(row.Status), row.Reason)
	}
	switch f {
	case JSON:
		return writeJSON(w, list)
	case CSV:
		return t.writeCSV(w)
	case Markdown:
		p := newPage(f)
		p.table(t)
		return p.writeTo(w)
	}
	return nil
}
