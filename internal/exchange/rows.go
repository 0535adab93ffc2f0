package exchange

import (
	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
)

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
