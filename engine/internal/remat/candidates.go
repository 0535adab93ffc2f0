package remat

import (
	"slices"

	"github.com/occubench/occubench/engine/internal/flow"
	"github.com/occubench/occubench/engine/internal/live"
	"github.com/occubench/occubench/engine/internal/pass"
	"github.com/occubench/occubench/engine/internal/program"
	"github.com/occubench/occubench/internal/mir"
)

// definition is the only write of a register, which gives the same value if it is
// repeated wherever that register is live.
type definition struct {
	node   *program.Node
	place  program.Place
	reg    program.Reg
	lanes  mir.Lanes
	inputs []live.Value
	cost   int64 // of running it once
	// movable is set if a copy may stand before each of the register's readers.
	movable bool
}

// shortRange is the number of points within a region that are left to the scheduler.
const shortRange = 48

// analysis is what the plans for all goals need to know of a function.
type analysis struct {
	*pass.Function
	ranges      *live.Ranges
	mentions    []program.Mentions
	blockAt     []int32 // by point
	regionAt    []int32 // by point; a boundary counts with the region that it ends
	work        int64   // the nodes, weighted by loop depth
	loopEnd     map[*flow.Loop]int32
	writesExec  map[*flow.Loop]bool // by outermost loop
	open        map[*program.Block][2]int
	definitions []*definition // by register
	examined    []bool
	// deepChains is set to repeat an instruction even where that saves nothing by itself.
	deepChains bool
	// near lists, for each chunk of points, the registers worth moving that span it.
	near [][]program.Reg
}

func newAnalysis(f *pass.Function) *analysis {
	s := &analysis{
		Function: f, ranges: f.Live().Ranges(nil), mentions: f.Mentions(),
		loopEnd: map[*flow.Loop]int32{}, writesExec: map[*flow.Loop]bool{}, open: map[*program.Block][2]int{},
		definitions: make([]*definition, len(f.Regs)), examined: make([]bool, len(f.Regs)),
	}
	points := s.ranges.Labels[len(f.Blocks)]
	s.blockAt, s.regionAt = make([]int32, 0, points), make([]int32, 0, points)
	var region int32
	for _, block := range f.Blocks {
		region++
		s.blockAt, s.regionAt = append(s.blockAt, int32(block.Index)), append(s.regionAt, region)
		for _, node := range block.Nodes {
			s.blockAt, s.regionAt = append(s.blockAt, int32(block.Index)), append(s.regionAt, region)
			if node.Does(program.Boundary) {
				region++
			}
			if node.Does(program.WritesExec) || !node.Has(mir.Known) {
				s.writesExec[f.Flow().Outermost(block)] = true
			}
		}
		s.work += f.Flow().Frequency(block) * int64(len(block.Nodes))
		for loop := f.Flow().Loop(block); loop != nil; loop = loop.Parent {
			s.loopEnd[loop] = s.ranges.Labels[block.Index+1]
		}
	}
	s.findLongRanges(points)
	return s
}

func (s *analysis) findLongRanges(points int32) {
	s.near = make([][]program.Reg, (points+chunkPoints-1)/chunkPoints)
	for r := range program.Reg(len(s.Regs)) {
		writes := s.mentions[r].Writes
		if len(writes) != 1 {
			continue
		}
		extent := live.Span{Start: points}
		for lane := range s.ranges.Lanes(r) {
			if spans := s.ranges.Lane(r, lane); len(spans) > 0 {
				extent = live.Span{Start: min(extent.Start, spans[0].Start/2), End: max(extent.End, (spans[len(spans)-1].End-1)/2)}
			}
		}
		if extent.End < extent.Start || s.regionAt[extent.Start] == s.regionAt[extent.End] && extent.End-extent.Start < shortRange {
			continue
		}
		if def := s.definition(r); def != nil && def.movable {
			for chunk := extent.Start / chunkPoints; chunk <= extent.End/chunkPoints; chunk++ {
				s.near[chunk] = append(s.near[chunk], r)
			}
		}
	}
}

func (s *analysis) frequency(point int32) int64 {
	return s.Flow().Frequency(s.Blocks[s.blockAt[point]])
}

// definition returns nil for a register that cannot be computed again.
func (s *analysis) definition(r program.Reg) *definition {
	if !s.examined[r] {
		s.definitions[r], s.examined[r] = s.examine(r), true
	}
	return s.definitions[r]
}

// A load from the scalar cache is repeated only for a scalar goal, and reluctantly.
const loadCost = 8

func (s *analysis) examine(r program.Reg) *definition {
	if len(s.mentions[r].Writes) != 1 {
		return nil
	}
	place := s.mentions[r].Writes[0]
	node := place.Node()
	if !isCheap(node) {
		return nil
	}
	if _, pure := s.Result(node); !pure {
		return nil
	}
	def := &definition{node: node, place: place, reg: r, lanes: node.Refs[len(node.Refs)-1].Lanes, cost: 1}
	if node.Has(mir.SMEM) {
		def.cost = loadCost
	} else if node.Has(mir.Transcendental) {
		def.cost = 4
	}
	for _, ref := range node.Refs[:len(node.Refs)-1] {
		if !s.isSteady(def, ref) {
			return nil
		}
		if i := slices.IndexFunc(def.inputs, func(v live.Value) bool { return v.Reg == ref.Reg }); i >= 0 {
			def.inputs[i].Lanes |= ref.Live
		} else {
			def.inputs = append(def.inputs, live.Value{Reg: ref.Reg, Lanes: ref.Live})
		}
	}
	def.movable = !slices.ContainsFunc(s.mentions[r].Reads, func(use program.Place) bool { return !s.canServe(def, use) })
	return def
}

func isCheap(node *program.Node) bool {
	if !node.Has(mir.Rematerializable) && node.Opcode != "COPY" || node.Has(mir.VMEM|mir.LDS|mir.Compare) || node.Does(program.WritesPhysical) {
		return false
	}
	// An added implicit operand gives an instruction a meaning that its opcode does not have.
	implicit := 0
	for i := range node.Operands {
		if node.Operands[i].Is(mir.Implicit) {
			implicit++
		}
	}
	return implicit == int(node.Facts.Implicit)
}

// isSteady reports whether an input keeps its value wherever the definition dominates.
// A path from there over a write would also be a way round the definition, unless that
// dominates the write.
func (s *analysis) isSteady(def *definition, input program.Ref) bool {
	graph, writes := s.Flow(), s.mentions[input.Reg].Writes
	if input.Live != input.Lanes || input.Lanes == 0 || s.Regs[input.Reg].Bits <= 1 || s.IsVector(input.Reg) && !s.IsVector(def.reg) ||
		slices.ContainsFunc(writes, func(write program.Place) bool { return graph.Precedes(def.place, write) }) {
		return false
	}
	// Where threads run a loop unequally often, a scalar of that loop may since have gone
	// on without some of them.
	loop := graph.Outermost(def.place.Block)
	if loop == nil || !s.writesExec[loop] || !s.IsVector(def.reg) || s.IsVector(input.Reg) {
		return true
	}
	return len(writes) == 1 && !graph.Contains(loop, writes[0].Block)
}

func (s *analysis) canServe(def *definition, use program.Place) bool {
	user := use.Node()
	if !s.Flow().Precedes(def.place, use) || user.Bundled() != nil || s.IsVector(def.reg) && user.Does(program.CrossLane) ||
		slices.ContainsFunc(user.Refs, func(r program.Ref) bool { return r.Reg == def.reg && r.Lanes == 0 }) {
		return false
	}
	open, known := s.open[use.Block]
	if !known {
		open[0], open[1] = use.Block.OpenRange()
		s.open[use.Block] = open
	}
	return open[0] <= use.Index && use.Index <= open[1]
}

// pressures returns the pressure at each point, as the tracker counts it.
func (s *analysis) pressures(tracker *live.Tracker) (profiles [live.Files]profile) {
	var at [live.Files][]int16
	for file := range at {
		at[file] = make([]int16, len(s.blockAt))
	}
	for block, pressures := range s.Live().Profiles(tracker) {
		for file := range at {
			to := at[file][s.ranges.Labels[block.Index]+1:]
			for i := range pressures {
				to[i] = int16(min(pressures[i][file], maxPressure))
			}
		}
	}
	for file := range at {
		profiles[file] = newProfile(at[file])
	}
	return profiles
}

// maxPressure leaves a profile room for what a plan adds to it.
const maxPressure = 1 << 14
