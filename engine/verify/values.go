package verify

import (
	"iter"
	"slices"

	"github.com/occubench/occubench/internal/mir"
)

// valueID is an index into code.values. The first are what each location holds on
// entry, in the order of the locations.
type valueID int32

type valueKind uint8

const (
	initial   valueKind = iota // what a location holds on entry
	undefined                  // by IMPLICIT_DEF or undef
	result                     // of an instruction
	merge                      // of the values on the edges into a block
)

// value is the content of one location. Where it is read it stands for the last
// time that its definition ran, since that dominates the reader.
type value struct {
	kind  valueKind
	part  uint16 // a result's place among the locations of its operand
	block blockID
	node  int32 // of a result
	index int32 // a result's access in its node, or a merge's start in code.incoming
}

// ssa says which value each operand reads.
type ssa struct {
	values   []value
	read     []valueID
	incoming []valueID // for each merge, a value for each predecessor

	merges    [][]mergeAt // by block
	phiInputs [][]*access // by the block that they come from
	writers   blockLists  // the blocks that write each location
	readers   blockLists  // the blocks that read it before they write it

	current []valueID // of each location, during the walk
	undo    []mergeAt
}

type mergeAt struct {
	location location
	value    valueID
}

// blockLists holds a list of blocks for each location, without an allocation for each.
type blockLists struct {
	heads []int32
	links []blockLink // the first is unused
}

type blockLink struct {
	block blockID
	next  int32
}

func newBlockLists(locations location, room int) blockLists {
	return blockLists{make([]int32, locations), make([]blockLink, 1, room)}
}

func (l *blockLists) newest(at location) blockID { return l.links[l.heads[at]].block }

func (l *blockLists) add(at location, block blockID) {
	if l.newest(at) != block {
		l.links = append(l.links, blockLink{block, l.heads[at]})
		l.heads[at] = int32(len(l.links) - 1)
	}
}

func (l *blockLists) all(at location) iter.Seq[blockID] {
	return func(yield func(blockID) bool) {
		for i := l.heads[at]; i != 0 && yield(l.links[i].block); i = l.links[i].next {
		}
	}
}

func (c *code) valuesRead(a *access) []valueID { return c.read[a.values:][:a.reads.len()] }

func (c *code) undefinedValue() valueID { return valueID(c.locations) }

// writer returns the instruction and the operand that a result comes from.
func (c *code) writer(v value) (*node, *access) {
	n := &c.nodes[v.node]
	return n, &n.accesses[v.index]
}

// regionOf returns the region in which a value comes to be.
func (c *code) regionOf(v value) regionID {
	if v.kind == result {
		return c.nodes[v.node].region
	}
	return c.blocks[v.block].first
}

// findPhiInputs notes the block that each operand of a PHI comes from. Registers and
// blocks alternate after the result.
func (c *code) findPhiInputs(g *graph, phi *node) {
	operands := phi.in.Operands
	for i := 1; i < len(phi.accesses) && 2*i < len(operands); i++ {
		if a := &phi.accesses[i]; a.op == &operands[2*i-1] && operands[2*i].Kind == mir.BlockRef {
			a.from = g.byNumber[operands[2*i].Block()]
			c.phiInputs[a.from] = append(c.phiInputs[a.from], a)
		}
	}
}

// numberValues puts the code in SSA form.
func (c *code) numberValues(g *graph) {
	reads, writes := 0, 0
	if c.inherited != nil {
		reads = len(c.inherited.read)
	}
	c.phiInputs = make([][]*access, len(c.blocks))
	for i := range c.nodes {
		n := &c.nodes[i]
		for j := range n.accesses {
			a := &n.accesses[j]
			writes += a.writes.len()
			if n.twin == 0 {
				a.values, reads = int32(reads), reads+a.reads.len()
			}
		}
		if isPhi(n.in) {
			c.findPhiInputs(g, n)
		}
	}
	c.read = make([]valueID, reads)
	c.writers, c.readers = newBlockLists(c.locations, writes+1), newBlockLists(c.locations, reads/8+1)
	c.findReadersAndWriters()
	merges := c.placeMerges(g)
	c.values = make([]value, c.locations, int(c.locations)+1+merges+writes)
	c.values = append(c.values, value{kind: undefined})[:int(c.locations)+1+merges]
	edges := 0
	for b, list := range c.merges {
		for _, m := range list {
			c.values[m.value] = value{kind: merge, block: blockID(b), index: int32(edges)}
			edges += len(g.blocks[b].preds)
		}
	}
	c.incoming = make([]valueID, edges)

	c.current = make([]valueID, c.locations)
	c.undo = make([]mergeAt, 0, writes)
	w := valueWalk{code: c, graph: g}
	for at := range w.current {
		w.current[at] = valueID(at)
	}
	w.visit(root)
}

func (c *code) findReadersAndWriters() {
	for b := root + 1; int(b) < len(c.blocks); b++ {
		read := func(s span) {
			for at := s.first; at < s.end; at++ {
				if c.writers.newest(at) != b {
					c.readers.add(at, b)
				}
			}
		}
		read(execSpan)
		for i := range c.blocks[b].nodes {
			n := &c.blocks[b].nodes[i]
			for j := range n.accesses {
				if n.accesses[j].from == root {
					read(n.accesses[j].reads)
				}
			}
			if n.role == save { // it may turn out to leave the slot as it is
				read(n.slot().writes)
			}
			for j := range n.accesses {
				for s := c.clobbers(&n.accesses[j]); s.first < s.end; s.first++ {
					c.writers.add(s.first, b)
				}
			}
		}
		for _, input := range c.phiInputs[b] {
			read(input.reads)
		}
	}
}

// placeMerges gives each location a merge on the iterated frontier of its writers. It
// returns their number. Their values follow the undefined one.
func (c *code) placeMerges(g *graph) (count int) {
	c.merges = make([][]mergeAt, len(c.blocks))
	var work []blockID
	for at := range c.locations {
		if !c.needsMerges(g, at) {
			continue
		}
		for work = slices.AppendSeq(work, c.writers.all(at)); len(work) > 0; {
			b := work[len(work)-1]
			work = work[:len(work)-1]
			for _, join := range g.blocks[b].frontier {
				if merges := c.merges[join]; len(merges) > 0 && merges[len(merges)-1].location == at {
					continue
				}
				count++
				c.merges[join] = append(c.merges[join], mergeAt{at, c.undefinedValue() + valueID(count)})
				work = append(work, join)
			}
		}
	}
	return count
}

// needsMerges is false for most locations: those that no block reads from another,
// and those with one writer that dominates their readers.
func (c *code) needsMerges(g *graph, at location) bool {
	for reader := range c.readers.all(at) {
		for writer := range c.writers.all(at) {
			if writer != c.writers.newest(at) || !g.strictlyDominates(writer, reader) {
				return true
			}
		}
	}
	return false
}

// valueWalk carries the value of each location down the dominator tree.
type valueWalk struct {
	*code
	graph *graph
}

func (w *valueWalk) set(at location, v valueID) {
	w.undo, w.current[at] = append(w.undo, mergeAt{at, w.current[at]}), v
}

func (w *valueWalk) record(a *access) {
	for part := range a.reads.len() {
		w.read[int(a.values)+part] = w.current[int(a.reads.first)+part]
	}
}

func (w *valueWalk) visit(b blockID) {
	mark := len(w.undo)
	for _, m := range w.merges[b] {
		w.set(m.location, m.value)
	}
	for r := w.blocks[b].first; r <= w.blocks[b].last; r++ {
		region := &w.regions[r]
		copy(region.exec[:], w.current[execSpan.first:])
		for i := range region.nodes {
			w.step(&region.nodes[i])
		}
		if region.boundary != nil {
			w.step(region.boundary)
		}
	}
	for _, input := range w.phiInputs[b] {
		w.record(input)
	}
	for _, next := range w.graph.blocks[b].succs {
		if merges := w.merges[next]; len(merges) > 0 {
			edge := int32(slices.Index(w.graph.blocks[next].preds, b))
			for _, m := range merges {
				w.incoming[w.values[m.value].index+edge] = w.current[m.location]
			}
		}
	}
	for _, child := range w.graph.blocks[b].children {
		w.visit(child)
	}
	for _, old := range slices.Backward(w.undo[mark:]) {
		w.current[old.location] = old.value
	}
	w.undo = w.undo[:mark]
}

func (w *valueWalk) step(n *node) {
	for i := range n.accesses {
		if n.accesses[i].from == root {
			w.record(&n.accesses[i])
		}
	}
	for i := range n.accesses {
		if s := w.clobbers(&n.accesses[i]); s != n.accesses[i].writes || n.role == undefine {
			for ; s.first < s.end; s.first++ {
				w.set(s.first, w.undefinedValue())
			}
		}
	}
	if n.role == undefine {
		return
	}
	for i := range n.accesses {
		writes := n.accesses[i].writes
		for part := range writes.len() {
			at := writes.first + location(part)
			if n.role != save || !w.savesWhatItHolds(n, part, at) {
				w.set(at, valueID(len(w.values)))
				w.values = append(w.values, value{})
				v := &w.values[len(w.values)-1]
				v.kind, v.part, v.block, v.node, v.index = result, uint16(part), n.block, n.index, int32(i)
			}
		}
	}
}

// savesWhatItHolds reports whether a save writes back what was reloaded under the
// same EXEC, as it does for the lanes that a partial definition leaves alone.
func (w *valueWalk) savesWhatItHolds(n *node, part int, at location) bool {
	source := w.values[w.copied(n, part)]
	if source.kind != result {
		return false
	}
	reload, _ := w.writer(source)
	return reload.role == restore && reload.region == n.region && w.copied(reload, int(source.part)) == w.current[at]
}
