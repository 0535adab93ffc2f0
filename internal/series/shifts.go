package series

import (
	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/verdict"
)

// A corpus-wide shift takes a comparison of two whole runs, which costs too much to make for every run.
// So each point keeps its drift: the sum of the mean changes of the files that the run changed. A run is
// compared in full only if its drift may be a shift. Later drifts then say how much of the shift is left.

// Advance returns a target's points, one for each exact metric, after the run at a position.
// It takes those before the run, if any, and the tracks of each file that the run changed.
// It also reports whether the run may have shifted the corpus, which [Tracker.MarkShifts] settles.
func (t *Tracker) Advance(previous []Point, target string, position int, files [][]*Track) (points []Point, suspect bool) {
	tallies := make([]pointTally, len(exactMetrics))
	drifts := make([]driftTally, len(exactMetrics))
	for i, m := range exactMetrics {
		last := firstPoint(target, m)
		if previous != nil {
			last = previous[i]
		}
		tallies[i] = tallyAfter(last, position)
		drifts[i] = driftTally{metric: m, files: last.Files, byInput: map[verdict.Input]int{}}
	}
	var judged []Transition
	for _, file := range files {
		judged = judged[:0]
		for _, track := range file {
			step := stepAt(track, position)
			ignored := t.ignores(track)
			for i := range tallies {
				tallies[i].count(&step)
				if !ignored {
					tallies[i].follow(&step)
				}
			}
			if !ignored {
				judged = append(judged, step)
			}
		}
		for i := range drifts {
			drifts[i].addFile(judged)
		}
	}
	for i, d := range drifts {
		drift, changedFiles := d.sum()
		p := tallies[i].point()
		p.Files, p.Drift = d.files, drift
		points = append(points, p)

		files := p.Files - d.unpaired
		if len(t.Runs[position].Include) > 0 {
			files = changedFiles // it is not known how many the run has, but no fewer than these
		}
		suspect = suspect || t.rules.MayBeShift(p.Metric, drift/float64(max(1, files)), changedFiles)
	}
	return points, suspect
}

// stepAt returns what the run at a position, which is the latest, did to a track. That may be nothing.
func stepAt(track *Track, position int) (last Transition) {
	for _, step := range track.Transitions() {
		last = *step
	}
	if last.Position != position {
		last.Previous = last.Observation
		last.Values = track.Last().Values
		last.Before, last.Earlier = last.After, last.After
	}
	return last
}

// driftTally gathers the mean change of each file in one run. Copies of an input count once.
type driftTally struct {
	metric          engine.Metric
	files, unpaired int
	inputs          []inputDrift
	byInput         map[verdict.Input]int
}

type inputDrift struct {
	sum   float64
	pairs int
}

func (d *driftTally) addFile(steps []Transition) {
	var drift inputDrift
	var wasMeasured, measured bool
	var input verdict.Input
	for i := range steps {
		step := &steps[i]
		_, was := step.Previous.Values.Get(d.metric)
		now, known := step.Values.Get(d.metric)
		wasMeasured = wasMeasured || was
		measured = measured || known
		if before, paired := step.Earlier.Get(d.metric); known && paired {
			drift.sum += verdict.Difference(d.metric, before, now)
			drift.pairs++
			input = step.Input
		}
	}
	d.files += oneIf(measured) - oneIf(wasMeasured)
	d.unpaired += oneIf(measured && (!wasMeasured || drift.pairs == 0))
	if drift.pairs == 0 {
		return
	}
	if i, seen := d.byInput[input]; seen && input != 0 {
		d.inputs[i].sum += drift.sum
		d.inputs[i].pairs += drift.pairs
		return
	}
	d.byInput[input] = len(d.inputs)
	d.inputs = append(d.inputs, drift)
}

func (d *driftTally) sum() (sum float64, changedFiles int) {
	for _, input := range d.inputs {
		mean := verdict.MeanDifference(input.sum, input.pairs)
		sum += mean
		changedFiles += oneIf(mean != 0)
	}
	return sum, changedFiles
}

// MarkShifts notes in the points of one run and target which of a comparison's shifts are regressions.
func (t *Tracker) MarkShifts(points []Point, c *verdict.Comparison) {
	for _, s := range c.ShiftsJudged(verdict.Regression) {
		for i := range points {
			if p := &points[i]; p.Target == s.Target && p.Metric == s.Metric {
				p.Shift, p.ShiftBase = s.Effect, t.positions[c.Base.ID]
			}
		}
	}
}

// ShiftRegressions returns those in all the points of one target and metric.
func (t *Tracker) ShiftRegressions(points []Point) []Regression {
	if len(points) == 0 {
		return nil
	}
	var lives []life
	for i, p := range points {
		if p.Shift != 0 {
			lives = append(lives, t.followShift(points, i))
		}
	}
	return t.settle(lives, nil, verdict.Subject{FunctionKey: record.FunctionKey{Target: points[0].Target}, Metric: points[0].Metric.String()})
}

func (t *Tracker) followShift(points []Point, opened int) life {
	p := points[opened]
	l := life{Regression: Regression{Base: &t.Runs[p.ShiftBase], Opened: &t.Runs[p.Position], After: p.Shift, Present: p.Shift}}
	var drift float64
	for i := opened; i >= 0 && points[i].Position > p.ShiftBase; i-- {
		drift += points[i].Drift
	}
	// Later drift is put on the comparison's scale, so that a revert leaves nothing.
	left := verdict.AsDifference(p.Metric, p.Shift)
	scale := 1 / float64(max(1, p.Files))
	if drift*left > 0 {
		scale = left / drift
	}
	for _, later := range points[opened+1:] {
		left += later.Drift * scale
		l.Present = roundOff(verdict.AsEffect(p.Metric, left))
		if t.Standings[later.Position].Has(Whole) && t.rules.ShiftRecovered(p.Metric, l.Present) {
			l.end(RegressionClosed, &t.Runs[later.Position])
			break
		}
	}
	return l
}
