package history

import (
	"context"
	"slices"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/inputfile"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/verdict"
	"github.com/occubench/occubench/store"
)

var exactMetrics = engine.ExactMetrics()

// fileKey is one file on one target.
type fileKey struct{ target, path string }

// byFile takes rows in which those of a file are together.
func byFile(rows []record.Row) map[fileKey][]record.Row {
	files := map[fileKey][]record.Row{}
	for len(rows) > 0 {
		n := 1
		for n < len(rows) && record.CompareFiles(&rows[n], &rows[0]) == 0 {
			n++
		}
		files[fileKey{rows[0].Target, rows[0].File}] = rows[:n]
		rows = rows[n:]
	}
	return files
}

// runReader reads one run against others, and each thing once, however many targets ask for it.
type runReader struct {
	db      *store.Store
	head    record.Run
	options verdict.Options

	whole       *record.RunResults
	files       map[fileKey][]record.Row
	differences map[int64]difference
	comparisons map[int64]*verdict.Comparison
	moves       map[int64][]verdict.Pair
}

func newRunReader(db *store.Store, head record.Run, options verdict.Options) *runReader {
	return &runReader{
		db: db, head: head, options: options,
		differences: map[int64]difference{}, comparisons: map[int64]*verdict.Comparison{}, moves: map[int64][]verdict.Pair{},
	}
}

// difference is the files that are not the same in a base and the head.
type difference struct {
	before, after record.RunResults
	files         map[fileKey][]record.Row // the head's rows; none for a file that only the base has
	newInputs     map[fileKey]bool
	// folderChanged is set if the base could not read a folder, and the head says otherwise.
	// The files that were hidden in it are then no part of the difference, if they are gone.
	folderChanged bool
}

func (r *runReader) results(ctx context.Context) (record.RunResults, error) {
	if r.whole == nil {
		results, err := r.db.Results(ctx, r.head)
		if err != nil {
			return results, err
		}
		r.whole = &results
	}
	return *r.whole, nil
}

func (r *runReader) all(ctx context.Context) (map[fileKey][]record.Row, error) {
	results, err := r.results(ctx)
	if r.files == nil && err == nil {
		r.files = byFile(results.Rows)
	}
	return r.files, err
}

func (r *runReader) since(ctx context.Context, base record.Run) (difference, error) {
	if d, ok := r.differences[base.ID]; ok {
		return d, nil
	}
	before, after, err := r.db.Differences(ctx, base, r.head)
	if err != nil {
		return difference{}, err
	}
	d := difference{before: before, after: after, files: byFile(after.Rows), newInputs: map[fileKey]bool{}}
	for key, old := range byFile(before.Rows) {
		if rows := d.files[key]; rows == nil {
			d.files[key] = nil
			d.folderChanged = d.folderChanged || old[0].MayBeFolder()
		} else if !verdict.SameHash(old[0].InputHash, rows[0].InputHash) {
			d.newInputs[key] = true
		}
	}
	r.differences[base.ID] = d
	return d, nil
}

// measuredAlike reports whether the head has the same functions as a base, with the same statuses and metrics.
func (r *runReader) measuredAlike(ctx context.Context, base record.Run) (bool, error) {
	if !slices.Equal(base.Targets, r.head.Targets) || !slices.Equal(base.Include, r.head.Include) {
		return false, nil
	}
	d, err := r.since(ctx, base)
	if err != nil {
		return false, err
	}
	c, err := verdict.Compare(d.before, d.after, r.options)
	return err == nil && c.OnlyFiguresDiffer(), err
}

// compare judges the head against a base as bench compare would, but without acceptances.
func (r *runReader) compare(ctx context.Context, base record.Run) (c *verdict.Comparison, err error) {
	if c := r.comparisons[base.ID]; c != nil {
		return c, nil
	}
	var before, after record.RunResults
	if base.ID == r.head.ID {
		after, err = r.results(ctx)
		before = after
	} else {
		before, after, err = r.db.ResultsPair(ctx, base, r.head)
	}
	if err != nil {
		return nil, err
	}
	// A run says nothing of the targets and files that it was not asked for.
	keep := func(row record.Row) bool {
		return slices.Contains(r.head.Targets, row.Target) && inputfile.Included(r.head.Include, row.File)
	}
	if base.ID != r.head.ID && (!r.head.HasTargetsOf(base) || !r.head.IncludesFilesOf(base)) {
		before.Rows = slices.DeleteFunc(before.Rows, func(row record.Row) bool { return !keep(row) })
	}
	c, err = verdict.Compare(before, after, r.options)
	r.comparisons[base.ID] = c
	return c, err
}
