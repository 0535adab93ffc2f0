package verdict_test

import (
	"encoding/json"
	"io"
	"testing"

	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/testenv"
	"github.com/occubench/occubench/internal/testenv/testrows"
	"github.com/occubench/occubench/internal/verdict"
	"github.com/occubench/occubench/reports"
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

var formats = []reports.Format{reports.Table, reports.CSV, reports.JSON, reports.Markdown}

func mustCompare(t testing.TB, base, head record.RunResults) *verdict.Comparison {
	t.Helper()
	c, err := verdict.Compare(base, head, verdict.Options{MinCoverage: 0.9})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func report(t testing.TB, f reports.Format, c *verdict.Comparison) string {
	t.Helper()
	return render(t, func(w io.Writer) error { return reports.WriteReport(w, f, alone(c), false) })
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
	Totals []struct {
		Base, Head               int64
		Helped, Hurt, Gain, Loss *int
	}
	Shifts []struct {
		Effect      float64
		Significant bool
		TooFew      bool `json:"too_few"`
		P, Low      *float64
	}
	Timings []struct {
		Files      int
		Base, Head *int64
		P          *float64
	}
}

func parseReport(t testing.TB, c *verdict.Comparison) (r parsedReport) {
	t.Helper()
	if err := json.Unmarshal([]byte(report(t, reports.JSON, c)), &r); err != nil {
		t.Fatal(err)
	}
	return r
}

// whyNot is the reason that a comparison has no verdict, as a report gives it.
func whyNot(c *verdict.Comparison) error { return alone(c).Err() }

func alone(c *verdict.Comparison) reports.Report {
	return reports.Report{Comparisons: []*verdict.Comparison{c}}
}

func acceptAll(t testing.TB, base, head record.RunResults) verdict.Options {
	list := mustCompare(t, base, head).Outstanding()
	for i := range list {
		list[i].Reason, list[i].Author = "buys latency", "dev"
	}
	return verdict.Options{Accepted: list}
}
