package reports

import (
	"fmt"
	"slices"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/reports/internal/text"
)

// describeRuns says what was compared with what.
func (c *Comparison) describeRuns() []string {
	lines := []string{"Base: " + describeRunAndCommit(c.base), "Head: " + describeRunAndCommit(c.head)}
	switch found := c.options.Baseline; {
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
func (c *Comparison) describeFilters() []string {
	var lines []string
	if len(c.options.Targets) > 0 {
		lines = append(lines, "Only targets: "+strings.Join(c.options.Targets, ", "))
	}
	if len(c.options.Include) > 0 {
		lines = append(lines, "Only files: "+strings.Join(c.options.Include, " "))
	}
	if gates := c.options.Rules.describeGates(); len(gates) > 0 {
		lines = append(lines, "Gates: "+strings.Join(gates, "; "))
	}
	for _, rule := range c.ignoreRules {
		line := fmt.Sprintf("Ignoring: %s (%s)", rule.describe(), text.Count(rule.matched, "function"))
		if rule.Reason != "" {
			line += ": " + rule.Reason
		}
		lines = append(lines, line)
	}
	return lines
}

// describeGates lists the gates that are not the defaults.
func (r Rules) describeGates() []string {
	var list []string
	for _, m := range slices.Concat(exactMetrics, engine.NoisyMetrics()) {
		switch t := r.functionGate(m); {
		case t.sameAs(Rules{}.functionGate(m)):
		case t.Off:
			list = append(list, fmt.Sprintf("%s is not judged per function", m))
		case t.Amount == 0:
			list = append(list, fmt.Sprintf("%s may not worsen in any function", m))
		default:
			list = append(list, fmt.Sprintf("%s may worsen by %s per function", m, t.size()))
		}
		switch t := r.corpusGate(m); {
		case t.sameAs(Rules{}.corpusGate(m)):
		case t.Off:
			list = append(list, fmt.Sprintf("shifts of %s are not judged", m))
		default:
			list = append(list, fmt.Sprintf("shifts of %s count from %s", m, t.size()))
		}
	}
	return list
}

func (t Threshold) sameAs(other Threshold) bool {
	return t.Off == other.Off && (t.Off || t.Amount == other.Amount && (t.Amount == 0 || t.Relative == other.Relative))
}

func (t Threshold) size() string {
	if t.Relative {
		return fmt.Sprintf("%.6g%%", 100*t.Amount)
	}
	return fmt.Sprintf("%g", t.Amount)
}

// describeCoverage says how much was compared, and what became of the rest.
func (c *Comparison) describeCoverage() []string {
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
	if others := c.describeUncompared(); others != "" {
		return []string{coverage, "Not compared: " + others}
	}
	return []string{coverage}
}

func (a *accounting) describeUncompared() string {
	var others []string
	for category, n := range a.functions {
		if n > 0 && category != int(compared) {
			others = append(others, fmt.Sprintf("%d %s", n, strings.ReplaceAll(categoryNames[category], "_", " ")))
		}
	}
	return strings.Join(others, ", ")
}
