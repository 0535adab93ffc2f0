package program

// This file keeps code on its side of the waits and scheduling barriers that its author wrote.
//
// llc cannot see into inline assembly, so an author who loads there also waits by hand, and
// no operand ties the readers of the load to that wait. In a function whose assembly may leave a
// result on its way, each wait that may be for it is therefore a boundary. Elsewhere a wait
// orders memory alone, and arithmetic may cross it, since llc adds the waits that its own loads need.
//
// llc schedules once more after allocation, and knows nothing of this. So such a wait goes out
// between two SCHED_BARRIERs: the first keeps the loads ahead of it, the second the readers behind.

import (
	"slices"
	"strconv"
	"strings"

	"github.com/occubench/occubench/internal/mir"
)

func isAssembly(in *mir.Instr) bool { return strings.HasPrefix(in.Opcode, "INLINEASM") }

// curedBy returns the kinds of lateness that an instruction may be there to sit out.
func curedBy(in *mir.Instr) (cured lateness) {
	var counts, idles bool
	if isAssembly(in) && len(in.Operands) > 0 {
		text := strings.ToLower(in.Operands[0].Text)
		counts = strings.Contains(text, "s_wait")
		idles = strings.Contains(text, "_nop") || strings.Contains(text, "depctr") || strings.Contains(text, "s_wait_alu")
	} else {
		counts = strings.HasPrefix(in.Opcode, "S_WAIT")
		idles = in.Opcode == "S_NOP" || strings.HasPrefix(in.Opcode, "V_NOP") || strings.HasPrefix(in.Opcode, "S_WAITCNT_DEPCTR")
	}
	if counts {
		cured |= fromMemory
	}
	if idles {
		cured |= byHazard
	}
	return cured
}

// handWritten is what Build has seen of code that llc does not keep in order by itself.
type handWritten struct {
	cured lateness // by the waits
	late  lateness // of the results of assembly
	// counted holds the kinds of access that share a counter with one that llc does not follow.
	counted mir.Property
}

func (h *handWritten) note(in *mir.Instr) {
	h.cured |= curedBy(in)
	switch {
	case isAssembly(in):
		h.counted |= mir.VMEM | mir.LDS
		if slices.ContainsFunc(in.Operands, func(op mir.Operand) bool { return op.Is(mir.Def) }) {
			h.late |= readStatement(in).late
		}
	case in.Has(mir.VMEM) && strings.Contains(in.Opcode, "_LDS"):
		h.counted |= mir.VMEM
	}
}

// barriersLacking returns the sides of a wait on which its author has put no barrier.
func (b *Block) barriersLacking(wait int) (sides Effect) {
	isBarrier := func(i int) bool {
		if i < 0 || i >= len(b.Nodes) {
			return false
		}
		node := b.Nodes[i]
		return node.Opcode == "SCHED_BARRIER" && len(node.Operands) > 0 && node.Operands[0].Text == "0"
	}
	if !isBarrier(wait - 1) {
		sides |= needsBarrierAhead
	}
	if !isBarrier(wait+1) && !b.Nodes[wait].Has(mir.Terminator) {
		sides |= needsBarrierBehind
	}
	return sides
}

// HoldWaits puts barriers around the waits on which results of assembly depend. It comes after
// the last pass, since it leaves every analysis out of date.
func (f *Func) HoldWaits() {
	if !f.WaitsByHand {
		return
	}
	barrier := func() *Node {
		return f.NewNode(&mir.Instr{Opcode: "SCHED_BARRIER", Operands: []mir.Operand{{Kind: mir.Immediate, Text: "0"}}}, 0)
	}
	for _, block := range f.Blocks {
		var nodes []*Node
		held := false // the last of the nodes is a new barrier
		for _, node := range block.Nodes {
			if node.Does(needsBarrierAhead) && !held {
				nodes = append(nodes, barrier())
			}
			nodes, held = append(nodes, node), node.Does(needsBarrierBehind)
			if held {
				nodes = append(nodes, barrier())
			}
		}
		block.Nodes = nodes
	}
}

// respectWaits strengthens the effects of the nodes that a hand-written wait bears on.
func (b *builder) respectWaits() {
	if b.seen.cured == 0 || b.seen.counted == 0 {
		return
	}
	b.WaitsByHand = b.seen.late&b.seen.cured != 0
	var busy map[*Node]bool
	if b.seen.late&fromMemory != 0 {
		busy = b.findBusyWaits()
	}
	for _, block := range b.Blocks {
		for i, node := range block.Nodes {
			for in := range node.Parts {
				switch {
				case curedBy(in)&b.seen.late&byHazard != 0, curedBy(in)&fromMemory != 0 && busy[node]:
					node.Effects |= Ordered | Boundary | block.barriersLacking(i)
				case curedBy(in) != 0, isAssembly(in):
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
