// Package input decides whether a file suits a run, the same way for every engine.
package input

import (
	"errors"
	"fmt"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/ir"
	"github.com/occubench/occubench/targets"
)

// Problem is why a file yields no function. Unlike other errors, it does not stop a run.
type Problem struct {
	Status engine.Status
	Reason string
	// Partial is set if output of the engine is missing or in doubt. That can depend on the
	// machine, so the result must not be cached.
	Partial bool
}

func (p *Problem) Error() string { return p.Reason }

const maxReasonLength = 500

// NewProblem makes a problem whose reason is short enough to store and show.
func NewProblem(status engine.Status, format string, args ...any) *Problem {
	reason := fmt.Sprintf(format, args...)
	if len(reason) > maxReasonLength {
		reason = strings.ToValidUTF8(reason[:maxReasonLength], "") + "..."
	}
	return &Problem{Status: status, Reason: reason}
}

// Failure makes a problem with the status failed.
func Failure(format string, args ...any) *Problem { return NewProblem(engine.Failed, format, args...) }

// CutShort is the failure of an engine that claims success, although a stream of its output is incomplete.
func CutShort(stream, evidence string) *Problem {
	p := Failure("%s is cut short: %s", stream, evidence)
	p.Partial = true
	return p
}

// AsProblem returns the problem that err is, or nil.
func AsProblem(err error) *Problem {
	p, _ := errors.AsType[*Problem](err)
	return p
}

// ResultOf turns a problem into the file's result, and passes anything else on.
func ResultOf(result engine.Result, err error) (engine.Result, error) {
	if p := AsProblem(err); p != nil {
		result = engine.FileResult(p.Status, p.Reason)
		result.Partial = p.Partial
		return result, nil
	}
	return result, err
}

// CheckPin catches a "target-cpu" attribute, which in llc silently overrides -mcpu, and a
// triple that names another processor.
func CheckPin(module *ir.Module, target targets.Target) error {
	if !TripleAdmits(module.Triple, target) {
		return NewProblem(engine.Skipped,
			"the file is pinned to other processors by its triple, %.80s; --retarget compiles it for %s anyway", module.Triple, target.Name())
	}
	for _, f := range module.Functions {
		if cpu, pinned := f.Attribute("target-cpu"); pinned && !target.Is(cpu) {
			return NewProblem(engine.Skipped,
				"the file is pinned to %.40q by its \"target-cpu\" attribute; --retarget compiles it for %s anyway", cpu, target.Name())
		}
	}
	return nil
}

// CheckOptimized skips clang's IR from before optimization. llc would compile it, but to code that no build makes.
func CheckOptimized(module *ir.Module) error {
	if module.AwaitsOptimizer() && CheckTriple(module.Triple) == nil {
		return NewProblem(engine.Skipped, "this is clang's IR from before optimization, as -save-temps leaves it, so its figures are not the kernel's; "+
			"read the .s or the object with --engine built, or get the optimized IR with -emit-llvm")
	}
	return nil
}

// Unpin drops from IR the processor that it is pinned to, and its features with it.
func Unpin(text string) string {
	return WithoutSubarchitecture(ir.WithoutAttributes(text, "target-cpu", "target-features"))
}
