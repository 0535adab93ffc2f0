package spill

import (
	"cmp"
	"math"
	"slices"

	"github.com/occubench/occubench/engine/internal/live"
	"github.com/occubench/occubench/engine/internal/program"
)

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

// covers reports whether a place is within a segment, where the register is not in its slot.
func (p *plan) covers(at program.Place) bool {
	i, _ := slices.BinarySearchFunc(p.segments, at, func(s segment, at program.Place) int {
		return cmp.Or(s.block.Index-at.Block.Index, s.last-at.Index)
	})
	return i < len(p.segments) && p.segments[i].block == at.Block && p.segments[i].first <= at.Index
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
	last, next := s.position(program.Place{Block: seg.block, Index: seg.last}), s.position(to)
	return s.boundaries[last] == s.boundaries[next] && !s.excess[live.FileOf(s.Regs[r])].any(last+1, next)
}
