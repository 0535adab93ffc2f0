package store

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/occubench/occubench/migrations"
)

const migrationLock int64 = 0x6f63637562656e63 // "occubenc"

// schemaVersion counts our migrations and River's.
type schemaVersion struct{ tables, queue int64 }

func (s *Store) migrate(ctx context.Context) error {
	db := stdlib.OpenDBFromPool(s.pool)
	defer db.Close()
	tables, err := goose.NewProvider(goose.DialectPostgres, db, migrations.Files, goose.WithTableName("bench_migration"))
	if err != nil {
		return err
	}
	queue, err := rivermigrate.New(s.QueueDriver(), &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return err
	}
	ours, rivers := tables.ListSources(), queue.AllVersions()
	known := schemaVersion{ours[len(ours)-1].Version, int64(rivers[len(rivers)-1].Version)}
	if current, err := s.schemaIs(ctx, known); current || err != nil {
		return err
	}

	session, err := s.session(ctx)
	if err != nil {
		return err
	}
	defer session.Close(ctx)
	if _, err := session.Exec(ctx, `SELECT pg_advisory_lock($1)`, migrationLock); err != nil {
		return fmt.Errorf("waiting to migrate the database: %w", err)
	}
	if current, err := s.schemaIs(ctx, known); current || err != nil {
		return err
	}
	if _, err := tables.Up(ctx); err != nil {
		return fmt.Errorf("migrating the database: %w", err)
	}
	if _, err := queue.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
		return fmt.Errorf("migrating the job queue: %w", err)
	}
	return nil
}

// schemaIs reports whether the database has the known version, and fails if it is newer.
func (s *Store) schemaIs(ctx context.Context, known schemaVersion) (bool, error) {
	const undefinedTable = "42P01"
	var found schemaVersion
	err := s.pool.QueryRow(ctx, `
		SELECT (SELECT coalesce(max(version_id), 0) FROM bench_migration),
		       (SELECT coalesce(max(version), 0) FROM river_migration)`).Scan(&found.tables, &found.queue)
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code == undefinedTable {
		return false, nil
	}
	if err != nil {
		return false, fmt.Errorf("reading the database's schema version: %w", err)
	}
	if found.tables > known.tables || found.queue > known.queue {
		return false, fmt.Errorf("the database's schema (version %d, queue %d) is newer than this bench knows "+
			"(version %d, queue %d); upgrade bench", found.tables, found.queue, known.tables, known.queue)
	}
	return found == known, nil
}
