package experiment

// This file words what the search has seen.

import (
	"fmt"
	"slices"

	"github.com/occubench/occubench/internal/text"
)

// place names a cut by the pass that follows it on one side.
func (x *search) place(c cut, side int) string {
	passes := x.engines[side].Passes
	if c[side] == len(passes) {
		return "at the end"
	}
	return "before " + passes[c[side]]
}

// borders returns the first and the last pass of a span, on the side that has more passes in it.
func (x *search) borders(s span) (first, last string) {
	var longest []string
	for side, e := range x.engines {
		passes := e.Passes[x.cuts[s.from][side]:x.cuts[s.to][side]]
		if len(passes) >= len(longest) {
			longest = passes
		}
	}
	return longest[0], longest[len(longest)-1]
}

func (x *search) extent(s span) string {
	first, last := x.borders(s)
	return fmt.Sprintf("from %s to %s", first, last)
}

// describe lists the observations that bound a span. pass is the one that is blamed, if any.
func (x *search) describe(s span, pass string) (seen []string) {
	say := func(format string, args ...any) { seen = append(seen, fmt.Sprintf(format, args...)) }
	starter, finisher := x.engines[s.starter].name, x.engines[1-s.starter].name
	first, last := x.borders(s)
	handedOver := func(when, pass string, figure int64) {
		say("The %s's code from %s %s, finished by the %s, has %s %d.", starter, when, pass, finisher, x.change.Metric, figure)
	}
	handedBefore, handedAfter := s.from > 0 && !s.sameBefore, s.to < len(x.cuts)-1
	switch {
	case s.sameBefore:
		say("Both engines have the same code before %s.", first)
	case handedBefore:
		handedOver("before", first, s.before)
	}
	if handedAfter {
		handedOver("after", last, s.after)
	}
	if handedBefore || handedAfter {
		say("Each engine keeps its own result when it finishes its own code from there.")
	}
	if pass == "" {
		if s.failure != nil {
			const longestMessage = 300
			say("In between, no hand-over that was tried counts. For one, %s.", text.Clip(s.failure.Error(), longestMessage))
		}
		return seen
	}
	if !handedAfter {
		say("No pass follows %s at this depth.", last)
	}
	if first != last {
		say("Of the passes %s, only %s makes changes of its own.", x.extent(s), pass)
	}
	for side, e := range x.engines {
		if !slices.Contains(e.Passes[x.cuts[s.from][side]:x.cuts[s.to][side]], pass) {
			say("The %s does not run %s there.", e.name, pass)
		}
	}
	return seen
}
