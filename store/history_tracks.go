package store

import (
	"context"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/series"
)

// Tracks returns every function of a target, without its observations.
func (h *History) Tracks(ctx context.Context, target string) ([]*series.Track, error) {
	return h.tracksWhere(ctx, `target = $2`, escape(target))
}

// TracksOfFiles returns the functions of these files on all targets, without their observations.
func (h *History) TracksOfFiles(ctx context.Context, files []string) ([]*series.Track, error) {
	return h.tracksWhere(ctx, amongTexts("file"), mapped(files, escape))
}

// TracksNamed returns the functions with one of these names, without their observations.
func (h *History) TracksNamed(ctx context.Context, names []string) ([]*series.Track, error) {
	return h.tracksWhere(ctx, amongTexts("name"), mapped(names, escape))
}

func amongTexts(column string) string {
	return `hashtext(` + column + `) = ANY (ARRAY(SELECT hashtext(t) FROM unnest($2::text[]) t)) AND ` + column + ` = ANY ($2)`
}

func (h *History) tracksWhere(ctx context.Context, condition string, argument any) ([]*series.Track, error) {
	// A plan made for the argument at hand looks a long list up by hash.
	rows, _ := h.tx.Query(ctx, `SELECT id, target, file, name FROM history_functions WHERE line = $1 AND `+condition,
		pgx.QueryExecModeCacheDescribe, h.id, argument)
	var tracks []*series.Track
	var t series.Track
	_, err := pgx.ForEachRow(rows, []any{&t.ID, &t.Target, &t.File, &t.Name}, func() error {
		tracks = append(tracks, &series.Track{ID: t.ID, Target: unescape(t.Target), File: unescape(t.File), Name: unescape(t.Name)})
		return nil
	})
	return tracks, err
}

// Observe gives tracks their observations.
func (h *History) Observe(ctx context.Context, tracks []*series.Track) error {
	byID := make(map[int]*series.Track, len(tracks))
	for _, t := range tracks {
		byID[t.ID] = t
	}
	var (
		id      int
		o       series.Observation
		metrics []byte
	)
	rows, _ := h.tx.Query(ctx, `
		SELECT function, position, status, reason, input, metrics FROM history_observations
		WHERE line = $1 AND function = ANY ($2::integer[])`,
		pgx.QueryExecModeCacheDescribe, h.id, mapped(tracks, func(t *series.Track) int32 { return int32(t.ID) }))
	_, err := pgx.ForEachRow(rows, []any{&id, &o.Position, (*string)(&o.Status), textInto{&o.Reason}, (*int64)(&o.Input), &metrics}, func() (err error) {
		o.Values, err = unpackValues(metrics)
		byID[id].Observations = append(byID[id].Observations, o)
		return err
	})
	for _, t := range tracks {
		slices.SortFunc(t.Observations, func(a, b series.Observation) int { return a.Position - b.Position })
	}
	return err
}

// SaveTracks stores the observations from a position on, and gives an id to each track that is new.
func (h *History) SaveTracks(ctx context.Context, tracks []*series.Track, from int) error {
	var last int
	if err := h.tx.QueryRow(ctx, `SELECT coalesce(max(id), 0) FROM history_functions WHERE line = $1`, h.id).Scan(&last); err != nil {
		return err
	}
	const batch = 20_000
	for tracks := range slices.Chunk(tracks, batch) {
		var functions, observations [][]any
		for _, t := range tracks {
			if t.ID == 0 {
				last++
				t.ID = last
				functions = append(functions, []any{h.id, t.ID, t.Observations[0].Position, escape(t.Target), escape(t.File), escape(t.Name)})
			}
			for _, o := range t.Observations {
				if o.Position >= from {
					observations = append(observations, []any{h.id, t.ID, o.Position, string(o.Status), optional(o.Reason), int64(o.Input), packValues(o.Values)})
				}
			}
		}
		if err := copyRows(ctx, h.tx, "history_functions", []string{"line", "id", "since", "target", "file", "name"}, functions); err != nil {
			return err
		}
		if err := copyRows(ctx, h.tx, "history_observations", []string{"line", "function", "position", "status", "reason", "input", "metrics"}, observations); err != nil {
			return err
		}
	}
	return nil
}

func packValues(values engine.Values) []byte {
	var mask uint64
	var packed []byte
	for i, m := range exactColumns {
		if value, known := values.Get(m); known {
			mask |= 1 << i
			packed = binary.AppendVarint(packed, value)
		}
	}
	return append(binary.AppendUvarint(nil, mask), packed...)
}

func unpackValues(packed []byte) (values engine.Values, err error) {
	mask, size := binary.Uvarint(packed)
	for i, m := range exactColumns {
		if size > 0 && mask&(1<<i) != 0 {
			var value int64
			packed = packed[size:]
			value, size = binary.Varint(packed)
			values.Set(m, value)
		}
	}
	if size <= 0 {
		err = errors.New("history_observations holds a damaged row; delete from history_lines to have it made anew")
	}
	return values, err
}
