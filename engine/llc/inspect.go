package llc

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/internal/input"
	"github.com/occubench/occubench/engine/internal/stage"
	"github.com/occubench/occubench/internal/ir"
)

const (
	sinkPass = "machine-sink"
	// afterAllocation runs before anything merges blocks or expands spills.
	afterAllocation = "si-fix-vgpr-copies"
)

// inspector shows an engine's stages.
type inspector struct{ *Engine }

// Stages is for package check.
func (e *Engine) Stages() stage.Compiler { return inspector{e} }

// StagesAtO3 is Stages with -O3 added to the flags. It is nil if they set a level already.
func (e *Engine) StagesAtO3() stage.Compiler {
	if slices.ContainsFunc(e.flags, optimizationLevel.MatchString) {
		return nil
	}
	raised := *e
	raised.flags, raised.identity.Command = append(slices.Clip(e.flags), "-O3"), e.identity.Command+" -O3"
	return inspector{&raised}
}

var optimizationLevel = regexp.MustCompile(`^--?O=?\d?$`)

func (e inspector) Compile(ctx context.Context, in engine.Input, opts engine.Options, to stage.Stage) (output stage.Output, err error) {
	err = e.withJob(ctx, in, opts, func(j *job) (err error) {
		switch to {
		case stage.Source:
			output.Text, err = j.source()
		case stage.Debugified:
			output, err = j.debugify(in)
		default:
			output, err = j.compile(in, to)
		}
		return err
	})
	return output, err
}

func (j *job) compile(in engine.Input, to stage.Stage) (stage.Output, error) {
	args, err := j.stageArgs(to)
	if err != nil {
		return stage.Output{}, err
	}
	out, runErr := j.runAdapting(args)
	output, err := j.describeRun(in, args)
	if err := cmp.Or(err, runErr); err != nil {
		return output, err
	}
	output.Text = strings.ReplaceAll(out.Stdout, j.dir+string(filepath.Separator), "")
	output.Pass = map[stage.Stage]string{stage.Sunk: sinkPass, stage.Scheduled: schedulerPass, stage.Spilled: "greedy"}[to]
	output.DroppedDebug = strings.Contains(out.Stderr, "ignoring invalid debug info") || strings.Contains(out.Stderr, "ignoring debug info")
	if to == stage.Final {
		output.Assembly = j.finalCode(out.Stdout)
	}
	return output, nil
}

// describeRun says how to repeat a run by hand, with the input as llc was given it.
func (j *job) describeRun(in engine.Input, args []string) (_ stage.Output, err error) {
	in.Content, err = os.ReadFile(j.path)
	if in.Format == engine.Bitcode && !ir.IsBitcode(in.Content) {
		in.Format = engine.IR // it was retargeted
	}
	return stage.Output{Input: in, Commands: [][]string{j.commandLine(args)}}, err
}

func (j *job) stageArgs(to stage.Stage) (args []string, err error) {
	pass := schedulerPass
	switch to {
	case stage.Unsunk, stage.Sunk:
		pass = sinkPass
	case stage.Spilled:
		args = []string{"-stop-before=" + afterAllocation, "-simplify-mir"}
		fallthrough
	case stage.Final:
		if j.machine != nil {
			args = append(args, "-start-before="+schedulerPass)
		}
		return args, j.checkSchedulable()
	}
	switch before := to == stage.Unsunk || to == stage.Unscheduled; {
	case j.machine == nil && before:
		args = []string{"-stop-before=" + pass}
	case j.machine == nil && to == stage.Scheduled:
		stop, err := j.stopAtScheduler()
		return []string{stop, "-simplify-mir"}, err
	case j.machine == nil:
		args = []string{"-stop-after=" + pass}
	case before:
		args = []string{"-run-pass=none"} // which numbers the registers as any other pass will
	default:
		args = []string{"-run-pass=" + pass}
	}
	if to == stage.Scheduled {
		err = j.checkSchedulable()
	}
	return append(args, "-simplify-mir"), err
}

func (j *job) checkSchedulable() error {
	if j.checkStage() != nil {
		return input.Failure("the MIR is from an earlier stage than the scheduler")
	}
	return nil
}

// commandLine is what runs llc for the job from any folder, without the input and output.
func (j *job) commandLine(args []string) []string {
	words, _ := shellquote.Split(j.identity.Command) // it has been split once
	if path, err := filepath.Abs(words[0]); err == nil && strings.Contains(words[0], "/") {
		words[0] = path
	}
	return slices.Concat(words, []string{"-mtriple=" + j.triple, "-mcpu=" + j.opts.Target.Name()}, j.forManager(args))
}

func (j *job) finalCode(text string) map[string]stage.Code {
	asm, byName := parseAssembly(text), map[string]stage.Code{}
	symbols := newResolver(j.opts.Target, asm.symbols, false)
	for _, f := range asm.functions {
		code := stage.Code{Hash: f.codeHash}
		readFigures(&code.Values, f, symbols) // those that cannot be read stay unknown
		byName[cmp.Or(ir.SymbolName(f.symbol), f.label)] = code
	}
	return byName
}

func (j *job) source() (string, error) {
	content, err := os.ReadFile(j.path)
	if err != nil || !ir.IsBitcode(content) {
		return string(content), err
	}
	out, err := j.run(stopAtOnce, "-simplify-mir")
	return j.embeddedIR(out.Stdout), err
}

func (j *job) embeddedIR(text string) string {
	text, _, _ = strings.Cut(strings.TrimPrefix(text, "--- |"), "\n...\n")
	return strings.ReplaceAll(strings.ReplaceAll(text, "\n  ", "\n"), j.dir+string(filepath.Separator), "")[min(1, len(text)):] + "\n"
}

var (
	replaceable = regexp.MustCompile(`(?m)^[ \t]*define (weak_odr|weak|linkonce_odr|linkonce) `)
	definition  = regexp.MustCompile(`(?m)^[ \t]*define `)
)

// debugify gives every instruction a location and every value a variable. llc has no such
// pass for IR, but the one for MIR starts by doing that to the embedded module.
func (j *job) debugify(in engine.Input) (output stage.Output, err error) {
	text, err := j.source()
	if err != nil {
		return output, err
	}
	// The pass leaves out functions that the linker may replace, so they lose their linkage for now.
	var linkages []string
	for _, at := range definition.FindAllStringIndex(text, -1) {
		linkages = append(linkages, cmp.Or(replaceable.FindString(text[at[0]:min(len(text), at[1]+len("linkonce_odr "))]), "define "))
	}
	text = replaceable.ReplaceAllString(text, "define ")
	j.path += ".mir"
	in.Format = engine.MIR
	if err := j.setInput("--- |\n  ; IR\n  " + strings.ReplaceAll(text, "\n", "\n  ") + "\n...\n"); err != nil {
		return output, err
	}
	args := []string{"-run-pass=mir-debugify", "-simplify-mir"}
	out, runErr := j.run(args...)
	output, err = j.describeRun(in, args)
	if err := cmp.Or(err, runErr); err != nil {
		return output, err
	}
	output.Text = restoreLinkages(j.embeddedIR(out.Stdout), linkages)
	return output, nil
}

// restoreLinkages opens each definition with the words that it had.
func restoreLinkages(text string, linkages []string) string {
	if len(definition.FindAllStringIndex(text, -1)) != len(linkages) {
		return text
	}
	return definition.ReplaceAllStringFunc(text, func(string) (words string) {
		words, linkages = linkages[0], linkages[1:]
		return words
	})
}
