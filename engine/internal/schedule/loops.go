package schedule

// This file tunes the loops that have matrix instructions, where such a kernel spends its time.
//
// What an order is worth there shows only after the allocator and llc's second scheduler have had
// their turn. So each trial schedules the loop in some way, replays the allocator, predicts the
// second scheduler, and times a trip of the result. The first trials differ in every setting, and
// the later ones change one setting of the best so far. The settings come from a fixed sequence,
// so results repeat.

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/occubench/occubench/engine/internal/assign"
	"github.com/occubench/occubench/engine/internal/flow"
	"github.com/occubench/occubench/engine/internal/live"
	"github.com/occubench/occubench/engine/internal/pass"
	"github.com/occubench/occubench/engine/internal/program"
	"github.com/occubench/occubench/internal/mir"
)

// A loop gets as many trials as cost about trialPoints nodes of replay, within these bounds.
const trialPoints, leastTrials, mostTrials = 100_000, 8, 32

// shares lists how many registers a trial may spend, in percent of those that are spare at the
// peak of its base order. One below 0 stays under that peak, by a part of the region's own values.
var shares = [...]int32{-100, -50, -25, -10, 0, 10, 20, 35, 50, 70, 85, 100}

// recipe is how one trial schedules a loop.
type recipe struct {
	style
	base  int // which order of low pressure it starts from
	share int // in shares
}

// settings is how many a recipe has.
const settings = 7

// vary returns a recipe with one setting drawn anew.
func (r recipe) vary(setting int, random *rand.Rand) recipe {
	pick := func(values ...int32) int32 { return values[random.IntN(len(values))] }
	switch setting {
	case 0:
		r.base = random.IntN(len(heuristics) + 1)
	case 1:
		r.share = len(shares) - 1 - random.IntN(len(shares)-3)
	case 2:
		r.ldsLead = pick(50, 100, 150, 250)
	case 3:
		r.memoryLead = pick(100, 300, 1000)
	case 4:
		r.clusters = random.IntN(3) == 0
	case 5:
		r.batches = random.IntN(2) == 0
	default:
		r.lateBarriers = random.IntN(2) == 0
	}
	return r
}

// loopTuner holds the search for one loop.
type loopTuner struct {
	*latencyScheduler
	waves   int
	tight   *live.Tracker
	blocks  []*program.Block
	regions []*live.Region
	bases   [][][]*program.Node // by region: its order before this stage, and then that of each heuristic
	numbers map[*program.Node]uint64
	body    []*program.Node
}

// matrixLoops returns the blocks of each loop that has matrix instructions of its own, the deepest first.
func (s *scheduler) matrixLoops() (loops [][]*program.Block) {
	var found []*flow.Loop
	for _, block := range s.Blocks {
		if !s.HasMatrix || !slices.ContainsFunc(block.Nodes, pass.IsMatrix) {
			continue
		}
		if loop := s.Flow().Loop(block); loop != nil && !slices.Contains(found, loop) {
			found = append(found, loop)
		}
	}
	const mostLoops = 4
	slices.SortStableFunc(found, func(a, b *flow.Loop) int { return b.Depth - a.Depth })
	for _, loop := range found[:min(len(found), mostLoops)] {
		loops = append(loops, slices.DeleteFunc(slices.Clone(s.Blocks), func(b *program.Block) bool { return s.Flow().Loop(b) != loop }))
	}
	return loops
}

// newLoopTuner notes the orders of a loop before any latency is hidden.
func (s *latencyScheduler) newLoopTuner(blocks []*program.Block) *loopTuner {
	t := &loopTuner{latencyScheduler: s, blocks: blocks, numbers: map[*program.Node]uint64{}, tight: live.NewTightTracker(s.Func)}
	for _, r := range s.regions {
		if !slices.Contains(blocks, r.Block) {
			continue
		}
		for _, node := range r.Nodes() {
			t.numbers[node] = uint64(len(t.numbers) + 1)
		}
		orders := [][]*program.Node{slices.Clone(r.Nodes())}
		s.dag.build(r)
		for _, heuristic := range heuristics {
			orders = append(orders, slices.Clone(s.arrange(r.Nodes(), heuristic(s.dag, vectorWeights))))
		}
		t.regions, t.bases = append(t.regions, r), append(t.bases, orders)
	}
	return t
}

// tune leaves the loop in the best order that it finds, which may be the present one.
// A loop whose allocation cannot be replayed gets no trials. Where there are trials, they take most of the
// time that the kernel takes to schedule.
func (t *loopTuner) tune(waves int) {
	start, ok := t.placement, t.placement.IsHinted()
	if !ok {
		start, ok = t.judge.Place(waves)
	}
	if !ok {
		return
	}
	t.waves = waves
	placement, best := t.refine(start, math.MaxInt32)
	bestOrders, bestRecipe := t.orders(), recipe{style: defaultStyle, share: len(shares) - 1}

	points := int(live.Points(t.Func)[len(t.Blocks)])
	trials := (1 + t.Tuning.Search) * min(max(trialPoints/points, leastTrials), mostTrials)
	random, tried := rand.New(rand.NewPCG(1, 0)), map[uint64]bool{}
	mostShare := len(shares) - 1 // it falls while the allocator finds no room
	var failures int
	for trial := 0; trial < trials && failures < trials/4 && t.Context.Err() == nil; trial++ {
		next := bestRecipe.vary(random.IntN(settings), random)
		for setting := 0; setting < settings && trial < trials/2; setting++ {
			next = next.vary(setting, random)
		}
		next.share = min(next.share, mostShare)
		digest := t.follow(next)
		if tried[digest] {
			continue
		}
		tried[digest] = true
		adapted, ok := start.Adapted(t.blocks, waves, 1)
		if !ok {
			failures++
			mostShare = max(0, min(next.share-1, mostShare-3))
			continue
		}
		mostShare = min(mostShare+1, len(shares)-1)
		candidate, cycles := t.refine(adapted, best)
		if cycles < best {
			best, bestRecipe, bestOrders, placement = cycles, next, t.orders(), candidate
		}
	}
	for i, r := range t.regions {
		t.install(r, bestOrders[i])
	}
	t.placement = placement
	loopCycles, _ := t.trip(placement)
	t.LoopCycles += loopCycles
	t.LoopFloor += t.floor()
}

// refine returns the best way to place the loop's own values, and the time of a trip with it. It
// does not try hard for an order that is far behind a rival.
func (t *loopTuner) refine(plain assign.Placement, rival int64) (best assign.Placement, cycles int64) {
	best, cycles = plain, t.time(plain)
	const mostGain = 10 // percent
	if cycles*(100-mostGain) > rival*100 {
		return best, cycles
	}
	for _, widest := range [...]int32{2, 4} {
		if other, ok := plain.Reusing(t.blocks, widest); ok {
			if c := t.time(other); c < cycles {
				best, cycles = other, c
			}
		}
	}
	return best, cycles
}

// floor is the least that a trip could take with any number of registers.
func (t *loopTuner) floor() int64 {
	var slots, passes int64
	for _, node := range t.body {
		if !node.Has(mir.Meta) {
			slots++
			passes += int64(t.model.Of(node).Passes)
		}
	}
	return max(passes, slots-t.AddedWork/t.Flow().Frequency(t.blocks[0]))
}

func (t *loopTuner) orders() (orders [][]*program.Node) {
	for _, r := range t.regions {
		orders = append(orders, slices.Clone(r.Nodes()))
	}
	return orders
}

// install gives a region another order of its nodes.
func (s *scheduler) install(r *live.Region, nodes []*program.Node) {
	if slices.Equal(nodes, r.Nodes()) {
		return
	}
	s.dag.build(r)
	s.Reorder(r, nodes, s.tracker.Measure(r, nodes))
	s.dag.repairFlags(r.Nodes(), s.dag.openers)
}

// follow schedules the loop by a recipe, and returns a hash of the order.
func (t *loopTuner) follow(next recipe) (digest uint64) {
	most := t.ceiling(t.waves, t.spillLanes(t.waves))
	for i, r := range t.regions {
		base := t.bases[i][next.base]
		if t.tracker.Measure(r, base).Tight.Over(most.Max(t.peak)) > 0 {
			base = t.bases[i][0]
		}
		t.install(r, base)
		ceiling := most
		for _, file := range [...]live.File{live.VGPRs, live.AGPRs} {
			peak, share := r.Peaks.Tight[file], shares[next.share]
			spare := most[file] - peak
			if share < 0 {
				spare = peak - min(r.AtStart[file], r.AtEnd[file])
			}
			ceiling[file] = min(most[file], peak+spare*share/100)
		}
		t.dag.build(r)
		t.profile, r.Peaks = t.tight.Profile(r, t.profile)
		order := t.dag.hoistMatrix(t.profile, ceiling, t.model, next.style, true)
		nodes := t.arrange(r.Nodes(), order)
		t.Reorder(r, nodes, t.tracker.Measure(r, nodes))
		t.dag.repairFlags(r.Nodes(), t.dag.openers)
		for _, node := range r.Nodes() {
			const prime = 1099511628211
			digest = (digest ^ t.numbers[node]) * prime
		}
	}
	return digest
}

// time is what a trial is judged by. An order that hid only the least latency of LDS would stall on a GPU.
func (t *loopTuner) time(placement assign.Placement) int64 {
	idle, busy := t.trip(placement)
	return 3*idle + busy
}

// trip predicts the cycles of one trip of the final code, with an idle LDS and with a busy one.
func (t *loopTuner) trip(placement assign.Placement) (idle, busy int64) {
	places, regions := placement.Places(), t.regions
	t.body = t.body[:0]
	for _, block := range t.blocks {
		for at := 0; at < len(block.Nodes); {
			if len(regions) == 0 || regions[0].Block != block || regions[0].Start != at {
				t.body, at = append(t.body, block.Nodes[at]), at+1
				continue
			}
			t.dag.build(regions[0])
			t.body = t.dag.afterAllocation(t.body, t.model, places)
			at, regions = regions[0].End, regions[1:]
		}
	}
	return t.model.Trip(t.body, places)
}
