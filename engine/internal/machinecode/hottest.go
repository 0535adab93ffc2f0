package machinecode

import (
	"cmp"
	"slices"
	"strings"

	"github.com/occubench/occubench/engine/internal/cycles"
)

// hottestTrip returns the cycles for one trip of the hottest loop.
//
// Code does not say how often a loop runs, so the choice is a rule. It must pick the same
// loop in two compilations of a kernel, and so ignores what scheduling and register
// allocation change: the order of blocks, and the number of copies, spills and waits.
//
// The hottest loop is the one with the most matrix instructions, and among equals the one
// with the least other work: the inner loop of a nest, or the version without masks.
// Without matrix instructions it is the innermost loop with the longest trip. That is a
// maximum, so the figure does not jump when one loop overtakes another.
func (f *Function) hottestTrip(loops []*loop) int64 {
	profiles := make([]profile, len(loops))
	for i, l := range loops {
		profiles[i] = f.profileOf(l)
	}
	best := slices.MaxFunc(profiles, func(a, b profile) int {
		return cmp.Or(cmp.Compare(a.matrix, b.matrix), cmp.Compare(b.work, a.work), cmp.Compare(b.start(), a.start()))
	})
	if best.matrix > 0 {
		return f.trip(best.loop)
	}
	var longest int64
	for _, l := range innermost(profiles) {
		longest = max(longest, f.trip(l))
	}
	return longest
}

// profile is what the choice of the hottest loop knows of one.
type profile struct {
	*loop
	matrix int
	work   int // instructions other than copies, spills and waits
	// waterfall marks a loop that the compiler puts around an instruction to make an
	// operand uniform. It mostly runs once.
	waterfall bool
}

func (l *loop) start() int { return l.blocks[0].start }

func (f *Function) profileOf(l *loop) profile {
	p := profile{loop: l}
	var picksLane, retiresLanes bool
	for in := range f.instructionsOf(l) {
		if in.kind == cycles.Matrix {
			p.matrix++
		}
		if in.kind != cycles.Wait && in.Opcode != "s_clause" && !in.spill && copiesIn(in.Instruction) == 0 {
			p.work++
		}
		picksLane = picksLane || strings.HasPrefix(in.Opcode, "v_readfirstlane")
		retiresLanes = retiresLanes || strings.HasPrefix(in.Opcode, "s_xor_b") && strings.HasPrefix(in.Operands, "exec")
		retiresLanes = retiresLanes || strings.Contains(in.Opcode, "_wrexec_")
	}
	p.waterfall = picksLane && retiresLanes && len(l.blocks) == 1
	return p
}

// minorShare is the least part of a loop's work, as one in so many, that an inner loop
// must have to stand for it. A retry of an atomic in a long hash does not.
const minorShare = 10

// innermost returns the loops with none inside them, other than waterfalls and minor ones.
func innermost(profiles []profile) []*loop {
	work := map[*loop]int{}
	hasInner := map[*loop]bool{}
	for _, p := range profiles {
		work[p.loop] = p.work
		if !p.waterfall && p.work*minorShare >= work[p.parent] {
			hasInner[p.parent] = true
		}
	}
	var loops []*loop
	for _, p := range profiles {
		if !hasInner[p.loop] {
			loops = append(loops, p.loop)
		}
	}
	return loops
}

// trip runs through every block of a loop once: both arms of a branch, and one trip of each inner loop.
func (f *Function) trip(l *loop) int64 {
	size := 0
	for _, b := range l.blocks {
		size += b.end - b.start
	}
	body := make([]cycles.Instruction, 0, size)
	for in := range f.instructionsOf(l) {
		if flowOf(in) == continues {
			body = append(body, in.Instruction)
		}
	}
	return cycles.Trip(body, f.processor)
}
