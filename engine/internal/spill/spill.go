// Package spill keeps registers in stack slots where pressure stays over budget.
//
// A spilled register is cut into segments: runs of mentions in one region with no point
// of excess pressure between them. Each segment gets a register of its own, reloaded
// before it if it needs the old value and saved after it if it changes that. A save runs
// under the same EXEC as the write before it, so the slot holds, lane by lane, what the
// register would.
package spill

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/occubench/occubench/engine/internal/live"
	"github.com/occubench/occubench/engine/internal/pass"
	"github.com/occubench/occubench/engine/internal/program"
	"github.com/occubench/occubench/internal/mir"
	"github.com/occubench/occubench/targets"
)

// maxRounds bounds the repeats that reloads call for by raising pressure themselves.
const maxRounds = 4

// Run spills until the function is within its budget, or nothing more would help.
func Run(f *pass.Function) error {
	budget := f.Limits.Budget
	if f.Waves > 0 { // the allocator was found to have room for all vectors
		budget.VGPRs = max(budget.VGPRs, int(f.Peak()[live.VGPRs]))
		budget.Vector = max(budget.Vector, budget.VGPRs)
	}
	fits := func() bool { return f.Limits.Excess(f.Peak(), budget).Total() == 0 }
	if fits() {
		return nil
	}
	if err := spill(f, budget); err != nil || fits() {
		return err
	}
	f.Warnings = append(f.Warnings, fmt.Sprintf(
		"the budget of %d sgprs and %d vector registers cannot be met: pressure stays at %v", budget.SGPRs, budget.Vector, f.Peak()))
	return nil
}

// irreducible is the most that any one node needs for its own operands.
func irreducible(f *program.Func) (most live.Pressure) {
	tracker := live.NewTracker(f)
	for _, block := range f.Blocks {
		for i := range block.Nodes {
			tracker.Reset(nil)
			most = most.Max(tracker.Back(block.Nodes[i:i+1], nil).Loose)
		}
	}
	return most
}

func spill(f *pass.Function, budget targets.Budget) error {
	least := irreducible(f.Func)
	for range maxRounds {
		ceiling := f.Limits.Ceilings(f.Peak(), budget)[0].Max(least)
		if f.Peak().Over(ceiling) == 0 {
			return nil
		}
		hot := f.Live().Hot(ceiling)
		s := spiller{Function: f, ceiling: ceiling, hot: map[*program.Block]live.HotBlock{}, mentions: f.Mentions(), plans: map[program.Reg]*plan{}}
		for _, h := range hot {
			s.hot[h.Block] = h
		}
		s.excluded = unspillable(f, s.mentions)
		if err := s.choose(hot); err != nil || len(s.chosen) == 0 {
			return err
		}
		if err := rewrite(f, s.chosen); err != nil {
			return err
		}
	}
	return nil
}

type spiller struct {
	*pass.Function
	ceiling  live.Pressure
	hot      map[*program.Block]live.HotBlock
	mentions []program.Mentions
	excluded []bool
	plans    map[program.Reg]*plan
	chosen   []*plan
}

// plan is how one register would be spilled.
type plan struct {
	reg      program.Reg
	segments []segment
	cost     float64 // its saves and reloads, weighted by loop depth
}

type segment struct {
	block       *program.Block
	first, last int // indexes of nodes
	reload      bool
	lastWrite   int // after which it is saved; -1 if it need not be
}

// choose relieves one hot point after another, in the order of execution, so that a
// register with a distant next use also relieves the points to come.
func (s *spiller) choose(hot []live.HotBlock) error {
	tracker := live.NewTracker(s.Func)
	for _, h := range hot {
		stepTo := s.Live().Forward(tracker, h.Block)
		for i := range h.Points {
			point := &h.Points[i]
			for point.Pressure.Over(s.ceiling) > 0 {
				if err := s.Context.Err(); err != nil {
					return err
				}
				stepTo(point.Index)
				victim := s.victim(program.Place{Block: h.Block, Index: point.Index}, tracker.Live(), point.Pressure)
				if victim == nil {
					break
				}
				// Fewer points are hot than when it was planned, so its segments can be longer.
				delete(s.plans, victim.reg)
				s.take(s.plan(victim.reg))
			}
		}
		stepTo(len(h.Block.Nodes))
	}
	return nil
}

// victim picks, of the registers live at a place, the one that is next needed furthest
// away for the least traffic.
func (s *spiller) victim(at program.Place, values live.Set, pressure live.Pressure) (best *plan) {
	var bestScore float64
	for _, v := range values {
		if s.excluded[v.Reg] || !s.helps(v.Reg, pressure) {
			continue
		}
		p := s.plan(v.Reg)
		if score := s.distanceToUse(v.Reg, at) * float64(live.Width(v.Lanes)) / p.cost; score > bestScore && !p.covers(at) {
			best, bestScore = p, score
		}
	}
	return best
}

// helps reports whether a register's file is over its ceiling.
func (s *spiller) helps(r program.Reg, pressure live.Pressure) bool {
	file := live.FileOf(s.Regs[r])
	return pressure[file] > s.ceiling[file]
}

// distanceToUse estimates, in instructions, how soon a register is read after a place.
func (s *spiller) distanceToUse(r program.Reg, at program.Place) float64 {
	const perBlock, perLoopLeft = 16, 1024
	graph, nearest := s.Flow(), math.MaxInt32
	for _, read := range s.mentions[r].Reads {
		distance := read.Index - at.Index
		if read.Block != at.Block || distance < 0 {
			blocks := read.Block.Index - at.Block.Index
			distance += len(at.Block.Nodes) + perBlock*max(blocks, -blocks)
			for loop := graph.Loop(at.Block); loop != nil && !graph.Contains(loop, read.Block); loop = loop.Parent {
				distance += perLoopLeft
			}
		}
		nearest = min(nearest, distance)
	}
	return float64(nearest)
}

func (p *plan) covers(at program.Place) bool {
	return slices.ContainsFunc(p.segments, func(s segment) bool { return s.block == at.Block && s.first <= at.Index && at.Index <= s.last })
}

func (s *spiller) plan(r program.Reg) *plan {
	if p := s.plans[r]; p != nil {
		return p
	}
	places := slices.Concat(s.mentions[r].Reads, s.mentions[r].Writes)
	slices.SortFunc(places, func(a, b program.Place) int { return cmp.Or(a.Block.Index-b.Block.Index, a.Index-b.Index) })
	p := &plan{reg: r}
	for _, place := range slices.Compact(places) {
		needsOld, writes := useOf(place.Node(), r)
		if n := len(p.segments); n == 0 || !needsOld || !s.continues(p.segments[n-1], place, r) {
			p.segments = append(p.segments, segment{block: place.Block, first: place.Index, reload: needsOld, lastWrite: -1})
		}
		current := &p.segments[len(p.segments)-1]
		current.last = place.Index
		if writes {
			current.lastWrite = place.Index
		}
	}
	for i := range p.segments {
		seg := &p.segments[i]
		if !s.neededAfter(p, i) {
			seg.lastWrite = -1
		}
		weight := float64(s.Regs[r].Bits/32) * math.Pow(8, float64(min(s.Flow().Depth(seg.block), 8)))
		if seg.reload {
			p.cost += weight
		}
		if seg.lastWrite >= 0 {
			p.cost += weight
		}
	}
	s.plans[r] = p
	return p
}

// neededAfter reports whether anything reads what a segment leaves in the register.
func (s *spiller) neededAfter(p *plan, i int) bool {
	block := p.segments[i].block
	if i+1 < len(p.segments) && p.segments[i+1].block == block {
		return p.segments[i+1].reload
	}
	return s.Live().Out(block, p.reg) != 0
}

// useOf says whether a node needs the value that a register had before it, and whether
// it writes the register.
func useOf(node *program.Node, r program.Reg) (needsOld, writes bool) {
	for _, ref := range node.Refs {
		if ref.Reg == r {
			needsOld, writes = needsOld || !ref.Write || !ref.Resets, writes || ref.Write
		}
	}
	return needsOld, writes
}

// continues reports whether a segment can be stretched to a later mention.
func (s *spiller) continues(seg segment, to program.Place, r program.Reg) bool {
	if seg.block != to.Block {
		return false
	}
	for _, point := range s.hot[seg.block].Between(seg.last+1, to.Index) {
		if s.helps(r, point.Pressure) {
			return false
		}
	}
	return !slices.ContainsFunc(seg.block.Nodes[seg.last:to.Index], func(n *program.Node) bool { return n.Does(program.Boundary) })
}

// take chooses a plan, and takes its register off the hot points between its segments.
// Where only some of its lanes are live this is an estimate, which the next round corrects.
func (s *spiller) take(p *plan) {
	s.chosen, s.excluded[p.reg] = append(s.chosen, p), true
	info, file := s.Live(), live.FileOf(s.Regs[p.reg])
	for block, hot := range s.hot {
		relieve := func(first, end int, lanes mir.Lanes) {
			for points, i := hot.Between(first, end), 0; i < len(points); i++ {
				points[i].Pressure[file] -= live.Width(lanes)
			}
		}
		from, lanes := 0, info.In(block, p.reg)
		for _, seg := range p.segments {
			if seg.block == block {
				if seg.reload {
					relieve(from, seg.first, lanes)
				}
				from, lanes = seg.last+1, s.Regs[p.reg].Lanes()
			}
		}
		relieve(from, len(block.Nodes), info.Out(block, p.reg))
	}
}
