package reports

import (
	"fmt"
	"slices"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/reports/internal/text"
)

// warnings lists what makes the verdict say less than it seems to.
func (c *Comparison) warnings() []string {
	return slices.Concat(c.runWarnings(), c.coverageWarnings(), c.metricWarnings(), c.timingWarnings())
}

func (c *Comparison) runWarnings() []string {
	var list []string
	if c.base.ID != 0 && c.base.ID == c.head.ID {
		list = append(list, "base and head are the same run")
	}
	if source := c.head.Source; c.head.PR != 0 && c.base.PR == 0 && !source.Dirty && source.Commit != "" && source.Commit == c.base.Source.Commit {
		list = append(list, "the pull request was measured at the base's own commit, so its change was not judged; check out its branch or its merge commit")
	}
	if c.base.Corpus != c.head.Corpus {
		list = append(list, fmt.Sprintf("the corpora differ: %q in the base, %q in the head", c.base.Corpus, c.head.Corpus))
	}
	if c.base.Engine.RoundTrip != c.head.Engine.RoundTrip && c.base.Depth == engine.Full && c.comparedIR {
		list = append(list, "only one engine took the IR through a MIR round trip, which by itself changes some figures; "+
			"to compare schedulers alone, run both on the output of bench lower")
	}
	if c.base.Retarget != c.head.Retarget {
		list = append(list, "only one of the runs used --retarget")
	}
	if n := c.options.Baseline.Distance; n > 0 {
		list = append(list, fmt.Sprintf("the baseline is %s behind, so a change may come from an intervening commit and not from the head", text.Count(n, "commit")))
	}
	for _, rule := range c.ignoreRules {
		if rule.matched == 0 {
			list = append(list, "an ignore matches nothing: "+rule.describe())
		}
	}
	return list
}

func (c *Comparison) coverageWarnings() []string {
	var list, low []string
	for _, t := range c.targets {
		if t.baseTotal() == 0 && t.functions[ignoredByRule] > 0 {
			low = append(low, t.target+" (all ignored)")
		} else if t.baseTotal() == 0 {
			low = append(low, t.target+" (nothing measured in the base)")
		} else if t.noticedShare() < c.options.MinCoverage-roundingError {
			low = append(low, fmt.Sprintf("%s (%s)", t.target, formatCoverage(t.coverage())))
		}
	}
	if len(low) > 0 {
		list = append(list, "coverage is low on "+text.List(low, 8))
	}
	if c.unpairedFailures > 0 {
		list = append(list, fmt.Sprintf("the head has %s that cannot be judged, for lack of a base result on the same input",
			text.Count(c.unpairedFailures, "failure")))
	}
	return list
}

func (c *Comparison) metricWarnings() []string {
	var list, neverKnown []string
	for i, m := range exactMetrics {
		if !c.options.Rules.gates(m) {
			continue
		}
		var pairs, onlyBase, onlyHead int
		for _, t := range c.targets {
			pairs += t.totals[i].pairs
			onlyBase += t.totals[i].onlyBase
			onlyHead += t.totals[i].onlyHead
		}
		if onlyBase > 0 {
			list = append(list, fmt.Sprintf("%s is known in the base but not in the head for %s", m, text.Count(onlyBase, "function")))
		}
		if onlyHead > 0 {
			list = append(list, fmt.Sprintf("%s is known in the head but not in the base for %s", m, text.Count(onlyHead, "function")))
		}
		if pairs+onlyBase+onlyHead == 0 && c.functions[compared] > 0 {
			neverKnown = append(neverKnown, m.String())
		}
	}
	if len(neverKnown) > 0 {
		list = append(list, "in neither run, so not judged: "+text.List(neverKnown, len(neverKnown)))
	}
	if c.unjudgedDrops > 0 && c.Regressed() {
		list = append(list, c.describeUnjudgedDrops())
	}
	return list
}
