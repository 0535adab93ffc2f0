package llc

// Release builds of llc keep no count of rematerializations. So the process that gives the figures
// also dumps each function before and after its scheduler, and the two are compared.
//
// What that costs is mostly system calls, since llc's standard error is unbuffered. -print-before
// and -print-after make one for every word. -print-changed writes a function at once, but also a
// line for each of the 150 passes that it leaves out, which doubles its cost. Its quiet form
// writes only the functions that the scheduler changed, and is used wherever silence is proof
// that nothing changed.

import (
	"cmp"
	"slices"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/internal/input"
	"github.com/occubench/occubench/internal/ir"
)

// dumpArgs makes llc show its functions around the scheduler.
func (j *job) dumpArgs() []string {
	// A scheduler that is off changes nothing, so -print-changed would show no code.
	needsUnchanged := j.opts.Listings && j.schedulerOff && j.opts.Timings == 0 && j.opts.Depth == engine.Full
	if needsUnchanged || j.major < 16 || !j.hasDiff {
		return []string{"-print-before=" + schedulerPass, "-print-after=" + schedulerPass}
	}
	j.quietDumps = j.silenceIsProof()
	filter := "-filter-passes=" + schedulerPass
	// The new pass manager's diff goes by the names of blocks, which need not be distinct.
	switch newManager := j.usesNewManager(); {
	case newManager && j.quietDumps:
		return []string{"-print-changed=quiet", "-print-before-changed", filter}
	case newManager:
		return []string{"-print-changed", "-print-before-changed", filter}
	case j.quietDumps:
		return []string{"-print-changed=diff-quiet", filter}
	}
	return []string{"-print-changed=diff", filter}
}

// silenceIsProof reports whether a function without a dump must be one that the scheduler left as
// it was. That takes an llc that has a scheduler, and no flag on what to print; no wrapper to lose
// its output; and names by which to tell the functions apart.
func (j *job) silenceIsProof() bool {
	choosesDumps := func(flag string) bool { return strings.HasPrefix(flag, "-") && strings.Contains(flag, "print") }
	oddlyNamed := func(f *ir.Function) bool { return f.Name == "" || strings.Contains(f.Name, "\n") }
	if j.identity.Opaque || slices.ContainsFunc(j.flags, choosesDumps) || slices.ContainsFunc(j.module.Functions, oddlyNamed) {
		return false
	}
	listed, err := j.listPasses()
	return err == nil && listed.hasScheduler()
}

// setRemats counts each function's remats from the dumps, and adds to its listing. emitted is
// the number of functions in llc's code.
func (j *job) setRemats(functions []measured, emitted int, stderr string) error {
	dumps, intact := readSchedulerDumps(stderr, j.opts.Listings && j.opts.Depth == engine.Full)
	j.partial = j.partial || !intact
	if j.quietDumps && !intact {
		return input.CutShort("llc's standard error", "a dump of the scheduler's has no end; check that diff runs and that TMPDIR has room, or use --no-remats")
	}
	for _, f := range functions {
		if f.Status == engine.OK && len(dumps[f.llcName]) == 0 && j.mayLackDump(f) {
			dumps[f.llcName] = []schedulerDump{{}}
		}
	}
	dumped := 0
	for _, list := range dumps {
		dumped += len(list)
	}
	// A line break in a name splits the banner of its dump, which then cannot be read.
	unreadable := slices.ContainsFunc(functions, func(f measured) bool { return strings.Contains(f.llcName, "\n") })
	if dumped < emitted && !unreadable && !j.quietDumps {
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

// mayLackDump reports whether a function without a dump is known to be unchanged. The scheduler
// leaves optnone functions alone, and the new pass manager does not even show them.
func (j *job) mayLackDump(f measured) bool {
	source := j.module.Function(f.llcName)
	if j.quietDumps || source == nil {
		return j.quietDumps
	}
	_, skipped := source.Attribute("optnone")
	return skipped && j.usesNewManager()
}

// explainMissingDumps returns nil only if llc has no scheduler to dump, as at -O0. Where it
// has one, it dumps every function, so the rest were lost.
func (j *job) explainMissingDumps(dumped int, stderr string) error {
	cutShort := input.CutShort("llc's standard error", "it lacks the scheduler's dump of a function; a wrapper must pass all of it on, or use --no-remats")
	if dumped > 0 {
		return cutShort
	}
	listed, err := j.listPasses()
	switch {
	case err != nil:
		return err
	case listed.hasScheduler(), listed.passes == "" && stderr == "":
		return cutShort
	}
	return nil
}
