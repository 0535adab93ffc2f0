// Package engines turns the strings that users give into engines.
package engines

import (
	"context"
	"fmt"
	"time"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/llc"
)

// Open returns the engine that a string such as "llc-22 -enable-misched=0" names.
func Open(ctx context.Context, command string, timeout time.Duration) (engine.Engine, error) {
	e, err := llc.Open(ctx, command, timeout)
	if err != nil {
		return nil, err
	}
	return e, nil
}

// InstalledLLC returns up to two working builds of llc from PATH, of different
// versions, older first. It prefers those that the sample corpus tells apart best.
func InstalledLLC(ctx context.Context, timeout time.Duration) []*llc.Engine {
	var found []*llc.Engine
	names := []string{"llc-22", "llc-19"}
	for _, major := range []int{21, 20, 18, 17, 16, 15} {
		names = append(names, fmt.Sprint("llc-", major))
	}
	for _, name := range append(names, "llc") {
		e, err := llc.Open(ctx, name, timeout)
		switch {
		case err != nil:
		case len(found) == 0:
			found = append(found, e)
		case e.Identity().Version < found[0].Identity().Version:
			return []*llc.Engine{e, found[0]}
		case e.Identity().Version > found[0].Identity().Version:
			return []*llc.Engine{found[0], e}
		}
	}
	return found
}
