package series

import (
	"github.com/occubench/occubench/engine"
)

// A run is broken on a target if most of the target's functions fail in it. The mean of the few that are left
// would look like any other night's, so a trend has no point there.
//
// Some corpora never compile for the most part on some processor, and the rest of them still has a trend.
// So a broken run must also have under half as many working functions as the target's best run.

// Health counts the functions of a target in one run, apart from those that are ignored.
type Health struct{ Working, Failing int }

// Broken takes the most functions that have worked in any run of the line on the same target.
func (h Health) Broken(mostWorking int) bool {
	return h.Failing > h.Working && 2*h.Working < mostWorking
}

// follow takes in what a run did to one function.
func (h *Health) follow(step *Transition) {
	h.Working += oneIf(step.Status == engine.OK) - oneIf(step.Previous.Status == engine.OK)
	h.Failing += oneIf(step.Status.IsFailure()) - oneIf(step.Previous.Status.IsFailure())
}
