package reports

import (
	"io"
	"strconv"

	"github.com/occubench/occubench/engine/verify"
	"github.com/occubench/occubench/internal/text"
)

// proofsJSON is the outcome of verifying a file.
//
// CSV has a row for each function, with the keys of a fault as its columns, and a `status` of `proved` or `fault`.
type proofsJSON struct {
	Checked int         `json:"checked"` // How many functions there were.
	Faults  []faultJSON `json:"faults"`
}

type faultJSON struct {
	Function    string `json:"function"`
	File        string `json:"file"`
	Line        int    `json:"line"`
	Instruction string `json:"instruction"`
	Cause       string `json:"cause"`
}

// WriteProofs prints what the verifier found between the files named before and after.
func WriteProofs(w io.Writer, f Format, before, after string, results []verify.Result) error {
	report := proofsJSON{len(results), []faultJSON{}}
	t := table{columns: textColumns("function", "status", "file", "line", "instruction", "cause")}
	for _, r := range results {
		if r.Fault == nil {
			t.add(r.Function, "proved")
			continue
		}
		fault := faultJSON{r.Function, after, r.Fault.Line, r.Fault.Instruction, r.Fault.Cause}
		if r.Fault.InBefore {
			fault.File = before
		}
		report.Faults = append(report.Faults, fault)
		t.add(r.Function, "fault", fault.File, strconv.Itoa(fault.Line), fault.Instruction, fault.Cause)
	}
	switch f {
	case JSON:
		return writeJSON(w, report)
	case CSV:
		return t.writeCSV(w)
	}
	p := newPage(f)
	p.heading("Proved %d of %s", len(results)-len(report.Faults), text.Count(len(results), "function"))
	for _, fault := range report.Faults {
		p.heading("%s:%d: in %s: %s", fault.File, fault.Line, text.Function(fault.Function, nameWidth), fault.Cause)
		if fault.Instruction != "" {
			p.line("  %s", fault.Instruction)
		}
	}
	return p.writeTo(w)
}
