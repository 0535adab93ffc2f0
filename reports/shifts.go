package reports

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/verdict"
	"github.com/occubench/occubench/reports/internal/stats"
)

const (
	// With fewer changed files, even all of them moving one way is not significant.
	fewestChangedFiles = 6
	significanceLevel  = 0.05
	smallestGatedShift = 0.005
	roundingError      = 1e-12
)

// shift is how one metric moved across the files of one target. Its effect and
// interval are fractions for a relative metric, and differences per function otherwise.
type shift struct {
	total
	files, changedFiles int
	effect              float64
	rankTested          bool // it is of a noisy metric, and had enough repeats

	judgement        judgement
	excuse, exceeded *verdict.Acceptance // of a worsening that is accepted, or larger than accepted

	// These are set only if it was tested.
	low, high float64
	rawP, p   float64 // before and after the correction for testing many shifts
}

func (s shift) tested() bool      { return s.changedFiles >= fewestChangedFiles || s.rankTested }
func (s shift) significant() bool { return s.tested() && s.p <= significanceLevel }

func (s shift) worsens() bool { return s.effect*float64(s.metric.Info().Direction) < 0 }

func (r Rules) corpusGate(m engine.Metric) Threshold {
	if t, ok := r.ShiftGates[m]; ok {
		return t
	}
	return Threshold{Off: m.Info().Gate != engine.ShiftGate, Amount: smallestGatedShift, Relative: true}
}

// reaches reports whether a shift is as large as a threshold. One in other units than
// the effect's is held against the totals.
func (s shift) reaches(t Threshold) bool {
	size, net := math.Abs(s.effect), max(float64(s.head-s.base)*math.Copysign(1, s.effect), 0)
	switch {
	case t.Relative == s.metric.Info().Relative:
	case t.Relative:
		size = net / float64(max(s.base, 1))
	default:
		size = net / float64(s.pairs)
	}
	return !t.Off && size >= t.Amount-roundingError
}

func (c *Comparison) judgeShift(s *shift) {
	switch {
	case !s.significant() || s.effect == 0 || !s.reaches(c.options.Rules.corpusGate(s.metric)):
		s.judgement = neither
	case !s.worsens():
		s.judgement = improvement
	default:
		s.judgement = regression
		if s.excuse, s.exceeded = c.shiftExcuse(*s); s.excuse != nil {
			s.judgement = acceptedLoss
		}
	}
}

func findShifts(tallies []*targetTally) []shift {
	var shifts []shift
	var rawPs, differences []float64
	for _, tally := range tallies {
		for i, t := range tally.totals {
			if t.pairs == 0 || t.metric.Info().Direction == engine.Neutral {
				continue
			}
			differences = fileDifferences(differences, tally.files, i)
			s := measureShift(t, differences)
			shifts = append(shifts, s)
			if s.tested() {
				rawPs = append(rawPs, s.rawP)
			}
		}
	}
	adjusted := stats.Holm(rawPs)
	for i := range shifts {
		if shifts[i].tested() {
			shifts[i].p, adjusted = adjusted[0], adjusted[1:]
		}
	}
	return shifts
}

func measureShift(t total, differences []float64) shift {
	s := shift{total: t, files: len(differences), effect: stat.Mean(differences, nil)}
	for _, d := range differences {
		if d != 0 {
			s.changedFiles++
		}
	}
	if s.tested() {
		s.rawP = stats.SignFlip(differences)
		s.low, s.high = stats.MeanInterval(differences)
	}
	if t.metric.Info().Relative {
		s.effect, s.low, s.high = math.Expm1(s.effect), math.Expm1(s.low), math.Expm1(s.high)
	}
	return s
}

// fileDifferences fills a buffer with each file's mean change. The functions of a file
// tend to move together, so counting them one by one would overstate the evidence.
func fileDifferences(differences []float64, files []evidence, metric int) []float64 {
	differences = slices.Grow(differences[:0], len(files))
	for i := range files {
		change := files[i].of(metric)
		if math.Abs(change.sum) < roundingError {
			change.sum = 0
		}
		if change.functions > 0 {
			differences = append(differences, change.sum/float64(change.functions))
		}
	}
	return differences
}

// difference is a log ratio for a relative metric. Zero has no ratio, and
// leaving it out would hide a rise from zero, so it counts as one.
func difference(m engine.Metric, base, head int64) float64 {
	if base == head || !m.Info().Relative {
		return float64(head - base)
	}
	return math.Log(float64(max(head, 1))) - math.Log(float64(max(base, 1)))
}
