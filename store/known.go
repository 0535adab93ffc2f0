package store

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/occubench/occubench/internal/record"
)

// Known is a result for some input, without a path, and the newest run that has it.
type Known struct {
	record.Row
	Run int64
}

// KnownResults returns each distinct exact result that some runs have for the targets and inputs
// of some rows, under whatever path. What runs have in common is read once.
func (s *Store) KnownResults(ctx context.Context, runs []int64, rows []record.Row) (known []Known, err error) {
	if len(runs) == 0 || len(rows) == 0 {
		return nil, nil
	}
	query := `
		WITH wanted AS MATERIALIZED (
			SELECT id, target, input_hash FROM files WHERE (target, input_hash) IN (SELECT * FROM unnest($2::text[], $3::text[]))
		), used AS (
			SELECT id, max(run_id) AS run_id FROM packed_runs, unnest(chunk_ids) AS listed (id) WHERE run_id = ANY ($1::bigint[]) GROUP BY id
		), entries AS (
			SELECT run_id, file_id, result_id FROM used JOIN chunks USING (id), unnest(file_ids, result_ids) AS entry (file_id, result_id)
			UNION ALL
			SELECT run_id, file_id, result_id FROM run_files WHERE run_id = ANY ($1::bigint[])
		), by_result AS (
			SELECT target, input_hash, result_id, max(run_id) AS run_id FROM entries JOIN wanted ON id = file_id GROUP BY 1, 2, 3
		), by_function AS (
			SELECT target, input_hash, held.id, max(run_id) AS run_id
			FROM by_result JOIN results ON results.id = result_id, unnest(function_ids) AS held (id) GROUP BY 1, 2, 3
		)
		SELECT run_id, target, input_hash, ` + functionColumns + ` FROM by_function JOIN functions USING (id) ORDER BY run_id DESC, id`
	args := []any{
		runs, mapped(rows, func(r record.Row) string { return escape(r.Target) }), mapped(rows, func(r record.Row) string { return escape(r.InputHash) }),
	}
	err = pgx.BeginTxFunc(ctx, s.pool, pgx.TxOptions{BeginQuery: `BEGIN READ ONLY; SET LOCAL jit = off`}, func(tx pgx.Tx) error {
		return queryRaw(ctx, tx, query, args, func(row rawRow) {
			known = append(known, Known{record.Row{Target: row.text(1), InputHash: row.text(2), Function: row[3:].function()}, int64(row.int32(0))})
		})
	})
	if err != nil {
		return nil, fmt.Errorf("looking for other results on the same inputs: %w", err)
	}
	return known, nil
}
