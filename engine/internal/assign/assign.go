// Package assign predicts how many VGPRs llc's allocator will use, and finds hints with
// which it uses fewer.
//
// Short of the budget, that allocator neither evicts nor splits. It takes the registers
// in an order of priority, and gives each the lowest place that is free. Tuples and long
// ranges then leave holes, which can cost a third more than the pressure. But registers
// with a preferred place go first, and get it. So this package replays the allocator; if
// the result is too large, it searches for a denser one, and replays that as hints.
//
// Hints cannot make code wrong: the allocator still checks each for interference.
package assign

import (
	"slices"
	"strconv"
	"strings"

	"github.com/occubench/occubench/engine/internal/pass"
	"github.com/occubench/occubench/engine/internal/program"
	"github.com/occubench/occubench/internal/mir"
	"github.com/occubench/occubench/targets"
)

// reach is the most VGPRs that the replay can speak for in a function. It is 0 where the
// allocator has constraints that the replay lacks: calls and calling conventions, AGPRs,
// whole-wave registers, and code that is not ready for it.
func reach(f *pass.Function) int {
	if !f.Info.IsEntryFunction || f.Unknown > 0 || f.WholeWaves ||
		slices.ContainsFunc(f.Regs, func(r program.RegInfo) bool { return r.Bank == mir.AGPR || r.Bank == mir.NoBank }) {
		return 0
	}
	for _, block := range f.Blocks {
		for _, node := range block.Nodes {
			if node.Does(program.Boundary) && (node.Has(mir.Call) || node.IsPHI()) {
				return 0
			}
			for op := range physicalVectors(node) {
				if block.Index > 0 || op.Is(mir.Def) {
					return 0
				}
			}
		}
	}
	budget := f.Limits.Budget
	if f.Limits.Target.AGPRs() == targets.UnifiedAGPRs {
		return min(budget.VGPRs, budget.Vector/2) // the other half may be kept for AGPRs
	}
	return budget.VGPRs
}

func physicalVectors(node *program.Node) func(func(*mir.Operand) bool) {
	return func(yield func(*mir.Operand) bool) {
		for i := 0; node.Does(program.ReadsPhysical|program.WritesPhysical) && i < len(node.Operands); i++ {
			if op := &node.Operands[i]; op.Kind == mir.Physical && op.Units().First >= mir.VGPRUnits && !yield(op) {
				return
			}
		}
	}
}

// Placement is a way to fit a function's vector registers.
type Placement struct {
	f      *pass.Function
	hinted []interval // nil if the allocator finds the way by itself
}

const (
	// maxRounds bounds the searches that registers which take no hint send us back to.
	maxRounds = 6
	// stepsPerPoint and baseSteps bound the pairs of registers that the searches compare.
	stepsPerPoint, baseSteps = 60, 200_000
)

// fit reports whether the function, in its present order, can be had in a number of
// VGPRs, which must be within its reach. Waves is the occupancy that its header will state.
func fit(f *pass.Function, registers, waves int) (_ Placement, ok bool) {
	m := newModel(f, int32(registers), waves)
	left := m.replay()
	if len(left) == 0 || f.Tuning.NoHints {
		return Placement{}, len(left) == 0
	}
	if !m.settle(f, left, 1) {
		return Placement{}, false
	}
	return Placement{f, m.intervals}, true
}

// settle searches for hints under which the replay leaves nothing without a place.
func (m *model) settle(f *pass.Function, left []int32, effort int) bool {
	s := newSearch(m, effort*(1+f.Tuning.Search)*(baseSteps+stepsPerPoint*int(m.points)))
	for range maxRounds {
		if f.Context.Err() != nil || !s.place(left) {
			break
		}
		for i := range m.intervals {
			if v := &m.intervals[i]; !v.copied {
				v.hint = v.at
			}
		}
		left = m.replay()
		if len(left) == 0 {
			return true
		}
	}
	return false
}

// Install writes the hints that the placement needs into the function's header.
func (p Placement) Install() {
	if p.hinted == nil {
		return
	}
	var hints []mir.Preference
	for _, v := range p.hinted {
		if !v.copied && v.at != nowhere {
			hints = append(hints, p.f.Preference(v.reg, physicalName(v.at, p.f.Regs[v.reg].Bits)))
		}
	}
	p.f.Prefer(hints)
}

func physicalName(first int32, bits int) string {
	var name strings.Builder
	separator := "$vgpr"
	for lane := range (bits + 31) / 32 {
		name.WriteString(separator)
		name.WriteString(strconv.Itoa(int(first) + lane))
		separator = "_vgpr"
	}
	if bits == 16 {
		name.WriteString("_lo16")
	}
	return name.String()
}
