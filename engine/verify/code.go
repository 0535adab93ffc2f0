package verify

import (
	"math/bits"
	"sort"
	"strings"

	"github.com/occubench/occubench/internal/mir"
)

// location is the smallest thing that holds a value. Physical registers come first,
// numbered by their units; then the lanes of virtual registers, then spill slots.
type location int32

// span is a run of locations.
type span struct{ first, end location }

func (s span) len() int { return int(s.end - s.first) }

var execSpan = span{location(mir.ExecUnit), location(mir.ExecUnit) + 2}

func (s span) isExec() bool { return s.first < execSpan.end && s.len() > 0 }

// regionID numbers the regions of a function, alike on both sides.
type regionID int32

// code is one side of the comparison, without its debug instructions.
type code struct {
	function  *mir.Function
	grain     int       // locations in 32 bits of a virtual register or slot
	registers []span    // empty for those that no instruction names
	named     []mir.Reg // the others, in the order of their locations
	locations location
	hasHalves bool // it tells the 16-bit halves of a lane apart
	// hasUntracked is set by inline assembly and by copies into LDS, which are waited for by hand.
	hasUntracked          bool
	hasSchedulingBarriers bool
	slab                  []access // zero, and yet to be given to nodes
	nodes                 []node
	regions               []region
	blocks                []codeBlock
	inherited             *code // the side whose locations and accesses this one shares, if any

	ssa
}

type codeBlock struct {
	nodes       []node
	first, last regionID
	body        regionID // the last region that no terminator precedes
}

// region is a run of instructions under one EXEC, with the boundary that ends it.
type region struct {
	nodes    []node
	boundary *node // nil at the end of a block
	exec     [2]valueID
}

type role uint8

const (
	ordinary role = iota
	boundary
	undefine // an IMPLICIT_DEF of a virtual register, which needs no counterpart
	save     // to a new slot
	restore  // from one
)

// node is an instruction or a bundle.
type node struct {
	in       *mir.Instr
	accesses []access
	index    int32 // in code.nodes
	twin     int32 // in after: the index of the node in before whose accesses it shares, plus one
	block    blockID
	region   regionID
	role     role
	effect   effect
	kills    bool // an operand has that flag
	physical bool // it writes such a register

	misread bool  // in after: a reader has been rejected for reading it
	used    bool  // in before: it is an origin
	kept    bool  // in before: it is an origin within its own region
	origin  *node // in after: what it is paired with

	// These are set only for what pairTwins leaves.
	shape uint64 // a hash of all but the names of virtual registers
	key   uint64 // of the shape, and of the names that tell it from its like
}

func (n *node) line() int { return int(n.in.Line) }

func (n *node) moved() bool { return n.origin != nil && n.origin.region != n.region }

func (n *node) isSpillCode() bool { return n.role == save || n.role == restore }

// access is what an instruction does to the locations of one operand.
type access struct {
	op            *mir.Operand
	reads, writes span
	values        int32   // where code.read holds the values that it reads
	from          blockID // for an input of a PHI, the block at whose end it is read
	vector        bool    // it may hold a value for each lane
	// extends marks a partial definition without undef. It reads the register's first
	// location, only to find out whether the register was defined.
	extends bool
}

// lumpedUnits stand for all the registers that package mir does not tell apart.
var lumpedUnits = mir.UnitsOf("$src_shared_base")

// unknownOperands are given to an opcode that is not in the table.
var unknownOperands = []mir.Operand{
	{Text: "$exec", Kind: mir.Physical, Flags: mir.Implicit | mir.Def},
	{Text: "$mode", Kind: mir.Physical, Flags: mir.Implicit | mir.Def},
	{Text: "$scc", Kind: mir.Physical, Flags: mir.Implicit},
	{Text: "$vcc", Kind: mir.Physical, Flags: mir.Implicit},
}

// decode reads a function. The grain must be 2 if it turns out to have halves. For after,
// before is the other side.
func decode(f *mir.Function, before *code, slots map[int]*slot, grain int) *code {
	c := &code{function: f, grain: grain, locations: location(mir.UnitCount), registers: make([]span, len(f.Regs))}
	for _, s := range slots {
		s.span = span{} // it may be from a decoding at another grain
	}
	twins := newTwins(before, f)
	if twins != nil {
		c.inherit(before)
	}
	instrs, regions := 0, 4*len(f.Blocks)+1
	if before != nil {
		regions = len(before.regions)
	}
	for _, block := range f.Blocks {
		instrs += len(block.Instrs)
	}
	c.nodes = make([]node, instrs)
	c.regions, c.blocks = make([]region, 1, regions), make([]codeBlock, 1, len(f.Blocks)+1)
	count := 0
	for i, block := range f.Blocks {
		start := count
		for _, in := range block.Instrs {
			if in.IsDebug() && len(in.Bundled()) == 0 {
				continue
			}
			n := &c.nodes[count]
			n.in, n.index, n.block = in, int32(count), blockID(i+1)
			if twin := twins.take(in, f); twin != nil {
				n.becomeTwinOf(twin)
			} else {
				c.describe(n, slots)
			}
			count++
		}
		c.addBlock(c.nodes[start:count])
	}
	c.nodes = c.nodes[:count]
	return c
}

func (c *code) blockOf(r regionID) blockID {
	return blockID(sort.Search(len(c.blocks), func(b int) bool { return c.blocks[b].last >= r }))
}

// class returns what is known of a virtual register's class.
func (c *code) class(r mir.Reg) mir.Class { return c.function.Regs[r].Facts }

func (c *code) allocate(count int) span {
	c.locations += location(count)
	return span{c.locations - location(count), c.locations}
}

func isRegister(op *mir.Operand) bool { return op.Kind == mir.Virtual || op.Kind == mir.Physical }

// isAccess leaves out the EXEC that a vector instruction runs under. Within a region it
// is the same on both sides, and in another the readers decide whether it will do.
func isAccess(in *mir.Instr, op *mir.Operand) bool {
	if op.Kind != mir.Physical {
		return op.Kind == mir.Virtual
	}
	return op.Flags&(mir.Implicit|mir.Def) != mir.Implicit || op.Text != "$exec" || !in.Has(mir.VALU) || in.Has(mir.Terminator)
}

// describe fills a node in.
func (c *code) describe(n *node, slots map[int]*slot) {
	most := 1 + len(n.in.Operands) + len(unknownOperands) // one is for a slot
	for _, in := range n.in.Bundled() {
		most += len(in.Operands) + len(unknownOperands)
	}
	if most > len(c.slab) {
		c.slab = make([]access, max(most, min(4*len(c.nodes), 512)))
	}
	count := c.describeMember(n, n.in, 0)
	for _, in := range n.in.Bundled() {
		if !in.IsDebug() {
			count = c.describeMember(n, in, count)
		}
	}
	if n.role == ordinary && len(n.in.Bundled()) == 0 {
		if n.in.Opcode == "IMPLICIT_DEF" && count == 1 && c.slab[0].op.Kind == mir.Virtual {
			n.role = undefine
		} else if form, ok := spillFormOf(n.in, slots); ok {
			n.role, c.slab[count] = form.role, c.slotAccess(n.in, form)
			count++
		}
	}
	n.accesses, c.slab = c.slab[:count:count], c.slab[count:]
	if n.role == ordinary {
		n.effect = effectOf(n.in)
	}
}

// describeMember adds the accesses of one instruction to the count that the slab has of a node.
func (c *code) describeMember(n *node, in *mir.Instr, count int) int {
	operands := [2][]mir.Operand{in.Operands}
	if !in.Has(mir.Known) {
		operands[1] = unknownOperands
	}
	for _, list := range operands {
		for i := range list {
			op := &list[i]
			if !isAccess(in, op) {
				continue
			}
			a := &c.slab[count]
			c.describeAccess(a, op)
			count++
			n.kills, n.physical = n.kills || op.Is(mir.Killed), n.physical || op.Kind == mir.Physical && op.Is(mir.Def)
			if a.writes.isExec() {
				n.role = boundary
			}
		}
	}
	if isBoundary(in) {
		n.role = boundary
	}
	c.hasUntracked = c.hasUntracked || strings.HasPrefix(in.Opcode, "INLINEASM") || copiesIntoLDS(in)
	c.hasSchedulingBarriers = c.hasSchedulingBarriers || in.Opcode == "SCHED_BARRIER"
	return count
}

// describeAccess fills in an access that is zero.
func (c *code) describeAccess(a *access, op *mir.Operand) {
	a.op = op
	var named span
	inexact := false // it names less than the span, so a write keeps some of what was there
	if op.Kind == mir.Physical {
		units := op.Units()
		named, a.vector = span{location(units.First), location(units.End)}, units.First >= mir.VGPRUnits
		inexact = op.Is(mir.Def) && (op.IsHalf() || units == lumpedUnits || strings.HasPrefix(op.Text, "$flat_scr_"))
	} else {
		class, reg := c.class(op.Reg), c.registers[op.Reg]
		if reg.len() == 0 {
			reg = c.allocate((bits.Len64(uint64(class.Lanes())) + 1) / 2 * c.grain)
			c.registers[op.Reg], c.named = reg, append(c.named, op.Reg)
		}
		named, a.vector = reg, class.Bank != mir.SGPR
		if lanes, partial := op.Lanes(); partial {
			const lowHalves = 0x5555555555555555
			c.hasHalves = c.hasHalves || lanes&lowHalves != lanes>>1&lowHalves
			first := reg.first + location(bits.TrailingZeros64(uint64(lanes))*c.grain/2)
			end := reg.first + location(bits.Len64(uint64(lanes))*c.grain/2)
			inexact = lanes == 0 || end > reg.end
			if !inexact {
				named = span{first, end}
				a.extends = op.Is(mir.Def) && !op.Is(mir.Undef)
				if a.extends {
					a.reads = span{reg.first, reg.first + 1}
				}
			}
		}
	}
	if op.Is(mir.Def) {
		a.writes = named
	}
	if op.Is(mir.Def) && inexact || !op.Is(mir.Def|mir.Undef|mir.Internal) {
		a.reads = named
	}
}

// clobbers returns all that an access writes, with the lanes that undef gives up.
func (c *code) clobbers(a *access) span {
	if a.op.Kind == mir.Virtual && a.op.Is(mir.Undef) && a.op.Is(mir.Def) {
		return c.registers[a.op.Reg]
	}
	return a.writes
}

func (c *code) addBlock(nodes []node) {
	block := codeBlock{nodes: nodes, first: regionID(len(c.regions)), body: -1}
	start := 0
	for i := range nodes {
		n := &nodes[i]
		n.region = regionID(len(c.regions))
		if n.role != boundary {
			continue
		}
		c.regions = append(c.regions, region{nodes: nodes[start:i], boundary: n})
		start = i + 1
		for in := range members(n.in) {
			if block.body < 0 && in.Has(mir.Terminator) {
				block.body = n.region
			}
		}
	}
	block.last = regionID(len(c.regions))
	if block.body < 0 {
		block.body = block.last
	}
	c.regions = append(c.regions, region{nodes: nodes[start:]})
	c.blocks = append(c.blocks, block)
}
