package checker

// Finding no violation is a pass only if enough was judged. As in a comparison, there are two
// bars, and each target has to clear them by itself:
//
//   - Each rule must judge the minimum coverage of the functions that it applies to. So timeouts,
//     crashes and unproved moves count against it, and input that does not compile does not,
//     unless a base compiles it.
//   - Half of all functions must be judged, by some rule and by each that was asked for by name.
//     Real corpora have files that do not compile for a processor, but not mostly such files.
//
// What is skipped counts nowhere. The weakness is that a file whose functions cannot even be
// listed counts as one function.

import (
	"fmt"

	"github.com/occubench/occubench/engine/check"
)

// coverage counts the functions of one target.
type coverage struct{ judged, undecided, unfit int }

func (c *coverage) add(f finding) {
	switch {
	case f.outcome != check.NotChecked:
		c.judged++
	case f.obstacle == check.Undecided:
		c.undecided++
	case f.obstacle == check.Unfit:
		c.unfit++
	}
}

// coverageOf counts under each rule, and under any of them.
func coverageOf(items []*item, target string) (byRule map[string]coverage, overall coverage) {
	byRule = map[string]coverage{}
	for _, it := range items {
		if it.target != target {
			continue
		}
		byFunction := map[string]coverage{}
		for _, f := range it.findings {
			rule, function := byRule[f.Rule], byFunction[f.Function]
			rule.add(f)
			function.add(f)
			byRule[f.Rule], byFunction[f.Function] = rule, function
		}
		for _, rules := range byFunction {
			switch {
			case rules.judged > 0:
				overall.judged++
			case rules.undecided > 0:
				overall.undecided++
			case rules.unfit > 0:
				overall.unfit++
			}
		}
	}
	return byRule, overall
}

// shortfalls returns a sentence for each target or rule under which too little was judged.
func (w work) shortfalls(items []*item, rulesNamed bool) (list []string) {
	for _, target := range w.Targets {
		byRule, overall := coverageOf(items, target)
		why := w.mostlyUnchecked(overall, "target "+target)
		if why != "" && w.NeedsEach {
			list = append(list, why)
			continue
		}
		for _, rule := range w.Rules {
			c, scope := byRule[rule], "rule "+rule+" on "+target
			why = judgedTooFew(c.judged, c.judged+c.undecided, w.MinCoverage, scope)
			if why == "" && rulesNamed && w.NeedsEach {
				why = w.mostlyUnchecked(c, scope)
			}
			if why != "" {
				list = append(list, why)
			}
		}
	}
	return list
}

// mostlyUnchecked takes users who ask for less coverage than half at their word.
func (w work) mostlyUnchecked(c coverage, scope string) string {
	if c.judged == 0 {
		return "nothing could be checked for " + scope
	}
	return judgedTooFew(c.judged, c.judged+c.undecided+c.unfit, min(0.5, w.MinCoverage), scope)
}

// judgedTooFew is empty if a share of the functions was judged.
func judgedTooFew(judged, of int, share float64, scope string) string {
	const rounding = 1e-6
	if float64(judged) >= share*float64(of)-rounding {
		return ""
	}
	return fmt.Sprintf("only %d of %d functions could be checked for %s, where --min-coverage asks for %.4g%%", judged, of, scope, 100*share)
}
