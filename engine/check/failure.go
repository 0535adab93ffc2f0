package check

// The rules run an engine several times on one input: with and without debug information, at
// another level, again, or only as far as some pass. An input that the engine cannot compile at
// all is not checked. But if one such run gives a function's code and another does not, the input
// is sound and the engine is at fault, so that is a violation of the rule that asked for the run.

import (
	"errors"
	"fmt"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/internal/input"
	"github.com/occubench/occubench/engine/internal/stage"
)

// runFailure is a run of the engine that left no code for a function. Other problems, such
// as MIR from the wrong stage, are found without running it, and are never its fault.
type runFailure struct {
	problem *input.Problem
	run     *compiled
	when    string // what set the run apart, such as "at -O3"
	unit    *unit  // what was compiled
}

func (f *runFailure) Error() string { return f.problem.Reason }
func (f *runFailure) Unwrap() error { return f.problem }

func asRunFailure(err error) *runFailure {
	f, _ := errors.AsType[*runFailure](err)
	return f
}

var stageNames = map[stage.Stage]string{
	stage.Source:      "when it is asked to print its input",
	stage.Debugified:  "when it is asked to add debug information",
	stage.Unsunk:      "when it is stopped before sinking",
	stage.Sunk:        "when it is stopped after sinking",
	stage.Unscheduled: "when it is stopped before the scheduler",
	stage.Scheduled:   "when it is stopped after the scheduler",
	stage.Spilled:     "when it is stopped after spilling",
	stage.Final:       "when it runs to the end",
}

// engineFailed reports whether a problem came from running the engine.
func engineFailed(out stage.Output, p *input.Problem) bool {
	ran := len(out.Commands) > 0 && p.Status != engine.Skipped
	return ran || p.Partial || p.Status.Died()
}

// apply judges a function. It holds a failed run against the engine if that compiles the same
// text to the end, or the input from which the text was made.
func (r rule) apply(u *unit, function string) (*fault, error) {
	f, err := r.judge(u, function)
	failure := asRunFailure(err)
	if failure == nil {
		return f, err
	}
	if f, err := failure.against(failure.unit, failure.when, function); f != nil || err != nil {
		return f, err
	}
	if original := failure.unit.original; original != nil {
		if f, err := failure.against(original, "once it is rewritten to compare debug information", function); f != nil || err != nil {
			return f, err
		}
	}
	return nil, err
}

// against returns a fault if the engine finishes a function in the control.
func (f *runFailure) against(control *unit, when, function string) (*fault, error) {
	finished := control.at(stage.Final)
	if err := control.has(finished, function); err != nil {
		return nil, fatal(err)
	}
	return failureFault(side{name: "finished", Output: finished.Output}, side{name: "failed", Output: f.run.Output}, when, f), nil
}

// variantRun is one of two runs that ought to give the same code.
type variantRun struct {
	*compiled
	name string // of its files in a reproducer
	when string // what sets it apart, such as "with debug information"
}

// oneSidedFailure returns a fault if only one of two runs has code for a function.
func (u *unit) oneSidedFailure(function string, a, b variantRun) *fault {
	for _, pair := range [][2]variantRun{{a, b}, {b, a}} {
		good, bad := pair[0], pair[1]
		err := u.has(bad.compiled, function)
		lost := asRunFailure(err) != nil || err == errDiscarded
		if lost && u.has(good.compiled, function) == nil {
			return failureFault(side{name: good.name, Output: good.Output}, side{name: bad.name, Output: bad.Output}, bad.when, err)
		}
	}
	return nil
}

func failureFault(good, bad side, when string, cause error) *fault {
	return &fault{
		detail:       fmt.Sprintf("the engine compiles the function, but not %s: %v", when, cause),
		sides:        [2]side{good, bad},
		engineFailed: true,
	}
}
