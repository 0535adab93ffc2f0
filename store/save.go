package store

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/occubench/occubench/engine"
)

// Pair is one file for one target.
type Pair struct {
	Target    string
	Path      string
	InputHash string // empty when unknown
	CacheKey  []byte // nil to leave the cache alone
}

// Measured is a pair with its result.
type Measured struct {
	Pair
	Result engine.Result
}

// Save adds results to a run in progress, and caches the repeatable ones. A pair
// that the run has already keeps its first result.
func (s *Store) Save(ctx context.Context, run int64, files []Measured) error {
	if len(files) == 0 {
		return nil
	}
	if err := s.write(ctx, func(tx pgx.Tx) error { return save(ctx, tx, run, files) }); err != nil {
		return fmt.Errorf("storing results: %w", err)
	}
	return nil
}

// write runs one step of a run in a transaction. It does not wait for the disk:
// the commit that ends the run does, for all steps before it.
func (s *Store) write(ctx context.Context, step func(pgx.Tx) error) error {
	return pgx.BeginTxFunc(ctx, s.pool, pgx.TxOptions{BeginQuery: beginBulk + `; SET LOCAL synchronous_commit = off`}, step)
}

// beginBulk keeps the planner to the indexes. A plan that it made while a table was
// tiny would otherwise scan the table for every row, however large it has grown.
const beginBulk = `BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL enable_seqscan = off; SET LOCAL jit = off`

func save(ctx context.Context, tx pgx.Tx, run int64, files []Measured) error {
	fileIDs, err := internFiles(ctx, tx, mapped(files, func(m Measured) Pair { return m.Pair }))
	if err != nil {
		return err
	}
	resultIDs, err := internResults(ctx, tx, files)
	if err != nil {
		return err
	}
	if err := cacheResults(ctx, tx, run, files, resultIDs); err != nil {
		return err
	}
	if err := saveListings(ctx, tx, run, files); err != nil {
		return err
	}
	added, err := link(ctx, tx, run, fileIDs, resultIDs)
	if err != nil {
		return err
	}
	var samples [][]any
	for i, id := range fileIDs {
		if !added.take(id) {
			continue
		}
		for position, sample := range files[i].Result.Samples {
			samples = append(samples, noisyColumns.appendValues([]any{run, id, position}, sample))
		}
	}
	return copyRows(ctx, tx, "samples", append([]string{"run_id", "file_id", "position"}, noisyColumns.names()...), samples)
}

// link gives files their results in a run, and returns those that had none yet.
func link(ctx context.Context, tx pgx.Tx, run int64, fileIDs, resultIDs []int32) (idSet, error) {
	// The lock keeps the run from ending between this check and the commit.
	inProgress, err := tx.Exec(ctx, `SELECT FROM runs WHERE id = $1 AND state = 'running' FOR NO KEY UPDATE`, run)
	if err != nil {
		return nil, err
	}
	if inProgress.RowsAffected() == 0 {
		return nil, errRunOver
	}
	rows, _ := tx.Query(ctx, `
		WITH added AS (
			INSERT INTO run_files (run_id, file_id, result_id)
			SELECT $1, * FROM unnest($2::int[], $3::int[])
			ON CONFLICT DO NOTHING RETURNING file_id, result_id
		), counted AS (
			UPDATE runs SET (ok, failures, skipped) = (
				SELECT runs.ok + coalesce(sum(r.ok), 0), runs.failures + coalesce(sum(r.failures), 0),
				       runs.skipped + coalesce(sum(r.skipped), 0)
				FROM added JOIN results r ON r.id = added.result_id)
			WHERE id = $1
		)
		SELECT file_id FROM added`, run, fileIDs, resultIDs)
	return collectIDs(rows)
}
