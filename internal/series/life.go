package series

import (
	"slices"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/verdict"
)

// A regression opens wherever the judge finds one between a function's result and its last
// result on the same input, where an edit that is judged leaves the input the same. Any run can open one. To end one takes evidence:
//
//   - closed: a whole run measured the function on that input, and the judge finds no loss from the old value;
//   - input_changed: a whole run measured the function on another input;
//   - removed: a complete run lacks it.
//
// The last two describe the present only. If the function or its input comes back, so does the regression.
// Each loss is one of its own, so 8, 6, 4 waves is two regressions, and a return to 6 closes the second.

// Tracker works out the regressions of a line from the tracks of its functions.
type Tracker struct {
	*Timeline
	rules       verdict.Rules
	acceptances verdict.AcceptanceIndex
	lapses      map[int64]int64
}

// NewTracker takes the line's acceptances, oldest first. Its runs must have their standings by
// the time that regressions are asked for, and [Timeline.Place] must have placed the acceptances.
func NewTracker(t *Timeline, rules verdict.Rules, acceptances []verdict.Acceptance) *Tracker {
	return &Tracker{Timeline: t, rules: rules, acceptances: verdict.IndexAcceptances(acceptances), lapses: map[int64]int64{}}
}

// Lapses returns, for the acceptances of all that was tracked, the run in which each lapsed, or 0.
func (t *Tracker) Lapses() map[int64]int64 { return t.lapses }

func (t *Tracker) ignores(track *Track) bool { return t.rules.Ignores(t.Runs[0].Corpus, track.Key()) }

// life is a regression while it is being worked out.
type life struct {
	Regression
	version     int
	input       verdict.Input // as in a [verdict.Loss]
	editedSince bool          // its base
	before      engine.Values // of the function, in the base
}

// Regressions returns all that a function has had.
func (t *Tracker) Regressions(track *Track) []Regression {
	if len(track.Observations) < 2 || t.ignores(track) {
		return nil
	}
	all := t.settle(t.failures(track), track, verdict.Subject{FunctionKey: track.Key(), Metric: verdict.StatusMetric})
	rules := t.rules.For(track.Target)
	for _, m := range exactMetrics {
		if !rules.FunctionGate(m).Off {
			all = append(all, t.settle(t.losses(track, m, rules), track, verdict.Subject{FunctionKey: track.Key(), Metric: m.String()})...)
		}
	}
	return all
}

// end returns the position at which a track's observation gives way to the next.
func (t *Tracker) end(track *Track, observation int) int {
	if observation+1 < len(track.Observations) {
		return track.Observations[observation+1].Position
	}
	return len(t.Runs)
}

// witness returns the first run of some standing that bears out an observation, or nil.
func (t *Tracker) witness(track *Track, observation int, standing Standing) *record.Run {
	for position := track.Observations[observation].Position; position < t.end(track, observation); position++ {
		if t.Standings[position].Has(standing) && t.Runs[position].Measures(track.Target, track.File) {
			return &t.Runs[position]
		}
	}
	return nil
}

// lastRun returns the last run that bears out an observation.
func (t *Tracker) lastRun(track *Track, observation int) *record.Run {
	return &t.Runs[t.lastMeasuring(track, t.end(track, observation))]
}

func (t *Tracker) failures(track *Track) (lives []life) {
	worked := map[int]*record.Run{} // by version, while no failure of it is outstanding
	for i, step := range track.Transitions() {
		outstanding := slices.IndexFunc(lives, func(l life) bool { return l.version == step.Version && l.Ended == nil })
		switch {
		case step.Status == engine.OK && outstanding < 0:
			worked[step.Version] = t.lastRun(track, i)
		case step.Status == engine.OK:
			if witness := t.witness(track, i, Whole); witness != nil {
				lives[outstanding].end(RegressionClosed, witness)
				worked[step.Version] = t.lastRun(track, i)
			}
		case step.Present() && worked[step.Version] != nil && verdict.NewlyFails(*worked[step.Version], t.Runs[step.Position], engine.OK, step.Status):
			r := Regression{Base: worked[step.Version], Opened: &t.Runs[step.Position], Failure: step.Status, Reason: step.Reason}
			lives = append(lives, life{Regression: r, version: step.Version, input: step.lossInput()})
			delete(worked, step.Version)
		}
	}
	t.endOutdated(lives, track)
	return lives
}

// reference is the result that the next one on the same input is held against.
type reference struct {
	values      engine.Values
	run         *record.Run
	editedSince bool
}

// lossInput is the input of a loss that opens here. An acceptance made on one version of an edit holds for the next.
func (step *Transition) lossInput() verdict.Input {
	if step.Edited {
		return 0
	}
	return step.Input
}

func (t *Tracker) losses(track *Track, m engine.Metric, rules verdict.Rules) (lives []life) {
	references := map[int]reference{} // by version
	for i, step := range track.Transitions() {
		if step.Edited {
			noteEdit(step.Version, references, lives)
		}
		if !step.Values.Knows(m) {
			continue
		}
		witness := t.witness(track, i, Whole)
		earlier, _ := step.Earlier.Get(m)
		now, _ := step.Values.Get(m)
		for k := range lives {
			l := &lives[k]
			// A new model says nothing about an old loss, until the function itself changes.
			if l.Ended != nil || l.version != step.Version || step.Remodelled && now == earlier {
				continue
			}
			if now != earlier {
				l.Present = float64(now)
			}
			l.PresentBound = record.BoundOf(step.Values, m)
			before, after, _ := verdict.UnderOneModel(track.Target, l.before, step.After, l.editedSince)
			if witness != nil && !verdict.BecameABound(m, &before, &after) && rules.JudgeFunction(m, &before, &after) != verdict.Regression {
				l.end(RegressionClosed, witness)
			}
		}
		base, hasBase := references[step.Version]
		before, after, _ := verdict.UnderOneModel(track.Target, base.values, step.After, base.editedSince)
		lost := rules.JudgeFunction(m, &before, &after) == verdict.Regression
		if lost {
			from, _ := before.Get(m)
			to, _ := after.Get(m)
			r := Regression{Base: base.run, Opened: &t.Runs[step.Position], Before: float64(from), After: float64(to), Present: float64(to)}
			r.BeforeBound, r.AfterBound = record.BoundOf(before, m), record.BoundOf(after, m)
			r.PresentBound = r.AfterBound
			lives = append(lives, life{Regression: r, version: step.Version, input: step.lossInput(), editedSince: base.editedSince, before: base.values})
		}
		// A run that is not whole is no base, except that its loss must not open a second time.
		if witness != nil || lost || !hasBase {
			references[step.Version] = reference{values: step.After, run: t.lastRun(track, i)}
		}
	}
	t.endOutdated(lives, track)
	for k := range lives {
		if last := track.Last(); lives[k].Ended == nil && last.Status != engine.OK {
			lives[k].Failure, lives[k].Reason = last.reportedStatus(), last.Reason
		}
	}
	return lives
}

func noteEdit(version int, references map[int]reference, lives []life) {
	if r, found := references[version]; found {
		r.editedSince = true
		references[version] = r
	}
	for k := range lives {
		lives[k].editedSince = lives[k].editedSince || lives[k].version == version
	}
}

func (l *life) end(state RegressionState, run *record.Run) { l.State, l.Ended = state, run }

// endOutdated ends the regressions whose function or input has gone, and not come back.
func (t *Tracker) endOutdated(lives []life, track *Track) {
	for k := range lives {
		l := &lives[k]
		if l.Ended != nil {
			continue
		}
		for i, step := range track.Transitions() {
			switch {
			case step.Present() && step.Version == l.version:
				l.end("", nil)
			case l.Ended != nil:
			case !step.Present():
				l.end(RegressionRemoved, t.witness(track, i, Complete))
			case step.Status == engine.OK:
				l.end(RegressionInputChanged, t.witness(track, i, Whole))
			}
		}
	}
}

// settle applies acceptances to the regressions of one subject, which are in order, and says which are open.
// A shift has no track.
func (t *Tracker) settle(lives []life, track *Track, subject verdict.Subject) []Regression {
	for _, a := range t.acceptancesOf(track, subject) {
		a.Lapse = 0
		t.lapses[a.ID] = 0
		if track != nil && a.HeadRun.InSeries() {
			t.lapseOnRecovery(a, track)
		}
	}
	var standing []*verdict.Acceptance // of regressions that have not ended
	for k := range lives {
		l := &lives[k]
		atOpening := subject
		if track != nil {
			atOpening.FunctionKey = track.KeyAt(t.positions[l.Opened.ID])
		}
		t.accept(l, atOpening)
		if l.Acceptance != nil && l.Ended == nil {
			standing = append(standing, l.Acceptance)
		}
	}
	var list []Regression
	for _, l := range lives {
		r := l.Regression
		r.Target, r.File, r.Function, r.Metric = subject.Target, subject.File, subject.Name, subject.Metric
		switch {
		case r.Ended != nil:
		case r.Acceptance != nil && slices.ContainsFunc(standing, func(a *verdict.Acceptance) bool { return a.Allows(r.Present) }):
			r.State = RegressionAccepted
		default:
			r.State = RegressionOpen
		}
		list = append(list, r)
	}
	return list
}

// acceptancesOf includes those that were made before the function moved.
func (t *Tracker) acceptancesOf(track *Track, subject verdict.Subject) (list []*verdict.Acceptance) {
	if track == nil || len(t.acceptances) == 0 {
		return t.acceptances[subject]
	}
	for _, key := range track.keys() {
		list = append(list, t.acceptances[verdict.Subject{FunctionKey: key, Metric: subject.Metric}]...)
	}
	return list
}

// lapseOnRecovery looks at the function itself. A loss against a release has no regression in the line that could close.
func (t *Tracker) lapseOnRecovery(a *verdict.Acceptance, track *Track) {
	input := verdict.InputOf(a.InputHash)
	for i, o := range track.Observations {
		if o.Edited && placeAt(o.Position) > a.To {
			input = o.Input
		}
		if placeAt(o.Position) <= a.To || !o.Input.Same(input) || !a.IsUndoneBy(o.Status, o.Values, t.rules) {
			continue
		}
		if witness := t.witness(track, i, Whole); witness != nil {
			t.lapse(a, witness)
			return
		}
	}
}

func (t *Tracker) lapse(a *verdict.Acceptance, run *record.Run) {
	a.Lapse = placeAt(t.positions[run.ID])
	t.lapses[a.ID] = run.ID
}

// accept finds the acceptance of a regression, and lets it lapse if the regression has recovered.
func (t *Tracker) accept(l *life, subject verdict.Subject) {
	loss := verdict.Loss{
		Subject: subject, Input: l.input, Base: l.Base, Head: l.Opened, Span: t.Span(*l.Base, *l.Opened),
		Before: int64(l.Before), After: int64(l.After), Effect: l.After,
	}
	a := t.acceptances.Excuse(loss, t.rules).Acceptance
	l.Acceptance = a
	if a == nil || l.Ended == nil || l.State != RegressionClosed {
		return
	}
	ended := placeAt(t.positions[l.Ended.ID])
	if a.HeadRun.PR == 0 && ended <= a.To {
		l.Acceptance = nil // it was over before the accepted run, so it is not what was accepted
		return
	}
	if a.Lapse == 0 && a.Recovered(int64(l.Present), t.rules) {
		t.lapse(a, l.Ended)
	}
}
