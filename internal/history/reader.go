package history

import (
	"context"

	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/series"
	"github.com/occubench/occubench/reports"
	"github.com/occubench/occubench/store"
)

// runReader reads one run against others, and each thing once, however many targets ask for it.
type runReader struct {
	db          *store.Store
	head        record.Run
	files       map[fileKey][]record.Row
	differences map[int64]difference
	shifted     map[int64][]series.Point
}

// difference is what the head has other than a base.
type difference struct {
	files     map[fileKey][]record.Row // no rows for one that only the base has
	newInputs map[fileKey]bool
}

func (r *runReader) all(ctx context.Context) (map[fileKey][]record.Row, error) {
	if r.files == nil {
		results, err := r.db.Results(ctx, r.head)
		if err != nil {
			return nil, err
		}
		r.files = byFile(results.Rows)
	}
	return r.files, nil
}

func (r *runReader) since(ctx context.Context, base record.Run) (difference, error) {
	if d, ok := r.differences[base.ID]; ok {
		return d, nil
	}
	before, after, err := r.db.Differences(ctx, base, r.head)
	if err != nil {
		return difference{}, err
	}
	d := difference{files: byFile(after.Rows), newInputs: map[fileKey]bool{}}
	for key, old := range byFile(before.Rows) {
		if rows := d.files[key]; rows == nil {
			d.files[key] = nil
		} else if was, is := old[0].InputHash, rows[0].InputHash; was != "" && is != "" && was != is {
			d.newInputs[key] = true
		}
	}
	if r.differences == nil {
		r.differences = map[int64]difference{}
	}
	r.differences[base.ID] = d
	return d, nil
}

func (r *runReader) newInputs(ctx context.Context, base record.Run) (map[fileKey]bool, error) {
	d, err := r.since(ctx, base)
	return d.newInputs, err
}

func (r *runReader) shifts(ctx context.Context, chronicle *reports.Chronicle, base record.Run) ([]series.Point, error) {
	if shifts, ok := r.shifted[base.ID]; ok {
		return shifts, nil
	}
	before, after, err := r.db.ResultsPair(ctx, base, r.head)
	if err != nil {
		return nil, err
	}
	if r.shifted == nil {
		r.shifted = map[int64][]series.Point{}
	}
	r.shifted[base.ID], err = chronicle.Shifts(before, after)
	return r.shifted[base.ID], err
}
