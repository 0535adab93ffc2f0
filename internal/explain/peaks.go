package explain

// This file compares the two sides' peaks of register pressure.

import (
	"cmp"
	"slices"

	"github.com/occubench/occubench/reports"
	"github.com/occubench/occubench/targets"
)

// knownCurves lists the curves of the sides that have one.
func knownCurves(p reports.PressureChange) []*reports.PressureCurve {
	return slices.DeleteFunc([]*reports.PressureCurve{p.Base, p.Head}, func(c *reports.PressureCurve) bool { return c == nil })
}

// nearBudget reports false if the budget is too far off to matter.
func nearBudget(p reports.PressureChange) (int, bool) {
	for _, level := range p.Levels {
		if level.Waves == 0 {
			return level.Registers, true
		}
	}
	return 0, false
}

// countOverBudget finds for how long each side is over the budget, which bears on spills as much as its peak does.
func countOverBudget(p reports.PressureChange) {
	budget, near := nearBudget(p)
	if !near {
		return
	}
	for _, c := range knownCurves(p) {
		for _, registers := range c.Registers {
			if registers > budget {
				c.OverBudget++
			}
		}
	}
}

// peakCaveats say why the final code has fewer registers than the peak, or more.
func peakCaveats(p reports.PressureChange, makesCalls bool) (caveats []string) {
	var fewer, more bool
	for _, c := range knownCurves(p) {
		// Over the budget, spills explain a lower count.
		fewer = fewer || 0 <= c.Allocated && c.Allocated < c.Peak && c.OverBudget == 0
		more = more || c.Allocated > c.Peak
	}
	if fewer {
		caveats = append(caveats, "A peak counts an instruction's results and its dying inputs, as the scheduler does; the allocator can overlap them.")
	}
	switch {
	case more && makesCalls:
		caveats = append(caveats, "The final count takes in the functions that it calls; the plot does not.")
	case more && p.Resource == targets.SGPRs:
		caveats = append(caveats, "The final count takes in reserved SGPRs and up to 6 extras, such as VCC; the plot does not.")
	}
	return caveats
}

// heldByOpcode counts the registers that each opcode's results hold at a side's peak.
func heldByOpcode(c *reports.PressureCurve) map[string]int {
	held := map[string]int{}
	if c == nil {
		return held
	}
	for _, v := range c.Live {
		held[v.Opcode] += v.Registers
	}
	return held
}

// differingOpcodes shows which kinds of value make the difference between the peaks.
func differingOpcodes(p reports.PressureChange) (list []reports.OpcodePressure) {
	if p.Base == nil || p.Head == nil {
		return nil
	}
	base, head := heldByOpcode(p.Base), heldByOpcode(p.Head)
	seen := map[string]bool{}
	for _, v := range slices.Concat(p.Base.Live, p.Head.Live) {
		if !seen[v.Opcode] && base[v.Opcode] != head[v.Opcode] {
			list = append(list, reports.OpcodePressure{Opcode: v.Opcode, Base: base[v.Opcode], Head: head[v.Opcode]})
		}
		seen[v.Opcode] = true
	}
	size := func(o reports.OpcodePressure) int { return max(o.Head-o.Base, o.Base-o.Head) }
	slices.SortFunc(list, func(a, b reports.OpcodePressure) int { return cmp.Or(size(b)-size(a), cmp.Compare(a.Opcode, b.Opcode)) })
	return list
}

// sortByGrowth puts first the live values of the opcodes that hold more than on the other side.
func sortByGrowth(c, other *reports.PressureCurve) {
	if c == nil {
		return
	}
	here, there := heldByOpcode(c), heldByOpcode(other)
	growth := func(v reports.PeakValue) int { return here[v.Opcode] - there[v.Opcode] }
	slices.SortStableFunc(c.Live, func(a, b reports.PeakValue) int {
		return cmp.Or(growth(b)-growth(a), cmp.Compare(a.Opcode, b.Opcode), a.Definition.Number-b.Definition.Number)
	})
}
