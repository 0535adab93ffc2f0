package schedule

import (
	"math/bits"
	"slices"

	"github.com/occubench/occubench/engine/internal/assign"
	"github.com/occubench/occubench/engine/internal/cycles"
	"github.com/occubench/occubench/engine/internal/live"
	"github.com/occubench/occubench/engine/internal/program"
)

const (
	// hoistWindow is how far ahead of the first unscheduled node one may be taken from.
	hoistWindow = 256
	maxCluster  = 8
)

// forward is the state of list scheduling from the top of a region.
type forward struct {
	*dag
	order   []int32
	waiting []int32  // each item's unscheduled predecessors, or -1 once it is scheduled
	readers []int32  // each value's unscheduled readers
	ready   []uint64 // a bit for each item that can go next
	first   int32    // the first unscheduled item, which is always ready
}

func (d *dag) startForward() *forward {
	n := len(d.items)
	f := &forward{dag: d, order: make([]int32, 0, n), waiting: d.scratch.ints(n), readers: d.scratch.ints(len(d.values)), ready: make([]uint64, n/64+1)}
	for i := range int32(n) {
		f.waiting[i] = int32(len(d.preds(i)))
		if f.waiting[i] == 0 {
			f.ready[i/64] |= 1 << (i % 64)
		}
	}
	for i, v := range d.values {
		f.readers[i] = v.readers
	}
	return f
}

func (f *forward) done() bool { return len(f.order) == len(f.items) }

// candidates yields the ready items of a set that are within the window, in their old order.
func (f *forward) candidates(among []uint64) func(func(int32) bool) {
	return func(yield func(int32) bool) {
		for word := f.first / 64; word <= (f.first+hoistWindow)/64 && int(word) < len(f.ready); word++ {
			for rest := f.ready[word] & among[word]; rest != 0; rest &= rest - 1 {
				if i := word*64 + int32(bits.TrailingZeros64(rest)); f.items[i].bias != asLateAsPossible && !yield(i) {
					return
				}
			}
		}
	}
}

// effect returns how many registers an item writes, and by how much pressure would
// have changed after it. The last file stands for generic registers.
func (f *forward) effect(i int32) (written, change [live.Files + 1]int32) {
	for _, id := range f.writes(i) {
		v := &f.values[id]
		written[v.file]++
		if v.readers > 0 || v.liveOut {
			change[v.file]++
		}
	}
	for _, id := range f.reads(i) {
		if v := &f.values[id]; f.readers[id] == 1 && !v.liveOut {
			change[v.file]--
		}
	}
	return written, change
}

func (f *forward) take(i int32) {
	f.order, f.waiting[i] = append(f.order, i), -1
	f.ready[i/64] &^= 1 << (i % 64)
	for _, id := range f.reads(i) {
		f.readers[id]--
	}
	for _, e := range f.succs(i) {
		f.waiting[e.node]--
		if f.waiting[e.node] == 0 {
			f.ready[e.node/64] |= 1 << (e.node % 64)
		}
	}
	for int(f.first) < len(f.items) && f.waiting[f.first] < 0 {
		f.first++
	}
}

// hoister is list scheduling for latency that cannot paint itself into a corner. The old
// order of the unscheduled nodes is always a way to finish, and profile bounds its
// pressure; a node may jump the queue only if that way stays under the ceiling.
type hoister struct {
	*forward
	profile []live.Pressure
	ceiling live.Pressure
	// clauses is set if llc will keep the addresses of a run of loads live to its end.
	clauses bool
	// tight is set if a result may take the registers of an input that dies, as the profile then assumes.
	tight bool
	style style
	// matrixFree is when the matrix unit is free again. It stays 0 if the graph has no timings.
	matrixFree int32

	urgency, readyAt []int32
	blockedBy        []int32 // the item that another last failed to pass, plus one
	now              int32
	previous         int32
	clusterSize      int
	held             int32 // the VGPRs that the present run of loads has freed
}

func (d *dag) hoist(profile []live.Pressure, ceiling live.Pressure, clauses bool) []int32 {
	d.timings = d.timings[:0]
	h := hoister{forward: d.startForward(), profile: profile, ceiling: ceiling, clauses: clauses, style: style{clusters: true}, urgency: d.urgencies()}
	return h.run()
}

// hoistMatrix is hoist for a region with matrix instructions.
func (d *dag) hoistMatrix(profile []live.Pressure, ceiling live.Pressure, model *cycles.Model, s style, tight bool) []int32 {
	d.retime(model, s)
	h := hoister{forward: d.startForward(), profile: profile, ceiling: ceiling, style: s, tight: tight, urgency: d.deadlines()}
	return h.run()
}

func (h *hoister) run() []int32 {
	n := len(h.items)
	h.readyAt, h.blockedBy, h.previous = h.scratch.ints(n), h.scratch.ints(n), -1
	mostUrgent := h.scratch.ints(n + 1) // of the items from each on
	for i := n - 1; i >= 0; i-- {
		mostUrgent[i] = max(mostUrgent[i+1], h.urgency[i])
	}
	for !h.done() {
		pick := h.first
		best := h.rank(pick)
		if h.overfillsClause(pick) {
			best += 1 << 48
		}
		if h.clusterSize > 0 || h.style.batches || best > int64(h.now)<<32-int64(mostUrgent[pick]) {
			starved := int32(0) // the urgency of an earlier item that waits for vector registers
			for i := range h.candidates(h.ready) {
				rank := h.rank(i)
				switch {
				case rank >= best:
				case h.style.lateBarriers && h.nodes[i].Does(program.Ordered):
				case h.blockedBy[i] > h.first || h.waitsForBatch(i) || !h.fits(i):
					starved = max(starved, h.urgency[i])
				case starved == 0 || h.urgency[i] > starved || !h.takesVectors(i):
					pick, best = i, rank
				}
			}
		}
		h.issue(pick)
	}
	return h.order
}

// rank orders candidates; the lowest goes first.
func (h *hoister) rank(i int32) int64 {
	if h.style.batches && h.timings[i].Kind == cycles.Memory && !h.waitsForBatch(i) {
		return int64(h.now)<<32 - asUrgentAsCan + 1
	}
	if h.clusterSize > 0 && h.clusterSize < maxCluster && h.readyAt[i] <= h.now && clustered(h.nodes[h.previous], h.nodes[i]) {
		return int64(h.now)<<32 - asUrgentAsCan + 1
	}
	return int64(h.earliest(i))<<32 - int64(h.urgency[i])
}

func (h *hoister) earliest(i int32) int32 {
	if h.matrixFree > h.now && h.timings[i].Passes > 0 {
		return max(h.readyAt[i], h.matrixFree)
	}
	return max(h.readyAt[i], h.now)
}

// waitsForBatch reports whether an item is an access to memory that has none to follow.
func (h *hoister) waitsForBatch(i int32) bool {
	if !h.style.batches || h.timings[i].Kind != cycles.Memory || h.previous < 0 {
		return false
	}
	return h.timings[h.previous].Kind != cycles.Memory && !h.nodes[h.previous].Does(program.Ordered)
}

func (h *hoister) overfillsClause(i int32) bool {
	if h.held == 0 || !assign.JoinsClause(h.nodes[i]) {
		return false
	}
	pressure := h.profile[h.first][live.VGPRs] + h.held
	if i != h.first {
		written, _ := h.effect(i)
		pressure += written[live.VGPRs]
	}
	return pressure > h.ceiling[live.VGPRs]
}

func (h *hoister) takesVectors(i int32) bool {
	_, change := h.effect(i)
	return change[live.VGPRs] > 0
}

// fits reports whether an item can go before all that are unscheduled.
func (h *hoister) fits(i int32) bool {
	written, change := h.effect(i)
	if h.tight && !h.writesBeside(i) {
		written = change
	}
	for file := range live.Files {
		if written[file] > 0 && h.profile[h.first][file]+written[file] > h.ceiling[file] {
			return false
		}
		for at := i - 1; change[file] > 0 && at >= h.first; at-- {
			if h.profile[at][file]+change[file] > h.ceiling[file] && h.waiting[at] >= 0 {
				h.blockedBy[i] = at + 1
				return false
			}
		}
	}
	return !h.overfillsClause(i)
}

// writesBeside reports whether an item's result needs registers that none of its inputs has.
func (h *hoister) writesBeside(i int32) bool {
	node := h.nodes[i]
	if !node.Does(program.ClobbersEarly) || len(node.Refs) == 0 {
		return false
	}
	result := node.Refs[len(node.Refs)-1].Reg
	return !slices.ContainsFunc(node.Refs, func(ref program.Ref) bool { return ref.Reg == result && !ref.Write })
}

func (h *hoister) issue(i int32) {
	node := h.nodes[i]
	if isBarrier(node) {
		h.take(i)
		return
	}
	joins := h.clauses && assign.JoinsClause(node)
	if !joins {
		h.held = 0
	}
	if i != h.first || joins {
		written, change := h.effect(i)
		for file := range live.Files {
			for at := h.first; change[file] != 0 && at < i; at++ {
				h.profile[at][file] += change[file]
			}
		}
		if joins {
			h.held += written[live.VGPRs] - change[live.VGPRs]
		}
	}
	h.take(i)
	h.now = h.earliest(i)
	if len(h.timings) > 0 && h.timings[i].Passes > 0 {
		h.matrixFree = h.now + h.timings[i].Passes
	}
	for _, e := range h.succs(i) {
		h.readyAt[e.node] = max(h.readyAt[e.node], h.now+e.latency)
	}
	switch {
	case !accessesMemory(node) || !h.style.clusters:
		h.clusterSize = 0
	case h.clusterSize > 0 && clustered(h.nodes[h.previous], node):
		h.clusterSize++
	default:
		h.clusterSize = 1
	}
	h.previous, h.now = i, h.now+1
}

const asUrgentAsCan = 1 << 30

// urgencies gives each item the longest wait for memory that can start only after it.
func (d *dag) urgencies() []int32 {
	urgency := d.scratch.ints(len(d.items))
	for i := int32(len(d.items)) - 1; i >= 0; i-- {
		for _, e := range d.succs(i) {
			urgency[i] = max(urgency[i], urgency[e.node])
		}
		if latency := d.items[i].latency; latency >= memoryLatency {
			urgency[i] += latency
		}
	}
	for i := range d.items {
		if d.items[i].bias == asEarlyAsPossible || isBarrier(d.nodes[i]) {
			urgency[i] = asUrgentAsCan
		}
	}
	return urgency
}
