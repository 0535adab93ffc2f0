package review

import (
	"context"
	"errors"

	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/verdict"
	"github.com/occubench/occubench/reports"
	"github.com/occubench/occubench/store"
)

// loneHead is the error for a run that has nothing to be compared with. Limits still hold for it.
type loneHead struct {
	error
	head record.Run
}

func (e loneHead) Unwrap() error { return e.error }

// LoneHeads returns the runs that an error of [Find], [Match] or [WithBaselines] found no base for.
func LoneHeads(err error) (heads []record.Run) {
	switch err := err.(type) {
	case loneHead:
		return []record.Run{err.head}
	case interface{ Unwrap() []error }:
		for _, joined := range err.Unwrap() {
			heads = append(heads, LoneHeads(joined)...)
		}
	}
	return heads
}

// AddLimits holds runs that are in none of a report's comparisons to the limits.
func AddLimits(ctx context.Context, db *store.Store, r *reports.Report, heads []record.Run, opts verdict.Options) {
	for _, head := range heads {
		if len(opts.Limits) == 0 || head.State != record.Finished {
			continue
		}
		results, err := db.Results(ctx, head)
		if err != nil {
			r.Problem = errors.Join(r.Problem, err)
			continue
		}
		if check := verdict.CheckLimits(results, opts); check != nil {
			r.Limits = append(r.Limits, check)
		}
	}
}
