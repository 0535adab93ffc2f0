package schedule

import (
	"slices"
	"sync"

	"github.com/occubench/occubench/engine/internal/cycles"
	"github.com/occubench/occubench/engine/internal/live"
	"github.com/occubench/occubench/engine/internal/program"
	"github.com/occubench/occubench/internal/mir"
)

// dag holds the dependencies of one region. Nodes are numbered by their position, so
// every edge runs from a lower number to a higher. Its memory serves region after region.
type dag struct {
	f         *program.Func
	latencies cycles.Latencies
	// certainOnly leaves out the edges that a scheduler which knew more could do without.
	certainOnly bool

	nodes    []*program.Node
	items    []item
	edges    []edge  // the predecessors of each item in turn
	reverse  []edge  // the successors likewise
	valueIDs []int32 // the values that each item reads, then those that it writes
	values   []value
	timings  []*cycles.Timing // by item; only matrix code has them

	regs     []regState
	stamp    int32 // tells the regs of this region from stale ones
	accesses []access
	slots    []int32 // the current value of each 32-bit lane of the regs, plus one
	units    map[mir.Unit]*unitState
	memory   memoryState
	barriers barrierState
	objects  objects
	openers  []*program.Ref // see regState.opener
	scratch  scratch
	index    mentions // empty until asked for
}

// scratch hands out zeroed arrays that last until the next region.
type scratch struct {
	slab []int32
	used int
}

func (s *scratch) ints(n int) []int32 {
	if s.used+n > len(s.slab) {
		s.slab, s.used = make([]int32, 4*n+2*len(s.slab)), 0
	}
	s.used += n
	clear(s.slab[s.used-n : s.used])
	return s.slab[s.used-n : s.used : s.used]
}

// item is a node's part of the dag.
type item struct {
	preds, succs  span
	reads, writes span
	latency       int32
	bias          bias
	lastSucc      int32 // the latest item with an edge from this one, plus one,
	lastEdge      int32 // and where that edge is
}

type span struct{ start, end int32 }

type edge struct{ node, latency int32 }

// bias keeps the live ranges of physical registers short, since pressure omits them.
type bias int8

const (
	asEarlyAsPossible bias = -1
	asLateAsPossible  bias = 1
)

// value is what one 32-bit lane of a register holds from a write to its last read.
type value struct {
	readers int32
	file    uint8 // a live.File
	liveOut bool
}

var dags = sync.Pool{New: func() any { return &dag{units: map[mir.Unit]*unitState{}} }}

// newDAG returns a graph to build regions in. Releasing it lets the next use its memory.
func newDAG(f *program.Func, l cycles.Latencies) *dag {
	d := dags.Get().(*dag)
	d.f, d.latencies, d.certainOnly = f, l, false
	if len(d.regs) < len(f.Regs) || d.stamp > 1<<30 {
		d.regs, d.stamp = make([]regState, len(f.Regs)+len(f.Regs)/8), 0
	}
	return d
}

func (d *dag) release() {
	d.f, d.nodes, d.openers, d.objects = nil, nil, nil, objects{}
	d.barriers = barrierState{}
	dags.Put(d)
}

func (d *dag) preds(i int32) []edge  { return d.edges[d.items[i].preds.start:d.items[i].preds.end] }
func (d *dag) succs(i int32) []edge  { return d.reverse[d.items[i].succs.start:d.items[i].succs.end] }
func (d *dag) reads(i int32) []int32 { return d.valueIDs[d.items[i].reads.start:d.items[i].reads.end] }
func (d *dag) writes(i int32) []int32 {
	return d.valueIDs[d.items[i].writes.start:d.items[i].writes.end]
}

func (d *dag) build(r *live.Region) {
	d.nodes, d.stamp = r.Nodes(), d.stamp+1
	n := len(d.nodes)
	d.items, d.edges, d.valueIDs = slices.Grow(d.items[:0], n), slices.Grow(d.edges[:0], 3*n), slices.Grow(d.valueIDs[:0], 4*n)
	d.values, d.accesses, d.slots = slices.Grow(d.values[:0], 2*n), slices.Grow(d.accesses[:0], 4*n), slices.Grow(d.slots[:0], 2*n)
	d.openers, d.scratch.used, d.index = nil, 0, mentions{}
	clear(d.units)
	d.memory.reset()
	d.barriers.reset()
	for _, node := range d.nodes {
		d.items = append(d.items, item{latency: d.latencies.Of(node), bias: biasOf(node)})
		start := int32(len(d.edges))
		d.addVirtual(node)
		d.addPhysical(node)
		d.addMemory(node)
		if d.barriers.open {
			d.addBarriers(node)
		}
		d.items[d.current()].preds = span{start, int32(len(d.edges))}
	}
	for _, out := range r.Out {
		d.reg(out.Reg) // an undef read alone has not set it up
		for slot := range d.laneSlots(out.Reg, out.Lanes) {
			if *slot != 0 {
				d.values[*slot-1].liveOut = true
			}
		}
	}
	d.addSuccessors()
}

func (d *dag) current() int32 { return int32(len(d.items)) - 1 }

// after orders the current item after another; a negative number stands for none.
func (d *dag) after(pred int32, latency int32) {
	if pred < 0 || pred == d.current() {
		return
	}
	from := &d.items[pred]
	if from.lastSucc == d.current()+1 {
		d.edges[from.lastEdge].latency = max(d.edges[from.lastEdge].latency, latency)
		return
	}
	from.lastSucc, from.lastEdge = d.current()+1, int32(len(d.edges))
	from.succs.end++ // a count, until addSuccessors
	d.edges = append(d.edges, edge{pred, latency})
}

func (d *dag) afterAll(preds []int32) {
	for _, pred := range preds {
		d.after(pred, 0)
	}
}

func (d *dag) addSuccessors() {
	var next int32
	for i := range d.items {
		succs := &d.items[i].succs
		next, *succs = next+succs.end, span{next, next}
	}
	d.reverse = append(d.reverse[:0], d.edges...)
	for i := range int32(len(d.items)) {
		for _, e := range d.preds(i) {
			succs := &d.items[e.node].succs
			d.reverse[succs.end] = edge{i, e.latency}
			succs.end++
		}
	}
}

// mentions says which items write and read each value.
type mentions struct {
	writer       []int32 // -1 for a value from before the region
	starts, list []int32 // of the readers
}

func (m *mentions) readers(id int32) []int32 { return m.list[m.starts[id]:m.starts[id+1]] }

func (d *dag) mentions() *mentions {
	m := &d.index
	if m.starts != nil {
		return m
	}
	m.writer, m.starts = d.scratch.ints(len(d.values)), d.scratch.ints(len(d.values)+2)
	for id, v := range d.values {
		m.writer[id], m.starts[id+2] = -1, m.starts[id+1]+v.readers
	}
	m.list = d.scratch.ints(int(m.starts[len(d.values)+1]))
	for i := range int32(len(d.items)) {
		for _, id := range d.reads(i) {
			m.list[m.starts[id+1]] = i
			m.starts[id+1]++
		}
		for _, id := range d.writes(i) {
			m.writer[id] = i
		}
	}
	return m
}

func biasOf(node *program.Node) bias {
	switch {
	case node.Opcode != "COPY":
		return 0
	case node.Does(program.WritesPhysical):
		return asLateAsPossible
	case node.Does(program.ReadsPhysical):
		return asEarlyAsPossible
	}
	return 0
}
