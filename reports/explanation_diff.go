package reports

import (
	"fmt"
	"slices"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/text"
)

// excerptTexts returns at most so many lines of the diff, from where it shows the change
// best. They are printable, start with ' ', '-', '+' or "@@", and may hold backticks.
func (d *CodeDiff) excerptTexts(most int) []string {
	if d == nil {
		return nil
	}
	lines := diffTexts(d.excerpt(most))
	for i, line := range lines {
		lines[i] = text.Clip(line, roomyWidth)
	}
	return lines
}

func (d *CodeDiff) excerpt(most int) []DiffLine {
	if len(d.Lines) <= most {
		return d.Lines
	}
	if most > 1 {
		lines := d.window(most - 1)
		if lines[len(lines)-1].Mark == '@' {
			lines = lines[:len(lines)-1]
		}
		if len(lines) > 0 && lines[0].Mark != '@' {
			return append([]DiffLine{{Mark: '@', Base: lines[0].Base, Head: lines[0].Head}}, lines...)
		}
		return lines
	}
	return d.window(most)
}

// window finds the lines in a row that have the most telling lines, and then the most changed ones.
func (d *CodeDiff) window(most int) []DiffLine {
	weight := func(line DiffLine) int {
		switch {
		case line.Telling:
			return most + 1 // more than any number of other lines
		case line.Mark == '-' || line.Mark == '+':
			return 1
		}
		return 0
	}
	var start, best, sum int
	for i, line := range d.Lines {
		sum += weight(line)
		if i >= most {
			sum -= weight(d.Lines[i-most])
		}
		if sum > best {
			start, best = max(0, i+1-most), sum
		}
	}
	// Put the telling lines in the middle.
	first, last := -1, -1
	for i := start; i < start+most; i++ {
		if !d.Lines[i].Telling {
			continue
		}
		if first < 0 {
			first = i
		}
		last = i
	}
	if first >= 0 {
		start = max(0, min((first+last+2-most)/2, len(d.Lines)-most))
	}
	return d.Lines[start : start+most]
}

func diffTexts(lines []DiffLine) []string {
	texts := make([]string, len(lines))
	for i, line := range lines {
		texts[i] = string(line.Mark) + line.Text
		if line.Mark == '@' {
			texts[i] = fmt.Sprintf("@@ -%d +%d @@", line.Base, line.Head)
		}
	}
	return texts
}

func (d *CodeDiff) count(mark byte) (n int) {
	for _, line := range d.Lines {
		if line.Mark == mark {
			n++
		}
	}
	return n
}

func (x explainer) diff() {
	d := x.Diff
	if d == nil || x.Base.Result.CodeHash == x.Head.Result.CodeHash {
		return
	}
	what := "Final code"
	if x.Head.Run.Depth == engine.Sched {
		what = "Scheduled code"
	}
	if len(d.Lines) == 0 {
		x.out.heading("%s", what)
		x.out.line("The same instructions stand in the same order; only registers or labels differ.")
		return
	}
	x.out.heading("%s, ignoring register numbers: %d of %d lines went, %d of %d came", what, d.count('-'), d.BaseLines, d.count('+'), d.HeadLines)
	if x.all || len(d.Lines) <= explainedDiffLines {
		x.out.code("diff", diffTexts(d.Lines))
		return
	}
	x.out.code("diff", d.excerptTexts(explainedDiffLines))
	x.out.line("This part of the diff shows %s; --all shows all %d lines.", d.excerptShows(), len(d.Lines))
}

func (d *CodeDiff) excerptShows() string {
	if slices.ContainsFunc(d.Lines, func(line DiffLine) bool { return line.Telling }) {
		return d.Telling
	}
	return "its densest changes"
}
