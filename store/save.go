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
	s.staged.Store(true)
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

// bulkSettings keeps the planner to the indexes. A plan that it made while a table was
// tiny would otherwise scan the table for every row, however large it has grown. The lock
// keeps pruning from deleting a row between our finding it and our referring to it.
const (
	bulkSettings = `SET LOCAL enable_seqscan = off; SET LOCAL jit = off; SELECT pg_advisory_xact_lock_shared(` + pruneLock + `)`
	beginBulk    = `BEGIN ISOLATION LEVEL READ COMMITTED; ` + bulkSettings
	pruneLock    = `8026368316952112752`
)

func save(ctx context.Context, tx pgx.Tx, run int64, files []Measured) error {
	fileIDs, resultIDs, err := internAll(ctx, tx, run, files, mapped(files, contentOf))
	if err != nil {
		return err
	}
	if err := cacheResults(ctx, tx, run, files, resultIDs); err != nil {
		return err
	}
	if err := saveListings(ctx, tx, run, files); err != nil {
		return err
	}
	return link(ctx, tx, run, fileIDs, resultIDs, mapped(files, func(m Measured) []engine.Values { return m.Result.Samples }))
}

func internAll(ctx context.Context, tx pgx.Tx, run int64, files []Measured, contents []content) (fileIDs, resultIDs []int32, err error) {
	var forPR bool
	if err := tx.QueryRow(ctx, `SELECT EXISTS (SELECT FROM runs WHERE id = $1 AND pr IS NOT NULL)`, run).Scan(&forPR); err != nil {
		return nil, nil, err
	}
	fileIDs, err = internFiles(ctx, tx, mapped(files, func(m Measured) Pair { return m.Pair }))
	if err != nil {
		return nil, nil, err
	}
	resultIDs, err = internResults(ctx, tx, contents, forPR)
	return fileIDs, resultIDs, err
}

// link gives files their results and samples in a run, unless they have some already.
func link(ctx context.Context, tx pgx.Tx, run int64, fileIDs, resultIDs []int32, samples [][]engine.Values) error {
	// The lock keeps the run from ending between this check and the commit.
	inProgress, err := tx.Exec(ctx, `SELECT FROM runs WHERE id = $1 AND state = 'running' FOR NO KEY UPDATE`, run)
	if err != nil {
		return err
	}
	if inProgress.RowsAffected() == 0 {
		return errRunOver
	}
	lists, args := "", []any{run, fileIDs, resultIDs}
	for _, metric := range noisyColumns {
		args = append(args, mapped(samples, func(file []engine.Values) *string { return sampleList(file, metric) }))
		lists += fmt.Sprintf(", unnest($%d::text[])::bigint[]", len(args))
	}
	_, err = tx.Exec(ctx, `
		WITH added AS (
			INSERT INTO run_files (run_id, file_id, result_id, `+noisyColumns.sql()+`)
			SELECT $1, unnest($2::int[]), unnest($3::int[])`+lists+`
			ON CONFLICT DO NOTHING RETURNING result_id
		)
		UPDATE runs SET (ok, failures, skipped) = (
			SELECT runs.ok + coalesce(sum(r.ok), 0), runs.failures + coalesce(sum(r.failures), 0),
			       runs.skipped + coalesce(sum(r.skipped), 0)
			FROM added, LATERAL (SELECT * FROM results WHERE id = added.result_id OFFSET 0) r)
		WHERE id = $1`, args...)
	return err
}
