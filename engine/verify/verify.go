// Package verify proves that one MIR file computes what another does, when the
// second came from the first by scheduling, rematerializing, sinking and spilling.
// It is told nothing of what was done, and shares no analysis with the passes.
//
// # Reasoning
//
// Both sides must have the same blocks and the same boundaries, so that their
// regions correspond. Each side is then put in SSA form, a location at a time: a
// lane of a virtual register, a physical register, or a word of a new spill slot.
// Names no longer matter after that, only which value each operand reads.
//
// Every instruction of the second file is paired with its origin in the first, and
// each of its operands must read the same value as the origin's. Two values are the
// same if paired instructions wrote them, or if they merge the same values along
// every edge. A spill or reload stands for the value that it copies. Pairing is
// only a guess that these checks confirm, so a wrong guess cannot prove anything.
//
// That settles scalar values, and all that stays in its region. A vector
// instruction in a new place also has a new EXEC, so the lanes that its readers need
// must be shown to be active there, by following the arithmetic on masks. Last,
// accesses to memory and side effects that may conflict must keep their order, and
// nothing may cross a hand-written wait or a scheduling barrier that concerns it.
//
// # Limits
//
// The first file is taken to be correct: memory operands tell the truth, a lane
// reads only what a definition gave that lane, and an undefined value may become
// any other. Opcodes are opaque, so equal results of different instructions are
// never proved, nor is anything that needs alias analysis of the IR. Whether the
// result is well-formed for a processor is left to llc. Debug instructions and
// locations are not looked at, nor are register hints, since none of them can change
// what the code computes.
//
// Threads are taken to communicate through memory only with a fence, a barrier, or a
// volatile or atomic access. So, as in LLVM, a store to p may pass a load from p + 4,
// although that is the next thread's p. llc is taken to have its own waits and no-ops
// yet to insert, so a proof of MIR from after si-insert-waitcnts does not cover them.
//
// An unknown opcode counts as a boundary that may write EXEC and MODE, and read across
// lanes. Some correct code cannot be proved: any other rewriting, such as coalescing,
// hoisting or deleting dead code, and a vector value that is reloaded or rematerialized
// inside a divergent loop and read after it.
//
// Work is close to linear in the size of the code, plus one step for each pair of
// accesses that changed order and are not both loads.
package verify

import (
	"fmt"
	"slices"
	"strings"

	"github.com/occubench/occubench/internal/mir"
	"github.com/occubench/occubench/targets"
)

// Source is the text of a MIR file. Name is for errors.
type Source struct{ Name, Text string }

// Result is the verdict on one function. Fault is nil if it is proved.
type Result struct {
	Function string
	Fault    *Fault
}

// Fault is the first thing in a function that could not be proved.
type Fault struct {
	Line        int    // in the second file, unless InBefore
	InBefore    bool   // the fault is something that was lost
	Instruction string // empty if the fault is in a header or a label
	Cause       string
}

// Files proves, from the two texts alone, that after computes what before does.
// There is a result for each function of either side; a change to the embedded IR
// is a fault of them all. The error is for texts that cannot be read.
func Files(before, after Source, target targets.Target) ([]Result, error) {
	original, err := mir.Parse(before.Name, before.Text)
	if err != nil {
		return nil, err
	}
	changed, err := mir.Parse(after.Name, after.Text)
	if err != nil {
		return nil, err
	}
	moduleFault := compareModules(original.Preamble, changed.Preamble)

	// Functions without a name correspond by their order.
	unmatched := map[string][]*mir.Function{}
	for _, f := range changed.Functions {
		unmatched[f.Name] = append(unmatched[f.Name], f)
	}
	var results []Result
	for _, f := range original.Functions {
		fault := &Fault{Line: f.Line, InBefore: true, Cause: "the function is lost"}
		if same := unmatched[f.Name]; len(same) > 0 {
			unmatched[f.Name], fault = same[1:], moduleFault
			if fault == nil {
				fault = prove(original, f, same[0], target)
			}
		}
		results = append(results, Result{f.Name, fault})
	}
	for _, f := range changed.Functions {
		if same := unmatched[f.Name]; len(same) > 0 && same[0] == f {
			unmatched[f.Name] = same[1:]
			results = append(results, Result{f.Name, &Fault{Line: f.Line, Cause: "the function is not in the original"}})
		}
	}
	if len(results) == 0 && moduleFault != nil {
		results = append(results, Result{Fault: moduleFault})
	}
	return results, nil
}

// Edit proves that after, which was made by editing a clone of a function of the file,
// computes what that does. It saves printing and reading after, and so takes the printer
// on trust; the lines that a fault names are those of before.
func Edit(file *mir.File, before, after *mir.Function, target targets.Target) *Fault {
	if fault := checkNames(before, after); fault != nil {
		return fault
	}
	return prove(file, before, after, target)
}

// movesToAGPRs reports whether a register differs only in going from VGPRs to AGPRs.
func movesToAGPRs(before, after mir.VirtualReg) bool {
	return before.Name == after.Name && isAGPRFormOf(after.Facts, before.Facts)
}

// checkNames requires that the text of an edited function would be read as it was meant.
func checkNames(before, after *mir.Function) *Fault {
	added := map[string]bool{}
	lowest := "" // of their names, in the order of numbers; it saves looking most others up
	for r, reg := range slices.Backward(after.Regs) {
		below := len(reg.Name) < len(lowest) || len(reg.Name) == len(lowest) && reg.Name < lowest
		if !below && added[reg.Name] || r < len(before.Regs) && reg != before.Regs[r] && !movesToAGPRs(before.Regs[r], reg) {
			return &Fault{Line: after.Line, Cause: fmt.Sprintf("the register %%%s is declared anew", reg.Name)}
		}
		if r >= len(before.Regs) {
			added[reg.Name] = true
			if below || len(added) == 1 {
				lowest = reg.Name
			}
		}
	}
	for _, block := range after.Blocks {
		for _, bundle := range block.Instrs {
			for in := range members(bundle) {
				for i := range in.Operands {
					if op := &in.Operands[i]; op.Kind == mir.Virtual && !spells(op, after.Regs[op.Reg].Name) {
						return &Fault{Line: int(in.Line), Instruction: in.String(), Cause: op.Name() + " stands for another register"}
					}
				}
			}
		}
	}
	return nil
}

func spells(op *mir.Operand, name string) bool {
	if rest, ok := strings.CutPrefix(op.Text[1:], name); ok && (rest == "" || rest[0] == ':' || rest[0] == '.') {
		return true
	}
	return strings.TrimLeft(op.Name()[1:], "0") == strings.TrimLeft(name, "0")
}

// proof is the state of the comparison of one function.
type proof struct {
	graph         *graph
	before, after *code
	masks         *masks // of after

	unchecked []*node // paired, but with operands still to compare
	assumed   map[claim]bool
	spills    bool
	// mayLackLanes marks the merges of after that vector code in a new place may reach.
	mayLackLanes []bool
	fault        *Fault

	reviewing bool // every fault is wanted, with its kind
	findings  []Finding
	pointers  pointers
}

func prove(file *mir.File, before, after *mir.Function, target targets.Target) *Fault {
	frame, fault := compareHeaders(before, after)
	if fault != nil {
		return fault
	}
	if fault := compareBlocks(before, after); fault != nil {
		return fault
	}
	p := proof{pointers: pointers{function: file.IR.Function(before.Name)}}
	p.run(file, before, after, frame, target)
	return p.fault
}

// run compares two functions that have the same blocks.
func (p *proof) run(file *mir.File, before, after *mir.Function, frame frame, target targets.Target) {
	after = WithoutAddedBarriers(before, after)
	p.graph, p.assumed = newGraph(before), map[claim]bool{}
	for grain := 1; ; grain = 2 {
		p.before = decode(before, nil, nil, grain)
		p.after = decode(after, p.before, frame.slots, grain)
		if grain == 2 || !p.before.hasHalves && !p.after.hasHalves {
			break
		}
	}
	p.unchecked = make([]*node, 0, len(p.after.nodes))
	p.pairBoundaries()
	if p.fault != nil {
		return
	}
	p.checkSpillCode(frame, target)
	if p.fault != nil {
		return
	}
	p.before.numberValues(p.graph)
	p.after.numberValues(p.graph)
	p.masks = &masks{code: p.after, graph: p.graph, known: map[[2]valueID]bool{}}

	p.pairAndCheckReads()
	p.checkMemoryOrder()
	p.checkWaits()
	p.checkSchedulingBarriers()
	p.checkPhysicalResults()
	p.checkPartialDefinitions()
	p.checkKills()
	p.checkBranchMasks()
	definition := file.IR.Function(before.Name)
	p.checkWholeWaveValues(definition != nil && definition.CallingConv == "amdgpu_ps")
}

// reject records a fault of an instruction of after, if it is the first in the text.
func (p *proof) reject(n *node, format string, args ...any) { p.rejectAs(Unproved, n, format, args...) }

// rejectAs is reject for a fault of which a review can say more than that it is unproved.
func (p *proof) rejectAs(kind Kind, n *node, format string, args ...any) {
	first := p.fault == nil || p.fault.InBefore || n.line() < p.fault.Line
	if p.reviewing && kind == harmless || !p.reviewing && !first {
		return
	}
	p.fault = &Fault{Line: n.line(), Instruction: n.in.String(), Cause: fmt.Sprintf(format, args...)}
	if p.reviewing {
		p.findings = append(p.findings, Finding{*p.fault, kind})
	}
}

// lose records that an instruction of before is missing, if nothing else is wrong.
func (p *proof) lose(n *node) {
	if p.fault != nil && !p.reviewing {
		return
	}
	p.fault = &Fault{Line: n.line(), InBefore: true, Instruction: n.in.String(), Cause: "the instruction is lost"}
	if p.reviewing {
		p.findings = append(p.findings, Finding{*p.fault, gradeUnpaired(n)})
	}
}
