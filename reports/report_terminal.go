package reports

import (
	"fmt"
	"io"

	"github.com/occubench/occubench/internal/text"
)

func (r Report) writeTerminal(w io.Writer, all bool) error {
	p := comparisonPage{page: newPage(Table), all: all}
	if r.Title != "" {
		p.line("%s", r.Title)
	}
	p.line("%s", r.headline())
	for _, gap := range r.unjudged() {
		p.line("Warning: %s", gap)
	}
	for _, warning := range r.limits().warnings() {
		p.line("Warning: %s", warning)
	}
	for _, line := range r.limits().facts() {
		p.line("%s", line)
	}
	for _, c := range r.comparisons() {
		p.c = c
		if r.several() {
			p.heading("== %s", r.about(p.c, p.c.alone().headline()))
		}
		p.body()
	}
	p.brokenLimits(r.limits())
	if n := len(r.Violations); n > 0 {
		for _, v := range r.Violations[:p.listHeading("New violations", n, 5)] {
			p.line("%s: %s in %s on %s: %s", v.Rule, text.Function(v.Function, roomyWidth), v.File, v.Target, text.Clip(v.Detail, longestReason))
		}
	}
	if len(r.NotChecked) > 0 {
		p.heading("Not checked")
		for _, sentence := range r.NotChecked {
			p.line("%s", sentence)
		}
	}
	for _, e := range r.Examples {
		p.heading("Example: %s in %s on %s", text.Function(e.Function, roomyWidth), e.File, e.Target)
		if e.Cause != "" {
			p.line("%s", e.Cause)
		}
		p.verbatim(e.diffLines())
	}
	for _, step := range r.nextSteps() {
		p.heading("%s:", step.purpose)
		for _, command := range step.commands {
			p.verbatim(text.Lines(command))
		}
	}
	if r.Link != "" {
		p.heading("Full report: %s", r.Link)
	}
	return p.writeTo(w)
}

// verbatim adds printable lines that must not be wrapped.
func (p comparisonPage) verbatim(lines []string) {
	for _, line := range lines {
		fmt.Fprintln(&p.content, " ", line)
	}
}
