package exchange

import (
	"bytes"
	"io"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/reports"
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

func runOf(rows ...record.Row) record.RunResults {
	return record.RunResults{Run: record.Run{State: record.Finished, Depth: engine.Full}, Rows: rows}
}

func render(t testing.TB, write func(io.Writer) error) string {
	t.Helper()
	var out bytes.Buffer
	if err := write(&out); err != nil {
		t.Fatal(err)
	}
	return out.String()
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

// show is what bench show prints as CSV.
func show(t testing.TB, run record.RunResults) string {
	t.Helper()
	return render(t, func(w io.Writer) error { return reports.WriteResults(w, reports.CSV, run) })
}

func utf16Of(t testing.TB, s string) string {
	t.Helper()
	encoded, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s)
	if err != nil {
		t.Fatal(err)
	}
	return encoded
}
