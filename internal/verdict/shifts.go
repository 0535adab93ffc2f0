package verdict

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/stats"
)

// A shift is a change across a corpus that no single function would trip a gate with. The functions of
// one file tend to move together, so the unit is the file: each gets the mean change of its functions,
// and a sign-flip test says whether those changes lean one way by more than chance would have them.
// Holm's method then corrects for having tested every metric on every target. The interval is not corrected,
// so it can exclude zero for a shift that is not significant.
//
// The effect is the mean over all files, changed or not. So a large change in a few files can show in the
// totals without being a shift, and only a gate on single functions catches it.

const (
	// FewestChangedFiles is what a test takes. With fewer, even all of them moving one way is not significant.
	FewestChangedFiles = 6
	// SignificanceLevel is the largest p that counts.
	SignificanceLevel = 0.05
)

// Shift is how one metric moved across the files of one target. Its effect and
// interval are fractions for a relative metric, and differences per function otherwise.
type Shift struct {
	Total
	Files, ChangedFiles int
	Effect              float64
	Judgement           Judgement
	Excuse

	// These are set only if it was tested.
	Low, High float64
	RawP, P   float64 // before and after the correction for testing many shifts

	rankTested bool // it is of a noisy metric, and had enough repeats
}

// Tested reports whether there was enough to test.
func (s Shift) Tested() bool { return s.ChangedFiles >= FewestChangedFiles || s.rankTested }

// Significant reports whether the direction would likely hold on other code.
func (s Shift) Significant() bool { return s.Tested() && s.P <= SignificanceLevel }

// Worsens reports whether the effect is in the metric's bad direction.
func (s Shift) Worsens() bool { return gain(s.Metric, 0, s.Effect) < 0 }

// Counts reports whether it passed a gate.
func (s Shift) Counts() bool { return s.Judgement != Neither }

func (s Shift) subject() Subject {
	return Subject{record.FunctionKey{Target: s.Target}, s.Metric.String()}
}

// reaches reports whether a shift is as large as a threshold. One in other units than
// the effect's is held against the totals.
func (s Shift) reaches(t Threshold) bool {
	size := math.Abs(s.Effect)
	net := max(float64(s.Head-s.Base)*math.Copysign(1, s.Effect), 0)
	switch {
	case t.Relative == s.Metric.Info().Relative:
	case t.Relative:
		size = net / float64(max(s.Base, 1))
	default:
		size = net / float64(s.Pairs)
	}
	return !t.Off && size >= t.Amount-roundingError
}

// SmallestShift is the least effect that is a regression. It is 0 if the gate is in other units than the effect.
func (r Rules) SmallestShift(m engine.Metric) float64 {
	gate := r.ShiftGate(m)
	if gate.Relative != m.Info().Relative {
		return 0
	}
	return gate.Amount
}

// MayBeShift reports whether a rough mean difference over so many changed files is worth a test. The margin is
// for a mean that was taken over all files, where a comparison leaves out copies and files without a pair.
func (r Rules) MayBeShift(m engine.Metric, difference float64, changedFiles int) bool {
	const margin = 10
	worsening := -gain(m, 0, difference)
	return !r.ShiftGate(m).Off && changedFiles >= FewestChangedFiles && worsening > 0 && worsening*margin >= r.SmallestShift(m)
}

// ShiftRecovered reports whether the effect that is left of a shift is at most half of its gate.
func (r Rules) ShiftRecovered(m engine.Metric, left float64) bool {
	return -gain(m, 0, left) <= r.SmallestShift(m)/2
}

// ShiftsJudged lists the shifts with this judgement, those of timings last.
func (c *Comparison) ShiftsJudged(j Judgement) []Shift {
	shifts := slices.Clone(c.Shifts)
	for _, t := range c.Timings {
		shifts = append(shifts, t.Shift)
	}
	return slices.DeleteFunc(shifts, func(s Shift) bool { return s.Judgement != j })
}

func (c *Comparison) findShifts() {
	var differences []float64
	for _, tally := range c.Targets {
		for i, t := range tally.Totals {
			if t.Pairs > 0 && t.Metric.Info().Direction != engine.Neutral {
				differences = fileDifferences(differences, tally.files, i)
				c.Shifts = append(c.Shifts, measureShift(t, differences))
			}
		}
	}
	// Each further test raises the bar for the others. The figures of the code's
	// inside are many, so they are corrected among themselves unless they are gated.
	var resources, inside []*Shift
	for i := range c.Shifts {
		s := &c.Shifts[i]
		if s.Metric >= engine.Workgroup && c.Options.Rules.ShiftGate(s.Metric).Off {
			inside = append(inside, s)
		} else {
			resources = append(resources, s)
		}
	}
	c.judgeShifts(resources)
	c.judgeShifts(inside)
}

// judgeShifts corrects the p of shifts that were tested together, and judges each.
func (c *Comparison) judgeShifts(family []*Shift) {
	var tested []*Shift
	var rawPs []float64
	for _, s := range family {
		if s.Tested() {
			tested = append(tested, s)
			rawPs = append(rawPs, s.RawP)
		}
	}
	for i, p := range stats.Holm(rawPs) {
		tested[i].P = p
	}
	for _, s := range family {
		c.judgeShift(s)
	}
}

func (c *Comparison) judgeShift(s *Shift) {
	if !s.Significant() || s.Effect == 0 || !s.reaches(c.Options.Rules.ShiftGate(s.Metric)) {
		s.Judgement = Neither
		return
	}
	if !s.Worsens() {
		s.Judgement = Improvement
		return
	}
	s.Excuse = c.acceptances.Excuse(Loss{
		Subject: s.subject(), Base: &c.Base, Head: &c.Head, Span: c.Options.Span,
		Before: s.Base, After: s.Head, Effect: s.Effect, Pairs: s.Pairs,
	}, c.Options.Rules)
	s.Judgement = Regression
	if s.Acceptance != nil {
		s.Judgement = AcceptedLoss
	}
}

func measureShift(t Total, differences []float64) Shift {
	s := Shift{Total: t, Files: len(differences), Effect: AsEffect(t.Metric, stat.Mean(differences, nil))}
	for _, d := range differences {
		if d != 0 {
			s.ChangedFiles++
		}
	}
	if s.Tested() {
		s.RawP = stats.SignFlip(differences)
		low, high := stats.MeanInterval(differences)
		s.Low, s.High = AsEffect(t.Metric, low), AsEffect(t.Metric, high)
	}
	return s
}

// fileDifferences fills a buffer with each file's mean change.
func fileDifferences(differences []float64, files []fileChange, metric int) []float64 {
	differences = slices.Grow(differences[:0], len(files))
	for i := range files {
		if change := files[i].of(metric); change.functions > 0 {
			differences = append(differences, MeanDifference(change.sum, int(change.functions)))
		}
	}
	return differences
}

// MeanDifference is that of a file's functions. Changes that cancel give exactly 0, whatever rounding leaves.
func MeanDifference(sum float64, functions int) float64 {
	if math.Abs(sum) < roundingError {
		return 0
	}
	return sum / float64(functions)
}

// Difference is a log ratio for a relative metric. Zero has no ratio, and
// leaving it out would hide a rise from zero, so it counts as one.
func Difference(m engine.Metric, base, head int64) float64 {
	if base == head || !m.Info().Relative {
		return float64(head - base)
	}
	return math.Log(float64(max(head, 1))) - math.Log(float64(max(base, 1)))
}

// AsEffect turns a mean [Difference] into an effect.
func AsEffect(m engine.Metric, difference float64) float64 {
	if m.Info().Relative {
		return math.Expm1(difference)
	}
	return difference
}

// AsDifference undoes [AsEffect]. Differences add up, and effects do not.
func AsDifference(m engine.Metric, effect float64) float64 {
	if m.Info().Relative {
		return math.Log1p(effect)
	}
	return effect
}
