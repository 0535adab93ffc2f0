// Package machinecode takes figures from one function's final assembly: its instructions
// by kind, and the spills, copies and cycles inside its loops. docs/loops.md defines them.
//
// Loops come from the labels and branches, and not from the compiler's comments, so
// disassembly with symbolic branch targets serves too. Only spills to memory need comments.
//
// The finer rules stand beside their code: what a loop is in loops.go and blocks.go, a spill in
// spills.go and stack.go, a copy in copies.go, and the hottest loop in hottest.go. Package cycles
// has the kinds of instruction and the timing. Padding and data are no instructions, and a spill
// counts as one however many bytes it moves.
package machinecode

import (
	"iter"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/internal/cycles"
	"github.com/occubench/occubench/targets"
)

// Function collects a function's code, line by line.
type Function struct {
	processor string
	clock     *cycles.Clock
	code      []instruction
	labels    []label
	// laneHosts are the VGPRs in whose lanes, the compiler says, it keeps SGPRs.
	laneHosts map[int]bool
	// expanded is set by inline assembly whose instructions only an assembler can tell.
	expanded bool
	// hasVariables is set if the code shows more on the stack than spills.
	hasVariables bool
	loopSpills   LoopSpills
	// spilledVGPRs is the compiler's count, if knowsSpills. See [Function.KnowSpills].
	spilledVGPRs int64
	knowsSpills  bool
	uncommented  bool
	loops        []*loop // once Figures has found them
}

// LoopSpills counts the spills in a function's loops, and the accesses to the stack there that may be spills.
type LoopSpills struct {
	Certain, InDoubt int64
	// HasVariables is set if the code shows more on the stack than spills.
	HasVariables bool

	stores stackStores
}

// LoopSpills is known after [Function.Figures], which leaves that metric unknown if any is in doubt.
func (f *Function) LoopSpills() LoopSpills { return f.loopSpills }

// NewFunction starts a function without code.
func NewFunction(target targets.Target) *Function {
	return &Function{processor: target.Name(), clock: cycles.NewClock(target), laneHosts: map[int]bool{}}
}

// Instructions yields those of the code so far, in order.
func (f *Function) Instructions() iter.Seq[cycles.Instruction] {
	return func(yield func(cycles.Instruction) bool) {
		for i := range f.code {
			if !yield(f.code[i].Instruction) {
				return
			}
		}
	}
}

var metricOfKind = [cycles.Kinds]engine.Metric{
	cycles.VALU:   engine.VALUInstructions,
	cycles.SALU:   engine.SALUInstructions,
	cycles.Matrix: engine.MatrixInstructions,
	cycles.Memory: engine.MemoryInstructions,
	cycles.LDS:    engine.LDSInstructions,
	cycles.Wait:   engine.WaitInstructions,
}

// Figures returns the figures of the code so far. Where inline assembly has macros,
// repetitions or conditions, a count of its lines would be wrong, and only EstCycles is known.
func (f *Function) Figures() engine.Values {
	var values engine.Values
	values.Set(engine.EstCycles, f.clock.Cycles())
	if f.expanded {
		return values
	}

	var byKind [cycles.Kinds]int64
	for i := range f.code {
		byKind[f.code[i].kind]++
	}
	values.Set(engine.Instructions, int64(len(f.code)))
	for kind, count := range byKind {
		values.Set(metricOfKind[kind], count)
	}

	loops := findLoops(f.blocks())
	f.loops = loops
	spills, copies := f.countInside(loops)
	f.loopSpills = spills
	if count, settled := spills.Under(f.spilledVGPRs); settled && (f.knowsSpills || spills.InDoubt == 0) {
		values.Set(engine.LoopSpills, count)
	}
	values.Set(engine.LoopCopies, copies)
	if len(loops) > 0 {
		values.Set(engine.LoopCycles, f.hottestTrip(loops))
	}
	return values
}

// countInside counts each spill and each copy in a loop once, however deep it is.
func (f *Function) countInside(loops []*loop) (spills LoopSpills, copies int64) {
	if len(loops) == 0 {
		return spills, 0
	}
	f.markSpills()
	spills.HasVariables = f.hasVariables
	var doubts []*instruction
	for _, l := range loops {
		if l.parent != nil {
			continue
		}
		for in := range f.instructionsOf(l) {
			if in.spill {
				spills.Certain++
			}
			if in.inDoubt {
				doubts = append(doubts, in)
			}
			copies += copiesIn(in.Instruction)
		}
	}
	spills.InDoubt = int64(len(doubts))
	if len(doubts) > 0 {
		spills.stores = f.weighDoubts(doubts)
	}
	return spills, copies
}
