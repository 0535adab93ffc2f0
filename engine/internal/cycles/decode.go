package cycles

import (
	"strconv"
	"strings"
)

// Every 32-bit register has an index: first the numbered files, then these.
const (
	vccIndex = len(files)*fileSize + iota
	vccHiIndex
	execIndex
	execHiIndex
	m0Index
	sccIndex
	registerCount
)

// access is a read or a write of a run of registers.
type access struct {
	first, last int16
	// cycles is a write's latency, or how long before its issue a read needs the value.
	cycles int32
}

// operation is an instruction as the pipeline sees it.
type operation struct {
	reads, writes []access
	latency       int32 // until it is done
	firstResult   int32 // the latency of its earliest result
	slots         int32 // of issue
	matrixPasses  int32 // how long it holds the matrix unit
	holdsVALU     bool  // for matrixPasses, and not the matrix unit
	usesVALU      bool
	inOrder       bool
	waits         bool
	counters      [counterCount]bool
	allowed       [counterCount]int16 // if it waits: how many accesses it leaves in flight
}

// mfmaSetup is how early an MFMA reads its first source.
const mfmaSetup = 4

// decoder turns instructions into operations, whose accesses share two arrays.
type decoder struct {
	machine       *machine
	reads, writes []access
}

func (d *decoder) decode(in Instruction) operation {
	m := d.machine
	firstRead, firstWrite := len(d.reads), len(d.writes)
	halves := []Instruction{in}
	if strings.HasPrefix(in.Opcode, "v_dual_") {
		x, y := in.Halves()
		halves = []Instruction{x, y}
	}

	op := operation{slots: int32(len(halves)), usesVALU: KindOf(in.Opcode) == VALU}
	for _, half := range halves {
		t := m.traitsOf(half)
		op.latency = m.latency[t.class]
		op.inOrder = m.inOrder[t.class]
		op.counters = t.counters
		if t.twoOps {
			op.slots = 2
		}
		if t.class == matrixOp && m.matrixPasses != nil {
			shape := shapeOf(in.Opcode)
			op.matrixPasses = m.matrixPasses(shape)
			op.latency = op.matrixPasses
			op.holdsVALU = shape.double
		}
		op.firstResult = op.latency
		if t.carry {
			op.firstResult = m.latency[scalarOp]
		}
		d.addOperands(half.Operands, t, op.latency)
	}
	op.reads, op.writes = d.reads[firstRead:], d.writes[firstWrite:]
	if m.generation <= 10 && strings.HasPrefix(in.Opcode, "s_waitcnt") {
		op.waits = true
		op.allowed = m.allowedBy(in)
	}
	return op
}

// Halves splits a dual-issue instruction, v_dual_X ... :: v_dual_Y ..., into v_X and v_Y.
func (in Instruction) Halves() (x, y Instruction) {
	first, second, _ := strings.Cut(in.Operands, "::")
	opcode, operands, _ := strings.Cut(strings.TrimSpace(second), " ")
	x = Instruction{"v_" + strings.TrimPrefix(in.Opcode, "v_dual_"), first}
	y = Instruction{"v_" + strings.TrimPrefix(opcode, "v_dual_"), operands}
	return x, y
}

// addOperands records the registers that an instruction reads and writes.
func (d *decoder) addOperands(operands string, t traits, latency int32) {
	position := 0
	for i := range len(operands) {
		if operands[i] == ',' {
			position++
		}
		a, found := accessAt(operands, i)
		if !found {
			continue
		}
		isResult := position < t.results
		if t.class == matrixOp && position == 1 && d.machine.generation == 9 {
			a.cycles = mfmaSetup
		}
		if !isResult || t.tied {
			d.reads = append(d.reads, a)
		}
		if isResult {
			a.cycles = latency
			if t.carry && position == 1 {
				a.cycles = d.machine.latency[scalarOp]
			}
			d.writes = append(d.writes, a)
		}
	}
	d.reads = t.reads.appendTo(d.reads, 0)
	d.writes = t.writes.appendTo(d.writes, latency)
}

func (set implicit) appendTo(list []access, cycles int32) []access {
	if set&usesExec != 0 {
		list = append(list, access{int16(execIndex), int16(execHiIndex), cycles})
	}
	if set&usesVCC != 0 {
		list = append(list, access{int16(vccIndex), int16(vccHiIndex), cycles})
	}
	if set&usesSCC != 0 {
		list = append(list, access{int16(sccIndex), int16(sccIndex), cycles})
	}
	return list
}

// namedRegisters lists each name before those that are a prefix of it.
var namedRegisters = []struct {
	name        string
	first, last int
}{
	{"vcc_lo", vccIndex, vccIndex}, {"vcc_hi", vccHiIndex, vccHiIndex}, {"vcc", vccIndex, vccHiIndex},
	{"exec_lo", execIndex, execIndex}, {"exec_hi", execHiIndex, execHiIndex}, {"exec", execIndex, execHiIndex},
	{"m0", m0Index, m0Index},
}

// accessAt reads the register whose name starts at operands[i], if one does.
func accessAt(operands string, i int) (access, bool) {
	if operands[i] < 'a' || !startsWord(operands, i) {
		return access{}, false
	}
	if r, found := RegistersAt(operands, i); found {
		base := strings.IndexByte(files, r.File) * fileSize
		return access{first: int16(base + r.First), last: int16(base + r.Last)}, true
	}
	for _, r := range namedRegisters {
		if strings.HasPrefix(operands[i:], r.name) {
			return access{first: int16(r.first), last: int16(r.last)}, true
		}
	}
	return access{}, false
}

// allowedBy reads an s_waitcnt. A counter that it does not name has the largest value of
// its field, and that is a limit too.
func (m *machine) allowedBy(in Instruction) [counterCount]int16 {
	allowed := [counterCount]int16{vmCounter: 63, exportCounter: 7, lgkmCounter: 15, storeCounter: 63}
	if m.generation == 10 {
		allowed[lgkmCounter] = 63
	}
	if in.Opcode == "s_waitcnt" && in.Operands == "0" {
		return [counterCount]int16{storeCounter: 63}
	}
	for counter, name := range counterNames {
		if _, count, named := strings.Cut(in.Operands, name); named {
			n, _ := number(strings.TrimPrefix(count, "("))
			allowed[counter] = int16(n)
		}
		if strings.HasSuffix(in.Opcode, name) { // as in s_waitcnt_vscnt null, 0x0
			_, count, _ := strings.Cut(in.Operands, ",")
			n, _ := strconv.ParseUint(strings.TrimSpace(count), 0, 8)
			allowed[counter] = int16(n)
		}
	}
	return allowed
}
