package assign

// This file finds where physical registers are taken before allocation starts: by arguments and
// results, by inline assembly, and by calls.
//
// What a callee changes is known only once that is compiled. It is some registers from v0 up,
// other than those which the calling convention saves. So the values that live across a call are
// left just the last places. If the callee changes those too, no placement gives the occupancy.
//
// A call that is not linked changes those last places too, for all that the allocator knows. It then
// refuses the hints of the values that live across, finds the saved registers hinted to others, and takes
// more registers than it would have by itself. So a function with such a call gets no hints.

import (
	"slices"

	"github.com/occubench/occubench/engine/internal/live"
	"github.com/occubench/occubench/engine/internal/program"
	"github.com/occubench/occubench/internal/mir"
)

func physicalVectors(node *program.Node) func(func(*mir.Operand) bool) {
	return func(yield func(*mir.Operand) bool) {
		for i := 0; node.Does(program.ReadsPhysical|program.WritesPhysical) && i < len(node.Operands); i++ {
			if op := &node.Operands[i]; op.Kind == mir.Physical && op.Units().First >= mir.VGPRUnits && !yield(op) {
				return
			}
		}
	}
}

// reservation is a place that no virtual register can have in some slots.
type reservation struct {
	place int32
	span  live.Span
}

func (m *model) reserve(place int32, span live.Span) {
	if place != nowhere {
		m.reserved = append(m.reserved, reservation{place, span})
	}
}

func (m *model) findReservations() {
	for gap := m.layout.vgprs; m.layout.agprs > 0 && gap < m.layout.firstAGPR(); gap++ {
		m.reserve(gap, live.Span{End: 2 * m.points})
	}
	var calls []int32
	for _, block := range m.f.Blocks {
		var writtenAt map[mir.Unit]int32 // the slot of each register's last write in the block
		for i, node := range block.Nodes {
			if !node.Does(program.ReadsPhysical | program.WritesPhysical | program.Boundary) {
				continue
			}
			point := m.ranges.Point(program.Place{Block: block, Index: i})
			if node.Has(mir.Call) {
				calls = append(calls, 2*point+1)
				m.hasUnlinkedCalls = m.hasUnlinkedCalls || slices.ContainsFunc(node.Operands, mir.Operand.IsConventionMask)
			}
			for op := range physicalVectors(node) {
				for unit := op.Units().First; unit < op.Units().End && !op.Is(mir.Def|mir.Undef); unit++ {
					start := max(writtenAt[unit], 2*m.ranges.Labels[block.Index])
					m.reserve(m.layout.place(unit), live.Span{Start: start, End: 2*point + 1})
				}
			}
			for op := range physicalVectors(node) {
				for unit := op.Units().First; unit < op.Units().End && op.Is(mir.Def); unit++ {
					if writtenAt == nil {
						writtenAt = map[mir.Unit]int32{}
					}
					writtenAt[unit] = 2*point + 1
					m.reserve(m.layout.place(unit), live.Span{Start: 2*point + 1, End: 2*point + 2})
				}
			}
		}
	}
	if calls != nil {
		m.reserveForCalls(calls)
	}
}

// isCalleeSaved follows LLVM's convention: v40 to v47, v56 to v63, and so on.
func isCalleeSaved(vgpr int32) bool { return vgpr >= 40 && vgpr&8 != 0 }

// reserveForCalls keeps the values that live across calls out of all places but the last.
func (m *model) reserveForCalls(slots []int32) {
	m.hasCalls = true
	across := make([]int32, len(slots)) // how many VGPRs are live at each call
	for i := range m.intervals {
		v := &m.intervals[i]
		call, _ := slices.BinarySearch(slots, v.extent[0].Start)
		for ; v.first == 0 && call < len(slots) && slots[call] < v.extent[0].End; call++ {
			for lane := range v.width {
				if live.Contains(m.spansOf(v, lane), slots[call]) {
					across[call] += v.width
					break
				}
			}
		}
	}
	const alignmentHole = 1
	changed := m.layout.vgprs - slices.Max(across) - alignmentHole
	for _, slot := range slots {
		for vgpr := range changed {
			if !isCalleeSaved(vgpr) {
				m.reserve(vgpr, live.Span{Start: slot, End: slot + 1})
			}
		}
	}
}
