// Package history keeps what is derived from the runs of a series, and reads it: trends,
// and regressions with their lives. Every reader first brings its line up to date, under the
// rules of the last [Update]. If its connection may not write, its result says that it is stale.
package history

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/reports"
	"github.com/occubench/occubench/store"
)

// format is raised whenever the same runs would be derived or stored differently.
const format = 2

// basis is all that a line's history depends on, besides its runs and acceptances.
type basis struct {
	Format int
	Rules  reports.Rules
}

func encodeBasis(rules reports.Rules) (string, error) {
	if len(rules.FunctionGates) == 0 {
		rules.FunctionGates = nil
	}
	if len(rules.ShiftGates) == 0 {
		rules.ShiftGates = nil
	}
	if len(rules.Ignore) == 0 {
		rules.Ignore = nil
	}
	encoded, err := json.Marshal(basis{format, rules})
	return string(encoded), err
}

// storedBasis is zero for a line that was never updated.
func storedBasis(h *store.History) (b basis, err error) {
	if h.Rules != "" {
		err = json.Unmarshal([]byte(h.Rules), &b)
	}
	return b, err
}

// Update brings a line's history up to date with its runs, its acceptances and these rules. A new last
// run costs what changed in it. Any other change works through the runs from that one on, and
// other rules through all of them. It does nothing for the line of a run without a series.
func Update(ctx context.Context, db *store.Store, line record.Line, rules reports.Rules) error {
	encoded, err := encodeBasis(rules)
	if err != nil || line.Series == "" {
		return err
	}
	var current bool
	err = db.ReadHistory(ctx, line, func(h *store.History) error {
		current = h.Current() && h.Rules == encoded
		return nil
	})
	if err != nil || current {
		return err
	}
	return write(ctx, db, line, &rules)
}

// CatchUp is Update under the rules of the last Update, or the default ones if there was none.
func CatchUp(ctx context.Context, db *store.Store, line record.Line) error {
	if line.Series == "" {
		return nil
	}
	return write(ctx, db, line, nil)
}

func write(ctx context.Context, db *store.Store, line record.Line, rules *reports.Rules) error {
	err := db.WriteHistory(ctx, line, func(h *store.History) error {
		if rules == nil {
			stored, err := storedBasis(h)
			if err != nil {
				return err
			}
			rules = &stored.Rules
		}
		return derive(ctx, db, h, *rules)
	})
	if err != nil {
		return fmt.Errorf("updating the history of %s: %w", line, err)
	}
	return nil
}

// read calls use with a snapshot that is current, or else stale for want of the right to write.
func read(ctx context.Context, db *store.Store, line record.Line, use func(h *store.History, stale bool) error) error {
	errBehind := errors.New("behind")
	attempt := func(caughtUp bool, refusal error) error {
		return db.ReadHistory(ctx, line, func(h *store.History) error {
			stored, err := storedBasis(h)
			switch usable := stored.Format == format; {
			case err != nil:
				return err
			case len(h.Order) == 0 && h.Current():
				return notFound("%s has no finished run", line)
			case usable && (h.Current() || caughtUp):
				return use(h, !h.Current() && refusal != nil)
			case refusal != nil:
				return fmt.Errorf("%w; run bench regressions once with a role that may", refusal)
			}
			return errBehind
		})
	}
	err := attempt(false, nil)
	for err == errBehind {
		refusal := CatchUp(ctx, db, line)
		if refusal != nil && !errors.Is(refusal, store.ErrHistoryReadOnly) {
			return refusal
		}
		err = attempt(true, refusal)
	}
	return err
}

func plainRuns(summaries []record.RunSummary) []record.Run {
	runs := make([]record.Run, len(summaries))
	for i := range summaries {
		runs[i] = summaries[i].Run
	}
	return runs
}
