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
// from other's if v is from before they were stored. It is unknown if neither has any, or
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
	m.Attributes.Launch = other.Launch()
	return m, true
}
