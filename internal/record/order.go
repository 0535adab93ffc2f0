package record

import (
	"cmp"
	"slices"

	"github.com/occubench/occubench/engine"
)

// WorstFirst orders rows by a figure: the fewest waves first, or the most of anything else. Rows that
// do not know it come last, and those that were not measured after them.
func WorstFirst(rows []Row, m engine.Metric) {
	sign := -1
	if m.Info().Direction == engine.HigherIsBetter || m == engine.ReportedOccupancy {
		sign = 1
	}
	rank := func(row *Row) int {
		switch {
		case row.Status != engine.OK:
			return 2
		case !row.Values.Knows(m):
			return 1
		}
		return 0
	}
	slices.SortStableFunc(rows, func(a, b Row) int {
		x, _ := a.Values.Get(m)
		y, _ := b.Values.Get(m)
		return cmp.Or(cmp.Compare(rank(&a), rank(&b)), sign*cmp.Compare(x, y))
	})
}

// Top keeps the first so many kernels, and every row that was not measured.
func Top(rows []Row, count int) []Row {
	return slices.DeleteFunc(slices.Clone(rows), func(row Row) bool {
		if row.Status != engine.OK {
			return false
		}
		count--
		return count < 0
	})
}
