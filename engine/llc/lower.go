package llc

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/internal/input"
	"github.com/occubench/occubench/internal/disk"
	"github.com/occubench/occubench/internal/ir"
	"github.com/occubench/occubench/internal/mir"
)

// stampPrefix opens lowered files. MIR does not otherwise say which LLVM wrote it.
const stampPrefix = "# Lowered by bench with "

func loweredBy(text string) (major int, stamped bool) {
	version, stamped := strings.CutPrefix(text, stampPrefix)
	return majorOf(version), stamped
}

// Lowered is the outcome of [Engine.Lower].
type Lowered struct {
	Status engine.Status
	Reason string // set unless Status is OK
	MIR    []byte

	problem *input.Problem
}

func notLowered(p *input.Problem) Lowered {
	return Lowered{Status: p.Status, Reason: p.Reason, problem: p}
}

// Err returns nil if Status is OK, and otherwise the failure as another engine passes it on.
func (l Lowered) Err() error {
	if l.problem == nil {
		return nil
	}
	return l.problem
}

// Lower freezes IR or bitcode as the MIR that the scheduler would receive. The same
// input gives the same bytes, and default values are left out, so that as many LLVM
// versions as possible can read it. What llc is known to lose in MIR is mended, but
// nothing is checked; [Engine.CheckHandOver] does that. Errors are as for [Engine.Measure].
func (e *Engine) Lower(ctx context.Context, in engine.Input, opts engine.Options) (Lowered, error) {
	if in.Format == engine.MIR {
		return notLowered(input.NewProblem(engine.Skipped, "the file is MIR already")), nil
	}
	return e.makeMIR(ctx, in, opts, (*job).lower)
}

func (e *Engine) makeMIR(ctx context.Context, in engine.Input, opts engine.Options, step func(*job) (string, error)) (Lowered, error) {
	var text string
	err := e.withJob(ctx, in, opts, func(j *job) (err error) {
		text, err = step(j)
		return err
	})
	if p := input.AsProblem(err); p != nil {
		return notLowered(p), nil
	}
	return Lowered{Status: engine.OK, MIR: []byte(text)}, err
}

func (j *job) lower() (string, error) {
	out, err := j.run("-stop-before="+schedulerPass, "-simplify-mir", removalRemarks)
	if err != nil {
		return "", err
	}
	text := stampPrefix + j.identity.Version + " for " + j.opts.Target.Name() + ".\n" +
		strings.ReplaceAll(out.Stdout, j.dir+string(filepath.Separator), "")
	file, err := mir.Parse("llc's output", text)
	if err != nil {
		return "", input.Failure("%v", err)
	}
	var functions []measured
	for _, f := range file.Functions {
		functions = append(functions, measured{Function: engine.Function{Name: f.Name, Status: engine.OK}, llcName: f.Name})
	}
	for _, f := range j.accountForMissing(functions, out) {
		if f.Status != engine.OK {
			problem := input.Failure("%s: %s", f.Name, f.Reason)
			problem.Partial = f.outputMissing
			return "", problem
		}
	}
	if len(functions) == 0 {
		return "", input.Failure("the file defines no function")
	}
	text, _, err = j.mend(file)
	return text, err
}

// Disassemble returns bitcode as IR text, the way this llc prints it, and any other
// input as it is.
func (e *Engine) Disassemble(ctx context.Context, in engine.Input, opts engine.Options) (engine.Input, error) {
	if in.Format == engine.MIR || in.Format != engine.Bitcode && !ir.IsBitcode(in.Content) {
		return in, nil
	}
	scratch, err := disk.NewScratch("")
	if err != nil {
		return in, err
	}
	defer scratch.Remove()
	dir := scratch.Path
	j := &job{Engine: e, ctx: ctx, opts: opts, dir: dir, path: filepath.Join(dir, "input.bc")}
	text, err := j.disassemble(in.Content)
	if err != nil {
		return in, err
	}
	var out []byte
	for line := range strings.Lines(text + "\n") {
		// llc was given a triple for a module that had none, which must not stick.
		line = strings.TrimPrefix(line, "  ")
		addedTarget := j.module.Triple == "" && strings.HasPrefix(line, "target ")
		if !addedTarget && !strings.HasPrefix(line, "; ModuleID") {
			out = append(out, line...)
		}
	}
	return engine.Input{Name: in.Name, Format: engine.IR, Content: out, Launches: in.Launches}, nil
}
