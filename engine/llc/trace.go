package llc

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/internal/stage"
)

func (e inspector) Trace(ctx context.Context, in engine.Input, opts engine.Options, to stage.Stage, function string, view stage.View) (dumps []stage.Dump, err error) {
	err = e.withJob(ctx, in, opts, func(j *job) error {
		args, err := j.stageArgs(to)
		if err != nil || view == stage.IRCode && j.machine != nil {
			return err
		}
		args = append(args, "-filter-print-funcs="+function) // no -filetype=null, on which llc 15 crashes
		style := []string{"-print-changed"}                  // much the cheaper, but blind to passes over IR
		switch {
		case view == stage.IRCode:
			args = slices.DeleteFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-stop-") })
			style = []string{"-print-after-all", "-stop-before=amdgpu-isel"}
		case view == stage.SlotIndexes:
			style = []string{"-print-after=" + strings.Join(passesWithSlots, ",")}
		case j.major < 16:
			style = []string{"-print-after-all"}
		}
		out, err := j.runAdapting(slices.Concat(args, style))
		dumps = readDumps(out.Stderr)
		for i := range dumps {
			if view == stage.SlotIndexes {
				dumps[i].Text = strings.Join(slotIndex.FindAllString(dumps[i].Text, -1), "\n")
			}
			dumps[i].Command = j.commandLine(append(slices.Clip(args), "-print-after="+dumps[i].Pass))
		}
		return err
	})
	return dumps, err
}

// passesWithSlots may number instructions anew, and the allocator weighs live ranges by those numbers.
var passesWithSlots = []string{
	"register-coalescer", "simple-register-coalescing", schedulerPass, "amdgpu-pre-ra-optimizations", "si-wqm",
	"si-optimize-exec-masking-pre-ra", "si-form-memory-clauses",
}

var slotIndex = regexp.MustCompile(`(?m)^\d+B`)

var dumpBanner = regexp.MustCompile(`(?m)^(?:# |; )?\*\*\* IR Dump After .*?(?:\(([\w-]+)\))?(?: on .*)? \*\*\*:?`)

func readDumps(stderr string) (dumps []stage.Dump) {
	banners := dumpBanner.FindAllStringSubmatchIndex(stderr, -1)
	for i, at := range banners {
		banner, end := stderr[at[0]:at[1]], len(stderr)
		if at[2] < 0 || strings.HasSuffix(banner, " filtered out ***") {
			continue
		}
		if i+1 < len(banners) {
			end = banners[i+1][0]
		}
		dump := stage.Dump{Pass: stderr[at[2]:at[3]]}
		if strings.HasSuffix(banner, " omitted because no change ***") {
			if len(dumps) > 0 {
				dump.Text = dumps[len(dumps)-1].Text
			}
		} else {
			dump.Text, _, _ = strings.Cut(stderr[at[1]:end], functionEnd)
		}
		dumps = append(dumps, dump)
	}
	return dumps
}
