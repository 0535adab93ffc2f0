package machinecode

import (
	"slices"
	"strings"

	"github.com/occubench/occubench/engine/internal/cycles"
)

// block is a basic block: the instructions from start up to end.
type block struct {
	start, end int
	successors []int
}

// flow says where control goes after an instruction.
type flow uint8

const (
	continues flow = iota // a call too
	mayJump
	jumps
	stops
)

func flowOf(in *instruction) flow {
	if in.kind != cycles.SALU || !strings.HasPrefix(in.Opcode, "s_") {
		return continues
	}
	switch in.Opcode {
	case "s_branch", "s_setpc_b64", "s_set_pc_i64", "s_add_pc_i64":
		return jumps
	case "s_endpgm", "s_endpgm_saved", "s_endpgm_ordered_ps_done", "s_sethalt":
		return stops // a trap ends in s_sethalt and a branch back to it, which is no loop
	}
	if strings.HasPrefix(in.Opcode, "s_cbranch_") {
		return mayJump
	}
	return continues
}

// blocks builds the control-flow graph. A jump to no label of the function, as in a
// return or a tail call, has no successor.
func (f *Function) blocks() []block {
	starts := make([]bool, len(f.code)+1)
	starts[0] = true
	places := labelPlaces{}
	for _, l := range f.labels {
		places[l.name] = append(places[l.name], l.at)
	}
	targetOf := map[int]int{}
	for i := range f.code {
		flow := flowOf(&f.code[i])
		if flow == continues {
			continue
		}
		starts[i+1] = true
		if target, found := places.find(f.targetName(i), i); found && flow != stops {
			starts[target] = true
			targetOf[i] = target
		}
	}

	var blocks []block
	blockAt := map[int]int{}
	for i := range f.code {
		if starts[i] {
			blockAt[i] = len(blocks)
			blocks = append(blocks, block{start: i})
		}
		blocks[len(blocks)-1].end = i + 1
	}
	for i := range blocks {
		b := &blocks[i]
		flow := flowOf(&f.code[b.end-1])
		if (flow == continues || flow == mayJump) && b.end < len(f.code) {
			b.successors = append(b.successors, i+1)
		}
		if target, found := targetOf[b.end-1]; found && target < len(f.code) {
			b.successors = append(b.successors, blockAt[target])
		}
	}
	return blocks
}

// longBranchReach is how far before its s_setpc a long branch may name its target.
const longBranchReach = 6

// targetName returns the label to which the instruction at an index branches. A branch
// beyond the reach of s_branch adds a distance to the program counter:
//
//	s_getpc_b64 s[0:1]
//	.Lpost_getpc0:
//	s_add_u32 s0, s0, (.LBB0_1-.Lpost_getpc0)&4294967295
//	s_addc_u32 s1, s1, (.LBB0_1-.Lpost_getpc0)>>32
//	s_setpc_b64 s[0:1]
func (f *Function) targetName(branch int) string {
	if strings.Contains(f.code[branch].Opcode, "branch") {
		return f.code[branch].Operands
	}
	for i := branch; i >= max(0, branch-longBranchReach); i-- {
		if i < branch && flowOf(&f.code[i]) != continues {
			break
		}
		if before, _, found := strings.Cut(f.code[i].Operands, "-.Lpost_"); found {
			return before[strings.LastIndexAny(before, " (,")+1:]
		}
	}
	return ""
}

// labelPlaces holds where each label stands, in order. Only a number can stand in several places.
type labelPlaces map[string][]int

// find resolves a name as the branch at an index sees it. "1b" is the nearest label
// "1" before the branch, and "1f" the nearest after it.
func (p labelPlaces) find(name string, branch int) (at int, found bool) {
	if name == "" {
		return 0, false
	}
	if name[0] < '0' || name[0] > '9' {
		if len(p[name]) == 0 {
			return 0, false
		}
		return p[name][0], true
	}
	places := p[name[:len(name)-1]]
	after, _ := slices.BinarySearch(places, branch+1)
	switch direction := name[len(name)-1]; {
	case direction == 'b' && after > 0:
		return places[after-1], true
	case direction == 'f' && after < len(places):
		return places[after], true
	}
	return 0, false
}
