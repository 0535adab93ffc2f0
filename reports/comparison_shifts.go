package reports

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/occubench/occubench/engine"
)

const (
	mostListedShifts = 4 // more are folded into a column per target, to fit a screen
	mostShiftMetrics = 3
)

func (p comparisonPage) corpusShifts() {
	var changed, significant []shift
	var insignificant, tooFew int
	for _, s := range p.c.shifts {
		switch {
		case !s.changed():
			continue
		case !s.tested():
			tooFew++
		case s.significant():
			significant = append(significant, s)
		default:
			insignificant++
		}
		changed = append(changed, s)
	}
	switch {
	case len(changed) == 0:
	case p.all:
		p.heading("Corpus-wide shifts")
		p.table(shiftTable(changed))
	case tooFew == len(changed):
		p.heading("Corpus-wide shifts: too few changed files to tell (it takes %d)", fewestChangedFiles)
	case len(significant) == 0:
		p.heading("Corpus-wide shifts: %s (details with --all)", describeOtherShifts(0, insignificant, tooFew))
	case len(significant) > mostListedShifts && !slices.ContainsFunc(significant, func(s shift) bool { return s.exceeded != nil }):
		shown := leadingShifts(significant)
		p.shiftHeading(describeOtherShifts(len(significant)-len(shown), insignificant, tooFew))
		places := make([]total, len(shown))
		for i, s := range shown {
			places[i] = s.total
		}
		p.grid(places, func(i int) string { return shown[i].format(shown[i].effect) + " " + shown[i].finding() })
	default:
		p.shiftHeading(describeOtherShifts(0, insignificant, tooFew))
		p.table(shiftTable(significant))
	}
}

func (p comparisonPage) shiftHeading(others string) {
	if others == "" {
		p.heading("Significant shifts")
	} else {
		p.heading("Significant shifts (with --all: %s)", others)
	}
}

func describeOtherShifts(significant, insignificant, tooFew int) string {
	var parts []string
	if significant > 0 {
		parts = append(parts, fmt.Sprint(significant, " more"))
	}
	if insignificant > 0 {
		parts = append(parts, fmt.Sprint(insignificant, " not significant"))
	}
	if tooFew > 0 {
		parts = append(parts, fmt.Sprint(tooFew, " with too few changed files"))
	}
	return strings.Join(parts, ", ")
}

// leadingShifts keeps the shifts of a few metrics, first those that decide the verdict.
func leadingShifts(shifts []shift) []shift {
	groups := groupBy(shifts, func(s shift) engine.Metric { return s.metric })
	slices.SortStableFunc(groups, func(a, b []shift) int {
		return trueFirst(slices.ContainsFunc(a, shift.counts), slices.ContainsFunc(b, shift.counts))
	})
	return slices.Concat(groups[:min(len(groups), mostShiftMetrics)]...)
}

func (s shift) counts() bool { return s.judgement != neither }

func shiftTable(shifts []shift) table {
	t := table{columns: slices.Concat(textColumns("target", "metric"),
		numberColumns("effect", "95% interval", "p", "changed files"), textColumns("finding"))}
	for _, s := range shifts {
		t.add(s.cells()...)
	}
	return t
}

// cells are the target, metric, effect, interval, p, changed files and finding.
func (s shift) cells() []string {
	interval, p := "", ""
	if s.tested() {
		interval, p = s.format(s.low)+" to "+s.format(s.high), strconv.FormatFloat(s.p, 'g', 2, 64)
	}
	return []string{s.target, s.metric.String(), s.format(s.effect), interval, p, fmt.Sprintf("%d of %d", s.changedFiles, s.files), s.finding()}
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
	case s.exceeded != nil:
		return "regression, past the accepted " + s.format(s.exceeded.Effect)
	case s.judgement != neither:
		return string(s.judgement)
	case s.worsens():
		return "worse"
	}
	return "better"
}
