package reports

import (
	"fmt"
	"slices"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/text"
	"github.com/occubench/occubench/internal/verdict"
)

// warnings lists what makes the verdict say less than it seems to.
func (c comparison) warnings() []string {
	return slices.Concat(c.runWarnings(), c.varyWarnings(), c.coverageWarnings(), c.functionWarnings(), c.metricWarnings(), c.timingWarnings())
}

func (c comparison) runWarnings() []string {
	var list []string
	if c.Base.ID != 0 && c.Base.ID == c.Head.ID {
		list = append(list, "base and head are the same run")
	}
	if c.MeasuresBaseCommit() && !c.HasGap(verdict.SameCommit) {
		list = append(list, "the pull request's run has the base's own commit but other results, so its engine was not built from that commit")
	}
	if c.Base.Corpus != c.Head.Corpus {
		list = append(list, fmt.Sprintf("the corpora differ: %q in the base, %q in the head", c.Base.Corpus, c.Head.Corpus))
	}
	if c.Base.Engine.RoundTrip != c.Head.Engine.RoundTrip && c.Base.Depth == engine.Full && c.ComparedIR {
		list = append(list, "only one engine took the IR through a MIR round trip, which by itself changes some figures; "+
			"to compare schedulers alone, run both on the output of bench lower")
	}
	if c.Base.Retarget != c.Head.Retarget {
		list = append(list, "only one of the runs used --retarget")
	}
	if c.Base.RunLines != c.Head.RunLines {
		list = append(list, "only one of the runs used --run-lines")
	}
	if n := c.Options.Baseline.Distance; n > 0 {
		list = append(list, fmt.Sprintf("the baseline is %s behind, so a change may come from an intervening commit and not from the head", text.Count(n, "commit")))
	}
	if passed := c.Options.Baseline.PassedOver; len(passed) > 0 {
		list = append(list, fmt.Sprintf("%s passed over as the baseline, as mostly failed, cut short, without a gated metric or in doubt; bench show %d has the nearest",
			text.Count(len(passed), "nearer run"), passed[0]))
	}
	for _, rule := range c.Ignores {
		if rule.Matched == 0 {
			list = append(list, "an ignore matches nothing: "+describeIgnore(rule))
		}
	}
	return list
}

func (c comparison) coverageWarnings() (list []string) {
	// Without a verdict, the first gap is the report's headline.
	gaps := c.Gaps
	if c.Verdict == verdict.None && len(gaps) > 0 {
		gaps = gaps[1:]
	}
	for _, gap := range gaps {
		if gap.Kind != verdict.MostlyFailed || len(c.NewFailures) == 0 { // or the list of failures says it
			list = append(list, c.describeGap(gap))
		}
	}
	var unjudged []string
	for _, t := range c.Targets {
		if !verdict.HasModel(t.Target) {
			list = append(list, describeUnmodelled(t.Target))
		}
		if t.BaseTotal() == 0 && t.Functions[verdict.IgnoredByRule] > 0 {
			unjudged = append(unjudged, t.Target+" (all ignored)")
		} else if t.BaseTotal() == 0 {
			unjudged = append(unjudged, t.Target+" (nothing measured in the base)")
		}
	}
	if len(unjudged) > 0 {
		list = append(list, "coverage is low on "+text.List(unjudged, 8))
	}
	return list
}

func (c comparison) functionWarnings() (list []string) {
	failures := 0
	for _, p := range c.Troubled {
		if p.Head.Status.IsFailure() {
			failures++
		}
	}
	if failures > len(c.UnjudgedFailures()) { // or a gap tells of them
		list = append(list, fmt.Sprintf("the head has %s that cannot be judged, for lack of a base result on the same input", text.Count(failures, "failure")))
	}
	if len(c.Recalled) > 0 {
		runs := distinct(c.Recalled, func(p verdict.Pair) string { return fmt.Sprint(c.BaseRunOf(p)) })
		list = append(list, fmt.Sprintf("the base lacks figures for %s, so the series' last ones were used, from run %s",
			text.Count(len(c.Recalled), "function"), text.List(runs, 4)))
	}
	if len(c.ReportedDrops) > 0 {
		p := c.ReportedDrops[0]
		list = append(list, fmt.Sprintf("reported_occupancy fell in %s where occupancy did not, with one LLVM release on both sides; see %s in %s on %s (%s)",
			text.Count(len(c.ReportedDrops), "function"), text.Function(p.Name(), roomyWidth), p.File(), p.Target(), describeChange(p, engine.ReportedOccupancy)))
	}
	if c.Remodelled > 0 {
		list = append(list, fmt.Sprintf("the runs differ in their occupancy model or launch, so the waves of %s were worked out again from registers and LDS", text.Count(c.Remodelled, "function")))
	}
	list = append(list, DescribeBounds(c.Ceilings, c.Floors)...)
	if len(c.SameCode) > 0 {
		p := c.SameCode[0]
		list = append(list, fmt.Sprintf("the same code hash comes with other figures in %s, so one run was measured wrongly; see %s in %s on %s",
			text.Count(len(c.SameCode), "function"), text.Function(p.Name(), roomyWidth), p.File(), p.Target()))
	}
	return list
}

func (c comparison) timingWarnings() []string {
	if c.Options.Interleaved || !slices.ContainsFunc(c.Timings, verdict.Timing.Tested) {
		return nil
	}
	return []string{"the timings were not interleaved, so a change in the machine's load can pass for a change in compile time; bench diff --repeat interleaves them"}
}

func (c comparison) metricWarnings() []string {
	var list, neverKnown []string
	for _, m := range exactMetrics {
		if !c.Options.Rules.Gates(m) || m.Info().Gate == engine.LoopGate { // which a function without a loop lacks
			continue
		}
		sum := c.sumOverTargets(m)
		if sum.OnlyBase > 0 {
			list = append(list, fmt.Sprintf("%s is known in the base but not in the head for %s", m, text.Count(sum.OnlyBase, "function")))
		}
		if sum.OnlyHead > 0 {
			list = append(list, fmt.Sprintf("%s is known in the head but not in the base for %s", m, text.Count(sum.OnlyHead, "function")))
		}
		if sum.Pairs+sum.OnlyBase+sum.OnlyHead == 0 && c.Functions[verdict.Compared] > 0 {
			neverKnown = append(neverKnown, m.String())
		}
	}
	if c.HiddenLoopSpills > 0 {
		list = append(list, "loop_spills is known in neither run for "+text.Count(c.HiddenLoopSpills, "function")+" whose code has changed, so a rise there is not ruled out")
	}
	if len(neverKnown) > 0 {
		list = append(list, "in neither run, so not judged: "+text.List(neverKnown, len(neverKnown)))
	}
	return list
}
