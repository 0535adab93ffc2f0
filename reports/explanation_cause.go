package reports

import (
	"fmt"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/reports/internal/text"
	"github.com/occubench/occubench/targets"
)

// Cause says in one sentence what changed, and as far as is known why. It is plain
// text, which may quote an engine's message, so escape it before showing it.
func (e Explanation) Cause() string {
	base, head := e.Base.Result, e.Head.Result
	switch {
	case base.Status == "":
		return "It is only in the head."
	case head.Status == "":
		return "It is only in the base."
	case head.Status != engine.OK && base.Status != engine.OK:
		return "It has no figures on either side; in the head " + explainStatus(head)
	case head.Status != engine.OK:
		return "In the head " + explainStatus(head)
	case base.Status != engine.OK:
		return "It compiles now; in the base " + explainStatus(base)
	}
	var clauses []string
	for _, clause := range []string{e.occupancyClause(), e.spillClause()} {
		if clause != "" {
			clauses = append(clauses, clause)
		}
	}
	if len(clauses) == 0 {
		return e.minorChanges()
	}
	if clause := e.pressureClause(); clause != "" {
		clauses = append(clauses, clause)
	}
	sentence := strings.Join(clauses, "; ") + "."
	return strings.ToUpper(sentence[:1]) + sentence[1:]
}

func explainStatus(f engine.Function) string {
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

func (e *Explanation) occupancyClause() string {
	base, head, known := e.figures(engine.Occupancy)
	if !known || base == head {
		return ""
	}
	verb, lower, uses := "fell", &e.Head, "the head has"
	if head > base {
		verb, lower, uses = "rose", &e.Base, "the base had"
	}
	clause := fmt.Sprintf("occupancy %s from %d to %s", verb, base, text.Count(head, "wave"))
	if lower.Limits == nil || len(lower.Limits.Lost) == 0 {
		return clause
	}
	var causes []string
	for _, limit := range lower.Limits.Lost {
		cause := explainLimit(limit)
		if limit.Resource != WavesPerEU && limit.Resource != targets.Workgroup {
			cause += fmt.Sprintf(", %d more than the %d that allow %d", limit.Have-limit.Need, limit.Need, max(base, head))
		}
		causes = append(causes, cause)
	}
	return fmt.Sprintf("%s: %s %s", clause, uses, strings.Join(causes, ", and "))
}

func explainLimit(limit targets.Limit) string {
	switch limit.Resource {
	case WavesPerEU:
		return fmt.Sprintf("a maximum of %d in %s", limit.Have, WavesPerEU)
	case targets.Workgroup:
		return fmt.Sprintf("workgroups of %d work-items", limit.Have)
	}
	return fmt.Sprintf("%d %s", limit.Have, resourceWords[limit.Resource])
}

func (e *Explanation) spillClause() string {
	var parts []string
	for _, spill := range []struct {
		metric engine.Metric
		words  string
	}{{engine.VGPRSpills, "VGPR spills"}, {engine.SGPRSpills, "SGPR spills"}, {engine.ScratchBytes, "scratch bytes"}} {
		base, head, known := e.figures(spill.metric)
		if known && base != head && (spill.metric != engine.ScratchBytes || len(parts) == 0) {
			parts = append(parts, spill.words+" "+explainTrend(base, head))
		}
	}
	return strings.Join(parts, " and ")
}

func explainTrend(base, head int) string {
	switch {
	case head > base:
		return fmt.Sprintf("rose from %d to %d", base, head)
	case head < base:
		return fmt.Sprintf("fell from %d to %d", base, head)
	}
	return fmt.Sprintf("stayed at %d", base)
}

func (e *Explanation) pressureClause() string {
	if len(e.Pressures) == 0 || e.Pressures[0].Base == nil || e.Pressures[0].Head == nil {
		return ""
	}
	p := e.Pressures[0]
	clause := fmt.Sprintf("the peak of live %s after scheduling %s", resourceWords[p.Resource], explainTrend(p.Base.Peak, p.Head.Peak))
	if budget, shown := p.budget(); shown {
		clause += fmt.Sprintf(", for a budget of %d", budget)
	}
	return clause
}

// budget reports false if it is too far off to matter.
func (p PressureChange) budget() (int, bool) {
	for _, level := range p.Levels {
		if level.Waves == 0 {
			return level.Registers, true
		}
	}
	return 0, false
}

func (e *Explanation) minorChanges() string {
	var changes []string
	for _, m := range exactMetrics {
		if base, head, known := e.figures(m); known && base != head && m != engine.ReportedOccupancy {
			changes = append(changes, m.String()+" "+explainTrend(base, head))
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

// origin says on which side of the scheduler's end a difference in registers arose.
func (p PressureChange) origin() string {
	if p.Base == nil || p.Head == nil || p.Base.Allocated < 0 || p.Head.Allocated < 0 || p.Base.Allocated == p.Head.Allocated {
		return ""
	}
	total, early := p.Head.Allocated-p.Base.Allocated, p.Head.Peak-p.Base.Peak
	start := fmt.Sprintf("The final code differs by %+d and the peak by %+d, so ", total, early)
	switch late := total - early; {
	case early*total <= 0:
		return start + "the change arose after scheduling, in or around register allocation."
	case late*total <= 0:
		return start + "the change arose in the scheduler or before it."
	default:
		return start + fmt.Sprintf("%+d arose in the scheduler or before it, and %+d after it.", early, late)
	}
}
