package reports

import (
	"slices"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/series"
	"github.com/occubench/occubench/internal/verdict"
)

// settle names the regressions of one subject, applies its acceptances, and says which are still open.
func (c *Chronicle) settle(lives []series.Regression, subject acceptedSubject) []series.Regression {
	for i := range lives {
		r := &lives[i]
		r.Target, r.File, r.Function, r.Metric = subject.target, subject.file, subject.function, subject.metric
	}
	var standing []verdict.Acceptance // of regressions that have not ended
	for _, a := range c.acceptances[subject] {
		excused := c.excused(a, lives)
		lapse := c.lapseOf(a, excused)
		if c.lapses[a.ID] = 0; lapse < len(c.runs) {
			c.lapses[a.ID] = c.runs[lapse].ID
		}
		for _, r := range excused {
			if c.positions[r.Opened.ID] < lapse {
				if r.Acceptance = &a; r.Ended == nil {
					standing = append(standing, a)
				}
			}
		}
	}
	for i := range lives {
		r := &lives[i]
		switch {
		case r.Ended != nil:
		case r.Acceptance != nil && slices.ContainsFunc(standing, func(a verdict.Acceptance) bool { return allowsValue(a, r.Present) }):
			r.State = series.RegressionAccepted
		default:
			r.State = series.RegressionOpen
		}
	}
	return lives
}

// excused returns the losses that an acceptance is about, of some that are in order.
func (c *Chronicle) excused(a verdict.Acceptance, lives []series.Regression) (list []*series.Regression) {
	for i := range lives {
		if c.excuses(a, lives[i]) {
			list = append(list, &lives[i])
		}
	}
	// Shifts add up, and where the head is not in the line, nothing else says which one was meant.
	if _, inLine := c.positions[a.HeadRun]; a.IsShift() && !inLine {
		return list[:min(1, len(list))]
	}
	return list
}

// lapseOf returns the position at which what was accepted first recovered, or one past the last.
func (c *Chronicle) lapseOf(a verdict.Acceptance, excused []*series.Regression) int {
	known, hasLapsed := c.positions[c.knownLapses[a.ID]]
	lapse := len(c.runs)
	for _, r := range excused {
		hasLapsed = hasLapsed && c.positions[r.Opened.ID] > known
		if r.State == series.RegressionClosed {
			lapse = min(lapse, c.positions[r.Ended.ID])
		}
	}
	if hasLapsed { // on a loss whose runs have since been pruned
		return known
	}
	return lapse
}

// excuses reports whether an acceptance is about this loss, and not an earlier, later or larger one.
func (c *Chronicle) excuses(a verdict.Acceptance, r series.Regression) bool {
	opened := c.positions[r.Opened.ID]
	if base, inLine := c.positions[a.BaseRun]; inLine && opened <= base {
		return false
	}
	if a.IsShift() && !allowsShift(a, r.After) || !allowsValue(a, r.After) {
		return false
	}
	closed := r.State == series.RegressionClosed
	if head, inLine := c.positions[a.HeadRun]; inLine {
		return opened <= head && !(closed && c.positions[r.Ended.ID] <= head)
	}
	// It was accepted ahead of the series, as on a pull request.
	if _, inLine := c.positions[a.BaseRun]; !inLine && r.Opened.Date.Before(a.HeadDate) || closed && r.Ended.Date.Before(a.HeadDate) {
		return false
	}
	m, measured := engine.MetricNamed(a.Metric)
	return !measured || a.IsShift() || covers(a, m, *r.Base, int64(r.Before), int64(r.After))
}

// allowsValue reports whether a function's value is no worse than what was accepted.
// A failure or a shift has no such value.
func allowsValue(a verdict.Acceptance, value float64) bool {
	m, measured := engine.MetricNamed(a.Metric)
	return !measured || a.IsShift() || (value-float64(a.Head))*float64(m.Info().Direction) >= 0
}

func allowsShift(a verdict.Acceptance, effect float64) bool {
	m, _ := engine.MetricNamed(a.Metric)
	return (effect-a.Effect)*float64(m.Info().Direction) >= -roundingError
}
