package reports

import (
	"math"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/series"
)

// shiftMargin is how far below its gate a drift may be and still get a full comparison. The
// drift is averaged over all files, where a comparison leaves out copies and files without a pair.
const shiftMargin = 10

// Advance returns a target's points, one for each exact metric, after the run at a position.
// It takes those before the run, if any, and the tracks of each file that the run changed.
// It also reports whether the run may have shifted the corpus, which [Chronicle.Shifts] decides.
func (c *Chronicle) Advance(previous []series.Point, target string, position int, files [][]*series.Track) (points []series.Point, suspect bool) {
	tallies := make([]pointTally, len(exactMetrics))
	drifts := make([]driftTally, len(exactMetrics))
	for i, m := range exactMetrics {
		last := firstPoint(target, m)
		if previous != nil {
			last = previous[i]
		}
		tallies[i] = tallyAfter(last, position)
		drifts[i] = driftTally{metric: m, files: last.Files, byInput: map[int64]int{}}
	}
	var judged []series.Transition
	for _, file := range files {
		judged = judged[:0]
		for _, t := range file {
			step := stepAt(t, position)
			for i := range tallies {
				tallies[i].count(&step)
			}
			if !c.ignores(t) {
				judged = append(judged, step)
			}
		}
		for i := range drifts {
			drifts[i].addFile(judged)
		}
	}
	for i, d := range drifts {
		p := tallies[i].point()
		var changed int
		p.Files = d.files
		p.Drift, changed = d.sum()
		points = append(points, p)

		least, gated := c.smallestShift(p.Metric)
		worsening := -p.Drift * float64(p.Metric.Info().Direction) / float64(max(1, p.Files-d.unpaired))
		partial := len(c.runs[position].Include) > 0
		suspect = suspect || gated && changed >= fewestChangedFiles && worsening > 0 && (partial || worsening*shiftMargin >= least)
	}
	return points, suspect
}

// stepAt returns what the run at a position, which is the latest, did to a track. That may be nothing.
func stepAt(t *series.Track, position int) (last series.Transition) {
	for step := range t.Transitions() {
		last = *step
	}
	if last.Position != position {
		last.Previous, last.Before, last.NewInput = last.Observation, last.After, false
	}
	return last
}

// smallestShift is the least effect that is a regression, or 0 if its gate is in other units.
func (c *Chronicle) smallestShift(m engine.Metric) (effect float64, gated bool) {
	gate := c.rules.corpusGate(m)
	if gate.Relative != m.Info().Relative {
		return 0, !gate.Off
	}
	return gate.Amount, !gate.Off
}

// driftTally gathers the mean change of each file in one run. Copies of an input count once.
type driftTally struct {
	metric          engine.Metric
	files, unpaired int
	inputs          []inputDrift
	byInput         map[int64]int
}

type inputDrift struct {
	sum   float64
	pairs int
}

func (d *driftTally) addFile(steps []series.Transition) {
	var drift inputDrift
	var wasMeasured, measured bool
	var input int64
	for i := range steps {
		step := &steps[i]
		_, was := step.Previous.Values.Get(d.metric)
		now, known := step.Values.Get(d.metric)
		wasMeasured, measured = wasMeasured || was, measured || known
		if before, carried := step.Before.Get(d.metric); known && carried && !step.NewInput {
			drift, input = inputDrift{drift.sum + difference(d.metric, before, now), drift.pairs + 1}, step.Input
		}
	}
	d.files += oneIf(measured) - oneIf(wasMeasured)
	d.unpaired += oneIf(measured && (!wasMeasured || drift.pairs == 0))
	if drift.pairs == 0 {
		return
	}
	if i, seen := d.byInput[input]; seen && input != 0 {
		d.inputs[i] = inputDrift{d.inputs[i].sum + drift.sum, d.inputs[i].pairs + drift.pairs}
		return
	}
	d.byInput[input] = len(d.inputs)
	d.inputs = append(d.inputs, drift)
}

func (d *driftTally) sum() (sum float64, changed int) {
	for _, input := range d.inputs {
		if math.Abs(input.sum) >= roundingError {
			sum += input.sum / float64(input.pairs)
			changed++
		}
	}
	return sum, changed
}

// Shifts compares two whole runs, and returns a point for each shift that is a regression.
// Only its target, metric and shift are set.
func (c *Chronicle) Shifts(base, head record.RunResults) (points []series.Point, err error) {
	comparison, err := Compare(base, head, Options{Rules: c.rules})
	if err != nil {
		return nil, err
	}
	for _, s := range comparison.shiftsJudged(regression) {
		points = append(points, series.Point{Target: s.target, Metric: s.metric, Shift: s.effect, ShiftBase: c.positions[base.ID]})
	}
	return points, nil
}

// ShiftRegressions returns those in all the points of one target and metric.
// A shift has recovered once less than half of the gate is left of it.
func (c *Chronicle) ShiftRegressions(points []series.Point) []series.Regression {
	if len(points) == 0 {
		return nil
	}
	m := points[0].Metric
	least, _ := c.smallestShift(m)
	toEffect, fromEffect := math.Expm1, math.Log1p
	if !m.Info().Relative {
		toEffect = func(x float64) float64 { return x }
		fromEffect = toEffect
	}
	var lives []series.Regression
	for i, p := range points {
		if p.Shift == 0 {
			continue
		}
		r := series.Regression{Base: &c.runs[p.ShiftBase], Opened: &c.runs[p.Position], After: p.Shift, Present: p.Shift}
		var drift float64
		for j := i; j >= 0 && points[j].Position > p.ShiftBase; j-- {
			drift += points[j].Drift
		}
		// Later drift is put on the comparison's scale, so that a revert leaves nothing.
		left, scale := fromEffect(p.Shift), 1/float64(max(1, p.Files))
		if drift*left > 0 {
			scale = left / drift
		}
		for _, later := range points[i+1:] {
			left += later.Drift * scale
			if r.Present = roundOff(toEffect(left)); -r.Present*float64(m.Info().Direction) <= least/2 {
				r.State, r.Ended = series.RegressionClosed, &c.runs[later.Position]
				break
			}
		}
		lives = append(lives, r)
	}
	return c.settle(lives, acceptedSubject{target: points[0].Target, metric: m.String()})
}
