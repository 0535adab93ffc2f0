package explain

import (
	"fmt"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/verdict"
	"github.com/occubench/occubench/reports"
	"github.com/occubench/occubench/targets"
)

// cause says in one sentence what changed. A change of status comes before all else. Otherwise
// it names the change in occupancy with the limit behind it, the change in spills, and the
// peak pressure that goes with them. Lesser figures are named only if those stayed the same.
func cause(e *reports.Explanation) string {
	base, head := e.Base.Result, e.Head.Result
	switch {
	case base.Status == "":
		return "It is only in the head."
	case head.Status == "":
		return "It is only in the base."
	case head.Status != engine.OK && base.Status != engine.OK:
		return "It has no figures on either side; in the head " + describeStatus(head)
	case head.Status != engine.OK:
		return "In the head " + describeStatus(head)
	case base.Status != engine.OK:
		return "It compiles now; in the base " + describeStatus(base)
	}
	var clauses []string
	for _, clause := range []string{occupancyClause(e), spillClause(e)} {
		if clause != "" {
			clauses = append(clauses, clause)
		}
	}
	if len(clauses) == 0 {
		return minorChanges(e)
	}
	if clause := pressureClause(e); clause != "" {
		clauses = append(clauses, clause)
	}
	sentence := strings.Join(clauses, "; ") + "."
	return strings.ToUpper(sentence[:1]) + sentence[1:]
}

func describeStatus(f engine.Function) string {
	subject, verb := "it", "is "+string(f.Status)
	if f.Name == "" {
		subject = "its file"
	}
	switch f.Status {
	case engine.Failed:
		verb = "fails"
	case engine.Crashed:
		verb = "crashes the engine"
	case engine.Timeout:
		verb = "times out"
	}
	return fmt.Sprintf("%s %s: %s.", subject, verb, strings.TrimSuffix(f.Reason, "."))
}

func occupancyClause(e *reports.Explanation) string {
	if !verdict.HasModel(e.Target) {
		return reportedOccupancyClause(e)
	}
	base, head, known := e.Figures(engine.Occupancy)
	if !known || base == head {
		return ""
	}
	verb, lower, uses := "fell", &e.Head, "the head has"
	if head > base {
		verb, lower, uses = "rose", &e.Base, "the base had"
	}
	clause := fmt.Sprintf("occupancy %s from %d to %d wave", verb, base, head)
	if head != 1 {
		clause += "s"
	}
	if from, to := e.Base.Limits, e.Head.Limits; from != nil && to != nil && from.Wave != to.Wave {
		clause += fmt.Sprintf(", and the wave size went from %d to %d", from.Wave, to.Wave)
	}
	if lower.Limits == nil || len(lower.Limits.Lost) == 0 {
		return clause
	}
	var causes []string
	for _, limit := range lower.Limits.Lost {
		cause := reports.DescribeLimit(limit)
		if limit.Resource != reports.WavesPerEU && limit.Resource != targets.Workgroup {
			cause += fmt.Sprintf(", %d more than the %d that allow %d", limit.Have-limit.Need, limit.Need, max(base, head))
		}
		causes = append(causes, cause)
	}
	return fmt.Sprintf("%s: %s %s", clause, uses, strings.Join(causes, ", and "))
}

// reportedOccupancyClause names what the verdict goes by where there is no model, and so no limit to name.
func reportedOccupancyClause(e *reports.Explanation) string {
	base, head, known := e.Figures(engine.ReportedOccupancy)
	if !known || base == head {
		return ""
	}
	return fmt.Sprintf("the engine's own figure, %s, %s (bench has no model of %s)", engine.ReportedOccupancy, describeChange(base, head), e.Target)
}

func spillClause(e *reports.Explanation) string {
	var parts []string
	for _, spill := range []struct {
		metric engine.Metric
		words  string
	}{{engine.VGPRSpills, "VGPR spills"}, {engine.SGPRSpills, "SGPR spills"}, {engine.ScratchBytes, "scratch bytes"}} {
		base, head, known := e.Figures(spill.metric)
		impliedBySpills := spill.metric == engine.ScratchBytes && len(parts) > 0
		if known && base != head && !impliedBySpills {
			parts = append(parts, spill.words+" "+describeChange(base, head))
		}
	}
	return strings.Join(parts, " and ")
}

func describeChange(base, head int) string {
	switch {
	case head > base:
		return fmt.Sprintf("rose from %d to %d", base, head)
	case head < base:
		return fmt.Sprintf("fell from %d to %d", base, head)
	}
	return fmt.Sprintf("stayed at %d", base)
}

func pressureClause(e *reports.Explanation) string {
	if len(e.Pressures) == 0 || e.Pressures[0].Base == nil || e.Pressures[0].Head == nil {
		return ""
	}
	p := e.Pressures[0]
	clause := fmt.Sprintf("the peak of live %s after scheduling %s", reports.ResourceName(p.Resource), describeChange(p.Base.Peak, p.Head.Peak))
	if budget, near := nearBudget(p); near {
		clause += fmt.Sprintf(", for a budget of %d", budget)
	}
	return clause
}

func minorChanges(e *reports.Explanation) string {
	var changes []string
	for _, m := range engine.ExactMetrics() {
		base, head, known := e.Figures(m)
		if known && base != head && m != engine.ReportedOccupancy {
			changes = append(changes, m.String()+" "+describeChange(base, head))
		}
	}
	base, head := e.Base.Result.CodeHash, e.Head.Result.CodeHash
	switch {
	case len(changes) > 0:
		return "No change in occupancy or spills was measured; " + strings.Join(changes, ", ") + "."
	case base == "" || head == "":
		return "The figures that both sides have are the same."
	case base != head:
		return "The figures are the same, but the code differs."
	}
	return "Nothing changed: the figures and the code are the same."
}
