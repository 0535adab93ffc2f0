package reports

import (
	"io"
	"testing"

	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/testenv"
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

	render    = testenv.Render
	wantText  = testenv.WantText
	wantError = testenv.WantError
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

func report(t testing.TB, f Format, c *verdict.Comparison) string {
	t.Helper()
	return render(t, func(w io.Writer) error { return WriteReport(w, f, alone(c), false) })
}

func alone(c *verdict.Comparison) Report { return Report{Comparisons: []*verdict.Comparison{c}} }

func acceptAll(t testing.TB, base, head record.RunResults) verdict.Options {
	list := mustCompare(t, base, head).Outstanding()
	for i := range list {
		list[i].Reason, list[i].Author = "buys latency", "dev"
	}
	return verdict.Options{Accepted: list}
}
