package check

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/occubench/occubench/engine/internal/debuginfo"
	"github.com/occubench/occubench/engine/internal/input"
	"github.com/occubench/occubench/engine/internal/stage"
	"github.com/occubench/occubench/internal/mir"
)

// debugPair is an input with debug information and without. Both come from one text, since
// printing IR and reading it back can by itself change the code.
type debugPair struct {
	with, without *unit
	added         bool
	err           error
	level         string // such as " at -O3", if it is not the engine's own
	raised        *debugPair
}

// because adds to the reason of a problem, and passes other errors on.
func because(context string, err error) error {
	p := input.AsProblem(err)
	if p == nil {
		return err
	}
	p = input.NewProblem(p.Status, "%s: %s", context, p.Reason)
	if failure := asRunFailure(err); failure != nil {
		return &runFailure{problem: p, run: failure.run, when: failure.when, unit: failure.unit}
	}
	return p
}

// debugPair uses a function's own debug information if it has any variables, and else adds some.
// What is added is denser than a front end's information, and so finds faults more often.
func (u *unit) debugPair(function string) *debugPair {
	source, own := u.at(stage.Source), false
	if u.isMIR() {
		own = debuginfo.Count(source.byName[function]) > 0
	} else if f := u.module.Function(function); f != nil && debuginfo.DescribesValues(f.Body) {
		own = debuginfo.InIR(source.Text)
	}
	slot := &u.pairs[0]
	if !own {
		slot = &u.pairs[1]
	}
	if *slot == nil {
		*slot = u.makePair(source.Text, !own)
	}
	return *slot
}

func (u *unit) makePair(text string, add bool) *debugPair {
	p := &debugPair{added: add}
	// unitOf saves compiling the input a second time.
	unitOf := func(text string) *unit {
		if text == string(u.in.Content) {
			return u
		}
		return u.variant(text)
	}
	if u.isMIR() {
		edited := func(edit func(*mir.File)) string {
			file, _ := mir.Parse("", text) // it has been read once
			edit(file)
			return string(file.Append(nil))
		}
		p.with, p.without = u, unitOf(edited(debuginfo.StripMIR))
		if add {
			p.with = u.variant(edited(debuginfo.AddToMIR))
		}
		return p
	}
	if add {
		debugified := unitOf(debuginfo.StripIR(text)).at(stage.Debugified)
		text, p.err = debuginfo.Enable(debugified.Text), because("no debug information could be added", debugified.err)
	}
	p.with, p.without = unitOf(text), u.variant(debuginfo.StripIR(text))
	return p
}

func (p *debugPair) origin() string {
	if p.added {
		return "added debug information"
	}
	return "debug information"
}

// usable says why the engine did not get to see debug information for a function.
func (p *debugPair) usable(c *compiled, function string) error {
	if err := p.with.has(c, function); err != nil {
		return because("with "+p.origin(), p.excuseMalformed(err))
	}
	if c.DroppedDebug {
		return input.Failure("llc ignores the file's %s as invalid", p.origin())
	}
	if p.with.isMIR() {
		if source := p.with.at(stage.Source); source.err != nil || debuginfo.Count(source.byName[function]) == 0 {
			return cmp.Or(source.err, error(input.Failure("no debug information could be added")))
		}
	}
	return nil
}

// debugInvariance holds the engine to the same code with and without debug information.
func debugInvariance(u *unit, function string) (*fault, error) {
	p := u.debugPair(function)
	if p.err != nil {
		// The reason is most often that the file does not compile at all.
		return nil, cmp.Or(u.has(u.at(u.last()), function), p.err)
	}
	if f, err := p.compare(function); f != nil || err != nil || u.atO3 == nil || u.isMIR() {
		return f, err
	}
	// llc defaults to -O2, but GPU code is mostly built at -O3, where some faults first show.
	if p.raised == nil {
		raise := func(u *unit) *unit {
			v := u.variant(string(u.in.Content))
			v.compiler = u.atO3
			return v
		}
		p.raised = &debugPair{with: raise(p.with), without: raise(p.without), added: p.added, level: " at -O3"}
	}
	f, err := p.raised.compare(function)
	if failure := asRunFailure(err); failure != nil {
		return nil, &runFailure{problem: failure.problem, run: failure.run, when: "at -O3", unit: p.without}
	}
	return f, because("at -O3", err)
}

// oneSidedFailure returns a fault if the engine gets a function to a stage on one side only.
func (p *debugPair) oneSidedFailure(s stage.Stage, function string) *fault {
	with := variantRun{p.with.at(s), "debug", "with " + p.origin() + p.level}
	without := variantRun{p.without.at(s), "plain", "without " + p.origin() + p.level}
	if with.err != nil && p.isMalformed(with.err) {
		return nil
	}
	return p.with.oneSidedFailure(function, with, without)
}

var parseError = regexp.MustCompile(`line \d+, column \d+: `)

// isMalformed reports whether the debug information itself is to blame for a failure.
func (p *debugPair) isMalformed(err error) bool {
	switch {
	case strings.Contains(err.Error(), "the IR is invalid: "):
		// llc verifies that before any pass. Adding debug information can bring dormant nodes into use.
		return true
	case p.added:
		return false
	case p.with.isMIR():
		// Hand-written DBG_VALUEs often lack the metadata that later passes need.
		return !debuginfo.IsComplete(p.with.at(stage.Source).file)
	}
	return parseError.MatchString(err.Error()) // as when it is from a newer LLVM
}

// excuseMalformed takes an error of the side with debug information, and keeps it from being
// held against the engine if that information is malformed.
func (p *debugPair) excuseMalformed(err error) error {
	if failure := asRunFailure(err); failure != nil && p.isMalformed(err) {
		return failure.problem
	}
	return err
}

func (p *debugPair) compare(function string) (*fault, error) {
	for _, s := range p.without.stagesTried() {
		if f := p.oneSidedFailure(s, function); f != nil {
			return f, nil
		}
	}
	last := p.without.last()
	without := p.without.at(last)
	if err := p.without.has(without, function); err != nil {
		return nil, err
	}
	if p.with.isMIR() && last == stage.Final && p.with.last() == stage.Scheduled && !p.added {
		// The debug information is malformed, but gets as far as this.
		last, without = stage.Scheduled, p.without.at(stage.Scheduled)
	}
	with := p.with.at(last)
	if err := cmp.Or(p.without.has(without, function), p.usable(with, function)); err != nil {
		return nil, err
	}
	how := difference(with, without, function)
	if how == "" {
		return nil, nil
	}
	f := &fault{
		detail: fmt.Sprintf("the code%s differs with and without %s (%s)", p.level, p.origin(), how),
		sides:  [2]side{{name: "debug", Output: with.Output}, {name: "plain", Output: without.Output}},
	}
	f.blame = func() error { return p.blame(f, last, function) }
	return f, nil
}
