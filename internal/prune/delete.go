package prune

import (
	"context"

	"github.com/occubench/occubench/internal/history"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/store"
)

// Delete removes one run, whatever it means, and works out the history around it again.
// It returns how many acceptances went with it.
func Delete(ctx context.Context, db *store.Store, run record.Run) (acceptances int64, err error) {
	timeline, err := history.Timeline(ctx, db, run.Line())
	if err != nil {
		return 0, err
	}
	var before record.Run
	if position, inLine := timeline.Position(run.ID); inLine {
		before, _ = timeline.Previous(position, run.Targets, nil)
	}
	if acceptances, err = db.DeleteRun(ctx, run, before.ID); err != nil {
		return 0, err
	}
	return acceptances, history.CatchUpAll(ctx, db)
}
