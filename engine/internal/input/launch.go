package input

import (
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/ir"
)

// CheckLaunchFile skips a file that its launch file pins to another processor, and fails
// one whose launch file is that of another kernel.
func CheckLaunchFile(module *ir.Module, launches []engine.Launch, opts engine.Options) error {
	if reason := engine.PinnedElsewhere(launches, opts.Target, opts.Retarget); reason != "" {
		return NewProblem(engine.Skipped, "%s", reason)
	}
	launch, found := engine.LaunchFile(launches)
	if !found {
		return nil
	}
	var kernels []string
	for _, f := range module.Functions {
		if !f.IsEntryPoint() {
			continue
		}
		if f.Name == launch.Function {
			return nil
		}
		kernels = append(kernels, f.Name)
	}
	if len(kernels) == 0 {
		kernels = []string{"no kernel"}
	}
	return Failure("the .json beside the file is the launch of the kernel %.100q, but the file defines %.200s", launch.Function, strings.Join(kernels, ", "))
}
