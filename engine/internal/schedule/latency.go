package schedule

import (
	"slices"

	"github.com/occubench/occubench/engine/internal/assign"
	"github.com/occubench/occubench/engine/internal/cycles"
	"github.com/occubench/occubench/engine/internal/live"
	"github.com/occubench/occubench/engine/internal/pass"
	"github.com/occubench/occubench/engine/internal/program"
	"github.com/occubench/occubench/internal/mir"
)

// blindMargin is left unused where the allocator cannot be replayed, or must spill.
const blindMargin = 3

// Until the allocator can follow, the margin doubles from the first of these to the last, and
// beyond while it leaves registers to hide latency with.
const firstRetreat, lastRetreat = 2, 16

// retreatEffort multiplies the steps of the search for a placement then.
const retreatEffort = 4

// ForLatency runs the second stage. It comes after rematerialization, which needs to
// see how low pressure can be.
func ForLatency(f *pass.Function) error {
	s := latencyScheduler{scheduler: newScheduler(f, "latency", live.NewTracker(f.Func)), judge: assign.NewJudge(f), peak: f.Peak()}
	defer s.dag.release()
	s.proposals = make([]proposal, len(s.regions))
	s.model = cycles.NewModel(f.Limits.Target)
	var tuners []*loopTuner
	for _, blocks := range s.matrixLoops() {
		tuners = append(tuners, s.newLoopTuner(blocks))
	}
	least := f.Limits.Budget.Waves.Min
	waves := s.judge.Promised()
	for waves >= least && s.judge.IsExact(waves) && !s.fit(waves) {
		waves = s.judge.Roomier(waves)
	}
	if waves >= least && s.judge.IsExact(waves) {
		f.Waves = waves
	} else {
		s.hide(max(waves, least), blindMargin, true)
	}
	if err := f.Context.Err(); err != nil {
		return err
	}
	for i, r := range s.regions {
		s.settle(r, s.proposals[i])
	}
	for _, t := range tuners {
		if f.Waves > 0 && !f.Tuning.Minimal {
			t.tune(f.Waves)
		}
	}
	if f.HasHints {
		s.followNamedPipelines()
	}
	s.placement.Install()
	return f.Context.Err()
}

type latencyScheduler struct {
	*scheduler
	judge     assign.Judge
	model     *cycles.Model
	proposals []proposal // by region
	placement assign.Placement
	peak      live.Pressure // of the function, at the start
	profile   []live.Pressure
}

// fit hides as much latency as leaves the allocator an occupancy, and reports whether
// any order does.
func (s *latencyScheduler) fit(waves int) bool {
	spilled := s.spillLanes(waves)
	changed := s.hide(waves, spilled, true)
	if s.tryProposals(func() (assign.Placement, bool) { return s.judge.Fit(waves) }) {
		return true
	}
	if !changed {
		return false
	}
	plain, ok := s.judge.Fit(waves)
	if !ok {
		return false
	}
	// A search from nothing may not find again what it found for the plain order.
	refit := func() (assign.Placement, bool) {
		if plain.IsHinted() {
			return plain.Adapted(nil, waves, retreatEffort)
		}
		return s.judge.Fit(waves)
	}
	room := s.Limits.At(waves).VGPRs - spilled - int(s.peak[live.VGPRs])
	for margin := firstRetreat; margin <= lastRetreat || margin < room; margin *= 2 {
		if s.hide(waves, spilled+margin, false) && s.tryProposals(refit) {
			return true
		}
	}
	clear(s.proposals)
	s.placement = plain
	return true
}

// tryProposals looks for a placement of the function as the proposals would leave it.
func (s *latencyScheduler) tryProposals(fit func() (assign.Placement, bool)) (ok bool) {
	var nodes []*program.Node
	var peaks []live.Peaks
	for i, r := range s.regions {
		if p := s.proposals[i]; p.better {
			nodes, peaks = append(nodes, r.Nodes()...), append(peaks, r.Peaks)
			s.Reorder(r, s.arrange(r.Nodes(), p.order), p.peaks)
		}
	}
	s.placement, ok = fit()
	for i, r := range s.regions {
		if s.proposals[i].better {
			s.Reorder(r, nodes, peaks[0])
			nodes, peaks = nodes[len(r.Nodes()):], peaks[1:]
		}
	}
	return ok
}

// spillLanes is how many VGPRs hold spilled scalars.
func (s *latencyScheduler) spillLanes(waves int) int {
	return min(s.Limits.At(waves).VGPRs, s.MostVGPRs) - s.judge.Usable(waves, s.peak)
}

// ceiling is the pressure that may be spent at an occupancy, less a margin of vector registers.
func (s *latencyScheduler) ceiling(waves, margin int) live.Pressure {
	ceiling := s.Limits.Ceilings(s.peak, within(s.Limits.At(waves), margin+s.Tuning.Margin))[0]
	// More than its share of a unified file would be copied to and from AGPRs.
	ceiling[live.VGPRs] = min(ceiling[live.VGPRs], int32(s.MostVGPRs-margin))
	// A called function spends no further vector registers on latency, since its callers pay for each.
	if s.Callee {
		ceiling[live.VGPRs], ceiling[live.AGPRs] = min(ceiling[live.VGPRs], s.peak[live.VGPRs]), s.peak[live.AGPRs]
	}
	return ceiling
}

// hide proposes orders for all regions, or else for those whose proposals come within
// the margin. It reports whether that changed any.
func (s *latencyScheduler) hide(waves, margin int, all bool) (changed bool) {
	ceiling := s.ceiling(waves, margin)
	clauses := assign.KeepsAddresses(s.Function, waves)
	for i, r := range s.regions {
		p, allowed := &s.proposals[i], ceiling.Max(r.Peaks.Loose)
		stalling := s.dag.stallingPart(r.Nodes())
		if s.Tuning.Minimal || s.Context.Err() != nil || stalling == 0 ||
			!all && (!p.better || p.peaks.Loose.Over(ceiling) == 0 && !(clauses && slices.ContainsFunc(r.Nodes(), assign.JoinsClause))) {
			continue
		}
		var rest live.Peaks
		if stalling < len(r.Nodes())/2 {
			r, rest = s.tracker.Head(r, stalling)
		}
		s.dag.build(r)
		s.profile, r.Peaks = s.tracker.Profile(r, s.profile)
		changed = changed || p.better
		if s.HasMatrix && slices.ContainsFunc(r.Nodes(), pass.IsMatrix) {
			*p = s.propose(r, s.dag.hoistMatrix(s.profile, ceiling, s.model, defaultStyle, false))
		} else {
			*p = s.propose(r, s.dag.hoist(s.profile, ceiling, clauses))
		}
		p.peaks = p.peaks.Max(rest)
		p.better = p.order != nil && p.peaks.Loose.Over(allowed) == 0 && s.dag.cost(p.order) < s.dag.cost(nil)
		changed = changed || p.better
	}
	return changed
}

// memoryLatency is the least that is worth hiding at the cost of registers.
const memoryLatency = 12

// stallingPart returns how many nodes, from the first on, bear on stalls. In a long
// computation that follows a few loads, most do not.
func (d *dag) stallingPart(nodes []*program.Node) int {
	for i, node := range slices.Backward(nodes) {
		if len(nodes) > 1 && (d.latencies.Of(node) > 1 || node.Does(program.Stores)) {
			return min(len(nodes), i+2*hoistWindow)
		}
	}
	return 0
}

func accessesMemory(node *program.Node) bool { return node.Has(mir.MayLoad | mir.MayStore) }

// clustered reports whether two nodes are like accesses through one register, which
// the hardware serves best back to back.
func clustered(a, b *program.Node) bool {
	const kind = mir.VMEM | mir.LDS | mir.SMEM | mir.MayLoad | mir.MayStore
	if !accessesMemory(a) || a.Facts.Properties&kind != b.Facts.Properties&kind || len(a.Refs) == 0 || len(b.Refs) == 0 {
		return false
	}
	return !a.Refs[0].Write && a.Refs[0].Reg == b.Refs[0].Reg
}

// cost estimates the time that one wave takes for an order, or for the present one if
// that is nil. It is in half cycles, and each clustered pair saves one.
func (d *dag) cost(order []int32) (halves int32) {
	issued := d.scratch.ints(len(d.items))
	var now, end, matrixFree int32
	previous := int32(-1)
	for position := range int32(len(d.items)) {
		i := position
		if order != nil {
			i = order[position]
		}
		if isBarrier(d.nodes[i]) {
			continue
		}
		for _, e := range d.preds(i) {
			now = max(now, issued[e.node]+e.latency)
		}
		if len(d.timings) > 0 && d.timings[i].Passes > 0 {
			now = max(now, matrixFree)
			matrixFree = now + d.timings[i].Passes
		}
		if previous >= 0 && clustered(d.nodes[previous], d.nodes[i]) {
			halves--
		}
		issued[i], end, previous = now, max(end, now+d.items[i].latency), i
		now++
	}
	return halves + 2*end
}
