package verdict

import (
	"slices"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
)

// Nothing in a CSV file says that it is complete, and one that was cut short can still be imported.
// This file has the signs by which the judge suspects a cut, from what the base had.

// endsInAFigure reports whether an imported head may have lost the last digits of its last row. Some programs
// never end a file with a line end, so that is a sign only if the base had one, and the row has changed.
func (c *Comparison) endsInAFigure() bool {
	isLast := func(p Pair) bool { return p.Key() == c.Head.LastRow }
	return c.Head.Unended && !c.Base.Unended && slices.ContainsFunc(c.Changed, isLast)
}

// HeadMayBeCut reports whether the head was imported from a file that may have lost its end. Nothing
// in a CSV file says that it is complete, but one that is cut short lacks the row that used to be last.
func (c *Comparison) HeadMayBeCut() bool { return c.Head.Imported() && c.lacksLastRow }

// lacksLastRow takes sorted rows. A base that was not imported ends as its export would.
func lacksLastRow(base record.Run, baseRows, headRows []*record.Row) bool {
	if len(baseRows) == 0 {
		return false
	}
	last := base.LastRow
	if !hasRow(baseRows, last) {
		last = baseRows[len(baseRows)-1].Key()
	}
	return !hasRow(headRows, last)
}

// stopsEarly reports whether an imported head is an export that ends before the base does. An export is sorted, and
// has hashes. Another program's file may be in any order, so that its end says nothing. The rows are sorted.
func (c *Comparison) stopsEarly(baseRows, headRows []*record.Row) bool {
	if !c.Head.Imported() || len(headRows) == 0 || c.Options.MinCoverage < DefaultMinCoverage {
		return false
	}
	end := headRows[len(headRows)-1]
	if end.InputHash == "" || end.Key() != c.Head.LastRow {
		return false
	}
	for _, row := range slices.Backward(baseRows) {
		// A row for a whole file stands for each function in it.
		if record.CompareRows(row, end) <= 0 || end.Name == "" && record.CompareFiles(row, end) == 0 {
			break
		}
		// A function that is gone from the first target too was removed, since a cut takes only the end.
		onFirst := record.FunctionKey{Target: headRows[0].Target, File: row.File, Name: row.Name}
		removed := onFirst.Target != end.Target && hasRow(baseRows, onFirst) && !hasRow(headRows, onFirst)
		if row.Status == engine.OK && !removed && !c.Options.Rules.Ignores(c.Head.Corpus, row.Key()) {
			return true
		}
	}
	return false
}

// hasRow takes sorted rows.
func hasRow(rows []*record.Row, key record.FunctionKey) bool {
	wanted := &record.Row{Target: key.Target, File: key.File, Function: engine.Function{Name: key.Name}}
	_, found := slices.BinarySearchFunc(rows, wanted, record.CompareRows)
	return found
}
