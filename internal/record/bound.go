package record

import "github.com/occubench/occubench/engine"

// Bound says that the true figure may lie on one side of the stated one. It is empty for a figure that is exact.
type Bound string

const (
	Ceiling Bound = "ceiling"
	Floor   Bound = "floor"
)

// BoundOf returns that of a function's figure.
func BoundOf(v engine.Values, m engine.Metric) Bound {
	bound, mark := PossibleBound(m)
	if bound == "" || !v.Marked(mark) || m == engine.VGPRs && !v.VGPRsAreCeiling() {
		return ""
	}
	return bound
}

// PossibleBound returns the bound that a metric has where a mark is set. It is empty for a metric that is always exact.
func PossibleBound(m engine.Metric) (bound Bound, mark engine.Metric) {
	switch m {
	case engine.Occupancy:
		return Ceiling, engine.OccupancyIsCeiling
	case engine.VGPRs:
		return Ceiling, engine.Conditions // of which the mark is a part
	case engine.ScratchBytes:
		return Floor, engine.DynamicStack
	}
	return "", 0
}

// Sign goes before the figure.
func (b Bound) Sign() string {
	switch b {
	case Ceiling:
		return "≤"
	case Floor:
		return "≥"
	}
	return ""
}
