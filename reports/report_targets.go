package reports

import (
	"fmt"
	"slices"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/reports/internal/document"
	"github.com/occubench/occubench/reports/internal/text"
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
	if len(o.changed)+len(o.newFailures) == 0 {
		return document.Section{}
	}
	metrics := slices.DeleteFunc(engine.ExactMetrics(), func(m engine.Metric) bool { return !o.options.Rules.gates(m) })
	s := document.Section{Title: "Targets", Table: document.Table{
		Columns: append(document.Columns(document.Name, "target"), document.Columns(document.Number, "compared", "better", "worse")...),
	}}
	for _, m := range metrics {
		s.Table.Columns = append(s.Table.Columns, document.Columns(document.Number, outlineTitle(m))...)
	}
	worse, better := countByTarget(o.newFailures, o.worse), countByTarget(o.fixes, o.better)
	s.Notes = []string{"Better and worse count functions, failures and fixes included. Under each metric: functions helped / hurt."}
	return listed(s, o.targets, max(o.most, fewestLines), func(tally *targetTally) []document.Cell {
		cells := append(plainCells(text.Clip(tally.target, outlinePath), fmt.Sprint(tally.functions[compared])),
			countCell(better[tally.target], document.Good), countCell(worse[tally.target], document.Bad))
		for _, m := range metrics {
			var cell document.Cell
			if t := tally.totals[slices.Index(exactMetrics, m)]; t.pairs > 0 {
				helped, hurt := t.helpedAndHurt()
				cell.Text = fmt.Sprintf("%d / %d", helped.functions, hurt.functions)
				if !t.changed() {
					cell.Tone = document.Muted
				}
			}
			cells = append(cells, cell)
		}
		return cells
	})
}

func countByTarget(lists ...[]pair) map[string]int {
	counts := map[string]int{}
	for _, list := range lists {
		for _, p := range list {
			counts[p.target()]++
		}
	}
	return counts
}

func (o comparisonOutline) targetTotals(tally *targetTally) document.Section {
	s := document.Section{Title: "Totals for", Subject: tally.target, Folded: true, Table: document.Table{
		Columns: append(document.Columns(document.Words, "metric"),
			document.Columns(document.Number, "base", "head", "net", "helped", "hurt", "gain", "loss")...),
	}}
	totals := tally.movedTotals(o.most == everyRow)
	if slices.ContainsFunc(totals, func(t total) bool { return t.metric.Info().Direction == engine.Neutral }) {
		s.Notes = []string{"* has no better side: its columns count up and down."}
	}
	return listed(s, totals, o.most, func(t total) []document.Cell { return plainCells(t.cells()...) })
}

func (o comparisonOutline) significantShifts() document.Section {
	shifts := slices.DeleteFunc(slices.Clone(o.shifts), func(s shift) bool { return !s.significant() })
	slices.SortStableFunc(shifts, func(a, b shift) int { return trueFirst(a.judgement == regression, b.judgement == regression) })
	s := o.shiftList("Corpus-wide shifts", shifts)
	if len(shifts) > 0 {
		s.Notes = []string{"The effect is the mean change per file. Only a regression or an improvement counts towards the verdict."}
	}
	for _, shift := range shifts {
		if shift.judgement != neither && float64(shift.head-shift.base)*shift.effect < 0 {
			s.Notes = append(s.Notes, fmt.Sprintf("On %s the total of %s went the other way, from %d to %d: each file counts the same here, however large it is.",
				shift.target, shift.metric, shift.base, shift.head))
		}
	}
	return s
}

func (o comparisonOutline) otherShifts() document.Section {
	s := o.shiftList("Shifts that may be chance", slices.DeleteFunc(slices.Clone(o.shifts), func(s shift) bool { return s.significant() || !s.changed() }))
	s.Folded, s.Table.Visible = true, 0
	return s
}

func (o comparisonOutline) shiftList(title string, shifts []shift) document.Section {
	s := document.Section{Title: title, Table: document.Table{Visible: visibleRows, Columns: slices.Concat(
		document.Columns(document.Name, "target"), document.Columns(document.Words, "metric"),
		document.Columns(document.Number, "effect", "95% interval", "p", "changed files"), document.Columns(document.Words, "finding"))}}
	return listed(s, shifts, o.most, func(s shift) []document.Cell {
		cells := plainCells(s.cells()...)
		const effect, finding = 2, 6
		cells[effect].Tone, cells[finding].Tone = s.judgement.tone(), s.judgement.tone()
		return cells
	})
}

// timingList is folded away unless it holds a regression.
func (o comparisonOutline) timingList() document.Section {
	s := document.Section{Title: timingsTitle, Table: document.Table{Columns: slices.Concat(
		document.Columns(document.Name, "target"), document.Columns(document.Words, "metric"),
		document.Columns(document.Number, "base", "head", "effect", "p", "repeats"), document.Columns(document.Words, "finding"))}}
	s.Folded = !slices.ContainsFunc(o.timings, func(t timing) bool { return t.judgement == regression })
	if len(o.timings) > 0 {
		s.Notes = []string{"Base and head are the medians of the repeats' totals. They count towards the verdict only if a gate names them."}
	}
	return listed(s, o.timings, o.most, func(t timing) []document.Cell {
		cells := plainCells(t.cells()...)
		cells[len(cells)-1].Tone = t.judgement.tone()
		return cells
	})
}

// accountingTable says for each target what became of its functions.
func (o comparisonOutline) accountingTable() document.Section {
	s := document.Section{Title: "What was and was not compared", Folded: true, Table: document.Table{Columns: document.Columns(document.Name, "target")}}
	for _, name := range categoryNames {
		s.Table.Columns = append(s.Table.Columns, document.Columns(document.Number, strings.ReplaceAll(name, "_", " "))...)
	}
	if gaps := o.explainGaps(); gaps != "" {
		s.Notes = []string{"Measured in the base but not compared: " + gaps + "."}
	}
	return listed(s, o.targets, o.most, func(tally *targetTally) []document.Cell {
		cells := plainCells(text.Clip(tally.target, outlinePath))
		for category, n := range tally.functions {
			if o.functions[category] == 0 {
				cells = append(cells, document.Cell{})
			} else {
				cells = append(cells, countCell(n, document.Plain))
			}
		}
		return cells
	})
}
