package reports

import (
	"fmt"
	"slices"

	"github.com/occubench/occubench/engine"
)

const (
	mostListedTotals = 9 // more are folded into a column per target, to fit a screen
	targetsAcross    = 4
)

// movedTotals lists the totals that are worth showing, or all that changed.
func (tally *targetTally) movedTotals(all bool) []total {
	return slices.DeleteFunc(slices.Clone(tally.totals), func(t total) bool {
		// Beside the real occupancy, the reported one adds only changes of formula.
		redundant := t.metric == engine.ReportedOccupancy && tally.knowsEverywhere(engine.Occupancy)
		return !t.changed() || redundant && !all
	})
}

func (p comparisonPage) totals() {
	var totals []total
	for _, tally := range p.c.targets {
		totals = append(totals, tally.movedTotals(p.all)...)
	}
	if len(totals) == 0 {
		return
	}
	note := ""
	if slices.ContainsFunc(totals, func(t total) bool { return t.metric.Info().Direction == engine.Neutral }) {
		note = " (* has no better side: up/down)"
	}
	if p.fitsScreen() && len(totals) > mostListedTotals {
		p.heading("Totals: functions helped/hurt, then gross gain/loss%s", note)
		p.grid(totals, func(i int) string {
			helped, hurt := totals[i].helpedAndHurt()
			return fmt.Sprintf("%-7s %d/%d", fmt.Sprintf("%d/%d", helped.functions, hurt.functions), helped.amount, hurt.amount)
		})
		return
	}
	p.heading("Totals%s", note)
	list := table{columns: append(textColumns("target", "metric"), numberColumns("base", "head", "net", "helped", "hurt", "gain", "loss")...)}
	for _, t := range totals {
		list.add(append([]string{t.target}, t.cells()...)...)
	}
	p.table(list)
}

// cells are the metric, base, head, net, helped, hurt, gain and loss.
func (t total) cells() []string {
	helped, hurt := t.helpedAndHurt()
	return []string{metricLabel(t.metric), fmt.Sprint(t.base), fmt.Sprint(t.head), fmt.Sprintf("%+d", t.head-t.base),
		fmt.Sprint(helped.functions), fmt.Sprint(hurt.functions), fmt.Sprint(helped.amount), fmt.Sprint(hurt.amount)}
}

func metricLabel(m engine.Metric) string {
	if m.Info().Direction == engine.Neutral {
		return m.String() + "*"
	}
	return m.String()
}

// grid prints a row per metric and a column per target, with cell(i) at the place of totals[i].
func (p comparisonPage) grid(totals []total, cell func(i int) string) {
	for targets := range slices.Chunk(distinct(totals, func(t total) string { return t.target }), targetsAcross) {
		grid := table{columns: append(textColumns("metric"), textColumns(targets...)...)}
		for _, m := range exactMetrics {
			cells, filled := slices.Repeat([]string{"-"}, len(targets)), false
			for i, t := range totals {
				if column := slices.Index(targets, t.target); column >= 0 && t.metric == m {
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
