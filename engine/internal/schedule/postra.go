package schedule

// This file predicts what llc's second scheduler, which runs after register allocation, makes of
// a region. That one has the last word, and our order reaches it in only two ways: loads that are
// neighbours become a bundle, and a register that is used again holds its new writer behind its old
// readers. Within those bounds it schedules from the top, and takes
//
//   - no instruction that has a hazard or finds the matrix unit busy,
//   - then the one that stalls least, where a bundle never counts as stalling,
//   - then the shallowest, while some lie deeper than the present cycle,
//   - then the one with the longest path to the end, and then the first.
//
// So it will issue a bundle of stores that waits 80 cycles for a load, only because the matrix unit
// is busy for 8. The prediction leaves out scalar registers, clusters and dual issue. It serves to
// choose between orders, and cannot make one wrong.

import (
	"cmp"
	"slices"

	"github.com/occubench/occubench/engine/internal/cycles"
	"github.com/occubench/occubench/engine/internal/program"
	"github.com/occubench/occubench/internal/mir"
)

// fenceDelay is the latency that llc puts between a load and a later fence, to keep the fence late.
const fenceDelay = 2000

// unit is an instruction or a bundle, as the second scheduler sees it.
type unit struct {
	first, end    int32 // its nodes
	succs         []postEdge
	waiting       int32
	depth, height int32
	readyAt       int32
	hazardUntil   int32
}

type postEdge struct{ unit, latency, waitStates int32 }

type postScheduler struct {
	*dag
	model  *cycles.Model
	places []mir.Unit
	units  []unit
	unitOf []int32 // by node
}

// afterAllocation appends the region whose graph was built last, as llc would reorder it.
func (d *dag) afterAllocation(out []*program.Node, model *cycles.Model, places []mir.Unit) []*program.Node {
	d.timings = d.timings[:0]
	for _, node := range d.nodes {
		d.timings = append(d.timings, model.Of(node))
	}
	p := postScheduler{dag: d, model: model, places: places, unitOf: d.scratch.ints(len(d.nodes))}
	p.bundle()
	p.link()
	p.measurePaths()
	return p.run(out)
}

// bundle joins neighbouring accesses of one kind, unless one needs another's result.
func (p *postScheduler) bundle() {
	const kind = mir.VMEM | mir.LDS | mir.SMEM | mir.MayLoad | mir.MayStore
	for i, node := range p.nodes {
		last := len(p.units) - 1
		joins := i > 0 && accessesMemory(node) && p.timings[i].Kind == p.timings[i-1].Kind &&
			node.Facts.Properties&kind == p.nodes[i-1].Facts.Properties&kind &&
			!slices.ContainsFunc(p.preds(int32(i)), func(e edge) bool { return e.latency > 0 && e.node >= p.units[last].first })
		if !joins {
			p.units, last = append(p.units, unit{first: int32(i)}), last+1
		}
		p.units[last].end, p.unitOf[i] = int32(i)+1, int32(last)
	}
}

// link adds the edges of the graph, and those that come of sharing physical registers.
func (p *postScheduler) link() {
	var writer [mir.UnitCount]int32 // plus one
	var readers [mir.UnitCount][]int32
	for i := range int32(len(p.nodes)) {
		node := p.nodes[i]
		for _, e := range p.preds(i) {
			switch earlier := p.nodes[e.node]; {
			case e.latency > 0:
				p.addValueEdge(e.node, i)
			case node.Opcode == "ATOMIC_FENCE" && earlier.Has(mir.MayLoad) && !earlier.Has(mir.MayStore):
				p.addEdge(e.node, i, fenceDelay, 0)
			default:
				p.addEdge(e.node, i, 0, 0)
			}
		}
		for k := range node.Refs {
			ref := &node.Refs[k]
			for units := cycles.Units(ref, p.places); units.First < units.End; units.First++ {
				r := units.First
				if !ref.Write {
					readers[r] = append(readers[r], i)
					continue
				}
				for _, reader := range readers[r] {
					p.addEdge(reader, i, 0, 0)
				}
				if old := writer[r] - 1; old >= 0 {
					p.addEdge(old, i, 1, p.model.WaitStates(p.timings[old], p.timings[i]))
				}
				writer[r], readers[r] = i+1, readers[r][:0]
			}
		}
	}
}

func (p *postScheduler) addValueEdge(from, to int32) {
	latency := p.timings[from].Latency
	if refs, results := p.nodes[to].Refs, p.nodes[from].Refs; len(refs) > 0 && len(results) > 0 && refs[0].Reg == results[len(results)-1].Reg {
		latency += p.model.SourceDelay(p.timings[to])
	}
	// The rest of the writer's bundle, and the start of the user's, take up some of it.
	latency -= p.units[p.unitOf[from]].end - 1 - from + to - p.units[p.unitOf[to]].first
	p.addEdge(from, to, max(0, latency), p.model.WaitStates(p.timings[from], p.timings[to]))
}

func (p *postScheduler) addEdge(from, to, latency, waitStates int32) {
	a, b := &p.units[p.unitOf[from]], p.unitOf[to]
	switch last := len(a.succs) - 1; {
	case p.unitOf[from] == b:
	case last >= 0 && a.succs[last].unit == b:
		a.succs[last] = postEdge{b, max(latency, a.succs[last].latency), max(waitStates, a.succs[last].waitStates)}
	default:
		a.succs = append(a.succs, postEdge{b, latency, waitStates})
		p.units[b].waiting++
	}
}

func (p *postScheduler) measurePaths() {
	for _, u := range p.units {
		for _, e := range u.succs {
			p.units[e.unit].depth = max(p.units[e.unit].depth, u.depth+e.latency)
		}
	}
	for i := len(p.units) - 1; i >= 0; i-- {
		u := &p.units[i]
		for node := u.first; node < u.end; node++ {
			if slices.ContainsFunc(p.writes(node), func(id int32) bool { return p.values[id].liveOut }) {
				u.height = max(u.height, p.timings[node].Latency-1)
			}
		}
		for _, e := range u.succs {
			u.height = max(u.height, p.units[e.unit].height+e.latency)
		}
	}
}

func (p *postScheduler) run(out []*program.Node) []*program.Node {
	var ready []int32
	for i, u := range p.units {
		if u.waiting == 0 {
			ready = append(ready, int32(i))
		}
	}
	var now, matrixFree, deepest int32
	for len(ready) > 0 {
		pick := -1
		for k, i := range ready[:min(len(ready), hoistWindow)] {
			u := &p.units[i]
			blocked := u.hazardUntil > now || p.timings[u.first].Passes > 0 && matrixFree > now
			if !blocked && (pick < 0 || p.compare(u, &p.units[ready[pick]], now, max(now, deepest)) < 0) {
				pick = k
			}
		}
		if pick < 0 {
			now++
			continue
		}
		u := &p.units[ready[pick]]
		ready, out = slices.Delete(ready, pick, pick+1), append(out, p.nodes[u.first:u.end]...)
		now, deepest = max(now, u.readyAt), max(deepest, u.depth)
		if passes := p.timings[u.first].Passes; passes > 0 {
			matrixFree = now + passes
		}
		for _, e := range u.succs {
			next := &p.units[e.unit]
			next.readyAt, next.hazardUntil = max(next.readyAt, now+e.latency), max(next.hazardUntil, now+1+e.waitStates)
			next.waiting--
			if next.waiting == 0 {
				ready = append(ready, e.unit)
			}
		}
		now++
	}
	return out
}

// compare is negative if llc prefers a.
func (p *postScheduler) compare(a, b *unit, now, reached int32) int {
	stall := func(u *unit) int32 {
		if u.end-u.first > 1 || p.timings[u.first].Passes > 0 {
			return 0
		}
		return max(0, u.readyAt-now)
	}
	if order := cmp.Compare(stall(a), stall(b)); order != 0 {
		return order
	}
	if a.depth != b.depth && max(a.depth, b.depth) > reached {
		return cmp.Compare(a.depth, b.depth)
	}
	return cmp.Or(cmp.Compare(b.height, a.height), cmp.Compare(a.first, b.first))
}
