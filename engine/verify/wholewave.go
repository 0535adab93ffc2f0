package verify

import (
	"iter"
	"slices"

	"github.com/occubench/occubench/internal/mir"
)

// checkWholeWaveValues rejects reloads in the making of a value that llc will compute in
// whole waves or quads. It finds that code by following registers back, and so misses what
// lies behind a slot. That harms every vector, and a scalar that was made from lanes.
func (p *proof) checkWholeWaveValues(pixelShader bool) {
	if !p.spills {
		return
	}
	seen, behindSlots := make([]bool, len(p.after.values)), make([]bool, len(p.after.values))
	for _, reader := range p.after.wholeWaveReaders(pixelShader) {
		for n := range p.sources(reader, seen) {
			if n.role != restore {
				continue
			}
			if n.slot().vector {
				p.reject(n, "only active lanes are reloaded here, but line %d needs the value in whole waves or quads", reader.line())
				continue
			}
			for source := range p.sources(n, behindSlots) {
				if source.dependsOnExec() {
					p.reject(n, "it hides line %d from line %d, which needs that to run in whole waves or quads", source.line(), reader.line())
					break
				}
			}
		}
	}
}

// wholeWaveReaders returns the instructions from which llc starts to look for such code.
func (c *code) wholeWaveReaders(pixelShader bool) (readers []*node) {
	helperLanes := false
	for i := range c.nodes {
		n := &c.nodes[i]
		derivatives := pixelShader && takesDerivatives(n.in)
		if derivatives || widensExec(n.in) {
			readers, helperLanes = append(readers, n), helperLanes || derivatives || n.in.Opcode == "WQM"
		}
	}
	// Helper lanes stay on through branches, and through stores to their own stack.
	for i := 0; helperLanes && i < len(c.nodes); i++ {
		if n := &c.nodes[i]; n.in.Has(mir.Terminator) || n.in.Has(mir.VMEM) && n.in.Has(mir.MayStore) {
			readers = append(readers, n)
		}
	}
	return readers
}

func (n *node) dependsOnExec() bool {
	return n.isVector() || slices.ContainsFunc(n.accesses, func(a access) bool { return a.reads.isExec() && !a.op.Is(mir.Implicit) })
}

// sources yields the instructions of after that a node's inputs come from, however
// indirectly, but not by way of EXEC or of a value that has been seen.
func (p *proof) sources(reader *node, seen []bool) iter.Seq[*node] {
	return func(yield func(*node) bool) {
		c := p.after
		var work []valueID
		addInputs := func(n *node) {
			for i := range n.accesses {
				if a := &n.accesses[i]; !a.extends && !a.reads.isExec() {
					work = append(work, c.valuesRead(a)...)
				}
			}
		}
		for addInputs(reader); len(work) > 0; {
			id := work[len(work)-1]
			work = work[:len(work)-1]
			if seen[id] {
				continue
			}
			seen[id] = true
			switch v := c.values[id]; v.kind {
			case merge:
				work = append(work, c.incoming[v.index:][:len(p.graph.blocks[v.block].preds)]...)
			case result:
				n, _ := c.writer(v)
				if !yield(n) {
					return
				}
				addInputs(n)
			}
		}
	}
}
