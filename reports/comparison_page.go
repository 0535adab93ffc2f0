package reports

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/reports/internal/text"
)

// WriteComparison prints a comparison. The table and Markdown formats show only
// the top of each list unless all is set; CSV and JSON are always complete.
func WriteComparison(w io.Writer, f Format, c *Comparison, all bool) error {
	switch f {
	case JSON:
		return c.writeJSON(w)
	case CSV:
		return c.writeCSV(w)
	}
	p := comparisonPage{newPage(f), c, all}
	p.summary()
	mostFailures, mostWorse, mostGains := 3, 7, 3
	switch {
	case p.markdown:
		mostFailures, mostWorse, mostGains = 10, 10, 5
	case len(c.newFailures)+len(c.fixes) > 0: // their lists share the screen
		mostWorse, mostGains = 4, 1
	}
	p.statusChanges("New failures", c.newFailures, mostFailures)
	p.functionChanges("Worst regressions", c.worse, regression, mostWorse)
	p.statusChanges("Fixed", c.fixes, mostGains)
	p.functionChanges("Best gains", c.better, improvement, mostGains)
	if all {
		p.otherChanges()
	}
	p.totals()
	p.corpusShifts()
	return p.writeTo(w)
}

type comparisonPage struct {
	*page
	c   *Comparison
	all bool
}

// fitsScreen reports whether lines must be kept within the width of a terminal.
func (p comparisonPage) fitsScreen() bool { return !p.all && !p.markdown }

func (p comparisonPage) summary() {
	c := p.c
	if err := c.Err(); err != nil {
		p.heading("No verdict: %v", err)
	} else {
		p.heading("Verdict: %s (%s)", c.verdict(), c.grounds())
	}
	p.line("Base: %s", describeRun(c.base))
	p.line("Head: %s", describeRun(c.head))
	if len(c.options.Targets) > 0 {
		p.line("Only targets: %s", strings.Join(c.options.Targets, ", "))
	}
	if len(c.options.Include) > 0 {
		p.line("Only files: %s", strings.Join(c.options.Include, " "))
	}

	coverage := fmt.Sprintf("Compared: %d of the base's %s (%s)",
		c.functions[compared], text.Count(c.baseTotal(), "measured function"), formatCoverage(c.coverage()))
	if c.functions[compared] > 0 {
		coverage += fmt.Sprintf("; numbers differ in %d", len(c.changed))
	}
	if c.codeCompared > 0 {
		coverage += fmt.Sprintf(", code in %d", c.codeChanged)
	}
	if 0 < c.codeCompared && c.codeCompared < c.functions[compared] {
		coverage += fmt.Sprintf(" of the %d with a code hash", c.codeCompared)
	}
	p.line("%s", coverage)
	var others []string
	for category, n := range c.functions {
		if n > 0 && category != int(compared) {
			others = append(others, fmt.Sprintf("%d %s", n, strings.ReplaceAll(categoryNames[category], "_", " ")))
		}
	}
	if len(others) > 0 {
		p.line("Not compared: %s", strings.Join(others, ", "))
	}
	for _, warning := range c.warnings() {
		p.line("Warning: %s", warning)
	}
}

// grounds counts what the verdict rests on.
func (c *Comparison) grounds() string {
	var parts []string
	for _, g := range []struct {
		n           int
		noun, after string
	}{
		{len(c.newFailures), "new failure", ""},
		{len(c.worse), "function", " worse"},
		{len(c.shiftsJudged(regression)), "corpus-wide shift", " worse"},
		{len(c.fixes), "failure", " fixed"},
		{len(c.better), "function", " better"},
		{len(c.shiftsJudged(improvement)), "corpus-wide shift", " better"},
	} {
		if g.n > 0 {
			parts = append(parts, text.Count(g.n, g.noun)+g.after)
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "nothing that is judged got worse or better")
}

// listHeading starts a list of n items, and returns how many of them to show.
func (p comparisonPage) listHeading(title string, n, most int) int {
	if p.all || n <= most {
		p.heading("%s", title)
		return n
	}
	p.heading("%s (%d more with --all)", title, n-most)
	return most
}

// statusChanges lists new failures or fixes, a line for each file and cause, or
// for each function if all are wanted.
func (p comparisonPage) statusChanges(title string, pairs []pair, most int) {
	if len(pairs) == 0 {
		return
	}
	type cause struct {
		file, function, reason string
		status                 engine.Status
	}
	groups := groupBy(pairs, func(f pair) cause {
		key := cause{file: f.file(), reason: f.failedSide().Reason, status: f.failedSide().Status}
		if p.all {
			key.function = f.name()
		}
		return key
	})
	slices.SortStableFunc(groups, func(a, b []pair) int { return cmp.Compare(len(b), len(a)) })

	const file, functions, reason = 1, 2, 3
	t := table{columns: textColumns("targets", "file", "functions", "reason")}
	for _, group := range groups[:p.listHeading(title, len(groups), most)] {
		targets, names, failed := distinct(group, pair.target), distinct(group, pair.name), group[0].failedSide()
		where, what := strings.Join(targets, ", "), names[0]
		if p.fitsScreen() && len(targets) > 1 {
			where = text.Count(len(targets), "target")
		}
		if len(names) > 1 {
			what = text.Count(len(names), "function")
		}
		t.add(where, failed.File, what, text.Clip(string(failed.Status)+": "+failed.Reason, longestReason))
	}
	if p.fitsScreen() {
		t.shorten(file, 34, text.Path)
		t.shorten(functions, 20, text.Function)
		t.shorten(reason, t.roomFor(reason), text.Clip)
	} else {
		t.shorten(functions, roomyWidth, text.Function)
	}
	p.table(t)
}

// functionChanges lists functions, each with all of its changes that are judged j.
func (p comparisonPage) functionChanges(title string, pairs []pair, j judgement, most int) {
	if len(pairs) > 0 {
		p.changeTable(pairs[:p.listHeading(title, len(pairs), most)], j)
	}
}

func (p comparisonPage) otherChanges() {
	others := slices.DeleteFunc(slices.Clone(p.c.changed), func(f pair) bool {
		return !slices.ContainsFunc(exactMetrics, func(m engine.Metric) bool { return f.differs(m) && f.judge(m) == neither })
	})
	p.functionChanges("Changes that are not judged function by function", others, neither, 0)
}

func (p comparisonPage) changeTable(pairs []pair, j judgement) {
	const file, function = 1, 2
	t := table{columns: textColumns("target", "file", "function")}
	for _, m := range exactMetrics {
		t.columns = append(t.columns, numberColumns(m.String())...)
	}
	for _, f := range pairs {
		cells := []string{f.target(), f.file(), f.name()}
		for _, m := range exactMetrics {
			cell := ""
			if base, head, _ := f.values(m); f.differs(m) && f.judge(m) == j {
				cell = fmt.Sprintf("%d→%d", base, head)
			}
			cells = append(cells, cell)
		}
		t.add(cells...)
	}
	t.dropEmptyColumns()
	nameRoom := roomyWidth
	if p.fitsScreen() {
		// Titles and then files give way only when names would otherwise be unreadable.
		const narrowest, comfortable = 24, 40
		if t.roomFor(function) < min(t.columnWidth(function), comfortable) {
			t.abbreviateMetrics()
		}
		shared := t.roomFor(function) + t.columnWidth(file)
		t.shorten(file, max(shared-min(t.columnWidth(function), narrowest), narrowest), text.Path)
		nameRoom = max(t.roomFor(function), narrowest)
	}
	t.shorten(function, nameRoom, text.Function)
	p.table(t)
}
