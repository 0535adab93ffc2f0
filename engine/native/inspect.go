package native

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/internal/input"
	"github.com/occubench/occubench/engine/internal/stage"
	"github.com/occubench/occubench/internal/disk"
	"github.com/occubench/occubench/internal/mir"
	"github.com/occubench/occubench/internal/process"
)

// inspector shows the stages of our passes, and for IR those of the llc that lowers it.
// It stops where our passes do: what llc makes of their result is llc's doing.
type inspector struct {
	*Engine
	program string   // "native", or another build of bench
	flags   []string // those of the engine that the schedule command takes too
	passes  []string // in the order in which they run
}

// Stages is for package check. If the engine's first word is not "native", it names
// another build of bench, whose schedule command then runs the passes.
func (e *Engine) Stages() stage.Compiler {
	words, _ := shellquote.Split(e.identity.Command) // it has been split once
	in := inspector{Engine: e, program: words[0]}
	if path, err := filepath.Abs(in.program); err == nil && strings.Contains(in.program, "/") {
		in.program = path
	}
	for i := 1; i < len(words); i++ {
		name, _, joined := strings.Cut(strings.TrimLeft(words[i], "-"), "=")
		if name != "llc" && name != "passes" {
			in.flags = append(in.flags, words[i])
		} else if !joined {
			i++
		}
	}
	steps, _ := e.steps(engine.Sched) // Open has checked them
	for _, s := range steps {
		if !slices.Contains(in.passes, s.pass) {
			in.passes = append(in.passes, s.pass)
		}
	}
	return in
}

func (e inspector) Compile(ctx context.Context, in engine.Input, opts engine.Options, to stage.Stage) (output stage.Output, err error) {
	output.Input = in
	switch {
	case in.Format == engine.MIR:
		file, err := input.ReadMIR(string(in.Content), opts.Target, opts.Retarget)
		if err != nil {
			return output, err
		}
		if err := input.CheckLaunchFile(file.IR, in.Launches, opts); err != nil {
			return output, err
		}
		output.Input.Content = file.Append(nil)
		output.Text = string(output.Input.Content)
	case e.llc == nil:
		return output, input.Failure("without an llc, the native engine takes only MIR; install llc-22, or name one with --llc")
	default:
		output, err = e.llc.Stages().Compile(ctx, in, opts, min(to, stage.Unscheduled))
		if err != nil || to <= stage.Unscheduled {
			return output, err
		}
	}

	passes := e.passes
	switch to {
	case stage.Sunk:
		passes, output.Pass = []string{"sink"}, "sink"
		if e.Engine.passes != "" && !slices.Contains(e.passes, "sink") {
			return output, nil
		}
	case stage.Scheduled:
		passes = slices.DeleteFunc(slices.Clone(passes), func(pass string) bool { return pass == "sink" || pass == "spill" })
		output.Pass = "remat"
	case stage.Spilled:
		output.Pass = "spill"
		if !slices.Contains(passes, "spill") {
			return output, input.NewProblem(engine.Skipped, "the engine's --passes leave out spill")
		}
	case stage.Final:
	default:
		return output, nil
	}
	output.Commands = append(output.Commands, e.commandLine(passes, opts))
	output.Text, err = e.schedule(ctx, output.Text, in.Launches, passes, opts)
	return output, err
}

func (e inspector) commandLine(passes []string, opts engine.Options) []string {
	program := e.program
	if program == "native" {
		program = "bench"
	}
	return append([]string{program, "schedule", "--target=" + opts.Target.Name(), "--passes=" + passList(passes)}, e.flags...)
}

func passList(passes []string) string { return cmp.Or(strings.Join(passes, ","), "none") }

// schedule fails as a whole if a function does, since that one would come back unchanged.
func (e inspector) schedule(ctx context.Context, text string, launches []engine.Launch, passes []string, opts engine.Options) (_ string, err error) {
	if e.program != "native" {
		return e.scheduleElsewhere(ctx, text, passes, opts)
	}
	some := *e.Engine
	some.passes, opts.Depth = passList(passes), engine.Sched
	out, functions, err := some.scheduleAtEffort(ctx, engine.Input{Format: engine.MIR, Content: []byte(text), Launches: launches}, opts)
	for _, f := range functions {
		if err == nil && f.Status != engine.OK {
			err = input.NewProblem(f.Status, "%s: %s", f.Name, f.Reason)
		}
	}
	return string(out), err
}

// scheduleAtEffort is called at depth sched, so at maximum effort it gives the best of our own tunings by
// pressure, and never a schedule of LLVM's.
func (e *Engine) scheduleAtEffort(ctx context.Context, in engine.Input, opts engine.Options) ([]byte, []engine.Function, error) {
	if e.effort == MaxEffort {
		best, err := e.Search(ctx, in, opts, "", nil)
		return best.MIR, best.Functions, err
	}
	d, in, err := e.prepare(ctx, in, opts)
	if err != nil {
		return nil, nil, err
	}
	s, err := d.run(ctx, string(in.Content))
	return s.text, s.functions, err
}

// endMark follows the MIR that another build is given. The schedule command keeps what lies
// between functions, so output that lacks the mark was cut short.
const endMark = "...\n# end of input\n"

func (e inspector) scheduleElsewhere(ctx context.Context, text string, passes []string, opts engine.Options) (string, error) {
	scratch, err := disk.NewScratch("")
	if err != nil {
		return "", err
	}
	defer scratch.Remove()
	file := filepath.Join(scratch.Path, "input.mir")
	if err := os.WriteFile(file, []byte(text+endMark), 0o600); err != nil {
		return "", err
	}
	// The other build applies the timeout to each function, so ours catches only a broken one.
	limit := opts.Timeout * time.Duration(2+strings.Count(text, "\nname:"))
	args := append(e.commandLine(passes, opts)[1:], "--timeout="+opts.Timeout.String(), file)
	// It is for the checks to judge the result, so a build that would have llc refuse it is told not to.
	help, err := process.Run(ctx, process.Command{Path: e.program, Args: []string{"schedule", "--help"}, Timeout: limit})
	if err != nil {
		return "", err
	}
	if strings.Contains(help.Stdout, "--no-check") {
		args = append(args, "--no-check")
	}
	out, err := process.Run(ctx, process.Command{Path: e.program, Args: args, Timeout: limit})
	scheduled, complete := strings.CutSuffix(out.Stdout, endMark)
	switch {
	case err != nil:
		return "", err
	case out.TimedOut:
		return "", input.NewProblem(engine.Timeout, "the other bench's schedule command did not finish within %v", limit)
	case !out.Succeeded():
		message := strings.TrimSpace(strings.ReplaceAll(out.Stderr, file, "<input>"))
		return "", input.Failure("the other bench's schedule command failed (%v): %s", out.Exit, message[strings.LastIndexByte(message, '\n')+1:])
	case !complete:
		return "", input.CutShort("the other bench's output", "it does not end as its input does")
	}
	return scheduled, nil
}

func (e inspector) Trace(ctx context.Context, in engine.Input, opts engine.Options, to stage.Stage, function string, view stage.View) (dumps []stage.Dump, err error) {
	const lowering = "which llc runs while lowering the IR, before the native passes"
	if in.Format != engine.MIR && e.llc != nil {
		dumps, err = e.llc.Stages().Trace(ctx, in, opts, stage.Unscheduled, function, view)
		for i := range dumps {
			dumps[i].Role = lowering
		}
	}
	if err != nil || view != stage.MachineCode {
		return dumps, err
	}
	start, err := e.Compile(ctx, in, opts, stage.Unscheduled)
	if err != nil {
		return nil, err
	}
	passes := e.passes
	if to == stage.Sunk {
		passes = []string{"sink"}
	}
	for n := range len(passes) + 1 {
		text, dump := start.Text, stage.Dump{Pass: "mir-printer", Role: lowering}
		if n > 0 {
			text, err = e.schedule(ctx, text, in.Launches, passes[:n], opts)
			if err != nil {
				return nil, err
			}
			dump = stage.Dump{Pass: passes[n-1], Role: "one of the native passes"}
		}
		file, err := mir.Parse("the engine's output", text)
		if err != nil {
			return nil, input.Failure("%v", err)
		}
		for _, f := range file.Functions {
			if f.Name == function {
				dump.Text = stage.Body(f)
			}
		}
		dumps = append(dumps, dump)
	}
	return dumps, nil
}
