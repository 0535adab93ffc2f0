// Package stage is how an engine shows its code at points along its pipeline.
package stage

import (
	"context"
	"fmt"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/mir"
)

// Stage is a point in the pipeline. A register has the same name at Unsunk and Sunk,
// and at Unscheduled and Scheduled.
type Stage int

const (
	Source      Stage = iota // the input as text, for the target
	Debugified               // IR with debug information added, which it must lack
	Unsunk                   // MIR in SSA form, before sinking
	Sunk                     // and after
	Unscheduled              // MIR as the scheduler receives it
	Scheduled                // and as it leaves it, remats included
	Spilled                  // MIR whose spills are still pseudo-instructions
	Final                    // the last that the engine itself produces
)

// Output is the code at a stage.
type Output struct {
	Text string
	// Assembly has each function by name if Text is assembly, and is nil otherwise.
	Assembly map[string]Code
	// DroppedDebug is set if the engine threw the input's debug information away.
	DroppedDebug bool
	// Pass is the name of what led to this stage from the one before.
	Pass string
	// Input and Commands make Text by hand. Each command takes "IN -o OUT" after its
	// words, and reads what the one before it wrote.
	Input    engine.Input
	Commands [][]string
}

// Code is a function in assembly.
type Code struct {
	Hash   string
	Values engine.Values
}

// Dump is a function after one pass.
type Dump struct {
	Pass string // as on a command line
	Role string // whose pass it is, where that is not plain
	Text string
	// Command prints it on standard error, given the input. It is nil if there is none.
	Command []string
}

// View is a choice of passes, and of what to show after them.
type View int

const (
	MachineCode View = iota // from instruction selection on
	IRCode                  // before that
	SlotIndexes             // only those, of the passes that lead up to register allocation
)

// Compiler is an engine that can show its stages. What is wrong with a file, or cannot
// be done with it, is an *input.Problem.
type Compiler interface {
	// Compile returns Input and Commands even with a problem, if that came from running them.
	Compile(ctx context.Context, in engine.Input, opts engine.Options, to Stage) (Output, error)
	// Trace returns a function after each pass of a view, up to a stage, whether the pass
	// changed it or not.
	Trace(ctx context.Context, in engine.Input, opts engine.Options, to Stage, function string, view View) ([]Dump, error)
}

// Body returns a function's instructions under their block labels, as a dump has them.
func Body(f *mir.Function) string {
	var text []byte
	for _, block := range f.Blocks {
		text = fmt.Appendf(text, "bb.%d:\n", block.Number)
		for _, head := range block.Instrs {
			for _, in := range append([]*mir.Instr{head}, head.Bundled()...) {
				text = append(in.Append(text), '\n')
			}
		}
	}
	return string(text)
}
