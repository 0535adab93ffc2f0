package reports

import (
	"fmt"
	"io"
	"strconv"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/text"
)

// Reduction is a test that was cut from a function, and still shows its loss.
type Reduction struct {
	Target, File, Function string
	Metric                 string // that got worse; "status" if the head fails
	Base, Head             ReducedSide
	// InstructionsBefore and InstructionsAfter count those of the input, in the function and what it needs.
	InstructionsBefore, InstructionsAfter int
	Tries                                 int
	Ended                                 string // why the reduction stopped, as a clause
	Reducer                               string // the version of llvm-reduce
	Test, Report                          string // their paths
	Checks                                string // what the test's CHECK lines hold the code to
	Notes                                 []string
}

// ReducedSide is what one engine makes of the function, and of the test.
type ReducedSide struct {
	Run           record.Run
	Engine        engine.Identity
	Before, After engine.Function
	Command       string // compiles the test in its own folder; already quoted
}

// WriteReduction prints a reduction. As Markdown it is a report for a bug tracker.
func WriteReduction(w io.Writer, f Format, r Reduction) error {
	switch f {
	case JSON:
		return writeJSON(w, r.json())
	case CSV:
		return r.dataTable().writeCSV(w)
	}
	out := explanationText{newPage(f)}
	out.heading("%s on %s: %s", text.Function(r.Function, screenWidth), r.Target, r.loss())
	for _, side := range r.sides() {
		out.line("%s: %s, as %s%s", side.name, side.Engine.Version, side.Engine.Command, side.revision())
	}
	out.line("The test was cut from %s with llvm-reduce (%s): %d of %s left after %s, when %s.",
		r.File, r.Reducer, r.InstructionsAfter, text.Count(r.InstructionsBefore, "instruction"), text.Count(r.Tries, "attempt"), r.Ended)
	out.line("It passes with the base and fails with the head. It checks %s.", r.Checks)
	for _, note := range r.Notes {
		out.line("%s", note)
	}
	out.spacedTable(r.figures())
	out.heading("To compile the test, in its folder:")
	out.code("sh", []string{"# base", r.Base.Command, "# head", r.Head.Command})
	if f != Markdown {
		out.heading("Wrote %s and %s.", r.Test, r.Report)
	}
	return out.writeTo(w)
}

type namedReducedSide struct {
	name string
	ReducedSide
}

func (r Reduction) sides() [2]namedReducedSide {
	return [2]namedReducedSide{{"base", r.Base}, {"head", r.Head}}
}

func (s ReducedSide) revision() string {
	switch {
	case s.Run.Source.Dirty:
		return ", built at " + s.Run.Source.Commit + " with uncommitted changes"
	case s.Run.Source.Commit != "":
		return ", built at " + s.Run.Source.Commit
	case s.Run.Revision != "":
		return ", revision " + s.Run.Revision
	}
	return ""
}

func (r Reduction) loss() string {
	if r.Head.After.Status != engine.OK {
		return fmt.Sprintf("the head's status is %s (%s)", r.Head.After.Status, r.Head.After.Reason)
	}
	m, _ := engine.MetricNamed(r.Metric)
	return fmt.Sprintf("%s goes from %s to %s in the test", m, formatValue(r.Base.After.Values, m), formatValue(r.Head.After.Values, m))
}

// results are in the order of the columns.
func (r Reduction) results() []engine.Function {
	return []engine.Function{r.Base.Before, r.Head.Before, r.Base.After, r.Head.After}
}

// figures leaves out those that are zero or unknown throughout.
func (r Reduction) figures() table {
	t := table{columns: append(textColumns("metric"), numberColumns("function, base", "function, head", "test, base", "test, head")...)}
	for _, m := range engine.ExactMetrics() {
		row, informative := []string{m.String()}, false
		for _, result := range r.results() {
			value, _ := result.Values.Get(m)
			row, informative = append(row, formatValue(result.Values, m)), informative || value != 0
		}
		if informative {
			t.add(row...)
		}
	}
	return t
}

func (r Reduction) dataTable() table {
	t := table{columns: textColumns("target", "file", "function", "metric", "base", "head", "reduced_base", "reduced_head")}
	add := func(metric string, cell func(engine.Function) string) {
		row := []string{r.Target, r.File, r.Function, metric}
		for _, result := range r.results() {
			row = append(row, cell(result))
		}
		t.add(row...)
	}
	add("status", func(f engine.Function) string { return string(f.Status) })
	for _, m := range engine.ExactMetrics() {
		add(m.String(), func(f engine.Function) string { return formatValue(f.Values, m) })
	}
	before, after := strconv.Itoa(r.InstructionsBefore), strconv.Itoa(r.InstructionsAfter)
	t.add(r.Target, r.File, r.Function, "input_instructions", before, before, after, after)
	return t
}

type reductionJSON struct {
	Target             string          `json:"target"`
	File               string          `json:"file"`
	Function           string          `json:"function"`
	Metric             string          `json:"metric"`
	Base               reducedSideJSON `json:"base"`
	Head               reducedSideJSON `json:"head"`
	InstructionsBefore int             `json:"instructions_before"`
	InstructionsAfter  int             `json:"instructions_after"`
	Attempts           int             `json:"attempts"`
	Ended              string          `json:"ended"` // Why the search stopped.
	Test               string          `json:"test"`  // The path of the reduced test.
	Report             string          `json:"report"`
	Notes              []string        `json:"notes"`
}

type reducedSideJSON struct {
	Run     runJSON           `json:"run"`
	Command string            `json:"command"`
	Before  reducedResultJSON `json:"before"` // The result on the function as it was.
	After   reducedResultJSON `json:"after"`  // The result on the reduced test.
}

type reducedResultJSON struct {
	Status  engine.Status   `json:"status"`
	Reason  *string         `json:"reason"`
	Metrics map[string]*int `json:"metrics"`
}

func (r Reduction) json() reductionJSON {
	result := func(f engine.Function) reducedResultJSON {
		return reducedResultJSON{f.Status, nullIfZero(f.Reason), (&ExplainedSide{Result: f}).json().Metrics}
	}
	side := func(s ReducedSide) reducedSideJSON {
		return reducedSideJSON{newRunJSON(s.Run), s.Command, result(s.Before), result(s.After)}
	}
	return reductionJSON{
		Target: r.Target, File: r.File, Function: r.Function, Metric: r.Metric, Base: side(r.Base), Head: side(r.Head),
		InstructionsBefore: r.InstructionsBefore, InstructionsAfter: r.InstructionsAfter, Attempts: r.Tries, Ended: r.Ended,
		Test: r.Test, Report: r.Report, Notes: orEmpty(r.Notes),
	}
}
