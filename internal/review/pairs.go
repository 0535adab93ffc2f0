// Package review turns stored runs into a verdict: it finds what to compare, gathers what
// bears on it, and puts the report together.
package review

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/occubench/occubench/internal/history"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/store"
)

// Pair is two runs of one corpus.
type Pair struct {
	Base record.Baseline
	Head record.Run
	// Found is set if the base was not named, but looked up.
	Found bool
}

// Find resolves [BASE] HEAD to a pair for each corpus. With an error, it still returns the
// pairs that it could make.
func Find(ctx context.Context, db *store.Store, refs []string) ([]Pair, error) {
	heads, err := findAll(ctx, db, refs[len(refs)-1])
	if err != nil {
		return nil, err
	}
	if len(refs) == 1 {
		return WithBaselines(ctx, db, heads, nil)
	}
	bases, err := findAll(ctx, db, refs[0])
	if err != nil {
		return nil, err
	}
	pairs, err := Match(bases, heads)
	if len(bases) > 1 && !IsID(refs[1], heads[0]) {
		for _, base := range bases {
			if !slices.ContainsFunc(heads, func(head record.Run) bool { return head.Corpus == base.Corpus }) {
				err = errors.Join(err, fmt.Errorf("the head has no run of the corpus %q; measure all corpora in one command, or write id:%d to judge that run alone", base.Corpus, heads[0].ID))
			}
		}
	}
	return pairs, err
}

// IsID reports whether a run was named by its id, and so stands for itself alone.
func IsID(ref string, run record.Run) bool {
	return strings.TrimPrefix(ref, "id:") == strconv.FormatInt(run.ID, 10)
}

// findAll takes a name for all of the runs that one command made, and an id for one.
func findAll(ctx context.Context, db *store.Store, ref string) ([]record.Run, error) {
	run, err := db.FindRun(ctx, ref)
	if err != nil {
		return nil, err
	}
	if IsID(ref, run) {
		return []record.Run{run}, nil
	}
	runs, missing, err := history.Batch(ctx, db, run)
	if err == nil && len(missing) > 0 {
		return nil, fmt.Errorf("the command that made run %[1]d did not get to the corpus %[2]q; run it again, or write id:%[1]d for that run alone", run.ID, missing[0])
	}
	return runs, err
}

// WithBaselines pairs each run with its baseline, which prefer may help to choose. Errors are as for [Find].
func WithBaselines(ctx context.Context, db *store.Store, heads []record.Run, prefer func(record.Run) bool) (pairs []Pair, err error) {
	for _, head := range heads {
		if base, missing := history.Baseline(ctx, db, head, prefer); missing != nil {
			err = errors.Join(err, loneHead{missing, head})
		} else {
			pairs = append(pairs, Pair{Base: base, Head: head, Found: true})
		}
	}
	return pairs, err
}

// Match pairs runs by corpus. Errors are as for [Find].
func Match(bases, heads []record.Run) (pairs []Pair, err error) {
	for _, head := range heads {
		i := slices.IndexFunc(bases, func(base record.Run) bool { return base.Corpus == head.Corpus })
		if len(bases) == 1 && len(heads) == 1 {
			i = 0 // the report warns if the corpora differ
		}
		if i < 0 {
			missing := fmt.Errorf("the base has no run of the corpus %q; write id:N to compare single runs", head.Corpus)
			err = errors.Join(err, loneHead{missing, head})
		} else {
			pairs = append(pairs, Pair{Base: record.Baseline{Run: bases[i]}, Head: head})
		}
	}
	return pairs, err
}

// FindForPullRequest is Find for a comment. It refuses the runs of another pull request.
func FindForPullRequest(ctx context.Context, db *store.Store, refs []string, pr int) ([]Pair, error) {
	pairs, err := Find(ctx, db, refs)
	for _, p := range pairs {
		if p.Head.PR != 0 && p.Head.PR != pr {
			return nil, fmt.Errorf("run %d is for pull request %d, not %d", p.Head.ID, p.Head.PR, pr)
		}
	}
	return pairs, err
}
