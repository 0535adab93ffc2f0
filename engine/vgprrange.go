package engine

import "github.com/occubench/occubench/targets"

// The metadata of built code has one count for VGPRs and AGPRs, so that VGPRs may be only a ceiling.
// On a unified file it is rounded up to where the AGPRs start. On a split one it is the AGPRs' count.

// agprAlignment is the multiple at which the AGPRs of a unified file start.
const agprAlignment = 4

// MarkVGPRsAsCeiling says that VGPRs is only the most that the metadata allows. It must come after [Values.SetOccupancy].
func (v *Values) MarkVGPRsAsCeiling(file targets.AGPRFile) {
	conditions, _ := v.Get(Conditions)
	if file == targets.SplitAGPRs {
		v.Set(Conditions, conditions|conditionVGPRsUnderAGPRs)
	} else {
		v.Set(Conditions, conditions|conditionVGPRsRounded)
	}
}

// vgprMarks is 0 where VGPRs is exact.
func (v Values) vgprMarks() int64 {
	conditions, _ := v.Get(Conditions)
	return max(0, conditions) & (conditionVGPRsRounded | conditionVGPRsUnderAGPRs)
}

// VGPRsAreCeiling reports whether the function may have fewer VGPRs than stated.
func (v Values) VGPRsAreCeiling() bool { return v.vgprMarks() != 0 }

// VGPRRange returns the fewest and the most VGPRs that the function may have.
func (v Values) VGPRRange() (least, most int64) {
	most, _ = v.Get(VGPRs)
	switch v.vgprMarks() {
	case 0:
		return most, most
	case conditionVGPRsRounded:
		return max(0, most-agprAlignment+1), most
	}
	return 0, most
}

// AlikeInVGPRs states two counts of VGPRs as coarsely as the coarser one, so that they differ only
// if the true counts do. Both are then ceilings: 90 and ≤92 become ≤92 and ≤92.
func AlikeInVGPRs(a, b Values) (Values, Values) {
	marks := a.vgprMarks() | b.vgprMarks()
	if marks == 0 || !a.Knows(VGPRs) || !b.Knows(VGPRs) {
		return a, b
	}
	leastA, mostA := a.VGPRRange()
	leastB, mostB := b.VGPRRange()
	switch {
	case marks == conditionVGPRsRounded:
		roundUp := func(n int64) int64 { return (n + agprAlignment - 1) / agprAlignment * agprAlignment }
		return a.withCeiling(roundUp(mostA), marks), b.withCeiling(roundUp(mostB), marks)
	case leastA <= mostB && leastB <= mostA:
		return a.withCeiling(max(mostA, mostB), marks), b.withCeiling(max(mostA, mostB), marks)
	}
	return a, b
}

func (v Values) withCeiling(vgprs, marks int64) Values {
	conditions, _ := v.Get(Conditions)
	v.Set(VGPRs, vgprs)
	v.Set(Conditions, conditions|marks)
	return v
}
