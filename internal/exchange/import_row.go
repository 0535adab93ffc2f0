package exchange

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/escape"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/reports"
	"github.com/occubench/occubench/targets"
)

// csvRow is a line of an imported file.
type csvRow struct {
	sheetRow
	columns map[string]int
}

// cell is empty for a column that the file lacks.
func (r csvRow) cell(column string) string {
	if i, ok := r.columns[column]; ok {
		return r.cells[i]
	}
	return ""
}

func (r csvRow) errorf(column, format string, args ...any) error {
	return fmt.Errorf("line %d, column %q: %w", r.line, column, fmt.Errorf(format, args...))
}

// checkFinished keeps the rows that bench show printed for an unfinished run from becoming a whole one.
func (r csvRow) checkFinished() error {
	state := strings.ToLower(r.cell(reports.RunStateColumn))
	if state == "" || state == string(record.Finished) {
		return nil
	}
	return r.errorf(reports.RunStateColumn, "these rows are from a run that has not finished (its state is %.40q), so others may be missing", state)
}

func (r csvRow) parse() (record.Row, error) {
	var row record.Row
	for _, f := range []struct {
		column string
		value  *string
	}{
		{"target", &row.Target}, {"file", &row.File}, {"function", &row.Name},
		{"reason", &row.Reason}, {"input_hash", &row.InputHash}, {"code_hash", &row.CodeHash},
	} {
		cell := r.cell(f.column)
		if !utf8.ValidString(cell) || strings.Contains(cell, "\x00") {
			return row, r.errorf(f.column, "%.40q is not UTF-8 text; save the file as CSV UTF-8", cell)
		}
		*f.value = escape.FromCell(cell)
	}
	// A word for "unknown" taken as a hash would make all files duplicates of each other.
	for _, hash := range []*string{&row.InputHash, &row.CodeHash} {
		if isUnknown(*hash) {
			*hash = ""
		}
	}
	row.Status = cmp.Or(engine.Status(strings.ToLower(r.cell("status"))), engine.OK)
	target, err := targets.Lookup(row.Target)
	// An unknown name is most likely mistyped, unless the row is as bench exports it for a processor without a model.
	if row.InputHash != "" && isUnknown(r.cell(engine.Occupancy.String())) {
		target, err = engine.TargetNamed(row.Target)
	}
	switch {
	case err == nil:
		row.Target = target.ID()
	case row.Target != engine.NoTarget || row.Status == engine.OK:
		return row, r.errorf("target", "%w", err)
	}

	switch {
	case row.File == "":
		return row, r.errorf("file", "the cell is empty")
	case !slices.Contains(engine.Statuses(), row.Status):
		return row, r.errorf("status", "unknown status %.40q; use one of %v", r.cell("status"), engine.Statuses())
	case row.Status != engine.OK:
		row.Reason = cmp.Or(row.Reason, "imported without a reason")
		row.CodeHash = ""
		row.Values, err = r.parseValues(fileMetrics)
		return row, err
	case row.Name == "":
		return row, r.errorf("function", "an ok row needs a name; only a file that was not measured has none")
	}
	row.Values, err = r.parseValues(functionMetrics)
	return row, err
}

var functionMetrics = slices.Concat(allMetrics, marks)

// parseMark takes the words of programs and of spreadsheets.
func parseMark(cell string) (int64, error) {
	marked, err := strconv.ParseBool(strings.ToLower(cell))
	if err != nil {
		return 0, fmt.Errorf("%.40q is neither true nor false", cell)
	}
	if marked {
		return 1, nil
	}
	return 0, nil
}

func (r csvRow) parseValues(metrics []engine.Metric) (engine.Values, error) {
	var values engine.Values
	for _, m := range metrics {
		cell := r.cell(m.String())
		if isUnknown(cell) {
			continue
		}
		parse := parseCount
		if m.Info().Role == engine.Mark {
			parse = parseMark
		}
		n, err := parse(cell)
		if err != nil {
			return values, r.errorf(m.String(), "%w", err)
		}
		values.Set(m, n)
	}
	return values, nil
}
