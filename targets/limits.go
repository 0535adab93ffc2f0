package targets

import (
	"cmp"
	"sort"
)

// Resource names something that can limit occupancy.
type Resource string

const (
	VGPRs           Resource = "vgprs"
	AGPRs           Resource = "agprs"
	VectorRegisters Resource = "vgprs+agprs" // the total of a unified file
	SGPRs           Resource = "sgprs"
	LDS             Resource = "lds"
	Workgroup       Resource = "workgroup"
)

// Limit is a resource that stands in the way of one more wave.
type Limit struct {
	Resource Resource
	Have     int
	// Need is the most of the resource that allows the next occupancy. For Workgroup
	// it is the nearest size that does.
	Need int
	// AtLaunch is, for LDS, the part of Have that the launch asks for.
	AtLaunch int
}

// NextOccupancy is the next occupancy above the kernel's. That is one wave more, unless
// it takes several to hold one more workgroup. It is 0 when all wave slots are taken.
func (t Target) NextOccupancy(u Usage) int {
	now := t.Occupancy(u)
	if now >= t.MaxWaves() {
		return 0
	}
	most := t.launchWaves(u.withLDS(0))
	for waves := now + 1; waves <= most; waves++ {
		if t.wholeGroups(waves, u.sizes()) > now {
			return waves
		}
	}
	return now + 1 // with workgroups of another size
}

// Limits returns everything that must change to reach [Target.NextOccupancy]. It is
// empty when all wave slots are taken.
func (t Target) Limits(u Usage) []Limit {
	want := t.NextOccupancy(u)
	if want == 0 {
		return nil
	}
	var limits []Limit
	limit := func(r Resource, have int, waves func(amount int) int) {
		if waves(have) < want {
			tooMuch := sort.Search(have, func(n int) bool { return waves(n) < want })
			limits = append(limits, Limit{Resource: r, Have: have, Need: tooMuch - 1})
		}
	}
	if t.family.agprs == UnifiedAGPRs && u.AGPRs > 0 {
		limit(VectorRegisters, t.VectorRegisters(u.VGPRs, u.AGPRs), t.vectorWaves)
	} else {
		limit(VGPRs, u.VGPRs, t.vectorWaves)
		limit(AGPRs, u.AGPRs, t.vectorWaves)
	}
	limit(SGPRs, u.SGPRs, t.scalarWaves)

	// Whole workgroups are counted as they will be once the registers allow what is wanted.
	byRegisters := max(want, t.registerWaves(u))
	reached := func(u Usage) int { return t.wholeGroups(min(byRegisters, t.launchWaves(u)), u.sizes()) }
	if reached(u.withLDS(0)) < want {
		have := cmp.Or(u.sizes().Max, maxWorkgroup)
		size := t.nearestWorkgroup(have, func(size int) bool { return reached(Usage{Workgroup: Range{size, size}}) >= want })
		limits = append(limits, Limit{Resource: Workgroup, Have: have, Need: size})
		u.Workgroup, u.Launch.Workgroup = Range{size, size}, 0
	}
	limit(LDS, u.LDS+u.Launch.LDS, func(lds int) int { return reached(u.withLDS(lds)) })
	if last := len(limits) - 1; last >= 0 && limits[last].Resource == LDS {
		limits[last].AtLaunch = u.Launch.LDS
	}
	return limits
}

// withLDS cuts the LDS down to a total, first that which is asked for at launch.
func (u Usage) withLDS(total int) Usage {
	u.LDS = min(u.LDS, total)
	u.Launch.LDS = total - u.LDS
	return u
}

// nearestWorkgroup finds the whole number of waves closest to size that will do.
// A group of one wave always does.
func (t Target) nearestWorkgroup(size int, willDo func(size int) bool) int {
	distance := func(n int) int { return max(n-size, size-n) }
	best := t.wave
	for n := 2 * t.wave; n <= maxWorkgroup; n += t.wave {
		if willDo(n) && distance(n) < distance(best) {
			best = n
		}
	}
	return best
}
