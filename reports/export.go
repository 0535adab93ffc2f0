package reports

import (
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/reports/internal/text"
)

// ExportFormat is a form in which other programs read a run.
type ExportFormat string

const (
	ExportCSV      ExportFormat = "csv"
	ExportJSON     ExportFormat = "json"
	ExportLNT      ExportFormat = "lnt"
	ExportShaderDB ExportFormat = "shader-db"
)

// ExportOptions says how to export a run.
type ExportOptions struct {
	Format ExportFormat
	// Order and Machine place an LNT report. By default they follow from the run.
	Order, Machine string
}

// Export writes a finished run, and returns a sentence for each thing that the format
// made it leave out. No format can say that rows are missing, so other runs are refused.
func Export(w io.Writer, run record.RunResults, opts ExportOptions) (omissions []string, err error) {
	if run.State != record.Finished {
		return nil, fmt.Errorf("%s; exported, it would pass for a whole run. 'bench show' prints what it has", describeUnfinished(run.Run))
	}
	switch opts.Format {
	case ExportCSV:
		return nil, writeResultsCSV(w, run)
	case ExportJSON:
		return nil, writeResultsJSON(w, run)
	case ExportLNT:
		return exportLNT(w, run, opts)
	case ExportShaderDB:
		return exportShaderDB(w, run)
	}
	return nil, fmt.Errorf("unknown format %q", opts.Format)
}

// exportedMetrics lacks the reported occupancy: other tools would take a change in its formula for a result.
func exportedMetrics(metrics []engine.Metric) []engine.Metric {
	exported, _ := partition(metrics, func(m engine.Metric) bool {
		return m != engine.ReportedOccupancy && m != engine.LLVMSchedule && m != engine.VGPRBound
	})
	return exported
}

// measuredRows returns the rows that know one of the metrics, for formats that have only numbers.
func measuredRows(run record.RunResults, metrics []engine.Metric) (rows []*record.Row, omissions []string, err error) {
	rows, unmeasured := partition(sortedRows(run.Rows), func(r *record.Row) bool { return r.Status == engine.OK })
	rows, blank := partition(rows, func(r *record.Row) bool { return len(knownMetrics(r, metrics)) > 0 })
	if len(rows) == 0 {
		return nil, nil, fmt.Errorf("%s has no function with a figure that this format holds", runLabel(run.Run))
	}
	for _, same := range groupBy(unmeasured, func(r *record.Row) engine.Status { return r.Status }) {
		omissions = append(omissions, leftOut(same, "the status "+string(same[0].Status)))
	}
	if len(blank) > 0 {
		omissions = append(omissions, leftOut(blank, "no figures"))
	}
	return rows, omissions, nil
}

func knownMetrics(row *record.Row, metrics []engine.Metric) []engine.Metric {
	known, _ := partition(metrics, func(m engine.Metric) bool { return knows(m)(row) })
	return known
}

func leftOut(rows []*record.Row, with string) string {
	names := make([]string, len(rows))
	for i, row := range rows {
		names[i] = text.Path(strings.TrimSuffix(row.Target+"/"+exportedName(row), ":"), roomyWidth)
	}
	return fmt.Sprintf("left out %s with %s: %s", text.Count(len(rows), "row"), with, text.List(names, 3))
}

func partition[T any](items []T, test func(T) bool) (passed, failed []T) {
	for _, item := range items {
		if test(item) {
			passed = append(passed, item)
		} else {
			failed = append(failed, item)
		}
	}
	return passed, failed
}

// exportedName is file:function as one word. It depends on no other row, so that it is the same in every run.
func exportedName(row *record.Row) string {
	return percentEncoded(row.File, "%:") + ":" + percentEncoded(row.Name, "%")
}

// percentEncoded spells out white space, whatever is not printable, and the characters in also.
func percentEncoded(s, also string) string {
	var out strings.Builder
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		if r == utf8.RuneError || r == ' ' || !unicode.IsPrint(r) || strings.ContainsRune(also, r) {
			size = 1
			fmt.Fprintf(&out, "%%%02X", s[0])
		} else {
			out.WriteString(s[:size])
		}
		s = s[size:]
	}
	return out.String()
}
