package schedule

import "github.com/occubench/occubench/engine/internal/live"

const (
	// hoistWindow is how many nodes one may be hoisted over.
	hoistWindow = 160
	maxCluster  = 8
)

// forward is the state of list scheduling from the top of a region.
type forward struct {
	*dag
	order   []int32
	waiting []int32 // each item's unscheduled predecessors
	readers []int32 // each value's unscheduled readers
	// next links the unscheduled items in their old order, from next[len(items)].
	next []int32
}

func (d *dag) startForward() *forward {
	n := len(d.items)
	f := &forward{dag: d, order: make([]int32, 0, n), waiting: make([]int32, n), readers: make([]int32, len(d.values)), next: make([]int32, n+1)}
	for i := range int32(n) {
		f.waiting[i], f.next[i] = int32(len(d.preds(i))), i+1
	}
	for i, v := range d.values {
		f.readers[i] = v.readers
	}
	return f
}

func (f *forward) head() int32 { return int32(len(f.items)) }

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

// take schedules the item that follows before in the list.
func (f *forward) take(before int32) int32 {
	i := f.next[before]
	f.next[before], f.order = f.next[i], append(f.order, i)
	for _, id := range f.reads(i) {
		f.readers[id]--
	}
	for _, e := range f.succs(i) {
		f.waiting[e.node]--
	}
	return i
}

// hoist is list scheduling for latency that cannot paint itself into a corner. The old
// order of the unscheduled nodes is always a way to finish, and profile bounds its
// pressure; a node may jump the queue only if that way stays under the ceiling.
func (d *dag) hoist(profile []live.Pressure, ceiling live.Pressure) []int32 {
	f := d.startForward()
	urgency, readyAt := d.urgencies(), make([]int32, len(d.items))
	var now int32
	previous, clusterSize := int32(-1), 0

	// rank orders candidates; the lowest goes first.
	rank := func(i int32) int64 {
		if d.items[i].bias == asEarlyAsPossible {
			return -1 << 62
		}
		if previous >= 0 && clusterSize < maxCluster && readyAt[i] <= now && clustered(d.nodes[previous], d.nodes[i]) {
			return -1 << 61
		}
		return int64(max(readyAt[i], now))<<32 - int64(urgency[i])
	}
	for first := f.next[f.head()]; first != f.head(); first = f.next[f.head()] {
		before, best := f.head(), rank(first)
		highest := profile[first]
		for at, seen := first, 0; f.next[at] != f.head() && seen < hoistWindow; at, seen = f.next[at], seen+1 {
			i := f.next[at]
			if f.waiting[i] == 0 && d.items[i].bias != asLateAsPossible {
				if r := rank(i); r < best && f.fits(i, profile[first], highest, ceiling) {
					before, best = at, r
				}
			}
			highest = highest.Max(profile[i])
		}

		_, change := f.effect(f.next[before])
		for at := first; at != f.next[before]; at = f.next[at] {
			for file := range live.Files {
				profile[at][file] += change[file]
			}
		}
		i := f.take(before)
		now = max(now, readyAt[i])
		for _, e := range d.succs(i) {
			readyAt[e.node] = max(readyAt[e.node], now+e.latency)
		}
		if clusterSize++; previous < 0 || !clustered(d.nodes[previous], d.nodes[i]) {
			clusterSize = 1
		}
		previous, now = i, now+1
	}
	return f.order
}

// fits reports whether an item can go first, over nodes whose pressure starts at
// current and reaches highest.
func (f *forward) fits(i int32, current, highest, ceiling live.Pressure) bool {
	written, change := f.effect(i)
	for file := range live.Files {
		if written[file] > 0 && current[file]+written[file] > ceiling[file] || change[file] > 0 && highest[file]+change[file] > ceiling[file] {
			return false
		}
	}
	return true
}

// urgencies gives each item the longest wait for memory that can start only after it.
func (d *dag) urgencies() []int32 {
	urgency := make([]int32, len(d.items))
	for i := int32(len(d.items)) - 1; i >= 0; i-- {
		for _, e := range d.succs(i) {
			urgency[i] = max(urgency[i], urgency[e.node])
		}
		if latency := d.items[i].latency; latency >= memoryLatency {
			urgency[i] += latency
		}
	}
	return urgency
}
