// Package check tests an engine against the invariants of scheduling, a file at a time.
//
// A rule looks only at the code that the engine shows before and after a pass, so it
// judges every engine alike. Each gives a function one of three verdicts, and one that
// could not be applied is never a pass.
package check

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/internal/input"
	"github.com/occubench/occubench/engine/internal/stage"
	"github.com/occubench/occubench/engine/llc"
	"github.com/occubench/occubench/engine/native"
)

// rule judges one function. An *input.Problem says why it could not.
type rule struct {
	name  string
	judge func(u *unit, function string) (*fault, error)
}

var rules = []rule{
	{"debug-invariance", debugInvariance},
	{"debug-placement", debugPlacement},
	{"temporal-divergence", temporalDivergence},
	{"legal-moves", legalMoves},
	{"register-budget", registerBudget},
	{"exec-mask", execMask},
	{"determinism", determinism},
}

// ruleNames returns the name of every rule.
func ruleNames() (names []string) {
	for _, r := range rules {
		names = append(names, r.name)
	}
	return names
}

// SelectRules puts names in the order in which the rules are applied, and refuses unknown ones. None means all.
func SelectRules(names []string) ([]string, error) {
	wanted := map[string]bool{}
	for _, name := range names {
		tidy := strings.ToLower(strings.TrimSpace(name))
		if !slices.Contains(ruleNames(), tidy) {
			return nil, fmt.Errorf("unknown rule %q; the rules are %s", name, strings.Join(ruleNames(), ", "))
		}
		wanted[tidy] = true
	}
	return slices.DeleteFunc(ruleNames(), func(name string) bool { return len(names) > 0 && !wanted[name] }), nil
}

// Outcome is what a rule made of a function.
type Outcome string

const (
	Passed     Outcome = "passed"
	Violated   Outcome = "violated"
	NotChecked Outcome = "not checked"
)

// Obstacle says what kept a rule from judging a function.
type Obstacle int

const (
	// Undecided is for a function that the rule applies to: the engine crashed or ran out of
	// time, or made a move that can be neither proved nor faulted.
	Undecided Obstacle = iota
	// Unfit is for input that does not compile, or is from the wrong stage for the rule.
	Unfit
	// Skipped is for what was not meant to be checked, such as a file for another processor.
	Skipped
)

func obstacleOf(err error) Obstacle {
	problem := input.AsProblem(err)
	_, inDoubt := errors.AsType[unproved](err)
	switch {
	case problem.Status == engine.Skipped:
		return Skipped
	case inDoubt || problem.Partial || problem.Status.Died():
		return Undecided
	}
	return Unfit
}

// Verdict is one rule's outcome for one function.
type Verdict struct {
	Rule     string
	Function string // empty for a file whose functions are not known
	Outcome  Outcome
	Obstacle Obstacle // if it is not checked
	Detail   string   // what is wrong, or why it was not checked
	Pass     string   // the one to blame, if that is known
	// EngineFailed marks a violation in which one run of the engine gave no code at all.
	EngineFailed bool

	fault *fault
}

// Checker applies rules to one engine. It is safe for concurrent use.
type Checker struct {
	identity engine.Identity
	compiler stage.Compiler
	atO3     stage.Compiler // nil unless the engine is an llc that is given no level
	// openBlind returns the same llc without alias analysis. It is nil for other engines.
	openBlind func() (stage.Compiler, error)
	features  string
	// native engines are held to more than llc is: they spill no mask, and put not even
	// a scalar spill ahead of a restore of EXEC.
	native bool
}

// New returns a checker for an llc, the native engine, or another build of bench.
func New(ctx context.Context, e engine.Engine, opts engine.Options) (*Checker, error) {
	c := &Checker{identity: e.Identity(), native: true}
	switch e := e.(type) {
	case *llc.Engine:
		c.compiler, c.atO3, c.features, c.native = e.Stages(), e.StagesAtO3(), e.Features(), false
		c.openBlind = sync.OnceValues(func() (stage.Compiler, error) {
			blind, err := llc.Open(ctx, c.identity.Command+" -enable-aa-sched-mi=0", opts.Timeout)
			if err != nil {
				return nil, err
			}
			return blind.Stages(), nil
		})
	case *native.Engine:
		c.compiler = e.Stages()
	default:
		twin, err := native.Open(ctx, c.identity.Command, opts.Timeout)
		if err != nil {
			return nil, fmt.Errorf("this build cannot drive the other's passes; run that build's own check: %w", err)
		}
		c.compiler = twin.Stages()
	}
	return c, nil
}

// File applies the named rules to each function of a file. Whatever goes wrong with the
// file is a verdict; an error means that the work cannot go on, or that ctx has ended.
func (c *Checker) File(ctx context.Context, in engine.Input, opts engine.Options, names []string) (verdicts []Verdict, err error) {
	u := c.newUnit(ctx, in, opts)
	functions, unreadable := u.functions()
	if unreadable != nil {
		functions = []string{""}
	}
	for _, function := range functions {
		for _, r := range rules {
			if !slices.Contains(names, r.name) {
				continue
			}
			v, err := Verdict{Rule: r.name, Function: function, Outcome: Passed}, unreadable
			if err == nil {
				v.fault, err = r.apply(u, function)
			}
			switch problem := input.AsProblem(err); {
			case err == errDiscarded:
				continue
			case problem != nil:
				v.Outcome, v.Obstacle, v.Detail = NotChecked, obstacleOf(err), problem.Reason
			case err != nil:
				return nil, err
			case v.fault != nil:
				v.Outcome, v.Detail, v.Pass = Violated, v.fault.detail, v.fault.pass
				v.EngineFailed = v.fault.engineFailed
			}
			verdicts = append(verdicts, v)
		}
	}
	return verdicts, nil
}

// fault is a violation, with the two pieces of code that show it.
type fault struct {
	detail, pass string
	sides        [2]side
	measure      []string // the command, if any, that says more about each side than a diff does
	engineFailed bool     // on the second side, so there is nothing to compare
	// blame, if it is set, finds the pass. That is slow, so it waits for the reproducer.
	blame func() error
}

// side is one of the two things that a reproducer makes and compares.
type side struct {
	name string
	stage.Output
	dump []string // the command that shows the code after the blamed pass, if any
}
