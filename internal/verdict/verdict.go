// Package verdict is the judge: it says whether a head is worse than a base. Every command and
// page gets its answer here. It does no I/O and leaves all wording to package reports.
// It serves bench alone, and is no promise to other programs.
//
// [Compare] pairs the functions of two runs, holds each pair against the gates, tests the corpus
// for shifts, and sets aside what is ignored or accepted. One regression is enough to fail.
// To pass takes more than the absence of one: it takes evidence, and a [Gap] says what is lacking.
package verdict

import (
	"slices"

	"github.com/occubench/occubench/engine/verify"
	"github.com/occubench/occubench/internal/record"
)

// Outcome is all that an exit status tells. The zero Outcome is CannotTell, so that
// code which forgets to judge cannot pass.
type Outcome int

const (
	CannotTell Outcome = iota
	Pass
	Fail
)

// And joins the outcomes of two parts. A failure stands whatever else is unknown,
// and a pass needs both parts to pass.
func (o Outcome) And(other Outcome) Outcome {
	switch {
	case o == Fail || other == Fail:
		return Fail
	case o == Pass && other == Pass:
		return Pass
	}
	return CannotTell
}

// Verdict is the answer to what a change did. The zero Verdict is None.
type Verdict string

const (
	None      Verdict = ""
	Unchanged Verdict = "unchanged"
	Improved  Verdict = "improved"
	Regressed Verdict = "regressed"
	Mixed     Verdict = "mixed" // a gain never cancels a loss
)

// Outcome leaves out whether anything improved.
func (v Verdict) Outcome() Outcome {
	switch v {
	case Unchanged, Improved:
		return Pass
	case Regressed, Mixed:
		return Fail
	}
	return CannotTell
}

func verdictOf(outcome Outcome, gained bool) Verdict {
	switch {
	case outcome == Fail && gained:
		return Mixed
	case outcome == Fail:
		return Regressed
	case outcome == Pass && gained:
		return Improved
	case outcome == Pass:
		return Unchanged
	}
	return None
}

// Overall is the verdict on a change that was compared on several corpora, and may have been held to limits and invariants too.
// A problem is whatever kept a part of that from being done.
func Overall(comparisons []*Comparison, limits []*LimitCheck, violations []record.Violation, problem error) Verdict {
	outcome, gained := CannotTell, false
	if len(comparisons) > 0 && problem == nil {
		outcome = Pass
	}
	for _, c := range comparisons {
		outcome = outcome.And(c.Verdict.Outcome())
		gained = gained || c.has(Improvement)
	}
	outcome = outcome.And(OfLimits(limits))
	if len(violations) > 0 {
		outcome = Fail
	}
	return verdictOf(outcome, gained)
}

// OfLimits is the outcome of holding runs to their limits, and to nothing else. With no limit there is nothing to break.
func OfLimits(checks []*LimitCheck) Outcome {
	outcome := Pass
	for _, check := range checks {
		outcome = outcome.And(check.Outcome())
	}
	return outcome
}

// OfCheck is the outcome of holding an engine to the scheduler's invariants.
func OfCheck(result record.CheckResult) Outcome {
	switch {
	case len(result.Violations) > 0:
		return Fail
	case result.Checked > 0 && len(result.Shortfalls) == 0:
		return Pass
	}
	return CannotTell
}

// OfProofs is the outcome of verifying the functions of a schedule.
func OfProofs(results []verify.Result) Outcome {
	switch {
	case slices.ContainsFunc(results, func(r verify.Result) bool { return r.Fault != nil }):
		return Fail
	case len(results) > 0:
		return Pass
	}
	return CannotTell
}

// decide gives a finished comparison its verdict.
func (c *Comparison) decide() {
	outcome := CannotTell
	switch {
	case c.has(Regression):
		outcome = Fail
	case c.Noticed() > 0 && len(c.Gaps) == 0:
		outcome = Pass
	}
	c.Verdict = verdictOf(outcome, c.has(Improvement))
}

// Regressed reports whether there is any regression, whatever else improved.
func (c *Comparison) Regressed() bool { return c.Verdict.Outcome() == Fail }

func (c *Comparison) has(j Judgement) bool {
	statuses, functions := c.Judged(j)
	return len(statuses)+len(functions)+len(c.ShiftsJudged(j)) > 0
}
