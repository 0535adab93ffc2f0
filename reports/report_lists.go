package reports

import (
	"fmt"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/text"
	"github.com/occubench/occubench/internal/verdict"
	"github.com/occubench/occubench/reports/internal/document"
	"github.com/occubench/occubench/targets"
)

// comparisonOutline makes the sections about one comparison, with at most so many rows each.
type comparisonOutline struct {
	comparison
	most int
}

func (o comparisonOutline) failures() document.Section {
	return o.statusList("New failures", o.NewFailures)
}

func (o comparisonOutline) fixedList() document.Section {
	s := o.statusList("Fixed", o.Fixes)
	s.Folded = true
	return s
}

func (o comparisonOutline) statusList(title string, pairs []verdict.Pair) document.Section {
	s := document.Section{Title: fmt.Sprintf("%s (%d)", title, len(pairs)), Table: document.Table{
		Columns: append(placeColumns(), document.Columns(document.Words, "reason")...), Visible: visibleRows,
	}}
	groups := groupByCause(pairs, o.most == everyRow)
	s = listed(s, groups, o.most, func(group []verdict.Pair) []document.Cell {
		failed, names := group[0].FailedSide(), distinct(group, verdict.Pair.Name)
		cells := placeCells(text.List(distinct(group, verdict.Pair.Target), 4), failed.File, names[0], wordsCell(string(failed.Status)+": "+failed.Reason))
		if len(names) > 1 {
			cells[2] = document.Cell{Text: text.Count(len(names), "function"), Tone: document.Muted}
		}
		return cells
	})
	// The title counts functions, so what is left out must too.
	s.LeftOut = 0
	for _, group := range groups[len(s.Table.Rows):] {
		s.LeftOut += len(group)
	}
	return s
}

func (o comparisonOutline) regressions() document.Section {
	return o.functionList("Worst regressions", o.Worse, verdict.Regression, visibleRows)
}

func (o comparisonOutline) gains() document.Section {
	return o.functionList("Best gains", o.Better, verdict.Improvement, visibleGains)
}

// explainsWaves reports whether a metric's change may be why a function's occupancy changed.
func explainsWaves(p verdict.Pair, m engine.Metric) bool {
	if !p.Differs(engine.Occupancy) || !p.Differs(m) {
		return false
	}
	if m != engine.SGPRs {
		return m == engine.VGPRs || m == engine.AGPRs || m == engine.LDSBytes
	}
	// SGPRs change all the time, and are seldom the limit.
	target, err := targets.Lookup(p.Target())
	baseWaves, headWaves, _ := p.Values(engine.Occupancy)
	base, head, _ := p.Values(m)
	return err != nil || int64(target.Occupancy(targets.Usage{SGPRs: int(max(base, head))})) < max(baseWaves, headWaves)
}

// functionList shows each function's changes that are judged j, and beside them what
// explains them or was traded for them.
func (o comparisonOutline) functionList(title string, pairs []verdict.Pair, j verdict.Judgement, visible int) document.Section {
	s := document.Section{Title: fmt.Sprintf("%s (%d)", title, len(pairs)), Table: document.Table{Columns: placeColumns(), Visible: visible}}
	for _, m := range exactMetrics {
		s.Table.Columns = append(s.Table.Columns, document.Columns(document.Number, outlineTitle(m))...)
	}
	s.Table.Columns = append(s.Table.Columns, document.Columns(document.Words, "note")...)
	return listed(s, pairs, o.most, func(p verdict.Pair) []document.Cell {
		cells := placeCells(p.Target(), p.File(), p.Name())
		for _, m := range exactMetrics {
			var cell document.Cell
			judged := o.Judge(p, m)
			if judged != verdict.Neither || explainsWaves(p, m) {
				cell = document.Cell{Text: describeChange(p, m), Tone: document.Muted}
			}
			if judged == j {
				cell.Tone = toneOf(j)
			}
			cells = append(cells, cell)
		}
		return append(cells, document.Cell{Text: o.noteOn(p), Tone: document.Muted})
	})
}

func toneOf(j verdict.Judgement) document.Tone {
	switch j {
	case verdict.Regression:
		return document.Bad
	case verdict.Improvement:
		return document.Good
	}
	return document.Plain
}

// outlineTitle names a metric in words that can wrap, where a table has a column for each.
func outlineTitle(m engine.Metric) string {
	if m == engine.Occupancy {
		return "waves"
	}
	return strings.ReplaceAll(m.String(), "_", " ")
}

func (o comparisonOutline) outgrownList() document.Section {
	changes := o.outgrown()
	s := document.Section{Title: fmt.Sprintf("Worse than accepted (%d)", len(changes)), Table: document.Table{
		Columns: append(placeColumns(), document.Columns(document.Words, "change", "accepted", "reason", "author")...), Visible: visibleRows,
	}}
	return listed(s, changes, o.most, func(ch change) []document.Cell {
		a := ch.Exceeds
		return placeCells(ch.Target, ch.File, ch.Function, document.Cell{Text: ch.describe(), Tone: document.Bad},
			wordsCell(fmt.Sprint(*a.Value)), wordsCell(a.Reason), wordsCell(a.Author))
	})
}

func (o comparisonOutline) acceptedList() document.Section {
	return o.setAsideList("Accepted regressions", verdict.AcceptedLoss)
}

func (o comparisonOutline) ignoredList() document.Section {
	return o.setAsideList("Ignored regressions", verdict.IgnoredLoss)
}

func (o comparisonOutline) setAsideList(title string, j verdict.Judgement) document.Section {
	s := document.Section{Folded: true, Table: document.Table{
		Columns: append(placeColumns(), document.Columns(document.Words, "change", "reason", "author")...),
	}}
	for ch := range worded(o.ChangesAndShifts(j)) {
		if len(s.Table.Rows) == o.most {
			s.LeftOut++
			continue
		}
		reason, author := ch.IgnoredFor, ""
		if a := ch.Acceptance; a != nil {
			reason, author = a.Reason, a.Author
		}
		s.Table.Add(placeCells(ch.Target, ch.File, ch.Function, wordsCell(ch.describe()), wordsCell(reason), wordsCell(author))...)
	}
	s.Title = fmt.Sprintf("%s (%d)", title, len(s.Table.Rows)+s.LeftOut)
	return s
}
