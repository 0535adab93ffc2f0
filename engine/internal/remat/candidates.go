package remat

import (
	"slices"

	"github.com/occubench/occubench/engine/internal/live"
	"github.com/occubench/occubench/engine/internal/pass"
	"github.com/occubench/occubench/engine/internal/program"
	"github.com/occubench/occubench/internal/mir"
)

// candidate is a definition that can move to its user without changing its value or
// keeping anything else live for longer.
type candidate struct {
	node     *program.Node
	def, use program.Place
	reg      program.Reg
	file     live.File
	width    int32
}

// findCandidates lists them in the order of the text, those that stay out of deeper
// loops first.
func findCandidates(f *pass.Function) (list []*candidate) {
	mentions := f.Mentions()
	byUser := map[*program.Node][]*candidate{}
	for _, block := range f.Blocks {
		for i := range block.Nodes {
			if m := examine(f, program.Place{Block: block, Index: i}, mentions); m != nil {
				list, byUser[m.use.Node()] = append(list, m), append(byUser[m.use.Node()], m)
			}
		}
	}
	if len(list) == 0 {
		return nil
	}

	lengthens := map[*candidate]bool{}
	tracker := live.NewTracker(f.Func)
	for place := range f.Live().Walk(tracker) {
		for _, m := range byUser[place.Node()] {
			lengthens[m] = slices.ContainsFunc(m.node.Refs, func(r program.Ref) bool {
				return !r.Write && r.Live&^tracker.Lanes(r.Reg) != 0
			})
		}
	}
	list = slices.DeleteFunc(list, func(m *candidate) bool { return lengthens[m] })
	deeper := func(m *candidate) int { return max(0, f.Flow().Depth(m.use.Block)-f.Flow().Depth(m.def.Block)) }
	slices.SortStableFunc(list, func(a, b *candidate) int { return deeper(a) - deeper(b) })
	return list
}

func examine(f *pass.Function, def program.Place, mentions []program.Mentions) *candidate {
	node := def.Node()
	if !node.Has(mir.Rematerializable) || node.Does(program.WritesPhysical) || !hasOnlyOwnImplicits(node) {
		return nil
	}
	reg, pure := f.Result(node)
	if !pure || len(mentions[reg].Writes) != 1 || len(mentions[reg].Reads) != 1 {
		return nil
	}
	use, graph := mentions[reg].Reads[0], f.Flow()
	if !graph.Precedes(def, use) || sameRegion(def, use) {
		return nil
	}
	if first, last := use.Block.OpenRange(); use.Index < first || use.Index > last {
		return nil
	}
	if f.IsVector(reg) && (use.Node().Does(program.CrossLane) || graph.CrossesTemporalDivergence(f.Func, node, def.Block, use.Block, mentions)) {
		return nil
	}
	// If each write of an input comes before the definition on every path, and the
	// definition before its user, no path from the one to the other can pass a write.
	for _, ref := range node.Refs[:len(node.Refs)-1] {
		if slices.ContainsFunc(mentions[ref.Reg].Writes, func(write program.Place) bool { return !graph.Precedes(write, def) }) {
			return nil
		}
	}
	return &candidate{node, def, use, reg, live.FileOf(f.Regs[reg]), live.Width(node.Refs[len(node.Refs)-1].Lanes)}
}

// hasOnlyOwnImplicits is false where an added implicit operand gives the instruction a
// meaning that its opcode does not have.
func hasOnlyOwnImplicits(node *program.Node) bool {
	count := 0
	for i := range node.Operands {
		if node.Operands[i].Is(mir.Implicit) {
			count++
		}
	}
	return count == int(node.Facts.Implicit)
}

func sameRegion(def, use program.Place) bool {
	return def.Block == use.Block &&
		!slices.ContainsFunc(def.Block.Nodes[def.Index:use.Index], func(n *program.Node) bool { return n.Does(program.Boundary) })
}
