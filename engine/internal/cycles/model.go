package cycles

// This file applies the machine model of final code to MIR, whose opcodes are named alike.

import (
	"strings"

	"github.com/occubench/occubench/engine/internal/program"
	"github.com/occubench/occubench/internal/mir"
	"github.com/occubench/occubench/targets"
)

// Model times the instructions of MIR on one processor. It is not for concurrent use.
type Model struct {
	machine machine
	timings map[string]*Timing // by opcode
	writer  loopWriter         // kept for its memory
}

// NewModel returns the model of a processor.
func NewModel(target targets.Target) *Model {
	return &Model{machine: machineOf(target.Name()), timings: map[string]*Timing{}}
}

// Timing is how an opcode uses the pipeline.
type Timing struct {
	Kind    Kind
	Latency int32
	// Passes is how long it holds the matrix unit. It is 0 for most, and where matrix
	// instructions issue like other arithmetic.
	Passes int32

	operation operation // without its registers
}

// Of returns a node's timing. A bundle has that of a scalar instruction.
func (m *Model) Of(node *program.Node) *Timing {
	if node.Opcode == "COPY" && len(node.Refs) > 0 && node.Refs[len(node.Refs)-1].Bank != mir.SGPR {
		return m.timing("V_MOV_B32")
	}
	return m.timing(node.Opcode)
}

func (m *Model) timing(opcode string) *Timing {
	if t := m.timings[opcode]; t != nil {
		return t
	}
	name := strings.ToLower(opcode)
	isVectorSpill := hasAnyPrefix(name, "si_spill_v", "si_spill_a")
	switch {
	case strings.HasPrefix(name, "av_"):
		name = name[1:]
	case isVectorSpill && strings.HasSuffix(name, "_save"):
		name = "scratch_store_b128"
	case isVectorSpill:
		name = "scratch_load_b128"
	}
	d := decoder{machine: &m.machine}
	op := d.decode(Instruction{Opcode: strings.Replace(name, "xf32", "_xf32", 1)})
	op.reads, op.writes = nil, nil
	t := &Timing{Kind: KindOf(name), Latency: op.latency, Passes: op.matrixPasses, operation: op}
	m.timings[opcode] = t
	return t
}

// WaitStates is how many issue slots must lie between two instructions if the second uses the
// first one's result. The hardware does not check that, so llc fills any that are empty with s_nop.
// It is the rule for the common cases, and within a slot of LLVM's for each processor.
func (m *Model) WaitStates(writer, user *Timing) int32 {
	const drain, operandSetup = 3, 2
	switch {
	case m.machine.generation != 9:
		return 0
	case writer.Kind == Matrix && user.Kind != Matrix:
		return writer.Passes + drain
	case writer.Kind == VALU && user.Kind == Matrix:
		return operandSetup
	}
	return 0
}

// SourceDelay is how much earlier than other instructions one needs its first source.
func (m *Model) SourceDelay(user *Timing) int32 {
	if user.Kind == Matrix && m.machine.generation == 9 {
		return mfmaSetup
	}
	return 0
}
