package store

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// Seal packs a run, whatever its state.
func (s *Store) Seal(ctx context.Context, run int64) error {
	return pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error { return seal(ctx, tx, run) })
}
