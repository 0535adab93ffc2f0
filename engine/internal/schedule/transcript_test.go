package schedule

import (
	"errors"
	"testing"

	"github.com/occubench/occubench/engine/internal/assign"
	"github.com/occubench/occubench/engine/internal/pass"
	"github.com/occubench/occubench/engine/internal/pass/passtest"
)

func TestTranscripts(t *testing.T) {
	allStages := func(f *pass.Function) error { return errors.Join(FollowHints(f), ForOccupancy(f), ForLatency(f)) }
	passtest.Run(t, passtest.Passes{"schedule": allStages, "hints": FollowHints, "pressure": ForOccupancy, "agprs": assign.UseAGPRs, "latency": ForLatency})
}
