package reports

import (
	"slices"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/verdict"
	"github.com/occubench/occubench/reports/internal/text"
)

// covers reports whether an acceptance of one function's metric still excuses its change
// from base to head, where base is the value in baseRun.
func covers(a verdict.Acceptance, m engine.Metric, baseRun record.Run, base, head int64) bool {
	direction := int64(m.Info().Direction)
	// A base that is newer than the accepted run, and better, has recovered. To fall again is a new loss.
	recovered := followsAcceptance(baseRun, a) && (base-a.Head)*direction > 0
	return !recovered && (head-a.Head)*direction >= 0
}

// followsAcceptance reports whether a base comes after the accepted run in its series.
func followsAcceptance(base record.Run, a verdict.Acceptance) bool {
	later := base.Date.After(a.HeadDate) || base.Date.Equal(a.HeadDate) && base.ID > a.HeadRun
	// Outside a series, as in a second diff, the same build is the same base however late it is measured.
	sameBuild := base.Series == "" && !base.Engine.Opaque && a.BaseFingerprint != "" && base.Engine.Fingerprint == a.BaseFingerprint
	return a.PR == 0 && base.ID != a.BaseRun && !sameBuild && later
}

// acceptedSubject is what an acceptance is about. A shift has no file or function.
type acceptedSubject struct{ target, file, function, metric string }

// acceptanceIndex lists the acceptances of each subject, the last given first.
type acceptanceIndex map[acceptedSubject][]*verdict.Acceptance

func indexAcceptances(list []verdict.Acceptance) acceptanceIndex {
	index := make(acceptanceIndex, len(list))
	for i := len(list) - 1; i >= 0; i-- {
		a := &list[i]
		key := acceptedSubject{a.Target, a.File, a.Function, a.Metric}
		index[key] = append(index[key], a)
	}
	return index
}

func (index acceptanceIndex) find(key acceptedSubject, holds func(verdict.Acceptance) bool) *verdict.Acceptance {
	for _, a := range index[key] {
		if holds(*a) {
			return a
		}
	}
	return nil
}

func (p pair) subject(metric string) acceptedSubject {
	return acceptedSubject{p.target(), p.file(), p.name(), metric}
}

// excuse returns the acceptance that covers a function's regression, if any.
func (c *Comparison) excuse(p pair, m engine.Metric) *verdict.Acceptance {
	base, head, _ := p.values(m)
	return c.acceptances.find(p.subject(m.String()), func(a verdict.Acceptance) bool { return covers(a, m, c.base, base, head) })
}

// exceeded returns the acceptance that would cover an outstanding regression if it were smaller.
func (c *Comparison) exceeded(p pair, m engine.Metric) *verdict.Acceptance {
	base, _, _ := p.values(m)
	return c.acceptances.find(p.subject(m.String()), func(a verdict.Acceptance) bool { return covers(a, m, c.base, base, a.Head) })
}

// failureExcuse is like excuse. The base of a new failure is ok, so a later one has always recovered.
func (c *Comparison) failureExcuse(p pair) *verdict.Acceptance {
	return c.acceptances.find(p.subject(verdict.StatusMetric), func(a verdict.Acceptance) bool { return !followsAcceptance(c.base, a) })
}

// shiftExcuse returns the acceptance that covers a shift, or else one that it has outgrown.
func (c *Comparison) shiftExcuse(s shift) (excuse, exceeded *verdict.Acceptance) {
	key := acceptedSubject{target: s.target, metric: s.metric.String()}
	// Totals over other functions say nothing about these.
	applies := func(a verdict.Acceptance) bool {
		return a.Pairs == s.pairs && covers(a, s.metric, c.base, s.base, a.Head)
	}
	excuse = c.acceptances.find(key, func(a verdict.Acceptance) bool {
		sameRuns := a.HeadRun != 0 && a.BaseRun == c.base.ID && a.HeadRun == c.head.ID
		noWorse := (s.effect-a.Effect)*float64(s.metric.Info().Direction) >= -roundingError
		return sameRuns || applies(a) && noWorse && covers(a, s.metric, c.base, s.base, s.head)
	})
	if excuse != nil {
		return excuse, nil
	}
	return nil, c.acceptances.find(key, applies)
}

// Acceptances returns what it takes to accept the outstanding regressions of the functions
// that pattern selects, with no reason or author yet. The empty pattern selects all, and
// corpus-wide shifts too. Any other is as for [MatchFunction], but may also give a name
// as reports print it: demangled or shortened.
func (c *Comparison) Acceptances(pattern string) []verdict.Acceptance {
	var list []verdict.Acceptance
	add := func(a verdict.Acceptance) {
		a.BaseRun, a.HeadRun, a.PR, a.HeadDate = c.base.ID, c.head.ID, c.head.PR, c.head.Date
		list = append(list, a)
	}
	for ch := range c.changes(regression) {
		if pattern == "" || matchPrintedName(pattern, ch.File, ch.Function) {
			add(verdict.Acceptance{Target: ch.Target, File: ch.File, Function: ch.Function, Metric: ch.Metric, Base: ch.Base.number, Head: ch.Head.number})
		}
	}
	if pattern == "" {
		for _, s := range c.shiftsJudged(regression) {
			add(verdict.Acceptance{Target: s.target, Metric: s.metric.String(), Base: s.base, Head: s.head, Effect: s.effect, Pairs: s.pairs})
		}
	}
	return list
}

// MatchAcceptance reports whether a pattern, as for [Comparison.Acceptances], selects an acceptance.
func MatchAcceptance(pattern string, a verdict.Acceptance) bool {
	return pattern == "" || !a.IsShift() && matchPrintedName(pattern, a.File, a.Function)
}

func matchPrintedName(pattern, file, symbol string) bool {
	matches := func(name string) bool { return MatchFunction(pattern, file, name) }
	return matches(symbol) || slices.ContainsFunc(text.Spellings(symbol, pattern), matches)
}
