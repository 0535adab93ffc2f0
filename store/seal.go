package store

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// chunkFiles is the most files that a chunk has on average. A changed file costs
// a new chunk, and every chunk costs each run four bytes.
const chunkFiles = 32

// seal moves a run's rows from run_files into chunks that it shares with other
// runs. Nothing may be added to the run afterwards. Sealing again does nothing.
func seal(ctx context.Context, tx pgx.Tx, run int64) error {
	if _, err := tx.Exec(ctx, bulkSettings); err != nil {
		return err
	}
	var files int
	err := tx.QueryRow(ctx, `SELECT count(*) FROM run_files WHERE run_id = $1`, run).Scan(&files)
	if err != nil || files == 0 {
		return err
	}
	if err := packRun(ctx, tx, run, files, `SELECT file_id, result_id FROM run_files WHERE run_id = $1`); err != nil {
		return err
	}
	blocks, err := unpackedSamples(ctx, tx, run, nil)
	if err != nil {
		return err
	}
	if err := saveSamples(ctx, tx, run, blocks); err != nil {
		return err
	}
	_, err = tx.Exec(ctx, `DELETE FROM run_files WHERE run_id = $1`, run)
	return err
}

// packRun stores the file and result ids that a query yields as the contents of the
// run $1. The query's own parameters start at $3.
//
// Files are dealt into slots by their ids, and each slot's files and results make a chunk. A chunk
// that is stored already is used again, so a run costs only the chunks in which something changed.
func packRun(ctx context.Context, tx pgx.Tx, run int64, files int, query string, args ...any) error {
	// A power of two, so that files stay in their chunks while a corpus grows a little.
	slots := 1
	for slots*chunkFiles < files {
		slots *= 2
	}
	_, err := tx.Exec(ctx, `
		WITH wanted AS (
			SELECT file_id % $2 AS slot, array_agg(file_id ORDER BY file_id) AS files, array_agg(result_id ORDER BY file_id) AS results
			FROM (`+query+`) AS entry (file_id, result_id) GROUP BY 1
		), found AS MATERIALIZED (
			SELECT *, (SELECT id FROM chunks WHERE file_ids || result_ids = files || results AND (file_ids, result_ids) = (files, results) LIMIT 1)
			FROM wanted
		), added AS (
			INSERT INTO chunks (file_ids, result_ids) SELECT files, results FROM found WHERE id IS NULL
			RETURNING file_ids[1] % $2 AS slot, id
		), slots AS (
			SELECT slot, max(id) AS id
			FROM (SELECT slot, id FROM found UNION ALL TABLE added UNION ALL SELECT generate_series(0, $2 - 1), 0) AS every
			GROUP BY slot
		)
		INSERT INTO packed_runs (run_id, chunk_ids) SELECT $1::int, array_agg(id ORDER BY slot) FROM slots`,
		append([]any{run, slots}, args...)...)
	return err
}
