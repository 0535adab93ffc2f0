package reports

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/verdict"
)

const (
	mostListedShifts = 4 // more are folded into a column per target, to fit a screen
	mostShiftMetrics = 3
)

func (p comparisonPage) corpusShifts() {
	var changed, significant []verdict.Shift
	var insignificant, tooFew int
	for _, s := range p.c.Shifts {
		switch {
		case !s.Changed():
			continue
		case !s.Tested():
			tooFew++
		case s.Significant():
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
		p.heading("Corpus-wide shifts: too few changed files to tell (it takes %d)", verdict.FewestChangedFiles)
	case len(significant) == 0:
		p.heading("Corpus-wide shifts: %s (details with --all)", describeOtherShifts(0, insignificant, tooFew))
	case len(significant) > mostListedShifts && !slices.ContainsFunc(significant, func(s verdict.Shift) bool { return s.Exceeded != nil }):
		shown := leadingShifts(significant)
		p.shiftHeading(describeOtherShifts(len(significant)-len(shown), insignificant, tooFew))
		places := make([]verdict.Total, len(shown))
		for i, s := range shown {
			places[i] = s.Total
		}
		p.grid(places, func(i int) string {
			return formatEffect(shown[i].Metric, shown[i].Effect) + " " + shiftFinding(shown[i])
		})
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
func leadingShifts(shifts []verdict.Shift) []verdict.Shift {
	groups := groupBy(shifts, func(s verdict.Shift) engine.Metric { return s.Metric })
	slices.SortStableFunc(groups, func(a, b []verdict.Shift) int {
		return trueFirst(slices.ContainsFunc(a, verdict.Shift.Counts), slices.ContainsFunc(b, verdict.Shift.Counts))
	})
	return slices.Concat(groups[:min(len(groups), mostShiftMetrics)]...)
}

func shiftTable(shifts []verdict.Shift) table {
	t := table{columns: slices.Concat(textColumns("target", "metric"),
		numberColumns("effect", "95% interval", "p", "changed files"), textColumns("finding"))}
	for _, s := range shifts {
		t.add(shiftCells(s)...)
	}
	return t
}

// shiftCells are the target, metric, effect, interval, p, changed files and finding.
func shiftCells(s verdict.Shift) []string {
	interval, p := "", ""
	if s.Tested() {
		interval, p = formatEffect(s.Metric, s.Low)+" to "+formatEffect(s.Metric, s.High), strconv.FormatFloat(s.P, 'g', 2, 64)
	}
	return []string{s.Target, s.Metric.String(), formatEffect(s.Metric, s.Effect), interval, p, fmt.Sprintf("%d of %d", s.ChangedFiles, s.Files), shiftFinding(s)}
}

// formatEffect writes the effect of a shift, or an end of its interval.
func formatEffect(m engine.Metric, effect float64) string {
	if m.Info().Relative {
		return fmt.Sprintf("%+.2f%%", 100*effect)
	}
	return fmt.Sprintf("%+.2f", effect)
}

func shiftFinding(s verdict.Shift) string {
	switch {
	case !s.Tested():
		return "too few"
	case !s.Significant():
		return "not significant"
	case s.Exceeded != nil:
		return "regression, past the accepted " + formatEffect(s.Metric, s.Exceeded.Effect)
	case s.Judgement != verdict.Neither:
		return string(s.Judgement)
	case s.Worsens():
		return "worse"
	}
	return "better"
}
