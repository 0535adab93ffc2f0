package cycles

import "slices"

// The counters of accesses in flight, on which s_waitcnt waits.
const (
	vmCounter = iota
	exportCounter
	lgkmCounter
	storeCounter
	counterCount
)

var counterNames = [counterCount]string{"vmcnt", "expcnt", "lgkmcnt", "vscnt"}

// trips is how often the body runs, so that what one trip leaves in flight delays the next.
const trips = 10

// Trip estimates the cycles that one wave takes for one trip of a loop, given its body
// without the branches. It is a tenth of the total of llvm-mca 22 for ten iterations, so
// that anyone can check it, and has that model's faults.
//
// The pipeline issues in order, one instruction to a cycle. An instruction stalls until
//
//   - the registers that it reads are written;
//   - its unit is free, which only a matrix instruction holds for more than a cycle;
//   - for s_waitcnt, few enough accesses are in flight;
//   - where results are written in order, its first would not overtake an earlier one.
//
// Each condition stays true once it is true, so the time of issue is the latest of the
// four, and no cycle needs to be stepped through.
//
// These are the faults. An s_nop is one cycle whatever its count. From gfx11 on, a wait is one cycle, and the
// stall falls on the first use of the data. On gfx12 all results are written in order, so a load or a barrier
// stalls what follows for its whole latency, and arithmetic hardly shows.
//
// One fault is not copied, so the two can differ: if an opcode's first use has a constant operand, llvm-mca
// ignores a register in that place in later uses, and loses the dependence.
func Trip(body []Instruction, processor string) int64 {
	m := machineOf(processor)
	d := decoder{machine: &m, reads: make([]access, 0, 4*len(body)), writes: make([]access, 0, 2*len(body))}
	operations := make([]operation, len(body))
	for i, in := range body {
		operations[i] = d.decode(in)
	}
	var p pipeline
	for range trips {
		for i := range operations {
			p.issue(&operations[i])
		}
	}
	total := p.allDone + 1
	return max(1, (total+trips/2)/trips)
}

// pipeline holds the cycle from which each thing is ready.
type pipeline struct {
	nextIssue   int64
	matrixFree  int64
	valuFree    int64
	lastInOrder int64 // when the last instruction that writes in order is done
	allDone     int64
	written     [registerCount]int64  // 0 for a register that the loop has not written
	inFlight    [counterCount][]int64 // when each access is done, the earliest first
}

func (p *pipeline) issue(op *operation) {
	now := p.earliestIssue(op)
	done := now + int64(op.latency)
	p.nextIssue = now + int64(op.slots)
	p.allDone = max(p.allDone, done)
	for _, w := range op.writes {
		for r := w.first; r <= w.last; r++ {
			p.written[r] = now + int64(w.cycles)
		}
	}
	if op.holdsVALU {
		p.valuFree = now + int64(op.matrixPasses)
	} else if op.matrixPasses > 0 {
		p.matrixFree = now + int64(op.matrixPasses)
	}
	if op.inOrder {
		p.lastInOrder = done
	}
	for counter, counts := range op.counters {
		if counts {
			p.start(counter, now, done)
		}
	}
}

func (p *pipeline) earliestIssue(op *operation) int64 {
	at := p.nextIssue
	for _, r := range op.reads {
		if ready := slices.Max(p.written[r.first : r.last+1]); ready > 0 {
			at = max(at, ready+int64(r.cycles))
		}
	}
	if op.usesVALU || op.holdsVALU {
		at = max(at, p.valuFree)
	} else if op.matrixPasses > 0 {
		at = max(at, p.matrixFree)
	}
	if op.waits {
		for counter, pending := range p.inFlight {
			if excess := len(pending) - int(op.allowed[counter]); excess > 0 {
				at = max(at, pending[excess-1])
			}
		}
	}
	if op.inOrder {
		at = max(at, p.lastInOrder-int64(op.firstResult))
	}
	return at
}

// start adds an access to a counter. Dropping those that are done keeps the list no
// longer than the longest latency.
func (p *pipeline) start(counter int, now, done int64) {
	pending := p.inFlight[counter]
	for len(pending) > 0 && pending[0] <= now {
		pending = pending[1:]
	}
	place := len(pending)
	for place > 0 && pending[place-1] > done {
		place--
	}
	p.inFlight[counter] = slices.Insert(pending, place, done)
}
