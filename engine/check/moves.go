package check

import (
	"strings"

	"github.com/occubench/occubench/engine/internal/program"
	"github.com/occubench/occubench/internal/mir"
)

// region names a run of instructions between boundaries. Boundaries never move, so a
// region has the same name before and after a pass.
type region struct{ block, number int }

// endsRegion is true only of what every engine takes for a boundary. Hints, hand-written waits
// and unknown opcodes may be one to the native passes, but llc schedules across them.
func endsRegion(n *program.Node) bool {
	if n.Opcode == "SCHED_BARRIER" {
		return len(n.Operands) > 0 && n.Operands[0].Text == "0"
	}
	for in := range n.Parts {
		if in.Has(mir.Terminator|mir.Call) || mir.AlwaysEndsRegion(in.Opcode) {
			return true
		}
	}
	return n.Does(program.WritesExec)
}

func regionsOf(f *program.Func) map[*program.Node]region {
	regions := map[*program.Node]region{}
	for _, block := range f.Blocks {
		current := region{block: block.Number}
		for _, node := range block.Nodes {
			regions[node] = current
			if endsRegion(node) {
				current.number++
			}
		}
	}
	return regions
}

// move is a definition that a pass moved or copied to another region.
type move struct {
	from, to program.Place // in the function before, and in the one after
	origin   region
}

// result returns the first virtual register that a node writes.
func result(n *program.Node) (ref program.Ref, found bool) {
	for _, ref := range n.Refs {
		if ref.Write {
			return ref, true
		}
	}
	return ref, false
}

func findMoves(before, after *program.Func) (moves []move) {
	nameOf := func(n *program.Node, ref program.Ref) string {
		return strings.Join([]string{n.Opcode, ref.Operand.Name(), ref.Operand.SubReg()}, " ")
	}
	type placed struct {
		name string
		region
	}
	oldRegions, newRegions := regionsOf(before), regionsOf(after)
	origins, stayed, known := map[string]program.Place{}, map[placed]bool{}, map[string]bool{}
	for _, block := range before.Blocks {
		for i, node := range block.Nodes {
			if ref, defines := result(node); defines {
				known[ref.Operand.Name()] = true
				for _, name := range []string{nameOf(node, ref), identity(node.Instr, false)} {
					origins[name], stayed[placed{name, oldRegions[node]}] = program.Place{Block: block, Index: i}, true
				}
			}
		}
	}
	for _, block := range after.Blocks {
		for i, node := range block.Nodes {
			ref, defines := result(node)
			if !defines || node.IsPHI() {
				continue
			}
			name := nameOf(node, ref)
			if !known[ref.Operand.Name()] {
				name = identity(node.Instr, false) // a copy in a register of its own
			}
			if from, found := origins[name]; found && !stayed[placed{name, newRegions[node]}] {
				moves = append(moves, move{from, program.Place{Block: block, Index: i}, oldRegions[from.Node()]})
			}
		}
	}
	return moves
}
