package schedule

// This file lets code cross the barriers that hold back only some of it.
//
// Every barrier ends a region until it is opened. It is then a node of its region's graph, with
// edges to just the nodes that it holds back. A SCHED_BARRIER holds back the kinds that its mask
// leaves out, and a SCHED_GROUP_BARRIER the members of the pipeline's groups.
//
//	a = load; b = load; c = load        a = load; b = load
//	SCHED_BARRIER VALU             =>   x = xor a, b; c = load
//	x = xor a, b; y = xor x, c          SCHED_BARRIER VALU; y = xor x, c
//
// We are stricter than LLVM: bundles, inline assembly, fences and waits cross no SCHED_BARRIER.

import (
	"slices"
	"strings"

	"github.com/occubench/occubench/engine/internal/live"
	"github.com/occubench/occubench/engine/internal/pass"
	"github.com/occubench/occubench/engine/internal/program"
	"github.com/occubench/occubench/internal/mir"
)

// closed is what keeps all code on its side of a barrier.
const closed = program.Boundary | program.Ordered

func isMaskedBarrier(node *program.Node) bool {
	return node.Opcode == "SCHED_BARRIER" && immediate(node, 0) != 0
}

// isBarrier reports whether a node only directs the scheduler, and so takes no time.
func isBarrier(node *program.Node) bool {
	return node.Has(mir.Meta) && (strings.HasPrefix(node.Opcode, "SCHED_") || node.Opcode == "IGLP_OPT")
}

// crossBarriers opens the masked barriers of a function, if that gains a wave or saves spills.
// Otherwise the code stays on the side where its author put it.
func crossBarriers(f *pass.Function) {
	var barriers []*program.Node
	for _, block := range f.Blocks {
		for _, node := range block.Nodes {
			if node.Does(program.Boundary) && isMaskedBarrier(node) {
				barriers = append(barriers, node)
			}
		}
	}
	if barriers == nil {
		return
	}
	before, wereOpen := f.Peak(), f.HasOpenBarriers
	for _, barrier := range barriers {
		barrier.Effects &^= closed
	}
	f.HasOpenBarriers = true
	analyses := f.Moved()

	s := newScheduler(f, "pressure", live.NewTightTracker(f.Func))
	defer s.dag.release()
	_, peaks := f.Regions()
	waves := s.Limits.Occupancy(peaks.Tight)
	proposals := make([]proposal, len(s.regions))
	for i, r := range s.regions {
		if f.Context.Err() == nil && slices.ContainsFunc(r.Nodes(), isMaskedBarrier) {
			proposals[i] = s.lower(r, s.aim(waves), waves)
		}
		if proposals[i].better {
			peaks = peaks.Max(proposals[i].peaks)
		} else {
			peaks = peaks.Max(r.Peaks)
		}
	}
	if s.compare(peaks.Loose, before, s.Limits.Budget) >= 0 {
		for _, barrier := range barriers {
			barrier.Effects |= closed
		}
		f.HasOpenBarriers = wereOpen
		f.Restore(analyses)
		return
	}
	for i, r := range s.regions {
		if proposals[i].better {
			s.settle(r, proposals[i])
		}
	}
}

// neverCrosses is a kind that no mask names.
const neverCrosses kinds = 1 << 15

// neededToCross returns the kinds that a mask must all allow for a node to cross it.
func neededToCross(node *program.Node) kinds {
	all := kindsOf(node)
	narrow := all &^ (anyALU | anyMemory | anyLDS)
	switch {
	case node.Bundled() != nil, isBarrier(node), strings.HasPrefix(node.Opcode, "INLINEASM"):
		return neverCrosses
	case node.Does(program.Ordered) && all&(anyMemory|anyLDS) == 0, all != 0 && narrow == 0:
		return neverCrosses
	}
	return narrow
}

// allowedBy returns the kinds that may cross a SCHED_BARRIER.
func allowedBy(barrier *program.Node) kinds {
	mask := kinds(immediate(barrier, 0)) &^ neverCrosses
	if mask&anyALU != 0 {
		mask |= vectorALU | scalarALU | matrixALU | transcendentalALU
	}
	if mask&anyMemory != 0 {
		mask |= memoryRead | memoryWrite
	}
	if mask&anyLDS != 0 {
		mask |= ldsRead | ldsWrite
	}
	return mask
}

// barrierState is what a region's open barriers have held back so far.
type barrierState struct {
	open   bool                   // false if the function has none
	staged map[*program.Node]bool // see pass.Function.Staged
	masked []int32                // the SCHED_BARRIERs
	byKind []heldBack
	group  heldBack
}

// heldBack is the last barrier that some nodes may not cross, or -1, and those nodes since.
type heldBack struct {
	kinds   kinds
	barrier int32
	since   []int32
}

func (b *barrierState) reset() { b.masked, b.byKind, b.group = nil, nil, heldBack{barrier: -1} }

// addBarriers orders the current item and the open barriers that concern it.
func (d *dag) addBarriers(node *program.Node) {
	b := &d.barriers
	if isMaskedBarrier(node) {
		for i := range b.byKind {
			if b.byKind[i].kinds&^allowedBy(node) != 0 {
				d.holdBack(&b.byKind[i])
			}
		}
		b.masked = append(b.masked, d.current())
	} else if isBarrier(node) {
		d.holdBack(&b.group)
	} else if b.staged[node] {
		d.stayBehind(&b.group)
	}
	d.stayBehind(d.heldBackOf(neededToCross(node)))
}

func (d *dag) holdBack(h *heldBack) {
	d.after(h.barrier, 0)
	d.afterAll(h.since)
	h.barrier, h.since = d.current(), h.since[:0]
}

func (d *dag) stayBehind(h *heldBack) {
	d.after(h.barrier, 0)
	h.since = append(h.since, d.current())
}

func (d *dag) heldBackOf(k kinds) *heldBack {
	b := &d.barriers
	for i := range b.byKind {
		if b.byKind[i].kinds == k {
			return &b.byKind[i]
		}
	}
	first := heldBack{kinds: k, barrier: -1}
	for _, barrier := range b.masked {
		if k&^allowedBy(d.nodes[barrier]) != 0 {
			first.barrier = barrier
		}
	}
	b.byKind = append(b.byKind, first)
	return &b.byKind[len(b.byKind)-1]
}
