package exchange

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/occubench/occubench/internal/record"
)

// checkJSON is the part of the JSON of bench check that a report needs.
type checkJSON struct {
	Base       *string
	Checked    int
	Shortfalls []string
	Violations []struct{ Rule, Target, File, Function, Detail, Reproducer string }
	Rules      []struct {
		Rule      string
		Passed    int
		Violated  int
		InBase    int `json:"in_base"`
		Unchecked int `json:"not_checked"`
	}
}

// ReadCheck reads what bench check printed as JSON, as far as a report needs it.
func ReadCheck(in io.Reader, name string) (record.CheckResult, error) {
	const maxSize = 256 << 20
	var doc checkJSON
	decoder := json.NewDecoder(io.LimitReader(asUTF8(in), maxSize))
	if err := decoder.Decode(&doc); err != nil {
		return record.CheckResult{}, fmt.Errorf("%s: not the JSON of bench check, of at most 256 MiB: %w", name, err)
	}
	if doc.Violations == nil || doc.Rules == nil {
		return record.CheckResult{}, fmt.Errorf("%s: not the JSON of bench check: it lacks violations or rules", name)
	}
	// The violations of a second check, appended to the file, must not go unseen.
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return record.CheckResult{}, fmt.Errorf("%s: more follows the JSON of bench check; a file holds one check", name)
	}
	result := record.CheckResult{Checked: doc.Checked, Shortfalls: doc.Shortfalls}
	for _, v := range doc.Violations {
		violation := record.Violation{Rule: v.Rule, Target: v.Target, File: v.File, Function: v.Function, Detail: v.Detail, Reproducer: v.Reproducer}
		if doc.Base == nil {
			violation.Detail += " (checked without --base, so this may not be new)"
		}
		result.Violations = append(result.Violations, violation)
	}
	for _, tally := range doc.Rules {
		result.Rules = append(result.Rules, record.RuleTally(tally))
	}
	return result, nil
}
