package demo

import (
	"slices"
	"testing"

	"github.com/occubench/occubench/internal/record"
)

func TestASecondDemoAddsNoHistory(t *testing.T) {
	plan := Plan{Steps: []Step{{Old, "1", "a"}, {"", "2", "b"}, {New, "3", "c"}}}
	var stored []record.RunSummary
	for _, step := range plan.Pending(record.Run{Corpus: "sample"}, nil) {
		step.Run.State = record.Finished
		stored = append(stored, record.RunSummary{Run: step.Run})
	}
	stored[2].State = record.Interrupted
	var got []string
	for _, step := range plan.Pending(record.Run{Corpus: "sample"}, stored) {
		got = append(got, step.Command+" in "+step.Run.Series)
	}
	if want := []string{"a in ", "c in demo"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
