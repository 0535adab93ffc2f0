package llc

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/internal/input"
	"github.com/occubench/occubench/engine/internal/kernel"
	"github.com/occubench/occubench/internal/disk"
	"github.com/occubench/occubench/internal/ir"
	"github.com/occubench/occubench/internal/mir"
	"github.com/occubench/occubench/internal/process"
)

// job is the work on one file for one target. Its methods return an *input.Problem for
// what is wrong with the file, and other errors for what must stop the run.
type job struct {
	*Engine
	ctx  context.Context
	opts engine.Options

	dir, path    string // a scratch folder, and llc's input in it
	module       *ir.Module
	machine      *mir.File // nil unless the input is MIR
	launches     []engine.Launch
	triple       string
	statedTriple string // in llc's output, once that is read; a wrapper may have replaced ours
	features     string // that the engine adds to every function
	mayBeForeign bool   // the MIR is not known to be from this LLVM version
	quietDumps   bool   // llc dumps only the functions that its scheduler changed
	partial      bool   // a further process was cut short, so a value is unknown
}

// withJob is withInput for a job that also knows the engine's features.
func (e *Engine) withJob(ctx context.Context, in engine.Input, opts engine.Options, do func(*job) error) error {
	return e.withInput(ctx, in, opts, func(j *job) (err error) {
		j.features, err = j.FeaturesFor(ctx, opts)
		if died(err) {
			// If the engine dies on the file too, that is the failure that a user can repeat.
			if own := do(j); died(own) {
				return own
			}
		}
		if err != nil {
			return err
		}
		return do(j)
	})
}

// died reports whether an error is a crash or a timeout of the engine.
func died(err error) bool {
	p := input.AsProblem(err)
	return p != nil && p.Status.Died()
}

// withInput prepares the input for llc, and cleans up after do.
func (e *Engine) withInput(ctx context.Context, in engine.Input, opts engine.Options, do func(*job) error) error {
	e, in, err := e.forInput(in)
	if err != nil {
		return err
	}
	scratch, err := disk.NewScratch("")
	if err != nil {
		return err
	}
	defer scratch.Remove()
	dir := scratch.Path
	j := &job{Engine: e, ctx: ctx, opts: opts, dir: dir, launches: in.Launches}
	err = j.prepare(in)
	if err == nil {
		err = do(j)
	}
	return cmp.Or(e.checkUnchanged(), e.checkSameBackEnd(ctx, opts.Timeout), err)
}

func (j *job) prepare(in engine.Input) (err error) {
	if len(bytes.TrimSpace(in.Content)) == 0 {
		return input.Failure("the file is empty")
	}
	text, extension := string(in.Content), ".ll"
	bitcode := ir.IsBitcode(in.Content) || in.Format == engine.Bitcode
	if in.Format == engine.MIR {
		bitcode, extension = false, ".mir"
	} else if bitcode {
		extension = ".bc"
	}
	stem, _, _ := strings.Cut(filepath.Base(in.Name), ".")
	j.path = filepath.Join(j.dir, fmt.Sprintf("%.60s%s", cmp.Or(strings.Map(readableInYAML, stem), "input"), extension))

	if in.Format == engine.MIR {
		text, err = j.readMIR(text)
	} else {
		text, err = j.readIR(text, bitcode)
	}
	if err != nil {
		return err
	}
	if err := input.CheckLaunchFile(j.module, j.launches, j.opts); err != nil {
		return err
	}
	j.triple = j.chooseTriple()
	return j.setInput(text)
}

// readableInYAML is for a file's name, which llc copies into its MIR unescaped. It cannot read
// that back if the name has a control character or is not UTF-8.
func readableInYAML(r rune) rune {
	if r == utf8.RuneError || !unicode.IsPrint(r) {
		return '_'
	}
	return r
}

// firstWithNewTriples is the LLVM version that reads "amdgpu" and its subarchitectures.
const firstWithNewTriples = 23

func (j *job) chooseTriple() string {
	own := j.module.Triple
	if j.major < firstWithNewTriples || !input.TripleAdmits(own, j.opts.Target) {
		own = input.PortableTriple(own)
	}
	return cmp.Or(j.Engine.triple, own, j.defaultTriple())
}

// readMIR and readIR return the text to give to llc.
func (j *job) readMIR(text string) (_ string, err error) {
	if j.Engine.triple != "" {
		text = input.WithoutSubarchitecture(text) // the flag overrides it, so it pins nothing
	}
	j.machine, err = input.ReadMIR(text, j.opts.Target, j.opts.Retarget)
	if err != nil {
		return "", err
	}
	j.module = j.machine.IR
	j.mayBeForeign = j.mayBeFromAnotherVersion(text)
	if j.opts.Retarget {
		text = string(j.machine.Append(nil))
	}
	return text, nil
}

func (j *job) readIR(content string, bitcode bool) (_ string, err error) {
	text := content
	switch {
	case bitcode:
		text, err = j.disassemble([]byte(content))
		if err != nil {
			return "", err
		}
	case strings.Contains(text, "\x00"):
		return "", input.Failure("this is binary data, not LLVM IR")
	default:
		j.module = ir.Scan(text)
	}
	if err := input.CheckOptimized(j.module); err != nil {
		return "", err
	}
	if j.Engine.triple != "" {
		j.module.Triple = input.PortableTriple(j.module.Triple) // the flag overrides it, so it pins nothing
	}
	pin := input.CheckPin(j.module, j.opts.Target)
	if err := input.CheckTriple(j.module.Triple); err != nil || pin == nil || !j.opts.Retarget {
		return content, cmp.Or(err, pin)
	}
	triple := j.module.Triple
	text = input.Unpin(text)
	j.module = ir.Scan(text)
	j.module.Triple = triple
	return text, nil
}

// context is what the model needs, given the features that llc's output states.
func (j *job) context(features string) kernel.Context {
	return kernel.Context{
		Target: j.opts.Target, Triple: cmp.Or(j.statedTriple, j.triple), Features: j.features + j.trusted(features), Module: j.module, Launches: j.launches,
	}
}

func (j *job) setInput(text string) error {
	if j.machine != nil {
		text = withFinalLineEnd(text)
	}
	return os.WriteFile(j.path, []byte(text), 0o600)
}

// withFinalLineEnd is for MIR. LLVM's YAML reader takes "..." for the end of a document only
// before a line end, and its MIR reader needs one after the last instruction.
func withFinalLineEnd(text string) string {
	if strings.HasSuffix(text, "\n") {
		return text
	}
	return strings.TrimRight(text, " \t") + "\n"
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
		return "", input.Failure("%v", err)
	}
	if err := cmp.Or(input.CheckTriple(triple), j.setInput(string(bitcode))); err != nil {
		return "", err
	}
	out, err := j.runExactly("-mtriple="+cmp.Or(input.PortableTriple(triple), "amdgcn"), stopAtOnce, "-simplify-mir")
	if err != nil {
		return "", err
	}
	text, _, _ := strings.Cut(strings.TrimPrefix(out.Stdout, "--- |\n"), "\n...\n")
	j.module = ir.Scan(text)
	j.module.Triple = triple
	return text, nil
}

// run runs llc on the input, for the job's target.
func (j *job) run(args ...string) (process.Outcome, error) {
	return j.runExactly(append([]string{"-mtriple=" + j.triple, "-mcpu=" + j.opts.Target.Name()}, args...)...)
}

func (j *job) runExactly(args ...string) (process.Outcome, error) {
	command := j.command(j.opts.Timeout, j.opts.Memory, append(j.forManager(args), j.path, "-o", "-")...)
	command.Env = append(command.Env, "TMPDIR="+j.dir) // what a killed llc leaves goes with the folder
	out, err := process.Run(j.ctx, command)
	if err != nil {
		return out, err
	}
	out.Stderr = j.withoutScratchPaths(out.Stderr)
	if problem := diagnose(out, j.opts); problem != nil {
		return out, problem
	}
	if out.Stdout == "" && j.triple != "" && !printsMIR(args) {
		err = j.checkWritesAssembly()
	}
	return out, cmp.Or(err, checkComplete(args, out))
}
