// Package input decides whether a file suits a run, the same way for every engine.
package input

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/ir"
	"github.com/occubench/occubench/internal/mir"
	"github.com/occubench/occubench/targets"
)

// Problem is why a file yields no function. Unlike other errors, it does not stop a run.
type Problem struct {
	Status engine.Status
	Reason string
}

func (p *Problem) Error() string { return p.Reason }

const maxReasonLength = 500

// NewProblem makes a problem whose reason is short enough to store and show.
func NewProblem(status engine.Status, format string, args ...any) *Problem {
	reason := fmt.Sprintf(format, args...)
	if len(reason) > maxReasonLength {
		reason = strings.ToValidUTF8(reason[:maxReasonLength], "") + "..."
	}
	return &Problem{status, reason}
}

// Failure makes a problem with the status failed.
func Failure(format string, args ...any) *Problem { return NewProblem(engine.Failed, format, args...) }

// AsProblem returns the problem that err is, or nil.
func AsProblem(err error) *Problem {
	p, _ := errors.AsType[*Problem](err)
	return p
}

// ResultOf turns a problem into the file's result, and passes anything else on.
func ResultOf(result engine.Result, err error) (engine.Result, error) {
	if p := AsProblem(err); p != nil {
		return engine.FileResult(p.Status, p.Reason), nil
	}
	return result, err
}

// IsAMDGCN reports whether a triple is that of the processors in package targets.
func IsAMDGCN(triple string) bool { return triple == "amdgcn" || strings.HasPrefix(triple, "amdgcn-") }

// CheckTriple refuses a file for another architecture.
func CheckTriple(triple string) error {
	if triple != "" && !IsAMDGCN(triple) {
		return Failure("the file is for %.80s, not for AMDGPU (amdgcn)", triple)
	}
	return nil
}

// CheckPin catches a "target-cpu" attribute, which in llc silently overrides -mcpu.
func CheckPin(module *ir.Module, target targets.Target) error {
	for _, f := range module.Functions {
		if cpu, pinned := f.Attribute("target-cpu"); pinned && !target.Is(cpu) {
			return NewProblem(engine.Skipped,
				"the file is pinned to %.40q by its \"target-cpu\" attribute; --retarget compiles it for %s anyway", cpu, target.Name())
		}
	}
	return nil
}

// Unpin drops from IR the processor that it is pinned to, and its features with it.
func Unpin(text string) string { return ir.WithoutAttributes(text, "target-cpu", "target-features") }

// ReadMIR parses MIR for a target, and refuses a file that was cut short.
func ReadMIR(text string, target targets.Target, retarget bool) (*mir.File, error) {
	file, err := mir.Parse("", text)
	if syntax, ok := errors.AsType[*mir.Error](err); ok {
		return nil, Failure("line %d, column %d: %s", syntax.Line, syntax.Column, syntax.Cause)
	}
	if len(file.Functions) == 0 {
		return nil, Failure("the file defines no machine function")
	}
	if WrittenByLLC(file) && !strings.Contains(text[max(0, len(text)-200):], "\n...") && looksUnfinished(file) {
		return nil, Failure("line %d: the file is cut short: it ends inside a function", strings.Count(strings.TrimRight(text, "\n"), "\n")+1)
	}
	if err := cmp.Or(CheckTriple(file.IR.Triple), checkDefined(file)); err != nil {
		return nil, err
	}
	if err := CheckPin(file.IR, target); err != nil {
		if !retarget {
			return nil, err
		}
		file.EditIR(Unpin)
	}
	return file, nil
}

// embeddedIR matches the literal block that opens a file with IR, even if that is empty.
var embeddedIR = regexp.MustCompile(`(?m)^[- \t]*\|`)

// checkDefined refuses a function that the file's IR lacks, as llc does. Its attributes, and
// so its budget, would be unknown. Without any IR, llc makes the functions up.
func checkDefined(file *mir.File) error {
	if !embeddedIR.MatchString(file.Preamble) {
		return nil
	}
	declared := sync.OnceValue(func() map[string]bool { // which is enough for llc
		names := map[string]bool{}
		for _, part := range ir.Parts(file.Preamble) {
			names[part.Name] = part.Keyword == "declare"
		}
		return names
	})
	for _, f := range file.Functions {
		if f.Name != "" && file.IR.Function(f.Name) == nil && !declared()["@"+f.Name] {
			return Failure("line %d: the function %.100q is not defined in the file's IR; correct its name, or define it there", f.Line, f.Name)
		}
	}
	return nil
}

// WrittenByLLC tells llc's output from MIR that a person wrote.
func WrittenByLLC(file *mir.File) bool { return strings.Contains(file.Preamble, "\n  ; ModuleID = ") }

// looksUnfinished tells a truncated file from one whose closing "..." was edited away.
func looksUnfinished(file *mir.File) bool {
	blocks := file.Functions[len(file.Functions)-1].Blocks
	if len(file.Functions) < len(file.IR.Functions) || len(blocks) == 0 {
		return true
	}
	instrs := blocks[len(blocks)-1].Instrs
	return len(instrs) == 0 || !instrs[len(instrs)-1].Has(mir.Terminator)
}
