package engine

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/occubench/occubench/targets"
)

// A new processor reaches LLVM before it reaches package targets. So a name that only looks like a
// processor's is accepted where it is written, and an engine is asked about it before a run starts.

var processorName = regexp.MustCompile(`^gfx(\d{2,}[0-9a-z]|\d+(-\d+)?-generic)$`)

// TargetNamed is [targets.Lookup], but also takes a processor that only an engine may know.
func TargetNamed(name string) (targets.Target, error) {
	target, err := targets.Lookup(name)
	if err != nil && processorName.MatchString(strings.ToLower(strings.TrimSpace(name))) {
		return targets.Unknown(name), nil
	}
	return target, err
}

// ProcessorKnower is an engine that can measure a processor without a model of it. Its results for
// such a processor have ReportedOccupancy, and no Occupancy.
type ProcessorKnower interface {
	KnowsProcessor(ctx context.Context, name string, opts Options) (bool, error)
}

// CheckTargets fails for a name that neither package targets nor the engine knows.
func CheckTargets(ctx context.Context, e Engine, names []string, opts Options) error {
	for _, name := range names {
		_, unknown := targets.Lookup(name)
		if unknown == nil {
			continue
		}
		knower, ok := e.(ProcessorKnower)
		if !ok {
			return unknown
		}
		known, err := knower.KnowsProcessor(ctx, name, opts)
		if err != nil {
			return err
		}
		if !known {
			return fmt.Errorf("%w; %s does not know it either", unknown, e.Identity().Version)
		}
	}
	return nil
}
