package schedule

import (
	"slices"
	"strconv"
	"strings"

	"github.com/occubench/occubench/engine/internal/live"
	"github.com/occubench/occubench/engine/internal/program"
	"github.com/occubench/occubench/internal/mir"
)

// spaces is a set of kinds of memory that cannot overlap each other.
type spaces uint8

const (
	global spaces = 1 << iota
	region
	local
	private
	spaceCount = iota
	anySpace   = 1<<spaceCount - 1
)

func spaceOf(addressSpace int) spaces {
	switch addressSpace {
	case 1, 4, 6, 7, 8, 9:
		return global
	case 2:
		return region
	case 3:
		return local
	case 5:
		return private
	}
	return anySpace
}

// maxPending bounds the accesses that a new one is compared with, to keep the work
// linear. Past it, a store is ordered after all of them and stands for them.
const maxPending = 48

// memoryState is what the region has done with memory since its last ordered node.
type memoryState struct {
	ordered int32
	since   []int32 // the nodes that the next ordered one must follow
	spaces  [spaceCount]spaceState
}

type spaceState struct {
	fence         int32 // a store that all later accesses follow
	loads, stores []memoryAccess
}

type memoryAccess struct {
	node     int32
	pointer  string // empty unless its address is known
	from, to int64
	object   string // what it lies in, if nothing else reaches that
	// base is the zero value unless the address is a register plus the offset start.
	base       base
	start, end int64
}

// base is the value of an address register, in one kind of instruction.
type base struct {
	family string
	values [2]int32 // plus one
}

func (m *memoryState) reset() {
	m.ordered, m.since = -1, m.since[:0]
	for i := range m.spaces {
		m.spaces[i].restart(-1)
	}
}

func (s *spaceState) restart(fence int32) { *s = spaceState{fence, s.loads[:0], s.stores[:0]} }

func (a memoryAccess) disjoint(b memoryAccess) bool {
	return a.object != "" && b.object != "" && a.object != b.object ||
		a.pointer != "" && a.pointer == b.pointer && (a.to <= b.from || b.to <= a.from) ||
		a.base.family != "" && a.base == b.base && (a.end <= b.start || b.end <= a.start)
}

func (d *dag) describeAccess(node *program.Node) (a memoryAccess, touched spaces) {
	a.node = d.current()
	count, bits := 0, 0
	for in := range node.Parts {
		for _, m := range in.MemoryOperands() {
			touched |= spaceOf(m.AddressSpace)
			count, bits = count+1, m.Bits
			if m.Bits > 0 && (strings.HasPrefix(m.Pointer, "%ir.") || strings.HasPrefix(m.Pointer, "@")) {
				a.pointer, a.from, a.to = m.Pointer, m.Offset, m.Offset+int64(m.Bits+7)/8
			}
			a.object = d.objects.of(node, m.Pointer)
		}
		if in.Has(mir.MayLoad) && in.Has(mir.MayStore) && strings.Contains(in.Opcode, "LDS") {
			touched = anySpace // it copies between spaces
		}
	}
	if count != 1 || touched == anySpace {
		a.object = ""
	}
	// The operand of a paired LDS access need not cover both of its addresses.
	if count != 1 || node.Bundled() != nil || strings.Contains(node.Opcode, "READ2") || strings.Contains(node.Opcode, "WRITE2") {
		a.pointer = ""
	} else if bits > 0 {
		a.base, a.start = d.baseOf(node)
		a.end = a.start + int64(bits+7)/8
	}
	return a, touched
}

// baseOf knows the plain accesses whose operands are an address, any data, and an offset.
func (d *dag) baseOf(node *program.Node) (b base, offset int64) {
	family, kind, _ := strings.Cut(node.Opcode, "_")
	if !isPlainAccess(family, kind) {
		return b, 0
	}
	inputs := 1
	if node.Does(program.Stores) {
		inputs = 2
	}
	operands := node.Operands[node.Results:]
	if len(operands) <= inputs || len(node.Refs) < inputs {
		return b, 0
	}
	for i, ref := range node.Refs[:inputs] {
		if ref.Operand != &operands[i] || ref.Write || ref.Lanes == 0 {
			return b, 0
		}
	}
	address := node.Refs[0]
	offset, err := strconv.ParseInt(operands[inputs].Text, 10, 64)
	if err != nil || address.Live != address.Lanes || int(live.Width(address.Lanes)) > len(b.values) {
		return b, 0
	}
	b.family = family
	for i, id := range d.reads(d.current())[:live.Width(address.Lanes)] {
		b.values[i] = id + 1
	}
	return b, offset
}

func isPlainAccess(family, kind string) bool {
	verb, size, _ := strings.Cut(strings.TrimSuffix(kind, "_gfx9"), "_")
	if family == "DS" {
		return (verb == "READ" || verb == "WRITE") && slices.Contains([]string{"B8", "U8", "I8", "B16", "U16", "I16", "B32", "B64", "B96", "B128"}, size)
	}
	return (family == "GLOBAL" || family == "FLAT") && (verb == "LOAD" || verb == "STORE") &&
		slices.Contains([]string{"DWORD", "DWORDX2", "DWORDX3", "DWORDX4"}, size)
}

func (d *dag) addMemory(node *program.Node) {
	m := &d.memory
	if !node.Does(program.Ordered | program.Loads | program.Stores | program.Traps) {
		return
	}
	d.after(m.ordered, 0)
	if node.Does(program.Ordered) {
		d.afterAll(m.since)
		m.reset()
		m.ordered = d.current()
		return
	}
	m.since = append(m.since, d.current())
	if !node.Does(program.Loads|program.Stores) || d.certainOnly {
		return
	}
	access, touched := d.describeAccess(node)
	for i := range m.spaces {
		if touched&(1<<i) != 0 {
			d.addAccess(&m.spaces[i], access, node.Does(program.Stores))
		}
	}
}

func (d *dag) addAccess(s *spaceState, access memoryAccess, store bool) {
	fence := store && (access.pointer == "" && access.object == "" && access.base.family == "" || len(s.loads)+len(s.stores) >= maxPending)
	follow := func(earlier []memoryAccess) {
		for _, other := range earlier {
			if fence || !access.disjoint(other) {
				d.after(other.node, 0)
			}
		}
	}
	d.after(s.fence, 0)
	follow(s.stores)
	if !store {
		s.loads = append(s.loads, access)
		return
	}
	follow(s.loads)
	s.stores = append(s.stores, access)
	if fence {
		s.restart(access.node)
	}
}
