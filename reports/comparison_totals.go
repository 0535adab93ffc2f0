package reports

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/occubench/occubench/engine"
)

// Longer lists of totals and shifts are folded into a column per target, to fit a screen.
const (
	mostListedTotals = 9
	mostListedShifts = 4
	targetsAcross    = 4
)

func (p comparisonPage) totals() {
	var totals []total
	for _, tally := range p.c.targets {
		for _, t := range tally.totals {
			// Beside the real occupancy, the reported one adds only changes of formula.
			redundant := t.metric == engine.ReportedOccupancy && tally.knowsEverywhere(engine.Occupancy)
			if t.changed() && (p.all || !redundant) {
				totals = append(totals, t)
			}
		}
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
		helped, hurt := t.helpedAndHurt()
		list.add(t.target, metricLabel(t.metric), fmt.Sprint(t.base), fmt.Sprint(t.head), fmt.Sprintf("%+d", t.head-t.base),
			fmt.Sprint(helped.functions), fmt.Sprint(hurt.functions), fmt.Sprint(helped.amount), fmt.Sprint(hurt.amount))
	}
	p.table(list)
}

func metricLabel(m engine.Metric) string {
	if m.Info().Direction == engine.Neutral {
		return m.String() + "*"
	}
	return m.String()
}

func (p comparisonPage) corpusShifts() {
	var shown []shift
	var insignificant, tooFew int
	for _, s := range p.c.shifts {
		switch {
		case !s.changed():
			continue
		case !s.tested():
			tooFew++
		case !s.significant():
			insignificant++
		}
		if p.all || s.significant() {
			shown = append(shown, s)
		}
	}
	counts := fmt.Sprintf("%d not significant, %d with too few changed files", insignificant, tooFew)
	switch {
	case len(shown) == 0 && insignificant > 0:
		p.heading("Corpus-wide shifts: %s (details with --all)", counts)
	case len(shown) == 0 && tooFew > 0:
		p.heading("Corpus-wide shifts: too few changed files to tell (it takes %d)", fewestChangedFiles)
	case len(shown) == 0:
	case p.all:
		p.heading("Corpus-wide shifts")
		p.table(shiftTable(shown))
	case p.fitsScreen() && len(shown) > mostListedShifts:
		p.heading("Significant shifts (--all adds intervals, %s)", counts)
		places := make([]total, len(shown))
		for i, s := range shown {
			places[i] = s.total
		}
		p.grid(places, func(i int) string { return shown[i].format(shown[i].effect) + " " + shown[i].finding() })
	default:
		p.heading("Significant shifts (--all adds %s)", counts)
		p.table(shiftTable(shown))
	}
}

func shiftTable(shifts []shift) table {
	t := table{columns: slices.Concat(textColumns("target", "metric"),
		numberColumns("effect", "95% interval", "p", "changed files"), textColumns("finding"))}
	for _, s := range shifts {
		interval, p := "", ""
		if s.tested() {
			interval, p = s.format(s.low)+" to "+s.format(s.high), strconv.FormatFloat(s.p, 'g', 2, 64)
		}
		t.add(s.target, s.metric.String(), s.format(s.effect), interval, p, fmt.Sprintf("%d of %d", s.changedFiles, s.files), s.finding())
	}
	return t
}

// format writes an effect, or an end of its interval.
func (s shift) format(effect float64) string {
	if s.metric.Info().Relative {
		return fmt.Sprintf("%+.2f%%", 100*effect)
	}
	return fmt.Sprintf("%+.2f", effect)
}

func (s shift) finding() string {
	switch {
	case !s.tested():
		return "too few"
	case !s.significant():
		return "not significant"
	case s.judge() == neither:
		return "not gated"
	}
	return string(s.judge())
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
