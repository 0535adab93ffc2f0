package llc

// Occupancy depends on the wave size and on CU mode. -mattr can reach llc through a wrapper, so
// its flags do not tell. They are read from its output, in this order of trust:
//
//  1. What the code of the function states. On amdhsa the kernel descriptor has both modes. Mesa's
//     has them for kernels, and its configuration has CU mode for compute shaders. PAL's metadata has
//     CU mode for a hardware stage. On any triple, the granule in which VGPRs are encoded gives the wave size.
//  2. What llc adds to the "target-features" of every function, which it shows when it prints MIR.
//     That takes one process on an empty kernel, for each engine and processor. It alone shows
//     the feature trap-handler, which costs SGPRs before gfx10.

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/internal/input"
	"github.com/occubench/occubench/engine/internal/kernel"
	"github.com/occubench/occubench/internal/ir"
	"github.com/occubench/occubench/targets"
)

const (
	wave32  = ",+wavefrontsize32,-wavefrontsize64"
	wave64  = ",-wavefrontsize32,+wavefrontsize64"
	wgpMode = ",-cumode"
	cuMode  = ",+cumode"
)

// descriptorFeatures maps the lines of a kernel descriptor, amdhsa's or Mesa's, to features.
var descriptorFeatures = map[string]string{
	".amdhsa_wavefront_size32 1":         wave32,
	".amdhsa_wavefront_size32 0":         wave64,
	".amdhsa_workgroup_processor_mode 1": wgpMode,
	".amdhsa_workgroup_processor_mode 0": cuMode,
	"enable_wavefront_size32 = 1":        wave32,
	"enable_wavefront_size32 = 0":        wave64,
	"enable_wgp_mode = 1":                wgpMode,
	"enable_wgp_mode = 0":                cuMode,
}

// hasModes reports whether features can change a processor's occupancy. Those with two wave sizes
// are also those with CU mode.
func hasModes(target targets.Target) bool {
	_, narrow := target.WithWave(32)
	_, wide := target.WithWave(64)
	return narrow == nil && wide == nil
}

// statedFeatures returns the modes that a function's assembly states, as a list for -mattr.
func statedFeatures(code *asmFunction, symbols *resolver) string {
	if !hasModes(symbols.target) {
		return ""
	}
	return waveFromGranule(code, symbols) + modeFromConfig(code) + code.features
}

// waveFromGranule uses that VGPRs are encoded in blocks of 8 for waves of 32, and of 4 for waves
// of 64. Up to 4 VGPRs are one block either way, which tells nothing.
func waveFromGranule(code *asmFunction, symbols *resolver) string {
	vgprs, noCount := symbols.evaluate(code.figures["NumVGPRsForWavesPerEU"])
	lastBlock, noBlocks := symbols.evaluate(code.figures["VGPRBlocks"])
	switch {
	case cmp.Or(noCount, noBlocks) != nil, vgprs <= 4:
		return ""
	case lastBlock == (vgprs-1)/8:
		return wave32
	case lastBlock == (vgprs-1)/4:
		return wave64
	}
	return ""
}

func modeFromConfig(code *asmFunction) string {
	const computePgmRsrc1, wgpModeBit = 0xB848, 1 << 29
	word, stated := code.configValue(strconv.Itoa(computePgmRsrc1))
	switch {
	case !stated:
		return ""
	case word&wgpModeBit != 0:
		return wgpMode
	}
	return cuMode
}

// palFeatures returns the CU mode of each hardware stage that PAL's metadata states. It leaves out
// a stage whose functions may differ in it, since they share one statement.
func (j *job) palFeatures(assembly string) map[string]string {
	if !hasModes(j.opts.Target) {
		return nil
	}
	features := map[string]string{}
	for stage, inCUMode := range kernel.PALCUModes(assembly) {
		features[stage] = wgpMode
		if inCUMode {
			features[stage] = cuMode
		}
	}
	firstOwn := map[string]string{}
	for _, f := range j.module.Functions {
		stage := kernel.PALStage(f.CallingConv)
		own, _ := f.Attribute("target-features")
		if first, seen := firstOwn[stage]; !seen {
			firstOwn[stage] = own
		} else if own != first && strings.Contains(own+first, "cumode") {
			delete(features, stage)
		}
	}
	return features
}

// FeaturesFor returns the features that the engine adds to every function for a target, as a list
// for -mattr. Errors are as for [Lowered.Err], or stop the run.
func (e *Engine) FeaturesFor(ctx context.Context, opts engine.Options) (string, error) {
	if !e.identity.Opaque {
		return e.features, nil // a real llc has no other source than its flags
	}
	key := probeKey{question: "features", command: e.identity.Command, target: opts.Target.Name()}
	if known, ok := e.answers.Load(key); ok {
		return known.(string), nil
	}
	features := e.features
	in := engine.Input{Name: "probe", Format: engine.IR, Content: []byte(controlKernel)}
	err := e.withInput(ctx, in, opts, func(j *job) error {
		out, err := j.run("-stop-before="+schedulerPass, "-simplify-mir")
		if err != nil {
			return err
		}
		for _, f := range ir.Scan(j.embeddedIR(out.Stdout)).Functions {
			features, _ = f.Attribute("target-features")
		}
		return nil
	})
	if p := input.AsProblem(err); p != nil {
		// A wrapper that writes only assembly refuses the probe, and still serves. To go on after
		// a probe that died would give this one file other features than the rest.
		if !died(err) && !hasModes(opts.Target) {
			return e.features, nil
		}
		p.Partial = true // it says nothing of the file in hand
	}
	if err == nil {
		e.answers.Store(key, features)
	}
	return features, err
}
