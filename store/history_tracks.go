package store

import (
	"context"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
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
		id        int
		o         series.Observation
		metrics   []byte
		movedFrom []string
	)
	rows, _ := h.tx.Query(ctx, `
		SELECT function, position, status, reason, input, metrics, edited, moved_from FROM history_observations
		WHERE line = $1 AND function = ANY ($2::integer[])`,
		pgx.QueryExecModeCacheDescribe, h.id, mapped(tracks, func(t *series.Track) int32 { return int32(t.ID) }))
	_, err := pgx.ForEachRow(rows, []any{&id, &o.Position, (*string)(&o.Status), textInto{&o.Reason}, (*int64)(&o.Input), &metrics, &o.Edited, &movedFrom}, func() (err error) {
		o.MovedFrom = nil
		if len(movedFrom) == 2 {
			o.MovedFrom = &record.FunctionKey{Target: byID[id].Target, File: unescape(movedFrom[0]), Name: unescape(movedFrom[1])}
		}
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
		if err := h.saveMoves(ctx, tracks, from); err != nil {
			return err
		}
		var functions, observations [][]any
		for _, t := range tracks {
			if t.ID == 0 {
				last++
				t.ID = last
				functions = append(functions, []any{h.id, t.ID, t.Observations[0].Position, escape(t.Target), escape(t.File), escape(t.Name)})
			}
			for _, o := range t.Observations {
				if o.Position < from {
					continue
				}
				var movedFrom []string
				if o.MovedFrom != nil {
					movedFrom = []string{escape(o.MovedFrom.File), escape(o.MovedFrom.Name)}
				}
				observations = append(observations, []any{h.id, t.ID, o.Position, string(o.Status), optional(o.Reason), int64(o.Input), packValues(o.Values), o.Edited, movedFrom})
			}
		}
		if err := copyRows(ctx, h.tx, "history_functions", []string{"line", "id", "since", "target", "file", "name"}, functions); err != nil {
			return err
		}
		if err := copyRows(ctx, h.tx, "history_observations", []string{"line", "function", "position", "status", "reason", "input", "metrics", "edited", "moved_from"}, observations); err != nil {
			return err
		}
	}
	return nil
}

// saveMoves gives the stored functions that have moved since a position their new file and name.
func (h *History) saveMoves(ctx context.Context, tracks []*series.Track, from int) error {
	var ids []int32
	var files, names []string
	for _, t := range tracks {
		if t.ID != 0 && t.KeyAt(from-1) != t.Key() {
			ids = append(ids, int32(t.ID))
			files = append(files, escape(t.File))
			names = append(names, escape(t.Name))
		}
	}
	if len(ids) == 0 {
		return nil
	}
	_, err := h.tx.Exec(ctx, `
		UPDATE history_functions f SET file = moved.file, name = moved.name
		FROM unnest($2::integer[], $3::text[], $4::text[]) moved (id, file, name) WHERE line = $1 AND f.id = moved.id`, h.id, ids, files, names)
	return err
}

// LastMove returns the position of the last run in which a function had moved, or -1.
func (h *History) LastMove(ctx context.Context) (position int, err error) {
	err = h.tx.QueryRow(ctx, `SELECT coalesce(max(position), -1) FROM history_observations WHERE line = $1 AND moved_from IS NOT NULL`, h.id).Scan(&position)
	return position, err
}

// MovedFiles lists the files with a function that had another file or name once.
func (h *History) MovedFiles(ctx context.Context) ([]string, error) {
	rows, _ := h.tx.Query(ctx, `
		SELECT DISTINCT file FROM history_functions WHERE line = $1
		AND id = ANY (ARRAY(SELECT function FROM history_observations WHERE line = $1 AND moved_from IS NOT NULL))`, h.id)
	return collectTexts(rows)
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
