package machinecode

// llc comments each spill to memory with "Folded Spill", and each reload with "Folded Reload". An
// access to the stack without a comment is one to a private variable. Clauses blur that, since the
// accesses in them have no comments of their own:
//
//   - From LLVM 22 on, s_clause has one, with the sum of their bytes. If the clause both reloads
//     and spills, it tells only of the reloads.
//   - Before that, there is none at all.
//
// A slot of the stack never holds both a spill and a variable. So an access that no comment
// explains is whatever the other accesses to its slot are. If there are none, it is in doubt.

import (
	"strconv"
	"strings"

	"github.com/occubench/occubench/engine/internal/cycles"
	"github.com/occubench/occubench/targets"
)

// slot is two bytes of the stack.
type slot struct {
	base   string // a register, or "off"
	offset int
}

// frame is what the comments show of a function's stack.
type frame struct {
	holdsSpill   map[slot]bool // false for a variable; absent if nothing says
	hasVariables bool
}

func (f *Function) markMemorySpills() {
	stack := frame{holdsSpill: map[slot]bool{}}
	var unexplained []*instruction
	clausesHaveComments := false
	for i := 0; i < len(f.code); i++ {
		in := &f.code[i]
		if in.Opcode != "s_clause" {
			in.spill = in.spillBytes > 0 && in.kind == cycles.Memory
			f.noteAccess(&stack, in)
			continue
		}
		clausesHaveComments = clausesHaveComments || in.spillBytes > 0
		members := f.clauseAfter(i)
		i += len(members)
		markCommented(in, members)
		for m := range members {
			member := &members[m]
			if member.spill || !f.isFixedStackAccess(member) {
				f.noteAccess(&stack, member)
			} else if in.spillBytes == 0 || in.reloads && isStore(member) {
				unexplained = append(unexplained, member)
				member.inReloads = in.reloads
			}
		}
	}
	for _, in := range unexplained {
		isSpill, known := stack.holdsSpill[slotOf(in)]
		switch {
		case clausesHaveComments && !in.inReloads:
			// It would have had a comment.
		case known:
			in.spill = isSpill
		case clausesHaveComments && slotOf(in).isStable():
			// A spill would have had a reload from its slot.
		default:
			in.inDoubt = true
			// A buffer instruction may not reach the stack at all.
			stack.hasVariables = stack.hasVariables || strings.HasPrefix(in.Opcode, "buffer_")
		}
	}
	f.hasVariables = stack.hasVariables
}

// noteAccess learns from an instruction whose spill mark is certain.
func (f *Function) noteAccess(stack *frame, in *instruction) {
	if !f.mayReachStack(in) {
		return
	}
	stack.hasVariables = stack.hasVariables || !in.spill
	first := slotOf(in)
	if !f.isFixedStackAccess(in) || !first.isStable() {
		return
	}
	for offset := 0; offset < int(accessBytes(in.Opcode)); offset += 2 {
		stack.holdsSpill[slot{first.base, first.offset + offset}] = in.spill
	}
}

// clauseAfter returns the instructions that the s_clause at an index covers.
func (f *Function) clauseAfter(i int) []instruction {
	lengthLessOne, _ := strconv.ParseUint(f.code[i].Operands, 0, 16)
	end := i + 2 + int(lengthLessOne%64)
	return f.code[i+1 : min(end, len(f.code))]
}

// markCommented marks a clause's accesses until they make up the bytes in its comment.
func markCommented(clause *instruction, members []instruction) {
	bytes := clause.spillBytes
	for i := range members {
		in := &members[i]
		in.spill = in.spillBytes > 0
		size := accessBytes(in.Opcode)
		if size <= bytes && hasFixedAddress(in) && isStore(in) != clause.reloads {
			in.spill = true
			bytes -= size
		}
	}
}

func isStore(in *instruction) bool { return strings.Contains(in.Opcode, "_store") }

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

// mayReachStack goes by the opcode. Of the processors with clauses, only gfx10 keeps its stack in a buffer.
func (f *Function) mayReachStack(in *instruction) bool {
	return strings.HasPrefix(in.Opcode, "scratch_") || strings.HasPrefix(in.Opcode, "buffer_") && strings.HasPrefix(f.processor, "gfx10")
}

func (f *Function) isFixedStackAccess(in *instruction) bool {
	return f.mayReachStack(in) && hasFixedAddress(in)
}

// hasFixedAddress reports whether a scratch or buffer instruction has one address for all lanes, as a spill does.
func hasFixedAddress(in *instruction) bool {
	if strings.HasPrefix(in.Opcode, "scratch_store") {
		return operand(in.Instruction, 0) == "off"
	}
	isScratchOrBuffer := strings.HasPrefix(in.Opcode, "scratch_") || strings.HasPrefix(in.Opcode, "buffer_")
	return isScratchOrBuffer && operand(in.Instruction, 1) == "off"
}

// slotOf reads the last operand, such as "s32 offset:64".
func slotOf(in *instruction) slot {
	last := strings.TrimSpace(in.Operands[strings.LastIndexByte(in.Operands, ',')+1:])
	base, modifiers := cutWord(last)
	_, text, _ := strings.Cut(modifiers, "offset:")
	digits, _ := cutWord(text)
	offset, _ := strconv.Atoi(digits)
	return slot{base, offset}
}

// isStable is false where a large frame has its addresses worked out in a temporary register.
func (s slot) isStable() bool {
	return s.base == "off" || s.base == "0" || s.base == "s32" || s.base == "s33"
}

// CommentEachSpill returns a function's text with a comment on each spill store in a clause, in
// place of the one on s_clause. It is not certain if a store is in doubt.
func CommentEachSpill(text string, target targets.Target) (commented string, certain bool) {
	if !strings.Contains(text, "s_clause") {
		return text, true
	}
	lines := strings.Split(text, "\n")
	f, lineOf := fromLines(lines, target)
	f.markMemorySpills()
	for i := range f.code {
		in, line := &f.code[i], &lines[lineOf[i]]
		switch {
		case in.inDoubt && isStore(in):
			return "", false
		case in.Opcode == "s_clause" && !in.reloads:
			*line, _, _ = strings.Cut(*line, ";")
		case in.spill && in.spillBytes == 0 && isStore(in):
			*line += " ; " + strconv.Itoa(int(accessBytes(in.Opcode))) + "-byte Folded Spill"
		}
	}
	return strings.Join(lines, "\n"), true
}
