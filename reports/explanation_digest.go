package reports

import (
	"fmt"
	"strings"
)

// Digest returns the explanation in a paragraph and a few lines of diff, as for an [Example].
func (e Explanation) Digest() (cause, diff string) {
	const diffLines = 16
	sentences := []string{e.Cause, e.Inherited}
	if len(e.Pressures) > 0 {
		sentences = append(sentences, e.Pressures[0].additions())
	}
	if e.Diff != nil && len(e.Diff.Lines) > diffLines {
		sentences = append(sentences, fmt.Sprintf("The diff ignores register numbers; this part of its %d lines shows %s.", len(e.Diff.Lines), e.Diff.excerptShows()))
	}
	return strings.Join(strings.Fields(strings.Join(sentences, " ")), " "), strings.Join(e.Diff.excerptTexts(diffLines), "\n")
}

// additions names what a higher peak holds more of.
func (p PressureChange) additions() string {
	const mostNamed = 3
	if p.Base == nil || p.Head == nil || p.Head.Peak <= p.Base.Peak {
		return ""
	}
	var parts []string
	for _, o := range p.Opcodes {
		if o.Head > o.Base && len(parts) < mostNamed {
			parts = append(parts, fmt.Sprintf("%s (%+d)", o.Opcode, o.Head-o.Base))
		}
	}
	return "At the peak, more registers hold results of " + strings.Join(parts, ", ") + "."
}
