package history

import (
	"context"
	"errors"

	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/series"
	"github.com/occubench/occubench/store"
)

// Summary is the state of one line.
type Summary struct {
	Line    record.Line
	Targets []string
	Runs    int               // with the revisions that do not build
	Latest  record.RunSummary // may be one of those
	// Counts has the number of regressions by target and state.
	Counts map[string]map[series.RegressionState]int
	Stale  bool // if it was never derived, Line alone is known
}

// Summaries returns every line, in order of series, corpus and depth.
func Summaries(ctx context.Context, db *store.Store) ([]Summary, error) {
	lines, err := db.Lines(ctx)
	if err != nil {
		return nil, err
	}
	summaries := []Summary{}
	for _, line := range lines {
		s := Summary{Line: line, Stale: true}
		err := read(ctx, db, line, func(h *store.History, stale bool) error {
			latest, err := h.Runs(ctx, h.Order[len(h.Order)-1:])
			if err != nil {
				return err
			}
			s.Runs, s.Latest, s.Counts, s.Stale = len(h.Order), latest[0], h.Counts, stale
			s.Targets, err = h.Targets(ctx)
			return err
		})
		switch {
		case errors.Is(err, ErrNotFound):
		case err != nil && !errors.Is(err, store.ErrHistoryReadOnly):
			return nil, err
		default:
			summaries = append(summaries, s)
		}
	}
	return summaries, nil
}
