package reports

import (
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/text"
	"github.com/occubench/occubench/internal/verdict"
)

// acceptanceJSON is one accepted regression.
//
// The output is a list of these.
type acceptanceJSON struct {
	ID       *int64   `json:"id"`
	Target   string   `json:"target"`
	File     *string  `json:"file"` // It is null for a shift.
	Function *string  `json:"function"`
	Metric   string   `json:"metric"`
	Base     *int64   `json:"base"` // With `head`, the function's values, or a shift's totals.
	Head     *int64   `json:"head"`
	Effect   *float64 `json:"effect"` // That of a shift.
	Reason   string   `json:"reason"`
	Author   *string  `json:"author"`
	BaseRun  int64    `json:"base_run"`
	HeadRun  int64    `json:"head_run"`
	PR       *int     `json:"pr"`
	Created  *string  `json:"created"`
}

// WriteAcceptances lists acceptances in the order given.
func WriteAcceptances(w io.Writer, f Format, list []verdict.Acceptance) error {
	switch f {
	case JSON:
		out := make([]acceptanceJSON, len(list))
		for i := range list {
			out[i] = newAcceptanceJSON(&list[i])
		}
		return writeJSON(w, out)
	case CSV:
		return acceptanceRecords(list).writeCSV(w)
	}
	p := newPage(f)
	if len(list) == 0 {
		p.line("No acceptances.")
		return p.writeTo(w)
	}
	// One command gives many acceptances the same reason, which is too long for a column.
	for _, group := range groupBy(list, func(a verdict.Acceptance) string { return describeAcceptance(&a) }) {
		p.heading("%s", describeAcceptance(&group[0]))
		t := table{columns: slices.Concat(numberColumns("id"), textColumns("target", "file", "function", "change"))}
		for _, a := range group {
			t.add(emptyIfZero(int(a.ID)), a.Target, text.Path(a.File, 40), text.Function(a.Function, 40), describeAcceptedChange(a))
		}
		t.dropEmptyColumns()
		p.table(t)
	}
	return p.writeTo(w)
}

func newAcceptanceJSON(a *verdict.Acceptance) acceptanceJSON {
	out := acceptanceJSON{
		ID: nullIfZero(a.ID), Target: a.Target, File: nullIfZero(a.File), Function: nullIfZero(a.Function), Metric: a.Metric,
		Reason: a.Reason, Author: nullIfZero(a.Author), BaseRun: a.BaseRun.ID, HeadRun: a.HeadRun.ID, PR: nullIfZero(a.HeadRun.PR),
		Created: nullIfZero(formatTime(a.Created, time.RFC3339)),
	}
	if a.Metric != verdict.StatusMetric {
		out.Base, out.Head = &a.Base, &a.Head
	}
	if a.IsShift() {
		out.Effect = &a.Effect
	}
	return out
}

func acceptanceRecords(list []verdict.Acceptance) table {
	t := table{columns: textColumns("id", "target", "file", "function", "metric", "base", "head", "effect",
		"reason", "author", "base_run", "head_run", "pr", "created")}
	for _, a := range list {
		var base, head, effect string
		if a.Metric != verdict.StatusMetric {
			base, head = fmt.Sprint(a.Base), fmt.Sprint(a.Head)
		}
		if a.IsShift() {
			effect = shortestNumber(a.Effect)
		}
		t.add(emptyIfZero(int(a.ID)), a.Target, a.File, a.Function, a.Metric, base, head, effect,
			a.Reason, a.Author, fmt.Sprint(a.BaseRun.ID), fmt.Sprint(a.HeadRun.ID), emptyIfZero(a.HeadRun.PR), formatTime(a.Created, time.RFC3339))
	}
	return t
}

func describeAcceptance(a *verdict.Acceptance) string {
	by := ""
	if a.Author != "" {
		by = " by " + text.Clip(a.Author, roomyWidth)
	}
	return "Accepted" + by + ": " + text.Clip(a.Reason, longestReason)
}

func describeAcceptedChange(a verdict.Acceptance) string {
	m, known := engine.MetricNamed(a.Metric)
	switch {
	case a.Metric == verdict.StatusMetric:
		return "new failure"
	case a.IsShift() && known:
		return fmt.Sprintf("%s %s corpus-wide", m, formatEffect(m, a.Effect))
	}
	return fmt.Sprintf("%s %d→%d", a.Metric, a.Base, a.Head)
}
