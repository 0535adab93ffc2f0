package reduce

import (
	"regexp"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/ir"
	"github.com/occubench/occubench/internal/mir"
)

// notAnInstruction matches the other lines of a body: blank ones, braces, comments, labels, the cases
// of a switch, and debug information, which is no work for a compiler.
var notAnInstruction = regexp.MustCompile(`^\s*($|[;{}\]]|#dbg_|([-\w$.]+|"[^"]*"):|i\d+ -?\w+, label |(tail )?call void @llvm\.dbg\.)`)

// instructionsIn counts those of all functions. IR has one on each line, as LLVM prints it.
func instructionsIn(in engine.Input) (n int) {
	if in.Format == engine.MIR {
		return machineInstructionsIn(string(in.Content))
	}
	for _, f := range ir.Scan(string(in.Content)).Functions {
		for line := range strings.Lines(f.Body) {
			if !notAnInstruction.MatchString(line) {
				n++
			}
		}
	}
	return n
}

// machineInstructionsIn takes MIR that an engine has measured, and so can be parsed.
func machineInstructionsIn(text string) (n int) {
	file, err := mir.Parse("", text)
	if err != nil {
		return 0
	}
	for _, f := range file.Functions {
		for _, block := range f.Blocks {
			for _, in := range block.Instrs {
				if !strings.HasPrefix(in.Opcode, "DBG_") {
					n++
				}
			}
		}
	}
	return n
}
