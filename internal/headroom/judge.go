package headroom

import (
	"cmp"
	"context"
	"slices"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/reports"
	"github.com/occubench/occubench/targets"
)

// oneWave is a workgroup that never limits occupancy.
var oneWave = targets.Range{Min: 1, Max: 1}

// figure takes what is unknown for 0: llc has not spilled yet at depth sched.
func figure(v engine.Values, m engine.Metric) int {
	value, _ := v.Get(m)
	return int(value)
}

func outcomeOf(v engine.Values) engine.Outcome {
	return engine.Outcome{Waves: figure(v, engine.Occupancy), VGPRSpills: figure(v, engine.VGPRSpills), SGPRSpills: figure(v, engine.SGPRSpills)}
}

// compare is positive if a is the better: in occupancy, or else in spills.
func compare(a, b engine.Values) int {
	x, y := outcomeOf(a), outcomeOf(b)
	return cmp.Or(cmp.Compare(x.Waves, y.Waves), cmp.Compare(y.VGPRSpills, x.VGPRSpills), cmp.Compare(y.SGPRSpills, x.SGPRSpills))
}

// isNoWorse reports whether a would be no regression from b.
func isNoWorse(a, b engine.Values) bool {
	x, y := outcomeOf(a), outcomeOf(b)
	scratch, known := b.Get(engine.ScratchBytes)
	moreScratch := known && figure(a, engine.ScratchBytes) > int(scratch)
	return x.Waves >= y.Waves && x.VGPRSpills <= y.VGPRSpills && x.SGPRSpills <= y.SGPRSpills && !moreScratch
}

func isBetter(a, b engine.Values, depth engine.Depth) bool {
	// Before the allocator, a schedule that has fewer spills but more live registers has only put them off.
	putsOff := func(spills engine.Metric, files ...engine.Metric) bool {
		return depth == engine.Sched && figure(a, spills) < figure(b, spills) &&
			slices.ContainsFunc(files, func(file engine.Metric) bool { return figure(a, file) > figure(b, file) })
	}
	x, y := outcomeOf(a), outcomeOf(b)
	onlyWaves := x.VGPRSpills == y.VGPRSpills && x.SGPRSpills == y.SGPRSpills
	if onlyWaves && !a.PaysOver(b) {
		return false
	}
	return isNoWorse(a, b) && compare(a, b) > 0 && !putsOff(engine.VGPRSpills, engine.VGPRs, engine.AGPRs) && !putsOff(engine.SGPRSpills, engine.SGPRs)
}

// assess says whether a function can gain at all, and returns the mode that it runs in. In
// doubt, it can.
func (s *survey) assess(ctx context.Context, row record.Row) (f reports.FunctionHeadroom, mode targets.Target, err error) {
	f = reports.FunctionHeadroom{Row: row, Prospect: reports.Unsearched}
	mode, unknown := targets.Lookup(row.Target)
	now := outcomeOf(row.Values)
	_, counted := row.Values.Get(engine.VGPRs)
	switch {
	case row.Status != engine.OK:
		f.Prospect = reports.Unmeasured
		return f, mode, nil
	case now.Waves == 0 || unknown != nil:
		f.Prospect = reports.NoOccupancy
		return f, mode, nil
	case !counted:
		return f, mode, nil
	}
	m, known, err := s.modelOf(ctx, row)
	if err != nil {
		return f, mode, err
	}
	canGainWaves := false
	if known {
		mode, canGainWaves = m.Target, s.applyModel(&f, m)
	} else {
		mode, f.Limits = guessLimits(mode, row.Values)
		canGainWaves = len(f.Limits) > 0
	}
	_, vectorKnown := row.Values.Get(engine.VGPRSpills)
	_, scalarKnown := row.Values.Get(engine.SGPRSpills)
	spillsKnown := vectorKnown && scalarKnown || s.run.Depth == engine.Sched
	if !canGainWaves && spillsKnown && now.VGPRSpills+now.SGPRSpills == 0 {
		f.Prospect = reports.AtLimit
	}
	return f, mode, nil
}
