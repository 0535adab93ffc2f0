package engine

import "github.com/occubench/occubench/targets"

// The metric Conditions is a [Model] without its processor and its launch, as one number.
// Databases hold it, so a free bit may be given a meaning, but no meaning may change.
//
//	bit  0      always set; the number 0 stands for a function without an occupancy
//	bit  1      wave64, and not wave32
//	bit  2      CU mode
//	bit  3      a trap handler, as under amdhsa
//	bit  4      depth sched
//	bit  5      it is compiled for one workgroup size
//	bits 6-10   the waves in the smallest workgroup that it is compiled for, less one
//	bits 11-15  the same for the largest
//	bits 16-20  the minimum of amdgpu-waves-per-eu, or 0; at most 31
//	bits 21-25  its maximum, or 0; at most 31
//	bit  26     VGPRs is only a ceiling, rounded up to where the AGPRs start
//	bit  27     VGPRs is only a ceiling, and may be any number up to the AGPRs
//	bits 28-31  free
//	bits 32-51  bytes of static LDS at depth sched, which has no LDSBytes; else 0
const (
	conditionsPresent = 1 << iota
	conditionWave64
	conditionCUMode
	conditionHSA
	conditionSched
	conditionExactSize

	conditionVGPRsRounded    = 1 << 26
	conditionVGPRsUnderAGPRs = 1 << 27
)

// bitField is a number within Conditions.
type bitField struct{ shift, width int }

var (
	smallestGroupField = bitField{6, 5}
	largestGroupField  = bitField{11, 5}
	minWavesField      = bitField{16, 5}
	maxWavesField      = bitField{21, 5}
	staticLDSField     = bitField{32, 20}
)

// pack cuts a number down to the field's largest, which is beyond what any processor allows.
func (f bitField) pack(n int) int64 { return int64(min(n, 1<<f.width-1)) << f.shift }

func (f bitField) unpack(packed int64) int { return int(packed >> f.shift & (1<<f.width - 1)) }

func packConditions(m Model) int64 {
	a, wave := m.Attributes, m.Target.Wave()
	sizes := m.Target.WorkgroupRange(a)
	packed := int64(conditionsPresent)
	mark := func(bit int64, set bool) {
		if set {
			packed |= bit
		}
	}
	mark(conditionWave64, wave == 64)
	mark(conditionCUMode, m.Target.CUMode())
	mark(conditionHSA, a.HSA)
	mark(conditionSched, m.Depth == Sched)
	mark(conditionExactSize, sizes.IsExact())
	packed |= smallestGroupField.pack((sizes.Min-1)/wave) | largestGroupField.pack((sizes.Max-1)/wave)
	packed |= minWavesField.pack(a.WavesPerEU.Min) | maxWavesField.pack(a.WavesPerEU.Max)
	if m.Depth == Sched {
		packed |= staticLDSField.pack(a.LDS)
	}
	return packed
}

func unpackConditions(processor targets.Target, packed int64) (m Model, valid bool) {
	features := "+wavefrontsize32"
	if packed&conditionWave64 != 0 {
		features = "+wavefrontsize64"
	}
	if packed&conditionCUMode != 0 {
		features += ",+cumode"
	}
	target, err := processor.WithFeatures(features)
	if err != nil || packed&conditionsPresent == 0 {
		return Model{}, false
	}
	wave := target.Wave()
	sizes := targets.Range{Min: smallestGroupField.unpack(packed)*wave + 1, Max: (largestGroupField.unpack(packed) + 1) * wave}
	if packed&conditionExactSize != 0 {
		sizes.Min = sizes.Max
	}
	hsa := packed&conditionHSA != 0
	m = Model{Target: target.WithHSA(hsa), Depth: Full, Attributes: targets.Attributes{
		Workgroup:  sizes,
		WavesPerEU: targets.Range{Min: minWavesField.unpack(packed), Max: maxWavesField.unpack(packed)},
		LDS:        staticLDSField.unpack(packed),
		HSA:        hsa,
	}}
	if packed&conditionSched != 0 {
		m.Depth = Sched
	}
	return m, true
}
