package explain

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/llc"
	"github.com/occubench/occubench/internal/extract"
	"github.com/occubench/occubench/internal/inputfile"
	"github.com/occubench/occubench/internal/ir"
	"github.com/occubench/occubench/internal/process"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/reports"
	"github.com/occubench/occubench/store"
	"github.com/occubench/occubench/targets"
)

// recipe is how to measure the function on one side.
type recipe struct {
	side     string
	run      record.Run
	row      record.Row
	words    []string // of llc's command; none for the native engine
	file     string
	content  []byte
	launches []engine.Launch // of its input
	config   string          // the file that holds its launch, if it takes one
}

// WriteReproducer puts the function alone in dir, with a script that runs both engines
// on it, and adds that to the explanation. It runs neither of them.
func WriteReproducer(ctx context.Context, db *store.Store, e *reports.Explanation, rows Pair, dir string) error {
	if e.Base.Run.Engine.Built() || e.Head.Run.Engine.Built() {
		return errors.New("no reproducer: built code has no input to compile again; without -o, --all shows the whole diff of its code")
	}
	var recipes []recipe
	for _, r := range []recipe{{side: "base", run: e.Base.Run, row: rows.Base}, {side: "head", run: e.Head.Run, row: rows.Head}} {
		if r.row.Status == "" || r.run.Engine.Command == "" {
			continue
		}
		if err := r.prepare(ctx, db, e); err != nil {
			return fmt.Errorf("no reproducer for the %s: %w", r.side, err)
		}
		if len(recipes) > 0 && r.file == recipes[0].file && !r.hasInputOf(recipes[0]) {
			r.file = "head-" + r.file
		}
		recipes = append(recipes, r)
	}
	if len(recipes) == 0 {
		return errors.New("no reproducer: imported runs have neither inputs nor engines")
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	dir = ArgumentPath(dir)
	e.Reproducer = &reports.Reproducer{Script: dir + "/reproduce.sh"}
	script := "#!/bin/sh\n" + Comment("%s in %s, for %s", e.Function, e.File, e.Target) + "dir=$(dirname -- \"$0\")\n"
	for _, r := range recipes {
		if err := os.WriteFile(filepath.Join(dir, r.file), r.content, 0o666); err != nil {
			return err
		}
		if err := r.writeLaunch(dir); err != nil {
			return err
		}
		script += "\n" + Comment("The %s, %s, gave %s", r.side, r.run.Engine.Version, Figures(r.row.Function)) + r.command(`"$dir"`) + "\n"
		if r.side == "base" {
			e.Reproducer.Base = r.command(process.Quote(dir))
		} else {
			e.Reproducer.Head = r.command(process.Quote(dir))
		}
	}
	return os.WriteFile(e.Reproducer.Script, []byte(script), 0o777)
}

func (r recipe) hasInputOf(other recipe) bool {
	return bytes.Equal(r.content, other.content) && r.row.Values.Launch() == other.row.Values.Launch()
}

// writeLaunch gives the launch to the file that bench is to read. llc knows of none.
func (r *recipe) writeLaunch(dir string) (err error) {
	r.config, err = WriteLaunch(dir, r.file, r.row, r.launches)
	if err == nil && r.words != nil && r.run.Depth == engine.Sched {
		r.config, err = WriteLaunch(dir, r.side+".mir", r.row, r.launches)
	}
	return err
}

// prepare finds the side's command, and cuts the function out of its file where that keeps the result.
func (r *recipe) prepare(ctx context.Context, db *store.Store, e *reports.Explanation) (err error) {
	note := func(format string, args ...any) {
		if text := fmt.Sprintf(format, args...); !slices.Contains(e.Notes, text) {
			e.Notes = append(e.Notes, text)
		}
	}
	in, err := db.InputWithLaunch(ctx, r.row.InputHash)
	if err != nil {
		return err
	}
	in.Name, in.Format, r.launches = r.row.File, engine.IR, in.Launches
	opts := engine.Options{Depth: r.run.Depth, Retarget: r.run.Retarget, Timeout: 5 * time.Minute}
	opts.Target, err = targets.Lookup(r.row.Target)
	if err != nil {
		return err
	}
	if inputfile.Format(in.Name) == engine.MIR {
		in.Format = engine.MIR
	} else if ir.IsBitcode(in.Content) {
		in = disassemble(ctx, engine.Input{Name: in.Name, Format: engine.Bitcode, Content: in.Content}, opts)
	}
	if r.run.Engine.RoundTrip {
		_, in.Content, err = llc.ByHand(engine.Identity{Command: "llc"}, in, opts)
	} else {
		r.words, in.Content, err = llc.ByHand(r.run.Engine, in, opts)
	}
	if err != nil {
		return err
	}

	r.file, r.content = "whole"+inputfile.Extension(in.Format), in.Content
	alone, err := extract.Function(in, cmp.Or(r.row.Name, e.Function))
	switch {
	case err != nil:
		note("The reproducer is the whole file: %v.", err)
	case r.row.Name == "" && !blames(r.row.Reason, e.Function) && definitions(alone) < definitions(in):
		note("The %s's reproducer is the whole file, since its failure may be another function's.", r.side)
	default:
		r.file, r.content = "function"+inputfile.Extension(in.Format), alone.Content
	}
	return nil
}

func blames(reason, function string) bool {
	return slices.Contains(strings.FieldsFunc(reason, func(r rune) bool { return strings.ContainsRune(` '"@:,()`, r) }), function)
}

func definitions(in engine.Input) int {
	return cmp.Or(bytes.Count(in.Content, []byte("\nname:")), len(ir.Scan(string(in.Content)).Functions))
}

// disassemble takes the oldest llc that can, whose text the most versions can read.
func disassemble(ctx context.Context, in engine.Input, opts engine.Options) engine.Input {
	for _, e := range slices.Backward(slices.Collect(llc.Installed(ctx, opts.Timeout, ""))) {
		if text, err := e.Disassemble(ctx, in, opts); err == nil {
			return text
		}
	}
	return in
}

// command takes the folder as a shell is to read it.
func (r recipe) command(dir string) string {
	input, output := dir+"/"+r.file, dir+"/"+r.side
	name := "reproduced-" + r.side
	switch {
	case r.words == nil:
		flags := process.Quote("--engine", r.run.Engine.Command, "--target", r.row.Target, "--depth", string(r.run.Depth), "--name", name)
		return fmt.Sprintf("bench run %s %s%s && bench show %s", input, flags, ConfigFlag(dir, r.config), name)
	case r.run.Depth == engine.Sched:
		return fmt.Sprintf("%s %s -o %s.mir && bench pressure %[3]s.mir --target %s", process.Quote(r.words...), input, output, process.Quote(r.row.Target)) + ConfigFlag(dir, r.config)
	}
	return fmt.Sprintf("%s %s -o %s.s", process.Quote(r.words...), input, output)
}
