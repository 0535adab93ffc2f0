package reports

import (
	"slices"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/inputfile"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/series"
	"github.com/occubench/occubench/internal/verdict"
)

// Chronicle works out what happened in a line, from the tracks of its functions.
type Chronicle struct {
	runs        []record.Run
	positions   map[int64]int // by id
	rules       Rules
	acceptances map[acceptedSubject][]verdict.Acceptance
	knownLapses map[int64]int64
	lapses      map[int64]int64
}

// NewChronicle takes the runs of a line in order, and its acceptances with the
// run in which each is known to have lapsed.
func NewChronicle(runs []record.Run, rules Rules, acceptances []verdict.Acceptance, lapses map[int64]int64) *Chronicle {
	c := &Chronicle{
		runs: runs, positions: map[int64]int{}, rules: rules,
		acceptances: map[acceptedSubject][]verdict.Acceptance{}, knownLapses: lapses, lapses: map[int64]int64{},
	}
	for position, run := range runs {
		c.positions[run.ID] = position
	}
	for _, a := range acceptances {
		subject := acceptedSubject{a.Target, a.File, a.Function, a.Metric}
		c.acceptances[subject] = append(c.acceptances[subject], a)
	}
	return c
}

// Lapses returns, for the acceptances of all that was judged, the run in which each lapsed, or 0.
func (c *Chronicle) Lapses() map[int64]int64 { return c.lapses }

// Measures reports whether a run set out to measure a file on a target.
func Measures(run record.Run, target, file string) bool {
	return run.State == record.Finished && slices.Contains(run.Targets, target) &&
		(len(run.Include) == 0 || slices.ContainsFunc(run.Include, func(glob string) bool { return inputfile.Match(glob, file) }))
}

// lastMeasured returns the last run before a position that measured the function.
func (c *Chronicle) lastMeasured(t *series.Track, before int) *record.Run {
	position := before - 1
	for position > 0 && !Measures(c.runs[position], t.Target, t.File) {
		position--
	}
	return &c.runs[position]
}

func (c *Chronicle) ignores(t *series.Track) bool {
	return c.rules.ignores(c.runs[0].Corpus, t.Target, t.File, t.Name)
}

// Regressions returns all that a function has had. Each loss is one of its own, also while another is open.
func (c *Chronicle) Regressions(t *series.Track) []series.Regression {
	if len(t.Observations) < 2 || c.ignores(t) {
		return nil
	}
	all := c.failures(t)
	for _, m := range exactMetrics {
		if !c.rules.functionGate(m).Off {
			all = append(all, c.losses(t, m)...)
		}
	}
	return all
}

func (c *Chronicle) failures(t *series.Track) []series.Regression {
	var lives []series.Regression
	var worked *record.Run // nil once it has failed, or its input has changed
	for step := range t.Transitions() {
		run := &c.runs[step.Position]
		if step.Previous.Status == engine.OK {
			worked = c.lastMeasured(t, step.Position)
		}
		switch {
		case step.NewInput:
			endLives(lives, series.RegressionInputChanged, run)
			worked = nil
		case step.Status == engine.OK:
			endLives(lives, series.RegressionClosed, run)
		case step.Status.IsFailure() && worked != nil:
			lives = append(lives, series.Regression{Base: worked, Opened: run, Failure: step.Status, Reason: step.Reason})
			worked = nil
		}
	}
	c.endIfAbsent(lives, t)
	return c.settle(lives, acceptedSubject{t.Target, t.File, t.Name, verdict.StatusMetric})
}

func (c *Chronicle) losses(t *series.Track, m engine.Metric) []series.Regression {
	var lives []series.Regression
	var base *record.Run
	for step := range t.Transitions() {
		run := &c.runs[step.Position]
		if _, known := step.Previous.Values.Get(m); known {
			base = c.lastMeasured(t, step.Position)
		}
		before, wasKnown := step.Before.Get(m)
		now, known := step.Values.Get(m)
		if step.NewInput {
			endLives(lives, series.RegressionInputChanged, run)
			continue
		}
		if !wasKnown || !known {
			continue
		}
		for i := range lives {
			if r := &lives[i]; r.Ended == nil {
				if r.Present = float64(now); c.rules.judge(m, int64(r.Before), now) != regression {
					r.State, r.Ended = series.RegressionClosed, run
				}
			}
		}
		if c.rules.judge(m, before, now) == regression {
			lives = append(lives, series.Regression{Base: base, Opened: run, Before: float64(before), After: float64(now), Present: float64(now)})
		}
	}
	c.endIfAbsent(lives, t)
	for i := range lives {
		if last := &t.Observations[len(t.Observations)-1]; lives[i].Ended == nil && last.Status != engine.OK {
			lives[i].Failure, lives[i].Reason = last.Status, last.Reason
		}
	}
	return c.settle(lives, acceptedSubject{t.Target, t.File, t.Name, m.String()})
}

// endIfAbsent looks only at the present: a function that comes back brings its regressions with it.
func (c *Chronicle) endIfAbsent(lives []series.Regression, t *series.Track) {
	for i := len(t.Observations) - 1; i > 0 && !t.Observations[i].Present(); i-- {
		if t.Observations[i-1].Present() {
			endLives(lives, series.RegressionRemoved, &c.runs[t.Observations[i].Position])
		}
	}
}

func endLives(lives []series.Regression, state series.RegressionState, run *record.Run) {
	for i := range lives {
		if lives[i].Ended == nil {
			lives[i].State, lives[i].Ended = state, run
		}
	}
}
