package explain

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/llc"
	"github.com/occubench/occubench/reports"
)

// line is one line of the code that is compared.
type line struct {
	text, shape string
	needs       [3]int // as from assemblyShape
	spill       spillKind
	loopDepth   int
	telling     bool
}

type spillKind int

const (
	noSpill spillKind = iota
	scratchStore
	scratchLoad
	agprStore
	agprLoad
	laneStore
	laneLoad
)

var spillWords = [...]string{
	scratchStore: "spills to scratch", scratchLoad: "reloads from scratch",
	agprStore: "spills to AGPRs", agprLoad: "reloads from AGPRs",
	laneStore: "SGPR spills to VGPR lanes", laneLoad: "SGPR reloads from VGPR lanes",
}

// code is the final code, or at depth sched the schedule.
func (s *side) code() []line {
	if s.Run.Depth == engine.Sched {
		return machineLines(s.kept.Scheduled)
	}
	spills, known := s.Figure(engine.SGPRSpills)
	return assemblyLines(s.kept.Code, spills > 0 || !known)
}

func machineLines(text string) (lines []line) {
	for l := range strings.Lines(text) {
		l = tidy(l)
		switch {
		case strings.HasPrefix(l, "successors:"):
		case strings.HasPrefix(l, "bb."):
			lines = append(lines, line{text: l, shape: "bb"})
		default:
			lines = append(lines, line{text: "  " + l, shape: machineShape(l), spill: machineSpill(l)})
		}
	}
	return lines
}

func machineSpill(instruction string) spillKind {
	name, isSpill := strings.CutPrefix(opcode(instruction), "SI_SPILL_")
	scalar, save := strings.HasPrefix(name, "S"), strings.HasSuffix(name, "_SAVE")
	switch {
	case !isSpill:
		return noSpill
	case scalar && save:
		return laneStore
	case scalar:
		return laneLoad
	case save:
		return scratchStore
	}
	return scratchLoad
}

var spillSlot = regexp.MustCompile(` offset:\d+|, \d+$`)

func assemblyLines(text string, spillsSGPRs bool) (lines []line) {
	var laneSpills map[int]bool
	if spillsSGPRs {
		laneSpills = llc.LaneSpills(text)
	}
	depth := 0
	for i, l := range slices.Collect(strings.Lines(text)) {
		l = strings.TrimSpace(l)
		if number, ok := strings.CutPrefix(l, engine.LoopDepthComment); ok {
			depth, _ = strconv.Atoi(number)
			continue
		}
		if strings.HasPrefix(l, ";") {
			continue
		}
		instruction, comment, _ := strings.Cut(l, " ;")
		next := line{text: l, loopDepth: depth, spill: assemblySpill(instruction, comment, laneSpills[i])}
		if !strings.HasSuffix(l, ":") {
			next.text = "  " + l
		}
		next.shape, next.needs = assemblyShape(instruction)
		if next.spill != noSpill { // slots and lanes get renumbered as registers do
			next.shape = spillSlot.ReplaceAllString(next.shape, "")
		}
		lines = append(lines, next)
	}
	return lines
}

func assemblySpill(instruction, comment string, isLaneSpill bool) spillKind {
	mnemonic, _, _ := strings.Cut(instruction, " ")
	switch {
	case isLaneSpill && mnemonic == "v_writelane_b32":
		return laneStore
	case isLaneSpill:
		return laneLoad
	case comment == "":
		return noSpill
	case strings.HasPrefix(mnemonic, "v_accvgpr_write"):
		return agprStore
	case strings.HasPrefix(mnemonic, "v_accvgpr_read"):
		return agprLoad
	case strings.HasSuffix(comment, "Spill"):
		return scratchStore
	case strings.HasSuffix(comment, "Reload"):
		return scratchLoad
	}
	return noSpill
}

type spillPlace struct {
	kind      spillKind
	loopDepth int
}

func countSpills(sides ...[]line) map[spillPlace][2]int {
	counts := map[spillPlace][2]int{}
	for side, lines := range sides {
		for _, l := range lines {
			if l.spill != noSpill {
				place := spillPlace{l.spill, l.loopDepth}
				count := counts[place]
				count[side]++
				counts[place] = count
			}
		}
	}
	return counts
}

func spillCode(base, head []line, depth engine.Depth) (list []reports.SpillCode) {
	counts := countSpills(base, head)
	places := slices.SortedFunc(maps.Keys(counts), func(a, b spillPlace) int { return cmp.Or(int(a.kind-b.kind), a.loopDepth-b.loopDepth) })
	for _, place := range places {
		code := reports.SpillCode{Kind: spillWords[place.kind], Base: counts[place][0], Head: counts[place][1]}
		if depth == engine.Full {
			code.LoopDepth = &place.loopDepth
		}
		list = append(list, code)
	}
	return list
}
