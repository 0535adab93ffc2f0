package explain

import (
	"cmp"
	"sort"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/reports"
	"github.com/occubench/occubench/targets"
)

// oneWave is a workgroup that never limits occupancy.
var oneWave = targets.Range{Min: 1, Max: 1}

// usage is the registers of the figures. Those that are not known count as none.
func (s *side) usage() (u targets.Usage) {
	u.VGPRs, _ = s.Figure(engine.VGPRs)
	u.AGPRs, _ = s.Figure(engine.AGPRs)
	u.SGPRs, _ = s.Figure(engine.SGPRs)
	u.Workgroup = oneWave
	return u
}

// setLimits finds what keeps the side from one more wave, and from as many as the other side has.
func (s *side) setLimits(other *side) {
	waves, known := s.Figure(engine.Occupancy)
	// Imported figures may be of another wave size, or of another model.
	fitsModel := known && s.known && waves >= 1 && s.target.Occupancy(s.usage()) >= waves
	if !fitsModel {
		return
	}
	s.Limits = &reports.OccupancyLimits{Wave: s.target.Wave(), MaxWaves: s.target.MaxWaves(), NextWaves: waves + 1}
	u := s.usage()
	launched := s.target.KernelUsage(s.Attributes, u.VGPRs, u.AGPRs, u.SGPRs)
	if s.modelled && s.target.Occupancy(launched) == waves {
		s.Limits.NextWaves, s.Limits.Unrounded = s.target.NextOccupancy(launched), s.target.UnroundedOccupancy(launched)
	}
	s.Limits.Next = s.obstacles(max(s.Limits.NextWaves, waves+1))
	if more, _ := other.Figure(engine.Occupancy); more > waves {
		s.Limits.Lost = s.obstacles(more)
	}
}

// obstacles lists all that must change for so many waves to fit.
func (s *side) obstacles(waves int) (limits []targets.Limit) {
	if waves > s.target.MaxWaves() {
		return nil
	}
	u := s.usage()
	resources := []targets.Resource{targets.VGPRs, targets.AGPRs, targets.SGPRs}
	if s.target.AGPRs() == targets.UnifiedAGPRs && u.AGPRs > 0 {
		resources = []targets.Resource{targets.VectorRegisters, targets.SGPRs}
	}
	for _, r := range resources {
		if have, most := s.amount(r, u), s.mostFor(r, waves); have > most {
			limits = append(limits, targets.Limit{Resource: r, Have: have, Need: most})
		}
	}
	if !s.modelled {
		return limits
	}

	// A function without registers shows what its attributes allow.
	allowed := func(a targets.Attributes) int {
		if s.Run.Depth == engine.Sched {
			return s.target.Budget(a).Waves.Max
		}
		return s.target.KernelOccupancy(a, 0, 0, 0)
	}
	a := s.Attributes
	withLDS := func(bytes int) int {
		static := min(a.LDS, bytes) // what the launch asks for is given up first
		launch := targets.Launch{Workgroup: a.Launch.Workgroup, LDS: bytes - static}
		return allowed(targets.Attributes{Workgroup: a.Workgroup, Graphics: a.Graphics, HSA: a.HSA, LDS: static, Launch: launch})
	}
	lds := a.LDS + a.Launch.LDS
	if withLDS(0) < waves {
		limits = append(limits, targets.Limit{Resource: targets.Workgroup, Have: cmp.Or(a.Launch.Workgroup, a.Workgroup.Max), Need: s.target.Wave()})
	} else if withLDS(lds) < waves {
		most := sort.Search(lds, func(bytes int) bool { return withLDS(bytes) < waves }) - 1
		limits = append(limits, targets.Limit{Resource: targets.LDS, Have: lds, Need: most, AtLaunch: a.Launch.LDS})
	}
	a.LDS, a.Launch.LDS = 0, 0
	if allowed(a) < min(waves, withLDS(0)) {
		limits = append(limits, targets.Limit{Resource: reports.WavesPerEU, Have: a.WavesPerEU.Max, Need: waves})
	}
	return limits
}

func (s *side) amount(r targets.Resource, u targets.Usage) int {
	switch r {
	case targets.SGPRs:
		return u.SGPRs
	case targets.AGPRs:
		return u.AGPRs
	case targets.VectorRegisters:
		return s.target.VectorRegisters(u.VGPRs, u.AGPRs)
	}
	return u.VGPRs
}

// mostFor is the most registers of a kind that allow so many waves.
func (s *side) mostFor(r targets.Resource, waves int) int {
	const beyondAnyFile = 2048
	return sort.Search(beyondAnyFile, func(n int) bool {
		u := targets.Usage{VGPRs: n, Workgroup: oneWave}
		if r == targets.SGPRs {
			u.VGPRs, u.SGPRs = 0, n
		}
		return s.target.Occupancy(u) < waves
	}) - 1
}
