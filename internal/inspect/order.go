package inspect

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
)

// ParseFigure reads the name of a figure that built code has.
func ParseFigure(name string) (engine.Metric, error) {
	ofCompilers := []engine.Metric{engine.Remats, engine.LLVMSchedule, engine.VGPRBound}
	var names []string
	for _, m := range engine.ExactMetrics() {
		if slices.Contains(ofCompilers, m) {
			continue
		}
		if m.String() == name {
			return m, nil
		}
		names = append(names, m.String())
	}
	return 0, fmt.Errorf("built code has the figures %s", strings.Join(names, ", "))
}

// WorstFirst orders rows by a figure: the fewest waves first, or the most of anything else. Rows that
// do not know it come last, and those that were not measured after them.
func WorstFirst(rows []record.Row, m engine.Metric) {
	sign := -1
	if m.Info().Direction == engine.HigherIsBetter || m == engine.ReportedOccupancy {
		sign = 1
	}
	rank := func(row *record.Row) int {
		switch {
		case row.Status != engine.OK:
			return 2
		case !row.Values.Knows(m):
			return 1
		}
		return 0
	}
	slices.SortStableFunc(rows, func(a, b record.Row) int {
		x, _ := a.Values.Get(m)
		y, _ := b.Values.Get(m)
		return cmp.Or(cmp.Compare(rank(&a), rank(&b)), sign*cmp.Compare(x, y))
	})
}

// Top keeps the first so many kernels, and every row that was not measured.
func Top(rows []record.Row, count int) []record.Row {
	return slices.DeleteFunc(slices.Clone(rows), func(row record.Row) bool {
		if row.Status != engine.OK {
			return false
		}
		count--
		return count < 0
	})
}
