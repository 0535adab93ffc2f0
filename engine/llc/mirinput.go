package llc

import (
	"errors"
	"strings"

	"github.com/occubench/occubench/internal/mir"
)

// readMIR parses MIR input, and refuses a file that llc would read only in part.
func (j *job) readMIR(text string) (err error) {
	j.machine, err = mir.Parse("", text)
	if syntax, ok := errors.AsType[*mir.Error](err); ok {
		return failure("line %d, column %d: %s", syntax.Line, syntax.Column, shorten(syntax.Cause))
	}
	j.module = j.machine.IR
	if len(j.machine.Functions) == 0 {
		return failure("the file defines no machine function")
	}
	writtenByLLC := strings.Contains(j.machine.Preamble, "\n  ; ModuleID = ")
	if writtenByLLC && !strings.Contains(text[max(0, len(text)-200):], "\n...") && j.looksUnfinished() {
		return failure("line %d: the file is cut short: it ends inside a function", strings.Count(strings.TrimRight(text, "\n"), "\n")+1)
	}
	major, stamped := loweredBy(text)
	j.foreign = stamped && major != j.major || !stamped && writtenByLLC
	return nil
}

// looksUnfinished tells a truncated file from one whose closing "..." was edited away.
func (j *job) looksUnfinished() bool {
	functions := j.machine.Functions
	blocks := functions[len(functions)-1].Blocks
	if len(functions) < len(j.module.Functions) || len(blocks) == 0 {
		return true
	}
	instrs := blocks[len(blocks)-1].Instrs
	if len(instrs) == 0 {
		return true
	}
	last := instrs[len(instrs)-1].Opcode
	return !strings.Contains(last, "ENDPGM") && !strings.Contains(last, "RETURN") && !strings.Contains(last, "BRANCH")
}

// checkStage refuses MIR from earlier in the pipeline than the scheduler. A release
// build of llc would allocate registers for it without a word, and get them wrong.
func (j *job) checkStage() error {
	if j.machine == nil {
		return nil
	}
	for _, f := range j.machine.Functions {
		for _, block := range f.Blocks {
			for _, in := range block.Instrs {
				if in.Opcode == "PHI" || in.Opcode == "REG_SEQUENCE" || strings.HasPrefix(in.Opcode, "G_") {
					return failure("line %d: %s belongs to an earlier stage than the scheduler, so the file cannot be finished; try --depth sched", in.Line, in.Opcode)
				}
			}
		}
	}
	return nil
}
