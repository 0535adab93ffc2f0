package store

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/occubench/occubench/internal/record"
)

// Status describes the database, whatever its schema.
func (s *Store) Status(ctx context.Context) (record.DatabaseStatus, error) {
	status, err := s.status(ctx)
	if err != nil {
		return record.DatabaseStatus{}, fmt.Errorf("reading the database's status: %w", err)
	}
	return status, nil
}

func (s *Store) status(ctx context.Context) (status record.DatabaseStatus, err error) {
	conn := s.pool.Config().ConnConfig
	_, status.Place = pgconn.NetworkAddress(conn.Host, conn.Port)
	if s.private != nil {
		status.Place = s.private.Folder()
	}
	m, err := s.migrator()
	if err != nil {
		return status, err
	}
	defer m.tables.Close()
	found, err := s.schemaVersion(ctx)
	if err != nil {
		return status, err
	}
	status.Schema, status.Known, status.Current = found.tables, m.known.tables, found == m.known
	err = s.pool.QueryRow(ctx, `
		SELECT current_database(), current_user, split_part(current_setting('server_version'), ' ', 1), pg_database_size(current_database())`,
	).Scan(&status.Name, &status.Role, &status.Server, &status.Bytes)
	if err == nil && status.Current {
		err = s.pool.QueryRow(ctx, `SELECT count(*), count(*) FILTER (WHERE state = 'running' AND NOT `+abandoned+`) FROM runs`).Scan(&status.Runs, &status.Running)
	}
	if err != nil {
		return status, err
	}
	rows, _ := s.pool.Query(ctx, `
		SELECT relname, coalesce(pg_total_relation_size(oid), 0) FROM pg_class
		WHERE relkind = 'r' AND relnamespace = to_regnamespace(quote_ident(current_schema())) ORDER BY 2 DESC, 1`)
	status.Tables, err = pgx.CollectRows(rows, pgx.RowToStructByPos[record.TableSize])
	return status, err
}
