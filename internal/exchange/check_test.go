package exchange

import (
	"io"
	"reflect"
	"strings"
	"testing"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/reports"
)

func TestReadCheck(t *testing.T) {
	want := record.CheckResult{
		Checked:    9,
		Shortfalls: []string{"too few"},
		Violations: []record.Violation{{Rule: "r", Target: "gfx906", File: "a.ll", Function: "f", Detail: "d", Reproducer: "out/f"}},
		Rules:      []record.RuleTally{{Rule: "r", Passed: 1, Violated: 2, InBase: 3, Unchecked: 4}},
	}
	checked := want
	checked.Base = engine.Identity{Command: "llc"}
	printed := render(t, func(w io.Writer) error { return reports.WriteCheck(w, reports.JSON, checked) })
	for _, content := range []string{printed, "\ufeff" + printed, utf16Of(t, printed)} {
		got, err := ReadCheck(strings.NewReader(content), "c.json")
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %v", got, err)
		}
	}
	for content, want := range map[string]string{
		printed[:len(printed)/2]: "c.json: not the JSON of bench check",
		"{}":                     "lacks violations or rules",
		printed + printed:        "a file holds one check",
	} {
		_, err := ReadCheck(strings.NewReader(content), "c.json")
		wantError(t, err, want)
	}
}
