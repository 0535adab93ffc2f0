package reports

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/occubench/occubench/internal/chart"
	"github.com/occubench/occubench/reports/internal/text"
	"github.com/occubench/occubench/targets"
)

type namedCurve struct {
	name string
	*PressureCurve
}

// curves lists those that are known, the head's last.
func (p PressureChange) curves() []namedCurve {
	return slices.DeleteFunc([]namedCurve{{"base", p.Base}, {"head", p.Head}}, func(c namedCurve) bool { return c.PressureCurve == nil })
}

func (x explainer) pressure(p PressureChange) {
	registers := resourceWords[p.Resource]
	x.out.heading("Live %s after scheduling", registers)
	x.out.chart(p.chart)
	curves := p.curves()
	for _, c := range curves {
		final := ""
		if c.Allocated >= 0 {
			final = fmt.Sprintf("; the final code has %d", c.Allocated)
		}
		x.out.line("%s: a peak of %d at instruction %s%s%s.", c.name, c.Peak, c.At.place(), p.excess(c), final)
	}
	if origin := p.origin(); origin != "" {
		x.out.line("%s", origin)
	}
	x.overhead(p)
	if len(curves) == 2 {
		x.growth(p)
	}
	if newest := curves[len(curves)-1]; len(newest.Live) > 0 {
		x.out.heading("Live at the %s's peak, which is at %s", newest.name, x.clip(newest.At.Text))
		t := table{columns: slices.Concat(numberColumns("regs"), textColumns("defined at", "by", "source"))}
		for _, v := range newest.Live {
			t.add(strconv.Itoa(v.Registers), v.Definition.place(), x.clip(v.Definition.Text), v.Definition.Source)
		}
		t.dropEmptyColumns()
		x.clippedTable(t, "value")
	}
}

func (i Instruction) place() string { return fmt.Sprintf("%d (bb.%d)", i.Number, i.Block) }

// excess says for how long a side is over the budget, which bears on spills as much as its peak does.
func (p PressureChange) excess(c namedCurve) string {
	budget, shown := p.budget()
	if !shown || c.Peak <= budget {
		return ""
	}
	over := slices.DeleteFunc(slices.Clone(c.Registers), func(n int) bool { return n <= budget })
	return fmt.Sprintf("; %d of %d instructions are over budget", len(over), len(c.Registers))
}

// overhead says why the final code's count is not the peak.
func (x explainer) overhead(p PressureChange) {
	if slices.ContainsFunc(p.curves(), func(c namedCurve) bool { return 0 <= c.Allocated && c.Allocated < c.Peak && p.excess(c) == "" }) {
		x.out.line("A peak counts an instruction's results and its dying inputs, as the scheduler does; the allocator can overlap them.")
	}
	switch {
	case !slices.ContainsFunc(p.curves(), func(c namedCurve) bool { return c.Allocated > c.Peak }):
	case x.Base.Calls || x.Head.Calls:
		x.out.line("The final count takes in the functions that it calls; the plot does not.")
	case p.Resource == targets.SGPRs:
		x.out.line("The final count takes in reserved SGPRs and up to 6 extras, such as VCC; the plot does not.")
	}
}

// heldAtPeaks counts the registers that each opcode's results hold at the two peaks, and lists
// the opcodes for which they differ, the largest difference first.
func (p PressureChange) heldAtPeaks() (held map[string][2]int, differing []string) {
	held = map[string][2]int{}
	for side, c := range p.curves() {
		for _, v := range c.Live {
			counts := held[v.Opcode]
			counts[side] += v.Registers
			held[v.Opcode] = counts
		}
	}
	size := func(opcode string) int { return max(held[opcode][1]-held[opcode][0], held[opcode][0]-held[opcode][1]) }
	opcodes := slices.SortedFunc(maps.Keys(held), func(a, b string) int { return cmp.Or(size(b)-size(a), cmp.Compare(a, b)) })
	return held, slices.DeleteFunc(opcodes, func(opcode string) bool { return size(opcode) == 0 })
}

// growth shows which kinds of value make the difference between the peaks.
func (x explainer) growth(p PressureChange) {
	t := table{columns: append(textColumns("defined by"), numberColumns("base", "head", "change")...)}
	held, differing := p.heldAtPeaks()
	for _, opcode := range differing {
		base, head := held[opcode][0], held[opcode][1]
		t.add(opcode, strconv.Itoa(base), strconv.Itoa(head), explainDifference(base, head))
	}
	if len(t.rows) > 0 {
		x.out.heading("How the two peaks differ, in registers")
		x.clippedTable(t, "opcode")
	}
}

// chart draws both sides in at most so many points each. A point stands for the highest
// of its instructions, so no peak is lost.
func (p PressureChange) chart(points int) chart.Chart {
	c := chart.Chart{Title: "Live " + resourceWords[p.Resource] + " after scheduling", XLabel: "instruction", FromZero: true}
	longest := 0
	for _, curve := range p.curves() {
		longest = max(longest, len(curve.Registers))
	}
	each := max(1, (longest+points-1)/points)
	for _, curve := range p.curves() {
		series := chart.Series{Name: curve.name, Step: true}
		for start := 0; start < len(curve.Registers); start += each {
			point := chart.Point{X: float64(start), Y: float64(slices.Max(curve.Registers[start:min(start+each, len(curve.Registers))]))}
			if start <= curve.At.Number && curve.At.Number < start+each {
				point.Title = fmt.Sprintf("%s: %d at %s: %s", curve.name, curve.Peak, curve.At.place(), curve.At.Text)
			}
			series.Points = append(series.Points, point)
		}
		c.Series = append(c.Series, series)
	}
	for _, level := range p.Levels {
		name := fmt.Sprintf("budget (%d)", level.Registers)
		if level.Waves > 0 {
			name = fmt.Sprintf("most for %s (%d)", text.Count(level.Waves, "wave"), level.Registers)
		}
		c.References = append(c.References, chart.Reference{Name: name, Y: float64(level.Registers)})
	}
	return c
}
