package reports

import (
	"io"
	"iter"
	"slices"
)

func (r Report) writeJSON(w io.Writer) error {
	out := comparisonJSON{
		Verdict: nullIfZero(r.verdict()), Error: errorJSON(r.Err()),
		Filters:    filtersJSON{[]string{}, []string{}, []string{}, []string{}},
		Accounting: map[string]int{}, Warnings: orEmpty(r.unjudged()),
		Regressions: []change{}, Improvements: []change{}, Accepted: []change{}, Ignored: []change{},
		Totals: []totalJSON{}, Shifts: []shiftJSON{}, Timings: []timingJSON{},
		Violations: []reportedViolationJSON{}, NotChecked: orEmpty(r.NotChecked),
	}
	for _, v := range r.Violations {
		out.Violations = append(out.Violations, reportedViolationJSON{v.Rule, v.Target, v.File, v.Function, v.Detail, nullIfZero(v.Reproducer)})
	}
	var sum accounting
	for _, c := range r.Comparisons {
		sum.add(c.accounting)
		out.addFilters(c)
		out.addLists(c, r.corpusOf(c))
		out.Changed += len(c.changed)
		if c.codeCompared > 0 {
			if out.CodeChanged == nil {
				out.CodeChanged = new(0)
			}
			*out.CodeChanged += c.codeChanged
		}
		for _, warning := range c.warnings() {
			out.Warnings = append(out.Warnings, r.about(c, warning))
		}
		if r.several() {
			out.Corpora = append(out.Corpora, corpusVerdictJSON{
				c.head.Corpus, nullIfZero(c.verdict()), errorJSON(c.Err()), c.sidesJSON(), c.functions[compared], c.coverageJSON(),
			})
		} else {
			out.sidesJSON = c.sidesJSON()
		}
	}
	out.Compared, out.Coverage = sum.functions[compared], sum.coverageJSON()
	for category, n := range sum.functions {
		out.Accounting[categoryNames[category]] = n
	}
	return writeJSON(w, out)
}

func errorJSON(err error) *string {
	if err == nil {
		return nil
	}
	return new(err.Error())
}

func (a *accounting) coverageJSON() *float64 {
	if a.baseTotal() == 0 {
		return nil
	}
	return new(a.coverage())
}

func (c *Comparison) sidesJSON() sidesJSON {
	out := sidesJSON{Base: new(newRunJSON(c.base)), Head: new(newRunJSON(c.head))}
	if found := c.options.Baseline; found.From != "" {
		out.Baseline = &baselineJSON{found.From, found.Distance}
	}
	return out
}

func (out *comparisonJSON) addFilters(c *Comparison) {
	join := func(list *[]string, items ...string) {
		for _, item := range items {
			if !slices.Contains(*list, item) {
				*list = append(*list, item)
			}
		}
	}
	out.MinCoverage = &c.options.MinCoverage
	join(&out.Filters.Targets, c.options.Targets...)
	join(&out.Filters.Include, c.options.Include...)
	join(&out.Filters.Gates, c.options.Rules.describeGates()...)
	for _, rule := range c.ignoreRules {
		join(&out.Filters.Ignore, rule.describe())
	}
}

func (out *comparisonJSON) addLists(c *Comparison, corpus string) {
	join := func(list *[]change, changes iter.Seq[change]) {
		for ch := range changes {
			ch.Corpus = corpus
			*list = append(*list, ch)
		}
	}
	join(&out.Regressions, c.changes(regression))
	join(&out.Improvements, c.changes(improvement))
	join(&out.Accepted, c.changesAndShifts(acceptedLoss))
	join(&out.Ignored, c.changes(ignoredLoss))
	for _, tally := range c.targets {
		for _, t := range tally.totals {
			if t.pairs > 0 {
				out.Totals = append(out.Totals, newTotalJSON(corpus, t))
			}
		}
	}
	for _, s := range c.shifts {
		out.Shifts = append(out.Shifts, newShiftJSON(corpus, s))
	}
	for _, t := range c.timings {
		out.Timings = append(out.Timings, newTimingJSON(corpus, t, c.options.Interleaved))
	}
}
