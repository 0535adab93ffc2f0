package verdict

import (
	"cmp"
	"iter"
	"slices"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
)

// Pair is one function in both runs. A side is nil if its run lacks the function,
// and has no name if it is a row for the whole file.
type Pair struct {
	Base, Head         *record.Row
	baseHash, headHash string // of its input; empty when unknown
	// Edited is set if its input changed, and it is judged all the same.
	Edited    bool
	ambiguous bool // one side is missing, and several functions may be that side
}

// row is the side that says where the function is: the head, unless only the base names it.
func (p Pair) row() *record.Row {
	if p.Head == nil || p.Head.Name == "" && p.Base != nil {
		return p.Base
	}
	return p.Head
}

// Moved reports whether the function has another file or name in the head.
func (p Pair) Moved() bool {
	return p.Base != nil && p.Head != nil && p.Base.Name != "" && p.Head.Name != "" && p.Base.Key() != p.Head.Key()
}

// Target is the function's processor.
func (p Pair) Target() string { return p.row().Target }

// File is the function's path inside the corpus.
func (p Pair) File() string { return p.row().File }

// Name is empty only if neither side names a function.
func (p Pair) Name() string { return p.row().Name }

// Key names the function.
func (p Pair) Key() record.FunctionKey {
	return record.FunctionKey{Target: p.Target(), File: p.File(), Name: p.Name()}
}

// Input is that of the function in the head, or else in the base. It is 0 if neither knows it.
func (p Pair) Input() Input { return InputOf(cmp.Or(p.headHash, p.baseHash)) }

// Values needs both sides, and reports whether both know the metric.
func (p Pair) Values(m engine.Metric) (base, head int64, known bool) {
	base, inBase := p.Base.Values.Get(m)
	head, inHead := p.Head.Values.Get(m)
	return base, head, inBase && inHead
}

// Differs reports whether both sides know the metric, and disagree.
func (p Pair) Differs(m engine.Metric) bool {
	base, head, known := p.Values(m)
	return known && base != head
}

// Knows reports whether both sides know the metric.
func (p Pair) Knows(m engine.Metric) bool {
	_, _, known := p.Values(m)
	return known
}

// FailedSide is the side that is not ok, of a new failure or a fix.
func (p Pair) FailedSide() *record.Row {
	if p.Base.Status == engine.OK {
		return p.Head
	}
	return p.Base
}

func (p Pair) hasSameCode() bool { return p.Base.CodeHash != "" && p.Base.CodeHash == p.Head.CodeHash }

// Category says what became of a function. Each has exactly one.
type Category int

const (
	Compared Category = iota
	NewlyFailing
	Fixed
	FailingInBoth
	Skipped
	Incompatible
	Added
	Removed
	InputChanged
	NoCommonMetric
	IgnoredByRule // whatever else became of it
	Ambiguous     // see [Ambiguity]

	CategoryCount
)

var categoryNames = [CategoryCount]string{
	Compared:       "compared",
	NewlyFailing:   "newly_failing",
	Fixed:          "fixed",
	FailingInBoth:  "failing_in_both",
	Skipped:        "skipped",
	Incompatible:   "incompatible",
	Added:          "added",
	Removed:        "removed",
	InputChanged:   "input_changed",
	NoCommonMetric: "no_common_metric",
	IgnoredByRule:  "ignored",
	Ambiguous:      "ambiguous",
}

// String is the category's key in JSON.
func (c Category) String() string { return categoryNames[c] }

// Category disregards ignores. The first case that fits wins, so an edit that is not judged is
// [InputChanged] even if the function fails in the head. Only [Compared] enters totals and shifts.
func (p Pair) Category() Category {
	switch {
	case p.ambiguous:
		return Ambiguous
	case p.Base == nil:
		return Added
	case p.Head == nil:
		return Removed
	case !p.Edited && !SameHash(p.baseHash, p.headHash):
		return InputChanged
	}
	category := OfStatuses(p.Base.Status, p.Head.Status)
	if category == Compared && !slices.ContainsFunc(exactMetrics, p.Knows) {
		return NoCommonMetric
	}
	return category
}

// OfStatuses is the category of a function that has these statuses on one input.
func OfStatuses(base, head engine.Status) Category {
	switch {
	case base == engine.OK && head == engine.OK:
		return Compared
	case base == engine.Incompatible || head == engine.Incompatible:
		return Incompatible
	case base == engine.Skipped || head == engine.Skipped:
		return Skipped
	case base == engine.OK:
		return NewlyFailing
	case head == engine.OK:
		return Fixed
	}
	return FailingInBoth
}

// NewlyFails reports whether a function on one input worked in a run, and fails in a later one.
// Only another LLVM release has an excuse for MIR that it cannot read.
func NewlyFails(base, head record.Run, before, after engine.Status) bool {
	if before == engine.OK && after == engine.Incompatible {
		return record.SameRelease(base, head)
	}
	return OfStatuses(before, after) == NewlyFailing
}

// IsUnreadable reports whether bench found no function at all in a file, as when it is empty or cut short.
// That is damage, and no edit: what the file used to hold has failed.
func IsUnreadable(run record.Run, row *record.Row) bool {
	return !run.Imported() && row.Name == "" && row.Status == engine.Failed
}

// pairFiles merges two sorted lists of rows, and yields the pairs of each file of each target.
// It reuses the slice. A folder sorts before the files in it, so its row is known by then.
func pairFiles(baseRows, headRows []*record.Row) iter.Seq[[]Pair] {
	return func(yield func([]Pair) bool) {
		base := side{rows: baseRows, folders: record.UnreadFolders{}}
		head := side{rows: headRows, folders: record.UnreadFolders{}}
		var pairs []Pair
		for len(base.rows) > 0 || len(head.rows) > 0 {
			var next *record.Row
			if len(head.rows) == 0 || len(base.rows) > 0 && record.CompareFiles(base.rows[0], head.rows[0]) <= 0 {
				next = base.rows[0]
			} else {
				next = head.rows[0]
			}
			pairs = pairFunctions(pairs[:0], base.take(next), head.take(next))
			if !yield(pairs) {
				return
			}
		}
	}
}

// side is what is left of one run while its files are being paired.
type side struct {
	rows    []*record.Row
	folders record.UnreadFolders
}

// take removes and returns the run's rows for the same file as like.
func (s *side) take(like *record.Row) (f fileRows) {
	f, s.rows = takeFile(s.rows, like)
	if f.whole != nil {
		s.folders.Add(f.whole)
	} else if len(f.named) == 0 {
		f.whole = s.folders.RowFor(like.Target, like.File)
	}
	return f
}

// fileRows is one run's results for one file on one target.
type fileRows struct {
	whole *record.Row // the row without a name, if any
	named []*record.Row
	hash  string
}

// takeFile splits off the leading rows that are for the same file as like.
func takeFile(rows []*record.Row, like *record.Row) (f fileRows, rest []*record.Row) {
	n := 0
	for n < len(rows) && rows[n].File == like.File && rows[n].Target == like.Target {
		f.hash = cmp.Or(f.hash, rows[n].InputHash)
		n++
	}
	f.named = rows[:n]
	if n > 0 && rows[0].Name == "" {
		f.whole, f.named = rows[0], rows[1:n]
	}
	return f, rows[n:]
}

// pairFunctions matches names. A row for the whole file stands in for every
// function that only the other side names, and is itself a pair only if it stood for none.
func pairFunctions(pairs []Pair, base, head fileRows) []Pair {
	add := func(b, h *record.Row) {
		pairs = append(pairs, Pair{Base: b, Head: h, baseHash: base.hash, headHash: head.hash})
	}
	unusedBase, unusedHead := base.whole, head.whole
	b, h := base.named, head.named
	for len(b) > 0 || len(h) > 0 {
		switch {
		case len(b) > 0 && len(h) > 0 && b[0].Name == h[0].Name:
			add(b[0], h[0])
			b, h = b[1:], h[1:]
		case len(h) == 0 || len(b) > 0 && b[0].Name < h[0].Name:
			add(b[0], head.whole)
			b = b[1:]
			unusedHead = nil
		default:
			add(base.whole, h[0])
			h = h[1:]
			unusedBase = nil
		}
	}
	if unusedBase != nil || unusedHead != nil {
		add(base.whole, head.whole)
	}
	return pairs
}
