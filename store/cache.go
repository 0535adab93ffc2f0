package store

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
)

// ownScope is the scope that the run $1 writes to. It follows from the stored run,
// so that no job can choose another.
const ownScope = `(SELECT coalesce('pr-' || pr, 'main') FROM runs WHERE id = $1)`

// storedKey is as much of the cache key, which is a hash, as tells it from all others.
func (p Pair) storedKey() []byte { return p.CacheKey[:min(len(p.CacheKey), len(digest{}))] }

// Reuse adds to a run in progress what the cache holds for these pairs, in the main
// scope or the run's own, and reports for each pair whether it did.
func (s *Store) Reuse(ctx context.Context, run int64, pairs []Pair) (hit []bool, err error) {
	hit = make([]bool, len(pairs))
	err = s.write(ctx, func(tx pgx.Tx) error {
		rows, _ := tx.Query(ctx, `
			SELECT position - 1, result_id
			FROM unnest($2::bytea[]) WITH ORDINALITY AS given (key, position), LATERAL (
				SELECT result_id FROM cache WHERE key = given.key AND scope IN ('main', `+ownScope+`)
				ORDER BY scope <> 'main' LIMIT 1) entry`,
			run, mapped(pairs, Pair.storedKey))
		var (
			found     []Pair
			resultIDs []int32
			index     int
			resultID  int32
		)
		_, err := pgx.ForEachRow(rows, []any{&index, &resultID}, func() error {
			hit[index] = true
			found, resultIDs = append(found, pairs[index]), append(resultIDs, resultID)
			return nil
		})
		if err != nil || len(found) == 0 {
			return err
		}
		fileIDs, err := internFiles(ctx, tx, found)
		if err != nil {
			return err
		}
		s.staged.Store(true)
		return link(ctx, tx, run, fileIDs, resultIDs, nil)
	})
	if err != nil {
		return nil, fmt.Errorf("reading the cache: %w", err)
	}
	return hit, nil
}

func cacheResults(ctx context.Context, tx pgx.Tx, run int64, files []Measured, resultIDs []int32) error {
	var keys [][]byte
	var ids []int32
	for i, file := range files {
		if file.CacheKey != nil && file.Result.Repeatable() {
			keys, ids = append(keys, file.storedKey()), append(ids, resultIDs[i])
		}
	}
	if len(keys) == 0 {
		return nil
	}
	_, err := tx.Exec(ctx, `
		INSERT INTO cache (key, result_id, scope)
		SELECT key, result_id, `+ownScope+` FROM unnest($2::bytea[], $3::int[]) AS given (key, result_id)
		ORDER BY key ON CONFLICT DO NOTHING`, run, keys, ids)
	return err
}
