package inspect

import (
	"fmt"
	"slices"
	"strings"

	"github.com/occubench/occubench/engine"
)

// ParseFigure reads the name of a figure that built code has.
func ParseFigure(name string) (engine.Metric, error) {
	ofCompilers := []engine.Metric{engine.Remats, engine.LLVMSchedule, engine.VGPRBound}
	var names []string
	for _, m := range engine.ExactMetrics() {
		if slices.Contains(ofCompilers, m) {
			continue
		}
		if m.String() == name {
			return m, nil
		}
		names = append(names, m.String())
	}
	return 0, fmt.Errorf("built code has the figures %s", strings.Join(names, ", "))
}
