package machinecode

import (
	"strconv"
	"strings"

	"github.com/occubench/occubench/engine/internal/cycles"
	"github.com/occubench/occubench/targets"
)

type instruction struct {
	cycles.Instruction
	kind       cycles.Kind
	spillBytes int32 // what its comment says that it spills or reloads
	reloads    bool  // that comment is of reloads

	// See markSpills.
	spill     bool // a spill store or a reload
	inDoubt   bool // it may be one, or an access to a variable
	inReloads bool // it is in a clause whose comment is of reloads
}

// label names the instruction at an index, which may be the end of the code.
type label struct {
	name string
	at   int
}

// Add takes the next line: its statement, without outer spaces, and what follows the semicolon.
func (f *Function) Add(statement, comment string) {
	if statement == "" {
		f.noteLaneHost(comment)
		return
	}
	f.clock.Issue(statement)

	statement, _, _ = strings.Cut(statement, "//")
	word, rest := cutWord(f.takeLabels(statement))
	switch {
	case word == "":
	case word[0] == '.':
		f.expanded = f.expanded || isExpansion(strings.ToLower(word))
	case isLetter(word[0]) && !strings.HasPrefix(rest, "=") && !strings.Contains(word, "="):
		opcode := strings.ToLower(word)
		f.code = append(f.code, instruction{
			Instruction: cycles.Instruction{Opcode: opcode, Operands: rest},
			kind:        cycles.KindOf(opcode),
			spillBytes:  foldedBytes(comment),
			reloads:     strings.Contains(comment, "Folded Reload"),
		})
	}
}

// addLine is [Function.Add] for a whole line.
func (f *Function) addLine(line string) {
	statement, comment, _ := strings.Cut(line, ";")
	f.Add(strings.TrimSpace(statement), comment)
}

// fromLines reads a whole function, and also returns the line of each instruction.
func fromLines(lines []string, target targets.Target) (f *Function, lineOf []int) {
	f = NewFunction(target)
	for number, line := range lines {
		f.addLine(line)
		if len(f.code) > len(lineOf) {
			lineOf = append(lineOf, number)
		}
	}
	return f, lineOf
}

// takeLabels records the labels at the start of a statement, and returns the rest.
func (f *Function) takeLabels(statement string) string {
	if strings.HasSuffix(statement, ">:") { // llvm-objdump writes 0000000000001a0c <L0>:
		statement = statement[strings.IndexByte(statement, '<')+1:]
	}
	for {
		end := 0
		for end < len(statement) && statement[end] > ' ' && statement[end] != ':' {
			end++
		}
		if end == len(statement) || statement[end] != ':' {
			return statement
		}
		f.labels = append(f.labels, label{strings.TrimSuffix(statement[:end], ">"), len(f.code)})
		statement = strings.TrimSpace(statement[end+1:])
	}
}

func isExpansion(directive string) bool {
	switch directive {
	case ".macro", ".rept", ".rep", ".irp", ".irpc", ".include":
		return true
	}
	return strings.HasPrefix(directive, ".if")
}

// foldedBytes reads a comment such as "16-byte Folded Spill" or "4-byte Folded Reload".
func foldedBytes(comment string) int32 {
	size, _, found := strings.Cut(comment, "-byte Folded ")
	if !found {
		return 0
	}
	bytes, _ := strconv.ParseUint(strings.TrimSpace(size), 10, 16)
	return int32(max(1, bytes))
}

// LaneHostComment ends the comment by which llc says that a VGPR holds SGPRs. A listing keeps those.
const LaneHostComment = " : SGPR spill to VGPR lane"

// noteLaneHost reads "implicit-def: $vgpr40 : SGPR spill to VGPR lane".
func (f *Function) noteLaneHost(comment string) {
	definition, found := strings.CutSuffix(strings.TrimSpace(comment), LaneHostComment)
	if !found {
		return
	}
	_, digits, _ := strings.Cut(definition, "$vgpr")
	if vgpr, err := strconv.Atoi(digits); err == nil {
		f.laneHosts[vgpr] = true
	}
}

func cutWord(text string) (word, rest string) {
	for i := range len(text) {
		if text[i] <= ' ' {
			return text[:i], strings.TrimSpace(text[i:])
		}
	}
	return text, ""
}

// operand returns the operand at a position, or "" if there are fewer. The last has the modifiers too.
func operand(in cycles.Instruction, position int) string {
	rest := in.Operands
	for range position {
		_, rest, _ = strings.Cut(rest, ",")
	}
	text, _, _ := strings.Cut(rest, ",")
	return strings.TrimSpace(text)
}

func isLetter(c byte) bool { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }
