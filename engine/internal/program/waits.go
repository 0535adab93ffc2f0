package program

// This file keeps code on its side of the waits and scheduling barriers that its author wrote.
//
// llc cannot see into inline assembly, so an author who loads there also waits by hand, and
// no operand ties the readers of the load to that wait. In a function whose assembly has
// results, each wait is therefore a boundary. Elsewhere a wait orders memory alone, and
// arithmetic may cross it, since llc adds the waits that its own loads need.

import (
	"slices"
	"strconv"
	"strings"

	"github.com/occubench/occubench/internal/mir"
)

func isAssembly(in *mir.Instr) bool { return strings.HasPrefix(in.Opcode, "INLINEASM") }

// isWait reports whether an instruction may wait for a result, on a counter or by idling.
func isWait(in *mir.Instr) bool {
	if isAssembly(in) && len(in.Operands) > 0 {
		text := strings.ToLower(in.Operands[0].Text)
		return strings.Contains(text, "s_wait") || strings.Contains(text, "_nop")
	}
	return strings.HasPrefix(in.Opcode, "S_WAIT") || in.Opcode == "S_NOP" || strings.HasPrefix(in.Opcode, "V_NOP")
}

// handWritten is what Build has seen of code that llc does not keep in order by itself.
type handWritten struct {
	waits           bool
	assemblyResults bool
	// counted holds the kinds of access that share a counter with one that llc does not follow.
	counted mir.Property
}

func (h *handWritten) note(in *mir.Instr) {
	h.waits = h.waits || isWait(in)
	switch {
	case isAssembly(in):
		h.counted |= mir.VMEM | mir.LDS
		h.assemblyResults = h.assemblyResults || slices.ContainsFunc(in.Operands, func(op mir.Operand) bool { return op.Is(mir.Def) })
	case in.Has(mir.VMEM) && strings.Contains(in.Opcode, "_LDS"):
		h.counted |= mir.VMEM
	}
}

// respectWaits strengthens the effects of the nodes that a hand-written wait bears on.
func (b *builder) respectWaits() {
	if !b.seen.waits || b.seen.counted == 0 {
		return
	}
	b.WaitsByHand = b.seen.assemblyResults
	for _, block := range b.Blocks {
		for _, node := range block.Nodes {
			for in := range node.Parts {
				switch {
				case isWait(in) && b.WaitsByHand:
					node.Effects |= Ordered | Boundary
				case isWait(in), isAssembly(in):
					node.Effects |= Ordered
				case in.Has(b.seen.counted) && !node.Does(Loads|Stores):
					// It is free of other accesses, but a wait such as vmcnt(2) counts it.
					node.Effects |= Ordered
				}
			}
		}
	}
}

// pinAheadOfBarriers marks the nodes that a later scheduling barrier of their block may bar.
// Only a mask that lets all arithmetic cross is looked into.
func (b *Block) pinAheadOfBarriers() {
	const allArithmetic = 1
	arithmetic, accesses := false, false
	for _, node := range slices.Backward(b.Nodes) {
		if arithmetic || accesses && node.Has(mir.VMEM|mir.LDS) {
			node.Effects |= Pinned
		}
		if node.Opcode != "SCHED_BARRIER" {
			continue
		}
		mask := 0
		if len(node.Operands) > 0 {
			mask, _ = strconv.Atoi(node.Operands[0].Text)
		}
		arithmetic, accesses = arithmetic || mask&allArithmetic == 0, true
	}
}
