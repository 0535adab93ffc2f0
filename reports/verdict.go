package reports

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/occubench/occubench/reports/internal/text"
)

type verdictWord string

const (
	noVerdict verdictWord = ""
	unchanged verdictWord = "unchanged"
	improved  verdictWord = "improved"
	regressed verdictWord = "regressed"
	mixed     verdictWord = "mixed"
)

// Regressed reports whether there is any regression, whatever else improved.
func (c *Comparison) Regressed() bool {
	return len(c.newFailures)+len(c.worse)+len(c.shiftsJudged(regression)) > 0
}

func (c *Comparison) shiftsJudged(j judgement) []shift {
	shifts := slices.Clone(c.shifts)
	for _, t := range c.timings {
		shifts = append(shifts, t.shift)
	}
	return slices.DeleteFunc(shifts, func(s shift) bool { return s.judgement != j })
}

func (c *Comparison) verdict() verdictWord { return c.alone().verdict() }

func (c *Comparison) alone() Report { return Report{Comparisons: []*Comparison{c}} }

func (c *Comparison) gained() bool {
	return len(c.fixes)+len(c.better)+len(c.shiftsJudged(improvement)) > 0
}

// Err says why no verdict can be given: no regression was found, but too little
// was compared for that to mean that there is none.
func (c *Comparison) Err() error {
	switch {
	case c.Regressed():
		return nil
	case c.baseTotal() == 0 && c.functions[ignoredByRule] > 0:
		return errors.New("nothing could be compared: every measured function of the base is ignored; narrow the ignores")
	case c.baseTotal() == 0:
		return errors.New("nothing could be compared: the base has no measured function" + c.explainEmptyBase())
	case c.noticedShare() == 0:
		return fmt.Errorf("nothing could be compared: %s", c.explainGaps())
	case c.noticedShare() < c.options.MinCoverage-roundingError:
		return fmt.Errorf("only %d of the base's %d measured functions (%s) were compared, under the minimum of %.4g%%: %s; to accept less, lower --min-coverage",
			c.functions[compared], c.baseTotal(), formatCoverage(c.coverage()), 100*c.options.MinCoverage, c.explainGaps())
	case c.unjudgedDrops > 0:
		return errors.New(c.describeUnjudgedDrops() + "; measure both runs at --depth full, or import an occupancy column")
	case c.untestedGate() != "":
		return errors.New(c.untestedGate())
	}
	return nil
}

func (c *Comparison) describeUnjudgedDrops() string {
	return fmt.Sprintf("reported_occupancy fell in %s whose occupancy is unknown, which cannot be judged since LLVM versions differ in its formula",
		text.Count(c.unjudgedDrops, "function"))
}

// gapAdvice says why a function of the base was not compared, and what to do.
var gapAdvice = map[category]string{
	incompatible:   "in incompatible MIR from another LLVM version (lower it again with bench lower, or use the IR)",
	skipped:        "skipped (bench show says why; --retarget measures files pinned to another processor)",
	removed:        "missing from the head (measure the same files and targets, or choose with --target and --include)",
	inputChanged:   "whose input changed (measure the base again on the same files)",
	noCommonMetric: "with no exact metric in common (import the same columns for both runs)",
}

func (c *Comparison) explainGaps() string {
	var gaps []category
	for category := range categoryCount {
		if c.baseOK[category] > 0 && gapAdvice[category] != "" {
			gaps = append(gaps, category)
		}
	}
	slices.SortStableFunc(gaps, func(a, b category) int { return cmp.Compare(c.baseOK[b], c.baseOK[a]) })
	reasons := make([]string, len(gaps))
	for i, category := range gaps {
		reasons[i] = text.Count(c.baseOK[category], "function") + " " + gapAdvice[category]
	}
	return strings.Join(reasons, "; ")
}

func (c *Comparison) explainEmptyBase() string {
	for _, category := range []category{incompatible, skipped} {
		if c.functions[category] > 0 {
			return "; there are functions " + gapAdvice[category]
		}
	}
	return "; bench show says why"
}

// formatCoverage rounds down, so that only full coverage reads as 100%.
func formatCoverage(fraction float64) string {
	return fmt.Sprintf("%g%%", math.Floor(1000*fraction+1e-9)/10)
}
