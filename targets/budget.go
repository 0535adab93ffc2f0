package targets

import (
	"fmt"
	"strconv"
	"strings"
)

// Attributes are the facts about a function that set its register budget and its occupancy.
// Zero values mean that the function does not ask for anything.
type Attributes struct {
	Workgroup  Range // amdgpu-flat-work-group-size
	WavesPerEU Range // amdgpu-waves-per-eu; Max may be left out
	NumVGPR    int   // amdgpu-num-vgpr
	NumSGPR    int   // amdgpu-num-sgpr
	LDS        int   // static bytes per workgroup
	Graphics   bool  // a graphics stage, whose workgroup is one wave by default
	HSA        bool  // SGPRs are kept for a trap handler, as they are under amdhsa
	// Launch is not known to the compiler. It bears on occupancy, but not on the registers that may be used.
	Launch Launch
}

// Set records one LLVM function attribute. It ignores those that do not bear on
// the budget.
func (a *Attributes) Set(name, value string) error {
	var first, second *int
	switch name {
	case "amdgpu-flat-work-group-size":
		first, second = &a.Workgroup.Min, &a.Workgroup.Max
	case "amdgpu-waves-per-eu":
		first, second = &a.WavesPerEU.Min, &a.WavesPerEU.Max
	case "amdgpu-num-vgpr":
		first = &a.NumVGPR
	case "amdgpu-num-sgpr":
		first = &a.NumSGPR
	default:
		return nil
	}
	parts := strings.Split(strings.TrimSuffix(value, ","), ",")
	for i, into := range []*int{first, second, nil}[:min(len(parts), 3)] {
		n, err := strconv.ParseUint(strings.TrimSpace(parts[i]), 0, 32)
		if err != nil || into == nil {
			return fmt.Errorf("attribute %q has the malformed value %q", name, value)
		}
		*into = int(n)
	}
	return nil
}

// Budget is how many registers a function may use before it must spill.
type Budget struct {
	Waves Range // the occupancy that must be reached, and the most that is of use, both as launched
	// Vector bounds VGPRs and AGPRs together on a unified file, and each of them otherwise.
	Vector int
	VGPRs  int // the most VGPRs, and the most AGPRs, that can be addressed within Vector
	SGPRs  int // numbered SGPRs, without the extras
}

// Budget applies a function's attributes. Like LLVM, it ignores requests that
// contradict each other or the processor.
func (t Target) Budget(a Attributes) Budget {
	t = t.WithHSA(a.HSA)
	waves := t.waveRange(a)
	b := t.BudgetAt(waves.Min, a)
	b.Waves.Max = t.PressureOccupancy(a, 0, 0, 0)
	b.Waves.Min = min(t.UsableWaves(a, waves.Min), b.Waves.Max)
	if request := a.NumVGPR; request > 0 && request != b.Vector {
		if t.family.agprs == UnifiedAGPRs {
			request *= 2
		}
		b.Vector = min(max(request, t.minVector(waves.Max)), b.Vector)
		b.VGPRs = min(b.VGPRs, b.Vector)
	}

	reserved := t.ExtraSGPRs(true, t.family.generation >= 7, false)
	allocated := t.maxScalar(waves.Min)
	if a.NumSGPR > reserved && a.NumSGPR <= allocated && a.NumSGPR >= t.minScalar(waves.Max) {
		allocated = a.NumSGPR
	}
	if t.family.fixedSGPRs {
		allocated = t.family.addressableSGPRs
	}
	b.SGPRs = min(allocated-reserved, b.SGPRs)
	return b
}

// BudgetAt is the number of registers that LLVM's scheduler aims at to reach the
// given occupancy, whatever the function's own budget.
func (t Target) BudgetAt(waves int, a Attributes) Budget {
	file, addressable := t.vectorFile(), t.addressableVector()
	vector := min(addressable, roundDown(file.total/waves, file.granule))
	return Budget{
		Waves:  Range{waves, waves},
		Vector: vector,
		VGPRs:  min(vector, t.family.addressableVGPRs),
		SGPRs:  min(t.WithHSA(a.HSA).maxScalar(waves), t.family.addressableSGPRs),
	}
}

// WorkgroupRange is the sizes that the function is compiled for.
func (t Target) WorkgroupRange(a Attributes) Range {
	if w := a.Workgroup; 1 <= w.Min && w.Min <= w.Max && w.Max <= maxWorkgroup {
		return w
	}
	if a.Graphics {
		return Range{1, t.wave}
	}
	return Range{1, maxWorkgroup}
}

// CompilerWaves is the most waves that a compiler aims for. It knows nothing of the launch,
// and counts part of a workgroup.
func (t Target) CompilerWaves(a Attributes) int { return t.waveRange(a).Max }

func (t Target) waveRange(a Attributes) Range {
	sizes := t.WorkgroupRange(a)
	simds, _, _ := t.computeUnit()
	most := t.groupWaves(a.LDS, sizes)
	least := min(most, ceilDiv(ceilDiv(sizes.Max, t.wave), simds))

	asked := a.WavesPerEU
	if asked.Max == 0 {
		asked.Max = t.MaxWaves()
	}
	if asked.Min < least || asked.Min > most || asked.Min > asked.Max || asked.Max > t.MaxWaves() {
		return Range{least, most}
	}
	return Range{asked.Min, min(asked.Max, most)}
}

func (t Target) addressableVector() int {
	if t.family.agprs == UnifiedAGPRs {
		return 2 * t.family.addressableVGPRs
	}
	return t.family.addressableVGPRs
}

// minVector is the smallest allocation that keeps occupancy at or below waves.
func (t Target) minVector(waves int) int {
	file := t.vectorFile()
	share := func(waves int) int { return roundDown(file.total/waves, file.granule) }
	waves = max(waves, t.vectorWaves(t.addressableVector()))
	if share(waves) == share(t.MaxWaves()) {
		return 0
	}
	return min(t.addressableVector(), 1+min(share(waves)-file.granule, share(waves+1)))
}

// scalarShare is one wave's part of the SGPR file, before gfx10.
func (t Target) scalarShare(waves int) int {
	total, granule, trap := t.scalarFile()
	return roundDown(total/waves-trap, granule)
}

func (t Target) maxScalar(waves int) int {
	switch {
	case t.family.generation >= 10:
		return 108
	case t.family.generation >= 8:
		return min(112, t.scalarShare(waves))
	}
	return min(104, t.scalarShare(waves))
}

func (t Target) minScalar(waves int) int {
	if t.family.generation >= 10 || waves >= t.MaxWaves() {
		return 0
	}
	return min(t.scalarShare(waves+1)+1, t.family.addressableSGPRs)
}
