package assign

// This file makes a placement hold on to an order.
//
// After allocation llc schedules again, and may move an instruction up as far as the last use of
// the register that it writes. So if each value takes the register that was freed last, little
// can move. Where that helps depends on the code, and the caller has to compare.

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/occubench/occubench/engine/internal/live"
	"github.com/occubench/occubench/engine/internal/program"
)

// Reusing returns a placement in which the values that are local to one of some blocks, up to a
// width, take the registers that were freed last. It reports false if they do not fit so.
func (p Placement) Reusing(blocks []*program.Block, widest int32) (_ Placement, ok bool) {
	if p.model == nil || p.model.f.Tuning.NoHints {
		return p, false
	}
	m := *p.model
	m.intervals, m.file.busy = slices.Clone(m.intervals), slices.Clone(m.file.busy)
	var local []*interval
	for i := range m.intervals {
		v := &m.intervals[i]
		if v.width <= widest && !v.copied && m.isLocal(v, blocks) {
			m.move(v, nowhere)
			local = append(local, v)
		}
	}
	slices.SortStableFunc(local, func(a, b *interval) int { return cmp.Compare(a.extent[0].Start, b.extent[0].Start) })
	for _, v := range local {
		at := m.freedLast(v)
		if at == nowhere {
			return p, false
		}
		m.move(v, at)
	}
	m.hintPlaces()
	return m.withHints(), len(m.replay()) == 0
}

// isLocal reports whether an interval lives within one of some blocks.
func (m *model) isLocal(v *interval, blocks []*program.Block) bool {
	return slices.ContainsFunc(blocks, func(b *program.Block) bool {
		return v.extent[0].Start > 2*m.ranges.Labels[b.Index] && v.extent[0].End < 2*m.ranges.Labels[b.Index+1]
	})
}

// Adapted returns a placement for the function after it has been reordered. Each value keeps its
// place if it can, unless it is local to one of some blocks. That leaves the search little to do.
// The effort multiplies its steps.
func (p Placement) Adapted(anew []*program.Block, waves, effort int) (_ Placement, ok bool) {
	if p.model == nil {
		return p, false
	}
	f, registers := p.model.f, p.model.layout
	if peak := f.TightPeak(); peak[live.VGPRs] > registers.vgprs || peak[live.AGPRs] > registers.agprs || NewJudge(f).Promised() < waves {
		return p, false
	}
	if f.Tuning.NoHints {
		return fit(f, registers, waves)
	}
	was := make([]int32, len(f.Regs))
	for _, v := range p.model.intervals {
		was[v.reg] = v.at
	}
	m := newModel(f, registers, waves)
	m.file.hold(m.reserved)
	var homeless, left []int32
	for i := range int32(len(m.intervals)) {
		if v := &m.intervals[i]; !m.isLocal(v, anew) && m.isFree(v, was[v.reg]) {
			m.move(v, was[v.reg])
		} else {
			homeless = append(homeless, i)
		}
	}
	for _, i := range homeless {
		if !m.takeFirstFree(i) {
			left = append(left, i)
		}
	}
	return m.withHints(), m.settle(left, effort)
}

// freedLast returns the free place for an interval that was busy most recently.
func (m *model) freedLast(v *interval) (best int32) {
	best, latest := nowhere, int32(-1)
	first := m.spansOf(v, 0)
	for at := v.first; at+v.width <= v.end; at += v.align {
		at = m.file.firstFree(at, first)
		at += at & (v.align - 1)
		if !m.isFree(v, at) {
			continue
		}
		for lane := range v.width {
			if busy := m.file.lastBusy(at+lane, v.extent[0].Start); busy > latest {
				best, latest = at, busy
			}
		}
	}
	return best
}

// lastBusy returns the slot after the last one in which a register is busy, shortly before a slot, or 0.
func (f *file) lastBusy(at, before int32) int32 {
	const wordsBack = 4
	mask := uint64(1)<<(before%wordSlots) - 1
	for word := before / wordSlots; word >= max(0, before/wordSlots-wordsBack); word-- {
		if busy := f.busy[word*f.registers+at] & mask; busy != 0 {
			return word*wordSlots + int32(bits.Len64(busy))
		}
		mask = ^uint64(0)
	}
	return 0
}
