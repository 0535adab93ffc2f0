package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/occubench/occubench/migrations"
)

const migrationLock int64 = 0x6f63637562656e63 // "occubenc"

// schemaVersion counts our migrations and River's.
type schemaVersion struct {
	tables, queue int64
	unfinished    bool // a migration has begun, and has yet to renew the roles or to derive
}

// unfinishedMark is the comment on bench_migration during a migration. The steps that follow the
// last change of the schema would otherwise never be made up for, if the process died before them.
const unfinishedMark = `'a migration is unfinished'`

type migrator struct {
	tables *goose.Provider // to be closed
	queue  *rivermigrate.Migrator[pgx.Tx]
	known  schemaVersion
}

func (s *Store) migrator() (m migrator, err error) {
	if m.queue, err = rivermigrate.New(s.QueueDriver(), &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)}); err != nil {
		return m, err
	}
	m.tables, err = goose.NewProvider(goose.DialectPostgres, stdlib.OpenDBFromPool(s.pool), migrations.Files, goose.WithTableName("bench_migration"))
	if err != nil {
		return m, err
	}
	ours, rivers := m.tables.ListSources(), m.queue.AllVersions()
	m.known = schemaVersion{tables: ours[len(ours)-1].Version, queue: int64(rivers[len(rivers)-1].Version)}
	return m, nil
}

// Migrate brings the schema up to date. It writes nothing if it is, and refuses one that is newer.
func (s *Store) Migrate(ctx context.Context) error {
	m, err := s.migrator()
	if err != nil {
		return err
	}
	defer m.tables.Close()
	if current, err := s.schemaIs(ctx, m.known); current || err != nil {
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
	if current, err := s.schemaIs(ctx, m.known); current || err != nil {
		return err
	}
	if err := cmp.Or(s.checkServer(ctx), s.mayMigrate(ctx)); err != nil {
		return err
	}
	// A database without the table has no roles and no history either.
	_, err = session.Exec(ctx, `COMMENT ON TABLE bench_migration IS `+unfinishedMark)
	if err != nil && refusalAmong(err, undefinedTable) == nil {
		return fmt.Errorf("migrating the database: %w", err)
	}
	// River's tables come first, since ours put policies on them.
	if _, err := m.queue.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
		return fmt.Errorf("migrating the job queue: %w", err)
	}
	if _, err := m.tables.Up(ctx); err != nil {
		return fmt.Errorf("migrating the database: %w", err)
	}
	if err := s.Grant(ctx, nil); err != nil {
		return err
	}
	if s.derive != nil {
		if err := s.derive(ctx, s); err != nil {
			return fmt.Errorf("finishing the migration: %w", err)
		}
	}
	if _, err := session.Exec(ctx, `COMMENT ON TABLE bench_migration IS NULL`); err != nil {
		return fmt.Errorf("finishing the migration: %w", err)
	}
	return nil
}

// oldestServer is the first PostgreSQL whose functions can have a body in SQL.
const oldestServer = 14

// checkServer comes before any change, since the first migrations would succeed on an older server and the rest fail.
func (s *Store) checkServer(ctx context.Context) error {
	var major int
	if err := s.pool.QueryRow(ctx, `SELECT current_setting('server_version_num')::integer / 10000`).Scan(&major); err != nil {
		return err
	}
	if major < oldestServer {
		return fmt.Errorf("the server is PostgreSQL %d, and bench needs %d or later; nothing was changed", major, oldestServer)
	}
	return nil
}

func (s *Store) mayMigrate(ctx context.Context) error {
	var may bool
	err := s.pool.QueryRow(ctx, `
		SELECT current_setting('transaction_read_only') = 'off' AND coalesce(
			(SELECT pg_has_role(relowner, 'USAGE') FROM pg_class WHERE oid = to_regclass('bench_migration')),
			has_schema_privilege(current_schema(), 'CREATE'), false)`).Scan(&may)
	if err == nil && !may {
		err = errors.New("the database's schema is missing or older than this bench, and this role may not change it; " +
			"run `bench db migrate` as the database's owner")
	}
	return err
}

// schemaVersion is zero for a database that bench has not used.
func (s *Store) schemaVersion(ctx context.Context) (found schemaVersion, err error) {
	err = s.pool.QueryRow(ctx, `
		SELECT (SELECT coalesce(max(version_id), 0) FROM bench_migration),
		       (SELECT coalesce(max(version), 0) FROM river_migration),
		       obj_description('bench_migration'::regclass, 'pg_class') IS NOT DISTINCT FROM `+unfinishedMark,
	).Scan(&found.tables, &found.queue, &found.unfinished)
	switch {
	case refusalAmong(err, undefinedTable) != nil:
		return schemaVersion{}, nil
	case refusalAmong(err, insufficientPrivilege) != nil:
		return found, errors.New("this role may not read the database; its owner can allow that with `bench db grant`")
	case err != nil:
		return found, fmt.Errorf("reading the database's schema version: %w", err)
	}
	return found, nil
}

// CheckNotNewer fails for a database that a newer bench has migrated.
func (s *Store) CheckNotNewer(ctx context.Context) error {
	m, err := s.migrator()
	if err != nil {
		return err
	}
	defer m.tables.Close()
	_, err = s.schemaIs(ctx, m.known)
	return err
}

// schemaIs reports whether the database has the known version, and fails if it is newer.
func (s *Store) schemaIs(ctx context.Context, known schemaVersion) (bool, error) {
	found, err := s.schemaVersion(ctx)
	if found.tables > known.tables || found.queue > known.queue {
		return false, fmt.Errorf("the database's schema (version %d, queue %d) is newer than this bench knows "+
			"(version %d, queue %d); upgrade bench", found.tables, found.queue, known.tables, known.queue)
	}
	return found == known, err
}
