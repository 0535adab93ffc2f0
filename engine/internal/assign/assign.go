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
//
// The replay is of llc 22. Other versions follow the hints too, but may place the remaining registers
// differently.
package assign

import (
	"slices"

	"github.com/occubench/occubench/engine/internal/pass"
	"github.com/occubench/occubench/engine/internal/program"
	"github.com/occubench/occubench/internal/mir"
)

// canReplay is false where the allocator has constraints that the replay lacks: registers that
// the function must save, whole-wave registers, and code that is not ready for it.
func canReplay(f *pass.Function) bool {
	if !f.Info.IsEntryFunction || f.Unknown > 0 || f.WholeWaves || f.Classless() > 0 {
		return false
	}
	for _, block := range f.Blocks {
		if block.Index > 0 && slices.ContainsFunc(block.LiveIns, func(name string) bool { return mir.UnitsOf(name).First >= mir.VGPRUnits }) {
			return false
		}
		if slices.ContainsFunc(block.Nodes, (*program.Node).IsPHI) {
			return false
		}
	}
	return true
}

// Placement is a way to fit a function's vector registers.
type Placement struct {
	model  *model // nil if there is so much room that none was made
	hinted bool   // or else the allocator finds the way by itself
}

const (
	// maxRounds bounds the searches that registers which take no hint send us back to.
	maxRounds = 6
	// tileEffort multiplies the steps in matrix code, whose wide tuples are far harder to fit.
	tileEffort = 16
	// stepsPerPoint and baseSteps bound the pairs of registers that the searches compare.
	stepsPerPoint, baseSteps = 60, 200_000
)

// fit reports whether the function, in its present order, can be had in some registers.
// Waves is the occupancy that its header will state.
func fit(f *pass.Function, registers layout, waves int) (_ Placement, ok bool) {
	m := newModel(f, registers, waves)
	left := m.replay()
	// What a callee changes is a guess, so the allocator is not left to repeat the replay.
	if len(left) == 0 && !m.hasCalls || f.Tuning.NoHints {
		return Placement{model: m}, len(left) == 0
	}
	effort := 1
	if f.HasMatrix {
		effort = tileEffort
	}
	if !m.settle(left, effort) {
		return Placement{}, false
	}
	return m.withHints(), true
}

// withHints is the placement as it stands, which the allocator is to be told of where that helps.
func (m *model) withHints() Placement { return Placement{model: m, hinted: !m.hasUnlinkedCalls} }

// settle searches for hints under which the replay leaves nothing without a place.
func (m *model) settle(left []int32, effort int) bool {
	f := m.f
	var s *search
	for range maxRounds {
		if s == nil && len(left) > 0 {
			s = newSearch(m, effort*(1+f.Tuning.Search)*(baseSteps+stepsPerPoint*int(m.points)))
		}
		if f.Context.Err() != nil || len(left) > 0 && !s.place(left) {
			break
		}
		m.hintPlaces()
		left = m.replay()
		if len(left) == 0 {
			return true
		}
	}
	return false
}

// hintPlaces gives each interval that can take a hint its present place.
func (m *model) hintPlaces() {
	for i := range m.intervals {
		if v := &m.intervals[i]; !v.copied {
			v.hint = v.at
		}
	}
}

// Install writes the hints that the placement needs into the function's header.
func (p Placement) Install() {
	if !p.hinted {
		return
	}
	m := p.model
	var hints []mir.Preference
	for _, v := range m.intervals {
		if !v.copied && v.at != nowhere {
			hints = append(hints, m.f.Preference(v.reg, m.layout.name(v.at, m.f.Regs[v.reg].Bits)))
		}
	}
	m.f.Prefer(hints)
}

// IsHinted reports whether the allocator needs hints to find the placement.
func (p Placement) IsHinted() bool { return p.hinted }

// Places returns, for each register, the first unit of the physical one that it will get. That is
// 0 for a scalar, and the list is nil if nothing was replayed.
func (p Placement) Places() []mir.Unit {
	if p.model == nil {
		return nil
	}
	places := make([]mir.Unit, len(p.model.f.Regs))
	for _, v := range p.model.intervals {
		if v.at != nowhere {
			places[v.reg] = p.model.layout.unit(v.at)
		}
	}
	return places
}
