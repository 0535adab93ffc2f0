package store

import (
	"context"
	"fmt"

	"github.com/occubench/occubench/internal/record"
)

// Unannounced returns the finished runs of a series whose name has a prefix, and
// that Announce has not been told of, oldest first.
func (s *Store) Unannounced(ctx context.Context, series, prefix string) ([]record.Run, error) {
	rows, _ := s.pool.Query(ctx, `
		SELECT `+runColumns+` FROM runs
		WHERE series = $1 AND starts_with(name, $2) AND state = 'finished' AND pr IS NULL AND NOT dirty
		  AND NOT EXISTS (SELECT FROM announced WHERE run_id = runs.id)
		ORDER BY id`, escape(series), escape(prefix))
	runs, err := collectRuns(rows)
	if err != nil {
		return nil, fmt.Errorf("listing nights: %w", err)
	}
	return mapped(runs, func(r record.RunSummary) record.Run { return r.Run }), nil
}

// Announce records that what a run found has been passed on: against a run of the release too, unless that is 0.
func (s *Store) Announce(ctx context.Context, run, release int64) error {
	_, err := s.pool.Exec(ctx, `
		INSERT INTO announced (run_id, release_run) VALUES ($1, nullif($2::integer, 0))
		ON CONFLICT (run_id) DO UPDATE SET release_run = coalesce(excluded.release_run, announced.release_run)`, run, release)
	if err != nil {
		return fmt.Errorf("recording a night as announced: %w", err)
	}
	return nil
}

// AnnouncedDrift returns the newest run of a line that measured anything and was announced
// against a release, and that release's run. Both are zero if there is none.
func (s *Store) AnnouncedDrift(ctx context.Context, line record.Line) (release, head record.Run, err error) {
	head, err = s.firstRun(ctx, `series = $1 AND corpus = $2 AND depth = $3 AND ok > 0
		AND id IN (SELECT run_id FROM announced WHERE release_run IS NOT NULL) ORDER BY id DESC`, lineArguments(line)...)
	if err == nil {
		release, err = s.firstRun(ctx, `id = (SELECT release_run FROM announced WHERE run_id = $1)`, head.ID)
	}
	return release, head, err
}
