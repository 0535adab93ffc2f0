package schedule

import (
	"iter"
	"math/bits"
	"slices"

	"github.com/occubench/occubench/engine/internal/live"
	"github.com/occubench/occubench/engine/internal/program"
	"github.com/occubench/occubench/internal/mir"
)

// regState is what the region has done with a virtual register so far.
type regState struct {
	stamp         int32
	reads, writes int32 // lists in dag.accesses, plus one
	slots         int32 // where its lanes start in dag.slots
	// opener is the item whose undef write starts a tuple that the region had not
	// mentioned before, or -1. The tuple's parts may be written in any order, and the
	// flag goes to the first.
	opener int32
}

// access is a read or a write that later ones must still be ordered against.
type access struct {
	lanes      mir.Lanes
	node, next int32
}

func (d *dag) reg(r program.Reg) (state *regState, first bool) {
	state = &d.regs[r]
	first = state.stamp != d.stamp
	if first {
		*state = regState{stamp: d.stamp, slots: int32(len(d.slots)), opener: -1}
		d.slots = append(d.slots, make([]int32, live.Width(d.f.Regs[r].Lanes()))...)
	}
	return state, first
}

func (d *dag) laneSlots(r program.Reg, lanes mir.Lanes) iter.Seq[*int32] {
	return func(yield func(*int32) bool) {
		for rest := uint64(live.Covered(lanes)); rest != 0; rest &= rest - 1 {
			if !yield(&d.slots[int(d.regs[r].slots)+bits.TrailingZeros64(rest)/2]) {
				return
			}
		}
	}
}

func (d *dag) record(list *int32, lanes mir.Lanes) {
	d.accesses = append(d.accesses, access{lanes, d.current(), *list})
	*list = int32(len(d.accesses))
}

// overwrite orders the current item after the accesses to the lanes, which it then stands for.
func (d *dag) overwrite(list *int32, lanes mir.Lanes) {
	for *list != 0 {
		a := &d.accesses[*list-1]
		if a.lanes&lanes != 0 {
			d.after(a.node, 0)
		}
		a.lanes &^= lanes
		if a.lanes == 0 {
			*list = a.next
		} else {
			list = &a.next
		}
	}
}

func (d *dag) addVirtual(node *program.Node) {
	it := &d.items[d.current()]
	it.reads.start = int32(len(d.valueIDs))
	refs := node.Refs
	for ; len(refs) > 0 && !refs[0].Write; refs = refs[1:] {
		if refs[0].Lanes != 0 {
			d.addRead(&refs[0], it)
		}
	}
	it.reads.end, it.writes.start = int32(len(d.valueIDs)), int32(len(d.valueIDs))
	for i := range refs {
		d.addWrite(&refs[i], len(refs) == 1 && node.Bundled() == nil)
	}
	it.writes.end = int32(len(d.valueIDs))
}

func (d *dag) addRead(ref *program.Ref, it *item) {
	state, _ := d.reg(ref.Reg)
	unwritten := ref.Lanes
	for i := state.writes; i != 0; i = d.accesses[i-1].next {
		if a := d.accesses[i-1]; a.lanes&ref.Lanes != 0 {
			d.after(a.node, d.items[a.node].latency)
			unwritten &^= a.lanes
		}
	}
	if unwritten != 0 && !d.certainOnly {
		d.after(state.opener, 0) // it is what makes those lanes undefined
	}
	d.record(&state.reads, ref.Lanes)

	file := live.FileOf(d.f.Regs[ref.Reg])
	for slot := range d.laneSlots(ref.Reg, ref.Live) {
		if *slot == 0 {
			d.values = append(d.values, value{file: uint8(file)})
			*slot = int32(len(d.values))
		}
		if !slices.Contains(d.valueIDs[it.reads.start:], *slot-1) {
			d.valueIDs = append(d.valueIDs, *slot-1)
			d.values[*slot-1].readers++
		}
	}
}

func (d *dag) addWrite(ref *program.Ref, alone bool) {
	state, first := d.reg(ref.Reg)
	all := d.f.Regs[ref.Reg].Lanes()
	lanes := ref.Lanes
	switch dead := ref.Operand.Is(mir.Dead); {
	case d.certainOnly:
	case ref.Resets && lanes != all && first && alone && !dead:
		state.opener, d.openers = d.current(), append(d.openers, ref)
	case ref.Resets || dead || !alone:
		lanes = all // its flags speak of the other lanes too, or could not be moved to it
	}
	d.overwrite(&state.reads, lanes)
	d.overwrite(&state.writes, lanes)
	d.record(&state.writes, lanes)

	for slot := range d.laneSlots(ref.Reg, ref.Lanes) {
		d.values = append(d.values, value{file: uint8(live.FileOf(d.f.Regs[ref.Reg]))})
		*slot = int32(len(d.values))
		d.valueIDs = append(d.valueIDs, *slot-1)
	}
}

// repairFlags makes the flags true for a new order of the region's nodes.
func (d *dag) repairFlags(nodes []*program.Node, openers []*program.Ref) {
	d.stamp++
	for _, ref := range openers {
		ref.Operand.Flags &^= mir.Undef
		ref.Resets, d.regs[ref.Reg].stamp = false, d.stamp
	}
	for _, node := range nodes {
		node.DropKills()
		for i := range node.Refs {
			if ref := &node.Refs[i]; ref.Write && d.regs[ref.Reg].stamp == d.stamp {
				ref.Operand.Flags |= mir.Undef
				ref.Resets, d.regs[ref.Reg].stamp = true, 0
			}
		}
	}
}

// unitState is what the region has done with one physical register so far.
type unitState struct {
	writer  int32   // of the value that is live, or -1
	readers []int32 // of that value
	// clobbers are the dead writes since then. They may swap with each other, but
	// must stay out of the live ranges before and after.
	clobbers []int32
}

func (d *dag) addPhysical(node *program.Node) {
	if !node.Does(program.ReadsPhysical|program.WritesPhysical) && !d.f.WritesMode || d.certainOnly {
		return
	}
	for _, writing := range [...]bool{false, true} {
		for in := range node.Parts {
			for i := range in.Operands {
				if op := &in.Operands[i]; op.Kind == mir.Physical && op.Is(mir.Def) == writing {
					d.addPhysicalOperand(op)
				}
			}
		}
	}
}

func (d *dag) addPhysicalOperand(op *mir.Operand) {
	units := op.Units()
	if units.Overlaps(mir.Exec) {
		return // it is written only at boundaries
	}
	// llc does not track the liveness of MODE, and a half leaves the rest of its unit alive.
	dead := op.Is(mir.Dead) && units.First != mir.ModeUnit && !op.IsHalf()
	for unit := units.First; unit < units.End; unit++ {
		state := d.units[unit]
		if state == nil {
			state = &unitState{writer: -1}
			d.units[unit] = state
		}
		switch {
		case !op.Is(mir.Def):
			if state.writer >= 0 {
				d.after(state.writer, d.items[state.writer].latency)
			}
			d.afterAll(state.clobbers)
			state.readers = append(state.readers, d.current())
		case dead:
			d.after(state.writer, 0)
			d.afterAll(state.readers)
			state.clobbers = append(state.clobbers, d.current())
		default:
			d.after(state.writer, 0)
			d.afterAll(state.readers)
			d.afterAll(state.clobbers)
			*state = unitState{d.current(), state.readers[:0], state.clobbers[:0]}
		}
	}
}
