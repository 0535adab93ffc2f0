package targets

import "fmt"

// Range is an inclusive range. The zero Range means that none was given.
type Range struct{ Min, Max int }

// IsExact reports whether the range holds one value.
func (r Range) IsExact() bool { return r.Min == r.Max && r.Max > 0 }

// Usage is what a kernel takes from the processor.
type Usage struct {
	VGPRs, AGPRs int
	SGPRs        int   // including VCC and the other extras
	LDS          int   // static bytes per workgroup
	Workgroup    Range // the work-items that it is compiled for; by default 1 to 1024
	Launch       Launch
}

// sizes is the workgroup as launched.
func (u Usage) sizes() Range {
	if size := u.Launch.Workgroup; size > 0 {
		return Range{size, size}
	}
	return u.Workgroup
}

// Occupancy is the number of waves of the kernel that fit on one SIMD.
//
// Vector registers, scalar registers, and the LDS, barriers and wave slots of a compute
// unit each allow some number of waves, and the least holds. Where the workgroup's size is
// exact, that is rounded down to whole workgroups.
func (t Target) Occupancy(u Usage) int {
	return t.wholeGroups(t.UnroundedOccupancy(u), u.sizes())
}

// UnroundedOccupancy is [Target.Occupancy] as LLVM has it, which counts part of a workgroup.
func (t Target) UnroundedOccupancy(u Usage) int {
	return min(t.registerWaves(u), t.launchWaves(u))
}

// launchWaves is the occupancy that all but the kernel's own registers allow.
//
// The compiler pads a kernel's SGPRs up to the most that its static LDS and its workgroups
// leave to a wave. That can cost a wave: on gfx8 and gfx9, no count of SGPRs gives 9.
func (t Target) launchWaves(u Usage) int {
	padding := t.minScalar(t.groupWaves(u.LDS, u.Workgroup))
	return min(t.groupWaves(u.LDS+u.Launch.LDS, u.sizes()), t.scalarWaves(padding))
}

// Fits reports whether the registers leave room for one workgroup. If not, the kernel
// cannot be launched, and its occupancy is only what the registers allow.
func (t Target) Fits(u Usage) bool {
	simds, _, _ := t.computeUnit()
	return t.registerWaves(u)*simds >= ceilDiv(u.sizes().Min, t.wave)
}

// wholeGroups rounds waves per SIMD down to what whole workgroups take, on the fullest
// SIMD. A group of 8 waves on 4 SIMDs gives 2, 4, 6 or 8. Where not even one group fits,
// a compiler spills until it does; the waves are left as they are, to show the shortfall.
func (t Target) wholeGroups(waves int, sizes Range) int {
	if !sizes.IsExact() {
		return waves
	}
	simds, _, _ := t.computeUnit()
	wavesEach := ceilDiv(sizes.Max, t.wave)
	groups := waves * simds / wavesEach
	if groups == 0 {
		return waves
	}
	return ceilDiv(groups*wavesEach, simds)
}

func (t Target) registerWaves(u Usage) int {
	return min(t.vectorWaves(t.VectorRegisters(u.VGPRs, u.AGPRs)), t.scalarWaves(u.SGPRs))
}

// Validate reports a usage that no kernel can have on this processor.
func (t Target) Validate(u Usage) error {
	agprs := 256
	if t.family.agprs == NoAGPRs {
		agprs = 0
	}
	for _, r := range []struct {
		what       string
		have, most int
	}{
		{"VGPRs", u.VGPRs, t.family.addressableVGPRs},
		{"AGPRs", u.AGPRs, agprs},
		{"SGPRs", u.SGPRs, t.family.addressableSGPRs + t.ExtraSGPRs(true, true, true)},
		{"bytes of LDS", u.LDS, t.family.groupLDS},
		{"bytes of LDS at launch", u.Launch.LDS, t.family.groupLDS},
		{"bytes of LDS", u.LDS + u.Launch.LDS, t.family.groupLDS},
		{"work-items in a workgroup", u.sizes().Max, maxWorkgroup},
	} {
		if r.have < 0 {
			return fmt.Errorf("the number of %s cannot be negative", r.what)
		}
		if r.have > r.most {
			return fmt.Errorf("%s allows at most %d %s, not %d", t.name, r.most, r.what, r.have)
		}
	}
	return nil
}

// VectorRegisters is how much of a vector register file the VGPRs and AGPRs take.
func (t Target) VectorRegisters(vgprs, agprs int) int {
	if t.family.agprs == UnifiedAGPRs && agprs > 0 {
		return roundUp(vgprs, 4) + agprs
	}
	return max(vgprs, agprs)
}

func (t Target) vectorWaves(registers int) int {
	file := t.vectorFile()
	return min(t.MaxWaves(), max(1, file.total/roundUp(max(registers, 1), file.granule)))
}

// scalarFile describes a SIMD's SGPRs before gfx10, and what each wave gives to the trap handler.
func (t Target) scalarFile() (total, granule, trap int) {
	if !t.noTrapHandler {
		trap = 16
	}
	if t.family.generation < 8 {
		return 512, 8, trap
	}
	return 800, 16, trap
}

func (t Target) scalarWaves(sgprs int) int {
	if t.family.generation >= 10 { // every wave has SGPRs of its own
		return t.MaxWaves()
	}
	total, granule, trap := t.scalarFile()
	return min(t.MaxWaves(), max(1, total/(roundUp(max(sgprs, 1), granule)+trap)))
}

// computeUnit describes the hardware that the waves of one workgroup share.
func (t Target) computeUnit() (simds, lds, barriers int) {
	if t.cuMode {
		return 2, t.family.poolLDS / 2, t.family.barriers / 2
	}
	return 4, t.family.poolLDS, t.family.barriers
}

// groupWaves is the best occupancy that LDS, barriers and wave slots allow over
// a range of workgroup sizes.
func (t Target) groupWaves(lds int, sizes Range) int {
	if sizes == (Range{}) {
		sizes = Range{1, maxWorkgroup}
	}
	simds, pool, barriers := t.computeUnit()
	slots := t.MaxWaves() * simds
	groupsByLDS := pool / max(roundUp(lds, t.family.ldsGranule), 1)
	if groupsByLDS == 0 {
		return 1
	}
	resident := func(size int) (groups, wavesEach int) {
		wavesEach = ceilDiv(max(size, 1), t.wave)
		groups = min(groupsByLDS, slots/wavesEach)
		if wavesEach > 1 { // a group of one wave needs no barrier
			groups = min(groups, barriers)
		}
		return groups, wavesEach
	}
	smallGroups, smallWaves := resident(sizes.Min)
	largeGroups, largeWaves := resident(sizes.Max)
	waves := largeGroups * largeWaves
	if small := smallGroups * smallWaves; small > waves {
		// Sizes between the two ends may fill slots that the smallest leaves free.
		waves = small + smallGroups*min((slots-small)/smallGroups, largeWaves-smallWaves)
	}
	return max(1, min(t.MaxWaves(), ceilDiv(waves, simds)))
}
