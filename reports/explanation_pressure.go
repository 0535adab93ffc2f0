package reports

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/occubench/occubench/internal/chart"
	"github.com/occubench/occubench/internal/text"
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
		x.out.line("%s: a peak of %d at instruction %s%s%s.", c.name, c.Peak, c.At.place(), c.excess(), final)
	}
	for _, caveat := range p.Caveats {
		x.out.line("%s", caveat)
	}
	x.growth(p)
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

func (c *PressureCurve) excess() string {
	if c.OverBudget == 0 {
		return ""
	}
	return fmt.Sprintf("; %d of %d instructions are over budget", c.OverBudget, len(c.Registers))
}

// growth shows which kinds of value make the difference between the peaks.
func (x explainer) growth(p PressureChange) {
	t := table{columns: append(textColumns("defined by"), numberColumns("base", "head", "change")...)}
	for _, o := range p.Opcodes {
		t.add(o.Opcode, strconv.Itoa(o.Base), strconv.Itoa(o.Head), explainDifference(o.Base, o.Head))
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
