package headroom

import (
	"context"
	"errors"
	"fmt"

	"github.com/occubench/occubench/internal/explain"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/reports"
)

// Scope says which of the functions that could gain are searched.
type Scope string

const (
	SearchMissing Scope = "missing" // those that have not been searched yet
	SearchAll     Scope = "all"
	SearchNone    Scope = "none"
)

// ParseScope returns the named scope.
func ParseScope(name string) (Scope, error) {
	switch scope := Scope(name); scope {
	case SearchMissing, SearchAll, SearchNone:
		return scope, nil
	}
	return "", errors.New("it is missing, all or none")
}

// Request is what bench headroom is asked for.
type Request struct {
	Scope    Scope
	Function string // named as for [explain.Find]; empty for all
	Dir      string // where to write what reproduces that function's gain; empty for nowhere
}

// Run finds a run's headroom, searches as asked, and writes the proofs. The headroom is worth
// printing even if a proof cannot be written, so that failure is returned apart.
func (s Searcher) Run(ctx context.Context, results record.RunResults, r Request) (h reports.Headroom, unwritten, err error) {
	if r.Function != "" {
		results.Rows, err = rowsOfFunction(results.Rows, r.Function)
		if err != nil {
			return h, nil, err
		}
	}
	h, err = Find(ctx, s.DB, results)
	if err == nil && r.Scope != SearchNone {
		h, err = s.search(ctx, results, h, r.Scope == SearchAll)
	}
	if err != nil {
		return h, nil, err
	}
	h.Chosen = r.Function != ""
	if r.Dir != "" {
		unwritten = s.proveGains(ctx, &h, r)
	}
	return h, unwritten, nil
}

// rowsOfFunction returns a function's row for each target.
func rowsOfFunction(rows []record.Row, name string) (chosen []record.Row, err error) {
	pairs, _, err := explain.Find(nil, rows, explain.Query{Function: name})
	for _, pair := range pairs {
		chosen = append(chosen, pair.Head)
	}
	return chosen, err
}

func (s Searcher) proveGains(ctx context.Context, h *reports.Headroom, r Request) error {
	if h.Count(reports.Gain) == 0 {
		return fmt.Errorf("no better result is known for %.100q, so nothing was written", r.Function)
	}
	for i := range h.Functions {
		f := &h.Functions[i]
		if f.Better == nil {
			continue
		}
		notes, err := s.prove(ctx, h.Run, f, explain.TargetFolder(r.Dir, f.Target, len(h.Functions)))
		h.Notes = append(h.Notes, notes...)
		if err != nil {
			return err
		}
	}
	return nil
}
