package reports

import (
	"errors"
	"fmt"

	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/reports/internal/text"
)

// AddCheck makes a check's violations part of the report. A check that could judge
// nothing keeps the report from passing.
func (r *Report) AddCheck(result record.CheckResult) {
	r.Violations = append(r.Violations, result.Violations...)
	if result.Checked == 0 {
		r.Problem = errors.Join(r.Problem, errors.New("no function could be checked against the scheduler's invariants"))
	}
	for _, tally := range result.Rules {
		if tally.Unchecked > 0 {
			r.NotChecked = append(r.NotChecked, fmt.Sprintf("%s could not be applied to %s", tally.Rule, text.Count(tally.Unchecked, "function")))
		}
	}
}
