package verify

import (
	"slices"

	"github.com/occubench/occubench/internal/mir"
)

// WithoutAddedBarriers returns after, less each SCHED_BARRIER 0 that it has gained next to a wait.
// Those keep llc's later passes from moving code across the wait. A barrier computes nothing, so
// leaving out the wrong one can fail a proof, but cannot pass one. Neither function is changed.
func WithoutAddedBarriers(before, after *mir.Function) *mir.Function {
	if len(before.Blocks) != len(after.Blocks) {
		return after
	}
	result := after
	for b, block := range after.Blocks {
		added := addedBarriers(before.Blocks[b].Instrs, block.Instrs)
		if len(added) == 0 {
			continue
		}
		if result == after {
			function := *after
			function.Blocks = slices.Clone(after.Blocks)
			result = &function
		}
		stripped := *block
		stripped.Instrs = slices.DeleteFunc(slices.Clone(block.Instrs), func(in *mir.Instr) bool { return added[in] })
		result.Blocks[b] = &stripped
	}
	return result
}

func addedBarriers(before, after []*mir.Instr) map[*mir.Instr]bool {
	if !slices.ContainsFunc(after, isFullBarrier) {
		return nil
	}
	old, now := stretchesOf(before), stretchesOf(after)
	if len(old) != len(now) {
		return nil
	}
	added := map[*mir.Instr]bool{}
	for i, is := range now {
		was := old[i]
		gained := is.barriers - was.barriers
		if gained > 0 && i > 0 && isFullBarrier(is.first) && !isFullBarrier(was.first) {
			added[is.first] = true
			gained--
		}
		if gained > 0 && i < len(now)-1 && isFullBarrier(is.last) && !isFullBarrier(was.last) {
			added[is.last] = true
		}
	}
	return added
}

// stretch is the code between two waits, or between a wait and an end of its block.
type stretch struct {
	first, last *mir.Instr // nil if it is empty
	barriers    int
}

func stretchesOf(block []*mir.Instr) []stretch {
	list := []stretch{{}}
	for _, in := range block {
		if in.IsDebug() {
			continue
		}
		if waitsFor(in) != 0 {
			list = append(list, stretch{})
			continue
		}
		s := &list[len(list)-1]
		if s.first == nil {
			s.first = in
		}
		s.last = in
		if isFullBarrier(in) {
			s.barriers++
		}
	}
	return list
}

func isFullBarrier(in *mir.Instr) bool {
	if in == nil || in.Opcode != "SCHED_BARRIER" || len(in.Bundled()) > 0 || slices.ContainsFunc(in.Operands, func(op mir.Operand) bool { return isRegister(&op) }) {
		return false
	}
	mask, known := immediate(in, 0)
	return known && mask == 0
}
