package schedule

import (
	"testing"

	"github.com/occubench/occubench/engine/internal/assign"
	"github.com/occubench/occubench/engine/internal/pass/passtest"
)

func TestTranscripts(t *testing.T) {
	passtest.Run(t, passtest.Passes{"hints": FollowHints, "pressure": ForOccupancy, "agprs": assign.UseAGPRs, "latency": ForLatency})
}
