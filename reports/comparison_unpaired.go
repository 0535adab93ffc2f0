package reports

import (
	"fmt"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/text"
	"github.com/occubench/occubench/internal/verdict"
	"github.com/occubench/occubench/reports/internal/document"
)

// troubledTitle heads the functions that fail or spill, and that have no base to be judged against.
const troubledTitle = "New or edited, and failing or spilling"

type functionPlaceJSON struct {
	Corpus   string `json:"corpus,omitempty"`
	Target   string `json:"target"`
	File     string `json:"file"`
	Function string `json:"function"`
}

type troubledJSON struct {
	functionPlaceJSON
	Category   string        `json:"category"`
	Status     engine.Status `json:"status"`
	Reason     *string       `json:"reason"`
	VGPRSpills *int64        `json:"vgpr_spills"`
	SGPRSpills *int64        `json:"sgpr_spills"`
}

func newTroubledJSON(corpus string, p verdict.Pair) troubledJSON {
	known := func(m engine.Metric) *int64 {
		if value, known := p.Head.Values.Get(m); known {
			return &value
		}
		return nil
	}
	return troubledJSON{
		functionPlaceJSON{corpus, p.Target(), p.File(), p.Name()}, p.Category().String(),
		p.Head.Status, nullIfZero(p.Head.Reason), known(engine.VGPRSpills), known(engine.SGPRSpills),
	}
}

func describeTrouble(p verdict.Pair) string {
	if head := p.Head; head.Status != engine.OK {
		return strings.TrimSuffix(string(head.Status)+": "+head.Reason, ": ")
	}
	var parts []string
	for _, m := range []engine.Metric{engine.VGPRSpills, engine.SGPRSpills} {
		if value, _ := p.Head.Values.Get(m); value > 0 {
			parts = append(parts, fmt.Sprintf("%s %d", m, value))
		}
	}
	return strings.Join(parts, ", ")
}

func (p comparisonPage) troubledList(most int) {
	troubled := p.c.Troubled
	if len(troubled) == 0 {
		return
	}
	const file, function, trouble = 1, 2, 3
	t := table{columns: textColumns("target", "file", "function", "in the head")}
	for _, f := range troubled[:p.listHeading(troubledTitle, len(troubled), most)] {
		t.add(f.Target(), f.File(), f.Name(), text.Clip(describeTrouble(f), longestReason))
	}
	if p.fitsScreen() {
		t.shorten(file, 30, shortenFile)
		t.shorten(function, 24, text.Function)
		t.shorten(trouble, t.roomFor(trouble), text.Clip)
	} else {
		t.shorten(function, roomyWidth, text.Function)
	}
	p.table(t)
}

func (o comparisonOutline) troubledList() document.Section {
	s := document.Section{Title: fmt.Sprintf("%s (%d)", troubledTitle, len(o.Troubled)), Table: document.Table{
		Columns: append(placeColumns(), document.Columns(document.Words, "in the head")...), Visible: visibleRows,
	}}
	return listed(s, o.Troubled, o.most, func(p verdict.Pair) []document.Cell {
		return placeCells(p.Target(), p.File(), p.Name(), wordsCell(describeTrouble(p)))
	})
}
