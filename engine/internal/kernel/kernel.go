// Package kernel works out, from a function's IR, the facts that the processor
// model needs.
package kernel

import (
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/ir"
	"github.com/occubench/occubench/targets"
)

// Context is what a module's functions have in common.
type Context struct {
	Target   targets.Target
	Triple   string
	Features string     // from the engine; they override a function's own
	Module   *ir.Module // nil if its functions are not to be launched
	Launches []engine.Launch
}

// Describe returns the mode that a function runs in, and its attributes. A nil
// function has the defaults.
func (c Context) Describe(f *ir.Function) (targets.Target, targets.Attributes, error) {
	if f == nil {
		f = &ir.Function{}
	}
	own, _ := f.Attribute("target-features")
	features := own + "," + c.Features
	attributes := targets.Attributes{HSA: hasTrapHandler(c.Triple, features), Graphics: f.IsGraphics()}
	for _, a := range f.Attributes {
		if err := attributes.Set(a.Name, a.Value); err != nil {
			return targets.Target{}, attributes, err
		}
	}
	target, err := c.Target.WithFeatures(features)
	if err != nil {
		return target, attributes, err
	}
	target = target.WithHSA(attributes.HSA)
	if c.Module != nil && f.IsEntryPoint() {
		attributes.Launch, err = c.launch(f, target, target.WorkgroupRange(attributes))
	}
	return target, attributes, err
}

// hasTrapHandler is true under amdhsa, unless a feature says otherwise. The last to speak wins.
func hasTrapHandler(triple, features string) bool {
	present := strings.Contains(triple, "amdhsa")
	for feature := range strings.SplitSeq(features, ",") {
		if strings.TrimLeft(feature, "+-") == "trap-handler" {
			present = feature[0] != '-'
		}
	}
	return present
}
