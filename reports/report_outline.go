package reports

import (
	"fmt"
	"slices"
	"strings"

	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/text"
	"github.com/occubench/occubench/reports/internal/document"
)

const (
	visibleRows  = 10 // of a list; the others are folded away
	visibleGains = 5
	outlineName  = 72 // the width of a function's name
	outlinePath  = 60
	fewestLines  = 8 // a list of sentences keeps, however little room there is
)

// outline arranges the report with at most so many rows in each list.
func (r Report) outline(most int) document.Document {
	d := document.Document{Title: r.Title, Link: r.Link, Warnings: r.unjudged()}
	switch err := r.Err(); {
	case err != nil:
		d.Verdict, d.Tone, d.Grounds = "No verdict", document.Caution, strings.ReplaceAll(err.Error(), "\n", "; ")
	case r.regressed():
		d.Verdict, d.Tone, d.Grounds = "Verdict: "+string(r.Verdict()), document.Bad, r.grounds()
	default:
		d.Verdict, d.Tone, d.Grounds = "Verdict: "+string(r.Verdict()), document.Good, r.grounds()
	}
	for _, c := range r.comparisons() {
		d.Coverage = append(d.Coverage, r.about(c, strings.Join(c.describeCoverage(), ". ")))
		if !r.several() {
			d.Facts = c.describeRuns()
		}
		for _, filter := range c.describeFilters() {
			d.Facts = append(d.Facts, r.about(c, filter))
		}
		for _, warning := range c.warnings() {
			d.Warnings = append(d.Warnings, r.about(c, warning))
		}
	}
	d.Facts = append(d.Facts, r.limits().facts()...)
	d.Warnings = append(d.Warnings, r.limits().warnings()...)
	if len(r.NotChecked) > 0 {
		d.Warnings = append(d.Warnings, "some rules were not checked; see below")
	}
	d.Facts, d.Warnings = leadingLines(d.Facts, most), leadingLines(d.Warnings, most)
	d.Sections = r.sections(most)
	for _, step := range r.nextSteps() {
		d.Steps = append(d.Steps, document.Code{Caption: step.purpose + ":", Lines: text.Lines(strings.Join(step.commands, "\n"))})
	}
	return d
}

func leadingLines(lines []string, most int) []string {
	most = max(most, fewestLines)
	if len(lines) > most {
		return append(lines[:most:most], fmt.Sprint(len(lines)-most, " more left out"))
	}
	return lines
}

// sections lists what there is to say, the most urgent first.
func (r Report) sections(most int) []document.Section {
	var sections []document.Section
	add := func(s document.Section) {
		if len(s.Table.Rows)+len(s.Notes)+len(s.Code)+s.LeftOut > 0 {
			sections = append(sections, s)
		}
	}
	each := func(parts ...func(comparisonOutline) document.Section) {
		for _, part := range parts {
			for _, c := range r.comparisons() {
				s := part(comparisonOutline{c, most})
				if r.several() {
					s.Title, s.Subject = s.Title+" in", c.Head.Corpus
				}
				add(s)
			}
		}
	}
	each(comparisonOutline.failures)
	add(r.violations(most))
	add(r.limits().section(most))
	each(comparisonOutline.outgrownList, comparisonOutline.overview, comparisonOutline.regressions, comparisonOutline.ambiguousList, comparisonOutline.troubledList, comparisonOutline.gains, comparisonOutline.significantShifts)
	add(r.examples(most))
	each(comparisonOutline.acceptedList, comparisonOutline.ignoredList, comparisonOutline.fixedList)
	for _, c := range r.comparisons() {
		for _, tally := range c.Targets {
			s := comparisonOutline{c, most}.targetTotals(tally)
			if r.several() {
				s.Subject += ", " + c.Head.Corpus
			}
			add(s)
		}
	}
	each(comparisonOutline.otherShifts, comparisonOutline.timingList, func(o comparisonOutline) document.Section {
		s := o.accountingTable()
		if r.several() {
			s.Notes = slices.Concat([]string{o.alone().headline()}, o.describeRuns(), s.Notes)
		}
		return s
	})
	add(document.Section{Title: "Not checked", Folded: true, Notes: leadingLines(r.NotChecked, most)})
	return sections
}

// listed fills a section with a row for each of the first items, and counts the others.
func listed[T any](s document.Section, items []T, most int, row func(T) []document.Cell) document.Section {
	shown := min(len(items), most)
	for _, item := range items[:shown] {
		s.Table.Add(row(item)...)
	}
	s.LeftOut = len(items) - shown
	return s
}

func shortenedCell(whole string, width int, shorten func(string, int) string) document.Cell {
	cell := document.Cell{Text: shorten(whole, width)}
	if cell.Text != whole {
		cell.Whole = whole
	}
	return cell
}

func placeColumns() []document.Column {
	return document.Columns(document.Name, "target", "file", "function")
}

func placeCells(target, file, function string, rest ...document.Cell) []document.Cell {
	return append([]document.Cell{
		shortenedCell(target, outlinePath, text.Clip), shortenedCell(file, outlinePath, shortenFile), shortenedCell(function, outlineName, text.Function),
	}, rest...)
}

func wordsCell(s string) document.Cell { return shortenedCell(s, longestReason, text.Clip) }

func (r Report) violations(most int) document.Section {
	s := document.Section{Title: fmt.Sprintf("New violations (%d)", len(r.Violations)), Table: document.Table{
		Columns: slices.Concat(placeColumns(), document.Columns(document.Words, "rule", "detail"), document.Columns(document.Name, "reproducer")),
		Visible: visibleRows,
	}}
	return listed(s, r.Violations, most, func(v record.Violation) []document.Cell {
		return placeCells(v.Target, v.File, v.Function, wordsCell(v.Rule), wordsCell(v.Detail), shortenedCell(v.Reproducer, longestReason, text.Path))
	})
}

func (r Report) examples(most int) document.Section {
	shown := min(len(r.Examples), most)
	s := document.Section{Title: "Examples", LeftOut: len(r.Examples) - shown}
	for _, e := range r.Examples[:shown] {
		names := []string{text.Function(e.Function, outlineName), text.Path(e.File, outlinePath), text.Clip(e.Target, outlinePath)}
		if r.several() {
			names = append(names, text.Clip(e.Corpus, outlinePath))
		}
		s.Code = append(s.Code, document.Code{Names: names, Caption: e.Cause, IsDiff: true, Lines: e.diffLines()})
	}
	return s
}
