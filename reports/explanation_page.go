package reports

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/text"
	"github.com/occubench/occubench/internal/verdict"
	"github.com/occubench/occubench/targets"
)

// What is shown of each long part, unless all is asked for.
const (
	explainedRows      = 12
	explainedDiffLines = 40
	explainedTextWidth = 72
)

// WriteExplanations prints explanations. For people, long lists and diffs are clipped
// unless all is set.
func WriteExplanations(w io.Writer, f Format, list []Explanation, all bool) error {
	switch f {
	case JSON:
		return writeExplanationsJSON(w, list)
	case CSV:
		return explanationsTable(list).writeCSV(w)
	}
	p := newPage(f)
	for i := range list {
		explainer{&list[i], explanationText{p}, all}.write()
	}
	return p.writeTo(w)
}

// explainer lays one explanation out.
type explainer struct {
	*Explanation
	out explanationOutput
	all bool
}

type namedSide struct {
	name string
	*ExplainedSide
}

func (e *Explanation) sides() [2]namedSide {
	return [2]namedSide{{"base", &e.Base}, {"head", &e.Head}}
}

func (x explainer) write() {
	x.out.heading("%s in %s, for %s", text.Function(x.Function, screenWidth), x.File, x.Target)
	for _, side := range x.sides() {
		run := side.Run
		run.Corpus, run.Include = "", nil // they say nothing of one function
		x.out.line("%s: %s", side.name, describeRun(run))
	}
	x.out.heading("What changed")
	x.out.line("%s", x.Cause)
	if x.Inherited != "" {
		x.out.line("%s Its explanation follows this one.", x.Inherited)
	}
	x.figuresTable()
	x.finding()
	x.limits()
	for _, p := range x.Pressures {
		x.pressure(p)
	}
	x.remats()
	x.spills()
	x.diff()
	if len(x.Notes) > 0 {
		x.out.heading("Notes")
	}
	for _, note := range x.Notes {
		x.out.line("%s", note)
	}
	if r := x.Reproducer; r != nil {
		x.out.heading("To reproduce, run %s, or:", r.Script)
		x.out.code("sh", slices.DeleteFunc([]string{r.Base, r.Head}, func(command string) bool { return command == "" }))
	}
	if x.Finding == nil {
		x.command("To find the pass that made the difference", x.FindPass)
	}
	x.command("To cut a test that shows the loss", x.Reduce)
	if x.Callee != nil {
		explainer{x.Callee, x.out, x.all}.write()
	}
}

func (x explainer) command(purpose, command string) {
	if command != "" {
		x.out.heading("%s:", purpose)
		x.out.code("sh", []string{command})
	}
}

func (x explainer) finding() {
	f := x.Finding
	if f == nil {
		return
	}
	x.out.heading("The pass")
	if f.Pass == "" {
		x.out.line("No pass is named: %s.", f.Obstacle)
	} else {
		x.out.line("%s makes the difference in %s.", f.Pass, f.Metric)
	}
	for _, observation := range f.Seen {
		x.out.line("%s", observation)
	}
}

func (x explainer) figuresTable() {
	t := table{columns: append(textColumns("metric"), numberColumns("base", "head", "change")...)}
	for _, m := range explainedMetrics {
		base, head, change := x.figureCells(m)
		superseded := m == engine.ReportedOccupancy && verdict.HasModel(x.Target)
		informative := strings.Trim(base+head, "0") != "" && !superseded
		shownEvenIfZero := m == engine.VGPRSpills && base+head != ""
		if informative || shownEvenIfZero {
			t.add(m.String(), record.BoundOf(x.Base.Result.Values, m).Sign()+base, record.BoundOf(x.Head.Result.Values, m).Sign()+head, change)
		}
	}
	if len(t.rows) > 0 {
		x.out.spacedTable(t)
	}
}

func (e *Explanation) figureCells(m engine.Metric) (base, head, change string) {
	if n, known := e.Base.Figure(m); known {
		base = strconv.Itoa(n)
	}
	if n, known := e.Head.Figure(m); known {
		head = strconv.Itoa(n)
	}
	if from, to, known := e.Figures(m); known {
		change = explainDifference(from, to)
	}
	return base, head, change
}

func explainDifference(base, head int) string {
	if base == head {
		return ""
	}
	return fmt.Sprintf("%+d", head-base)
}

func (x explainer) limits() {
	var lines []string
	for _, side := range x.sides() {
		if side.Limits != nil {
			lines = append(lines, side.name+": "+side.explainLimits()+side.explainRounding())
		}
		if side.Result.Values.Marked(engine.OccupancyIsCeiling) {
			lines = append(lines, side.name+": "+ceilingWords)
		}
	}
	if _, known := x.Head.Figure(engine.Occupancy); !known && len(lines) == 0 && x.Head.Budget != nil {
		lines = append(lines, "It has no occupancy of its own; the registers of an ordinary function count towards its callers'.")
	}
	base, head := x.Base.explainBudget(), x.Head.explainBudget()
	switch {
	case base != "" && head != "" && base != head:
		lines = append(lines, "Budget of the base: "+base, "Budget of the head: "+head)
	case base+head != "":
		lines = append(lines, "Budget: "+cmp.Or(head, base))
	}
	if len(lines) > 0 {
		x.out.heading("Limits")
	}
	for _, line := range lines {
		x.out.line("%s", line)
	}
}

func (s *ExplainedSide) explainLimits() string {
	waves, _ := s.Figure(engine.Occupancy)
	start := fmt.Sprintf("%d of %d waves per SIMD (wave%d)", waves, s.Limits.MaxWaves, s.Limits.Wave)
	if s.Result.Values.Marked(engine.OccupancyIsCeiling) {
		start = "at most " + start
	}
	switch {
	case waves >= s.Limits.MaxWaves && s.Result.Values.Marked(engine.OccupancyIsCeiling):
		return start + "; nothing that is known limits it."
	case waves >= s.Limits.MaxWaves:
		return start + "; nothing limits it."
	case len(s.Limits.Next) == 0:
		return start + "; its known registers allow more, so LDS, workgroup size, wave size or an attribute limits it."
	}
	var have, need []string
	for _, limit := range s.Limits.Next {
		have = append(have, DescribeLimit(limit))
		switch limit.Resource {
		case WavesPerEU:
			need = append(need, "a higher maximum")
		case targets.Workgroup:
			need = append(need, "another size")
		default:
			need = append(need, fmt.Sprintf("at most %d (%d fewer)", limit.Need, limit.Have-limit.Need))
		}
	}
	step := "one more takes"
	if s.Limits.NextWaves > waves+1 {
		step = fmt.Sprintf("the next step, %d waves, takes", s.Limits.NextWaves)
	}
	return fmt.Sprintf("%s, limited by %s; %s %s.", start, strings.Join(have, " and "), step, strings.Join(need, " and "))
}

func (s *ExplainedSide) explainRounding() string {
	if waves, _ := s.Figure(engine.Occupancy); s.Limits.Unrounded <= waves {
		return ""
	}
	return " " + describeRounding(cmp.Or(s.Attributes.Launch.Workgroup, s.Attributes.Workgroup.Max), s.Limits.Unrounded)
}

func (s *ExplainedSide) explainBudget() string {
	if s.Budget == nil {
		return ""
	}
	a := s.Attributes
	var given []string
	for _, attribute := range []struct {
		name          string
		first, second int
	}{
		{"amdgpu-flat-work-group-size", a.Workgroup.Min, a.Workgroup.Max}, {string(WavesPerEU), a.WavesPerEU.Min, a.WavesPerEU.Max},
		{"amdgpu-num-vgpr", a.NumVGPR, 0}, {"amdgpu-num-sgpr", a.NumSGPR, 0},
	} {
		if attribute.first != 0 {
			given = append(given, strings.TrimSuffix(fmt.Sprintf("%s=%d,%d", attribute.name, attribute.first, attribute.second), ",0"))
		}
	}
	vector := fmt.Sprintf("%d VGPRs", s.Budget.VGPRs)
	if s.Budget.Vector != s.Budget.VGPRs {
		vector += fmt.Sprintf(" (%d with AGPRs)", s.Budget.Vector)
	}
	return fmt.Sprintf("%s and %d SGPRs before it must spill, given %s.", vector, s.Budget.SGPRs, cmp.Or(strings.Join(given, " and "), "no attributes"))
}

// clippedTable shows a table whose last rows may be left out.
func (x explainer) clippedTable(t table, noun string) {
	left := len(t.rows) - explainedRows
	if left <= 1 || x.all {
		x.out.table(t)
		return
	}
	t.rows = t.rows[:explainedRows]
	x.out.table(t)
	x.out.after("%d more %ss; --all shows them.", left, noun)
}

func (x explainer) clip(instruction string) string {
	if x.all {
		return instruction
	}
	return text.Clip(instruction, explainedTextWidth)
}

func (x explainer) remats() {
	base, head, _ := x.Figures(engine.Remats)
	if !x.RematsCompared || base+head == 0 {
		return
	}
	x.out.heading("The scheduler's remats: %d came, %d went", len(x.RematsCame), len(x.RematsWent))
	t := table{columns: textColumns("", "moved", "instruction")}
	add := func(what string, remats []engine.Remat) {
		for _, r := range remats {
			move := fmt.Sprintf("bb.%d to bb.%d", r.From, r.To)
			if r.From < 0 {
				move = fmt.Sprintf("a copy in bb.%d", r.To)
			}
			t.add(what, move, x.clip(r.Instruction))
		}
	}
	add("came", x.RematsCame)
	add("went", x.RematsWent)
	if len(t.rows) == 0 {
		x.out.line("Both sides move the same instructions.")
		return
	}
	x.clippedTable(t, "remat")
}

func (x explainer) spills() {
	if len(x.Spills) == 0 {
		return
	}
	x.out.heading("Spill code, in instructions")
	t := table{columns: append(textColumns("kind", "where"), numberColumns("base", "head", "change")...)}
	for _, s := range x.Spills {
		where := ""
		if s.LoopDepth != nil && *s.LoopDepth == 0 {
			where = "outside loops"
		} else if s.LoopDepth != nil {
			where = fmt.Sprint("loop depth ", *s.LoopDepth)
		}
		t.add(s.Kind, where, strconv.Itoa(s.Base), strconv.Itoa(s.Head), explainDifference(s.Base, s.Head))
	}
	t.dropEmptyColumns()
	x.out.table(t)
}
