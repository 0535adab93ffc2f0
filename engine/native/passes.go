package native

import (
	"fmt"
	"slices"
	"strings"

	"github.com/occubench/occubench/engine/internal/assign"
	"github.com/occubench/occubench/engine/internal/pass"
	"github.com/occubench/occubench/engine/internal/remat"
	"github.com/occubench/occubench/engine/internal/schedule"
	"github.com/occubench/occubench/engine/internal/sink"
	"github.com/occubench/occubench/engine/internal/spill"
)

// DefaultPasses is what runs unless the user chooses.
const DefaultPasses = "schedule,remat,tiles,spill"

// passesBeforeLLC is the default where llc's register allocator follows. It knows the
// physical registers, and so spills less than our pass and it would together.
const passesBeforeLLC = "schedule,remat,tiles"

type step struct {
	pass string // the name that switches it on
	run  func(*pass.Function) error
}

// pipeline is every step, in the only order in which they run.
var pipeline = []step{
	{"sink", sink.Run},                  // first, while the code is in SSA form
	{"schedule", schedule.FollowHints},  // before other orders, which then keep within its groups
	{"schedule", schedule.ForOccupancy}, // before remat, which is needless where an order will do
	{"schedule", assign.UseFreeAGPRs},   // before remat, which is needless where AGPRs cost nothing
	{"remat", remat.Run},                // before spill, which it is there to avoid
	{"schedule", assign.UseAGPRs},       // for what remat could not fit into the VGPRs
	{"tiles", spill.Tiles},              // before latency, which hides that of its reloads too
	{"schedule", schedule.ForLatency},   // once occupancy is settled
	{"spill", spill.Run},                // late, since spill code pins what is around it
	{"schedule", assign.SteerSpills},    // for the spills that are left to llc
}

// selectSteps reads a list such as "schedule,remat", or "none".
func selectSteps(list string) ([]step, error) {
	names := strings.Split(strings.ToLower(strings.ReplaceAll(list, " ", "")), ",")
	if slices.Equal(names, []string{"none"}) {
		return nil, nil
	}
	for _, name := range names {
		if !slices.ContainsFunc(pipeline, func(s step) bool { return s.pass == name }) {
			return nil, fmt.Errorf("unknown pass %q; give some of sink, schedule, remat, tiles and spill, or none", name)
		}
	}
	return slices.DeleteFunc(slices.Clone(pipeline), func(s step) bool { return !slices.Contains(names, s.pass) }), nil
}
