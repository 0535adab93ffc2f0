package reports

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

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

// ReadCheck reads what [WriteCheck] printed as JSON, as far as a report needs it.
func ReadCheck(in io.Reader, name string) (result record.CheckResult, err error) {
	const maxSize = 256 << 20
	var doc checkJSON
	if err := json.NewDecoder(io.LimitReader(in, maxSize)).Decode(&doc); err != nil {
		return result, fmt.Errorf("%s: not the JSON of bench check, of at most 256 MiB: %w", name, err)
	}
	if doc.Violations == nil || doc.Rules == nil {
		return result, fmt.Errorf("%s: not the JSON of bench check: it lacks violations or rules", name)
	}
	result.Checked = doc.Checked
	for _, v := range doc.Violations {
		violation := record.Violation{Rule: v.Rule, Target: v.Target, File: v.File, Function: v.Function, Detail: v.Detail}
		if doc.Base == nil {
			violation.Detail += " (checked without --base, so this may not be new)"
		}
		if v.Reproducer != nil {
			violation.Reproducer = *v.Reproducer
		}
		result.Violations = append(result.Violations, violation)
	}
	for _, tally := range doc.Rules {
		result.Rules = append(result.Rules, record.RuleTally(tally))
	}
	return result, nil
}
