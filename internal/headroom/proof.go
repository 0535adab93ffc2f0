package headroom

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/llc"
	"github.com/occubench/occubench/engine/native"
	"github.com/occubench/occubench/engine/verify"
	"github.com/occubench/occubench/internal/explain"
	"github.com/occubench/occubench/internal/launch"
	"github.com/occubench/occubench/internal/process"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/reports"
	"github.com/occubench/occubench/store"
	"github.com/occubench/occubench/targets"
)

// prove writes what reproduces a function's gain to dir, and sets its proof. It searches again, since
// only figures are stored, and hands a schedule over only if that gives the figures promised.
// Failing that, it writes the commands of the two runs. It returns what the user should know.
func (s Searcher) prove(ctx context.Context, run record.Run, f *reports.FunctionHeadroom, dir string) (notes []string, err error) {
	dir = explain.ArgumentPath(dir)
	if f.Better.Run.Engine.RoundTrip {
		opts := s.Config.Options
		opts.Depth, opts.Retarget = run.Depth, run.Retarget
		opts.Target, err = targets.Lookup(f.Target)
		if err != nil {
			return nil, err
		}
		again, err := s.findAgain(ctx, *f, opts)
		if err != nil {
			return nil, errors.Join(err, removeSchedule(dir))
		}
		if again != nil {
			notes, err = writeSchedule(f, again.Best, again.result, opts, dir)
			return append(again.notes, notes...), err
		}
		notes = append(notes, fmt.Sprintf("This build of bench and its llc do not find the schedule of run %d again, so there is no MIR; --llc names another llc.", f.Better.Run.ID))
	}
	if err := removeSchedule(dir); err != nil {
		return nil, err
	}
	e := reports.Explanation{Target: f.Target, File: f.File, Function: f.Name, Base: reports.ExplainedSide{Run: run}, Head: reports.ExplainedSide{Run: f.Better.Run}}
	if err := explain.WriteReproducer(ctx, s.DB, &e, explain.Pair{Base: f.Row, Head: f.Better.Row}, dir); err != nil {
		return nil, err
	}
	f.Proof = &reports.Proof{Script: e.Reproducer.Script, Command: e.Reproducer.Head}
	return append(append(notes, fmt.Sprintf("The command is that of run %d, and has not been run now.", f.Better.Run.ID)), e.Notes...), nil
}

// removeSchedule keeps the files of an earlier proof from being taken for this one's.
func removeSchedule(dir string) error {
	if _, err := os.Stat(filepath.Join(dir, "best.mir")); err != nil {
		return nil
	}
	for _, name := range []string{"best.mir", "best.s", "input.mir", "reproduce.sh"} {
		if err := os.Remove(filepath.Join(dir, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// foundAgain is a schedule that gives the figures promised, and may be handed over.
type foundAgain struct {
	native.Best
	result engine.Function
	notes  []string
}

// findAgain tries the function alone, and then its whole file. It returns nil if neither is good
// enough, and an error if llc refuses the one that is.
func (s Searcher) findAgain(ctx context.Context, f reports.FunctionHeadroom, opts engine.Options) (*foundAgain, error) {
	in, err := s.DB.InputWithLaunch(ctx, f.InputHash)
	if errors.Is(err, store.ErrNotKept) {
		return nil, fmt.Errorf("the database lacks %q, since the run was imported or pruned; bench run --no-cache stores it", f.File)
	}
	if err != nil {
		return nil, err
	}
	in.Name, in.Format = f.File, engine.IR // bitcode is known by its content
	if isMIR(f.File) {
		in.Format = engine.MIR
	}
	in.Launches = append(in.Launches, launch.Repeating(f.Row).For(f.File)...)
	e, err := s.open(ctx, f.Better.Run)
	if err != nil {
		return nil, err
	}
	for _, only := range []string{f.Name, ""} {
		var best native.Best
		best, err = e.SearchToHandOver(ctx, in, opts, only)
		at := slices.IndexFunc(best.Functions, func(result engine.Function) bool {
			return result.Name == f.Name && result.Status == engine.OK && isNoWorse(result.Values, f.Better.Values)
		})
		if err != nil || at < 0 {
			continue
		}
		notes, err := e.CheckBest(ctx, in, best, opts)
		if err != nil {
			return nil, fmt.Errorf("the schedule of %.100q is not handed over: %w", f.Name, err)
		}
		return &foundAgain{best, best.Functions[at], notes}, nil
	}
	return nil, err
}

// writeSchedule writes the MIR before and after, and a script that verifies and finishes it.
func writeSchedule(f *reports.FunctionHeadroom, best native.Best, result engine.Function, opts engine.Options, dir string) (notes []string, err error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	config, err := explain.WriteLaunch(dir, "best.mir", f.Row, nil)
	if err != nil {
		return nil, err
	}
	finish := func(dir string) string {
		return "bench pressure " + dir + "/best.mir --target " + process.Quote(f.Target) + explain.ConfigFlag(dir, config)
	}
	switch {
	case best.NeedsLinking:
		finish = func(dir string) string {
			return fmt.Sprintf("bench finish %s/best.mir %s -o %[1]s/best.s", dir, process.Quote("--engine", best.Finish, "--target", f.Target))
		}
		notes = append(notes, "bench finish tells each call which registers its callee changes, as llc does from IR. llc alone makes right code of best.mir too, but may need more registers.")
	case best.Finish != "":
		words, _, err := llc.ByHand(engine.Identity{Command: best.Finish}, engine.Input{Format: engine.MIR, Content: best.MIR}, opts)
		if err != nil {
			return nil, err
		}
		finish = func(dir string) string {
			return fmt.Sprintf("%s %s/best.mir -o %[2]s/best.s", process.Quote(words...), dir)
		}
	}
	check := func(dir string) string {
		return fmt.Sprintf("bench verify %s/input.mir %[1]s/best.mir --target %s", dir, process.Quote(f.Target))
	}
	f.Proof = &reports.Proof{Script: dir + "/reproduce.sh", MIR: new(dir + "/best.mir"), Command: finish(process.Quote(dir))}
	script := "#!/bin/sh\n" + explain.Comment("%s in %s, for %s", f.Name, f.File, f.Target) +
		explain.Comment("It had %s", explain.Figures(f.Function)) + explain.Comment("This gives %s", explain.Figures(result)) + "set -e\ndir=$(dirname -- \"$0\")\n"

	proofs, err := verify.Files(verify.Source{Text: string(best.Input)}, verify.Source{Text: string(best.MIR)}, opts.Target)
	switch {
	case best.Unscheduled:
		notes = append(notes, "best.mir is the input, and the command has llc schedule it.")
	case err == nil && !slices.ContainsFunc(proofs, func(r verify.Result) bool { return r.Fault != nil }):
		f.Proof.Verify = new(check(process.Quote(dir)))
		script += check(`"$dir"`) + "\n"
	case figure(result.Values, engine.LLVMSchedule) == 1:
		notes = append(notes, "The schedule is LLVM's own, which is exempt from bench verify.")
	default:
		notes = append(notes, "The function's schedule is verified. Others in best.mir are LLVM's own, as comments there say, and bench verify does not prove them.")
	}
	for name, content := range map[string][]byte{"input.mir": best.Input, "best.mir": best.MIR} {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o666); err != nil {
			return nil, err
		}
	}
	return notes, os.WriteFile(f.Proof.Script, []byte(script+finish(`"$dir"`)+"\n"), 0o777)
}
