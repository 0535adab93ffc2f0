package kernel

import (
	"fmt"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/ir"
	"github.com/occubench/occubench/targets"
)

// launch works out how an entry point is started: by what its IR demands, and then by each
// launch that selects it.
func (c Context) launch(f *ir.Function, target targets.Target, sizes targets.Range) (targets.Launch, error) {
	if !sizes.IsExact() {
		required := c.Module.RequiredWorkgroup(f)
		if sizes.Min <= required && required <= sizes.Max {
			sizes = targets.Range{Min: required, Max: required}
		}
	}
	launches, err := c.launchesOf(f)
	if err != nil {
		return targets.Launch{}, err
	}
	launch, statesLDS, err := Launch(f.Name, target, sizes, launches)
	launch.UnknownLDS = !statesLDS && c.Module.UsesDynamicLDS(f)
	return launch, err
}

// Launch applies each launch that selects a kernel, and reports whether any says how much LDS it
// asks for. It fails for a launch that the kernel is not compiled for.
func Launch(name string, target targets.Target, sizes targets.Range, launches []engine.Launch) (launch targets.Launch, statesLDS bool, err error) {
	if sizes.IsExact() {
		launch.Workgroup = sizes.Max
	}
	for _, l := range launches {
		if !l.Selects(name) {
			continue
		}
		if l.Wave != 0 && l.Wave != target.Wave() && target.Known() && target.Is(l.Target) {
			return launch, statesLDS, fmt.Errorf("the .json beside the file has a warp_size of %d, but it is compiled for waves of %d; correct that, or give the engine -mattr=+wavefrontsize%d", l.Wave, target.Wave(), l.Wave)
		}
		if l.Workgroup > 0 {
			launch.Workgroup = l.Workgroup
		}
		if l.StatesLDS {
			launch.LDS, statesLDS = l.LDS, true
		}
	}
	if launch.Workgroup == 0 || sizes.Min <= launch.Workgroup && launch.Workgroup <= sizes.Max {
		return launch, statesLDS, nil
	}
	compiled := fmt.Sprintf("%d to %d", sizes.Min, sizes.Max)
	if sizes.IsExact() {
		compiled = fmt.Sprint("exactly ", sizes.Max)
	}
	return launch, statesLDS, fmt.Errorf("its launch has workgroups of %d work-items, but it is compiled for %s; %s", launch.Workgroup, compiled, launchAdvice)
}

const launchAdvice = "correct [[launch]] in bench.toml, or the .json beside the file"

// CheckLDS fails if a launch asks for more LDS than the kernel leaves to it.
func CheckLDS(target targets.Target, a targets.Attributes) error {
	if a.Launch.LDS == 0 || !target.Known() {
		return nil
	}
	if err := target.Validate(targets.Usage{LDS: a.LDS + a.Launch.LDS}); err != nil {
		return fmt.Errorf("its launch asks for %d bytes of LDS on top of its own %d, but %w; %s", a.Launch.LDS, a.LDS, err, launchAdvice)
	}
	return nil
}

// SetOccupancy applies the model to a function's final code, whose figures must be set. An
// ordinary function has no occupancy of its own: its registers count towards its callers'.
func (c Context) SetOccupancy(values *engine.Values, source *ir.Function, entryPoint bool) error {
	values.Set(engine.Conditions, 0)
	target, attributes, err := c.Describe(source)
	if err != nil || !entryPoint {
		return err
	}
	values.SetLaunch(attributes.Launch)
	if source == nil {
		return nil // llc made this kernel up, with attributes that we cannot see
	}
	lds, _ := values.Get(engine.LDSBytes)
	attributes.LDS = int(lds)
	blockSize, _ := source.Attribute("amdgpu-dynamic-vgpr-block-size")
	allocatesAsItRuns := blockSize != "" && blockSize != "0"
	if !allocatesAsItRuns {
		values.SetOccupancy(engine.Model{Target: target, Attributes: attributes, Depth: engine.Full})
	}
	return CheckLDS(target, attributes)
}
