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
// Each barrier then stands right after its group. Later stages keep the members on their sides of
// it, and move the rest freely (barriers.go). Like LLVM, we drop a pipeline that costs a wave, or
// spills, which the input's order of its members would not. We also drop one that is far slower.
//
// IGLP_OPT names a pipeline instead. It is applied last, if the allocator still fits, and its
// members only trade places. Groups of different IDs are put in one sequence, which is stricter
// than they ask.

import (
	"slices"
	"strconv"

	"github.com/occubench/occubench/engine/internal/cycles"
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
	f.Staged = map[*program.Node]bool{}
	runs := gatherHints(f)
	f.Moved()
	s := newScheduler(f, "hints", live.NewTightTracker(f.Func))
	defer s.dag.release()
	model := cycles.NewModel(f.Limits.Target)
	type place struct {
		block *program.Block
		start int
	}
	regionAt := map[place]*live.Region{}
	for _, r := range s.regions {
		regionAt[place{r.Block, r.Start}] = r
	}
	runOf := map[*live.Region]hintedRun{}
	for _, run := range runs {
		if r := regionAt[place{run.block, run.start}]; r != nil && stagedKinds(run.groups) != 0 {
			runOf[r] = run
		}
	}
	if len(runOf) > 0 {
		if plain := s.peakWithoutPipelines(runOf); s.compare(plain, input, s.Limits.Budget) < 0 {
			input = plain
		}
	}
	for _, r := range s.regions {
		if run, hinted := runOf[r]; hinted && f.Context.Err() == nil {
			s.followGroups(r, run, input, model)
		}
	}
	f.Moved()
	return f.Context.Err()
}

// stagedKinds returns the kinds that some group asks for.
func stagedKinds(groups []group) (staged kinds) {
	for _, g := range groups {
		if g.size > 0 {
			staged |= g.kinds
		}
	}
	return staged
}

// peakWithoutPipelines is the function's pressure if what the groups ask for keeps its order, and
// all else is scheduled for pressure. The input's own may be high for reasons that any scheduler
// removes, such as a row of copies, and would then hide what a pipeline costs.
func (s *scheduler) peakWithoutPipelines(runOf map[*live.Region]hintedRun) live.Pressure {
	_, fixed := s.Regions()
	peak := fixed.Tight
	for _, r := range s.regions {
		if s.Context.Err() != nil {
			break
		}
		var p proposal
		if run, hinted := runOf[r]; hinted {
			s.dag.build(r)
			p = s.propose(r, s.dag.keepingOrderOf(stagedKinds(run.groups)))
			p.better = s.compare(p.peaks.Tight, r.Peaks.Tight, s.Limits.Budget) < 0
		} else {
			waves := s.Limits.Occupancy(peak)
			p = s.lower(r, s.aim(waves), waves)
		}
		if !p.better {
			p.peaks = r.Peaks
		}
		peak = peak.Max(p.peaks.Tight)
	}
	return peak
}

// keepingOrderOf returns an order of low pressure in which the nodes of some kinds keep theirs.
func (d *dag) keepingOrderOf(staged kinds) []int32 {
	kept := slices.DeleteFunc(d.identity(), func(i int32) bool { return kindsOf(d.nodes[i])&staged == 0 })
	rest := d.onDemand(vectorWeights, everyProduct)
	s := d.newDemander(vectorWeights, everyProduct)
	s.reserved = make([]bool, len(d.items))
	for _, i := range kept {
		s.reserved[i] = true
	}
	s.issueCheap()
	for _, i := range slices.Concat(kept, rest) {
		s.reach(i)
	}
	return s.order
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

// followGroups installs a run's pipeline, unless that is worse than the function's pressure was, or far slower.
func (s *scheduler) followGroups(r *live.Region, run hintedRun, input live.Pressure, model *cycles.Model) {
	s.dag.build(r)
	var best proposal
	var filled filledPipeline
	for _, preferred := range [...][]int32{s.dag.onDemand(vectorWeights, everyProduct), s.dag.identity()} {
		p := s.dag.pipeline(run.groups, preferred)
		peaks := s.tracker.Measure(r, s.arrange(r.Nodes(), p.order))
		if best.order == nil || s.compare(peaks.Tight, best.peaks.Tight, s.Limits.Budget) < 0 {
			best, filled = proposal{order: p.order, peaks: peaks, openers: s.dag.openers}, p
		}
	}
	best.better = s.compare(best.peaks.Tight, input, s.Limits.Budget) <= 0 && !s.dag.isFarSlower(s.dag.tradePlaces(filled.members), model)
	if !best.better {
		s.settle(r, best)
		return
	}
	for _, i := range filled.members {
		s.Staged[r.Nodes()[i]] = true
	}
	s.settle(r, best)
	s.HasOpenBarriers = true
	old, nodes := slices.Clone(run.block.Nodes[run.start:run.end]), run.block.Nodes[run.start:run.start]
	code, hints := old[:run.hints-run.start], old[run.hints-run.start:]
	var from int
	for i, end := range filled.ends {
		hints[i].Effects &^= closed
		nodes = append(append(nodes, code[from:end]...), hints[i])
		from = end
	}
	copy(run.block.Nodes[run.start+len(nodes):], code[from:])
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
		order := s.dag.tradePlaces(s.dag.pipeline(groups, s.dag.identity()).members)
		if slices.IsSorted(order) || s.dag.isFarSlower(order, s.model) {
			continue
		}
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
