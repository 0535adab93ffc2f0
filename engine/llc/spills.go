package llc

// llc counts the VGPR spills of every function, but on amdhsa and amdpal prints them only for entry
// points. For the others, the same count is rebuilt from the comments in the code. llc counts each
// 32-bit register that a spill instruction saves, the callee-saved ones included:
//
//   - A save to memory has the comment "N-byte Folded Spill".
//   - A save to a free register of the other vector file has the comment "Reload Reuse", and so has
//     its restore. The first move of a pair is the save, and its destination is the spill slot.
//   - The prologue also saves, with all lanes on, the VGPRs that will hold spilled SGPRs. These
//     have the same comments, but are no spills to llc.
//
// The weakness is that a later pass can merge or delete a save that llc has already counted.

import (
	"regexp"
	"strconv"
	"strings"
)

var (
	foldedSpill = regexp.MustCompile(`(\d+)-byte (?:Folded )?Spill`)
	allLanesOn  = regexp.MustCompile(`^s_x?or_saveexec_b\d+ \S+ -1$`)
)

// countVGPRSpills takes a function's assembly. The count is not known if a save does not show its size.
func countVGPRSpills(code string) (count int64, known bool) {
	if !strings.Contains(code, " Spill") && !strings.Contains(code, "Reload Reuse") {
		return 0, true
	}
	slots := map[string]bool{}
	inPrologue, savingLanes, inUserAsm := true, false, false
	for line := range strings.Lines(code) {
		instruction, comment, _ := strings.Cut(strings.TrimSpace(line), ";")
		instruction = strings.TrimSpace(instruction)
		opcode, operands := cutWord(instruction)
		switch {
		case comment == ";#ASMSTART" || comment == ";#ASMEND":
			inUserAsm, inPrologue = comment == ";#ASMSTART", false
		case inUserAsm || instruction == "" || strings.HasSuffix(instruction, ":") || opcode[0] == '.':
		case inPrologue && allLanesOn.MatchString(instruction):
			inPrologue, savingLanes = false, true
		case savingLanes:
			savingLanes = !restoresExec(opcode, operands)
		case strings.Contains(opcode, "_store_block"):
			return 0, false // a mask in M0 says which registers
		case strings.Contains(comment, "Spill"):
			size := foldedSpill.FindStringSubmatch(comment)
			if size == nil {
				return 0, false
			}
			bytes, _ := strconv.ParseInt(size[1], 10, 64)
			count += (bytes + 3) / 4
			inPrologue = false
		case strings.Contains(comment, "Reload Reuse"):
			to, from, _ := strings.Cut(operands, ", ")
			if !slots[from] {
				slots[to] = true
				count++
			}
			inPrologue = false
		case !strings.HasPrefix(opcode, "s_") || strings.Contains(opcode, "branch"):
			inPrologue = false
		}
	}
	return count, true
}

// restoresExec tells the end of the prologue's saves from the "s_mov exec, -1" in their middle.
func restoresExec(opcode, operands string) bool {
	return strings.HasPrefix(opcode, "s_mov_b") && strings.HasPrefix(operands, "exec") && !strings.HasSuffix(operands, "-1")
}
