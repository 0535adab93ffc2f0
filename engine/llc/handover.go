package llc

// MIR that is handed over may end up on a GPU, so exit status 0 from llc is not enough. It is
// finished under the machine verifier, and its descriptors are compared with those that llc gives
// from the IR. MIR whose IR is not at hand is held to what its own header and code expect.
//
// Before that, package roundtrip mends what llc is known to lose or to refuse:
//
//   - On gfx11, the padding of a kernel's user SGPRs is lost, so it would read its workgroup's id from the
//     wrong register. From LLVM 22, the header states it as preloaded SGPRs.
//   - A local function saves no callee-saved register, while its callers count on that. Its calls in the IR
//     are marked "tail", so that it saves them. That takes more scratch than the same code from IR.
//   - Stack objects that are reached through one base register drift apart. The first gets the alignment of
//     the whole block.
//   - hidden_dynamic_lds_size drops out of a kernel's arguments, so the IR declares
//     llvm.amdgcn.KERNEL.dynlds.
//   - A callable shader gains four user SGPRs, so the header omits its scratch buffer.
//   - A block with an S_ENDPGM inside it is split.
//   - Before LLVM 23, a fence's mmra tag cannot be read, and is dropped. The fence then orders every
//     address space.
//   - Convergence tokens fail verification, and are dropped. An unused local function crashes llc, and is
//     skipped. Before LLVM 20, a poison address cannot be read, and is spelled undef.

import (
	"context"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/internal/input"
	"github.com/occubench/occubench/engine/internal/kernel"
	"github.com/occubench/occubench/engine/internal/roundtrip"
	"github.com/occubench/occubench/internal/mir"
)

// mend returns the text of MIR that llc wrote, such that this llc reads it rightly, and what that took.
func (j *job) mend(file *mir.File) (text string, done []string, err error) {
	if j.widenVCC(file) {
		done = append(done, "wrote implicit $vcc_lo as $vcc")
	}
	plain, err := j.plainFrames(file)
	if err != nil {
		return "", nil, err
	}
	file, more, err := roundtrip.Mend(file, roundtrip.Reader{Major: j.major, Target: j.opts.Target, PlainFrames: plain})
	if err != nil {
		return "", nil, input.Failure("%v", err)
	}
	return string(file.Append(nil)), append(done, more...), nil
}

// framesNote tells a later reader of the MIR, who lacks the IR, that the stacks have been seen to.
const framesNote = "# The stack objects are aligned as llc needs them.\n"

// notedPlainFrames is for MIR whose IR is not at hand, and goes by that note.
func notedPlainFrames(file *mir.File) map[string]bool {
	plain := map[string]bool{}
	for _, name := range roundtrip.FramesAtRisk(file) {
		plain[name] = strings.Contains(file.Preamble, framesNote)
	}
	return plain
}

// plainFrames finds the stacks that need no mending although they look as if they might. That
// takes the IR, and a further process for the few files that have such a stack.
func (j *job) plainFrames(file *mir.File) (map[string]bool, error) {
	const pass = "localstackalloc"
	atRisk := roundtrip.FramesAtRisk(file)
	if len(atRisk) == 0 {
		return nil, nil
	}
	if j.machine != nil {
		return notedPlainFrames(file), nil
	}
	file.Preamble = strings.Replace(file.Preamble, "\n", "\n"+framesNote, 1) // after the stamp
	out, err := j.run("-stop-after="+pass, "-print-before="+pass, "-print-after="+pass, "-filter-print-funcs="+strings.Join(atRisk, ","), "-filetype=null")
	return roundtrip.PlainFrames(out.Stderr), err
}

// Mend does to MIR that llc wrote what [Engine.Lower] does to its own, and says what it did. It
// leaves hand-written MIR as it is. What is wrong with the file is an error here.
func (e *Engine) Mend(ctx context.Context, in engine.Input, opts engine.Options) (_ engine.Input, done []string, err error) {
	err = e.withJob(ctx, in, opts, func(j *job) (err error) {
		if !input.WrittenByLLC(j.machine) {
			return nil
		}
		var text string
		text, done, err = j.mend(j.machine)
		if len(done) > 0 {
			in.Content = []byte(text)
		}
		return err
	})
	return in, done, err
}

// MendWithoutLLC is [Engine.Mend] for MIR that no llc here takes. It restores what the final code
// depends on, or fails. What an llc may refuse is left, since that cannot go unnoticed.
func MendWithoutLLC(in engine.Input, opts engine.Options) (_ engine.Input, done []string, err error) {
	file, err := input.ReadMIR(string(in.Content), opts.Target, opts.Retarget)
	if err != nil || !input.WrittenByLLC(file) {
		return in, nil, err
	}
	done, err = roundtrip.MendLosses(file, roundtrip.Reader{Major: LoweredBy(in.Content), Target: opts.Target, PlainFrames: notedPlainFrames(file)})
	if err == nil {
		err = roundtrip.CheckUserSGPRs(file)
	}
	if err != nil {
		return in, nil, input.Failure("%v", err)
	}
	if len(done) > 0 {
		in.Content = file.Append(nil)
	}
	return in, done, nil
}

// CheckReads returns why llc cannot take some MIR from the scheduler on, as far as parsing it shows.
func (e *Engine) CheckReads(ctx context.Context, in engine.Input, opts engine.Options) error {
	return e.withInput(ctx, in, opts, func(j *job) error {
		if err := j.checkStage(); err != nil {
			return err
		}
		_, err := j.run(onlyRead...)
		return err
	})
}

// Major is the engine's LLVM version.
func (e *Engine) Major() int { return e.major }

// LoweredBy returns the LLVM version that [Engine.Lower] noted in some MIR, or 0.
func LoweredBy(text []byte) int {
	major, _ := loweredBy(string(text[:min(len(text), 2*len(stampPrefix))]))
	return major
}

// CheckHandOver returns why some MIR must not be handed over, or nil. The source is what it was
// made from, and may have further functions. An engine that links checks the linked MIR.
func (e *Engine) CheckHandOver(ctx context.Context, text []byte, source engine.Input, opts engine.Options) error {
	var got roundtrip.Descriptors
	made := engine.Input{Name: source.Name, Format: engine.MIR, Content: text}
	err := e.withInput(ctx, made, opts, func(j *job) (err error) {
		if err := roundtrip.CheckUserSGPRs(j.machine); err != nil {
			return input.Failure("%v", err)
		}
		if _, err := j.link(); err != nil {
			return err
		}
		got, err = j.descriptors("-start-before="+schedulerPass, "-verify-machineinstrs")
		return explained(err, j.identity.Version+" cannot finish the MIR")
	})
	if err != nil || source.Format == engine.MIR {
		return err
	}
	source.Launches = nil
	return e.withInput(ctx, source, opts, func(j *job) error {
		want, err := j.descriptors()
		if err != nil {
			return explained(err, "the IR does not compile, so there is no descriptor to compare with")
		}
		if err := got.Compare(want); err != nil {
			return input.Failure("%s loses part of a descriptor in MIR: %v", j.identity.Version, err)
		}
		return nil
	})
}

// Finish takes MIR from the scheduler to assembly. It mends the MIR, and links its calls for
// this very llc and its flags, so the linked MIR never outlives the callees that it is right for.
func (e *Engine) Finish(ctx context.Context, in engine.Input, opts engine.Options) (assembly string, err error) {
	in, _, err = e.Mend(ctx, in, opts)
	if err != nil {
		return "", err
	}
	err = e.Linking().withInput(ctx, in, opts, func(j *job) (err error) {
		if err := j.checkStage(); err != nil {
			return err
		}
		if err := roundtrip.CheckUserSGPRs(j.machine); err != nil {
			return input.Failure("%v", err)
		}
		if _, err := j.link(); err != nil {
			return err
		}
		assembly, err = j.assembly("-start-before=" + schedulerPass)
		return err
	})
	return assembly, err
}

// VerifiesLiveness reports whether MIR passes llc's verifier once that has live intervals. Merely to
// read a file, llc does without them, and so does not notice the use of a subregister that nothing defines.
func (e *Engine) VerifiesLiveness(ctx context.Context, in engine.Input, opts engine.Options) (bool, error) {
	err := e.withInput(ctx, in, opts, func(j *job) error {
		_, err := j.run("-run-pass=liveintervals,machineverifier", "-filetype=null")
		return err
	})
	if input.AsProblem(err) != nil {
		return false, nil
	}
	return err == nil, err
}

func (j *job) assembly(args ...string) (string, error) {
	if j.usesNewManager() {
		args = append(args, "-enable-new-pm=0") // which may write no assembly
	}
	out, err := j.run(args...)
	return out.Stdout, err
}

func (j *job) descriptors(args ...string) (roundtrip.Descriptors, error) {
	assembly, err := j.assembly(args...)
	if err != nil {
		return nil, err
	}
	found, err := roundtrip.ReadDescriptors(assembly)
	if err != nil {
		return nil, input.Failure("%v", err)
	}
	return found, nil
}

// explained opens the reason of a problem with what it means, and passes anything else on.
func explained(err error, meaning string) error {
	p := input.AsProblem(err)
	if p == nil {
		return err
	}
	longer := input.NewProblem(p.Status, "%s: %s", meaning, p.Reason)
	longer.Partial = p.Partial
	return longer
}

// Freeze is [Engine.Lower] for MIR that is handed over. It carries the rules among the input's
// launches, and has passed [Engine.CheckHandOver] unless unchecked is set.
func (e *Engine) Freeze(ctx context.Context, in engine.Input, opts engine.Options, unchecked bool) (Lowered, error) {
	lowered, err := e.Lower(ctx, in, opts)
	if err != nil || lowered.Status != engine.OK {
		return lowered, err
	}
	lowered.MIR = kernel.WithRules(lowered.MIR, in.Launches)
	if !unchecked {
		err = e.CheckHandOver(ctx, lowered.MIR, in, opts)
	}
	if p := input.AsProblem(err); p != nil {
		return notLowered(p), nil
	}
	return lowered, err
}
