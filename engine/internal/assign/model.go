package assign

import (
	"cmp"
	"slices"
	"strings"

	"github.com/occubench/occubench/engine/internal/live"
	"github.com/occubench/occubench/engine/internal/pass"
	"github.com/occubench/occubench/engine/internal/program"
	"github.com/occubench/occubench/internal/mir"
	"github.com/occubench/occubench/targets"
)

const nowhere = -1

// interval is a vector register as the allocator sees it.
type interval struct {
	reg          program.Reg
	width, align int32
	first, end   int32        // the places of its bank
	extent       [1]live.Span // in slots
	solid        bool         // all lanes are live in all of it
	size         int32        // the slots in which some lane is live
	priority     uint32
	// copied is set for a register in a COPY. The allocator drops its hint in favour of
	// the other side of that, which is its new hint if physical, and else a partner.
	copied   bool
	spilled  bool // it is left out
	hint, at int32
}

type partner struct{ interval, weight int32 }

// model is the allocator's view of one function.
type model struct {
	f         *pass.Function
	layout    layout
	ranges    *live.Ranges
	points    int32
	intervals []interval          // by priority
	partners  map[int32][]partner // by interval, the strongest first
	file      file
	reserved  []reservation

	hasCalls, hasUnlinkedCalls bool
}

func newModel(f *pass.Function, registers layout, waves int) *model {
	m := &model{f: f, layout: registers, ranges: f.Live().Ranges(clauses(f, waves)), partners: map[int32][]partner{}}
	m.points = m.ranges.Labels[len(f.Blocks)]
	m.file = newFile(registers.places(), 2*m.points)
	found := make([]interval, 0, len(f.Regs))
	for r, reg := range f.Regs {
		if reg.Bank != mir.SGPR {
			if v := m.describe(f, program.Reg(r)); v.size > 0 {
				found = append(found, v)
			}
		}
	}
	ranks := 0
	for _, v := range found {
		ranks = max(ranks, f.Rank(v.reg)+1)
	}
	keys, byRank := make([]uint64, len(found)), make([]int32, ranks)
	for i, v := range found {
		rank := f.Rank(v.reg)
		keys[i], byRank[rank] = uint64(^v.priority)<<32|uint64(rank), int32(i)
	}
	slices.Sort(keys)
	m.intervals = make([]interval, len(found))
	for i, key := range keys {
		m.intervals[i] = found[byRank[uint32(key)]]
	}
	m.findCopies(f)
	m.findReservations()
	return m
}

func (m *model) describe(f *pass.Function, r program.Reg) interval {
	v := interval{reg: r, width: m.ranges.Lanes(r), align: 1, hint: nowhere, at: nowhere}
	v.first, v.end = m.layout.bounds(f.Regs[r].Bank)
	if v.width > 1 && strings.Contains(f.ClassName(r), "align2") {
		v.align = 2
	}
	spans := m.ranges.Lane(r, 0)
	v.solid = len(spans) == 1
	for lane := int32(1); lane < v.width; lane++ {
		if other := m.ranges.Lane(r, lane); !slices.Equal(spans, other) {
			spans, v.solid = live.Union(spans, other), false
		}
	}
	if len(spans) == 0 {
		return v
	}
	v.extent[0] = live.Span{Start: spans[0].Start, End: spans[len(spans)-1].End}
	for _, s := range spans {
		v.size += s.End - s.Start
	}

	// What leaves its block or is very long goes first, by class and then by size. The
	// rest goes by class, and then in the order of the text.
	const widestLocal, classShift, global = 15, 24, 1 << 29
	block, atLabel := slices.BinarySearch(m.ranges.Labels, v.extent[0].Start/2)
	places := (allocatable(f, f.Regs[r].Bank)-v.width)/v.align + 1
	length := distance(spans)
	if !atLabel && v.extent[0].End < 2*m.ranges.Labels[block] && length/slotsPerNode <= 2*places && v.width <= widestLocal {
		v.priority = uint32(min(m.points-v.extent[0].Start/2, 1<<classShift-1))
	} else {
		v.priority = global | uint32(min(length, 1<<classShift-1))
	}
	class := uint32(min(v.width, 16) - 1)
	if f.Regs[r].Bits == 16 {
		class = 2
	}
	if f.Regs[r].Bank != mir.AnyVector {
		class += 16 // before those that may be in either file
	}
	v.priority |= class << classShift
	return v
}

// allocatable is how many registers the allocator has for a bank.
func allocatable(f *pass.Function, bank mir.Bank) int32 {
	vgprs, agprs := int32(f.MostVGPRs), int32(0)
	switch budget := f.Limits.Budget; f.Limits.Target.AGPRs() {
	case targets.SplitAGPRs:
		agprs = int32(budget.Vector)
	case targets.UnifiedAGPRs:
		agprs = int32(min(budget.Vector-f.MostVGPRs, budget.VGPRs))
	}
	switch bank {
	case mir.AGPR:
		return agprs
	case mir.AnyVector:
		return vgprs + agprs
	}
	return vgprs
}

// spansOf returns where a lane is live. Most are solid, and need not be looked up.
func (m *model) spansOf(v *interval, lane int32) []live.Span {
	if v.solid {
		return v.extent[:]
	}
	return m.ranges.Lane(v.reg, lane)
}

// slotsPerNode is the distance between two instructions in llc's own numbering.
const slotsPerNode = 16

// distance is the length of spans in that numbering, where reads and writes are two past
// an instruction's own number.
func distance(spans []live.Span) (sum int32) {
	for _, s := range spans {
		sum += (s.End/2-s.Start/2)*slotsPerNode + 2*(s.End&1-s.Start&1)
	}
	return sum
}

func (m *model) findCopies(f *pass.Function) {
	index := slices.Repeat([]int32{nowhere}, len(f.Regs))
	for i, v := range m.intervals {
		index[v.reg] = int32(i)
	}
	for _, block := range f.Blocks {
		for _, node := range block.Nodes {
			if node.Opcode != "COPY" || len(node.Refs) == 0 || len(node.Operands) < 2 {
				continue
			}
			var physical *mir.Operand
			for physical = range physicalVectors(node) {
				break
			}
			from, to := &node.Refs[0], &node.Refs[len(node.Refs)-1]
			switch a, b := index[from.Reg], index[to.Reg]; {
			case b == nowhere && a == nowhere:
			case physical != nil && b != nowhere:
				m.follow(&m.intervals[b], to.Lanes, physical)
			case from.Reg != to.Reg && from.Operand.SubReg() == to.Operand.SubReg():
				weight := int32(f.Flow().Frequency(block))
				m.pair(a, b, weight)
				m.pair(b, a, weight)
			}
		}
	}
	for _, list := range m.partners {
		slices.SortFunc(list, func(a, b partner) int {
			return cmp.Or(cmp.Compare(b.weight, a.weight), f.Rank(m.intervals[a.interval].reg)-f.Rank(m.intervals[b.interval].reg))
		})
	}
}

// follow gives a register the hint that llc takes from its first copy to or from a physical one.
func (m *model) follow(v *interval, lanes mir.Lanes, physical *mir.Operand) {
	at := m.layout.place(physical.Units().First)
	for lane := range live.EachLane(lanes) {
		if at-lane >= v.first && at < v.end && (at-lane)%v.align == 0 && v.hint == nowhere {
			v.copied, v.hint = true, at-lane
		}
		break
	}
}

// maxPartners keeps a register that is copied everywhere from costing quadratic time.
const maxPartners = 64

func (m *model) pair(a, b, weight int32) {
	if a == nowhere {
		return
	}
	v := &m.intervals[a]
	v.copied = true
	if b == nowhere || m.intervals[b].width != v.width {
		return
	}
	list := m.partners[a]
	if i := slices.IndexFunc(list, func(p partner) bool { return p.interval == b }); i >= 0 {
		list[i].weight += weight
	} else if len(list) < maxPartners {
		m.partners[a] = append(list, partner{b, weight})
	}
}
