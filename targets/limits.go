package targets

import "sort"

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
	// Need is the most of the resource that allows one more wave. For Workgroup
	// it is the nearest size that does.
	Need int
}

// Limits returns everything that must change for one more wave to fit. It is
// empty when all wave slots are taken.
func (t Target) Limits(u Usage) []Limit {
	want := t.Occupancy(u) + 1
	if want > t.MaxWaves() {
		return nil
	}
	var limits []Limit
	limit := func(r Resource, have int, waves func(amount int) int) {
		if waves(have) < want {
			tooMuch := sort.Search(have, func(n int) bool { return waves(n) < want })
			limits = append(limits, Limit{r, have, tooMuch - 1})
		}
	}
	if t.family.agprs == UnifiedAGPRs && u.AGPRs > 0 {
		limit(VectorRegisters, t.VectorRegisters(u.VGPRs, u.AGPRs), t.vectorWaves)
	} else {
		limit(VGPRs, u.VGPRs, t.vectorWaves)
		limit(AGPRs, u.AGPRs, t.vectorWaves)
	}
	limit(SGPRs, u.SGPRs, t.scalarWaves)

	sizes := u.Workgroup
	if t.groupWaves(0, sizes) < want {
		size := t.nearestWorkgroup(sizes.Max, want)
		limits = append(limits, Limit{Workgroup, sizes.Max, size})
		sizes = Range{size, size}
	}
	limit(LDS, u.LDS, func(lds int) int { return t.groupWaves(lds, sizes) })
	return limits
}

// nearestWorkgroup finds the whole number of waves closest to size that allows
// the wanted occupancy. A group of one wave always does.
func (t Target) nearestWorkgroup(size, want int) int {
	distance := func(n int) int { return max(n-size, size-n) }
	best := t.wave
	for n := 2 * t.wave; n <= maxWorkgroup; n += t.wave {
		if t.groupWaves(0, Range{n, n}) >= want && distance(n) < distance(best) {
			best = n
		}
	}
	return best
}
