package verdict

import (
	"math"
	"slices"
	"time"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
)

// An acceptance excuses one loss: of that function, on that input, from that value, and no larger.
// It must not become a standing licence, so it also has a place.
//
//   - In a series, the place is a span of runs. It is between the two runs that were accepted, or for
//     a pull request where it was merged. A loss elsewhere in the series is another loss, however alike.
//   - On a pull request, it is the later pushes to the same pull request.
//   - Anywhere else, it is the same base, or another run of the same build.
//
// Acceptances can add up. With 8→6 accepted on one night and 6→4 on a later one, a comparison
// across both nights is excused. With only 6→4 accepted, it is not.

// StatusMetric stands in for a metric's name where a function fails or is fixed.
const StatusMetric = "status"

// Subject is what a loss or an acceptance is about. A corpus-wide shift has no file or name.
type Subject struct {
	record.FunctionKey
	Metric string // a metric's name, or StatusMetric
}

// Acceptance records one regression as intended.
type Acceptance struct {
	ID        int64
	Target    string
	File      string // empty, like Function, for a corpus-wide shift
	Function  string
	InputHash string // empty when unknown
	Metric    string // a metric's name, or StatusMetric

	// Base and Head are the function's values, or the corpus's totals for a shift.
	// Both are 0 for a failure.
	Base, Head int64
	Effect     float64 // of a shift
	Pairs      int     // the functions in a shift's totals

	Reason, Author   string
	BaseRun, HeadRun *record.Run
	Created          time.Time
	LapsedRun        int64 // the run of the series in which the loss recovered, or 0

	// UndoneBy is the first later push to the same pull request in which the loss had recovered, or 0.
	UndoneBy int64

	Place // package series works it out
}

// IsShift reports whether it is about a whole corpus.
func (a Acceptance) IsShift() bool { return a.File == "" }

// Subject returns what it is about.
func (a Acceptance) Subject() Subject {
	return Subject{record.FunctionKey{Target: a.Target, File: a.File, Name: a.Function}, a.Metric}
}

// Span is a stretch of a series: after the place From, up to and including the place To.
// Places rise with the order of runs. The zero Span is empty.
type Span struct{ From, To int }

func (s Span) overlaps(other Span) bool { return max(s.From, other.From) < min(s.To, other.To) }

// Place is where in a series an accepted loss is expected. The zero Place is nowhere.
type Place struct {
	Span
	Lapse int // the place at which the loss recovered, or 0
	// Presumed is set for a pull request whose merge cannot be seen.
	// Then only the very figures that were accepted show that it was merged.
	Presumed bool
}

// Loss is a regression, before acceptances are considered.
type Loss struct {
	Subject
	Input      Input // 0 across an edit that is judged, where an acceptance of any input applies
	Base, Head *record.Run
	Span       Span // between Base and Head, if they have a series
	// Before and After are as Base and Head in an [Acceptance].
	Before, After int64
	Effect        float64
	Pairs         int
}

// Excuse says how a loss stands to what was accepted. At most one field is set.
type Excuse struct {
	Acceptance *Acceptance // that covers the loss
	Exceeded   *Acceptance // that would cover it, if it were smaller
}

// AcceptanceIndex lists the acceptances of each subject, the newest first.
type AcceptanceIndex map[Subject][]*Acceptance

// IndexAcceptances takes them oldest first.
func IndexAcceptances(list []Acceptance) AcceptanceIndex {
	index := make(AcceptanceIndex, len(list))
	for i := range slices.Backward(list) {
		subject := list[i].Subject()
		index[subject] = append(index[subject], &list[i])
	}
	return index
}

// Excuse is the one rule by which an acceptance applies, in a comparison and in history alike.
func (index AcceptanceIndex) Excuse(loss Loss, rules Rules) Excuse {
	var relevant []*Acceptance
	for _, a := range index[loss.Subject] {
		if a.BaseRun.ID == loss.Base.ID && a.HeadRun.ID == loss.Head.ID && a.isSameSize(loss) {
			return Excuse{Acceptance: a}
		}
		if a.bearsOn(loss) {
			relevant = append(relevant, a)
		}
	}
	m, _ := engine.MetricNamed(loss.Metric)
	switch {
	case len(relevant) == 0:
		return Excuse{}
	case loss.Metric == StatusMetric:
		return Excuse{Acceptance: relevant[0]}
	case loss.File == "":
		return excuseShift(relevant, m, loss.Effect)
	}
	return excuseValue(relevant, m, loss, rules)
}

// bearsOn reports whether a loss is on the acceptance's input, and in its place.
func (a *Acceptance) bearsOn(loss Loss) bool {
	if !InputOf(a.InputHash).Same(loss.Input) {
		return false
	}
	if a.UndoneBy != 0 && (loss.Head.PR == 0 || loss.Head.ID > a.UndoneBy) {
		return false
	}
	sameStart := a.Base == loss.Before && a.Pairs == loss.Pairs
	pr := a.HeadRun.PR
	switch {
	case pr != 0 && pr == loss.Head.PR:
		// The totals of a corpus move every night, so a shift is known by its effect alone.
		return sameStart || a.IsShift()
	case pr != 0 && loss.Head.PR != 0 && a.Presumed:
		return false
	case a.Span.overlaps(loss.Span):
		lapsed := a.Lapse != 0 && a.Lapse <= loss.Span.To
		return !lapsed && (!a.Presumed || a.isSameSize(loss))
	case pr != 0 || a.HeadRun.InSeries() || loss.Head.InSeries():
		return false
	}
	// A wrapper or an import has no build to compare. A base from before the accepted head cannot have recovered from it.
	sameBase := record.SameEngine(*a.BaseRun, *loss.Base) || loss.Base.ID < a.HeadRun.ID
	return sameStart && sameBase
}

func (a *Acceptance) isSameSize(loss Loss) bool {
	if a.IsShift() {
		const tolerance = 1e-9 // for sums that were taken in another order
		return math.Abs(a.Effect-loss.Effect) < tolerance
	}
	return a.Base == loss.Before && a.Head == loss.After
}

// excuseValue walks from the loss's first value towards its last, one accepted step at a time.
func excuseValue(relevant []*Acceptance, m engine.Metric, loss Loss, rules Rules) Excuse {
	var last *Acceptance
	reached := loss.Before
	for gain(m, float64(reached), float64(loss.After)) < 0 {
		i := slices.IndexFunc(relevant, func(a *Acceptance) bool {
			startsHere := rules.For(loss.Target).judge(m, reached, a.Base) != Regression
			return startsHere && gain(m, float64(reached), float64(a.Head)) < 0
		})
		if i < 0 {
			return Excuse{Exceeded: last}
		}
		last = relevant[i]
		reached = last.Head
	}
	return Excuse{Acceptance: last}
}

// excuseShift adds up the shifts that were accepted at different places of a series. Two that were
// accepted for one place, or on one pull request, are versions of the same shift, and the newer counts.
func excuseShift(relevant []*Acceptance, m engine.Metric, effect float64) Excuse {
	var allowed float64
	for i, a := range relevant {
		supersedes := func(newer *Acceptance) bool {
			sameSource := newer.HeadRun.PR == a.HeadRun.PR
			return sameSource && (a.HeadRun.PR != 0 || newer.Span == a.Span || newer.Span.overlaps(a.Span))
		}
		if !slices.ContainsFunc(relevant[:i], supersedes) {
			allowed += AsDifference(m, a.Effect)
		}
	}
	if gain(m, allowed, AsDifference(m, effect)) < -roundingError {
		return Excuse{Exceeded: relevant[0]}
	}
	return Excuse{Acceptance: relevant[0]}
}

// Allows reports whether a function's value is no worse than the accepted one.
// A failure or a shift has no such value.
func (a *Acceptance) Allows(value float64) bool {
	m, measured := engine.MetricNamed(a.Metric)
	return !measured || a.IsShift() || gain(m, float64(a.Head), value) >= 0
}

// IsUndoneBy reports whether a function's row shows that the accepted loss is gone.
func (a *Acceptance) IsUndoneBy(status engine.Status, values engine.Values, rules Rules) bool {
	m, measured := engine.MetricNamed(a.Metric)
	value, known := values.Get(m)
	return status == engine.OK && (!measured || known && a.Recovered(value, rules))
}

// Recovered reports whether a function's value is back at what it was before the accepted loss.
// A failure or a shift has no such value, and has recovered when its regression has.
func (a *Acceptance) Recovered(value int64, rules Rules) bool {
	m, measured := engine.MetricNamed(a.Metric)
	return !measured || a.IsShift() || rules.For(a.Target).judge(m, a.Base, value) != Regression
}

func (c *Comparison) excuseOfPair(p Pair, metric string, before, after int64) Excuse {
	subject := Subject{p.Key(), metric}
	if len(c.acceptances[subject]) == 0 && p.Moved() {
		subject.FunctionKey = p.Base.Key() // it may have been accepted before it moved
	}
	if len(c.acceptances[subject]) == 0 {
		return Excuse{}
	}
	loss := Loss{Subject: subject, Input: p.Input(), Before: before, After: after, Base: &c.Base, Head: &c.Head, Span: c.Options.Span}
	if p.Edited {
		loss.Input = 0
	}
	if earlier := c.Options.Earlier[p.Key()]; earlier != nil {
		loss.Span.From = earlier.Place
	}
	return c.acceptances.Excuse(loss, c.Options.Rules)
}

func (c *Comparison) excuseOf(p Pair, m engine.Metric) Excuse {
	base, head, _ := p.Values(m)
	return c.excuseOfPair(p, m.String(), base, head)
}

func (c *Comparison) excuseOfFailure(p Pair) *Acceptance {
	return c.excuseOfPair(p, StatusMetric, 0, 0).Acceptance
}
