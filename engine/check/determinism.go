package check

import "fmt"

// determinismRuns is a trade: a choice that goes either way as often shows three times in four.
const determinismRuns = 3

// determinism holds the engine to the same code each time that it is run.
func determinism(u *unit, function string) (*fault, error) {
	last := u.last()
	first := u.at(last)
	if err := u.has(first, function); err != nil {
		return nil, err
	}
	for number := 1; number < determinismRuns; number++ {
		again := u.run(attempt{last, number})
		if err := u.has(again, function); err != nil {
			return nil, because("it compiled once, but not again", err)
		}
		if how := difference(first, again, function); how != "" {
			return &fault{
				detail: fmt.Sprintf("runs 1 and %d gave different code for the same input: %s", number+1, how),
				sides:  [2]side{{name: "first", Output: first.Output}, {name: "second", Output: again.Output}},
			}, nil
		}
	}
	return nil, nil
}
