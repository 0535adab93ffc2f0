package bisect

import (
	"context"
	"errors"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/store"
	"github.com/occubench/occubench/targets"
)

// chooseReference finds the figures under whose launch all commits are compared, so that
// neither another launch nor a change of model passes for a commit's doing. Where both runs are
// from before conditions were stored, those come from the head's listing, if it is kept.
func (b *bisection) chooseReference(ctx context.Context) error {
	for _, values := range []engine.Values{b.HeadRow.Values, b.BaseRow.Values} {
		if conditions, _ := values.Get(engine.Conditions); conditions != 0 {
			b.reference = values
			return nil
		}
	}
	processor, unknown := targets.Lookup(b.HeadRow.Target)
	if unknown != nil || b.HeadRow.Status != engine.OK {
		return nil
	}
	kept, err := b.db.Listing(ctx, b.Head, b.HeadRow)
	if errors.Is(err, store.ErrNotKept) {
		return nil
	}
	if err != nil {
		return err
	}
	mode, err := processor.WithFeatures(kept.Features)
	if err == nil {
		b.reference = b.HeadRow.Values
		b.reference.SetOccupancy(engine.Model{Target: mode, Attributes: kept.Attributes, Depth: b.Head.Depth})
	}
	return err
}
