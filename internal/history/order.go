package history

import (
	"cmp"
	"slices"

	"github.com/occubench/occubench/internal/record"
)

// inOrder puts a line's runs in order: by commit count if all have one, and otherwise by date, then id.
// The runs of one revision stay together, at the place of its first, so that measuring an old revision
// again is no step back. A revision that did not build is kept once, and only if it never did.
func inOrder(runs []record.Run) []record.Run {
	byDate := func(a, b record.Run) int { return cmp.Or(a.Date.Compare(b.Date), cmp.Compare(a.ID, b.ID)) }
	runs = slices.SortedFunc(slices.Values(runs), byDate)
	var revisions [][]record.Run
	index := map[string]int{}
	for _, run := range runs {
		name := cmp.Or(run.Source.Commit, run.Revision)
		i, seen := index[name]
		if !seen || name == "" {
			i, index[name] = len(revisions), len(revisions)
			revisions = append(revisions, nil)
		}
		revisions[i] = append(revisions[i], run)
	}
	if !slices.ContainsFunc(runs, func(r record.Run) bool { return r.Source.Count == 0 }) {
		slices.SortStableFunc(revisions, func(a, b []record.Run) int { return cmp.Compare(a[0].Source.Count, b[0].Source.Count) })
	}
	runs = runs[:0]
	for _, revision := range revisions {
		first := revision[0]
		if built := slices.DeleteFunc(revision, func(r record.Run) bool { return r.State != record.Finished }); len(built) > 0 {
			runs = append(runs, built...)
		} else {
			runs = append(runs, first)
		}
	}
	return runs
}
