package history

import (
	"context"
	"errors"

	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/series"
	"github.com/occubench/occubench/reports"
	"github.com/occubench/occubench/store"
)

// RegressionQuery chooses regressions of one line. Any other field that is zero chooses all.
type RegressionQuery struct {
	Line          record.Line
	Target        string
	State         series.RegressionState
	OpenedBy      int64 // the id of a run
	Offset, Limit int
}

// Regressions returns a page of them, those of the newest run first.
func Regressions(ctx context.Context, db *store.Store, q RegressionQuery) (list reports.RegressionList, err error) {
	filter := store.RegressionFilter{State: q.State, OpenedBy: q.OpenedBy, Offset: max(0, q.Offset), Limit: max(0, q.Limit)}
	err = read(ctx, db, q.Line, func(h *store.History, stale bool) (err error) {
		if q.Target != "" {
			if filter.Target, err = chooseTarget(ctx, h, q.Line, q.Target); err != nil {
				return err
			}
		}
		latest, err := h.Runs(ctx, h.Order[len(h.Order)-1:])
		if err != nil {
			return err
		}
		list = reports.RegressionList{Line: q.Line, Latest: latest[0], Stale: stale}
		if list.Counts, err = h.CountRegressions(ctx, filter); err != nil || list.Total() <= filter.Offset {
			return err
		}
		list.Regressions, err = h.Regressions(ctx, filter)
		return err
	})
	return list, err
}

// AllRegressions is Regressions for each line that has the query's target and the fields that are
// set in its Line. With rules, it first updates each line to them; one that it may not update is stale.
func AllRegressions(ctx context.Context, db *store.Store, q RegressionQuery, rules *reports.Rules) ([]reports.RegressionList, error) {
	lines, err := matchLines(ctx, db, q.Line)
	if err != nil {
		return nil, err
	}
	var lists []reports.RegressionList
	var missing error
	for _, q.Line = range lines {
		var refusal error
		if rules != nil {
			if refusal = Update(ctx, db, q.Line, *rules); refusal != nil && !errors.Is(refusal, store.ErrHistoryReadOnly) {
				return nil, refusal
			}
		}
		switch list, err := Regressions(ctx, db, q); {
		case errors.Is(err, ErrNotFound):
			missing = err
		case err != nil:
			return nil, err
		default:
			list.Stale = list.Stale || refusal != nil
			lists = append(lists, list)
		}
	}
	if len(lists) == 0 {
		return nil, missing
	}
	return lists, nil
}
