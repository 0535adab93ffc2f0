package main

import (
	"strings"
	"testing"

	"github.com/occubench/occubench/engine"
)

func TestTrendSuggestsReportedOccupancyOnlyWithoutAModel(t *testing.T) {
	for target, want := range map[string]bool{"gfx999": true, "gfx90a": false} {
		advice := whyNoValues(engine.Occupancy, target)
		if strings.Contains(advice, "--metric reported_occupancy") != want {
			t.Errorf("for %s, the advice is %q", target, advice)
		}
	}
}
