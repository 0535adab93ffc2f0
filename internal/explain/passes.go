package explain

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/occubench/occubench/internal/experiment"
	"github.com/occubench/occubench/reports"
)

// FindPasses runs the engines again, and adds to each explanation of a match the pass that made the
// difference, or why none is named. Each function has limit for that, or all the time it needs if
// that is 0. It fails only if ctx ends.
// It takes dozens of compilations of each function, which is why reports only show the command for it.
func FindPasses(ctx context.Context, lab *experiment.Lab, m Match, list []reports.Explanation, limit time.Duration, progress func(string, ...any)) error {
	for i, pair := range m.Pairs {
		c := m.caseOf(pair)
		for e := &list[i]; e != nil; e = e.Callee {
			// A callee is in its caller's file, and the explanation has figures under one model.
			c.Base.Function, c.Head.Function = e.Base.Result, e.Head.Result
			e.Finding = findPass(ctx, lab, c, limit, progress)
		}
	}
	return ctx.Err()
}

// findPass returns nil if no figure changed.
func findPass(ctx context.Context, lab *experiment.Lab, c experiment.Case, limit time.Duration, progress func(string, ...any)) *reports.PassFinding {
	if _, changed := experiment.MainChange(c.Base.Target, c.Base.Values, c.Head.Values); !changed {
		return nil
	}
	if err := c.Obstacle(); err != nil {
		return &reports.PassFinding{Obstacle: err.Error()}
	}
	if limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, limit, fmt.Errorf("the experiments took more than %v; --time gives them longer", limit))
		defer cancel()
	}
	subject, err := lab.Prepare(ctx, c)
	if err != nil {
		return &reports.PassFinding{Obstacle: cmp.Or(context.Cause(ctx), err).Error()}
	}
	change, changed := experiment.MainChange(c.Base.Target, subject.Base.Result.Values, subject.Head.Result.Values)
	if !changed {
		return &reports.PassFinding{Obstacle: "under the same launch, both engines give the same figures"}
	}
	progress("Running both engines to find the pass that changes %s of %s, for %s.",
		change.Metric, reports.ShortenFunction(c.Base.Name, reports.RoomyName), c.Base.Target)
	return new(subject.FindPass(ctx, change))
}
