package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/text"
	"github.com/occubench/occubench/internal/verdict"
)

// comparison is a finished comparison, with the methods that word it.
type comparison struct{ *verdict.Comparison }

// describeRuns says what was compared with what.
func (c comparison) describeRuns() []string {
	lines := []string{"Base: " + describeRunAndCommit(c.Base), "Head: " + describeRunAndCommit(c.Head)}
	switch found := c.Options.Baseline; {
	case found.From == "":
	case found.Distance == 0:
		lines = append(lines, "Baseline: exactly at "+abbreviateCommit(found.From)+", which the head builds on")
	default:
		lines = append(lines, fmt.Sprintf("Baseline: %s before %s, which the head builds on", text.Count(found.Distance, "commit"), abbreviateCommit(found.From)))
	}
	return lines
}

func abbreviateCommit(hash string) string { return hash[:min(len(hash), 12)] }

func describeRunAndCommit(r record.Run) string {
	s := r.Source
	if r.Revision == s.Commit {
		r.Revision = ""
	}
	described := describeRun(r)
	if s.Commit != "" {
		described += ", commit " + abbreviateCommit(s.Commit)
	}
	if s.Subject != "" {
		described += ` "` + text.Clip(s.Subject, roomyWidth) + `"`
	}
	if s.Dirty {
		described += " with uncommitted changes"
	}
	return described
}

// describeFilters lists whatever narrows the verdict or departs from the default gates.
func (c comparison) describeFilters() []string {
	var lines []string
	if len(c.Options.Targets) > 0 {
		lines = append(lines, "Only targets: "+strings.Join(c.Options.Targets, ", "))
	}
	if len(c.Options.Include) > 0 {
		lines = append(lines, "Only files: "+strings.Join(c.Options.Include, " "))
	}
	if gates := describeGates(c.Options.Rules); len(gates) > 0 {
		lines = append(lines, "Gates: "+strings.Join(gates, "; "))
	}
	for _, rule := range c.Ignores {
		line := fmt.Sprintf("Ignoring: %s (%s)", describeIgnore(rule), text.Count(rule.Matched, "function"))
		if rule.Reason != "" {
			line += ": " + rule.Reason
		}
		lines = append(lines, line)
	}
	return lines
}

// describeGates lists the gates that are not the defaults.
func describeGates(r verdict.Rules) []string {
	var list []string
	for _, m := range slices.Concat(exactMetrics, engine.NoisyMetrics()) {
		switch t := r.FunctionGate(m); {
		case sameThreshold(t, verdict.Rules{}.FunctionGate(m)):
		case t.Off:
			list = append(list, fmt.Sprintf("%s is not judged per function", m))
		case t.Amount == 0:
			list = append(list, fmt.Sprintf("%s may not worsen in any function", m))
		default:
			list = append(list, fmt.Sprintf("%s may worsen by %s per function", m, thresholdSize(t)))
		}
		switch t := r.ShiftGate(m); {
		case sameThreshold(t, verdict.Rules{}.ShiftGate(m)):
		case t.Off:
			list = append(list, fmt.Sprintf("shifts of %s are not judged", m))
		default:
			list = append(list, fmt.Sprintf("shifts of %s count from %s", m, thresholdSize(t)))
		}
	}
	return list
}

func sameThreshold(t, other verdict.Threshold) bool {
	return t.Off == other.Off && (t.Off || t.Amount == other.Amount && (t.Amount == 0 || t.Relative == other.Relative))
}

func thresholdSize(t verdict.Threshold) string {
	if t.Relative {
		return fmt.Sprintf("%.6g%%", 100*t.Amount)
	}
	return fmt.Sprintf("%g", t.Amount)
}

// describeCoverage says how much was compared, and what became of the rest.
func (c comparison) describeCoverage() []string {
	coverage := fmt.Sprintf("Compared: %d of the base's %s (%s)",
		c.Functions[verdict.Compared], text.Count(c.BaseTotal(), "measured function"), formatCoverage(c.Coverage()))
	if c.Functions[verdict.Compared] > 0 {
		coverage += fmt.Sprintf("; numbers differ in %d", len(c.Changed))
	}
	if c.CodeCompared > 0 {
		coverage += fmt.Sprintf(", code in %d", c.CodeChanged)
	}
	if 0 < c.CodeCompared && c.CodeCompared < c.Functions[verdict.Compared] {
		coverage += fmt.Sprintf(" of the %d with a code hash", c.CodeCompared)
	}
	lines := []string{coverage}
	if edits := c.describeEdits(); edits != "" {
		lines = append(lines, edits)
	}
	if others := describeUncompared(c.Accounting); others != "" {
		lines = append(lines, "Not compared: "+others)
	}
	return lines
}

func describeUncompared(a verdict.Accounting) string {
	var others []string
	for category, n := range a.Functions {
		if n > 0 && category != int(verdict.Compared) {
			others = append(others, fmt.Sprintf("%d %s", n, strings.ReplaceAll(verdict.Category(category).String(), "_", " ")))
		}
	}
	return strings.Join(others, ", ")
}

func describeIgnore(r *verdict.IgnoreRule) string {
	return cmp.Or(describeSelection(r.Function, r.File, r.Target), "everything")
}

// describeSelection lists the globs of a rule that it has.
func describeSelection(function, file, target string) string {
	var parts []string
	for _, term := range [][2]string{{"function", function}, {"file", file}, {"target", target}} {
		if term[1] != "" {
			parts = append(parts, term[0]+" "+term[1])
		}
	}
	return strings.Join(parts, ", ")
}
