package explain

import (
	"slices"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/reports"
	"github.com/occubench/occubench/targets"
)

// pressures compares the sides' register pressure after scheduling, for each kind of register at issue.
func pressures(base, head *side) (list []reports.PressureChange) {
	if len(base.profile.Steps)+len(head.profile.Steps) == 0 || !head.known {
		return nil
	}
	for _, r := range resourcesAtIssue(base, head) {
		p := reports.PressureChange{Resource: r, Base: base.curve(r), Head: head.curve(r)}
		p.Levels = levels(p, base, head)
		countOverBudget(p)
		sortByGrowth(p.Base, p.Head)
		sortByGrowth(p.Head, p.Base)
		p.Caveats = peakCaveats(p, base.Calls || head.Calls)
		p.Opcodes = differingOpcodes(p)
		list = append(list, p)
	}
	return list
}

func isRegisters(r targets.Resource) bool {
	return r == targets.VGPRs || r == targets.AGPRs || r == targets.VectorRegisters || r == targets.SGPRs
}

// resourcesAtIssue lists the registers that cost a wave, then those whose spills changed.
// If there are none, it is the first whose number changed.
func resourcesAtIssue(base, head *side) (list []targets.Resource) {
	shared := head.target.AGPRs() == targets.UnifiedAGPRs && (base.usage().AGPRs > 0 || head.usage().AGPRs > 0)
	add := func(r targets.Resource) {
		if shared && r != targets.SGPRs {
			r = targets.VectorRegisters
		}
		if !slices.Contains(list, r) {
			list = append(list, r)
		}
	}
	for _, limit := range lost(base.ExplainedSide, head.ExplainedSide) {
		if isRegisters(limit.Resource) {
			add(limit.Resource)
		}
	}
	scratchIsOfVGPRs := differ(base, head, engine.ScratchBytes) && !differ(base, head, engine.SGPRSpills)
	if differ(base, head, engine.VGPRSpills) || scratchIsOfVGPRs {
		add(targets.VGPRs)
	}
	if differ(base, head, engine.SGPRSpills) {
		add(targets.SGPRs)
	}
	switch {
	case len(list) > 0:
	case !differ(base, head, engine.VGPRs) && differ(base, head, engine.AGPRs):
		add(targets.AGPRs)
	case !differ(base, head, engine.VGPRs) && differ(base, head, engine.SGPRs):
		add(targets.SGPRs)
	default:
		add(targets.VGPRs)
	}
	return list
}

// lost is what keeps the side with fewer waves from the other's.
func lost(sides ...*reports.ExplainedSide) (limits []targets.Limit) {
	for _, s := range sides {
		if s.Limits != nil {
			limits = append(limits, s.Limits.Lost...)
		}
	}
	return limits
}

func (s *side) curve(r targets.Resource) *reports.PressureCurve {
	steps := s.profile.Steps
	if len(steps) == 0 {
		return nil
	}
	c := &reports.PressureCurve{Registers: make([]int, len(steps)), Allocated: -1}
	if s.Run.Depth == engine.Full {
		c.Allocated = s.amount(r, s.usage())
	}
	for i, step := range steps {
		c.Registers[i] = s.amount(r, targets.Usage{VGPRs: step.VGPRs, AGPRs: step.AGPRs, SGPRs: step.SGPRs})
	}
	c.Peak = slices.Max(c.Registers)
	c.At = s.instruction(slices.Index(c.Registers, c.Peak))
	for _, v := range s.profile.Live(c.At.Number) {
		counts := v.File.String() == string(r) || r == targets.VectorRegisters && v.File != engine.SGPRs
		if counts {
			definition := s.instruction(v.Definition)
			c.Live = append(c.Live, reports.PeakValue{
				Register: v.Register, Class: v.Class, Registers: v.Registers, Opcode: opcode(definition.Text), Definition: definition,
			})
		}
	}
	return c
}

func (s *side) instruction(number int) reports.Instruction {
	step := s.profile.Steps[number]
	return reports.Instruction{Number: number, Block: step.Block, Text: tidy(step.Instruction), Source: sourceLine(step.Instruction)}
}

// levels gives the line that decides the better occupancy, and the budget if it is near
// enough to matter. A far one would flatten the plot.
func levels(p reports.PressureChange, base, head *side) (list []reports.PressureLevel) {
	s, highest := head, 0
	if s.Budget == nil {
		s = base
	}
	for _, c := range knownCurves(p) {
		highest = max(highest, c.Peak, c.Allocated)
	}
	budget := s.Budget.VGPRs
	switch p.Resource {
	case targets.SGPRs:
		budget = s.Budget.SGPRs
	case targets.VectorRegisters:
		budget = s.Budget.Vector
	}
	from, _ := base.Figure(engine.Occupancy)
	to, _ := head.Figure(engine.Occupancy)
	waves := max(from, to)
	most := s.mostFor(p.Resource, waves)
	wavesAtStake := from != to || highest < budget
	if most < budget && wavesAtStake {
		list = append(list, reports.PressureLevel{Registers: most, Waves: waves})
	}
	budgetIsNear := 4*budget <= 5*highest
	if len(list) == 0 || budgetIsNear {
		list = append(list, reports.PressureLevel{Registers: budget})
	}
	return list
}
