package verdict

import "github.com/occubench/occubench/engine"

// The VGPRs of built code may be only a ceiling: see [engine.Values.VGPRRange]. The registers that it may
// overstate are allocated anyway, so totals and shifts compare the ceilings. A gate on one function
// or a limit asks for an exact number, and is decided only where the whole range gives one answer.

func hasVGPRCeiling(base, head *engine.Values) bool {
	return base.VGPRsAreCeiling() || head.VGPRsAreCeiling()
}

// alikeInVGPRs replaces the sides of a compared function with copies, if only one has its exact VGPRs.
func alikeInVGPRs(p Pair) Pair {
	if !hasVGPRCeiling(&p.Base.Values, &p.Head.Values) {
		return p
	}
	base, head := *p.Base, *p.Head
	base.Values, head.Values = engine.AlikeInVGPRs(base.Values, head.Values)
	p.Base, p.Head = &base, &head
	return p
}

// judgeVGPRs says what the change means in the best case and in the worst.
func (r Rules) judgeVGPRs(base, head *engine.Values) (best, worst Judgement) {
	baseLeast, baseMost := base.VGPRRange()
	headLeast, headMost := head.VGPRRange()
	return r.judge(engine.VGPRs, baseMost, headLeast), r.judge(engine.VGPRs, baseLeast, headMost)
}

// mayHideVGPRs reports whether a function may or may not be past a gate on its VGPRs.
func (r Rules) mayHideVGPRs(p Pair) bool {
	if !hasVGPRCeiling(&p.Base.Values, &p.Head.Values) || p.hasSameCode() && !p.Edited {
		return false
	}
	best, worst := r.judgeVGPRs(&p.Base.Values, &p.Head.Values)
	return worst == Regression && best != Regression
}

// judgeVGPRs holds a range of VGPRs to the limit.
func (l *Limit) judgeVGPRs(v engine.Values) Outcome {
	least, most := v.VGPRRange()
	switch {
	case l.Min != nil && most < *l.Min, l.Max != nil && least > *l.Max:
		return Fail
	case l.Min != nil && least < *l.Min, l.Max != nil && most > *l.Max:
		return CannotTell
	}
	return Pass
}
