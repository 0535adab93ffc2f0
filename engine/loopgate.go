package engine

// LoopThreshold says how large a rise of a metric with a [LoopGate] must be to count as a
// regression: it must exceed both fields. docs/benchmarks.md#calibration says how the values were chosen.
type LoopThreshold struct {
	Relative float64 // as a fraction of the base: 0.25 is 25%. Any rise from zero exceeds it.
	Absolute int64   // in the metric's own unit
}

// LoopThreshold returns the metric's default threshold. It is zero for a metric without a [LoopGate].
func (m Metric) LoopThreshold() LoopThreshold {
	switch m {
	case LoopCopies:
		return LoopThreshold{Relative: 0.5, Absolute: 16}
	case LoopCycles:
		return LoopThreshold{Relative: 0.25, Absolute: 50}
	}
	return LoopThreshold{}
}
