package reports

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/testenv/testrows"
	"github.com/occubench/occubench/internal/verdict"
)

type numbers = testrows.Numbers

var (
	okRow  = testrows.OK
	waves  = testrows.Waves
	badRow = testrows.Bad
	hashed = testrows.Hashed
	on     = testrows.On
	runOf  = testrows.Run
	files  = testrows.Files
)

type rows = []record.Row

func mustCompare(t testing.TB, base, head record.RunResults) *verdict.Comparison {
	t.Helper()
	c, err := verdict.Compare(base, head, verdict.Options{MinCoverage: 0.9})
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

func report(t testing.TB, f Format, c *verdict.Comparison) string {
	t.Helper()
	return render(t, func(w io.Writer) error { return WriteReport(w, f, alone(c), false) })
}

func wantText(t testing.TB, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%q is missing from:\n%s", part, got)
		}
	}
}

func alone(c *verdict.Comparison) Report { return Report{Comparisons: []*verdict.Comparison{c}} }

func wantError(t testing.TB, err error, part string) {
	t.Helper()
	wantText(t, fmt.Sprint(err), part)
}

func acceptAll(t testing.TB, base, head record.RunResults) verdict.Options {
	list := mustCompare(t, base, head).Outstanding()
	for i := range list {
		list[i].Reason, list[i].Author = "buys latency", "dev"
	}
	return verdict.Options{Accepted: list}
}
