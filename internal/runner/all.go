package runner

import (
	"errors"

	"github.com/occubench/occubench/internal/record"
)

// RunAll makes a run of each plan with measure, whose errors are those of [Run]. It goes on
// after a corpus in which nothing could be measured, and returns that error at the end.
func RunAll(plans []Plan, measure func(Plan) (Summary, error)) ([]record.RunSummary, error) {
	var runs []record.RunSummary
	var empty error
	for _, p := range plans {
		summary, err := measure(p)
		if errors.Is(err, ErrNothingMeasured) {
			empty = err
		} else if err != nil {
			return runs, err
		}
		runs = append(runs, summary.RunSummary)
	}
	return runs, empty
}
