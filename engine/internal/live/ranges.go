package live

import (
	"math/bits"
	"slices"

	"github.com/occubench/occubench/engine/internal/program"
	"github.com/occubench/occubench/internal/mir"
)

// Span is the slots, or the points, from Start up to, but without, End.
type Span struct{ Start, End int32 }

// Ranges lays a function out in the order of the text, and says where each 32-bit lane
// is live. Each label and each node is a point. Point p reads in slot 2p, and writes in
// the next.
type Ranges struct {
	// Labels holds the point of each block's label, and last the number of points.
	Labels []int32

	firstLane []int32 // by register
	firstSpan []int32 // by lane
	spans     []Span
}

// Points returns the Labels of a function's [Ranges].
func Points(f *program.Func) []int32 {
	labels := make([]int32, len(f.Blocks)+1)
	for i, block := range f.Blocks {
		labels[i+1] = labels[i] + 1 + int32(len(block.Nodes))
	}
	return labels
}

// Point returns the point of a node.
func (r *Ranges) Point(p program.Place) int32 { return r.Labels[p.Block.Index] + 1 + int32(p.Index) }

// Lanes returns how many lanes a register has.
func (r *Ranges) Lanes(reg program.Reg) int32 { return r.firstLane[reg+1] - r.firstLane[reg] }

// Lane returns the slots in which a lane of a register is live, in order.
func (r *Ranges) Lane(reg program.Reg, lane int32) []Span {
	i := r.firstLane[reg] + lane
	return r.spans[r.firstSpan[i]:r.firstSpan[i+1]:r.firstSpan[i+1]]
}

// EachLane yields the number of each 32-bit lane of a set.
func EachLane(lanes mir.Lanes) func(func(int32) bool) {
	return func(yield func(int32) bool) {
		for rest := uint64(Covered(lanes)); rest != 0 && yield(int32(bits.TrailingZeros64(rest)/2)); rest &= rest - 1 {
		}
	}
}

// Ranges computes the live ranges for the present order. If held is not nil, it gives
// for each point a slot up to which that node's inputs stay live.
func (info *Info) Ranges(held []int32) *Ranges {
	f := info.Func
	r := &Ranges{Labels: Points(f), firstLane: f.LaneIndex()}
	lanes := r.firstLane[len(f.Regs)]
	b := rangeBuilder{first: r.firstLane, live: make([]mir.Lanes, len(f.Regs)), latest: make([]int32, lanes)}
	b.found = make([]laneSpan, 1, lanes+lanes/4+1)
	for _, block := range slices.Backward(f.Blocks) {
		label := r.Labels[block.Index]
		// What is also live at the start of the next block stays open.
		b.cross(info, block.Index+1, r.Labels)
		for i, node := range slices.Backward(block.Nodes) {
			point := label + 1 + int32(i)
			readsEnd := 2*point + 1
			if held != nil {
				readsEnd = max(readsEnd, held[point])
			}
			b.stepBack(node, point, readsEnd)
		}
	}
	b.cross(info, 0, r.Labels)

	r.firstSpan, r.spans = make([]int32, lanes+2), make([]Span, len(b.found)-1)
	for _, s := range b.found[1:] {
		r.firstSpan[s.lane+2]++
	}
	for i := range lanes {
		r.firstSpan[i+2] += r.firstSpan[i+1]
	}
	for _, s := range slices.Backward(b.found[1:]) {
		r.spans[r.firstSpan[s.lane+1]] = s.Span
		r.firstSpan[s.lane+1]++
	}
	return r
}

type laneSpan struct {
	Span
	lane int32
}

// rangeBuilder walks a function backwards.
type rangeBuilder struct {
	first  []int32
	live   []mir.Lanes
	latest []int32    // each lane's span in found
	found  []laneSpan // the first is unused
}

// cross moves from the start of a block to the end of the one before.
func (b *rangeBuilder) cross(info *Info, block int, labels []int32) {
	for _, c := range info.byEdge.between(2*int32(block), 2*int32(block)+1) {
		b.close(c.reg, c.lanes, 2*labels[block])
		b.open(c.reg, c.was, 2*labels[block])
	}
}

func (b *rangeBuilder) stepBack(node *program.Node, point, readsEnd int32) {
	for i := len(node.Refs) - 1; i >= 0; i-- {
		ref := &node.Refs[i]
		if !ref.Write {
			if ref.Live&^b.live[ref.Reg] != 0 {
				b.open(ref.Reg, ref.Live, readsEnd)
			}
			continue
		}
		start := 2*point + 1
		if node.Does(program.ClobbersEarly) && ref.Operand.Is(mir.EarlyClobber) {
			start--
		}
		if ref.Lanes&^b.live[ref.Reg] != 0 {
			b.open(ref.Reg, ref.Lanes, 2*point+2)
		}
		b.close(ref.Reg, ref.Lanes, start)
	}
}

func (b *rangeBuilder) open(reg program.Reg, lanes mir.Lanes, end int32) {
	for lane := range EachLane(Covered(lanes) &^ Covered(b.live[reg])) {
		lane += b.first[reg]
		if latest := b.latest[lane]; latest == 0 || b.found[latest].Start > end {
			b.latest[lane] = int32(len(b.found))
			b.found = append(b.found, laneSpan{Span{end - 1, end}, lane})
		}
	}
	b.live[reg] |= lanes
}

func (b *rangeBuilder) close(reg program.Reg, lanes mir.Lanes, start int32) {
	b.live[reg] &^= lanes
	for lane := range EachLane(lanes) {
		if latest := b.latest[b.first[reg]+lane]; latest != 0 {
			b.found[latest].Start = start
		}
	}
}

// Union merges two ordered lists of spans.
func Union(a, b []Span) []Span {
	merged := make([]Span, 0, len(a)+len(b))
	for len(a)+len(b) > 0 {
		if len(a) == 0 || len(b) > 0 && b[0].Start < a[0].Start {
			a, b = b, a
		}
		if last := len(merged) - 1; last >= 0 && merged[last].End >= a[0].Start {
			merged[last].End = max(merged[last].End, a[0].End)
		} else {
			merged = append(merged, a[0])
		}
		a = a[1:]
	}
	return merged
}

// Without returns the parts of a that are not in b.
func Without(a, b []Span) (rest []Span) {
	for _, s := range a {
		for len(b) > 0 && b[0].End <= s.Start {
			b = b[1:]
		}
		for i := 0; i < len(b) && b[i].Start < s.End; i++ {
			if b[i].Start > s.Start {
				rest = append(rest, Span{s.Start, b[i].Start})
			}
			s.Start = b[i].End
		}
		if s.Start < s.End {
			rest = append(rest, s)
		}
	}
	return rest
}

// Overlap reports whether two ordered lists of spans have something in common.
func Overlap(a, b []Span) bool {
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0].End <= b[0].Start:
			a = a[1:]
		case b[0].End <= a[0].Start:
			b = b[1:]
		default:
			return true
		}
	}
	return false
}

// Contains reports whether one of the ordered spans holds a number.
func Contains(spans []Span, at int32) bool {
	for len(spans) > 1 {
		if half := len(spans) / 2; spans[half].Start <= at {
			spans = spans[half:]
		} else {
			spans = spans[:half]
		}
	}
	return len(spans) == 1 && spans[0].Start <= at && at < spans[0].End
}
