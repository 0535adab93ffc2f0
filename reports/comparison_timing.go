package reports

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/text"
	"github.com/occubench/occubench/internal/verdict"
)

// timingObstacle says why a timing was not tested.
func timingObstacle(t verdict.Timing) string {
	switch {
	case t.Pairs == 0:
		return fmt.Sprintf("no file was timed in both runs (use --repeat %d)", t.RepeatsNeeded)
	case t.Repeats() < t.RepeatsNeeded:
		return fmt.Sprintf("needs %s (--repeat %d)", text.Count(t.RepeatsNeeded-t.Repeats(), "more repeat"), t.RepeatsNeeded)
	}
	return fmt.Sprintf("only %d of %s have every repeat", t.Pairs, text.Count(t.Candidates, "file"))
}

func timingFinding(t verdict.Timing) string {
	switch {
	case !t.Tested():
		return timingObstacle(t)
	case t.Negligible():
		return "too small to matter"
	}
	return shiftFinding(t.Shift)
}

const timingsTitle = "Compile time and memory"

func timingTable(timings []verdict.Timing) table {
	t := table{columns: slices.Concat(textColumns("target", "metric"), numberColumns("base", "head", "effect", "p", "repeats"), textColumns("finding"))}
	for _, each := range timings {
		t.add(timingCells(each)...)
	}
	return t
}

func timingCells(t verdict.Timing) []string {
	var base, head, effect, p string
	if t.Pairs > 0 {
		base, head, effect = fmt.Sprint(t.Base), fmt.Sprint(t.Head), formatEffect(t.Metric, t.Effect)
	}
	if t.Tested() {
		p = strconv.FormatFloat(t.P, 'g', 2, 64)
	}
	return []string{t.Target, t.Metric.String(), base, head, effect, p, strconv.Itoa(t.Repeats()), timingFinding(t)}
}

// timingList leaves out, unless all is wanted, what nobody asked to have timed.
func (p comparisonPage) timingList() {
	shown := slices.DeleteFunc(slices.Clone(p.c.Timings), func(t verdict.Timing) bool {
		asked := t.Metric == engine.CompileMillis && max(len(t.BaseTotals), len(t.HeadTotals)) > 1
		return !p.all && !asked && !t.Significant() && !p.c.Options.Rules.Gates(t.Metric)
	})
	if len(shown) > 0 {
		p.heading("%s (medians of the repeats' totals)", timingsTitle)
		p.table(timingTable(shown))
	}
}
