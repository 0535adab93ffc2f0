package reports

import (
	"cmp"
	"slices"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/text"
	"github.com/occubench/occubench/internal/verdict"
)

// comparisonPage prints one comparison for a terminal.
type comparisonPage struct {
	*page
	c   comparison
	all bool
}

// fitsScreen reports whether lines must be kept within the width of a terminal.
func (p comparisonPage) fitsScreen() bool { return !p.all }

func (p comparisonPage) body() {
	c := p.c
	for _, line := range slices.Concat(c.describeRuns(), c.describeFilters(), c.describeCoverage()) {
		p.line("%s", line)
	}
	for _, warning := range c.warnings() {
		p.line("Warning: %s", warning)
	}
	mostFailures, mostWorse, mostGains := 3, 7, 3
	if len(c.NewFailures)+len(c.Fixes)+len(c.Troubled) > 0 { // their lists share the screen
		mostWorse, mostGains = 4, 1
	}
	p.statusChanges("New failures", c.NewFailures, mostFailures)
	p.functionChanges("Worst regressions", c.Worse, verdict.Regression, mostWorse)
	p.setAside("Worse than accepted", c.outgrown(), mostWorse)
	p.ambiguousList(mostFailures)
	p.troubledList(mostFailures)
	p.statusChanges("Fixed", c.Fixes, mostGains)
	p.functionChanges("Best gains", c.Better, verdict.Improvement, mostGains)
	if p.all {
		p.otherChanges()
	}
	p.totals()
	p.corpusShifts()
	p.timingList()
	p.setAside("Accepted regressions", slices.Collect(worded(c.ChangesAndShifts(verdict.AcceptedLoss))), mostWorse)
	p.setAside("Ignored regressions", slices.Collect(worded(c.Changes(verdict.IgnoredLoss))), mostGains)
}

// setAside lists changes under their remarks, which are too long for a column.
func (p comparisonPage) setAside(title string, changes []change, most int) {
	if len(changes) == 0 {
		return
	}
	const file, function = 1, 2
	t := table{columns: textColumns("target", "file", "function", "change"), captions: map[int]string{}}
	for _, group := range groupBy(changes[:p.listHeading(title, len(changes), most)], change.remark) {
		if remark := group[0].remark(); remark != "" || len(t.rows) > 0 {
			t.captions[len(t.rows)] = "(" + cmp.Or(remark, "no reason given") + ")"
		}
		for _, ch := range group {
			t.add(ch.Target, ch.File, ch.Function, ch.describe())
		}
	}
	nameRoom := roomyWidth
	if p.fitsScreen() {
		t.shorten(file, 30, shortenFile)
		nameRoom = max(t.roomFor(function), 20)
	}
	t.shorten(function, nameRoom, text.Function)
	p.table(t)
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
func (p comparisonPage) statusChanges(title string, pairs []verdict.Pair, most int) {
	if len(pairs) == 0 {
		return
	}
	groups := groupByCause(pairs, p.all)
	const file, functions, reason = 1, 2, 3
	t := table{columns: textColumns("targets", "file", "functions", "reason")}
	for _, group := range groups[:p.listHeading(title, len(groups), most)] {
		targets, names, failed := distinct(group, verdict.Pair.Target), distinct(group, verdict.Pair.Name), group[0].FailedSide()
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
		t.shorten(file, 34, shortenFile)
		t.shorten(functions, 20, text.Function)
		t.shorten(reason, t.roomFor(reason), text.Clip)
	} else {
		t.shorten(functions, roomyWidth, text.Function)
	}
	p.table(t)
}

// groupByCause joins the failures or fixes that share a file and a reason, the largest group first.
func groupByCause(pairs []verdict.Pair, perFunction bool) [][]verdict.Pair {
	type cause struct {
		file, function, reason string
		status                 engine.Status
	}
	groups := groupBy(pairs, func(f verdict.Pair) cause {
		key := cause{file: f.File(), reason: f.FailedSide().Reason, status: f.FailedSide().Status}
		if perFunction {
			key.function = f.Name()
		}
		return key
	})
	slices.SortStableFunc(groups, func(a, b []verdict.Pair) int { return cmp.Compare(len(b), len(a)) })
	return groups
}

// functionChanges lists functions, each with all of its changes that are judged j.
func (p comparisonPage) functionChanges(title string, pairs []verdict.Pair, j verdict.Judgement, most int) {
	if len(pairs) > 0 {
		shown := pairs[:p.listHeading(title, len(pairs), most)]
		t := p.changeTable(shown, j, true)
		if p.fitsScreen() && t.roomFor(0) < t.columnWidth(0) {
			t = p.changeTable(shown, j, false)
		}
		p.table(t)
	}
}

func (p comparisonPage) otherChanges() {
	others := slices.DeleteFunc(slices.Clone(p.c.Changed), func(f verdict.Pair) bool {
		return !slices.ContainsFunc(exactMetrics, func(m engine.Metric) bool { return p.c.IsJudged(f, m, verdict.Neither) })
	})
	p.functionChanges("Changes that are not judged function by function", others, verdict.Neither, 0)
}

// changeTable can show registers beside the waves that they cost.
func (p comparisonPage) changeTable(pairs []verdict.Pair, j verdict.Judgement, registers bool) table {
	const file, function = 1, 2
	t := table{columns: textColumns("target", "file", "function")}
	for _, m := range exactMetrics {
		t.columns = append(t.columns, numberColumns(m.String())...)
	}
	t.columns = append(t.columns, textColumns("note")...)
	for _, f := range pairs {
		cells := []string{f.Target(), f.File(), f.Name()}
		for _, m := range exactMetrics {
			cell := ""
			if p.c.IsJudged(f, m, j) || registers && j != verdict.Neither && explainsWaves(f, m) {
				cell = describeChange(f, m)
			}
			cells = append(cells, cell)
		}
		t.add(append(cells, p.c.noteOn(f))...)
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
		t.shorten(file, max(shared-min(t.columnWidth(function), narrowest), narrowest), shortenFile)
		nameRoom = max(t.roomFor(function), narrowest)
	}
	t.shorten(function, nameRoom, text.Function)
	return t
}
