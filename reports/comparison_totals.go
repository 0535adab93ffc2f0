package reports

import (
	"fmt"
	"slices"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/verdict"
)

const (
	mostListedTotals = 9 // more are folded into a column per target, to fit a screen
	targetsAcross    = 4
)

// movedTotals lists the totals that are worth showing, or all that changed.
func movedTotals(tally *verdict.TargetTally, all bool) []verdict.Total {
	return slices.DeleteFunc(slices.Clone(tally.Totals), func(t verdict.Total) bool {
		// Beside the real occupancy, the reported one adds only changes of formula.
		redundant := t.Metric == engine.ReportedOccupancy && tally.Total(engine.Occupancy).Pairs == t.Pairs
		return !t.Changed() || redundant && !all
	})
}

func (p comparisonPage) totals() {
	var totals []verdict.Total
	for _, tally := range p.c.Targets {
		totals = append(totals, movedTotals(tally, p.all)...)
	}
	if len(totals) == 0 {
		return
	}
	note := ""
	if slices.ContainsFunc(totals, func(t verdict.Total) bool { return t.Metric.Info().Direction == engine.Neutral }) {
		note = " (* has no better side: up/down)"
	}
	if p.fitsScreen() && len(totals) > mostListedTotals {
		p.heading("Totals: functions helped/hurt, then gross gain/loss%s", note)
		p.grid(totals, func(i int) string {
			helped, hurt := totals[i].HelpedAndHurt()
			return fmt.Sprintf("%-7s %d/%d", fmt.Sprintf("%d/%d", helped.Functions, hurt.Functions), helped.Amount, hurt.Amount)
		})
		return
	}
	p.heading("Totals%s", note)
	list := table{columns: append(textColumns("target", "metric"), numberColumns("base", "head", "net", "helped", "hurt", "gain", "loss")...)}
	for _, t := range totals {
		list.add(append([]string{t.Target}, totalCells(t)...)...)
	}
	p.table(list)
}

// totalCells are the metric, base, head, net, helped, hurt, gain and loss.
func totalCells(t verdict.Total) []string {
	helped, hurt := t.HelpedAndHurt()
	return []string{metricLabel(t.Metric), fmt.Sprint(t.Base), fmt.Sprint(t.Head), fmt.Sprintf("%+d", t.Head-t.Base),
		fmt.Sprint(helped.Functions), fmt.Sprint(hurt.Functions), fmt.Sprint(helped.Amount), fmt.Sprint(hurt.Amount)}
}

func metricLabel(m engine.Metric) string {
	if m.Info().Direction == engine.Neutral {
		return m.String() + "*"
	}
	return m.String()
}

// grid prints a row per metric and a column per target, with cell(i) at the place of totals[i].
func (p comparisonPage) grid(totals []verdict.Total, cell func(i int) string) {
	for targets := range slices.Chunk(distinct(totals, func(t verdict.Total) string { return t.Target }), targetsAcross) {
		grid := table{columns: append(textColumns("metric"), textColumns(targets...)...)}
		for _, m := range exactMetrics {
			cells, filled := slices.Repeat([]string{"-"}, len(targets)), false
			for i, t := range totals {
				if column := slices.Index(targets, t.Target); column >= 0 && t.Metric == m {
					cells[column], filled = cell(i), true
				}
			}
			if filled {
				grid.add(append([]string{metricLabel(m)}, cells...)...)
			}
		}
		p.table(grid)
	}
}
