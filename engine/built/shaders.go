package built

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/occubench/occubench/engine/internal/kernel"
)

// The keys of Mesa's configuration.
const (
	spilledSGPRs, spilledVGPRs = "4", "8"
	computePgmRsrc1            = "47176"
)

// kernelsFromComments lists the entry points of assembly for Mesa or PAL.
func (m *module) kernelsFromComments() (kernels []*Kernel, functions []*function, err error) {
	isPAL := strings.Contains(m.triple, "amdpal")
	if isPAL && !strings.Contains(m.text, "amdgpu_pal_metadata\n") && !strings.Contains(m.text, ".amd_amdgpu_pal_metadata") {
		return nil, nil, errors.New("it is cut short: it lacks its PAL metadata")
	}
	// The code does not say which stage a function is of, so the stages must agree.
	modes := slices.Collect(maps.Values(kernel.PALCUModes(m.text)))
	inCUMode := len(modes) > 0 && !slices.Contains(modes, false) && hasCUMode(m.figures.Target)
	hasComments := false
	for _, f := range m.order {
		hasComments = hasComments || f.comments != nil
		if !f.isEntryPoint {
			continue
		}
		k := &Kernel{Target: m.target, Name: f.name}
		s, vgprs := m.statedInComments(f)
		s.cuMode = s.cuMode || inCUMode
		if vgprs == absent || s.sgprs == absent {
			return nil, nil, fmt.Errorf("the comments after %.200s do not give its registers", f.name)
		}
		if err := k.setStated(s); err != nil {
			return nil, nil, err
		}
		k.allocated = m.descriptor(f, s.wave).allocated
		kernels, functions = append(kernels, k), append(functions, f)
	}
	if len(m.order) > 0 && !hasComments {
		return nil, nil, errors.New("it has neither amdhsa's metadata nor the compiler's comments, so it has no figures")
	}
	return kernels, functions, nil
}

func (m *module) statedInComments(f *function) (s stated, vgprs int32) {
	target := m.figures.Target
	s = nothingStated()
	vgprs, s.agprs = m.number(f.comments["NumVgprs"]), m.number(f.comments["NumAgprs"])
	s.vector = int32(target.VectorRegisters(int(vgprs), int(s.agprs)))
	s.sgprs = m.number(cmp.Or(f.comments["TotalNumSgprs"], f.comments["NumSgprs"]))
	s.scratch, s.lds = m.number(f.comments["ScratchSize"]), m.number(f.comments["LDSByteSize"])
	s.sgprSpills, s.vgprSpills = m.number(f.config[spilledSGPRs]), m.number(f.config[spilledVGPRs])

	// VGPRs are encoded in blocks of 8 for waves of 32, and of 4 for waves of 64.
	_, noWave32 := target.WithWave(32)
	counted, lastBlock := m.number(f.comments["NumVGPRsForWavesPerEU"]), m.number(f.comments["VGPRBlocks"])
	if noWave32 == nil && counted > 4 && lastBlock == (counted-1)/4 {
		s.wave = 64
	}
	const wgpMode = 1 << 29
	rsrc1, err := m.figures.Evaluate(f.config[computePgmRsrc1])
	s.cuMode = err == nil && hasCUMode(target) && rsrc1&wgpMode == 0
	s.isGraphics = f.config != nil && f.config[computePgmRsrc1] == "" && !strings.Contains(m.triple, "amdpal")
	return s, vgprs
}
