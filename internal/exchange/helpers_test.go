package exchange

import (
	"io"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/testenv"
	"github.com/occubench/occubench/internal/testenv/testrows"
	"github.com/occubench/occubench/reports"
)

type numbers = testrows.Numbers

var (
	okRow  = testrows.OK
	waves  = testrows.Waves
	badRow = testrows.Bad
	runOf  = testrows.Run

	render    = testenv.Render
	wantText  = testenv.WantText
	wantError = testenv.WantError
)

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
