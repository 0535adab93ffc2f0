package github_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/occubench/occubench/internal/github"
)

func TestTheSummaryStaysUnderItsLimit(t *testing.T) {
	path := filepath.Join(t.TempDir(), "summary.md")
	for i, step := range []struct {
		render func(limit int) string
		fits   bool
	}{
		{func(int) string { return "first" }, true},
		{func(limit int) string { return strings.Repeat("y", limit+1) }, false},
		{func(limit int) string { return strings.Repeat("x", limit) }, true},
		{func(int) string { return "y" }, false},
	} {
		if err := github.AppendSummary(path, step.render); (err == nil) != step.fits {
			t.Fatalf("step %d: %v", i, err)
		}
	}
	got, err := os.ReadFile(path)
	if err != nil || len(got) != 1<<20-1 || strings.TrimRight(string(got), "x") != "first\n\n" {
		t.Errorf("%d bytes, starting %.20q: %v", len(got), got, err)
	}
}
