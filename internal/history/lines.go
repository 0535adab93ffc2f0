package history

import (
	"context"
	"errors"
	"slices"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/store"
)

// Summary is the state of one line.
type Summary struct {
	Line    engine.Line
	Targets []string
	Runs    int               // with the revisions that do not build
	Latest  engine.RunSummary // may be one of those
	// Counts has the number of regressions by target and state.
	Counts map[string]map[engine.RegressionState]int
	Stale  bool // if it was never derived, Line alone is known
}

// Count adds up the regressions in one state over all targets.
func (s Summary) Count(state engine.RegressionState) (n int) {
	for _, states := range s.Counts {
		n += states[state]
	}
	return n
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

// RunPage is some of the runs of a line, newest first.
type RunPage struct {
	Runs  []LineRun
	Total int
	Stale bool
}

// LineRun is a run with the one to compare it with: the nearest before it that has
// results, a target in common and no fewer files. That is nil for the first, and for one that did not build.
type LineRun struct {
	engine.RunSummary
	Previous *engine.Run
}

// Runs returns a page of a line's runs. A limit of 0 is none.
func Runs(ctx context.Context, db *store.Store, line engine.Line, offset, limit int) (page RunPage, err error) {
	err = read(ctx, db, line, func(h *store.History, stale bool) error {
		page = RunPage{Total: len(h.Order), Stale: stale}
		end, start := max(0, len(h.Order)-max(0, offset)), 0
		if limit > 0 {
			start = max(0, end-limit)
		}
		// The predecessor of the page's oldest run is nearly always the one before it.
		for _, from := range []int{max(0, start-1), 0} {
			runs, err := h.Runs(ctx, h.Order[from:end])
			if err != nil {
				return err
			}
			var complete bool
			if page.Runs, complete = withPredecessors(runs, end-start); complete || from == 0 {
				break
			}
		}
		return nil
	})
	return page, err
}

// withPredecessors returns the last n runs, newest first, and whether each that was built has one.
func withPredecessors(runs []engine.RunSummary, n int) (list []LineRun, complete bool) {
	complete = true
	for i := len(runs) - 1; i >= len(runs)-n; i-- {
		run := LineRun{RunSummary: runs[i]}
		for j := i - 1; j >= 0 && run.Previous == nil && run.State == engine.Finished; j-- {
			shared := slices.ContainsFunc(runs[j].Targets, func(target string) bool { return slices.Contains(run.Targets, target) })
			if shared && runs[j].State == engine.Finished && runs[j].OK > 0 && coversAsMuch(runs[j].Run, run.Run) {
				run.Previous = &runs[j].Run
			}
		}
		complete = complete && (run.Previous != nil || run.State != engine.Finished)
		list = append(list, run)
	}
	return list, complete
}
