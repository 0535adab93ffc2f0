package reports

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
)

type numbers map[engine.Metric]int64

func okRow(file, name string, values numbers) record.Row {
	row := record.Row{Target: "gfx906", File: file, Function: engine.Function{Name: name, Status: engine.OK}}
	for m, n := range values {
		row.Values.Set(m, n)
	}
	return row
}

func waves(file, name string, n int64) record.Row {
	return okRow(file, name, numbers{engine.Occupancy: n})
}

func badRow(file, name string, status engine.Status) record.Row {
	return record.Row{Target: "gfx906", File: file, Function: engine.Function{Name: name, Status: status, Reason: "some reason"}}
}

func hashed(hash string, row record.Row) record.Row {
	row.InputHash = hash
	return row
}

func on(target string, row record.Row) record.Row {
	row.Target = target
	return row
}

func runOf(rows ...record.Row) record.RunResults {
	return record.RunResults{Run: record.Run{State: record.Finished, Depth: engine.Full}, Rows: rows}
}

// files makes n files of one function each.
func files(n int, values numbers) []record.Row {
	rows := make([]record.Row, n)
	for i := range rows {
		rows[i] = okRow(fmt.Sprintf("f%04d.ll", i), "k", values)
	}
	return rows
}

func mustCompare(t testing.TB, base, head record.RunResults) *Comparison {
	t.Helper()
	c, err := Compare(base, head, Options{MinCoverage: 0.9})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func render(t testing.TB, write func(io.Writer) error) string {
	t.Helper()
	var out bytes.Buffer
	if err := write(&out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func report(t testing.TB, f Format, c *Comparison) string {
	t.Helper()
	return render(t, func(w io.Writer) error { return WriteReport(w, f, c.alone(), false) })
}

// parsedReport is what a script sees of a comparison.
type parsedReport struct {
	Verdict, Error                               *string
	Accounting                                   map[string]int
	Warnings                                     []string
	Regressions, Improvements, Accepted, Ignored []struct {
		Function, Metric string
		Base, Head       json.RawMessage
	}
	Totals  []totalJSON
	Shifts  []shiftJSON
	Timings []timingJSON
}

func parseReport(t testing.TB, c *Comparison) (r parsedReport) {
	t.Helper()
	if err := json.Unmarshal([]byte(report(t, JSON, c)), &r); err != nil {
		t.Fatal(err)
	}
	return r
}

func wantError(t testing.TB, err error, parts ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error, want one with %q", parts)
	}
	wantText(t, err.Error(), parts...)
}

func wantText(t testing.TB, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%q is missing from:\n%s", part, got)
		}
	}
}
