package kernel

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/mir"
)

// Placements finds the definitions of each virtual register in each region.
// Boundaries never move, so a region has the same number before and after scheduling.
type Placements struct {
	region, block, lines int
	found                map[placement]definitions
}

type placement struct {
	region   int
	register string // with its subregister
}

// definitions counts those of one placement, and describes the last.
type definitions struct {
	count, block, position int
	line                   string
}

// Add reads the next line of a function's blocks.
func (p *Placements) Add(line string) {
	p.lines++
	if label, ok := strings.CutPrefix(line, "bb."); ok {
		p.region++
		p.block, _ = strconv.Atoi(label[:len(label)-len(strings.TrimLeft(label, "0123456789"))])
		return
	}
	opcodeAt := opcodeStart(line)
	results, operation := line[:opcodeAt], line[opcodeAt:]
	if isBoundary(results, operation) {
		p.region++
		return
	}
	if at := strings.IndexByte(results, '%'); at >= 0 && strings.Contains(results[at:], " = ") {
		place := placement{p.region, results[at : at+strings.IndexAny(results[at:], ":(, ")]}
		if p.found == nil {
			p.found = map[placement]definitions{}
		}
		p.found[place] = definitions{p.found[place].count + 1, p.block, p.lines, line}
	}
}

// opcodeStart finds the first word that starts with a capital.
func opcodeStart(line string) int {
	for i := range len(line) {
		if 'A' <= line[i] && line[i] <= 'Z' && (i == 0 || line[i-1] == ' ') {
			return i
		}
	}
	return len(line)
}

// isBoundary reports whether an instruction ends a scheduling region. Terminators
// do too, but no definition can be placed after one.
func isBoundary(results, operation string) bool {
	opcode, operands, _ := strings.Cut(operation, " ")
	if mir.AlwaysEndsRegion(opcode) || mir.OpcodeFacts(opcode).Properties&mir.Call != 0 || opcode == "SCHED_BARRIER" && strings.HasPrefix(operands, "0") {
		return true
	}
	return strings.Contains(results, "$exec") || definesExec(operands)
}

// definesExec looks at what precedes each mention, since nearly every instruction reads EXEC.
func definesExec(operands string) bool {
	for {
		before, after, found := strings.Cut(operands, "$exec")
		if !found {
			return false
		}
		if strings.HasSuffix(before, "def ") || strings.HasSuffix(before, "def dead ") || strings.HasSuffix(before, "early-clobber ") {
			return true
		}
		operands = after
	}
}

// ArrivalsSince lists, in the order of the text, the definitions that are in a region
// where they were not before.
func (p Placements) ArrivalsSince(before Placements) (remats []engine.Remat) {
	var arrived []placement
	for place, now := range p.found {
		for range now.count - before.found[place].count {
			arrived = append(arrived, place)
		}
	}
	if len(arrived) == 0 {
		return nil
	}
	left := map[string]int{} // the first block that lost a definition of the register
	for place, then := range before.found {
		if block, seen := left[place.register]; then.count > p.found[place].count && (!seen || then.block < block) {
			left[place.register] = then.block
		}
	}
	slices.SortFunc(arrived, func(a, b placement) int { return cmp.Compare(p.found[a].position, p.found[b].position) })
	for _, place := range arrived {
		from, moved := left[place.register]
		if !moved {
			from = -1
		}
		now := p.found[place]
		remats = append(remats, engine.Remat{Instruction: strings.Clone(strings.TrimSpace(now.line)), From: from, To: now.block})
	}
	return remats
}
