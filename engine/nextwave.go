package engine

import "github.com/occubench/occubench/targets"

// MaxWavesPerEU limits a kernel whose compiler has padded its registers, to keep to the maximum of that attribute.
const MaxWavesPerEU targets.Resource = "amdgpu-waves-per-eu"

// NextWave says what stands between a kernel and its next occupancy.
type NextWave struct {
	Occupancy int             // 0 when all wave slots are taken
	Limits    []targets.Limit // all of them must change
}

// NextWave is known for a kernel in its final code whose occupancy is.
func (v Values) NextWave(target string) (next NextWave, known bool) {
	m, known := v.ModelUnder(target, v)
	if !known || m.Depth != Full {
		return next, false
	}
	vgprs, agprs, sgprs := v.registers()
	usage := m.Target.KernelUsage(m.Attributes, vgprs, agprs, sgprs)
	waves := m.Occupancy(vgprs, agprs, sgprs)
	if m.Target.Occupancy(usage) > waves {
		next.Occupancy = m.Target.Occupancy(usage)
	} else {
		next = NextWave{m.Target.NextOccupancy(usage), m.Target.Limits(usage)}
	}
	if most := m.Attributes.WavesPerEU.Max; most > 0 && most < next.Occupancy {
		next.Limits = append(next.Limits, targets.Limit{Resource: MaxWavesPerEU, Have: most, Need: next.Occupancy})
	}
	return next, true
}
