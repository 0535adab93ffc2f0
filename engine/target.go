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

var processorName = regexp.MustCompile(`^gfx(\d{2,}[0-9a-z]|\d+(-\d+)?-generic)(:sramecc[+-])?(:xnack[+-])?$`)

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

// NoTarget is the target of a built file that could not be read, where nothing else has one.
const NoTarget = "unknown"

// CheckProcessorAlone fails for a target id with settings. Only built code has such targets.
func CheckProcessorAlone(name string) error {
	if strings.Contains(name, ":") {
		return fmt.Errorf("cannot compile for the target %q; give the processor alone, and features as engine flags, such as -mattr=+xnack", name)
	}
	return nil
}

// CheckTargets fails for a name that neither package targets nor the engine knows.
func CheckTargets(ctx context.Context, e Engine, names []string, opts Options) error {
	if e.Identity().Built() {
		return nil // they only filter what the input has
	}
	for _, name := range names {
		if err := CheckProcessorAlone(name); err != nil {
			return err
		}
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
