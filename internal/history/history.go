// Package history stores what package series finds in the runs of a line, and reads it back: baselines,
// trends, and regressions with their lives. Every reader first brings its line up to date, under the
// rules that it has. If its connection may not write, its result says that it is stale.
//
// The tables hold a row for each time that a function changed, a few sums for each run, and the regressions.
// So a trend of a corpus reads one row for each run, and a trend of some functions one for each of their
// changes. A noisy metric of some functions reads, in every run shown, the blocks of 4,096 files that hold
// their samples. An update is one transaction. A backfill or a deletion works through the runs after it, or
// through all if it lies before a function moved.
package history

import (
	"context"
	"errors"
	"fmt"

	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/store"
)

// Update brings a line's history up to date after a command has added a run or an acceptance to it. A new last
// run costs what changed in it. Any other change works through the runs from that one on, and other rules
// through all of them. It reports whether the settings are another project's, and so were not applied.
func Update(ctx context.Context, db *store.Store, line record.Line, s Settings) (foreign bool, err error) {
	return update(ctx, db, line, s, true)
}

// CatchUp is Update under the rules that the line has, or the default ones if it is new.
func CatchUp(ctx context.Context, db *store.Store, line record.Line) error {
	_, err := update(ctx, db, line, Settings{}, false)
	return err
}

// CatchUpAll does so for every line.
func CatchUpAll(ctx context.Context, db *store.Store) error { return UpdateAll(ctx, db, Settings{}) }

// UpdateAll brings every line up to date, under the settings where they have a say.
func UpdateAll(ctx context.Context, db *store.Store, s Settings) error {
	lines, err := db.Lines(ctx)
	for i := 0; i < len(lines) && err == nil; i++ {
		_, err = update(ctx, db, lines[i], s, false)
	}
	return err
}

func update(ctx context.Context, db *store.Store, line record.Line, s Settings, adding bool) (foreign bool, err error) {
	if line.Series == "" {
		return false, nil
	}
	// Looking first spares a line that is current the wait for a lock, and needs no right to write.
	current := false
	err = db.ReadHistory(ctx, line, func(h *store.History) error {
		r, err := s.rule(h, line, adding)
		foreign = r.foreign
		current = h.Current() && h.Rules == r.basis.encode() && (!adding || h.Owner == r.owner)
		return err
	})
	if err != nil || current {
		return foreign, err
	}
	err = db.WriteHistory(ctx, line, func(h *store.History) error {
		r, err := s.rule(h, line, adding)
		if err != nil {
			return err
		}
		if adding {
			if err := h.SetOwner(ctx, r.owner); err != nil {
				return err
			}
		}
		return derive(ctx, db, h, r.basis)
	})
	if err != nil {
		return foreign, fmt.Errorf("updating the history of %s: %w", line, err)
	}
	return foreign, nil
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
			case len(h.Order) == 0 && h.Current() && (usable || h.Rules == ""):
				return notFound("%s has no finished run", line)
			case usable && (h.Current() || caughtUp):
				return use(h, !h.Current() && refusal != nil)
			case refusal != nil:
				return fmt.Errorf("%w; run bench db migrate once with a role that may", refusal)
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
