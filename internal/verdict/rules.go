package verdict

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/targets"
)

// Rules says what counts as a regression. The zero Rules are the defaults.
type Rules struct {
	// FunctionGates and ShiftGates replace the defaults of the metrics that they name.
	FunctionGates map[engine.Metric]Threshold `json:",omitempty"` // the worsening that one function is allowed
	ShiftGates    map[engine.Metric]Threshold `json:",omitempty"` // the smallest significant shift that counts
	Ignore        []Ignore                    `json:",omitempty"`
	Vary          record.Vary                 `json:",omitempty"` // see [Options.WhatVaries]

	byReported bool // see [Rules.For]
}

// For returns the rules as they hold on one target. For a processor that bench has no model
// of, the gate on occupancy goes to the occupancy that the engine reports.
func (r Rules) For(target string) Rules {
	r.byReported = !HasModel(target)
	return r
}

// HasModel reports whether bench can work out occupancy on a target.
func HasModel(target string) bool {
	_, err := targets.Lookup(target)
	return err == nil
}

// Threshold is a size of change.
type Threshold struct {
	Off      bool // no change is large enough
	Amount   float64
	Relative bool // Amount is a fraction of the base's value
}

// Judgement is what a change means for the verdict.
type Judgement string

const (
	Regression  Judgement = "regression"
	Improvement Judgement = "improvement"
	Neither     Judgement = "neither"
	// These would be regressions.
	AcceptedLoss Judgement = "accepted"
	IgnoredLoss  Judgement = "ignored"
)

const (
	smallestGatedShift = 0.005
	roundingError      = 1e-12
)

// FunctionGate is the worsening of a metric that one function is allowed.
func (r Rules) FunctionGate(m engine.Metric) Threshold {
	if m == engine.ReportedOccupancy && r.byReported {
		m = engine.Occupancy
	}
	if t, ok := r.FunctionGates[m]; ok {
		return t
	}
	if m.Info().Gate == engine.LoopGate {
		return Threshold{Amount: m.LoopThreshold().Relative, Relative: true}
	}
	return Threshold{Off: m.Info().Gate != engine.FunctionGate}
}

// ShiftGate is the smallest significant shift of a metric that counts.
func (r Rules) ShiftGate(m engine.Metric) Threshold {
	if t, ok := r.ShiftGates[m]; ok {
		return t
	}
	return Threshold{Off: m.Info().Gate != engine.ShiftGate, Amount: smallestGatedShift, Relative: true}
}

// Gates reports whether a metric can decide the verdict.
func (r Rules) Gates(m engine.Metric) bool { return !r.FunctionGate(m).Off || !r.ShiftGate(m).Off }

// JudgeFunction says what one function's change of a metric means. A loop may grow to
// buy a wave, so a change in it counts only if the waves did not go the other way.
func (r Rules) JudgeFunction(m engine.Metric, base, head *engine.Values) Judgement {
	before, inBase := base.Get(m)
	after, inHead := head.Get(m)
	if !inBase || !inHead {
		return Neither
	}
	j := r.judge(m, before, after)
	if m == engine.VGPRs {
		if best, worst := r.judgeVGPRs(base, head); best != worst {
			return Neither
		}
	}
	if j == Improvement && BecameABound(m, base, head) {
		return Neither
	}
	if m.Info().Gate != engine.LoopGate {
		return j
	}
	if waves := wavesGained(base, head); j == Regression && waves > 0 || j == Improvement && waves < 0 {
		return Neither
	}
	return j
}

// BecameABound reports whether a figure was exact, and is now only the best that it can be. That shows a loss, but rules out none.
func BecameABound(m engine.Metric, base, head *engine.Values) bool {
	bound, mark := record.PossibleBound(m)
	return bound != "" && m != engine.VGPRs && head.Marked(mark) && base.Knows(mark) && !base.Marked(mark)
}

// wavesGained is 0 for a function without an occupancy.
func wavesGained(base, head *engine.Values) int64 {
	for _, m := range []engine.Metric{engine.Occupancy, engine.ReportedOccupancy} {
		before, inBase := base.Get(m)
		after, inHead := head.Get(m)
		if inBase && inHead {
			return after - before
		}
	}
	return 0
}

// judge holds two values of a metric against its gate.
func (r Rules) judge(m engine.Metric, base, head int64) Judgement {
	gate := r.FunctionGate(m)
	allowed := gate.Amount
	if gate.Relative {
		allowed *= float64(base)
	}
	if _, configured := r.FunctionGates[m]; !configured {
		allowed = max(allowed, float64(m.LoopThreshold().Absolute))
	}
	switch gained := gain(m, float64(base), float64(head)); {
	case gate.Off || math.Abs(gained) <= allowed+roundingError:
		return Neither
	case gained < 0:
		return Regression
	}
	return Improvement
}

// gain is positive if a metric is better after a change than before it.
func gain(m engine.Metric, before, after float64) float64 {
	if m == engine.ReportedOccupancy {
		m = engine.Occupancy // where it is judged at all
	}
	return (after - before) * float64(m.Info().Direction)
}

// checkGates refuses a gate that could never trip.
func (r Rules) checkGates() error {
	for _, gates := range []map[engine.Metric]Threshold{r.FunctionGates, r.ShiftGates} {
		for _, m := range slices.Sorted(maps.Keys(gates)) {
			switch t := gates[m]; {
			case t.Off:
			case m.Info().Direction == engine.Neutral:
				return fmt.Errorf("%s cannot be gated, since neither direction is better", m)
			case !(t.Amount >= 0):
				return fmt.Errorf("the threshold for %s must be 0 or more, not %g", m, t.Amount)
			}
		}
	}
	for _, m := range noisyMetrics {
		if !r.FunctionGate(m).Off {
			return fmt.Errorf("%s is noisy and measured per file, so it can be gated only as a corpus-wide shift", m)
		}
	}
	return nil
}
