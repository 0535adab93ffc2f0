package reports

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/text"
	"github.com/occubench/occubench/internal/verdict"
)

// whyNoVerdict says what a comparison lacks, and what to do about it. It is nil if there is a verdict.
func (c comparison) whyNoVerdict() error {
	if c.Verdict != verdict.None {
		return nil
	}
	if len(c.Gaps) == 0 {
		return errors.New("nothing was compared")
	}
	return errors.New(c.describeGap(c.Gaps[0]))
}

func (c comparison) describeGap(g verdict.Gap) string {
	where := ""
	if g.Target != "" {
		where = "on " + g.Target + ", "
	}
	switch g.Kind {
	case verdict.EmptyBase:
		return "nothing could be compared: " + explainEmptyBase(g.Accounting)
	case verdict.LowCoverage:
		if g.Noticed() == 0 {
			return where + "nothing could be compared: " + c.explainUncompared(g.Accounting)
		}
		judged := g.Functions[verdict.Compared] - g.Unproven
		return fmt.Sprintf("%sonly %d of the base's %d measured functions (%s) were compared, under the minimum of %.4g%%: %s; to accept less, lower --min-coverage",
			where, judged, g.BaseTotal(), formatCoverage(float64(judged)/float64(g.BaseTotal())), 100*c.Options.MinCoverage, c.explainUncompared(g.Accounting))
	case verdict.ThinBase:
		return fmt.Sprintf("%sthe base has figures for only %d of the head's %s (%s); measure the base again, or choose with --target and --include",
			where, g.Paired(), text.Count(g.HeadOK, "measured function"), describeUncompared(g.Accounting))
	case verdict.MostlyFailed:
		return fmt.Sprintf("the runs are mostly failures (%d of %d in the base, %d of %d in the head); bench show says why. To judge the rest, ignore those files or lower --min-coverage",
			g.BaseFailures, g.BaseFailures+g.BaseTotal(), g.HeadFailures, g.HeadFailures+g.HeadOK)
	case verdict.CutHead:
		return fmt.Sprintf("the head's file ends without a line end, and its last row (%s in %s) has changed, so it may be cut short; if it is whole, add the line end",
			text.Function(c.Head.LastRow.Name, roomyWidth), c.Head.LastRow.File)
	case verdict.ShortHead:
		return fmt.Sprintf("the head's file ends at %s in %s, before the base does, so it may be cut short; if the rest was removed, lower --min-coverage",
			text.Function(c.Head.LastRow.Name, roomyWidth), c.Head.LastRow.File)
	case verdict.UnjudgedFailure:
		failures := c.UnjudgedFailures()
		return fmt.Sprintf("the head has %s on new or edited input, the first in %s; mend that, ignore it in bench.toml, or measure the base on the same files",
			text.Count(len(failures), "failure"), failures[0].File())
	case verdict.SameCommit:
		return "the pull request was measured at the base's own commit, so its change was not judged; check out its branch or its merge commit"
	case verdict.AmbiguousLoss:
		return c.describeAmbiguousLoss()
	case verdict.LostInDamage:
		return "functions of the base are gone, and may lie in a new file of the head that could not be read; bench show says why"
	case verdict.UnreadLoops:
		return fmt.Sprintf("the code of %s has changed, and only one run disassembled it, so the loops were not judged; read both with llvm-objdump, or turn the loop gates off in bench.toml",
			text.Count(c.UnreadInHead+c.UnreadInBase, "kernel"))
	case verdict.UnjudgedDrop:
		return fmt.Sprintf("reported_occupancy fell in %s whose occupancy is unknown, which cannot be judged since LLVM versions differ in its formula; "+
			"measure both runs at --depth full, or import an occupancy column", text.Count(c.UnjudgedDrops, "function"))
	}
	return fmt.Sprintf("%s is gated, but could not be tested on %s: %s", g.Timing.Metric, g.Timing.Target, timingObstacle(*g.Timing))
}

// explainUncompared says why functions of the base were not judged, the commonest cause first.
func (c comparison) explainUncompared(a verdict.Accounting) string {
	type cause struct {
		functions int
		advice    string
	}
	var causes []cause
	for category := range verdict.CategoryCount {
		if a.BaseOK[category] > 0 && gapAdvice[category] != "" {
			causes = append(causes, cause{a.BaseOK[category], gapAdvice[category]})
		}
	}
	if a.Unproven > 0 {
		causes = append(causes, cause{a.Unproven, c.unprovenAdvice()})
	}
	slices.SortStableFunc(causes, func(a, b cause) int { return cmp.Compare(b.functions, a.functions) })
	reasons := make([]string, len(causes))
	for i, cause := range causes {
		reasons[i] = text.Count(cause.functions, "function") + " " + cause.advice
	}
	return strings.Join(reasons, "; ")
}

func (c comparison) unprovenAdvice() string {
	var oneSided []string
	for _, m := range exactMetrics {
		if sum := c.sumOverTargets(m); c.Options.Rules.Gates(m) && sum.OnlyBase+sum.OnlyHead > 0 {
			oneSided = append(oneSided, m.String())
		}
	}
	if len(oneSided) == 0 && c.HiddenLoopSpills > 0 {
		return "whose loop_spills cannot be told from accesses to variables (use LLVM 22 or later, keep the assembly beside a build, or turn the gate off in bench.toml)"
	}
	if len(oneSided) == 0 && c.HiddenVGPRs > 0 {
		return "whose vgprs is only a ceiling (keep the assembly beside the build, or turn the gate on vgprs off in bench.toml)"
	}
	if len(oneSided) == 0 && c.Ceilings+c.Floors > 0 {
		return "whose occupancy or scratch has become only a bound (state its dynamic LDS with [[launch]], or turn the gate off in bench.toml)"
	}
	if len(oneSided) == 0 {
		return "with no gated metric, such as occupancy (import a column of that name, or gate another in bench.toml)"
	}
	return "of which only one run knows " + strings.Join(oneSided, ", ") + " (measure or import both alike, or turn the gate off in bench.toml)"
}

// sumOverTargets counts the functions that know a metric in both runs, and in one.
func (c comparison) sumOverTargets(m engine.Metric) (sum verdict.Total) {
	for _, tally := range c.Targets {
		t := tally.Total(m)
		sum.Pairs += t.Pairs
		sum.OnlyBase += t.OnlyBase
		sum.OnlyHead += t.OnlyHead
	}
	return sum
}

func explainEmptyBase(a verdict.Accounting) string {
	if a.Functions[verdict.IgnoredByRule] > 0 {
		return "every measured function of the base is ignored; narrow the ignores"
	}
	for _, category := range []verdict.Category{verdict.Incompatible, verdict.Skipped} {
		if a.Functions[category] > 0 {
			return "the base has no measured function; there are functions " + gapAdvice[category]
		}
	}
	return "the base has no measured function; bench show says why"
}

// gapAdvice says why a function of the base was not compared, and what to do.
var gapAdvice = map[verdict.Category]string{
	verdict.Incompatible:   "in incompatible MIR, perhaps from another LLVM version (lower it again with bench lower, or use the IR)",
	verdict.Skipped:        "skipped (bench show says why; --retarget measures files pinned to another processor)",
	verdict.Removed:        "missing from the head (measure the same files and targets, or choose with --target and --include)",
	verdict.InputChanged:   "whose input changed (measure the base again on the same files, or judge the edits too with --vary both)",
	verdict.Ambiguous:      "that cannot be told from a namesake (the report lists them)",
	verdict.NoCommonMetric: "with no exact metric in common (import the same columns for both runs)",
}

// formatCoverage rounds down, so that only full coverage reads as 100%.
func formatCoverage(fraction float64) string {
	return fmt.Sprintf("%g%%", math.Floor(1000*fraction+1e-9)/10)
}
