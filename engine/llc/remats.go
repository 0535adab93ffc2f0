package llc

import (
	"cmp"
	"slices"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/internal/input"
	"github.com/occubench/occubench/engine/internal/kernel"
)

// dumpArgs makes llc show each function before and after its scheduler. Release
// builds keep no count of rematerializations, so we compare the two.
func (j *job) dumpArgs() []string {
	// A scheduler that is off changes nothing, so -print-changed would show no code.
	if j.major >= 16 && j.hasDiff && !(j.opts.Listings && j.schedulerOff && j.opts.Timings == 0 && j.opts.Depth == engine.Full) {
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

// setRemats counts each function's remats from the dumps, and adds to its listing. emitted is
// the number of functions in llc's code.
func (j *job) setRemats(functions []measured, emitted int, stderr string) error {
	dumps, intact := readSchedulerDumps(stderr, j.opts.Listings && j.opts.Depth == engine.Full)
	j.partial = j.partial || !intact
	dumped := 0
	for _, list := range dumps {
		dumped += len(list)
	}
	// A line break in a name splits the banner of its dump, which then cannot be read.
	unreadable := slices.ContainsFunc(functions, func(f measured) bool { return strings.Contains(f.llcName, "\n") })
	if dumped < emitted && !unreadable {
		return j.explainMissingDumps(dumped, stderr)
	}
	for i := range functions {
		f := &functions[i]
		list := dumps[f.llcName]
		if len(list) == 0 {
			continue
		}
		dumps[f.llcName] = list[1:]
		if f.Status == engine.OK {
			f.Values.Set(engine.Remats, int64(len(list[0].remats)))
			f.listing.Remats = list[0].remats
			f.listing.Scheduled = cmp.Or(f.listing.Scheduled, list[0].blocks)
		}
	}
	return nil
}

// explainMissingDumps returns nil only if llc has no scheduler to dump, as at -O0. Where it
// has one, it dumps every function, so the rest were lost.
func (j *job) explainMissingDumps(dumped int, stderr string) error {
	cutShort := input.CutShort("llc's standard error", "it lacks the scheduler's dump of a function; a wrapper must pass all of it on, or use --no-remats")
	if dumped > 0 {
		return cutShort
	}
	passes, err := j.listPasses()
	switch {
	case err != nil:
		return err
	case strings.Contains(passes, " -"+schedulerPass+" "), passes == "" && stderr == "":
		return cutShort
	}
	return nil
}

// schedulerDump is what llc showed of one function around its scheduler.
type schedulerDump struct {
	remats []engine.Remat
	blocks string // afterwards; empty if nothing changed, or they were not wanted
}

const (
	schedulerBanner = "(" + schedulerPass + ")"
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
		if banner := strings.TrimPrefix(line, "# "); strings.HasPrefix(banner, "*** IR Dump") {
			_, rest, ours := strings.Cut(banner, schedulerBanner)
			unchanged, same := strings.CutSuffix(strings.TrimPrefix(rest, " on "), " omitted because no change ***")
			dumping = ours && !same
			switch {
			case !ours:
			case same:
				dumps[unchanged] = append(dumps[unchanged], schedulerDump{})
			case strings.HasPrefix(rest, " on "):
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
