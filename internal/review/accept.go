package review

import (
	"context"
	"errors"
	"fmt"

	"github.com/occubench/occubench/internal/verdict"
	"github.com/occubench/occubench/reports"
	"github.com/occubench/occubench/store"
)

// Accept records the outstanding regressions that a pattern selects, or all for none, and returns them.
func Accept(ctx context.Context, db *store.Store, pairs []Pair, opts verdict.Options, pattern, reason, author string) ([]verdict.Acceptance, error) {
	opts.Limits = nil // a limit is changed in bench.toml, and never accepted
	selected, err := selectPairs(ctx, db, pairs, opts)
	if err != nil {
		return nil, err
	}
	var list []verdict.Acceptance
	outstanding := false
	for _, s := range selected {
		c, err := Compare(ctx, db, s.Pair, s.opts)
		if err != nil {
			return nil, err
		}
		if err := (reports.Report{Comparisons: []*verdict.Comparison{c}}).Err(); err != nil {
			return nil, err
		}
		for _, a := range c.Outstanding() {
			outstanding = true
			if selects(pattern, a) {
				list = append(list, a)
			}
		}
	}
	if len(list) == 0 && outstanding {
		return nil, fmt.Errorf("no outstanding regression matches %q; bench compare --all lists them", pattern)
	}
	for i := range list {
		list[i].Reason, list[i].Author = reason, author
	}
	return list, db.Accept(ctx, list)
}

// Revoke deletes the acceptances of the pairs' heads that a pattern selects, or all for none, and returns them.
func Revoke(ctx context.Context, db *store.Store, pairs []Pair, pattern string) (revoked []verdict.Acceptance, err error) {
	for _, p := range pairs {
		list, err := db.Acceptances(ctx, p.line())
		if err != nil {
			return nil, err
		}
		for _, a := range list {
			ours := a.HeadRun.ID == p.Head.ID || p.Head.PR != 0 && a.HeadRun.PR == p.Head.PR
			if ours && selects(pattern, a) {
				revoked = append(revoked, a)
			}
		}
	}
	if len(revoked) == 0 {
		return nil, errors.New("no such acceptance was made for this run or its pull request; bench compare --format json gives each one's runs")
	}
	return revoked, db.Revoke(ctx, revoked)
}

// selects reports whether a pattern chooses an acceptance. The empty one chooses all, corpus-wide shifts too.
func selects(pattern string, a verdict.Acceptance) bool {
	return pattern == "" || !a.IsShift() && reports.MatchPrintedName(pattern, a.File, a.Function)
}
