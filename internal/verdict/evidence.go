package verdict

import (
	"slices"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
)

// This file says what a pass takes. A comparison that finds no regression proves something only if
// it looked where one could be. So on each target, most of what the base measured must have been
// judged, and at least half of what the head measured must have been in the base. And neither
// run may be mostly failures, since two broken runs agree on nearly everything.
//
// The share that is let go is for a corpus that is being edited. So there is no pass either if the
// head shows a sign of trouble that no gate could judge, such as a new file that crashes the engine.

// Gap is one reason why a comparison proves too little to pass.
type Gap struct {
	Kind GapKind
	// Target and Accounting are of the target that falls short. Where all
	// of them together do, Target is empty and Accounting is their sum.
	Target string
	Accounting
	Timing *Timing // for UntestedTiming
}

// GapKind says what evidence is lacking.
type GapKind int

const (
	EmptyBase       GapKind = iota // the base has no measured function that is not ignored
	LowCoverage                    // too few of the base's measured functions were judged
	ThinBase                       // the base has no figures for most of what the head measured
	MostlyFailed                   // more functions fail in the head than were measured
	UnjudgedDrop                   // reported_occupancy fell where occupancy is unknown
	CutHead                        // the head's file may end in the middle of a figure
	ShortHead                      // the head's file may have lost its last rows
	UnjudgedFailure                // see [Comparison.UnjudgedFailures]
	SameCommit                     // a pull request was measured at the base's commit, with the base's results
	AmbiguousLoss                  // some function has lost, among several that cannot be told apart
	LostInDamage                   // see [Comparison.LostInDamage]
	UnreadLoops                    // see [Comparison.UnreadInHead]
	UntestedTiming                 // a gate names compile time or memory, which could not be tested
)

// Accounting says what became of every function.
type Accounting struct {
	Functions [CategoryCount]int
	BaseOK    [CategoryCount]int // those of them that the base measured, unless they are ignored
	// Unproven were compared, but could have regressed unseen: a gated metric
	// is known on one side only, or none is known on both.
	Unproven int
	// These leave out ignored functions too.
	BaseFailures, HeadOK, HeadFailures int

	headGated        int // of HeadOK, those that know a gated metric
	unmeasured       int // of BaseOK, those for which the head has a row but not the figures
	acceptedFailures int
	recalled         int // of HeadOK, those that only [Options.Earlier] has figures for
}

func (a *Accounting) count(p Pair, category Category, gated metricSet) {
	a.Functions[category]++
	baseOK := p.Base != nil && p.Base.Status == engine.OK && !p.isPinnedSince(category)
	if baseOK {
		a.BaseOK[category]++
	} else if p.Base != nil && p.Base.Status.IsFailure() {
		a.BaseFailures++
	}
	switch {
	case p.Head == nil:
	case p.Head.Status == engine.OK:
		a.HeadOK++
		if gated.anyKnownIn(p.Head) {
			a.headGated++
		}
	case p.Head.Status.IsFailure():
		a.HeadFailures++
	case baseOK:
		a.unmeasured++
	}
}

// Add takes in the counts of other functions.
func (a *Accounting) Add(other Accounting) {
	for c := range CategoryCount {
		a.Functions[c] += other.Functions[c]
		a.BaseOK[c] += other.BaseOK[c]
	}
	a.Unproven += other.Unproven
	a.BaseFailures += other.BaseFailures
	a.HeadOK += other.HeadOK
	a.HeadFailures += other.HeadFailures
	a.headGated += other.headGated
	a.unmeasured += other.unmeasured
	a.acceptedFailures += other.acceptedFailures
	a.recalled += other.recalled
}

// BaseTotal counts the functions that the base measured, unless they are ignored.
func (a *Accounting) BaseTotal() (total int) {
	for _, n := range a.BaseOK {
		total += n
	}
	return total
}

// Coverage is the share of the base's good functions that were compared.
func (a *Accounting) Coverage() float64 {
	return float64(a.Functions[Compared]) / float64(max(a.BaseTotal(), 1))
}

// Noticed counts the functions in which no regression could have gone unseen.
// New failures are among them: they are not compared, but they are reported.
func (a *Accounting) Noticed() int {
	return a.Functions[Compared] - a.Unproven + a.Functions[NewlyFailing]
}

// Paired counts the functions that both runs measured.
func (a *Accounting) Paired() int { return a.Functions[Compared] + a.Functions[NoCommonMetric] }

// under reports whether part is less than a share of whole.
func under(part, whole int, share float64) bool { return float64(part) < share*float64(whole)-1e-6 }

// half is the share that tells a broken run from one with some failures or additions.
// A user who asks for less coverage than that is taken at their word.
func (o Options) half() float64 { return min(0.5, o.MinCoverage) }

// shortfall says what evidence some functions lack, if any.
func (a *Accounting) shortfall(o Options) (kind GapKind, short bool) {
	switch {
	case under(a.Noticed(), a.BaseTotal(), o.MinCoverage):
		return LowCoverage, true
	case under(a.Paired(), a.HeadOK, o.half()):
		return ThinBase, true
	}
	return 0, false
}

// HasGap reports whether a pass would lack this kind of evidence.
func (c *Comparison) HasGap(kind GapKind) bool {
	return slices.ContainsFunc(c.Gaps, func(g Gap) bool { return g.Kind == kind })
}

func (c *Comparison) findGaps() {
	if c.UnjudgedDrops > 0 {
		c.Gaps = append(c.Gaps, Gap{Kind: UnjudgedDrop})
	}
	if c.LosesAmbiguously() {
		c.Gaps = append(c.Gaps, Gap{Kind: AmbiguousLoss})
	}
	if c.LostInDamage {
		c.Gaps = append(c.Gaps, Gap{Kind: LostInDamage})
	}
	if c.UnreadInHead+c.UnreadInBase > 0 {
		c.Gaps = append(c.Gaps, Gap{Kind: UnreadLoops})
	}
	c.Gaps = append(c.Gaps, c.coverageGaps(c.acceptedFailures)...)
	if c.endsInAFigure() {
		c.Gaps = append(c.Gaps, Gap{Kind: CutHead})
	}
	if c.headStopsEarly {
		c.Gaps = append(c.Gaps, Gap{Kind: ShortHead})
	}
	if len(c.UnjudgedFailures()) > 0 {
		c.Gaps = append(c.Gaps, Gap{Kind: UnjudgedFailure})
	}
	if c.MeasuresBaseCommit() && len(c.Changed)+c.CodeChanged == 0 && c.OnlyFiguresDiffer() {
		c.Gaps = append(c.Gaps, Gap{Kind: SameCommit})
	}
	for i := range c.Timings {
		if t := &c.Timings[i]; !t.Tested() && c.Options.Rules.Gates(t.Metric) {
			c.Gaps = append(c.Gaps, Gap{Kind: UntestedTiming, Timing: t})
			break
		}
	}
}

// UnjudgedFailures lists the failures that the change may have brought, although the base has no result on their
// input. Where only the engine is judged, a new input that it rejects is the input's fault, but a crash never is.
func (c *Comparison) UnjudgedFailures() (failures []Pair) {
	for _, p := range c.Troubled {
		rejected := p.Head.Status == engine.Failed
		mayBeTheChange := !rejected || c.Vary.JudgesEdits() && slices.Contains(c.Base.Targets, p.Target())
		if p.Head.Status.IsFailure() && mayBeTheChange {
			failures = append(failures, p)
		}
	}
	return failures
}

// MeasuresBaseCommit reports whether a pull request's job checked out the base in place of its own change.
func (c *Comparison) MeasuresBaseCommit() bool {
	source := c.Head.Source
	return c.Head.PR != 0 && c.Base.PR == 0 && !source.Dirty && source.Commit != "" && source.Commit == c.Base.Source.Commit
}

// coverageGaps returns the gravest gap of the runs as a whole, or else that of each target.
// Failures that a person has accepted do not make a run a broken one.
func (c *Comparison) coverageGaps(acceptedFailures int) (gaps []Gap) {
	if len(c.Options.Baseline.PassedOver) > 0 {
		acceptedFailures = 0 // or they would excuse every later run, against a baseline that stands still
	}
	overall := func(kind GapKind) []Gap { return []Gap{{Kind: kind, Accounting: c.Accounting}} }
	kind, short := c.shortfall(c.Options)
	failures := max(c.BaseFailures, c.HeadFailures-acceptedFailures)
	measured := min(c.BaseTotal(), c.HeadOK+acceptedFailures)
	switch {
	case c.BaseTotal() == 0:
		return overall(EmptyBase)
	case c.Noticed() == 0:
		return overall(LowCoverage)
	case short:
		return overall(kind)
	case under(measured, measured+failures, c.Options.half()):
		return overall(MostlyFailed)
	}
	for _, t := range c.Targets {
		// A target that is new in the head is an addition, like a new file.
		isNew := t.BaseTotal()+t.BaseFailures == 0 && !slices.Contains(c.Base.Targets, t.Target)
		kind, short := t.shortfall(c.Options)
		// A target that was broken in the base alone can be judged by the results before that.
		recalled := kind == ThinBase && !under(t.Paired()+t.recalled, t.HeadOK, c.Options.half())
		if short && !isNew && !recalled {
			gaps = append(gaps, Gap{Kind: kind, Target: t.Target, Accounting: t.Accounting})
		}
	}
	return gaps
}

// Conclusive reports whether the exact figures would pass in a series, once every regression among them was accepted.
func (c *Comparison) Conclusive() bool {
	// A series has the earlier results of a target that was broken in the base alone.
	matters := func(g Gap) bool { return g.Kind != ThinBase || g.Target == "" }
	covered := !slices.ContainsFunc(c.coverageGaps(c.Functions[NewlyFailing]), matters)
	seemsCut := c.endsInAFigure() || c.headStopsEarly
	return covered && !seemsCut && c.UnjudgedDrops == 0 && !c.hidesALoss() && len(c.UnjudgedFailures()) == 0
}

// OnlyFiguresDiffer reports whether every function that is not ignored was judged in full, or fails in both runs.
func (c *Comparison) OnlyFiguresDiffer() bool {
	for category, n := range c.Functions {
		if n > 0 && !slices.Contains([]Category{Compared, FailingInBoth, IgnoredByRule}, Category(category)) {
			return false
		}
	}
	return c.Unproven == 0 && c.UnjudgedDrops == 0 && !c.endsInAFigure()
}

// HeadIsWhole reports whether the head is fit to be a base in its turn. It is not if it is empty,
// mostly failed, short of gated metrics, or has lost much of what the base measured. A corpus that was
// edited, or that bench itself found smaller, is whole, although this comparison may have no verdict.
func (c *Comparison) HeadIsWhole() bool {
	if c.HeadIsBroken() || c.hidesALoss() {
		return false
	}
	for _, t := range c.Targets {
		lost := t.unmeasured
		if c.HeadMayBeCut() {
			lost += t.BaseOK[Removed]
		}
		total := t.BaseTotal()
		if under(total-lost, total, c.Options.MinCoverage) {
			return false
		}
	}
	return true
}

// hidesALoss reports whether the head, as a base, would make a loss that could not be judged look normal.
func (c *Comparison) hidesALoss() bool {
	return c.LosesAmbiguously() || c.LostInDamage || c.UnreadInHead > 0
}

// HeadIsBroken reports whether the head is unfit by itself, whatever the base had.
func (c *Comparison) HeadIsBroken() bool {
	lacksGated := c.headGated == 0 || under(c.headGated, c.HeadOK, c.Options.MinCoverage)
	return lacksGated || under(c.HeadOK, c.HeadOK+c.HeadFailures, c.Options.half()) || c.endsInAFigure()
}

// metricSet lists the exact metrics that have a gate.
type metricSet struct {
	metrics []engine.Metric
	// timingOnly is set if the gates are all on compile time or memory, which no row can prove.
	timingOnly bool
}

func (r Rules) gatedMetrics() (s metricSet) {
	for _, m := range exactMetrics {
		// Many functions have no loop, so to lack these figures is no lack of evidence.
		if r.Gates(m) && m.Info().Gate != engine.LoopGate {
			s.metrics = append(s.metrics, m)
		}
	}
	s.timingOnly = len(s.metrics) == 0 && slices.ContainsFunc(noisyMetrics, r.Gates)
	return s
}

func (s metricSet) anyKnownIn(row *record.Row) bool {
	for _, m := range s.metrics {
		if _, known := row.Values.Get(m); known {
			return true
		}
	}
	return s.timingOnly
}

// unknownIn reports which sides of a compared function lack a figure that it takes to rule out a regression.
func (s metricSet) unknownIn(p Pair) (head, base bool) {
	common := s.timingOnly
	for _, m := range s.metrics {
		_, inBase := p.Base.Values.Get(m)
		value, inHead := p.Head.Values.Get(m)
		switch {
		case inBase && inHead:
			common = true
			head = head || BecameABound(m, &p.Base.Values, &p.Head.Values)
		case !inBase && !inHead, predates(m, p.Base), predates(m, p.Head):
		case inBase:
			head = true
		case inHead:
			// No spills cannot be worse than any number of them.
			atBest := value == 0 && m.Info().Direction == engine.LowerIsBetter
			base = base || !atBest
		}
	}
	if !common && !base {
		head = true
	}
	return head, base
}

// predates reports whether a row is from before bench had a figure for it: one that knows nothing
// of loops has no spills in them, and no VGPR spills unless it is of a kernel.
func predates(m engine.Metric, row *record.Row) bool {
	if row.Values.Knows(engine.LoopCopies) || row.Values.Knows(m) {
		return false
	}
	isKernel := row.Values.Knows(engine.Occupancy) || row.Values.Knows(engine.ReportedOccupancy)
	return m == engine.LoopSpills || m == engine.VGPRSpills && !isKernel && row.CodeHash != ""
}
