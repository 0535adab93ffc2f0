package machinecode

import (
	"strconv"
	"strings"

	"github.com/occubench/occubench/engine/internal/cycles"
)

// markSpills finds the spill stores and reloads: of VGPRs in memory, and of SGPRs in the
// lanes of a VGPR. A spill to an AGPR is a move like any other, and counts as a copy.
func (f *Function) markSpills() {
	f.markMemorySpills()
	f.markLaneSpills()
}

// markMemorySpills goes by llc's "Folded Spill" and "Folded Reload" comments. The
// accesses in a clause have none: from LLVM 22 on, s_clause has one with the sum of
// their bytes, and before that there is none at all.
func (f *Function) markMemorySpills() {
	var uncommented [][]instruction
	clausesHaveComments := false
	var frame frameLayout
	for i := 0; i < len(f.code); i++ {
		in := &f.code[i]
		if in.Opcode != "s_clause" {
			in.spill = in.spillBytes > 0 && in.kind == cycles.Memory
			frame.note(in)
			continue
		}
		members := f.clauseAfter(i)
		i += len(members)
		if in.spillBytes > 0 {
			clausesHaveComments = true
			markBytes(members, in.spillBytes)
		} else {
			uncommented = append(uncommented, members)
		}
	}
	for _, members := range uncommented {
		for i := range members {
			in := &members[i]
			in.spill = in.spillBytes > 0 || !clausesHaveComments && frame.holdsSpill(in)
		}
	}
}

// clauseAfter returns the instructions that the s_clause at an index covers.
func (f *Function) clauseAfter(i int) []instruction {
	lengthLessOne, _ := strconv.ParseUint(f.code[i].Operands, 0, 16)
	end := i + 2 + int(lengthLessOne%64)
	return f.code[i+1 : min(end, len(f.code))]
}

// markBytes marks a clause's accesses to the stack until they make up the bytes that it spills.
func markBytes(clause []instruction, bytes int32) {
	for i := range clause {
		in := &clause[i]
		size := accessBytes(in.Opcode)
		if size <= bytes && isFixedStackAccess(in) {
			in.spill = true
			bytes -= size
		}
	}
}

func accessBytes(opcode string) int32 {
	switch opcode[strings.LastIndexByte(opcode, '_')+1:] {
	case "b128", "dwordx4":
		return 16
	case "b96", "dwordx3":
		return 12
	case "b64", "dwordx2":
		return 8
	case "b32", "dword":
		return 4
	}
	return 2
}

// isFixedStackAccess reports whether an instruction may reach the stack, at an address
// that is the same in all lanes, as that of a spill is.
func isFixedStackAccess(in *instruction) bool {
	if strings.HasPrefix(in.Opcode, "scratch_store") {
		return operand(in.Instruction, 0) == "off"
	}
	mayBeStack := strings.HasPrefix(in.Opcode, "scratch_") || strings.HasPrefix(in.Opcode, "buffer_")
	return mayBeStack && operand(in.Instruction, 1) == "off"
}

// frameLayout tells spills from private variables where a comment is missing. It learns
// from the accesses outside clauses, and relies on spill slots lying above the variables.
type frameLayout struct {
	hasSpills, hasVariables bool
	lowestSpill             int
}

func (l *frameLayout) note(in *instruction) {
	switch {
	case in.spill && l.hasSpills:
		l.lowestSpill = min(l.lowestSpill, offsetOf(in))
	case in.spill:
		l.hasSpills = true
		l.lowestSpill = offsetOf(in)
	case in.kind == cycles.Memory && strings.HasPrefix(in.Opcode, "scratch_"):
		l.hasVariables = true
	}
}

func (l *frameLayout) holdsSpill(in *instruction) bool {
	if !l.hasSpills || !strings.HasPrefix(in.Opcode, "scratch_") || !isFixedStackAccess(in) {
		return false
	}
	return !l.hasVariables || offsetOf(in) >= l.lowestSpill
}

func offsetOf(in *instruction) int {
	_, text, _ := strings.Cut(in.Operands, "offset:")
	digits, _ := cutWord(text)
	offset, _ := strconv.Atoi(digits)
	return offset
}

// markLaneSpills marks v_writelane and v_readlane where they save and restore an SGPR.
// Reductions use the same two, but to carry a value from one lane to another. So a lane
// is a spill slot if the function both writes and reads it by number, or if llc says
// that its VGPR holds spills.
func (f *Function) markLaneSpills() {
	written, read := map[lane]bool{}, map[lane]bool{}
	lanes := map[*instruction]lane{}
	for i := range f.code {
		in := &f.code[i]
		switch in.Opcode {
		case "v_writelane_b32":
			if l, found := laneOf(in, 0); found {
				written[l] = true
				lanes[in] = l
			}
		case "v_readlane_b32":
			if l, found := laneOf(in, 1); found {
				read[l] = true
				lanes[in] = l
			}
		}
	}
	for in, l := range lanes {
		in.spill = written[l] && (read[l] || f.laneHosts[l.vgpr])
	}
}

type lane struct{ vgpr, index int }

// laneOf returns the lane that an instruction names by number, given the position of its VGPR.
func laneOf(in *instruction, position int) (lane, bool) {
	vgpr, found := cycles.RegistersAt(operand(in.Instruction, position), 0)
	index, err := strconv.Atoi(operand(in.Instruction, 2))
	return lane{vgpr.First, index}, found && err == nil
}
