package targets

import "fmt"

// Range is an inclusive range. The zero Range means that none was given.
type Range struct{ Min, Max int }

// Usage is what a kernel takes from the processor.
type Usage struct {
	VGPRs, AGPRs int
	SGPRs        int   // including VCC and the other extras
	LDS          int   // bytes per workgroup
	Workgroup    Range // work-items; by default 1 to 1024
}

// Occupancy is the number of waves of the kernel that fit on one SIMD.
func (t Target) Occupancy(u Usage) int {
	return min(t.vectorWaves(t.VectorRegisters(u.VGPRs, u.AGPRs)), t.scalarWaves(u.SGPRs), t.groupWaves(u.LDS, u.Workgroup))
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
		{"work-items in a workgroup", u.Workgroup.Max, maxWorkgroup},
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

// scalarSteps lists the most SGPRs that allow 10 waves, 9 waves, and so on.
// From gfx10 on, every wave has SGPRs of its own.
func (t Target) scalarSteps() []int {
	switch {
	case t.family.generation < 8:
		return []int{48, 56, 64, 72, 80}
	case t.family.generation < 10:
		return []int{80, 88, 100}
	}
	return nil
}

func (t Target) scalarWaves(sgprs int) int {
	waves := t.MaxWaves()
	for i, most := range t.scalarSteps() {
		if sgprs > most {
			waves = min(waves, 9-i)
		}
	}
	return waves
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
	groupsByLDS := pool / max(lds, 1)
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
