package llc

import (
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/internal/kernel"
)

// isDumpLine reports whether a line of standard error is part of a dump.
func isDumpLine(line string) bool {
	if digits := len(line) - len(strings.TrimLeft(line, "0123456789")); digits > 0 {
		return strings.HasPrefix(line[digits:], "B\t") // a slot index
	}
	return strings.ContainsRune(" \t+-#", rune(line[0])) || strings.HasPrefix(strings.TrimPrefix(line, "; "), "*** IR ") || strings.HasPrefix(line, "Function Live Ins")
}

// schedulerDump is what llc showed of one function around its scheduler.
type schedulerDump struct {
	remats []engine.Remat
	blocks string // afterwards; empty if nothing changed, or they were not wanted
}

const (
	schedulerBanner = "(" + schedulerPass + ")"
	newBanner       = " MachineSchedulerPass" // under the new pass manager
	functionStart   = "# Machine code for function "
	functionEnd     = "# End machine code for function "
)

// readSchedulerDumps lists the dumps under each name, in order: only unnamed functions
// share one. A function that the scheduler never saw has none.
func readSchedulerDumps(stderr string, keepBlocks bool) (dumps map[string][]schedulerDump, intact bool) {
	dumps = map[string][]schedulerDump{}
	var (
		before, after kernel.Placements
		side          *kernel.Placements // nil in a diff, where each line says which it is on
		blocks        []byte
		name          string
		dumping       bool
		unfinished    int
	)
	for line := range strings.Lines(stderr) {
		line = strings.TrimSuffix(line, "\n")
		if banner := strings.TrimPrefix(strings.TrimPrefix(line, "# "), "; "); strings.HasPrefix(banner, "*** IR Dump") {
			_, rest, ours := strings.Cut(banner, schedulerBanner)
			isDiff := strings.HasPrefix(rest, " on ")
			if !ours {
				_, rest, ours = strings.Cut(banner, newBanner+" on ")
				rest = " on " + rest
			}
			unchanged, same := strings.CutSuffix(strings.TrimPrefix(rest, " on "), " omitted because no change ***")
			dumping = ours && !same
			switch {
			case !ours:
			case same:
				dumps[unchanged] = append(dumps[unchanged], schedulerDump{})
			case isDiff:
				before, after, side = kernel.Placements{}, kernel.Placements{}, nil
				unfinished++
			case strings.HasPrefix(banner, "*** IR Dump Before"):
				before, side = kernel.Placements{}, &before
				unfinished++
			default:
				after, side = kernel.Placements{}, &after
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
			blocks = blocks[:0]
		case strings.HasPrefix(text, functionEnd):
			dumping = false
			if side != &before {
				dumps[name] = append(dumps[name], schedulerDump{after.ArrivalsSince(before), string(blocks)})
				unfinished--
			}
		default:
			if side == &before || side == nil && mark != '+' {
				before.Add(text)
			}
			if side == &after || side == nil && mark != '-' {
				after.Add(text)
				if keepBlocks && belongsToBlocks(text, len(blocks) > 0) {
					blocks = append(append(blocks, text...), '\n')
				}
			}
		}
	}
	return dumps, unfinished == 0
}

// belongsToBlocks leaves out what precedes the first block, and debug instructions.
func belongsToBlocks(line string, started bool) bool {
	return strings.HasPrefix(line, "bb.") || started && strings.HasPrefix(line, "  ") && !strings.HasPrefix(strings.TrimLeft(line, " "), "DBG_")
}
