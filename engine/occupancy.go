package engine

import (
	"cmp"

	"github.com/occubench/occubench/targets"
)

// Model is all that a function's occupancy depends on, besides its registers.
type Model struct {
	Target     targets.Target // in the function's mode
	Attributes targets.Attributes
	Depth      Depth // at Sched, the registers are peaks of pressure
}

// Occupancy is the waves that a function with these registers gets.
func (m Model) Occupancy(vgprs, agprs, sgprs int) int {
	if m.Depth == Sched {
		return m.Target.PressureOccupancy(m.Attributes, vgprs, agprs, sgprs)
	}
	return m.Target.KernelOccupancy(m.Attributes, vgprs, agprs, sgprs)
}

// SetOccupancy sets Occupancy from the registers, which must be set, and Conditions.
// For a processor that is not modelled, the occupancy stays unknown.
func (v *Values) SetOccupancy(m Model) {
	if !m.Target.Known() {
		v.Set(Conditions, 0)
		return
	}
	v.Set(Conditions, packConditions(m))
	v.Set(Occupancy, int64(m.Occupancy(v.registers())))
}

func (v Values) registers() (vgprs, agprs, sgprs int) {
	return int(v.narrow[VGPRs]), int(v.narrow[AGPRs]), int(v.narrow[SGPRs])
}

// OccupancyUnder is the occupancy, under today's model, of a function with v's registers
// and static LDS, if it is launched as other was. The rest comes from v's Conditions, or
// from other's if v is from before they were stored, as far as its figures allow. It is unknown if neither has any, or
// if v has no occupancy or lacks a figure that it takes.
func (v Values) OccupancyUnder(target string, other Values) (int64, bool) {
	m, known := v.ModelUnder(target, other)
	if !known {
		return 0, false
	}
	return int64(m.Occupancy(v.registers())), true
}

// ModelUnder returns the model that [Values.OccupancyUnder] applies. Its attributes are only
// those that bear on occupancy, with workgroup sizes rounded up to whole waves.
func (v Values) ModelUnder(target string, other Values) (Model, bool) {
	processor, err := targets.Lookup(target)
	if err != nil {
		return Model{}, false
	}
	has := func(m Metric) bool {
		_, known := v.Get(m)
		return known
	}
	hasRegisters := has(VGPRs) && has(SGPRs) && (has(AGPRs) || processor.AGPRs() == targets.NoAGPRs)
	own, _ := v.Get(Conditions)
	others, _ := other.Get(Conditions)
	m, valid := unpackConditions(processor, cmp.Or(own, others))
	if !valid || !has(Occupancy) || !hasRegisters {
		return Model{}, false
	}
	if m.Depth == Full {
		lds, known := v.Get(LDSBytes)
		if !known {
			return Model{}, false
		}
		m.Attributes.LDS = int(lds)
	}
	if own == 0 {
		m.Target = v.earlierMode(processor, m, other)
	}
	m.Attributes.Launch = other.Launch()
	return m, true
}

// earlierMode finds the wave size and CU mode of a row from before they were stored. They are
// those of the assumed model, which is other's, unless the row's figures rule that out: the
// engine reported other waves for it, and neither those nor its stored waves fit.
func (v Values) earlierMode(processor targets.Target, assumed Model, other Values) targets.Target {
	stored, _ := v.Get(Occupancy)
	reported, known := v.Get(ReportedOccupancy)
	othersReported, _ := other.Get(ReportedOccupancy)
	hasEvidence := known && reported != othersReported
	if assumed.Depth == Sched {
		// There the mode was read from the MIR, so the stored waves tell it.
		reported, hasEvidence = stored, true
	}
	if !hasEvidence || v.fits(assumed, stored) || v.fits(assumed, reported) {
		return assumed.Target
	}
	for _, features := range []string{"", "+cumode", "+wavefrontsize64", "+wavefrontsize64,+cumode"} {
		mode, err := processor.WithFeatures(features)
		candidate := assumed
		candidate.Target = mode.WithHSA(assumed.Attributes.HSA)
		isOtherMode := mode.Wave() != assumed.Target.Wave() || mode.CUMode() != assumed.Target.CUMode()
		if err == nil && isOtherMode && v.fits(candidate, reported) {
			return candidate.Target
		}
	}
	return assumed.Target
}

// fits reports whether LLVM 22's formula could give v these waves in a model's mode. It differs from
// the model in that it rounds neither LDS up to a granule, nor waves down to whole workgroups.
func (v Values) fits(m Model, waves int64) bool {
	const largestGranule = 2048
	least := m.Occupancy(v.registers())
	m.Attributes.LDS = max(0, m.Attributes.LDS-largestGranule)
	if sizes := &m.Attributes.Workgroup; sizes.IsExact() {
		sizes.Min--
	}
	return int64(least) <= waves && waves <= int64(m.Occupancy(v.registers()))
}
