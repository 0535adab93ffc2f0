package exchange

import (
	"fmt"
	"slices"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
)

// compareRows is the order of [record.RunResults].
func compareRows(a, b *record.Row) int {
	switch {
	case a.Target != b.Target:
		return strings.Compare(a.Target, b.Target)
	case a.File != b.File:
		return strings.Compare(a.File, b.File)
	}
	return strings.Compare(a.Name, b.Name)
}

func sortedRows(rows []record.Row) []*record.Row {
	sorted := make([]*record.Row, len(rows))
	for i := range rows {
		sorted[i] = &rows[i]
	}
	slices.SortFunc(sorted, compareRows)
	return sorted
}

// knows makes a test for the rows that have a value for a metric.
func knows(m engine.Metric) func(*record.Row) bool {
	return func(row *record.Row) bool {
		_, known := row.Values.Get(m)
		return known
	}
}

func partition[T any](items []T, test func(T) bool) (passed, failed []T) {
	for _, item := range items {
		if test(item) {
			passed = append(passed, item)
		} else {
			failed = append(failed, item)
		}
	}
	return passed, failed
}

// listFirst joins the first few items, and counts the others.
func listFirst(items []string, most int) string {
	if len(items) <= most {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
}

func runLabel(r record.Run) string {
	if r.Name == "" {
		return fmt.Sprintf("run %d", r.ID)
	}
	return fmt.Sprintf("run %d %q", r.ID, r.Name)
}
