package reports

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/text"
	"github.com/occubench/occubench/internal/verdict"
	"github.com/occubench/occubench/reports/internal/document"
)

const brokenLimitsTitle = "Broken limits"

// limitChecks has one for each run that was held to limits.
type limitChecks []*verdict.LimitCheck

// breach is a function past a limit, in the form in which it is printed.
type breach struct {
	functionPlaceJSON
	Metric string       `json:"metric"`
	Value  *int64       `json:"value"`           // It is null where the figure is unknown.
	Bound  record.Bound `json:"bound,omitempty"` // `ceiling` or `floor` if the value is only that.
	Min    *int64       `json:"min"`
	Max    *int64       `json:"max"`
	Reason *string      `json:"reason"` // The reason that the limit gives.

	limit *verdict.Limit
	row   *record.Row
}

func newBreach(corpus string, b verdict.Breach) breach {
	out := breach{
		functionPlaceJSON: functionPlaceJSON{corpus, b.Row.Target, b.Row.File, b.Row.Name},
		Metric:            b.Metric.String(), Bound: record.BoundOf(b.Row.Values, b.Metric), Min: b.Min, Max: b.Max, Reason: nullIfZero(b.Reason),
		limit: b.Limit, row: b.Row,
	}
	if value, known := b.Row.Values.Get(b.Metric); known {
		out.Value = &value
	}
	return out
}

func (b breach) describeValue() string {
	switch {
	case b.row.Status != engine.OK:
		return string(b.row.Status)
	case b.Value == nil:
		return "unknown"
	}
	return fmt.Sprint(b.Bound.Sign(), *b.Value)
}

func (checks limitChecks) list(of func(*verdict.LimitCheck) []verdict.Breach) []breach {
	list := []breach{}
	for _, check := range checks {
		corpus := ""
		if len(checks) > 1 {
			corpus = check.Corpus
		}
		for _, b := range of(check) {
			list = append(list, newBreach(corpus, b))
		}
	}
	return list
}

func (checks limitChecks) broken() []breach {
	return checks.list(func(c *verdict.LimitCheck) []verdict.Breach { return c.Broken })
}

func (checks limitChecks) unproven() []breach {
	return checks.list(func(c *verdict.LimitCheck) []verdict.Breach { return c.Unproven })
}

// describeBounds words what a limit demands, such as "vgpr_spills at most 0".
func describeBounds(l *verdict.Limit) string {
	switch {
	case l.Min != nil && l.Max != nil:
		return fmt.Sprintf("%s from %d to %d", l.Metric, *l.Min, *l.Max)
	case l.Min != nil:
		return fmt.Sprintf("%s at least %d", l.Metric, *l.Min)
	}
	return fmt.Sprintf("%s at most %d", l.Metric, *l.Max)
}

func describeLimit(l *verdict.Limit) string {
	if terms := describeSelection(l.Function, l.File, l.Target); terms != "" {
		return describeBounds(l) + " for " + terms
	}
	return describeBounds(l)
}

// uses adds up each limit over the corpora.
func (checks limitChecks) uses() (list []verdict.LimitUse) {
	for _, check := range checks {
		for _, use := range check.Limits {
			i := slices.IndexFunc(list, func(u verdict.LimitUse) bool { return u.Limit == use.Limit })
			if i < 0 {
				list = append(list, use)
				continue
			}
			list[i].Functions += use.Functions
			list[i].Vanished = list[i].Vanished || use.Vanished
		}
	}
	return list
}

// facts says what was held to which limit, so that a pass shows what it rests on.
func (checks limitChecks) facts() (lines []string) {
	for _, use := range checks.uses() {
		line := fmt.Sprintf("Limit: %s (%s)", describeLimit(use.Limit), text.Count(use.Functions, "function"))
		if use.Reason != "" {
			line += ": " + use.Reason
		}
		lines = append(lines, line)
	}
	return lines
}

func (checks limitChecks) warnings() (list []string) {
	for _, use := range checks.uses() {
		if use.Functions == 0 && !use.Vanished {
			list = append(list, "a limit selects no function: "+describeLimit(use.Limit))
		}
	}
	return list
}

// gaps says which limits are not known to be kept.
func (checks limitChecks) gaps() (gaps []error) {
	for _, group := range groupBy(checks.unproven(), func(b breach) *verdict.Limit { return b.limit }) {
		first := group[0]
		place := first.File + " on " + first.Target
		if first.Function != "" {
			place = text.Function(first.Function, roomyWidth) + " in " + place
		}
		gaps = append(gaps, fmt.Errorf("the limit %s cannot be checked for %s, such as %s: %s",
			describeLimit(first.limit), text.Count(len(group), "function"), place, first.whyUnproven()))
	}
	for _, use := range checks.uses() {
		if use.Vanished {
			gaps = append(gaps, errors.New("the limit "+describeLimit(use.Limit)+" selects functions of the base and none of the head; if they were renamed or removed, do the same to the limit"))
		}
	}
	return gaps
}

func (b breach) whyUnproven() string {
	switch {
	case b.row.Status != engine.OK:
		return text.Clip(strings.TrimSuffix(string(b.row.Status)+": "+b.row.Reason, ": "), longestReason)
	case b.Bound == record.Ceiling && b.Metric == engine.VGPRs.String():
		return "its vgprs is only a ceiling; its assembly or disassembly gives the exact number"
	case b.Bound == record.Ceiling:
		return "its occupancy is only a ceiling; a [[launch]] can say how much LDS it asks for"
	case b.Bound == record.Floor:
		return "its stack is dynamic, so its scratch is only a floor"
	}
	return "its " + b.Metric + " is unknown"
}

// breachTable has a row for each function and limit.
func breachTable(breaches []breach, fitsScreen bool) table {
	const file, function = 1, 2
	t := table{columns: slices.Concat(textColumns("target", "file", "function"), numberColumns("value"), textColumns("limit", "reason"))}
	for _, b := range breaches {
		reason := text.Clip(b.limit.Reason, longestReason)
		if fitsScreen {
			reason = "" // the line that states the limit has it
		}
		t.add(b.Target, b.File, b.Function, b.describeValue(), describeBounds(b.limit), reason)
	}
	t.dropEmptyColumns()
	nameRoom := roomyWidth
	if fitsScreen {
		t.shorten(file, 30, shortenFile)
		nameRoom = max(t.roomFor(function), 20)
	}
	t.shorten(function, nameRoom, text.Function)
	return t
}

func (p comparisonPage) brokenLimits(checks limitChecks) {
	const most = 7
	if broken := checks.broken(); len(broken) > 0 {
		p.table(breachTable(broken[:p.listHeading(brokenLimitsTitle, len(broken), most)], p.fitsScreen()))
	}
}

func (checks limitChecks) section(most int) document.Section {
	broken := checks.broken()
	s := document.Section{Title: fmt.Sprintf("%s (%d)", brokenLimitsTitle, len(broken)), Table: document.Table{
		Columns: slices.Concat(placeColumns(), document.Columns(document.Number, "value"), document.Columns(document.Words, "limit", "reason")),
		Visible: visibleRows,
	}}
	return listed(s, broken, most, func(b breach) []document.Cell {
		return placeCells(b.Target, b.File, b.Function, document.Cell{Text: b.describeValue(), Tone: document.Bad}, wordsCell(describeBounds(b.limit)), wordsCell(b.limit.Reason))
	})
}

// WriteLimits prints what holding runs to their limits found, where there is no comparison to report on.
func WriteLimits(w io.Writer, f Format, found []*verdict.LimitCheck) error {
	checks := limitChecks(found)
	p := newPage(f)
	for _, line := range checks.facts() {
		p.line("%s", line)
	}
	for _, warning := range checks.warnings() {
		p.line("Warning: %s", warning)
	}
	if broken := checks.broken(); len(broken) > 0 {
		p.heading("%s (%d)", brokenLimitsTitle, len(broken))
		p.table(breachTable(broken, false))
	}
	return p.writeTo(w)
}

// UnprovenLimits says which limits are not known to be kept. It is nil if there is no such limit.
func UnprovenLimits(found []*verdict.LimitCheck) error {
	return errors.Join(limitChecks(found).gaps()...)
}
