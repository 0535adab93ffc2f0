package reports

import (
	"cmp"
	"iter"
	"slices"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
)

// pair is one function in both runs. A side is nil if its run lacks the function,
// and has no name if it is a row for the whole file.
type pair struct {
	base, head         *record.Row
	baseHash, headHash string // of the file; empty when unknown
}

func (p pair) target() string { return cmp.Or(p.base, p.head).Target }
func (p pair) file() string   { return cmp.Or(p.base, p.head).File }

func (p pair) name() string {
	if p.base != nil && p.base.Name != "" || p.head == nil {
		return p.base.Name
	}
	return p.head.Name
}

// values needs both sides, and reports whether both know the metric.
func (p pair) values(m engine.Metric) (base, head int64, known bool) {
	base, inBase := p.base.Values.Get(m)
	head, inHead := p.head.Values.Get(m)
	return base, head, inBase && inHead
}

func (p pair) differs(m engine.Metric) bool {
	base, head, known := p.values(m)
	return known && base != head
}

func (p pair) knows(m engine.Metric) bool {
	_, _, known := p.values(m)
	return known
}

// category says what became of a function. Each has exactly one.
type category int

const (
	compared category = iota
	newlyFailing
	fixed
	failingInBoth
	skipped
	incompatible
	added
	removed
	inputChanged
	noCommonMetric
	ignoredByRule // whatever else became of it
	categoryCount
)

var categoryNames = [categoryCount]string{
	compared:       "compared",
	newlyFailing:   "newly_failing",
	fixed:          "fixed",
	failingInBoth:  "failing_in_both",
	skipped:        "skipped",
	incompatible:   "incompatible",
	added:          "added",
	removed:        "removed",
	inputChanged:   "input_changed",
	noCommonMetric: "no_common_metric",
	ignoredByRule:  "ignored",
}

func (p pair) category() category {
	switch {
	case p.base == nil:
		return added
	case p.head == nil:
		return removed
	case p.baseHash != "" && p.headHash != "" && p.baseHash != p.headHash:
		return inputChanged
	case p.base.Status == engine.Incompatible || p.head.Status == engine.Incompatible:
		return incompatible
	case p.base.Status == engine.Skipped || p.head.Status == engine.Skipped:
		return skipped
	case p.base.Status != engine.OK && p.head.Status != engine.OK:
		return failingInBoth
	case p.head.Status != engine.OK:
		return newlyFailing
	case p.base.Status != engine.OK:
		return fixed
	case !slices.ContainsFunc(exactMetrics, p.knows):
		return noCommonMetric
	}
	return compared
}

// pairFiles yields the pairs of each file of each target, in order, from sorted rows. It reuses the slice.
func pairFiles(baseRows, headRows []*record.Row) iter.Seq[[]pair] {
	return func(yield func([]pair) bool) {
		base, head := baseRows, headRows
		var pairs []pair
		for len(base) > 0 || len(head) > 0 {
			var next *record.Row
			if len(head) == 0 || len(base) > 0 && compareFiles(base[0], head[0]) <= 0 {
				next = base[0]
			} else {
				next = head[0]
			}
			var b, h fileRows
			b, base = takeFile(base, next)
			h, head = takeFile(head, next)
			if pairs = pairFunctions(pairs[:0], b, h); !yield(pairs) {
				return
			}
		}
	}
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
	for n < len(rows) && compareFiles(rows[n], like) == 0 {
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
func pairFunctions(pairs []pair, base, head fileRows) []pair {
	add := func(b, h *record.Row) { pairs = append(pairs, pair{b, h, base.hash, head.hash}) }
	unusedBase, unusedHead := base.whole, head.whole
	for b, h := base.named, head.named; len(b) > 0 || len(h) > 0; {
		switch {
		case len(h) == 0 || len(b) > 0 && b[0].Name < h[0].Name:
			add(b[0], head.whole)
			b, unusedHead = b[1:], nil
		case len(b) == 0 || h[0].Name < b[0].Name:
			add(base.whole, h[0])
			h, unusedBase = h[1:], nil
		default:
			add(b[0], h[0])
			b, h = b[1:], h[1:]
		}
	}
	if unusedBase != nil || unusedHead != nil {
		add(base.whole, head.whole)
	}
	return pairs
}
