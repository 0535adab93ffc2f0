package review

import (
	"context"
	"maps"
	"slices"

	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/verdict"
	"github.com/occubench/occubench/store"
)

// selection is a pair with the filters that hold for it.
type selection struct {
	Pair
	opts verdict.Options
}

// selectPairs gives each pair the targets and globs that match in it, and leaves out those
// in which nothing does. One that matches in no pair is an error.
func selectPairs(ctx context.Context, db *store.Store, pairs []Pair, opts verdict.Options) (list []selection, err error) {
	if len(pairs) < 2 || len(opts.Targets)+len(opts.Include) == 0 {
		for _, p := range pairs {
			list = append(list, selection{p, p.narrow(opts)})
		}
		return list, nil
	}
	unmatched := map[string]error{} // nil once a term has matched
	for _, p := range pairs {
		base, head, err := db.ResultsPair(ctx, p.Base.Run, p.Head)
		if err != nil {
			return nil, err
		}
		matching := func(terms []string, try func(record.RunResults, []string) error) []string {
			return slices.DeleteFunc(slices.Clone(terms), func(term string) bool {
				err := try(head, []string{term})
				if err != nil {
					err = try(base, []string{term})
				}
				if _, seen := unmatched[term]; !seen || err == nil {
					unmatched[term] = err
				}
				return err != nil
			})
		}
		own := opts
		own.Targets = matching(opts.Targets, func(run record.RunResults, target []string) error {
			_, err := record.Filter(run, target, nil)
			return err
		})
		if len(opts.Targets) > 0 && len(own.Targets) == 0 {
			continue
		}
		own.Include = matching(opts.Include, func(run record.RunResults, glob []string) error {
			_, err := record.Filter(run, nil, glob)
			return err
		})
		if len(opts.Include) == 0 || len(own.Include) > 0 {
			list = append(list, selection{p, p.narrow(own)})
		}
	}
	for _, term := range slices.Sorted(maps.Keys(unmatched)) {
		if unmatched[term] != nil {
			return nil, unmatched[term]
		}
	}
	return list, nil
}
