package reports

import (
	"cmp"
	"io"
	"slices"
	"strconv"

	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/text"
)

const (
	violationsShown = 50
	reasonsShown    = 10
)

// checkJSON is the outcome of a check.
//
// CSV has a row for each violation and each function that was not checked: `rule,target,file,function,status,detail,pass,reproducer`.
type checkJSON struct {
	Engine     string          `json:"engine"`
	Base       *string         `json:"base"`
	Checked    int             `json:"checked"`        // The functions that at least one rule judged, once for each target.
	Partly     int             `json:"partly_checked"` // Those of them that some rule did not.
	Skipped    int             `json:"unchecked"`      // Those that none did.
	Violations []breachJSON    `json:"violations"`
	Rules      []ruleTallyJSON `json:"rules"`
	NotChecked []uncheckedJSON `json:"not_checked"`
	Shortfalls []string        `json:"shortfalls"` // Why too little could be checked to pass, as sentences.
}

type breachJSON struct {
	Rule       string  `json:"rule"`
	Target     string  `json:"target"`
	File       string  `json:"file"`
	Function   string  `json:"function"`
	Detail     string  `json:"detail"`
	Pass       *string `json:"pass"`
	Reproducer *string `json:"reproducer"`
}

type ruleTallyJSON struct {
	Rule      string `json:"rule"`
	Passed    int    `json:"passed"`
	Violated  int    `json:"violated"`
	InBase    int    `json:"in_base"` // Violations that the base has too.
	Unchecked int    `json:"not_checked"`
}

type uncheckedJSON struct {
	Rule     string `json:"rule"`
	Target   string `json:"target"`
	File     string `json:"file"`
	Function string `json:"function"`
	Reason   string `json:"reason"`
}

// WriteCheck prints how an engine fared against the rules, and what could not be checked.
func WriteCheck(w io.Writer, f Format, r record.CheckResult) error {
	switch f {
	case JSON:
		return writeJSON(w, checkAsJSON(r))
	case CSV:
		t := table{columns: textColumns("rule", "target", "file", "function", "status", "detail", "pass", "reproducer")}
		for _, v := range r.Violations {
			t.add(v.Rule, v.Target, v.File, v.Function, "violated", v.Detail, v.Pass, v.Reproducer)
		}
		for _, u := range r.Unchecked {
			t.add(u.Rule, u.Target, u.File, u.Function, "not checked", u.Reason)
		}
		return t.writeCSV(w)
	}
	p := newPage(f)
	p.checkSummary(r)
	for _, v := range r.Violations[:min(len(r.Violations), violationsShown)] {
		p.heading("%s on %s: %s: %s", v.Rule, v.Target, v.File, text.Function(v.Function, nameWidth))
		p.line("  %s", v.Detail)
		if v.Reproducer != "" {
			p.line("  Reproducer: %s", v.Reproducer)
		}
	}
	if more := len(r.Violations) - violationsShown; more > 0 {
		p.heading("And %d more; --format csv or json lists them all", more)
	}
	p.uncheckedReasons(r.Unchecked)
	return p.writeTo(w)
}

func checkAsJSON(r record.CheckResult) checkJSON {
	report := checkJSON{r.Engine.Command, nullIfZero(r.Base.Command), r.Checked, r.Partly, r.Skipped, []breachJSON{}, []ruleTallyJSON{}, []uncheckedJSON{}, orEmpty(r.Shortfalls)}
	for _, v := range r.Violations {
		report.Violations = append(report.Violations, breachJSON{v.Rule, v.Target, v.File, v.Function, v.Detail, nullIfZero(v.Pass), nullIfZero(v.Reproducer)})
	}
	for _, tally := range r.Rules {
		report.Rules = append(report.Rules, ruleTallyJSON(tally))
	}
	for _, u := range r.Unchecked {
		report.NotChecked = append(report.NotChecked, uncheckedJSON(u))
	}
	return report
}

func (p *page) checkSummary(r record.CheckResult) {
	hasBase, noun := r.Base.Command != "", "violation"
	titles := []string{"passed", "violated", "not checked"}
	if hasBase {
		noun = "new violation"
		titles = append(titles, "also in base")
	}
	switch {
	case r.Checked == 0:
		p.heading("Nothing could be checked")
	case len(r.Violations) == 0:
		p.heading("No %s in %s checked", noun, text.Count(r.Checked, "function"))
	default:
		p.heading("%s in %s checked", text.Count(len(r.Violations), noun), text.Count(r.Checked, "function"))
	}
	if r.Partly > 0 {
		p.line("%s could be checked only under some of the rules.", text.Count(r.Partly, "function"))
	}
	if r.Skipped > 0 {
		p.line("%s could not be checked at all.", text.Count(r.Skipped, "function"))
	}
	t := table{columns: append(textColumns("rule"), numberColumns(titles...)...)}
	for _, tally := range r.Rules {
		row := []string{tally.Rule}
		for _, n := range []int{tally.Passed, tally.Violated, tally.Unchecked, tally.InBase}[:len(titles)] {
			row = append(row, strconv.Itoa(n))
		}
		t.add(row...)
	}
	p.table(t)
}

// uncheckedReasons gives each reason once, the commonest first.
func (p *page) uncheckedReasons(list []record.Unchecked) {
	type place struct{ target, file, function string }
	type group struct {
		first  record.Unchecked
		rules  []string
		places map[place]bool
	}
	var groups []*group
	byReason := map[string]*group{}
	for _, u := range list {
		g := byReason[u.Reason]
		if g == nil {
			g = &group{first: u, places: map[place]bool{}}
			byReason[u.Reason] = g
			groups = append(groups, g)
		}
		g.places[place{u.Target, u.File, u.Function}] = true
		if !slices.Contains(g.rules, u.Rule) {
			g.rules = append(g.rules, u.Rule)
		}
	}
	if len(groups) == 0 {
		return
	}
	slices.SortStableFunc(groups, func(a, b *group) int { return cmp.Compare(len(b.places), len(a.places)) })
	p.heading("Not checked")
	for _, g := range groups[:min(len(groups), reasonsShown)] {
		where := g.first.File
		if g.first.Function != "" {
			where += ": " + text.Function(g.first.Function, nameWidth)
		}
		where += " on " + g.first.Target
		if len(g.places) > 1 {
			where += " and " + strconv.Itoa(len(g.places)-1) + " more"
		}
		p.line("  %s (%s): %s", where, text.List(g.rules, len(g.rules)), g.first.Reason)
	}
	if more := len(groups) - reasonsShown; more > 0 {
		p.line("  And %s; --format csv or json lists them all", text.Count(more, "other reason"))
	}
}
