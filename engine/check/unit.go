package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/internal/input"
	"github.com/occubench/occubench/engine/internal/kernel"
	"github.com/occubench/occubench/engine/internal/stage"
	"github.com/occubench/occubench/engine/verify"
	"github.com/occubench/occubench/internal/ir"
	"github.com/occubench/occubench/internal/mir"
)

// unit is one input for one target. It runs the engine only for the stages that a rule
// asks for, and once for each.
type unit struct {
	Checker
	ctx  context.Context
	in   engine.Input
	opts engine.Options

	original *unit // of which this is a variant; nil for the input itself
	stages   map[attempt]*compiled
	optional map[string]bool // functions that the engine need not emit
	module   *ir.Module      // nil for MIR
	pairs    [2]*debugPair   // with the input's own debug information, and with ours
	reviews  map[reviewKey]review
	blind    *unit // the same input without alias analysis; nil until it is needed
}

type attempt struct {
	stage  stage.Stage
	number int
}

type compiled struct {
	stage.Output
	stage  stage.Stage
	err    error
	file   *mir.File // nil unless the text is MIR
	byName map[string]*mir.Function
}

// errDiscarded is for a function that was inlined or is unused, and so has no code to judge.
var errDiscarded = errors.New("the function was discarded")

func (c *Checker) newUnit(ctx context.Context, in engine.Input, opts engine.Options) *unit {
	return &unit{Checker: *c, ctx: ctx, in: in, opts: opts, stages: map[attempt]*compiled{}, optional: map[string]bool{}, reviews: map[reviewKey]review{}}
}

// variant is a unit for another text of the same functions.
func (u *unit) variant(text string) *unit {
	in := engine.Input{Name: u.in.Name, Format: engine.IR, Content: []byte(text), Launches: engine.Unpinned(u.in.Launches)}
	if u.isMIR() {
		in.Format = engine.MIR
	}
	v := u.newUnit(u.ctx, in, u.opts)
	v.optional, v.original = u.optional, cmp.Or(u.original, u)
	return v
}

func (u *unit) isMIR() bool { return u.in.Format == engine.MIR }

func (u *unit) at(s stage.Stage) *compiled { return u.run(attempt{stage: s}) }

func (u *unit) run(a attempt) *compiled {
	if c := u.stages[a]; c != nil {
		return c
	}
	c := &compiled{stage: a.stage, byName: map[string]*mir.Function{}}
	u.stages[a] = c
	c.Output, c.err = u.compiler.Compile(u.ctx, u.in, u.opts, a.stage)
	if p := input.AsProblem(c.err); p != nil && engineFailed(c.Output, p) {
		c.err = u.failure(c, p)
	}
	if c.err != nil || c.Assembly != nil || a.stage <= stage.Debugified && !u.isMIR() {
		return c
	}
	c.file, c.err = mir.Parse("the engine's output", c.Text)
	if c.err != nil {
		c.err = input.Failure("%v", c.err)
		return c
	}
	for i, name := range kernel.Names(c.file) {
		c.byName[name] = c.file.Functions[i]
	}
	return c
}

// functions lists those that the input defines, under their names in results.
func (u *unit) functions() (names []string, err error) {
	source := u.at(stage.Source)
	if source.err != nil {
		return nil, source.err
	}
	if u.isMIR() {
		return kernel.Names(source.file), nil
	}
	u.module = ir.Scan(source.Text)
	unnamed := 0
	for _, f := range u.module.Functions {
		name := f.Name
		if name == "" {
			unnamed++
			name = fmt.Sprint("__unnamed_", unnamed)
		}
		names = append(names, name)
		u.optional[name] = u.module.MayDrop(f)
	}
	if len(names) == 0 {
		return nil, input.Failure("the file defines no function")
	}
	return names, nil
}

// has says why the code lacks a function, or returns nil.
func (u *unit) has(c *compiled, function string) error {
	_, finished := c.Assembly[function]
	switch f := c.byName[function]; {
	case c.err != nil:
		return c.err
	case finished || f != nil && len(f.Blocks) > 0:
		return nil
	case u.optional[function]:
		return errDiscarded
	}
	return u.failure(c, input.Failure("the engine produced no code for the function"))
}

func (u *unit) failure(c *compiled, p *input.Problem) *runFailure {
	return &runFailure{problem: p, run: c, when: stageNames[c.stage], unit: u}
}

// change is a function before and after a pass.
type change struct {
	before, after *mir.Function
	from, to      *compiled
	pass          string
}

func (u *unit) across(from, to stage.Stage, function string) (c change, err error) {
	c.from = u.at(from)
	if err := u.has(c.from, function); err != nil {
		return c, err
	}
	c.to = u.at(to)
	c.before, c.after, c.pass = c.from.byName[function], c.to.byName[function], c.to.Pass
	if err := u.has(c.to, function); err != nil {
		return c, err
	}
	c.after = verify.WithoutAddedBarriers(c.before, c.after) // so that the regions correspond
	return c, nil
}

func (c change) fault(format string, args ...any) *fault {
	return &fault{
		detail: fmt.Sprintf(format, args...), pass: c.pass,
		sides: [2]side{{name: "before", Output: c.from.Output}, {name: "after", Output: c.to.Output}},
	}
}

// last finds the furthest stage that the engine reaches. Hand-written MIR often cannot
// be finished, and MIR in SSA form cannot even be scheduled.
func (u *unit) last() stage.Stage {
	if u.isMIR() {
		for _, s := range []stage.Stage{stage.Final, stage.Scheduled} {
			// A timeout, or output that is cut short, does not show that the MIR is at fault.
			if problem := input.AsProblem(u.at(s).err); problem == nil || problem.Status == engine.Timeout || problem.Partial {
				return s
			}
		}
		if file := u.at(stage.Source).file; precedesScheduler(file) || all(file.Functions, inSSAForm) {
			return stage.Sunk
		}
	}
	return stage.Final
}

// stagesTried lists the stages that last tries, down to the one that it settles on.
func (u *unit) stagesTried() []stage.Stage {
	stages := []stage.Stage{stage.Final, stage.Scheduled, stage.Sunk}
	return stages[:slices.Index(stages, u.last())+1]
}

func timedOut(err error) bool {
	p := input.AsProblem(err)
	return p != nil && p.Status == engine.Timeout
}

func isSkipped(err error) bool {
	p := input.AsProblem(err)
	return p != nil && p.Status == engine.Skipped
}
