package reports

import (
	"encoding/csv"
	"io"
	"slices"
	"strings"

	"github.com/occubench/occubench/internal/escape"
	"github.com/occubench/occubench/internal/verdict"
)

func (r Report) writeCSV(w io.Writer) error {
	out := csv.NewWriter(w)
	write := func(corpus string, cells ...string) {
		if r.several() {
			cells = append(cells, corpus)
		}
		for i, cell := range cells {
			cells[i] = escape.Cell(cell)
		}
		_ = out.Write(cells) // the writer keeps its first error
	}
	write("corpus", "target", "file", "function", "metric", "base", "head", "judgement", "reason")
	if err := r.Err(); err != nil { // or a table without rows would read as a pass
		write("", "", "", "", "", "", "", "no_verdict", strings.ReplaceAll(err.Error(), "\n", "; "))
	}
	for _, v := range r.Violations {
		write("", v.Target, v.File, v.Function, v.Rule, "", "", "violation", v.Detail)
	}
	for _, b := range r.limits().broken() {
		write(b.Corpus, b.Target, b.File, b.Function, b.Metric, "", b.describeValue(), "broken_limit", describeLimit(b.limit))
	}
	for _, j := range []verdict.Judgement{verdict.Regression, verdict.Improvement, verdict.AcceptedLoss, verdict.IgnoredLoss, verdict.Neither} {
		for _, c := range r.comparisons() {
			// Without the shifts, a verdict that rests on one would leave no trace here.
			for ch := range worded(c.ChangesAndShifts(j)) {
				reason := strings.Join(slices.DeleteFunc([]string{ch.Reason, string(ch.Bound), ch.remark(), c.noteOn(ch.pair)}, func(s string) bool { return s == "" }), "; ")
				write(c.Head.Corpus, ch.Target, ch.File, ch.Function, ch.Metric, ch.Base.String(), ch.Head.String(), string(j), reason)
			}
		}
	}
	for _, c := range r.comparisons() {
		for _, p := range c.Troubled {
			write(c.Head.Corpus, p.Target(), p.File(), p.Name(), verdict.StatusMetric, "", string(p.Head.Status), "unpaired", describeTrouble(p))
		}
		for _, a := range c.Ambiguities {
			for _, row := range a.Head {
				write(c.Head.Corpus, row.Target, row.File, row.Name, verdict.StatusMetric, "", string(row.Status), "ambiguous", describeAmbiguity(a))
			}
		}
	}
	out.Flush()
	return out.Error()
}
