package verdict

import (
	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
)

// Occupancy is worked out from registers and LDS by a model, under the conditions of a launch. If two rows
// differ in the model or the launch, their waves can differ although the engine did the same. So before they are
// compared, the occupancy of one is worked out again from its stored figures, under the other's. Stored rows never change.

// noConditions marks figures that bench measured before its model took launches into account.
const noConditions = -1

// WithModel returns a row's figures, marked if they are of the earlier model. Imported figures are taken as they are.
func WithModel(run *record.Run, values engine.Values) engine.Values {
	if !run.Imported() && !values.Knows(engine.Conditions) {
		values.Set(engine.Conditions, noConditions)
	}
	return values
}

// UnderOneModel takes figures from [WithModel], and returns them with occupancies that can be compared.
// The launch of an edited function is part of the edit, so each side keeps its own, unless the base's was not known.
func UnderOneModel(target string, base, head engine.Values, edited bool) (_, _ engine.Values, changed bool) {
	ownLaunches := edited && !base.Marked(engine.OccupancyIsCeiling)
	baseConditions, inBase := base.Get(engine.Conditions)
	headConditions, inHead := head.Get(engine.Conditions)
	switch {
	case !inBase || !inHead || !base.Knows(engine.Occupancy) || !head.Knows(engine.Occupancy):
	case headConditions != noConditions && (baseConditions == noConditions || !ownLaunches && !sameLaunch(base, head)):
		base, changed = remodel(target, base, head)
	case headConditions == noConditions && baseConditions != noConditions:
		head, changed = remodel(target, head, base)
	}
	return base, head, changed
}

func sameLaunch(a, b engine.Values) bool {
	for _, m := range []engine.Metric{engine.Workgroup, engine.DynamicLDSBytes} {
		inA, _ := a.Get(m)
		inB, _ := b.Get(m)
		if inA != inB {
			return false
		}
	}
	return true
}

func remodel(target string, values, other engine.Values) (_ engine.Values, changed bool) {
	stored, _ := values.Get(engine.Occupancy)
	bare := values
	if conditions, _ := values.Get(engine.Conditions); conditions == noConditions {
		bare.Forget(engine.Conditions)
	}
	waves, known := bare.OccupancyUnder(target, other)
	if !known || waves == stored {
		return values, false
	}
	values.Set(engine.Occupancy, waves)
	return values, true
}

// underOneModel replaces a side of a compared function with a copy, if its occupancy has to be worked out again.
func (c *Comparison) underOneModel(p Pair, baseValues engine.Values) Pair {
	base, head, changed := UnderOneModel(p.Target(), baseValues, WithModel(&c.Head, p.Head.Values), p.Edited)
	if !changed {
		return p
	}
	c.Remodelled++
	baseRow, headRow := *p.Base, *p.Head
	baseWaves, _ := base.Get(engine.Occupancy)
	headWaves, _ := head.Get(engine.Occupancy)
	baseRow.Values.Set(engine.Occupancy, baseWaves)
	headRow.Values.Set(engine.Occupancy, headWaves)
	p.Base, p.Head = &baseRow, &headRow
	return p
}

// mayDifferInModel is a quick test that spares nearly every function the work above.
func mayDifferInModel(p Pair) bool {
	base, head := &p.Base.Values, &p.Head.Values
	return base.Knows(engine.Conditions) != head.Knows(engine.Conditions) ||
		base.Knows(engine.Conditions) && !sameLaunch(*base, *head)
}
