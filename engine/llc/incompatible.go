package llc

// MIR is only partly portable between LLVM versions, and a file that a newer llc cannot read
// is no regression. Since the status "incompatible" excuses a failure, it takes evidence, which
// comes from experiments and not from the wording of an error:
//
//  1. The file is not known to be of this llc's version, and does not look cut short.
//  2. llc refuses it with -run-pass=none, which only parses and verifies. A crash is no refusal.
//  3. The same llc does read MIR that it wrote itself, so it is not simply broken.
//
// The weakness is MIR that does not state its version. If an llc refuses such a file, and
// nothing that it writes itself, it cannot be told from a newer version.

import (
	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/internal/input"
	"github.com/occubench/occubench/internal/process"
)

// mayBeFromAnotherVersion takes the text of the job's MIR.
func (j *job) mayBeFromAnotherVersion(text string) bool {
	if major, stamped := loweredBy(text); stamped {
		return major != j.major
	}
	return !input.MayBeCutShort(text, j.machine)
}

// isRefusal tells an llc that turned its input down from one that broke.
func isRefusal(out process.Outcome, p *input.Problem) bool {
	if p.Status != engine.Crashed {
		return p.Status == engine.Failed && !p.Partial
	}
	d := readDiagnostics(out.Stderr)
	if d.outOfMemory || d.isIOFailure() {
		return false
	}
	// The verifier can crash on an instruction that it has just reported.
	return d.badCode != "" || out.Code == 1 && d.firstLine != ""
}

// classifyRefusal returns the failure of the job's MIR, or in its place the status incompatible.
func (j *job) classifyRefusal(failure *input.Problem) error {
	if !j.mayBeForeign {
		return failure
	}
	out, err := j.run(onlyRead...)
	unread := input.AsProblem(err)
	switch {
	case err == nil:
		return failure
	case unread == nil || !isRefusal(out, unread):
		return err
	}
	sound, err := j.readsOwnMIR()
	if err != nil {
		return err
	}
	if !sound {
		// The control may have crashed for a cause that passes, so this is not cached.
		failure.Partial = true
		return failure
	}
	return input.NewProblem(engine.Incompatible,
		"%s cannot read this MIR, which may be from another version; correct it, or lower it again from its IR with `bench lower` (%s)", j.identity.Version, unread.Reason)
}

var onlyRead = []string{"-run-pass=none", "-filetype=null"}

const controlKernel = `define amdgpu_kernel void @control(ptr addrspace(1) %p) {
  store i32 1, ptr addrspace(1) %p
  ret void
}
`

// readsOwnMIR is the control experiment. It tries a small kernel, and then the IR that the
// file was made from, if it has that.
func (j *job) readsOwnMIR() (bool, error) {
	_, read, err := j.roundTrip(controlKernel)
	if !read || !input.WrittenByLLC(j.machine) {
		return read, err
	}
	var module string
	j.machine.EditIR(func(text string) string {
		module = text
		return text
	})
	// The IR may be too new for this llc as well, which says nothing against it.
	lowered, read, err := j.roundTrip(module)
	return read || !lowered, err
}

// roundTrip has llc lower IR and read the MIR back. An error means that the experiment did not finish.
func (j *job) roundTrip(module string) (lowered, read bool, err error) {
	in := engine.Input{Name: "control", Format: engine.IR, Content: []byte(module)}
	own, err := j.Lower(j.ctx, in, j.opts)
	if err != nil || own.Status != engine.OK {
		if own.Status == engine.Timeout || own.problem != nil && own.problem.Partial {
			err = own.Err()
		}
		return false, false, err
	}
	in.Format, in.Content = engine.MIR, own.MIR
	err = j.withJob(j.ctx, in, j.opts, func(control *job) error {
		_, err := control.run(onlyRead...)
		return err
	})
	if p := input.AsProblem(err); p != nil && p.Status == engine.Failed && !p.Partial {
		return true, false, nil
	}
	return true, err == nil, err
}
