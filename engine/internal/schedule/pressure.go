package schedule

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/occubench/occubench/engine/internal/live"
)

// weights say how much a register of each file matters; generic ones do not.
type weights [live.Files + 1]int32

// vectorWeights are for an order that need not meet any limit.
var vectorWeights = weights{live.SGPRs: 2, live.VGPRs: 16, live.AGPRs: 16}

func weightsFor(excess live.Excess) (w weights) {
	for file := range live.Files {
		if excess.HelpedBy(file) {
			w[file] = 16
		}
	}
	if w[live.SGPRs] > 0 && w[live.VGPRs]+w[live.AGPRs] > 0 {
		w[live.SGPRs] = 4
	}
	// Vector registers are never free: they decide occupancy far more often.
	w[live.VGPRs] = max(w[live.VGPRs], 8)
	return w
}

// heuristics each give an order of low pressure. None wins on all code.
var heuristics = []func(*dag, weights) []int32{
	func(d *dag, w weights) []int32 { return d.bottomUp(w, false, false, nil) },
	func(d *dag, w weights) []int32 { return d.bottomUp(w, true, false, nil) },
	func(d *dag, w weights) []int32 { return d.bottomUp(w, true, true, nil) },
	(*dag).topDown,
	func(d *dag, w weights) []int32 { return d.onDemand(w, everyReduction) },
	func(d *dag, w weights) []int32 { return d.onDemand(w, everyProduct) },
	func(d *dag, w weights) []int32 { return d.onDemand(w, wholeChains) },
}

// matrixHeuristics is how many of those, from the last, are of use only to matrix code.
const matrixHeuristics = 2

// maxCandidates bounds the ready nodes that a step looks at, to keep the work linear.
const maxCandidates = 128

// bottomUp builds the order from its end, taking a node that frees registers or costs
// none when there is one. Otherwise it takes the cheapest if greedy, and else keeps to
// the old order. Among equals it takes the one most recently made ready if depthFirst,
// and else the one that came last; with random, now and then another.
func (d *dag) bottomUp(w weights, greedy, depthFirst bool, random *rand.Rand) []int32 {
	n := int32(len(d.items))
	waiting, isLive := d.scratch.ints(int(n)), make([]bool, len(d.values))
	for id, v := range d.values {
		isLive[id] = v.liveOut
	}
	var ready []int32 // the preferred one last
	for i := range n {
		waiting[i] = int32(len(d.succs(i)))
		if waiting[i] == 0 {
			ready = append(ready, i)
		}
	}
	// Taking an item frees the live values that it writes, and costs the others that it reads.
	// So a value that becomes live makes all that mention it cheaper.
	costs, mentions := d.scratch.ints(int(n)), d.mentions()
	for id, v := range d.values {
		if writer := mentions.writer[id]; v.liveOut && writer >= 0 {
			costs[writer] -= w[v.file]
		} else if !v.liveOut {
			for _, i := range mentions.readers(int32(id)) {
				costs[i] += w[v.file]
			}
		}
	}
	most := int32(math.MaxInt32)
	if !greedy {
		most = 1
	}
	cost := func(i int32) int32 { return min(costs[i], most) - int32(d.items[i].bias)<<20 }

	order := make([]int32, n)
	for position := n - 1; position >= 0; position-- {
		pick := len(ready) - 1
		best := cost(ready[pick])
		for k := pick - 1; k >= max(0, len(ready)-maxCandidates); k-- {
			if c := cost(ready[k]); c < best || c == best && random != nil && random.IntN(16) == 0 {
				pick, best = k, c
			}
		}
		i := ready[pick]
		order[position], ready = i, slices.Delete(ready, pick, pick+1)
		for _, id := range d.reads(i) {
			if isLive[id] {
				continue
			}
			weight := w[d.values[id].file]
			isLive[id] = true
			if mentions.writer[id] >= 0 {
				costs[mentions.writer[id]] -= weight
			}
			for _, reader := range mentions.readers(id) {
				costs[reader] -= weight
			}
		}
		for _, e := range d.preds(i) {
			waiting[e.node]--
			if waiting[e.node] == 0 {
				at := len(ready)
				if !depthFirst {
					at, _ = slices.BinarySearch(ready, e.node)
				}
				ready = slices.Insert(ready, at, e.node)
			}
		}
	}
	return order
}

// topDown keeps to the old order, except that it takes a node as soon as doing so
// frees registers.
func (d *dag) topDown(w weights) []int32 {
	f := d.startForward()
	// Only the last reader of a value can free it. The readers that are left of each are
	// kept as the exclusive or of their numbers, which is that reader's once it is alone.
	left, isLast := d.scratch.ints(len(d.values)), make([]uint64, len(f.ready))
	for i := range int32(len(d.items)) {
		for _, id := range d.reads(i) {
			left[id] ^= i
		}
	}
	noteLast := func(id int32) {
		if f.readers[id] == 1 && !d.values[id].liveOut {
			isLast[left[id]/64] |= 1 << (left[id] % 64)
		}
	}
	for id := range int32(len(d.values)) {
		noteLast(id)
	}
	for !f.done() {
		pick, best := f.first, int32(0)
		for i := range f.candidates(isLast) {
			var cost int32
			_, change := f.effect(i)
			for file, weight := range w {
				cost += weight * change[file]
			}
			if cost >= 0 {
				isLast[i/64] &^= 1 << (i % 64) // until it becomes the last reader of more
			} else if cost < best {
				pick, best = i, cost
			}
		}
		f.take(pick)
		for _, id := range d.reads(pick) {
			left[id] ^= pick
			noteLast(id)
		}
	}
	return f.order
}
