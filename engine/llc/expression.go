package llc

import (
	"github.com/occubench/occubench/engine/internal/expression"
	"github.com/occubench/occubench/targets"
)

// resolver evaluates the figures in one output of llc.
type resolver struct {
	target      targets.Target
	expressions expression.Resolver
}

func newResolver(target targets.Target, symbols map[string]string, unifiedFile bool) *resolver {
	return &resolver{target, expression.Resolver{Target: target, Symbols: symbols, UnifiedFile: unifiedFile}}
}

func (r *resolver) evaluate(text string) (int64, error) { return r.expressions.Evaluate(text) }
