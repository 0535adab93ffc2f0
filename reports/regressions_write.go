package reports

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/process"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/series"
	"github.com/occubench/occubench/internal/text"
)

const (
	mostRegressionsOfARun = 15
	mostAcceptCommands    = 3
)

// WriteRegressions prints regressions, grouped by the run that opened them.
// Unless all is set, a table or Markdown has only the first few of each group.
func WriteRegressions(w io.Writer, f Format, lists []series.RegressionList, all bool) error {
	switch f {
	case JSON:
		return writeJSON(w, newRegressionsJSON(lists))
	case CSV:
		return regressionsCSV(lists).writeCSV(w)
	}
	p := newPage(f)
	for _, l := range lists {
		p.heading("Regressions in %s, up to %s: %s", l.Line, revisionLabel(&l.Latest.Run), describeCounts(l))
		if doubts := DescribeDoubts(l); doubts != "" {
			p.line("%s", doubts)
		}
		if l.Stale {
			p.line(staleHistory)
		}
		for _, note := range RegressionNotes(l) {
			p.line("%s", note)
		}
		for group := range runsOf(l.Regressions, func(r series.Regression) int64 { return r.Opened.ID }) {
			p.regressionGroup(group, l.Latest.Run, all)
		}
	}
	return p.writeTo(w)
}

// RegressionNotes explains the signs before the values of a list.
func RegressionNotes(l series.RegressionList) []string {
	type boundedFunction struct {
		record.FunctionKey
		bound record.Bound
	}
	seen := map[boundedFunction]bool{}
	counts := map[record.Bound]int{}
	for _, r := range l.Regressions {
		f := boundedFunction{r.Key(), cmp.Or(r.BeforeBound, r.AfterBound, r.PresentBound)}
		if f.bound != "" && !seen[f] && r.Metric != engine.VGPRs.String() {
			seen[f] = true
			counts[f.bound]++
		}
	}
	return boundNotes(counts)
}

func describeCounts(l series.RegressionList) string {
	var parts []string
	for _, state := range series.RegressionStates() {
		if n := l.Counts[state]; n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, strings.ReplaceAll(string(state), "_", " ")))
		}
	}
	if len(parts) == 0 {
		return "none"
	}
	return strings.Join(parts, ", ")
}

func (p *page) regressionGroup(group []series.Regression, latest record.Run, all bool) {
	run := group[0].Opened
	title := fmt.Sprintf("%s at %s (run %d, %s)", text.Count(len(group), "regression"), revisionLabel(run), run.ID, formatTime(run.Date, time.DateOnly))
	if run.Source.Subject != "" {
		title += ": " + run.Source.Subject
	}
	p.heading("%s", title)
	shown := group
	if !all && len(group) > mostRegressionsOfARun {
		// What is open must not be cut in favour of what is not.
		shown = slices.SortedStableFunc(slices.Values(group), func(a, b series.Regression) int {
			return trueFirst(a.State == series.RegressionOpen, b.State == series.RegressionOpen)
		})[:mostRegressionsOfARun]
	}
	const fileColumn, functionColumn = 1, 2
	rows := table{columns: slices.Concat(textColumns("target", "file", "function", "metric"), numberColumns("change", "now"), textColumns("state"))}
	for _, r := range shown {
		change, now := describeLoss(r)
		function := r.Function
		if r.IsShift() {
			function = "(whole corpus)"
		}
		rows.add(r.Target, r.File, function, r.Metric, change, now, describeLife(r))
	}
	fileWidth, functionWidth := roomyWidth, roomyWidth
	if !p.markdown && !all {
		fileWidth, functionWidth = 32, 30
	}
	rows.shorten(fileColumn, fileWidth, shortenFile)
	rows.shorten(functionColumn, functionWidth, text.Function)
	rows.dropEmptyColumns()
	p.table(rows)
	if len(shown) < len(group) {
		p.heading("%d more are listed with --all", len(group)-len(shown))
	}
	if commands := regressionCommands(group, latest); len(commands) > 0 {
		p.content.WriteByte('\n')
		indent := "  "
		if p.markdown {
			indent = "    " // a code block, within which nothing has a meaning
		}
		for _, command := range commands {
			fmt.Fprintln(&p.content, indent+text.Printable(command))
		}
	}
}

// describeLoss gives the present value only if it is not what the loss left.
func describeLoss(r series.Regression) (change, now string) {
	number := shortestNumber
	switch m, measured := engine.MetricNamed(r.Metric); {
	case !measured:
		return "ok→" + string(r.Failure), ""
	case r.IsShift():
		number = func(effect float64) string { return formatEffect(m, effect) }
		change = number(r.After)
	default:
		change = r.BeforeBound.Sign() + number(r.Before) + "→" + r.AfterBound.Sign() + number(r.After)
	}
	if r.Failure != "" {
		return change, string(r.Failure)
	}
	if r.Present != r.After || r.PresentBound != r.AfterBound {
		now = r.PresentBound.Sign() + number(r.Present)
	}
	return change, now
}

func describeLife(r series.Regression) string {
	switch {
	case r.Ended != nil:
		return strings.ReplaceAll(string(r.State), "_", " ") + " at " + revisionLabel(r.Ended)
	case r.State == series.RegressionAccepted:
		return "accepted: " + text.Clip(r.Acceptance.Reason, 40)
	case r.Acceptance != nil:
		return fmt.Sprintf("open (accepted at %d)", r.Acceptance.Head)
	}
	return string(r.State)
}

// regressionCommands says how to go on with the open regressions of one run.
func regressionCommands(group []series.Regression, latest record.Run) (commands []string) {
	var accepts []string
	for _, r := range group {
		if r.State != series.RegressionOpen {
			continue
		}
		runs := fmt.Sprintf("%d %d", r.Base.ID, r.Opened.ID)
		if commands == nil && !r.IsShift() {
			function := process.Quote("--target", r.Target, r.File+":"+r.Function)
			if strings.HasPrefix(r.File, "-") {
				function = process.Quote("--target", r.Target, "--", r.File+":"+r.Function)
			}
			commands = append(commands, "bench explain "+runs+" "+function)
			if base, head := r.Base.Source.Commit, r.Opened.Source; base != "" && head.Commit != "" && base != head.Commit && !slices.Equal(head.Parents, []string{base}) {
				commands = append(commands, "bench bisect "+runs+" "+function)
			}
		}
		accept := "bench accept " + runs + " --reason TEXT"
		if r.Acceptance != nil && latest.Measures(r.Target, r.File) { // it has since grown past what was accepted
			accept = fmt.Sprintf("bench accept %d %d --function %s --reason TEXT", r.Base.ID, latest.ID, process.Quote(r.File+":"+r.Function))
		}
		if len(accepts) < mostAcceptCommands && !slices.Contains(accepts, accept) {
			accepts = append(accepts, accept)
		}
	}
	return append(commands, accepts...)
}

// DescribeDoubts says why a line cannot pass, although nothing in it may be open. It is empty if it can.
func DescribeDoubts(l series.RegressionList) string {
	var sentences []string
	for _, d := range doubtsOf(l) {
		sentences = append(sentences, d.reason)
	}
	return strings.Join(sentences, " ")
}

// doubt is a run that keeps its line from passing, and a sentence that says why.
type doubt struct {
	run    record.Run
	reason string
}

func doubtsOf(l series.RegressionList) (list []doubt) {
	switch latest := l.Latest; {
	case latest.Unbuilt:
		list = append(list, doubt{latest.Run, fmt.Sprintf("The latest revision, %s, does not build, so nothing is known of it.", revisionLabel(&latest.Run))})
	case latest.State == record.Finished && latest.OK == 0:
		list = append(list, doubt{latest.Run, fmt.Sprintf("The latest run measured no function; bench show %d says why.", latest.ID)})
	}
	for _, d := range l.Doubts {
		list = append(list, doubt{d.Run, describeDoubt(d)})
	}
	return list
}

// describeDoubt says why a run leaves the state of its line unknown.
func describeDoubt(d series.Doubt) string {
	run := fmt.Sprintf("Run %d (%s)", d.ID, revisionLabel(&d.Run))
	switch {
	case d.MissingCorpus != "":
		return fmt.Sprintf("%s was made by a command that did not get to the corpus %q; run it again.", run, d.MissingCorpus)
	case d.State != record.Finished:
		return fmt.Sprintf("%s is %s, so nothing is known of that revision; measure it again.", run, d.State)
	}
	return fmt.Sprintf("%s could hide a regression: too little of it can be compared. bench compare id:%d says why.", run, d.ID)
}

// PlaceWarnings words what may surprise about a new run's place in its series.
func PlaceWarnings(run record.Run, a series.Admission) (warnings []string) {
	if a.FutureDate {
		warnings = append(warnings, fmt.Sprintf("the date %s is in the future, so run %d stands in its series at today's", formatTime(run.Date, time.DateOnly), run.ID))
	}
	if a.Later > 0 {
		warnings = append(warnings, fmt.Sprintf("by its date or revision, run %d fills in the past: it stands before %s of the series",
			run.ID, text.Count(a.Later, "run")))
	}
	if a.NotWhole {
		warnings = append(warnings, fmt.Sprintf("run %d is mostly failed, cut short, without a gated metric or in doubt, so it is no baseline and ends no regression", run.ID))
	}
	return warnings
}
