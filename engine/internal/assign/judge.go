package assign

import (
	"slices"

	"github.com/occubench/occubench/engine/internal/live"
	"github.com/occubench/occubench/engine/internal/pass"
	"github.com/occubench/occubench/internal/mir"
	"github.com/occubench/occubench/targets"
)

// Judge says what occupancy a function, as it stands, will have after allocation. Beyond
// the replay's reach it goes by pressure.
type Judge struct {
	f *pass.Function
	// reach is the largest share of the vector registers that the replay can speak for. With a
	// larger one, the allocator may run out of VGPRs first, and split ranges to use AGPRs.
	reach int
}

// NewJudge returns a judge that stays valid while the passes move and repeat nodes.
func NewJudge(f *pass.Function) Judge {
	if !canReplay(f) {
		return Judge{f: f}
	}
	if f.Limits.Target.AGPRs() != targets.UnifiedAGPRs {
		return Judge{f, f.MostVGPRs}
	}
	return Judge{f, f.MostVGPRs + int(f.Peak()[live.AGPRs])}
}

// IsExact reports whether the allocator can be replayed for an occupancy.
func (j Judge) IsExact(waves int) bool { return j.f.Limits.At(waves).VGPRs <= j.reach }

// Waves returns the occupancy, or one less than the function's least if vectors will spill.
func (j Judge) Waves() int {
	waves := j.Promised()
	for waves >= j.f.Limits.Budget.Waves.Min && !j.Reaches(waves) {
		waves = j.Roomier(waves)
	}
	return waves
}

// Roomier returns the next lower occupancy that has more registers, or one below the function's least.
func (j Judge) Roomier(waves int) int {
	limits := j.f.Limits
	lower := limits.Below(waves)
	for lower >= limits.Budget.Waves.Min && j.Promised() >= waves && limits.At(lower).Vector == limits.At(waves).Vector {
		lower = limits.Below(lower)
	}
	return lower
}

// Promised returns the occupancy that a perfect allocation would have.
func (j Judge) Promised() int {
	limits := j.f.Limits
	if waves := limits.Occupancy(j.unspilled(j.f.TightPeak())); j.IsExact(waves) {
		return waves
	}
	return limits.Occupancy(j.unspilled(j.f.Peak()))
}

func (j Judge) unspilled(peak live.Pressure) live.Pressure {
	peak[live.SGPRs] = min(peak[live.SGPRs], int32(j.f.Limits.Budget.SGPRs))
	return peak
}

// Reaches reports whether the function will have at least an occupancy, and spill no vectors.
func (j Judge) Reaches(waves int) bool {
	if !j.IsExact(waves) {
		peak := j.unspilled(j.f.Peak())
		return j.f.Limits.Occupancy(peak) >= waves && j.f.Limits.Excess(peak, j.f.Limits.Budget).Total() == 0
	}
	// With this much to spare, looking for the placement can wait until the order is final.
	const spare = 6
	peak := j.f.TightPeak()
	if j.Promised() >= waves && peak[live.AGPRs] == 0 && int(peak[live.VGPRs])+spare <= j.Usable(waves, peak) {
		return true
	}
	_, ok := j.Fit(waves)
	return ok
}

// Fit finds a placement for an occupancy for which the judge is exact.
func (j Judge) Fit(waves int) (_ Placement, ok bool) {
	// Holes and clauses have not been seen to take this much.
	peak := j.f.TightPeak()
	if peak[live.AGPRs] == 0 && 2*int(peak[live.VGPRs])+4 <= j.Usable(waves, peak) && j.Promised() >= waves {
		return Placement{}, true
	}
	return j.Place(waves)
}

// Place is [Judge.Fit] for a caller that wants [Placement.Places].
func (j Judge) Place(waves int) (_ Placement, ok bool) {
	if j.Promised() < waves {
		return Placement{}, false
	}
	for _, registers := range j.layouts(waves) {
		if placement, ok := fit(j.f, registers, waves); ok {
			return placement, true
		}
	}
	return Placement{}, false
}

// layouts lists the ways worth trying to share the registers of an occupancy between the files.
func (j Judge) layouts(waves int) (list []layout) {
	peak, limit := j.f.TightPeak(), j.f.Limits.At(waves)
	usable := int32(j.Usable(waves, peak))
	spillLanes := int32(min(limit.VGPRs, j.f.MostVGPRs)) - usable
	add := func(vgprs, agprs int32) {
		l := layout{vgprs, min(agprs, allocatable(j.f, mir.AGPR)), vgprs+spillLanes == int32(j.f.MostVGPRs)}
		if peak[live.VGPRs] <= l.vgprs && peak[live.AGPRs] <= l.agprs && !slices.Contains(list, l) {
			list = append(list, l)
		}
	}
	switch {
	case peak[live.AGPRs] == 0:
		add(usable, 0)
	case j.f.Limits.Target.AGPRs() == targets.SplitAGPRs:
		add(usable, int32(limit.Vector))
	default:
		// A unified file is cut at a multiple of four. The AGPRs get what they need, or half of the slack too.
		slack := int32(limit.Vector) - spillLanes - peak[live.VGPRs] - peak[live.AGPRs]
		for _, holes := range [...]int32{0, slack / 2} {
			cut := min(usable+spillLanes, (int32(limit.Vector)-peak[live.AGPRs]-holes)&^3)
			add(cut-spillLanes, int32(limit.Vector)-cut)
		}
	}
	return list
}

// Usable is how many VGPRs a function's own values may take at an occupancy. Scalars that
// spill go to the lanes of further ones.
func (j Judge) Usable(waves int, peak live.Pressure) int {
	const scalarHoles = 2
	limits := j.f.Limits
	vgprs := min(limits.At(waves).VGPRs, j.f.MostVGPRs)
	spilled := int(peak[live.SGPRs]) + scalarHoles - limits.Budget.SGPRs
	if spilled <= 0 {
		return vgprs
	}
	// A value may spill in several pieces, each with lanes of its own.
	return vgprs - 1 - 2*spilled/limits.Target.Wave()
}
