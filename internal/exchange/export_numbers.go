package exchange

// This file has what the formats of LNT and shader-db share: both hold only names and numbers.

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/text"
	"github.com/occubench/occubench/reports"
)

// exportedMetrics lacks the reported occupancy and the records of a search, since other tools
// would take a change in them for a result.
func exportedMetrics(metrics []engine.Metric) []engine.Metric {
	return slices.DeleteFunc(slices.Clone(metrics), func(m engine.Metric) bool {
		return m == engine.ReportedOccupancy || m == engine.LLVMSchedule || m == engine.VGPRBound || m == engine.Workgroup
	})
}

// measuredRows returns the rows that know one of the metrics, and says which it left out.
func measuredRows(run record.RunResults, metrics []engine.Metric) (rows []*record.Row, omissions []string, err error) {
	rows, unmeasured := partition(record.SortedRows(run.Rows), hasStatus(engine.OK))
	rows, blank := partition(rows, func(row *record.Row) bool {
		return slices.ContainsFunc(metrics, func(m engine.Metric) bool { return knows(m)(row) })
	})
	if len(rows) == 0 {
		return nil, nil, fmt.Errorf("%s has no function with a figure that this format holds", run.Run.Label())
	}
	for len(unmeasured) > 0 {
		status := unmeasured[0].Status
		same, others := partition(unmeasured, hasStatus(status))
		omissions = append(omissions, leftOut(same, "the status "+string(status)))
		unmeasured = others
	}
	if len(blank) > 0 {
		omissions = append(omissions, leftOut(blank, "no figures"))
	}
	for _, bound := range reports.DescribeBounds(reports.CountBounds(rows)) {
		omissions = append(omissions, "this format has no mark for it, but "+bound)
	}
	return rows, omissions, nil
}

func hasStatus(status engine.Status) func(*record.Row) bool {
	return func(row *record.Row) bool { return row.Status == status }
}

func leftOut(rows []*record.Row, with string) string {
	const nameWidth, mostNamed = 120, 3
	names := make([]string, len(rows))
	for i, row := range rows {
		names[i] = reports.ShortenPath(strings.TrimSuffix(row.Target+"/"+exportedName(row), ":"), nameWidth)
	}
	noun := "row"
	if len(rows) > 1 {
		noun = "rows"
	}
	return fmt.Sprintf("left out %d %s with %s: %s", len(rows), noun, with, text.List(names, mostNamed))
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
		visible := r != utf8.RuneError && r != ' ' && unicode.IsPrint(r)
		if visible && !strings.ContainsRune(also, r) {
			out.WriteString(s[:size])
			s = s[size:]
			continue
		}
		fmt.Fprintf(&out, "%%%02X", s[0])
		s = s[1:]
	}
	return out.String()
}
