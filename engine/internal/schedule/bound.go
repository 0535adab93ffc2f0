package schedule

import (
	"cmp"
	"slices"

	"github.com/occubench/occubench/engine/internal/cycles"
	"github.com/occubench/occubench/engine/internal/live"
	"github.com/occubench/occubench/engine/internal/program"
)

// boundProbes is at how many nodes of a region, for each file, the bound is worked out.
const boundProbes = 6

// LowerBound returns, for each file, a number of registers that the function needs in
// every order of its regions. A result may take the register of an input that dies, so
// the bound holds for allocations as well as for pressure. Moving instructions between
// regions, rematerializing and spilling can go below it.
//
// When a node runs, all that it depends on has run, and nothing that depends on it. The
// fewest values that can then be live are a minimum cut of the region's graph.
func LowerBound(info *live.Info) live.Pressure {
	tracker := live.NewTightTracker(info.Func)
	regions, fixed := info.Regions()
	bound := fixed.Tight
	d := newDAG(info.Func, cycles.Latencies{})
	defer d.release()
	d.certainOnly = true
	slices.SortStableFunc(regions, func(a, b *live.Region) int { return cmp.Compare(b.Peaks.Tight[live.VGPRs], a.Peaks.Tight[live.VGPRs]) })
	for _, r := range regions {
		if r.Peaks.Tight.Over(bound) == 0 {
			continue
		}
		d.build(r)
		profile, _ := tracker.Profile(r, nil)
		for file := range live.Files {
			through := r.AtEnd[file]
			for _, v := range d.values {
				if v.file == uint8(file) && v.liveOut {
					through--
				}
			}
			for _, at := range probes(profile, file, r.Nodes()) {
				if profile[at][file] > bound[file] {
					bound[file] = max(bound[file], through+max(d.fewestLive(file, at, false), d.fewestLive(file, at, true)))
				}
			}
		}
	}
	return bound
}

// probes picks the node of the highest pressure in each stretch of a region, and that
// among the ordered nodes, which pin the most.
func probes(profile []live.Pressure, file live.File, nodes []*program.Node) (list []int32) {
	highest := func(from, to int, ordered bool) {
		best := -1
		for i := from; i < to; i++ {
			if (!ordered || nodes[i].Does(program.Ordered)) && (best < 0 || profile[i][file] > profile[best][file]) {
				best = i
			}
		}
		if best >= 0 {
			list = append(list, int32(best))
		}
	}
	highest(0, len(nodes), true)
	for part := range boundProbes {
		highest(part*len(nodes)/boundProbes, (part+1)*len(nodes)/boundProbes, false)
	}
	return list
}

// fewestLive is the least number of the region's values that are live just before a
// node, or just after it. The source's side of the cut is what has run.
func (d *dag) fewestLive(file live.File, at int32, after bool) int32 {
	n := int32(len(d.items))
	source, sink := n+int32(len(d.values)), n+int32(len(d.values))+1
	net := newNetwork(sink + 1)
	for i := range n {
		for _, e := range d.preds(i) {
			net.connect(i, e.node, unlimited)
		}
		for _, id := range d.reads(i) {
			net.connect(n+id, i, unlimited)
		}
	}
	for id, v := range d.values {
		if v.file == uint8(file) {
			writer := d.mentions().writer[id]
			if writer < 0 {
				writer = source
			}
			net.connect(writer, n+int32(id), 1)
		}
		if v.liveOut {
			net.connect(n+int32(id), sink, unlimited)
		}
	}
	for _, e := range d.preds(at) {
		net.connect(source, e.node, unlimited)
	}
	for _, e := range d.succs(at) {
		net.connect(e.node, sink, unlimited)
	}
	if after {
		net.connect(source, at, unlimited)
	} else {
		net.connect(at, sink, unlimited)
	}
	return net.maxFlow(source, sink)
}
