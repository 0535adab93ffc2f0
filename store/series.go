package store

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/occubench/occubench/internal/record"
)

// inHistory is true of a row of runs that has a place in its line.
const inHistory = `series IS NOT NULL AND pr IS NULL AND NOT dirty AND (state = 'finished' OR state = 'failed' AND unbuilt)`

// These take lineArguments.
const (
	runsOfLine        = `series = $1 AND corpus = $2 AND depth = $3 AND ` + inHistory
	acceptancesOfLine = `acceptances a JOIN runs h ON h.id = a.head_run JOIN runs b ON b.id = a.base_run
		WHERE coalesce(h.series, b.series, '') = $1 AND h.corpus = $2 AND h.depth = $3`
)

func lineArguments(line record.Line) []any {
	return []any{escape(line.Series), escape(line.Corpus), line.Depth}
}

// Lines lists, in order, those that have a run or have had one since their last update.
func (s *Store) Lines(ctx context.Context) ([]record.Line, error) {
	rows, _ := s.pool.Query(ctx, `
		SELECT series, corpus, depth FROM runs WHERE `+inHistory+`
		UNION SELECT series, corpus, depth FROM history_lines ORDER BY 1, 2, 3`)
	lines, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (l record.Line, err error) {
		err = row.Scan(textInto{&l.Series}, textInto{&l.Corpus}, &l.Depth)
		return l, err
	})
	if err != nil {
		return nil, fmt.Errorf("listing series: %w", err)
	}
	return lines, nil
}

// Strand marks some runs as off their branch, which is at tip, and others as back on it. It returns how many were not off it before.
// In the same step, it makes the runs in owed unannounced again.
func (s *Store) Strand(ctx context.Context, out, back, owed []int64, tip string) (int64, error) {
	tag, err := s.pool.Exec(ctx, `
		WITH returned AS (DELETE FROM stranded_runs WHERE run_id = ANY ($2::integer[])),
		     reopened AS (DELETE FROM announced WHERE run_id = ANY ($4::integer[]))
		INSERT INTO stranded_runs SELECT id, $3 FROM runs WHERE id = ANY ($1::integer[]) ON CONFLICT DO NOTHING`, out, back, tip, owed)
	if err != nil {
		return 0, fmt.Errorf("recording which runs are on the branch: %w", err)
	}
	return tag.RowsAffected(), nil
}

// FoundRuns returns the runs that the line has now, in no order.
func (h *History) FoundRuns(ctx context.Context) ([]record.RunSummary, error) {
	return runsWhere(ctx, h.tx, runsOfLine, lineArguments(h.Line)...)
}

// Runs returns the runs with these ids, in that order. One that was deleted has only its id.
func (h *History) Runs(ctx context.Context, ids []int64) ([]record.RunSummary, error) {
	found, err := runsWhere(ctx, h.tx, `id = ANY ($1::integer[])`, ids)
	index := make(map[int64]int, len(found))
	for i := range found {
		index[found[i].ID] = i
	}
	return mapped(ids, func(id int64) record.RunSummary {
		if i, ok := index[id]; ok {
			return found[i]
		}
		return record.RunSummary{Run: record.Run{ID: id}}
	}), err
}

// Broken returns the runs that would be in the line if they had not been interrupted or met
// an error, and that were started after every run which is in it.
func (h *History) Broken(ctx context.Context) ([]record.RunSummary, error) {
	return runsWhere(ctx, h.tx, `series = $1 AND corpus = $2 AND depth = $3 AND pr IS NULL AND NOT dirty AND NOT unbuilt
		AND (state IN ('interrupted', 'failed') OR `+abandoned+`)
		AND started > (SELECT max(started) FROM runs WHERE `+runsOfLine+`) ORDER BY id`, lineArguments(h.Line)...)
}

// Targets lists, in order, those that any run of the line has measured.
func (h *History) Targets(ctx context.Context) ([]string, error) {
	rows, _ := h.tx.Query(ctx, `
		WITH RECURSIVE found (target) AS (
			SELECT min(target) FROM history_points WHERE line = $1
			UNION ALL SELECT (SELECT min(target) FROM history_points WHERE line = $1 AND target > found.target)
			FROM found WHERE target IS NOT NULL)
		SELECT target FROM found WHERE target IS NOT NULL`, h.id)
	return collectTexts(rows)
}
