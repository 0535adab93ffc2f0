package cycles

// This file predicts [Trip] for a loop that is still MIR. It adds the waits that llc will add, and
// runs the same pipeline. Scalar registers are left out, since their places are not known, and
// their latencies are short.

import (
	"math/bits"
	"strconv"

	"github.com/occubench/occubench/engine/internal/live"
	"github.com/occubench/occubench/engine/internal/program"
	"github.com/occubench/occubench/internal/mir"
)

// Units returns the physical registers that a mention stands for, given the first of its
// virtual register's. There are none for a register without a place.
func Units(ref *program.Ref, places []mir.Unit) mir.Units {
	lanes, first := uint64(live.Covered(ref.Lanes)), places[ref.Reg]
	if first == 0 || lanes == 0 {
		return mir.Units{}
	}
	return mir.Units{First: first + mir.Unit(bits.TrailingZeros64(lanes)/2), End: first + mir.Unit((bits.Len64(lanes)+1)/2)}
}

var agprUnits = mir.UnitsOf("$agpr0").First

// indexOf numbers a vector register for the pipeline. Beyond 256, VGPRs share numbers.
func indexOf(unit mir.Unit) int16 {
	if unit >= agprUnits {
		return int16(2*fileSize + unit - agprUnits)
	}
	return int16((unit - mir.VGPRUnits) % fileSize)
}

// loopWriter turns nodes into operations.
type loopWriter struct {
	*Model
	places     []mir.Unit
	operations []operation
	accesses   []access
	local      []int               // the operations that access LDS out of order
	started    [counterCount]int32 // how many accesses each counter has counted
	awaited    [counterCount]int32 // and how many of those are known to be done
	// pending is, for each register, the number of the access that writes it, by counter.
	pending [counterCount][registerCount]int32
}

// busyLDS is how much longer than in the model an access to LDS takes when other waves use it too.
const busyLDS = 3

// Trip estimates the cycles for one trip of a loop, given its nodes in their final order, and
// the first physical register of each virtual one. It does so twice: with the model's latencies,
// and with a busy LDS.
func (m *Model) Trip(body []*program.Node, places []mir.Unit) (idle, busy int64) {
	w := &m.writer
	*w = loopWriter{Model: m, places: places, operations: w.operations, accesses: w.accesses, local: w.local}
	// The first trip only leaves accesses in flight for the second.
	for range 2 {
		w.operations, w.accesses, w.local = w.operations[:0], w.accesses[:0], w.local[:0]
		for _, node := range body {
			w.add(node)
		}
	}
	idle = secondTrip(w.operations)
	for _, i := range w.local {
		op := &w.operations[i]
		op.latency *= busyLDS
		for k := range op.writes {
			op.writes[k].cycles = op.latency
		}
	}
	return idle, secondTrip(w.operations)
}

func secondTrip(operations []operation) int64 {
	var p pipeline
	var start int64
	for range 2 {
		start = p.nextIssue
		for i := range operations {
			p.issue(&operations[i])
		}
	}
	// As in [Trip], what is in flight at the end is shared between the trips.
	return max(1, p.nextIssue-start+(p.allDone-p.nextIssue)/trips)
}

func (w *loopWriter) add(node *program.Node) {
	switch {
	case node.Opcode == "ATOMIC_FENCE":
		w.addFence(node)
	case node.Opcode == "S_WAITCNT" || node.Opcode == "S_WAITCNT_soft":
		w.addWaitByHand(node)
	case !node.Has(mir.Meta | mir.Terminator):
		w.addInstruction(node)
	}
}

func (w *loopWriter) addInstruction(node *program.Node) {
	timing := w.Of(node)
	op := timing.operation
	var needed [counterCount]int32
	first := len(w.accesses)
	for i := range node.Refs {
		ref := &node.Refs[i]
		units := Units(ref, w.places)
		if units.First == units.End {
			continue
		}
		a := access{first: indexOf(units.First)}
		a.last = a.first + int16(units.End-1-units.First)
		for r := a.first; r <= a.last; r++ {
			needed[vmCounter] = max(needed[vmCounter], w.pending[vmCounter][r])
			needed[lgkmCounter] = max(needed[lgkmCounter], w.pending[lgkmCounter][r])
		}
		if ref.Write {
			a.cycles = op.latency
		} else if i == 0 {
			a.cycles = w.SourceDelay(timing)
		}
		w.accesses = append(w.accesses, a)
		if !ref.Write {
			op.reads = w.accesses[first:]
		}
	}
	op.writes = w.accesses[first+len(op.reads):]
	w.await(needed)
	if timing.Kind == LDS && !op.inOrder {
		w.local = append(w.local, len(w.operations))
	}
	w.operations = append(w.operations, op)

	counter := lgkmCounter
	if timing.Kind == Memory && !node.Has(mir.SMEM) {
		counter = vmCounter
	}
	if op.counters[counter] {
		w.started[counter]++
		for _, a := range op.writes {
			for r := a.first; r <= a.last; r++ {
				w.pending[counter][r] = w.started[counter]
			}
		}
	}
}

// await adds a wait for the accesses up to the given numbers, unless those are done.
func (w *loopWriter) await(needed [counterCount]int32) {
	if needed[vmCounter] <= w.awaited[vmCounter] && needed[lgkmCounter] <= w.awaited[lgkmCounter] {
		return
	}
	wait := w.timing("S_WAITCNT").operation
	for counter, number := range needed {
		if number > w.awaited[counter] {
			wait.allowed[counter] = min(wait.allowed[counter], int16(min(w.started[counter]-number, 63)))
			w.awaited[counter] = number
		}
	}
	w.operations = append(w.operations, wait)
}

// addFence takes every fence for one of the workgroup. From gfx10 on, its waves may run on two
// compute units, so it also waits for memory, and one that acquires drops the cache.
func (w *loopWriter) addFence(node *program.Node) {
	const release = "5"
	if w.machine.generation < 10 {
		w.await([counterCount]int32{lgkmCounter: w.started[lgkmCounter]})
		return
	}
	w.await(w.started)
	if len(node.Operands) > 0 && node.Operands[0].Text != release {
		w.operations = append(w.operations, w.timing("GLOBAL_INV").operation)
	}
}

// addWaitByHand reads the counts as gfx9 encodes them. Later processors wait for LDS alone.
func (w *loopWriter) addWaitByHand(node *program.Node) {
	needed := [counterCount]int32{lgkmCounter: w.started[lgkmCounter]}
	if w.machine.generation == 9 && len(node.Operands) > 0 {
		counts, _ := strconv.Atoi(node.Operands[0].Text)
		needed[vmCounter] = w.started[vmCounter] - int32(counts&0xf|counts>>10&0x30)
		needed[lgkmCounter] -= int32(counts >> 8 & 0xf)
	}
	w.await(needed)
}
