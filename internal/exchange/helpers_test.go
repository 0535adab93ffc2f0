package exchange

import (
	"bytes"
	"io"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/testenv/testrows"
	"github.com/occubench/occubench/reports"
)

type numbers = testrows.Numbers

var (
	okRow  = testrows.OK
	waves  = testrows.Waves
	badRow = testrows.Bad
	runOf  = testrows.Run
)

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
