package explain

import (
	"regexp"
	"strconv"
	"strings"
)

var (
	// routine matches what nearly every machine instruction has, and so tells a reader nothing.
	routine       = regexp.MustCompile(`, dead %\w+:\w+|,? implicit \$(exec|mode)\b|,? implicit-def dead \$\w+|,? debug-(location !|instr-number )\d+|\b(nofpexcept|killed|renamable) |\((tied-def \d+|[sp]\d+)\)`)
	registerClass = regexp.MustCompile(`(%\w+(?:\.\w+)?):\w+`)
	virtual       = regexp.MustCompile(`%(bb\.\d+[\w.]*|\w+)`)
	encoding      = regexp.MustCompile(`_e(32|64)\b`)
	opcodeWord    = regexp.MustCompile(`\b[A-Z]\w+`)
	debugComment  = regexp.MustCompile(`; (\S+:\d+)(:\d+)?( @\[.*)?$`)
	// physical matches a register or tuple in assembly, and a local label.
	physical = regexp.MustCompile(`\b([vsa])(?:(\d+)\b|\[(\d+):(\d+)\])|\.L[A-Za-z_]+[\d_]+`)
)

// tidy shortens a machine instruction for reading. Only its results keep their classes.
func tidy(instruction string) string {
	if !strings.Contains(instruction, "INLINEASM") {
		instruction, _, _ = strings.Cut(instruction, ";")
	}
	instruction, _, _ = strings.Cut(instruction, " :: ")
	instruction = strings.TrimSpace(routine.ReplaceAllString(instruction, ""))
	operands := strings.Index(instruction, " = ") + 1
	return instruction[:operands] + registerClass.ReplaceAllString(instruction[operands:], "$1")
}

// machineShape is a tidy instruction without the names and classes of its registers.
func machineShape(instruction string) string {
	instruction = registerClass.ReplaceAllString(instruction, "$1")
	return virtual.ReplaceAllString(encoding.ReplaceAllString(instruction, ""), "%")
}

func opcode(instruction string) string {
	return encoding.ReplaceAllString(opcodeWord.FindString(instruction), "")
}

// sourceLine finds the place in the source that llc's dumps put in a comment.
func sourceLine(instruction string) string {
	m := debugComment.FindStringSubmatch(instruction)
	if m == nil {
		return ""
	}
	return m[1][strings.LastIndexByte(m[1], '/')+1:]
}

// assemblyShape is a line of assembly with only the files and widths of its registers. It
// also returns how many registers of each file the line needs: its highest number, plus one.
func assemblyShape(line string) (shape string, needs [3]int) {
	var out strings.Builder
	done := 0
	for _, m := range physical.FindAllStringSubmatchIndex(line, -1) {
		out.WriteString(line[done:m[0]])
		done = m[1]
		if m[2] < 0 {
			out.WriteString(".L")
			continue
		}
		first, _ := strconv.Atoi(line[max(m[4], m[6]):max(m[5], m[7])])
		last, _ := strconv.Atoi(line[max(m[4], m[8]):max(m[5], m[9])])
		file := strings.IndexByte(registerFiles, line[m[2]])
		needs[file] = max(needs[file], last+1)
		out.WriteString(line[m[2]:m[3]] + "*" + strconv.Itoa(last+1-first))
	}
	return out.String() + line[done:], needs
}

// registerFiles orders the numbers that assemblyShape returns.
const registerFiles = "vas"
