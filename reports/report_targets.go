package reports

import (
	"fmt"
	"slices"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/text"
	"github.com/occubench/occubench/internal/verdict"
	"github.com/occubench/occubench/reports/internal/document"
)

func plainCells(texts ...string) []document.Cell {
	cells := make([]document.Cell, len(texts))
	for i, s := range texts {
		cells[i].Text = s
	}
	return cells
}

func countCell(n int, tone document.Tone) document.Cell {
	if n == 0 {
		tone = document.Muted
	}
	return document.Cell{Text: fmt.Sprint(n), Tone: tone}
}

// overview has a row for each target.
func (o comparisonOutline) overview() document.Section {
	if len(o.Changed)+len(o.NewFailures) == 0 {
		return document.Section{}
	}
	metrics := slices.DeleteFunc(engine.ExactMetrics(), func(m engine.Metric) bool { return !o.Options.Rules.Gates(m) })
	s := document.Section{Title: "Targets", Table: document.Table{
		Columns: append(document.Columns(document.Name, "target"), document.Columns(document.Number, "compared", "better", "worse")...),
	}}
	for _, m := range metrics {
		s.Table.Columns = append(s.Table.Columns, document.Columns(document.Number, outlineTitle(m))...)
	}
	worse, better := countByTarget(o.NewFailures, o.Worse), countByTarget(o.Fixes, o.Better)
	s.Notes = []string{"Better and worse count functions, failures and fixes included. Under each metric: functions helped / hurt."}
	return listed(s, o.Targets, max(o.most, fewestLines), func(tally *verdict.TargetTally) []document.Cell {
		cells := append(plainCells(text.Clip(tally.Target, outlinePath), fmt.Sprint(tally.Functions[verdict.Compared])),
			countCell(better[tally.Target], document.Good), countCell(worse[tally.Target], document.Bad))
		for _, m := range metrics {
			var cell document.Cell
			if t := tally.Total(m); t.Pairs > 0 {
				helped, hurt := t.HelpedAndHurt()
				cell.Text = fmt.Sprintf("%d / %d", helped.Functions, hurt.Functions)
				if !t.Changed() {
					cell.Tone = document.Muted
				}
			}
			cells = append(cells, cell)
		}
		return cells
	})
}

func countByTarget(lists ...[]verdict.Pair) map[string]int {
	counts := map[string]int{}
	for _, list := range lists {
		for _, p := range list {
			counts[p.Target()]++
		}
	}
	return counts
}

func (o comparisonOutline) targetTotals(tally *verdict.TargetTally) document.Section {
	s := document.Section{Title: "Totals for", Subject: tally.Target, Folded: true, Table: document.Table{
		Columns: append(document.Columns(document.Words, "metric"),
			document.Columns(document.Number, "base", "head", "net", "helped", "hurt", "gain", "loss")...),
	}}
	totals := movedTotals(tally, o.most == everyRow)
	if slices.ContainsFunc(totals, func(t verdict.Total) bool { return t.Metric.Info().Direction == engine.Neutral }) {
		s.Notes = []string{"* has no better side: its columns count up and down."}
	}
	return listed(s, totals, o.most, func(t verdict.Total) []document.Cell { return plainCells(totalCells(t)...) })
}

func (o comparisonOutline) significantShifts() document.Section {
	shifts := slices.DeleteFunc(slices.Clone(o.Shifts), func(s verdict.Shift) bool { return !s.Significant() })
	slices.SortStableFunc(shifts, func(a, b verdict.Shift) int {
		return trueFirst(a.Judgement == verdict.Regression, b.Judgement == verdict.Regression)
	})
	s := o.shiftList("Corpus-wide shifts", shifts)
	if len(shifts) > 0 {
		s.Notes = []string{"The effect is the mean change per file. Only a regression or an improvement counts towards the verdict."}
	}
	for _, each := range shifts {
		if each.Counts() && float64(each.Head-each.Base)*each.Effect < 0 {
			s.Notes = append(s.Notes, fmt.Sprintf("On %s the total of %s went the other way, from %d to %d: each file counts the same here, however large it is.",
				each.Target, each.Metric, each.Base, each.Head))
		}
	}
	return s
}

func (o comparisonOutline) otherShifts() document.Section {
	s := o.shiftList("Shifts that may be chance", slices.DeleteFunc(slices.Clone(o.Shifts), func(s verdict.Shift) bool { return s.Significant() || !s.Changed() }))
	s.Folded, s.Table.Visible = true, 0
	return s
}

func (o comparisonOutline) shiftList(title string, shifts []verdict.Shift) document.Section {
	s := document.Section{Title: title, Table: document.Table{Visible: visibleRows, Columns: slices.Concat(
		document.Columns(document.Name, "target"), document.Columns(document.Words, "metric"),
		document.Columns(document.Number, "effect", "95% interval", "p", "changed files"), document.Columns(document.Words, "finding"))}}
	return listed(s, shifts, o.most, func(s verdict.Shift) []document.Cell {
		cells := plainCells(shiftCells(s)...)
		const effect, finding = 2, 6
		cells[effect].Tone, cells[finding].Tone = toneOf(s.Judgement), toneOf(s.Judgement)
		return cells
	})
}

// timingList is folded away unless it holds a regression.
func (o comparisonOutline) timingList() document.Section {
	s := document.Section{Title: timingsTitle, Table: document.Table{Columns: slices.Concat(
		document.Columns(document.Name, "target"), document.Columns(document.Words, "metric"),
		document.Columns(document.Number, "base", "head", "effect", "p", "repeats"), document.Columns(document.Words, "finding"))}}
	s.Folded = !slices.ContainsFunc(o.Timings, func(t verdict.Timing) bool { return t.Judgement == verdict.Regression })
	if len(o.Timings) > 0 {
		s.Notes = []string{"Base and head are the medians of the repeats' totals. They count towards the verdict only if a gate names them."}
	}
	return listed(s, o.Timings, o.most, func(t verdict.Timing) []document.Cell {
		cells := plainCells(timingCells(t)...)
		cells[len(cells)-1].Tone = toneOf(t.Judgement)
		return cells
	})
}

// accountingTable says for each target what became of its functions.
func (o comparisonOutline) accountingTable() document.Section {
	s := document.Section{Title: "What was and was not compared", Folded: true, Table: document.Table{Columns: document.Columns(document.Name, "target")}}
	for category := range verdict.CategoryCount {
		s.Table.Columns = append(s.Table.Columns, document.Columns(document.Number, strings.ReplaceAll(category.String(), "_", " "))...)
	}
	if gaps := o.explainUncompared(o.Accounting); gaps != "" {
		s.Notes = []string{"Measured in the base but not compared: " + gaps + "."}
	}
	return listed(s, o.Targets, o.most, func(tally *verdict.TargetTally) []document.Cell {
		cells := plainCells(text.Clip(tally.Target, outlinePath))
		for category, n := range tally.Functions {
			if o.Functions[category] == 0 {
				cells = append(cells, document.Cell{})
			} else {
				cells = append(cells, countCell(n, document.Plain))
			}
		}
		return cells
	})
}
