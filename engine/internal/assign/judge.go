package assign

import (
	"github.com/occubench/occubench/engine/internal/live"
	"github.com/occubench/occubench/engine/internal/pass"
)

// Judge says what occupancy a function, as it stands, will have after allocation. Beyond
// the replay's reach it goes by pressure.
type Judge struct {
	f     *pass.Function
	reach int
}

// NewJudge returns a judge that stays valid while the passes move and repeat nodes.
func NewJudge(f *pass.Function) Judge { return Judge{f, reach(f)} }

// IsExact reports whether the allocator can be replayed for an occupancy.
func (j Judge) IsExact(waves int) bool { return j.f.Limits.At(waves).VGPRs <= j.reach }

// Waves returns the occupancy, or one less than the function's least if vectors will spill.
func (j Judge) Waves() int {
	waves := j.Promised()
	for waves >= j.f.Limits.Budget.Waves.Min && !j.Reaches(waves) {
		waves = j.f.Limits.Below(waves)
	}
	return waves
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
	if j.Promised() >= waves && int(peak[live.VGPRs])+spare <= j.Usable(waves, peak) {
		return true
	}
	_, ok := j.Fit(waves)
	return ok
}

// Fit finds a placement for an occupancy for which the judge is exact.
func (j Judge) Fit(waves int) (_ Placement, ok bool) {
	peak := j.f.TightPeak()
	usable := j.Usable(waves, peak)
	if j.Promised() < waves || int(peak[live.VGPRs]) > usable {
		return Placement{}, false
	}
	// Holes and clauses have not been seen to take this much.
	if vgprs := int(peak[live.VGPRs]); 2*vgprs+4 <= usable {
		return Placement{}, true
	}
	return fit(j.f, usable, waves)
}

// Usable is how many VGPRs a function's own values may take at an occupancy. Scalars that
// spill go to the lanes of further ones.
func (j Judge) Usable(waves int, peak live.Pressure) int {
	const scalarHoles = 2
	limits := j.f.Limits
	spilled := int(peak[live.SGPRs]) + scalarHoles - limits.Budget.SGPRs
	if spilled <= 0 {
		return limits.At(waves).VGPRs
	}
	// A value may spill in several pieces, each with lanes of its own.
	return limits.At(waves).VGPRs - 1 - 2*spilled/limits.Target.Wave()
}
