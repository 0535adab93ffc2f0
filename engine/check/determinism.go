package check

import (
	"fmt"

	"github.com/occubench/occubench/engine/internal/stage"
)

// determinismRuns is a trade: a choice that goes either way as often shows three times in four.
const determinismRuns = 3

// determinism holds the engine to the same code each time that it is run. A run that fails is
// repeated too, since it may be the odd one out.
func determinism(u *unit, function string) (*fault, error) {
	for _, s := range u.stagesTried() {
		if f, err := u.repeat(s, function); f != nil || err != nil {
			return f, err
		}
	}
	return nil, u.has(u.at(u.last()), function)
}

// repeat compares the later runs to a stage with the first.
func (u *unit) repeat(s stage.Stage, function string) (*fault, error) {
	first := variantRun{u.at(s), "first", "in run 1"}
	for number := 1; number < determinismRuns; number++ {
		again := variantRun{u.run(attempt{s, number}), "second", fmt.Sprint("in run ", number+1)}
		if f := u.oneSidedFailure(function, first, again); f != nil {
			return f, nil
		}
		if err := fatal(again.err); err != nil {
			return nil, err
		}
		if u.has(first.compiled, function) != nil {
			if timedOut(again.err) {
				break // twice is enough for so slow a failure
			}
			continue
		}
		if err := u.has(again.compiled, function); err != nil {
			return nil, because("it compiled once, but not again", err)
		}
		if how := difference(first.compiled, again.compiled, function); how != "" {
			return &fault{
				detail: fmt.Sprintf("runs 1 and %d gave different code for the same input: %s", number+1, how),
				sides:  [2]side{{name: first.name, Output: first.Output}, {name: again.name, Output: again.Output}},
			}, nil
		}
	}
	return nil, nil
}
