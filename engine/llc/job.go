package llc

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

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/ir"
	"github.com/occubench/occubench/internal/mir"
	"github.com/occubench/occubench/internal/process"
)

// job is the work on one file for one target. Its methods return a *problem for
// what is wrong with the file, and other errors for what must stop the run.
type job struct {
	*Engine
	ctx  context.Context
	opts engine.Options

	dir, path string // a scratch folder, and llc's input in it
	module    *ir.Module
	machine   *mir.File // nil unless the input is MIR
	triple    string
	foreign   bool // the MIR may be from another LLVM version
}

// withJob prepares the input for llc, and cleans up after do.
func (e *Engine) withJob(ctx context.Context, in engine.Input, opts engine.Options, do func(*job) error) error {
	dir, err := os.MkdirTemp("", "bench-llc-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	j := &job{Engine: e, ctx: ctx, opts: opts, dir: dir}
	if err = j.prepare(in); err == nil {
		err = do(j)
	}
	return cmp.Or(e.checkUnchanged(), err)
}

func (j *job) prepare(in engine.Input) (err error) {
	if len(bytes.TrimSpace(in.Content)) == 0 {
		return failure("the file is empty")
	}
	text, extension := string(in.Content), ".ll"
	bitcode := ir.IsBitcode(in.Content) || in.Format == engine.Bitcode
	if in.Format == engine.MIR {
		bitcode, extension = false, ".mir"
	} else if bitcode {
		extension = ".bc"
	}
	stem, _, _ := strings.Cut(filepath.Base(in.Name), ".")
	j.path = filepath.Join(j.dir, fmt.Sprintf("%.60s%s", cmp.Or(stem, "input"), extension))

	switch {
	case bitcode:
		var disassembled string
		if disassembled, err = j.disassemble(in.Content); err == nil && j.checkPin() != nil {
			text = disassembled // only text can be retargeted
		}
	case in.Format == engine.MIR:
		err = j.readMIR(text)
	case strings.Contains(text, "\x00"):
		err = failure("this is binary data, not LLVM IR")
	default:
		j.module = ir.Scan(text)
	}
	if err != nil {
		return err
	}
	if err := checkTriple(j.module.Triple); err != nil {
		return err
	}
	j.triple = cmp.Or(j.Engine.triple, j.module.Triple, j.defaultTriple())
	if j.opts.Retarget {
		text = j.unpin(text)
	} else if err := j.checkPin(); err != nil {
		return err
	}
	return j.setInput(text)
}

func (j *job) setInput(text string) error { return os.WriteFile(j.path, []byte(text), 0o600) }

func checkTriple(triple string) error {
	if triple != "" && !isAMDGCN(triple) {
		return failure("the file is for %s, not for AMDGPU (amdgcn)", shorten(triple))
	}
	return nil
}

// defaultTriple picks a runtime that accepts a file that names none.
func (j *job) defaultTriple() string {
	switch {
	case j.machine != nil:
		return "amdgcn"
	case slices.ContainsFunc(j.module.Functions, (*ir.Function).IsShader):
		return "amdgcn-amd-amdpal"
	}
	return "amdgcn-amd-amdhsa"
}

// disassemble has llc print bitcode as IR, before any pass has changed it.
func (j *job) disassemble(bitcode []byte) (string, error) {
	triple, err := ir.BitcodeTriple(bitcode)
	if err != nil {
		return "", failure("%v", err)
	}
	if err := cmp.Or(checkTriple(triple), j.setInput(string(bitcode))); err != nil {
		return "", err
	}
	out, err := j.runExactly("-mtriple="+cmp.Or(triple, "amdgcn"), "-stop-before=pre-isel-intrinsic-lowering", "-simplify-mir")
	if err != nil {
		return "", err
	}
	text, _, _ := strings.Cut(strings.TrimPrefix(out.Stdout, "--- |\n"), "\n...\n")
	j.module = ir.Scan(text)
	j.module.Triple = triple
	return text, nil
}

// checkPin catches a "target-cpu" attribute, which would silently override -mcpu.
func (j *job) checkPin() error {
	for _, f := range j.module.Functions {
		if cpu, pinned := f.Attribute("target-cpu"); pinned && !j.opts.Target.Is(cpu) {
			return &problem{engine.Skipped, fmt.Sprintf(
				"the file is pinned to %.40q by its \"target-cpu\" attribute; --retarget compiles it for %s anyway", cpu, j.opts.Target.Name())}
		}
	}
	return nil
}

// unpin drops the processor that a file is pinned to, and its features with it.
// A file that suits the target stays as it is.
func (j *job) unpin(text string) string {
	if j.checkPin() == nil {
		return text
	}
	strip := func(text string) string { return ir.WithoutAttributes(text, "target-cpu", "target-features") }
	if j.machine == nil {
		text = strip(text)
		j.module = ir.Scan(text)
		return text
	}
	j.machine.EditIR(strip)
	j.module = j.machine.IR
	return string(j.machine.Append(nil))
}

// run runs llc on the input, for the job's target.
func (j *job) run(args ...string) (process.Outcome, error) {
	return j.runExactly(append([]string{"-mtriple=" + j.triple, "-mcpu=" + j.opts.Target.Name()}, args...)...)
}

func (j *job) runExactly(args ...string) (process.Outcome, error) {
	command := j.command(j.opts.Timeout, j.opts.Memory, append(args, j.path, "-o", "-")...)
	command.Env = append(command.Env, "TMPDIR="+j.dir) // what a killed llc leaves goes with the folder
	out, err := process.Run(j.ctx, command)
	if err != nil {
		return out, err
	}
	// Reasons are stored by content, so they cannot hold a path.
	out.Stderr = strings.ReplaceAll(out.Stderr, j.path, "<input>")
	if problem := diagnose(out, j.opts); problem != nil {
		return out, problem
	}
	return out, nil
}

func asProblem(err error) *problem {
	p, _ := errors.AsType[*problem](err)
	return p
}
