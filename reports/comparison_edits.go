package reports

import (
	"fmt"
	"slices"
	"strings"

	"github.com/occubench/occubench/internal/inputfile"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/text"
	"github.com/occubench/occubench/internal/verdict"
	"github.com/occubench/occubench/reports/internal/document"
)

// This file words what is particular to a comparison that judges edits.

const ambiguousTitle = "Not paired, since that would be a guess"

type ambiguityJSON struct {
	Base  []functionPlaceJSON `json:"base"`
	Head  []functionPlaceJSON `json:"head"`
	Loses bool                `json:"loses"` // The head's are worse however they are paired.
}

func newAmbiguityJSON(corpus string, a verdict.Ambiguity) ambiguityJSON {
	places := func(rows []*record.Row) (list []functionPlaceJSON) {
		for _, row := range rows {
			list = append(list, functionPlaceJSON{corpus, row.Target, row.File, row.Name})
		}
		return list
	}
	return ambiguityJSON{places(a.Base), places(a.Head), a.Loses}
}

// describeEdits says how many of the compared functions were not the same on both sides. It is empty if all were.
func (c comparison) describeEdits() string {
	var parts []string
	if c.Edited > 0 {
		parts = append(parts, fmt.Sprint(c.Edited, " edited"))
	}
	if c.Moved > 0 {
		parts = append(parts, fmt.Sprint(c.Moved, " under another file or signature"))
	}
	if len(parts) == 0 {
		return ""
	}
	return fmt.Sprintf("Judged across a change of input (--vary %s): %s", c.Vary, strings.Join(parts, ", "))
}

// noteOn marks a function that moved. It marks an edit only where the engine may be the cause instead.
func (c comparison) noteOn(p verdict.Pair) string {
	var notes []string
	if p.Edited && c.Vary == record.VaryBoth {
		notes = append(notes, "input changed")
	}
	// Where two lone files have different names, all have moved, and to mark each says nothing.
	if p.Moved() && c.Moved < c.Functions[verdict.Compared] {
		notes = append(notes, "moved")
	}
	return strings.Join(notes, ", ")
}

func (c comparison) varyWarnings() (list []string) {
	if c.Relaunched > 0 {
		list = append(list, fmt.Sprintf("static LDS changed in %s to which one [[launch]] adds the same on both sides; if the launch changed too, measure each side with its own bench.toml",
			text.Count(c.Relaunched, "function")))
	}
	if c.Vary == record.VaryInputs && !verdict.OneEngine(c.Base, c.Head) {
		list = append(list, "the inputs are being judged, but the engine is not known to be the same in both runs, so a change may be the engine's")
	}
	return list
}

func describeAmbiguity(a verdict.Ambiguity) string {
	outcome := "none is worse"
	if a.Loses {
		outcome = "some are worse"
	}
	return fmt.Sprintf("%d in the base, %d in the head; %s", len(a.Base), len(a.Head), outcome)
}

// ambiguities lists those that hide a loss first.
func (c comparison) ambiguities() []verdict.Ambiguity {
	return slices.SortedStableFunc(slices.Values(c.Ambiguities), func(a, b verdict.Ambiguity) int { return trueFirst(a.Loses, b.Loses) })
}

func (c comparison) describeAmbiguousLoss() string {
	a := c.ambiguities()[0]
	if a.Copy != nil {
		return fmt.Sprintf("%s on %s is worse in the head's %s than in the base's %s. A kernel that several files hold counts once, so one of its copies may have got worse; "+
			"give bench diff the two versions of each file. An [[ignore]] for %s lets it pass",
			text.Function(a.Head[0].Name, roomyWidth), a.Head[0].Target, a.Head[0].File, a.Base[0].File, a.Copy.File)
	}
	advice := "give them distinct names, or make the change in steps that each leave one to be paired"
	if inputfile.TritonEntry(a.Head[0].File) != "" {
		advice = "measure each side from an empty cache, and if the tile shapes were changed, look at them with bench inspect"
	}
	return fmt.Sprintf("%s in %s on %s has got worse, but which of its versions cannot be told (%d in the base, %d in the head); %s. An [[ignore]] lets it pass",
		text.Function(a.Head[0].Name, roomyWidth), a.Head[0].File, a.Head[0].Target, len(a.Base), len(a.Head), advice)
}

func (p comparisonPage) ambiguousList(most int) {
	list := p.c.ambiguities()
	if len(list) == 0 {
		return
	}
	const file, function = 1, 2
	t := table{columns: textColumns("target", "file", "function", "candidates")}
	for _, a := range list[:p.listHeading(ambiguousTitle, len(list), most)] {
		t.add(a.Head[0].Target, a.Head[0].File, a.Head[0].Name, describeAmbiguity(a))
	}
	nameRoom := roomyWidth
	if p.fitsScreen() {
		t.shorten(file, 30, shortenFile)
		nameRoom = max(t.roomFor(function), 20)
	}
	t.shorten(function, nameRoom, text.Function)
	p.table(t)
}

func (o comparisonOutline) ambiguousList() document.Section {
	s := document.Section{Title: fmt.Sprintf("%s (%d)", ambiguousTitle, len(o.Ambiguities)), Table: document.Table{
		Columns: append(placeColumns(), document.Columns(document.Words, "candidates")...), Visible: visibleRows,
	}}
	return listed(s, o.ambiguities(), o.most, func(a verdict.Ambiguity) []document.Cell {
		return placeCells(a.Head[0].Target, a.Head[0].File, a.Head[0].Name, wordsCell(describeAmbiguity(a)))
	})
}
