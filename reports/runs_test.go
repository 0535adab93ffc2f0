package reports

import (
	"io"
	"strings"
	"testing"

	"github.com/occubench/occubench/internal/record"
)

func TestRunsShowTheirSource(t *testing.T) {
	commit := strings.Repeat("ab", 20)
	source := record.Source{Commit: commit, Parents: []string{"p1", "p2"}, Subject: "=Merge", Count: 12, Dirty: true, MergeBase: "m"}
	runs := []record.RunSummary{{Run: record.Run{ID: 2, Revision: commit, Source: source, State: record.Aborted, Unbuilt: true}}, {Run: record.Run{ID: 1}}}
	for format, parts := range map[Format][]string{
		Table: {"does not build", " abababababab (dirty)"},
		CSV:   {"," + commit + ",p1 p2,'=Merge,12,true,m,true\n", ",0,,,,,,,false\n"},
		JSON:  {`"commit_count": 12`, `"dirty": true`, `"merge_base": "m"`, `"unbuilt": true`, `"dirty": null`, `"parents": []`},
	} {
		wantText(t, render(t, func(w io.Writer) error { return WriteRuns(w, format, runs) }), parts...)
	}
}
