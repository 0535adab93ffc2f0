package reports

import (
	"cmp"
	"io"
	"iter"
	"slices"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/verdict"
)

func (r Report) writeJSON(w io.Writer) error {
	out := comparisonJSON{
		Verdict: nullIfZero(r.Verdict()), Error: errorJSON(r.Err()),
		Filters:    filtersJSON{[]string{}, []string{}, []string{}, []string{}},
		Accounting: map[string]int{}, Warnings: orEmpty(append(r.unjudged(), r.limits().warnings()...)),
		Regressions: []change{}, Improvements: []change{}, Accepted: []change{}, Ignored: []change{},
		Unpaired: []troubledJSON{}, SameCode: []functionPlaceJSON{}, ReportedDrops: []change{},
		Totals: []totalJSON{}, Shifts: []shiftJSON{}, Timings: []timingJSON{},
		Violations: []reportedViolationJSON{}, NotChecked: orEmpty(r.NotChecked),
		Ambiguous: []ambiguityJSON{}, BrokenLimits: r.limits().broken(), UnprovenLimits: r.limits().unproven(),
	}
	for _, v := range r.Violations {
		out.Violations = append(out.Violations, reportedViolationJSON{v.Rule, v.Target, v.File, v.Function, v.Detail, nullIfZero(v.Reproducer)})
	}
	var sum verdict.Accounting
	for _, c := range r.comparisons() {
		sum.Add(c.Accounting)
		out.addFilters(c)
		out.addLists(c, r.corpusOf(c))
		out.Vary = cmp.Or(out.Vary, &c.Vary)
		out.Changed += len(c.Changed)
		out.Edited += c.Edited
		out.Moved += c.Moved
		if c.CodeCompared > 0 {
			if out.CodeChanged == nil {
				out.CodeChanged = new(0)
			}
			*out.CodeChanged += c.CodeChanged
		}
		for _, warning := range c.warnings() {
			out.Warnings = append(out.Warnings, r.about(c, warning))
		}
		if r.several() {
			out.Corpora = append(out.Corpora, corpusVerdictJSON{
				c.Head.Corpus, nullIfZero(c.Verdict), errorJSON(c.whyNoVerdict()), c.sidesJSON(), c.Functions[verdict.Compared], coverageJSON(c.Accounting),
			})
		} else {
			out.sidesJSON = c.sidesJSON()
		}
	}
	out.Compared, out.Coverage = sum.Functions[verdict.Compared], coverageJSON(sum)
	for category, n := range sum.Functions {
		out.Accounting[verdict.Category(category).String()] = n
	}
	return writeJSON(w, out)
}

func errorJSON(err error) *string {
	if err == nil {
		return nil
	}
	return new(err.Error())
}

func coverageJSON(a verdict.Accounting) *float64 {
	if a.BaseTotal() == 0 {
		return nil
	}
	return new(a.Coverage())
}

func (c comparison) sidesJSON() sidesJSON {
	out := sidesJSON{Base: new(newRunJSON(c.Base)), Head: new(newRunJSON(c.Head))}
	if found := c.Options.Baseline; found.From != "" {
		out.Baseline = &baselineJSON{found.From, found.Distance}
	}
	return out
}

func (out *comparisonJSON) addFilters(c comparison) {
	join := func(list *[]string, items ...string) {
		for _, item := range items {
			if !slices.Contains(*list, item) {
				*list = append(*list, item)
			}
		}
	}
	out.MinCoverage = &c.Options.MinCoverage
	join(&out.Filters.Targets, c.Options.Targets...)
	join(&out.Filters.Include, c.Options.Include...)
	join(&out.Filters.Gates, describeGates(c.Options.Rules)...)
	for _, rule := range c.Ignores {
		join(&out.Filters.Ignore, describeIgnore(rule))
	}
}

func (out *comparisonJSON) addLists(c comparison, corpus string) {
	join := func(list *[]change, changes iter.Seq[verdict.Change]) {
		for ch := range worded(changes) {
			ch.Corpus = corpus
			*list = append(*list, ch)
		}
	}
	join(&out.Regressions, c.Changes(verdict.Regression))
	join(&out.Improvements, c.Changes(verdict.Improvement))
	join(&out.Accepted, c.ChangesAndShifts(verdict.AcceptedLoss))
	join(&out.Ignored, c.Changes(verdict.IgnoredLoss))
	for _, p := range c.Troubled {
		out.Unpaired = append(out.Unpaired, newTroubledJSON(corpus, p))
	}
	for _, a := range c.Ambiguities {
		out.Ambiguous = append(out.Ambiguous, newAmbiguityJSON(corpus, a))
	}
	for _, p := range c.ReportedDrops {
		base, head, _ := p.Values(engine.ReportedOccupancy)
		out.ReportedDrops = append(out.ReportedDrops, change{
			Corpus: corpus, Target: p.Target(), File: p.File(), Function: p.Name(),
			Metric: engine.ReportedOccupancy.String(), Base: value{number: base}, Head: value{number: head},
		})
	}
	for _, p := range c.SameCode {
		out.SameCode = append(out.SameCode, functionPlaceJSON{corpus, p.Target(), p.File(), p.Name()})
	}
	for _, tally := range c.Targets {
		for _, t := range tally.Totals {
			if t.Pairs > 0 {
				out.Totals = append(out.Totals, newTotalJSON(corpus, t))
			}
		}
	}
	for _, s := range c.Shifts {
		out.Shifts = append(out.Shifts, newShiftJSON(corpus, s))
	}
	for _, t := range c.Timings {
		out.Timings = append(out.Timings, newTimingJSON(corpus, t, c.Options.Interleaved))
	}
}
