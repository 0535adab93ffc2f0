package schedule

// This file follows the pipelines that an author asks for.
//
// "SCHED_GROUP_BARRIER MASK, N, ID" asks for N instructions of some kinds from above it, after
// those of the group before. The groups are filled in turn, each with the first instructions
// that need few others of the pipeline's kinds. All else is issued when a member needs it.
//
//	read a; read b; mfma a; mfma b         read a; GROUP read, 1
//	GROUP read, 1; GROUP mfma, 1      =>   mfma a; GROUP mfma, 1
//	GROUP read, 1; GROUP mfma, 1           read b; GROUP read, 1 ...
//
// Each barrier then stands right after its group and ends a region, so later stages keep the
// pipeline. Like LLVM, we drop one that costs a wave, or spills, which the input did not.
//
// IGLP_OPT names a pipeline instead. It is applied last, if the allocator still fits. Groups of
// different IDs are put in one sequence, which is stricter than they ask.

import (
	"slices"
	"strconv"

	"github.com/occubench/occubench/engine/internal/live"
	"github.com/occubench/occubench/engine/internal/pass"
	"github.com/occubench/occubench/engine/internal/program"
	"github.com/occubench/occubench/internal/mir"
)

// kinds is a group's mask.
type kinds uint16

const (
	anyALU kinds = 1 << iota
	vectorALU
	scalarALU
	matrixALU
	anyMemory
	memoryRead
	memoryWrite
	anyLDS
	ldsRead
	ldsWrite
	transcendentalALU
)

// kindsOf returns every bit that selects a node.
func kindsOf(node *program.Node) kinds {
	access := func(any, read, write kinds) kinds {
		if node.Has(mir.MayLoad) {
			any |= read
		}
		if node.Has(mir.MayStore) {
			any |= write
		}
		return any
	}
	switch {
	case node.Has(mir.Meta):
		return 0
	case pass.IsMatrix(node):
		return anyALU | matrixALU
	case node.Has(mir.VMEM):
		return access(anyMemory, memoryRead, memoryWrite)
	case node.Has(mir.LDS):
		return access(anyLDS, ldsRead, ldsWrite)
	case node.Has(mir.Transcendental):
		return anyALU | transcendentalALU
	case node.Has(mir.VALU):
		return anyALU | vectorALU
	case node.Has(mir.SALU):
		return anyALU | scalarALU
	}
	return 0
}

// group is one stage of a pipeline.
type group struct {
	kinds kinds
	size  int
	above int32 // its members are among so many nodes, from the region's first
}

func immediate(node *program.Node, position int) int {
	if position >= len(node.Operands) {
		return 0
	}
	n, _ := strconv.Atoi(node.Operands[position].Text)
	return n
}

// hintedRun is a stretch of a block between two true boundaries, with its hints at its end.
type hintedRun struct {
	block             *program.Block
	start, hints, end int
	groups            []group // one for each hint
}

// FollowHints orders the code as its group barriers ask.
func FollowHints(f *pass.Function) error {
	if !f.HasHints {
		return nil
	}
	input := f.TightPeak()
	runs := gatherHints(f)
	f.Moved()
	s := newScheduler(f, "hints", live.NewTightTracker(f.Func))
	defer s.dag.release()
	type place struct {
		block *program.Block
		start int
	}
	regionAt := map[place]*live.Region{}
	for _, r := range s.regions {
		regionAt[place{r.Block, r.Start}] = r
	}
	for _, run := range runs {
		r := regionAt[place{run.block, run.start}]
		if r != nil && f.Context.Err() == nil && slices.ContainsFunc(run.groups, func(g group) bool { return g.size > 0 }) {
			s.followGroups(r, run, input)
		}
	}
	f.Moved()
	return f.Context.Err()
}

// gatherHints moves the hints to the ends of their runs, so that each run is one region.
func gatherHints(f *pass.Function) (runs []hintedRun) {
	for _, block := range f.Blocks {
		for start := 0; start < len(block.Nodes); start++ {
			run := hintedRun{block: block, start: start, hints: start, end: start}
			var hints []*program.Node
			for ; run.end < len(block.Nodes); run.end++ {
				node := block.Nodes[run.end]
				if pass.IsPipelineHint(node) {
					hints = append(hints, node)
					run.groups = append(run.groups, group{kinds(immediate(node, 0)), immediate(node, 1), int32(run.hints - start)})
					continue
				}
				if node.Does(program.Boundary) {
					break
				}
				block.Nodes[run.hints] = node
				run.hints++
			}
			if hints != nil {
				copy(block.Nodes[run.hints:], hints)
				runs = append(runs, run)
			}
			start = run.end
		}
	}
	return runs
}

// followGroups installs a run's pipeline, unless that is worse than the function's pressure was.
func (s *scheduler) followGroups(r *live.Region, run hintedRun, input live.Pressure) {
	s.dag.build(r)
	var best proposal
	var bestEnds []int
	for _, preferred := range [...][]int32{s.dag.onDemand(vectorWeights, everyProduct), s.dag.identity()} {
		order, ends := s.dag.pipeline(run.groups, preferred)
		peaks := s.tracker.Measure(r, s.arrange(r.Nodes(), order))
		if best.order == nil || s.compare(peaks.Tight, best.peaks.Tight, s.Limits.Budget) < 0 {
			best, bestEnds = proposal{order: order, peaks: peaks, openers: s.dag.openers}, ends
		}
	}
	best.better = s.compare(best.peaks.Tight, input, s.Limits.Budget) <= 0
	s.settle(r, best)
	if !best.better {
		return
	}
	old, nodes := slices.Clone(run.block.Nodes[run.start:run.end]), run.block.Nodes[run.start:run.start]
	code, hints := old[:run.hints-run.start], old[run.hints-run.start:]
	var from int
	for i, end := range bestEnds {
		nodes = append(append(nodes, code[from:end]...), hints[i])
		from = end
	}
	copy(run.block.Nodes[run.start+len(nodes):], code[from:])
}

func (d *dag) identity() []int32 {
	order := make([]int32, len(d.items))
	for i := range order {
		order[i] = int32(i)
	}
	return order
}

// A group looks at so many candidates for each member. A candidate may need so many other nodes
// of the pipeline's kinds, and so many nodes are looked at to find that out.
const mostCandidates, mostBorrowed, mostNeeded = 32, 4, 256

// pipeliner fills groups.
type pipeliner struct {
	*demander
	kinds  []kinds // by item
	staged kinds   // those that some group asks for
	seen   []int32 // the turn in which each item was last looked at
	turn   int32
}

// pipeline returns an order that fills the groups in turn, and its length after each. Among
// the nodes that a group could take, it takes the first in the preferred order.
func (d *dag) pipeline(groups []group, preferred []int32) (order []int32, ends []int) {
	p := pipeliner{demander: d.newDemander(vectorWeights, everyProduct), seen: d.scratch.ints(len(d.items))}
	p.reserved = make([]bool, len(d.items))
	for _, g := range groups {
		if g.size > 0 {
			p.staged |= g.kinds
		}
	}
	for i, node := range d.nodes {
		p.kinds = append(p.kinds, kindsOf(node))
		p.reserved[i] = p.kinds[i]&p.staged != 0
	}
	p.issueCheap()
	left := slices.Clone(preferred)
	for _, g := range groups {
		for range g.size {
			member := p.nextMember(g, left)
			if member < 0 {
				break
			}
			p.reach(member)
		}
		ends = append(ends, len(p.order))
		left = slices.DeleteFunc(left, func(i int32) bool { return p.waiting[i] < 0 })
	}
	for _, i := range left {
		p.reach(i)
	}
	return p.order, ends
}

// nextMember returns the candidate that takes the fewest nodes from later groups, or -1.
func (p *pipeliner) nextMember(g group, left []int32) int32 {
	member, fewest, candidates := int32(-1), mostBorrowed+1, 0
	for _, i := range left {
		if p.waiting[i] < 0 || i >= g.above || p.kinds[i]&g.kinds == 0 {
			continue
		}
		if borrowed := p.borrows(i); borrowed < fewest {
			member, fewest = i, borrowed
		}
		candidates++
		if fewest == 0 || candidates == mostCandidates {
			break
		}
	}
	return member
}

// borrows counts the nodes of the pipeline's kinds that would have to go before one. It is more
// than mostBorrowed if those include a matrix instruction.
func (p *pipeliner) borrows(i int32) (count int) {
	p.turn++
	needed := append(p.stack[:0], i)
	for at := 0; at < min(len(needed), mostNeeded) && count <= mostBorrowed; at++ {
		for _, e := range p.preds(needed[at]) {
			if p.waiting[e.node] < 0 || p.seen[e.node] == p.turn {
				continue
			}
			p.seen[e.node], needed = p.turn, append(needed, e.node)
			if p.kinds[e.node]&p.staged&matrixALU != 0 {
				count += mostBorrowed
			}
			if p.reserved[e.node] {
				count++
			}
		}
	}
	p.stack = needed
	return count
}

// namedPipeline returns the groups that the IGLP_OPT after a region stands for. Strategies 1 and 2
// have none here. They ask for accesses and exponentials in the shadows of matrix instructions, in
// proportions that LLVM derives from the code, and matrix.go does that by their timings.
func namedPipeline(r *live.Region) (groups []group) {
	const smallGEMM, simpleExpInterleave = 0, 3
	all := int32(len(r.Nodes()))
	for _, hint := range r.Block.Nodes[r.End:] {
		if !pass.IsPipelineHint(hint) {
			break
		}
		var lead group
		switch strategy := immediate(hint, 0); {
		case hint.Opcode != "IGLP_OPT":
			continue
		case strategy == smallGEMM:
			lead = group{anyLDS, 2, all}
		case strategy == simpleExpInterleave:
			lead = group{transcendentalALU, 1, all}
		default:
			return nil
		}
		for _, node := range r.Nodes() {
			if pass.IsMatrix(node) {
				groups = append(groups, lead, group{matrixALU, 1, all})
			}
		}
		break
	}
	return groups
}

// followNamedPipelines installs those that leave the function its occupancy.
func (s *latencyScheduler) followNamedPipelines() {
	for _, r := range s.regions {
		groups := namedPipeline(r)
		if groups == nil || s.Context.Err() != nil {
			continue
		}
		old, before := slices.Clone(r.Nodes()), s.Peak()
		s.dag.build(r)
		order, _ := s.dag.pipeline(groups, s.dag.identity())
		s.install(r, slices.Clone(s.arrange(old, order)))
		placement, fits := s.placement, s.compare(s.Peak(), before, s.Limits.Budget) <= 0
		if s.Waves > 0 {
			placement, fits = s.judge.Fit(s.Waves)
		}
		if fits {
			s.placement = placement
		} else {
			s.install(r, old)
		}
	}
}
