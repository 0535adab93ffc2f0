package program

// This file tells from the text of inline assembly whether its results are there when it ends.
// It reads from the last line up, so each load is judged by the waits that follow it. Any line
// that it does not know makes the results late.

import (
	"slices"
	"strings"

	"github.com/occubench/occubench/internal/mir"
)

// lateness is a set of the reasons for which a result may not be ready.
type lateness uint8

const (
	fromMemory lateness = 1 << iota // a wait on a counter cures it
	byHazard                        // idle cycles do
)

// queue is a set of the queues in which loads are counted.
type queue uint8

const (
	vectorQueue queue = 1 << iota
	ldsQueue
	scalarQueue
	unknownQueue // no wait is known to empty it
)

// statement is what a piece of inline assembly does, taken as a whole.
type statement struct {
	late           lateness // of its results
	fills, empties queue
}

// readStatement returns the zero value for an instruction that is not assembly.
func readStatement(in *mir.Instr) (s statement) {
	if !isAssembly(in) || len(in.Operands) == 0 {
		return s
	}
	unknown := statement{late: fromMemory | byHazard, fills: unknownQueue}
	text := strings.ToLower(strings.Trim(in.Operands[0].Text, `&"`))
	text = strings.ReplaceAll(strings.ReplaceAll(text, `\09`, " "), "//", ";")
	if strings.Contains(text, `\0d`) {
		return unknown
	}
	for _, line := range slices.Backward(strings.Split(text, `\0a`)) {
		code, _, _ := strings.Cut(line, ";")
		words := strings.Fields(code)
		if len(words) == 0 {
			continue
		}
		opcode, operands := words[0], words[1:]
		switch needed := queuesOf(opcode, operands); {
		case strings.ContainsAny(code, `#\*`), strings.Contains(code, "lds"), strings.ContainsAny(opcode, ":$.,="):
			return unknown
		case strings.HasPrefix(opcode, "s_wait"):
			s.empties |= emptiedBy(opcode, operands)
		case opcode == "s_nop", opcode == "v_nop":
		case len(operands) == 0:
			return unknown
		case needed&^s.empties != 0:
			s.late, s.fills = fromMemory|byHazard, s.fills|needed&^s.empties
		case needed != 0:
		case startsWithAny(opcode, "v_", "s_mov_", "s_add_", "s_addc_", "s_sub_", "s_mul_", "s_and_", "s_or_", "s_xor_", "s_lshl_", "s_lshr_"):
			s.late |= byHazard
		default:
			return unknown
		}
	}
	return s
}

// findBusyWaits returns the waits at which a load of assembly may be in flight, on some path.
func (f *Func) findBusyWaits() map[*Node]bool {
	busy, atEnd := map[*Node]bool{}, make([]queue, len(f.Blocks))
	for changed := true; changed; {
		changed = false
		for _, block := range f.Blocks {
			var filled queue
			for _, pred := range block.Preds {
				filled |= atEnd[pred.Index]
			}
			for _, node := range block.Nodes {
				for in := range node.Parts {
					if filled != 0 && curedBy(in) != 0 {
						busy[node] = true
					}
					s := readStatement(in)
					filled = filled&^s.empties | s.fills
				}
			}
			changed = changed || filled != atEnd[block.Index]
			atEnd[block.Index] = filled
		}
	}
	return busy
}

// queuesOf returns the queues through which a load's result comes, and none for other instructions.
func queuesOf(opcode string, operands []string) queue {
	returnsOldValue := func(word string) bool { return word == "glc" || word == "sc0" || word == "th:th_atomic_return" }
	switch {
	case startsWithAny(opcode, "global_load_", "buffer_load_", "tbuffer_load_", "scratch_load_"),
		startsWithAny(opcode, "global_atomic_", "buffer_atomic_") && slices.ContainsFunc(operands, returnsOldValue):
		return vectorQueue
	case startsWithAny(opcode, "flat_load_"):
		return vectorQueue | ldsQueue
	case startsWithAny(opcode, "ds_read", "ds_load", "ds_permute", "ds_bpermute", "ds_swizzle"):
		return ldsQueue
	case startsWithAny(opcode, "s_load_", "s_buffer_load_"), opcode == "s_memtime", opcode == "s_memrealtime":
		return scalarQueue
	}
	return 0
}

// emptiedBy returns the queues in which a wait leaves nothing.
func emptiedBy(opcode string, operands []string) (emptied queue) {
	counts := strings.Join(operands, " ")
	if opcode == "s_waitcnt" {
		for _, count := range strings.FieldsFunc(counts, func(r rune) bool { return strings.ContainsRune(" ,&", r) }) {
			if counts == "0" || count == "vmcnt(0)" {
				emptied |= vectorQueue
			}
			if counts == "0" || count == "lgkmcnt(0)" {
				emptied |= ldsQueue | scalarQueue
			}
		}
		return emptied
	}
	if counts != "0" && counts != "0x0" {
		return 0
	}
	return queuesOfWait[opcode]
}

// queuesOfWait holds the waits of gfx12, which has an opcode for each counter.
var queuesOfWait = map[string]queue{
	"s_wait_loadcnt":       vectorQueue,
	"s_wait_dscnt":         ldsQueue,
	"s_wait_loadcnt_dscnt": vectorQueue | ldsQueue,
	"s_wait_kmcnt":         scalarQueue,
}

func startsWithAny(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}
