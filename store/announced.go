package store

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/occubench/occubench/engine"
)

// Unannounced returns the finished runs of a series whose name has a prefix, and
// that Announce has not been told of, oldest first.
func (s *Store) Unannounced(ctx context.Context, series, prefix string) ([]engine.Run, error) {
	rows, _ := s.pool.Query(ctx, `
		SELECT `+runColumns+` FROM runs
		WHERE series = $1 AND starts_with(name, $2) AND state = 'finished' AND pr IS NULL AND NOT dirty
		  AND NOT EXISTS (SELECT FROM announced WHERE run_id = runs.id)
		ORDER BY id`, escape(series), escape(prefix))
	runs, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (engine.Run, error) {
		summary, err := scanRun(row)
		return summary.Run, err
	})
	if err != nil {
		return nil, fmt.Errorf("listing nights: %w", err)
	}
	return runs, nil
}

// Announce records that what these runs found has been passed on.
func (s *Store) Announce(ctx context.Context, runs []engine.Run) error {
	ids := mapped(runs, func(r engine.Run) int64 { return r.ID })
	if _, err := s.pool.Exec(ctx, `INSERT INTO announced (run_id) SELECT unnest($1::integer[]) ON CONFLICT DO NOTHING`, ids); err != nil {
		return fmt.Errorf("recording a night as announced: %w", err)
	}
	return nil
}
