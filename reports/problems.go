package reports

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/text"
)

// A reason often ends with what to do, so it is cut only when it is very long.
const longestReason = 400

// WriteProblems sums up the rows that are not ok or have a warning, grouped by status
// and reason. It prints up to most groups, failures first.
func WriteProblems(w io.Writer, rows []record.Row, most int) error {
	type cause struct {
		status engine.Status
		reason string
	}
	problems := slices.DeleteFunc(record.SortedRows(rows), func(r *record.Row) bool { return r.Status == engine.OK && r.Reason == "" })
	groups := groupBy(problems, func(r *record.Row) cause { return cause{r.Status, r.Reason} })
	slices.SortStableFunc(groups, func(a, b []*record.Row) int {
		return cmp.Or(trueFirst(a[0].Status.IsFailure(), b[0].Status.IsFailure()), cmp.Compare(len(b), len(a)))
	})

	var out strings.Builder
	shown := min(len(groups), max(most, 0))
	for _, group := range groups[:shown] {
		fmt.Fprintf(&out, "%s: %s\n  %s\n", problemLabel(group[0]), describePlaces(group), text.Clip(group[0].Reason, longestReason))
	}
	if rest := slices.Concat(groups[shown:]...); len(rest) > 0 {
		fmt.Fprintf(&out, "%s in %s; bench show lists them all\n",
			text.Count(len(groups)-shown, "more problem"), text.Count(len(distinct(rest, rowFile)), "file"))
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func problemLabel(row *record.Row) string {
	if row.Status == engine.OK {
		return "warning"
	}
	return string(row.Status)
}

func describePlaces(rows []*record.Row) string {
	files := distinct(rows, rowFile)
	for i, file := range files {
		files[i] = text.Path(file, 60)
	}
	places := text.List(files, 2)
	if len(files) > 2 {
		places = fmt.Sprintf("%d files (%s)", len(files), places)
	}
	names := distinct(rows, func(r *record.Row) string { return r.Name })
	switch {
	case names[0] == "":
	case len(names) == 1:
		places = text.Function(names[0], nameWidth) + " in " + places
	default:
		places = text.Count(len(names), "function") + " in " + places
	}
	return places + " on " + text.Printable(text.List(distinct(rows, rowTarget), 4))
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}
