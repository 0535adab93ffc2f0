package reports

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/text"
	"github.com/occubench/occubench/internal/verdict"
)

// Report is all that the author of a change is told about it.
type Report struct {
	Title       string                // optional
	Comparisons []*verdict.Comparison // one for each corpus
	// Problem says why a comparison is missing, such as for lack of a baseline.
	// A report that has one never passes.
	Problem error

	// Limits are of the runs that are in no comparison. A comparison has its own.
	Limits []*verdict.LimitCheck

	Examples   []Example
	Violations []record.Violation // those that are new in the head
	NotChecked []string           // a sentence for each rule that could not be applied

	// These are command lines, already quoted. Explain, Reduce and Accept are shown only with a regression.
	Reproduce, Explain, Reduce, Accept []string
	Link                               string // the http or https address of the full report, if any
}

// Example shows what happened to the code of one function.
type Example struct {
	Corpus, Target, File, Function string
	Cause                          string // a sentence or two
	Diff                           string // a unified diff, of which only the start is shown
}

// WriteReport prints a report. The formats for people show only the top of each
// list unless all is set; CSV and JSON are always complete.
func WriteReport(w io.Writer, f Format, r Report, all bool) error {
	switch f {
	case JSON:
		return r.writeJSON(w)
	case CSV:
		return r.writeCSV(w)
	case HTML:
		return r.outline(rowLimit(mostHTMLRows, all)).WriteHTML(w)
	case Markdown:
		_, err := io.WriteString(w, r.outline(rowLimit(mostMarkdownRows, all)).Markdown())
		return err
	}
	return r.writeTerminal(w, all)
}

// Markdown returns the report in at most limit bytes. Lists are cut at a row and say how
// many were left out. The verdict, the coverage and the commands that reproduce it go last.
func (r Report) Markdown(limit int) string {
	const bytesPerRow = 1000 // of each list; there are several, and nobody reads a full comment
	for most := max(limit/bytesPerRow, visibleRows); ; most /= 2 {
		outline := r.outline(most)
		if s := outline.Markdown(); len(s) <= limit {
			return s
		} else if most == 0 {
			return outline.Essentials(limit)
		}
	}
}

const mostMarkdownRows, mostHTMLRows, everyRow = 50, 1000, math.MaxInt

func rowLimit(most int, all bool) int {
	if all {
		return everyRow
	}
	return most
}

// Verdict is the judge's on all that the report holds.
func (r Report) Verdict() verdict.Verdict {
	return verdict.Overall(r.Comparisons, r.limits(), r.Violations, r.Problem)
}

func (r Report) limits() limitChecks {
	checks := slices.Clone(r.Limits)
	for _, c := range r.Comparisons {
		if c.Limits != nil {
			checks = append(checks, c.Limits)
		}
	}
	return checks
}

// IsEmpty reports whether it has no finding to show, at most a problem.
func (r Report) IsEmpty() bool {
	return len(r.Comparisons)+len(r.Violations)+len(r.limits().broken()) == 0
}

func (r Report) regressed() bool { return r.Verdict().Outcome() == verdict.Fail }

// Err says why there is no verdict, if there is none.
func (r Report) Err() error {
	if r.Verdict() != verdict.None {
		return nil
	}
	return errors.Join(r.gaps()...)
}

func (r Report) comparisons() []comparison {
	list := make([]comparison, len(r.Comparisons))
	for i, c := range r.Comparisons {
		list[i] = comparison{c}
	}
	return list
}

func (c comparison) alone() Report { return Report{Comparisons: []*verdict.Comparison{c.Comparison}} }

// gaps lists what stands in the way of a pass, other than regressions.
func (r Report) gaps() []error {
	var gaps []error
	if r.Problem != nil {
		gaps = append(gaps, r.Problem)
	} else if len(r.Comparisons) == 0 {
		gaps = append(gaps, errors.New("nothing was compared"))
	}
	for _, c := range r.comparisons() {
		if err := c.whyNoVerdict(); err != nil {
			gaps = append(gaps, errors.New(r.about(c, err.Error())))
		}
	}
	return append(gaps, r.limits().gaps()...)
}

// unjudged lists the gaps that a regression elsewhere would otherwise hide.
func (r Report) unjudged() []string {
	var list []string
	if r.regressed() {
		for _, err := range r.gaps() {
			list = append(list, err.Error())
		}
	}
	return list
}

func (r Report) several() bool { return len(r.Comparisons) > 1 }

// corpusOf names a comparison's corpus if there are others to tell it from.
func (r Report) corpusOf(c comparison) string {
	if r.several() {
		return c.Head.Corpus
	}
	return ""
}

func (r Report) about(c comparison, statement string) string {
	if r.several() {
		return "Corpus " + c.Head.Corpus + ": " + statement
	}
	return statement
}

// headline is the verdict and what it rests on, or the reason that there is none.
func (r Report) headline() string {
	if err := r.Err(); err != nil {
		return "No verdict: " + strings.ReplaceAll(err.Error(), "\n", "; ")
	}
	return fmt.Sprintf("Verdict: %s (%s)", r.Verdict(), r.grounds())
}

// grounds counts what the verdict rests on, and then what was set aside.
func (r Report) grounds() string {
	var parts []string
	say := func(n int, noun, after string) {
		if n > 0 {
			parts = append(parts, text.Count(n, noun)+after)
		}
	}
	count := func(j verdict.Judgement) (statuses, functions, shifts int) {
		for _, c := range r.comparisons() {
			s, f := c.Judged(j)
			statuses += len(s)
			functions += len(f)
			shifts += len(c.ShiftsJudged(j))
		}
		return statuses, functions, shifts
	}
	failures, functions, shifts := count(verdict.Regression)
	say(failures, "new failure", "")
	say(len(r.Violations), "new violation", "")
	say(len(r.limits().broken()), "broken limit", "")
	say(functions, "function", " worse")
	say(shifts, "corpus-wide shift", " worse")
	failures, functions, shifts = count(verdict.Improvement)
	say(failures, "failure", " fixed")
	say(functions, "function", " better")
	say(shifts, "corpus-wide shift", " better")
	counted := strings.Join(parts, ", ")

	parts = nil
	for _, j := range []verdict.Judgement{verdict.AcceptedLoss, verdict.IgnoredLoss} {
		n := 0
		for _, c := range r.comparisons() {
			for range c.ChangesAndShifts(j) {
				n++
			}
		}
		say(n, string(j)+" regression", "")
	}
	switch aside := strings.Join(parts, ", "); {
	case aside == "":
		return cmp.Or(counted, "nothing that is judged got worse or better")
	case counted == "":
		return "apart from " + aside
	default:
		return counted + "; apart from " + aside
	}
}

// nextStep is a purpose and the commands for it.
type nextStep struct {
	purpose  string
	commands []string
}

func (r Report) nextSteps() []nextStep {
	steps := []nextStep{{"To reproduce", r.Reproduce}}
	if slices.ContainsFunc(r.Comparisons, (*verdict.Comparison).Regressed) {
		steps = append(steps, nextStep{"To see why a function changed", r.Explain}, nextStep{"To cut a test that shows its loss", r.Reduce},
			nextStep{"If the regressions are intended", r.Accept})
	}
	return slices.DeleteFunc(steps, func(s nextStep) bool { return len(s.commands) == 0 })
}

// diffLines returns the start of the diff.
func (e Example) diffLines() []string {
	const mostLines, widest = 40, 160
	if strings.TrimSpace(e.Diff) == "" {
		return nil
	}
	lines := text.Lines(e.Diff)
	if len(lines) > mostLines {
		lines = append(lines[:mostLines-1], "… "+text.Count(len(lines)-mostLines+1, "more line"))
	}
	for i, line := range lines {
		lines[i] = text.Clip(line, widest)
	}
	return lines
}
