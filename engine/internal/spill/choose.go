package spill

import (
	"cmp"
	"math"
	"slices"

	"github.com/occubench/occubench/engine/internal/live"
	"github.com/occubench/occubench/engine/internal/pass"
	"github.com/occubench/occubench/engine/internal/program"
)

// spiller is one round of choosing. It numbers the nodes in the order of the text, and calls
// that number a position.
type spiller struct {
	*pass.Function
	mentions   []program.Mentions
	excluded   []bool
	starts     []int       // the position of each block's first node, and last the number of nodes
	boundaries []int32     // how many precede each position
	files      []live.File // those that are over their ceiling somewhere
	excess     [live.Files]*excess
	plans      []*plan // by register; nil until one is needed
	chosen     []*plan

	// ranked holds the candidates in each file, the best last, as of the place where they were ranked.
	ranked [live.Files][]candidate
	credit int // how many more registers may be ranked
}

type candidate struct {
	reg   program.Reg
	score float64
}

// creditPerStep is the ranking that each node and each spill pays for. While fewer registers
// than about this are live, every choice is made from a fresh ranking.
const creditPerStep = 64

func newSpiller(f *pass.Function, ceiling live.Pressure) *spiller {
	s := &spiller{Function: f, mentions: f.Mentions(), plans: make([]*plan, len(f.Regs)), starts: []int{0}}
	s.excluded = unspillable(f, s.mentions)
	for _, block := range f.Blocks {
		s.starts = append(s.starts, s.starts[block.Index]+len(block.Nodes))
	}
	nodes := s.starts[len(f.Blocks)]
	var over [live.Files][]int32
	for file := range live.Files {
		if f.Peak()[file] > ceiling[file] {
			s.files, over[file] = append(s.files, file), make([]int32, 0, nodes)
		}
	}
	s.boundaries = make([]int32, 1, nodes+1)
	var boundaries int32
	for block, profile := range f.Live().Profiles(live.NewTracker(f.Func)) {
		for i := range profile {
			for _, file := range s.files {
				over[file] = append(over[file], profile[i][file]-ceiling[file])
			}
			if block.Nodes[i].Does(program.Boundary) {
				boundaries++
			}
			s.boundaries = append(s.boundaries, boundaries)
		}
	}
	for _, file := range s.files {
		s.excess[file] = newExcess(over[file])
	}
	return s
}

func (s *spiller) position(p program.Place) int { return s.starts[p.Block.Index] + p.Index }

// choose relieves one point after another, in the order of the text, so that a register
// with a distant next use also relieves the points to come.
func (s *spiller) choose() error {
	tracker := live.NewTracker(s.Func)
	for _, block := range s.Blocks {
		s.credit += creditPerStep * len(block.Nodes)
		start, end := s.starts[block.Index], s.starts[block.Index+1]
		position := s.firstOver(start, end)
		if position == end {
			continue
		}
		stepTo := s.Live().Forward(tracker, block)
		for ; position < end; position = s.firstOver(position+1, end) {
			if err := s.Context.Err(); err != nil {
				return err
			}
			stepTo(position - start)
			for _, file := range s.files {
				s.relieve(program.Place{Block: block, Index: position - start}, file, tracker)
			}
		}
		stepTo(len(block.Nodes))
	}
	return nil
}

// firstOver returns the first position of a range at which some file is over, or else its end.
func (s *spiller) firstOver(first, end int) int {
	for _, file := range s.files {
		end = s.excess[file].first(first, end)
	}
	return end
}

// relieve spills registers of a file until a point is within the ceiling, or none is left.
func (s *spiller) relieve(at program.Place, file live.File, tracker *live.Tracker) {
	position := s.position(at)
	for fresh := false; s.excess[file].any(position, position+1); fresh = true {
		if !fresh && s.credit > 0 {
			s.rank(at, file, tracker.Live())
		}
		victim, found := s.nextCandidate(at, file, tracker)
		if !found {
			return
		}
		// Fewer points are hot than when it was planned, so its segments can be longer.
		s.plans[victim] = nil
		s.take(s.plan(victim))
		s.credit += creditPerStep
	}
}

// rank orders the live registers by how far away they are next needed, for how little traffic.
func (s *spiller) rank(at program.Place, file live.File, values live.Set) {
	list := s.ranked[file][:0]
	for _, v := range slices.Backward(values) {
		if !s.excluded[v.Reg] && live.FileOf(s.Regs[v.Reg]) == file {
			list = append(list, candidate{v.Reg, s.distanceToUse(v.Reg, at) * float64(live.Width(v.Lanes)) / s.plan(v.Reg).cost})
		}
	}
	slices.SortFunc(list, func(a, b candidate) int { return cmp.Or(cmp.Compare(a.score, b.score), cmp.Compare(b.reg, a.reg)) })
	s.ranked[file] = list
	s.credit -= len(values)
}

// nextCandidate takes the best register off the ranking that would be in its slot at a place.
func (s *spiller) nextCandidate(at program.Place, file live.File, tracker *live.Tracker) (_ program.Reg, found bool) {
	for len(s.ranked[file]) > 0 {
		last := len(s.ranked[file]) - 1
		r := s.ranked[file][last].reg
		s.ranked[file] = s.ranked[file][:last]
		if tracker.Lanes(r) != 0 && !s.plan(r).covers(at) {
			return r, true
		}
	}
	return 0, false
}

// distanceToUse estimates, in instructions, how soon a register is read after a place. It
// looks at the next read in the text, and at the one before if a loop leads back to that.
func (s *spiller) distanceToUse(r program.Reg, at program.Place) float64 {
	const perBlock, perLoopLeft = 16, 1024
	reads, graph := s.mentions[r].Reads, s.Flow()
	next, _ := slices.BinarySearchFunc(reads, s.position(at), func(read program.Place, position int) int { return s.position(read) - position })
	nearest := math.MaxInt32
	for i := max(next-1, 0); i <= next && i < len(reads); i++ {
		read := reads[i]
		distance, inOneLoop := read.Index-at.Index, false
		if read.Block != at.Block || distance < 0 {
			blocks := read.Block.Index - at.Block.Index
			distance += len(at.Block.Nodes) + perBlock*max(blocks, -blocks)
			for loop := graph.Loop(at.Block); loop != nil && !inOneLoop; loop = loop.Parent {
				inOneLoop = graph.Contains(loop, read.Block)
				if !inOneLoop {
					distance += perLoopLeft
				}
			}
		}
		if i == next || inOneLoop || next == len(reads) {
			nearest = min(nearest, distance)
		}
	}
	return float64(nearest)
}

// take chooses a plan, and takes its register off the points between its segments. Where
// only some of its lanes are live this is an estimate, which the next round corrects.
func (s *spiller) take(p *plan) {
	s.chosen, s.excluded[p.reg] = append(s.chosen, p), true
	info, over := s.Live(), s.excess[live.FileOf(s.Regs[p.reg])]
	for run := range info.LiveOutRuns(p.reg) {
		over.add(s.starts[run.First], s.starts[run.End], -live.Width(run.Lanes))
	}
	// That is right for the blocks which it only passes through. The others are put right here.
	for i, seg := range p.segments {
		start := s.starts[seg.block.Index]
		from, lanes := start, info.In(seg.block, p.reg)
		if i > 0 && p.segments[i-1].block == seg.block {
			from, lanes = start+p.segments[i-1].last+1, s.Regs[p.reg].Lanes()
		}
		over.add(from, start+seg.last+1, live.Width(info.Out(seg.block, p.reg)))
		if seg.reload {
			over.add(from, start+seg.first, -live.Width(lanes))
		}
	}
}
