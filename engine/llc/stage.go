package llc

import (
	"strings"

	"github.com/occubench/occubench/engine/internal/input"
)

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
					return input.Failure("line %d: %s belongs to an earlier stage than the scheduler, so the file cannot be finished; try --depth sched", in.Line, in.Opcode)
				}
			}
		}
	}
	return nil
}
