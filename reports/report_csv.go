package reports

import (
	"encoding/csv"
	"io"
	"slices"
	"strings"

	"github.com/occubench/occubench/reports/internal/sheet"
)

func (r Report) writeCSV(w io.Writer) error {
	out := csv.NewWriter(w)
	write := func(corpus string, record ...string) {
		if r.several() {
			record = append(record, corpus)
		}
		for i, cell := range record {
			record[i] = sheet.Guard(cell)
		}
		_ = out.Write(record) // the writer keeps its first error
	}
	write("corpus", "target", "file", "function", "metric", "base", "head", "judgement", "reason")
	for _, v := range r.Violations {
		write("", v.Target, v.File, v.Function, v.Rule, "", "", "violation", v.Detail)
	}
	for _, j := range []judgement{regression, improvement, acceptedLoss, ignoredLoss, neither} {
		for _, c := range r.Comparisons {
			// Without the shifts, a verdict that rests on one would leave no trace here.
			for ch := range c.changesAndShifts(j) {
				reason := strings.Join(slices.DeleteFunc([]string{ch.Reason, ch.remark()}, func(s string) bool { return s == "" }), "; ")
				write(c.head.Corpus, ch.Target, ch.File, ch.Function, ch.Metric, ch.Base.String(), ch.Head.String(), string(j), reason)
			}
		}
	}
	out.Flush()
	return out.Error()
}
