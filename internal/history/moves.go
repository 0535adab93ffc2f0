package history

import (
	"context"
	"slices"

	"github.com/occubench/occubench/internal/inputfile"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/series"
	"github.com/occubench/occubench/internal/verdict"
)

// followMoves decides what varies in the run at a position. If edits are judged, it takes the track of each function
// that has moved to its new place, so that its regressions go with it. The files are those that are about to be observed.
func (d *derivation) followMoves(ctx context.Context, results *runReader, target string, position int, files map[fileKey][]record.Row) (record.Vary, error) {
	base, found := d.Previous(position, []string{target}, nil)
	if !found {
		base = d.Runs[max(0, position-1)]
	}
	vary := d.options.WhatVaries(base, results.head)
	if !found || !vary.JudgesEdits() {
		return vary, nil
	}
	moves, err := results.movesSince(ctx, base)
	if err != nil {
		return vary, err
	}
	moves = slices.DeleteFunc(slices.Clone(moves), func(p verdict.Pair) bool {
		// A function stays where it was while its twin hides a loss, so that it is there once the twin has gone.
		_, toTwin := inputfile.CutTwin(p.Head.File)
		return toTwin && !d.Standings[position].Has(series.Whole) || p.Target() != target || files[fileKey{target, p.Head.File}] == nil || !results.head.Measures(target, p.Base.File)
	})
	var paths []string
	for _, p := range moves {
		paths = append(paths, p.Base.File, p.Head.File)
	}
	if err := d.load(ctx, paths); err != nil {
		return vary, err
	}
	d.move(moves)
	return vary, nil
}

// move leaves a function alone whose new place has a track already. That track has a past to be judged against.
func (d *derivation) move(moves []verdict.Pair) {
	tracks := map[record.FunctionKey]*series.Track{}
	indexed := map[fileKey]bool{}
	for _, p := range moves {
		for _, key := range []fileKey{{p.Target(), p.Base.File}, {p.Target(), p.Head.File}} {
			if indexed[key] {
				continue
			}
			indexed[key] = true
			for _, t := range d.files[key] {
				tracks[t.Key()] = t
			}
		}
	}
	for _, p := range moves {
		t := tracks[p.Base.Key()]
		if t == nil || tracks[p.Head.Key()] != nil {
			continue
		}
		t.Move(p.Head.Key())
		if to := (fileKey{t.Target, t.File}); t.File != p.Base.File {
			d.files[to] = append(d.files[to], t)
		}
	}
	for key := range indexed {
		d.files[key] = slices.DeleteFunc(d.files[key], func(t *series.Track) bool { return t.File != key.path })
	}
}

func (r *runReader) movesSince(ctx context.Context, base record.Run) ([]verdict.Pair, error) {
	if moves, found := r.moves[base.ID]; found {
		return moves, nil
	}
	d, err := r.since(ctx, base)
	if err != nil {
		return nil, err
	}
	r.moves[base.ID] = verdict.Moves(d.before.Rows, d.after.Rows)
	return r.moves[base.ID], nil
}
