package live

import (
	"cmp"
	"slices"
	"sort"

	"github.com/occubench/occubench/targets"
)

// Limits judges pressure for one function on one target.
type Limits struct {
	Target     targets.Target
	Attributes targets.Attributes
	Budget     targets.Budget
	EntryPoint bool // it is launched, and not called
}

// Occupancy is the number of waves that a pressure allows, up to the most that the
// function's attributes and its launch do, in whole workgroups.
func (l Limits) Occupancy(p Pressure) int {
	oneWave := targets.Range{Min: 1, Max: 1} // so that only registers count
	waves := l.Target.UnroundedOccupancy(targets.Usage{SGPRs: int(p[SGPRs]), VGPRs: int(p[VGPRs]), AGPRs: int(p[AGPRs]), Workgroup: oneWave})
	return min(l.Budget.Waves.Max, l.Target.UsableWaves(l.Attributes, waves))
}

// Below is the next lower occupancy that whole workgroups can have.
func (l Limits) Below(waves int) int { return l.Target.UsableWaves(l.Attributes, waves-1) }

// Above is the next higher one.
func (l Limits) Above(waves int) int {
	next := waves + 1
	for l.Target.UsableWaves(l.Attributes, next) < next {
		next++
	}
	return next
}

// At returns the registers that may be used at an occupancy, within the budget.
func (l Limits) At(waves int) targets.Budget {
	b := l.Target.BudgetAt(waves, l.Attributes)
	b.Vector, b.VGPRs, b.SGPRs = min(b.Vector, l.Budget.Vector), min(b.VGPRs, l.Budget.VGPRs), min(b.SGPRs, l.Budget.SGPRs)
	return b
}

// Goal is [Limits.At] with the scalars that really fit, which are more than LLVM aims at.
func (l Limits) Goal(waves int) targets.Budget {
	const extrasAndHoles = 10
	b := l.At(waves)
	b.SGPRs += sort.Search(l.Budget.SGPRs-b.SGPRs, func(more int) bool {
		return l.Occupancy(Pressure{SGPRs: int32(b.SGPRs + more + 1 + extrasAndHoles)}) < waves
	})
	return b
}

// Excess is by how many registers a pressure exceeds a limit.
type Excess struct {
	ByFile Pressure
	Shared int32 // of the total of a unified file
}

// Excess compares a pressure with a limit.
func (l Limits) Excess(p Pressure, limit targets.Budget) Excess {
	over := func(have int32, most int) int32 { return max(0, have-int32(most)) }
	e := Excess{ByFile: Pressure{over(p[SGPRs], limit.SGPRs), over(p[VGPRs], limit.VGPRs), over(p[AGPRs], limit.VGPRs)}}
	if l.Target.AGPRs() == targets.UnifiedAGPRs {
		e.Shared = over(int32(l.Target.VectorRegisters(int(p[VGPRs]), int(p[AGPRs]))), limit.Vector)
	}
	return e
}

// Total is the number of registers that must go, at least.
func (e Excess) Total() int32 {
	return e.ByFile[SGPRs] + max(e.ByFile[VGPRs]+e.ByFile[AGPRs], e.Shared)
}

// HelpedBy reports whether it is worth saving a register of a file: the file is over,
// or it shares a total that is, by more than the other file's own excess explains.
func (e Excess) HelpedBy(file File) bool {
	return e.ByFile[file] > 0 || file != SGPRs && e.Shared > e.ByFile[VGPRs]+e.ByFile[AGPRs]
}

// Ceilings lists the ways to share a limit out between the files, those that ask least
// of a given peak first. There is one, unless AGPRs are in use on a unified file: that
// is cut in two for the whole function, at a multiple of four.
func (l Limits) Ceilings(peak Pressure, limit targets.Budget) []Pressure {
	each := Pressure{SGPRs: int32(limit.SGPRs), VGPRs: int32(limit.VGPRs), AGPRs: int32(limit.VGPRs)}
	if l.Target.AGPRs() != targets.UnifiedAGPRs || peak[AGPRs] == 0 {
		return []Pressure{each}
	}
	var list []Pressure
	for vgprs := max(0, each[VGPRs]) &^ 3; vgprs >= 0; vgprs -= 4 {
		list = append(list, Pressure{each[SGPRs], vgprs, min(each[AGPRs], int32(limit.Vector)-vgprs)})
	}
	slices.SortStableFunc(list, func(a, b Pressure) int { return cmp.Compare(peak.Over(a), peak.Over(b)) })
	return list
}
