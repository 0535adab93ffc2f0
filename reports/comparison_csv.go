package reports

import (
	"encoding/csv"
	"io"

	"github.com/occubench/occubench/reports/internal/sheet"
)

func (c *Comparison) writeCSV(w io.Writer) error {
	out := csv.NewWriter(w)
	if err := out.Write([]string{"target", "file", "function", "metric", "base", "head", "judgement", "reason"}); err != nil {
		return err
	}
	for _, j := range []judgement{regression, improvement, neither} {
		for ch := range c.changes(j) {
			record := []string{ch.Target, ch.File, ch.Function, ch.Metric, ch.Base.String(), ch.Head.String(), string(j), ch.Reason}
			for i, cell := range record {
				record[i] = sheet.Guard(cell)
			}
			if err := out.Write(record); err != nil {
				return err
			}
		}
		if j == neither {
			continue
		}
		// Without these rows, a verdict that rests on a shift would leave no trace here.
		for _, s := range c.shiftsJudged(j) {
			base, head := value{number: s.base}, value{number: s.head}
			reason := "corpus-wide shift of " + s.format(s.effect)
			if err := out.Write([]string{s.target, "", "", s.metric.String(), base.String(), head.String(), string(j), reason}); err != nil {
				return err
			}
		}
	}
	out.Flush()
	return out.Error()
}
