package llc

import (
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/mir"
)

// dumpArgs makes llc show each function before and after its scheduler. Release
// builds keep no count of rematerializations, so we compare the two.
func (j *job) dumpArgs() []string {
	if j.major >= 16 && j.hasDiff {
		// This is buffered, and several times cheaper than the flags below, which
		// cost a system call for every word.
		return []string{"-print-changed=diff", "-filter-passes=" + schedulerPass}
	}
	return []string{"-print-before=" + schedulerPass, "-print-after=" + schedulerPass}
}

// isDumpLine reports whether a line of standard error is part of a dump.
func isDumpLine(line string) bool {
	if digits := len(line) - len(strings.TrimLeft(line, "0123456789")); digits > 0 {
		return strings.HasPrefix(line[digits:], "B\t") // a slot index
	}
	return strings.ContainsRune(" \t+-#", rune(line[0])) || strings.HasPrefix(line, "*** IR Dump") || strings.HasPrefix(line, "Function Live Ins")
}

// setRemats counts each function's remats from the dumps. It reports false if a
// dump was broken, so that another try may do better.
func setRemats(functions []measured, stderr string) (intact bool) {
	counts, intact := countRemats(stderr)
	for i := range functions {
		f := &functions[i]
		if list := counts[f.llcName]; len(list) > 0 {
			if counts[f.llcName] = list[1:]; f.Status == engine.OK {
				f.Values.Set(engine.Remats, list[0])
			}
		}
	}
	return intact
}

const (
	schedulerBanner = "(" + schedulerPass + ")"
	functionStart   = "# Machine code for function "
	functionEnd     = "# End machine code for function "
)

// countRemats lists the counts under each name, in order: only unnamed functions
// share one. A function that the scheduler never saw has none.
func countRemats(stderr string) (counts map[string][]int64, intact bool) {
	counts = map[string][]int64{}
	var (
		before, after placements
		side          *placements // nil in a diff, where each line says which it is on
		name          string
		dumping       bool
		unfinished    int
	)
	for line := range strings.Lines(stderr) {
		line = strings.TrimSuffix(line, "\n")
		if banner := strings.TrimPrefix(line, "# "); strings.HasPrefix(banner, "*** IR Dump") {
			_, rest, ours := strings.Cut(banner, schedulerBanner)
			unchanged, same := strings.CutSuffix(strings.TrimPrefix(rest, " on "), " omitted because no change ***")
			switch dumping = ours && !same; {
			case !ours:
			case same:
				counts[unchanged] = append(counts[unchanged], 0)
			case strings.HasPrefix(rest, " on "):
				before, after, side = placements{}, placements{}, nil
				unfinished++
			case strings.HasPrefix(banner, "*** IR Dump Before"):
				before, side = placements{}, &before
				unfinished++
			default:
				after, side = placements{}, &after
			}
			continue
		}
		if !dumping || line == "" {
			continue
		}
		mark, text := line[0], line[1:]
		if side != nil {
			text = line[strings.IndexByte(line, '\t')+1:] // past the slot index
		}
		switch {
		case strings.HasPrefix(text, functionStart):
			name = text[len(functionStart):max(len(functionStart), strings.LastIndex(text, ": "))]
		case strings.HasPrefix(text, functionEnd):
			if dumping = false; side != &before {
				counts[name] = append(counts[name], after.arrivalsSince(before))
				unfinished--
			}
		case side != nil:
			side.add(text)
		default:
			if mark != '+' {
				before.add(text)
			}
			if mark != '-' {
				after.add(text)
			}
		}
	}
	return counts, unfinished == 0
}

// placements counts the definitions of each virtual register in each region.
// Boundaries never move, so a region has the same number before and after.
type placements struct {
	region int
	counts map[placement]int
}

type placement struct {
	region   int
	register string // with its subregister
}

func (p *placements) add(line string) {
	if strings.HasPrefix(line, "bb.") {
		p.region++
		return
	}
	opcodeAt := opcodeStart(line)
	results, operation := line[:opcodeAt], line[opcodeAt:]
	if isBoundary(results, operation) {
		p.region++
		return
	}
	if at := strings.IndexByte(results, '%'); at >= 0 && strings.Contains(results, " = ") {
		register := results[at : at+strings.IndexAny(results[at:], ":(, ")]
		if p.counts == nil {
			p.counts = map[placement]int{}
		}
		p.counts[placement{p.region, register}]++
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
	return strings.Contains(results, "$exec") || strings.Contains(operands, "def $exec") ||
		strings.Contains(operands, "def dead $exec") || strings.Contains(operands, "early-clobber $exec")
}

// arrivalsSince counts the definitions that are in a region where they were not before.
func (p placements) arrivalsSince(before placements) (arrivals int64) {
	for place, count := range p.counts {
		arrivals += int64(max(0, count-before.counts[place]))
	}
	return arrivals
}
